"""Python functions, and binding a call's arguments to their parameters."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import (
    FunctionType,
)
from typing import Any, NamedTuple

from statesearch._compiler.frontend.syntax import Graph, graph_of
from statesearch._compiler.ir import (
    ABSENT,
    Failure,
    Form,
    Place,
    Reason,
    Refusal,
    Type,
    Value,
    class_of,
    describe,
    raising,
)
from statesearch._compiler.primitives import (
    Builder,
    known,
    sequences,
)
from statesearch._compiler.runtime import iteration
from statesearch._inspect import (
    NoSource,
    is_library,
)

Keywords = Mapping[str, Value]

_RUNTIME = iteration.__name__.rpartition(".")[0]
_DICT = "**"
"""The start of the name under which a dict stands among keywords."""
_WRONG_KEYS = Reason("`**` before a dict whose keys are not the arguments that are left to give")


class KeywordArguments:
    """Stands for the class of ``**kwargs``, which can only be passed on."""


class Definition(NamedTuple):
    """A graph, and the outermost function around it, whose globals and cells it reads."""

    graph: Graph
    outermost: Any

    @property
    def is_runtime(self) -> bool:
        return str(self.outermost.__globals__.get("__name__")).startswith(_RUNTIME)

    def place(self, line: int) -> Place | None:
        if is_library(self.outermost):
            return None
        source = self.graph.source
        return Place(source.filename, line, self.graph.name, source.line(line))


def definition_of(function: FunctionType) -> Definition:
    """Or a refusal, if its source is lost."""
    try:
        return Definition(graph_of(function), function)
    except NoSource as error:
        raise Refusal(f"{function.__name__}(), whose source it needs", str(error)) from None


def keyword_names(type_: Type) -> tuple[str, ...]:
    """Those in a ``**kwargs``."""
    return type_.cls.detail  # type: ignore[attr-defined,no-any-return]


def spread_keywords(b: Builder, value: Value) -> Keywords:
    """What ``**value`` gives. A dict stays whole, until it is known what names may be in it."""
    if class_of(value.type) is KeywordArguments:
        return dict(zip(keyword_names(value.type), b.parts(value), strict=True))
    if class_of(value.type) is not dict:
        raise Refusal(f"`**` before {describe(value.type)}", "Name the arguments.")
    return {f"{_DICT}{id(value)}": value}


def has_dict(keywords: Keywords) -> bool:
    """Whether some of these are in a dict."""
    return any(name.startswith(_DICT) for name in keywords)


def refuse_dict(keywords: Keywords) -> None:
    """For a callee that has no list of the names that it takes."""
    if has_dict(keywords):
        raise Refusal("`**` before a dict, in a call of this", "Name the arguments.")


def without_dict(
    b: Builder, keywords: Keywords, names: Iterable[str], default: Callable[[str], Value]
) -> Keywords:
    """A value for each of the names that a dict may hold. ``default`` may give an absent one."""
    named = {name: value for name, value in keywords.items() if not name.startswith(_DICT)}
    table, *others = (value for name, value in keywords.items() if name not in named)
    if others:
        raise Refusal("`**` before two dicts in one call", "Merge them first.")
    used = known(0)
    for name in [name for name in names if name not in named]:
        is_given = b.call(operator.contains, table, known(name))
        named[name] = b.choose(
            is_given,
            partial(b.call, operator.getitem, table, known(name)),
            lambda name=name: b.present(default(name), _WRONG_KEYS),  # type: ignore[misc]
        )
        used = b.call(operator.add, used, is_given)
    b.check(b.call(operator.eq, used, b.call(len, table)), _WRONG_KEYS)
    return named


def pack_keywords(b: Builder, keywords: Keywords) -> Value:
    """A ``**kwargs``."""
    refuse_dict(keywords)
    form = Form("keywords", KeywordArguments, tuple(keywords))
    return b.pack(form, list(map(b.shared, keywords.values())))


def _default(b: Builder, definition: Definition, held: Sequence[Value] | None, name: str) -> Value:
    """It is absent if the parameter has none."""
    graph, function = definition
    if held is None:
        return b.read_of(known(function), "default", name, is_constant=is_library(function))
    if name in graph.signature.defaulted:
        return held[len(graph.captured) + graph.signature.defaulted.index(name)]
    return Value(ABSENT)


def bind(
    b: Builder,
    definition: Definition,
    held: Sequence[Value] | None,
    arguments: Sequence[Value],
    keywords: Keywords,
    rest: Value | None,
) -> list[Value]:
    """A value for each parameter. ``held`` and ``rest`` are as for a call."""
    graph, signature = definition.graph, definition.graph.signature
    what = f"{graph.name.strip('_')}() with these arguments"
    wrong = Refusal(what) if definition.is_runtime else Failure(raising(TypeError, what))
    if has_dict(keywords) and not signature.varkeywords:
        left = signature.positional[max(len(arguments), signature.positional_only) :]
        default = partial(_default, b, definition, held)
        keywords = without_dict(b, keywords, (*left, *signature.keyword_only), default)
    bound = dict(zip(signature.positional, arguments, strict=False))
    extra, unknown = arguments[len(bound) :], {}
    for name, value in keywords.items():
        if name not in (
            *signature.positional[signature.positional_only :],
            *signature.keyword_only,
        ):
            unknown[name] = value
        elif (
            bound.setdefault(name, value) is not value
            or name in signature.positional[: len(arguments)]
        ):
            raise wrong
    if (extra and not signature.varargs) or (unknown and not signature.varkeywords):
        raise wrong
    if signature.varargs:
        pieces = [b.pack(tuple, extra), *filter(None, [rest])]
        bound[signature.varargs] = sequences.concatenate(b, *pieces)
    if signature.varkeywords:
        bound[signature.varkeywords] = pack_keywords(b, unknown)
    for name in signature.names:
        if name not in bound:
            bound[name] = _default(b, definition, held, name)
            if bound[name].type == ABSENT:
                raise wrong
    return [bound[name] for name in signature.names]
