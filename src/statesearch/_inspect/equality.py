"""What a class's own ``__eq__`` compares, as a key for its instances."""

from __future__ import annotations

import ast
import copy
import functools
import hashlib
import linecache
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from statesearch._inspect.records import attribute_names, is_plain_class, lookup, own_method
from statesearch._inspect.source import NoSource, source_of

_SELF = "_state_"


class _OtherForm(Exception):
    """The method does more than compare the same things of two instances."""


def equality_key(cls: type, *, by_eq_alone: bool = False) -> Callable[[Any], Any] | None:
    """A function whose results are equal just when ``==`` and ``hash`` agree on two instances.

    There is one if ``__eq__`` only tests the other's class, and compares like with like, as in
    ``self.board == other.board and self.turn == other.turn``. It gives those parts, and
    whatever else ``__hash__`` looks at. With ``by_eq_alone`` there must be nothing else.
    """
    equals, hashes = own_method(cls, "__eq__"), lookup(cls, "__hash__")
    if equals is None or not isinstance(hashes, FunctionType) or not is_plain_class(cls):
        return None
    try:
        return _key(cls, equals, hashes, attribute_names(cls), by_eq_alone)
    except (_OtherForm, NoSource):
        return None


@functools.lru_cache(maxsize=64)
def _key(
    cls: type, equals: FunctionType, hashes: FunctionType, names: tuple[str, ...], by_eq_alone: bool
) -> FunctionType:
    if equals.__closure__ or len(parameters := equals.__code__.co_varnames[:2]) < 2:
        raise _OtherForm
    tests = [test for test in _tests(equals) if not _is_own_class(test, cls, equals)]
    compared = [part for test in tests for part in _compared(test, *parameters)]
    if compared == [f"{_SELF}.__dict__"]:
        compared = [f"{_SELF}.{name}" for name in names]
    if (hashed := _hashed(hashes, equals, compared)) and by_eq_alone:
        raise _OtherForm
    parts = "".join(f"{part}, " for part in [*compared, *hashed])
    # Python and the compiler both need source. The class is there for the sake of private names.
    owner = source_of(equals).class_name or "State"
    text = f"class {owner}:\n    def __eq__({_SELF}):\n        return ({parts})\n"
    filename = f"<what __eq__ compares {hashlib.sha256(text.encode()).hexdigest()[:8]}>"
    linecache.cache[filename] = len(text), None, text.splitlines(keepends=True), filename
    made: dict[str, Any] = {}
    exec(compile(text, filename, "exec"), equals.__globals__, made)
    key: FunctionType = vars(made[owner])["__eq__"]
    return key


def _statements(method: FunctionType) -> list[ast.stmt]:
    node = source_of(method).node
    if isinstance(node, ast.Lambda):
        return [ast.Return(node.body)]
    return node.body[ast.get_docstring(node) is not None :]


def _tests(equals: FunctionType) -> Iterator[ast.expr]:
    """The conditions that must all hold for the method to return true."""
    statements = _statements(equals)
    while statements:
        match statements:
            case [ast.Return(ast.expr() as result), *_]:
                yield from _conjuncts(result)
                return
            case [ast.If(test, [first], otherwise), *rest] if _declines(first):
                yield _negated(test)
                statements = [*otherwise, *rest]
            case [ast.If(test, body, otherwise), *rest] if all(map(_declines, [*otherwise, *rest])):
                yield from _conjuncts(test)
                statements = body
            case _:
                break
    raise _OtherForm


def _declines(statement: ast.stmt) -> bool:
    return ast.unparse(statement) in ("return False", "return NotImplemented")


def _conjuncts(test: ast.expr) -> list[ast.expr]:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return [each for value in test.values for each in _conjuncts(value)]
    return [] if isinstance(test, ast.Constant) and test.value is True else [test]


def _negated(test: ast.expr) -> ast.expr:
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return operand
        case ast.Compare(left, [ast.NotEq() | ast.Is() | ast.IsNot() as op], right):
            opposite = {ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is}[type(op)]
            return ast.Compare(left, [opposite()], right)
    raise _OtherForm


def _is_own_class(test: ast.expr, cls: type, equals: FunctionType) -> bool:
    """Whether this is a test by ``isinstance`` that any other instance of the class passes."""
    own, other = equals.__code__.co_varnames[:2]
    match test:
        case ast.Call(ast.Name("isinstance"), [ast.Name(name), wanted]) if name == other:
            text = ast.unparse(wanted)
            is_base = any(equals.__globals__.get(text) is base for base in cls.__mro__)
            return is_base or text in (f"type({own})", f"{own}.__class__")
    return False


def _compared(test: ast.expr, own: str, other: str) -> list[str]:
    """What a condition compares. One that any instance of the class meets compares nothing."""
    match test:
        case ast.Compare(ast.Name(name), [ast.IsNot()], [ast.Constant(None)]) if name == other:
            return []
        case ast.Compare(left, [ast.Eq() | ast.Is() as op], [right]):
            for mine, theirs in (left, right), (right, left):
                if (part := _of(mine, own, other)) and part == _of(theirs, other, own):
                    if part in (f"type({_SELF})", f"{_SELF}.__class__"):
                        return []
                    if isinstance(op, ast.Eq) and part != _SELF:
                        return [f"{_SELF}.__dict__" if part == f"vars({_SELF})" else part]
    raise _OtherForm


def _of(expression: ast.expr, subject: str, stranger: str = "") -> str | None:
    """The expression with its subject renamed, unless it speaks of the stranger."""
    expression = copy.deepcopy(expression)
    for node in ast.walk(expression):
        if isinstance(node, ast.Name) and node.id == stranger:
            return None
        if isinstance(node, ast.Name) and node.id == subject:
            node.id = _SELF
    return ast.unparse(expression)


def _hashed(hashes: FunctionType, equals: FunctionType, compared: list[str]) -> list[str]:
    """What is hashed, unless that follows from what is compared."""
    own, statements = hashes.__code__.co_varnames[0], _statements(hashes)
    nodes = [node for statement in statements for node in ast.walk(statement)]
    whole = {
        _of(part, _SELF) for text in compared for part in _items(ast.parse(text, mode="eval").body)
    }
    uses = sum(isinstance(node, ast.Name) and node.id in (own, "super") for node in nodes)
    covered = sum(
        isinstance(node, ast.Attribute)
        and isinstance(node.value, ast.Name)
        and _of(node, own) in whole
        for node in nodes
    )
    if uses == covered:
        return []
    match statements:
        case [ast.Return(ast.Call(ast.Name("hash"), [hashed]))] if (
            hashes.__globals__ is equals.__globals__
        ):
            return [part for part in [_of(hashed, own)] if part and part not in compared]
    return [f"{_SELF}.__hash__()"]


def _items(expression: ast.expr) -> list[ast.expr]:
    return expression.elts if isinstance(expression, ast.Tuple) else [expression]
