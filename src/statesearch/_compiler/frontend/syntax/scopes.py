"""Which function each name belongs to, by Python's rules."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from statesearch._compiler.frontend.syntax.graph import Signature

_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp


def mangled(name: str, class_name: str | None) -> str:
    """The name as Python spells it inside a class."""
    owner = (class_name or "").lstrip("_")
    is_private = owner and name.startswith("__") and not name.endswith("__")
    return f"_{owner}{name}" if is_private else name


def signature_of(arguments: ast.arguments, class_name: str | None) -> Signature:
    """The parameters of a definition."""
    positional, keyword_only, varargs, varkeywords = (
        tuple(mangled(argument.arg, class_name) for argument in group if argument)
        for group in (
            [*arguments.posonlyargs, *arguments.args],
            arguments.kwonlyargs,
            [arguments.vararg],
            [arguments.kwarg],
        )
    )
    defaulted = (
        *positional[len(positional) - len(arguments.defaults) :],
        *(name for name, value in zip(keyword_only, arguments.kw_defaults, strict=True) if value),
    )
    return Signature(
        positional,
        len(arguments.posonlyargs),
        keyword_only,
        next(iter(varargs), None),
        next(iter(varkeywords), None),
        defaulted,
    )


def own_nodes(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of a function's body, but not nested bodies or comprehensions' targets."""
    waiting = list(body)
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, ast.Name | ast.Constant):
            continue
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            waiting += filter(None, [*node.args.defaults, *node.args.kw_defaults])
        elif isinstance(node, ast.comprehension):
            waiting += node.iter, *node.ifs
        elif not isinstance(node, ast.ClassDef):
            waiting += ast.iter_child_nodes(node)


def bound_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """The names that these nodes bind."""
    for node in nodes:
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                yield node.id
        elif isinstance(node, ast.alias):
            yield (node.asname or node.name).partition(".")[0]
        elif name := getattr(node, "name", None) or getattr(node, "rest", None):
            yield name
