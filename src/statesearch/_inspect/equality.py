"""What a class's own ``__eq__`` compares, as a key for its instances."""

from __future__ import annotations

import ast
import copy
import enum
import functools
import hashlib
import linecache
import numbers
from collections import Counter
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from statesearch._inspect.records import (
    attribute_names,
    is_plain_class,
    is_value,
    key_fields,
    lookup,
    own_method,
    parts,
)
from statesearch._inspect.source import NoSource, source_of

_SELF = "_state_"
_ORDERLESS = "frozenset", "set", "sorted", "len"


class _OtherForm(Exception):
    """The method does more than compare the same things of two instances."""


def equality_key(cls: type, *, by_eq_alone: bool = False) -> Callable[[Any], Any] | None:
    """A function whose results are equal just when ``==`` and ``hash`` agree on two instances.

    There is one if ``__eq__`` only tests the other's class, and compares like with like, as in
    ``self.board == other.board and self.turn == other.turn``. It gives those parts, and
    whatever else ``__hash__`` looks at. With ``by_eq_alone`` there must be nothing else. A record
    that leaves out some fields has one, and so does any other with its own ``__hash__``.

    The last part is ``None``, unless ``__hash__`` may see the order of a dict, which ``==``
    ignores. Then it is what is hashed.
    """
    equals, hashes = own_method(cls, "__eq__"), lookup(cls, "__hash__")
    if not isinstance(hashes, FunctionType) or not is_plain_class(cls):
        return None
    if (names := key_fields(cls)) is not None:
        return _key_of_fields(cls, names)
    if equals is None and not (own_method(cls, "__hash__") and is_value(cls)):
        return None
    try:
        return _key(cls, equals, hashes, attribute_names(cls), by_eq_alone)
    except (_OtherForm, NoSource):
        return None


def shows_order(value: Any, is_sorted: bool) -> bool:
    """Whether a dict in the value could make an equal value look different.

    If the value itself ``is_sorted`` before it is looked at, its own order does not count. A
    ``Counter`` always does, for ``==`` also ignores its zeros.
    """
    if isinstance(value, dict):
        if not is_sorted or isinstance(value, Counter):
            return True
        inside = list(value.values())
    elif isinstance(value, tuple | list) or is_value(type(value)):
        inside = parts(value)
    else:
        inside = key(value) if (key := equality_key(type(value))) else []
    return any(shows_order(each, False) for each in inside)


def as_hashed(value: Any) -> Any:
    """The value with -2 for each -1 in its tuples, since Python gives those two one hash."""
    if isinstance(value, tuple):
        return tuple(map(as_hashed, parts(value)))
    is_number = isinstance(value, numbers.Real) and not isinstance(value, enum.Enum)
    return -2 if is_number and value == -1 else value


@functools.lru_cache(maxsize=64)
def _key(
    cls: type,
    equals: FunctionType | None,
    hashes: FunctionType,
    names: tuple[str, ...],
    by_eq_alone: bool,
) -> FunctionType:
    compared = _all_compared(cls, equals) if equals else [f"{_SELF}.__dict__"]
    if compared == [f"{_SELF}.__dict__"]:
        compared = [f"{_SELF}.{name}" for name in names]
    home, last = equals or hashes, "None"
    if (hashed := _hashed(hashes, home)) in compared:
        pass
    elif not _follows(hashes, compared):
        if by_eq_alone:
            raise _OtherForm
        compared.append(hashed)
    elif tests := [f"_shows_({part}, {is_sorted})" for part, is_sorted in _looked_into(hashes)]:
        last = f"_hashed_({hashed}) if {' or '.join(tests)} else None"
    return _defined(source_of(home).class_name or "State", home.__globals__, [*compared, last])


@functools.lru_cache(maxsize=64)
def _key_of_fields(cls: type, names: tuple[str, ...]) -> FunctionType:
    return _defined(
        "State", {"__name__": cls.__module__}, [*(f"{_SELF}.{x}" for x in names), "None"]
    )


def _defined(owner: str, namespace: dict[str, Any], results: list[str]) -> FunctionType:
    """Python and the compiler both need source. The class is there for private names."""
    text = (
        f"class {owner}:\n    def __eq__({_SELF}, _shows_=None, _hashed_=None):\n"
        f"        return ({''.join(f'({part}), ' for part in results)})\n"
    )
    filename = f"<what __eq__ compares {hashlib.sha256(text.encode()).hexdigest()[:8]}>"
    linecache.cache[filename] = len(text), None, text.splitlines(keepends=True), filename
    made: dict[str, Any] = {}
    exec(compile(text, filename, "exec"), namespace, made)
    key: FunctionType = vars(made[owner])["__eq__"]
    key.__defaults__ = shows_order, as_hashed
    return key


def _all_compared(cls: type, equals: FunctionType) -> list[str]:
    if equals.__closure__ or len(parameters := equals.__code__.co_varnames[:2]) < 2:
        raise _OtherForm
    tests = [test for test in _tests(equals) if not _is_own_class(test, cls, equals)]
    return [part for test in tests for part in _compared(test, *parameters)]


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


def _nodes(method: FunctionType) -> list[ast.AST]:
    return [node for statement in _statements(method) for node in ast.walk(statement)]


def _follows(hashes: FunctionType, compared: list[str]) -> bool:
    """Whether only attributes that are compared go into the hash."""
    own, nodes = hashes.__code__.co_varnames[0], _nodes(hashes)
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
    return uses == covered


def _hashed(hashes: FunctionType, home: FunctionType) -> str:
    """What is hashed, as an expression for the globals of ``home``."""
    match _statements(hashes):
        case [ast.Return(ast.Call(ast.Name("hash"), [hashed]))] if (
            hashes.__globals__ is home.__globals__ and not hashes.__closure__
        ):
            if part := _of(hashed, hashes.__code__.co_varnames[0]):
                return part
    return f"{_SELF}.__hash__()"


def _looked_into(hashes: FunctionType) -> list[tuple[str, bool]]:
    """Each attribute that is not just hashed as it is, and whether its own order is dropped."""
    own, nodes = hashes.__code__.co_varnames[0], _nodes(hashes)
    whole, orderless = list[ast.expr](), list[ast.expr]()
    for node in nodes:
        match node:
            case ast.Call(ast.Name("hash"), [hashed]):
                whole += _items(hashed)
            case ast.Call(ast.Name(name), [items], []) if name in _ORDERLESS:
                orderless.append(_source(items))
            case ast.Subscript(table):
                orderless.append(table)
    found = [
        (f"{_SELF}.{node.attr}", node in orderless)
        for node in nodes
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == own and node not in whole
    ]
    return list(dict.fromkeys(found))


def _source(items: ast.expr) -> ast.expr:
    """The container whose items these are."""
    match items:
        case ast.GeneratorExp(_, [loop]) | ast.ListComp(_, [loop]):
            return _source(loop.iter)
        case ast.Call(ast.Attribute(table, "items" | "keys" | "values"), []):
            return table
    return items


def _items(expression: ast.expr) -> list[ast.expr]:
    return expression.elts if isinstance(expression, ast.Tuple) else [expression]
