"""Python functions, and binding a call's arguments to their parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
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
    Refusal,
    Type,
    Value,
    class_of,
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
    if class_of(type_) is not KeywordArguments:
        raise Refusal("`**` in a call", "Name the arguments.")
    return type_.cls.detail  # type: ignore[attr-defined,no-any-return]


def spread_keywords(b: Builder, value: Value) -> Keywords:
    """What ``**value`` gives."""
    return dict(zip(keyword_names(value.type), b.parts(value), strict=True))


def pack_keywords(b: Builder, keywords: Keywords) -> Value:
    """A ``**kwargs``."""
    form = Form("keywords", KeywordArguments, tuple(keywords))
    return b.pack(form, list(map(b.shared, keywords.values())))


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
            if held is None:
                is_ours = is_library(definition.outermost)
                default = b.read_of(
                    known(definition.outermost), "default", name, is_constant=is_ours
                )
            elif name in signature.defaulted:
                default = held[len(graph.captured) + signature.defaulted.index(name)]
            if (held is not None and name not in signature.defaulted) or default.type == ABSENT:
                raise wrong
            bound[name] = default
    return [bound[name] for name in signature.names]
