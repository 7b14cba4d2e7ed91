"""A function's code as text, without its comments, docstrings, annotations or layout.

Stored folders hold digests of this text, so it must stay as it is.
"""

from __future__ import annotations

import ast
import dis
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from statesearch._inspect.source import NoSource, nested, source_of

_UNUSED_SYNTAX = {"annotation", "returns", "type_comment", "type_params", "kind"}


def text_of(function: FunctionType) -> str:
    """Source is the same under every version of Python. Bytecode serves where there is none."""
    try:
        node = source_of(function).node
    except NoSource:
        return _bytecode(function.__code__)
    return _syntax([node.args, node.body])


def names_in(function: FunctionType) -> set[str]:
    """Every name and string by which it could ask for an attribute."""
    codes = list(nested(function.__code__))
    words = (word for code in codes for word in (*code.co_names, *code.co_consts))
    return {word for word in words if type(word) is str}


def globals_in(function: FunctionType) -> Iterator[str]:
    """The names that it looks up in its module, other than for annotations."""
    names = operands(function, "LOAD_GLOBAL", "LOAD_NAME")
    try:
        used = set(_variables(source_of(function).node))
    except NoSource:
        return names
    return (name for name in names if name in used or "__" in name)  # Some are mangled.


def operands(function: FunctionType, *operations: str) -> Iterator[str]:
    """What these instructions name, in its bytecode."""
    for code in nested(function.__code__):
        yield from (x.argval for x in dis.get_instructions(code) if x.opname in operations)


def children(node: Any) -> Iterator[ast.AST]:
    """The nodes right inside a node, or in a list, that count toward the text."""
    for each in node if isinstance(node, list) else [value for _, value in _fields(node)]:
        if isinstance(each, list):
            yield from children(each)
        elif isinstance(each, ast.AST) and not _is_docstring(each):
            yield each


def _fields(node: ast.AST) -> list[tuple[str, Any]]:
    return [
        (name, value)
        for name, value in sorted(ast.iter_fields(node))
        if name not in _UNUSED_SYNTAX and value is not None and value != []
    ]


def _variables(node: Any) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    for each in children(node):
        yield from _variables(each)


def _syntax(node: Any) -> str:
    if isinstance(node, list):
        return f"[{','.join(_syntax(each) for each in node if not _is_docstring(each))}]"
    if isinstance(node, ast.AnnAssign) and node.value:
        node = ast.Assign([node.target], node.value)
    if not isinstance(node, ast.AST):
        return hex(node) if type(node) is int else ascii(node)
    fields = (f"{name}={_syntax(value)}" for name, value in _fields(node))
    return f"{type(node).__name__}({','.join(fields)})"


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _bytecode(value: Any) -> str:
    if isinstance(value, CodeType):
        value = value.co_code, value.co_consts, value.co_names, value.co_exceptiontable
    if isinstance(value, tuple | frozenset):
        texts = list(map(_bytecode, value))
        return f"({','.join(texts if isinstance(value, tuple) else sorted(texts))})"
    return hex(value) if type(value) is int else ascii(value)
