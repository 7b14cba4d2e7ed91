"""Finding a *memo* in a list of statements: a dict that keeps a result for each key.

There are two forms, and either may ask ``table.get(key)`` in place of ``key in table``::

    if key not in table:            if key in table:
        ...                             return table[key]
        table[key] = value          ...
    ... table[key] ...              table[key] = value
                                    return value

What lies between the test and the store is a function of the key. Whether it reads any more than
that, and whether the table is in the data, only lowering can tell.
"""

from __future__ import annotations

import ast
import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from statesearch._compiler.frontend.syntax import scopes

_RESULT = "$result"


class Memo(NamedTuple):
    """The statements from a memo's test on, taken apart."""

    table: ast.expr
    key: ast.expr
    body: list[ast.stmt]
    """That of a function that returns the value."""
    length: int
    """How many of the statements it stands for. The second form stands for all, and returns."""
    name: str | None
    """A variable that the first form leaves the value in."""
    returns: bool


def is_item(node: ast.AST, table: ast.expr, key: ast.expr) -> bool:
    """Whether this is ``table[key]``."""
    return isinstance(node, ast.Subscript) and _same(node.value, table) and _same(node.slice, key)


def _same(one: ast.AST, other: ast.AST) -> bool:
    return ast.dump(one) == ast.dump(other)


def _walk(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    return [each for node in nodes for each in ast.walk(node)]


def _names(nodes: Iterable[ast.AST]) -> Counter[str]:
    return Counter(each.id for each in _walk(nodes) if isinstance(each, ast.Name))


def _test(statements: Sequence[ast.stmt]) -> tuple[Memo, ast.If, bool] | None:
    """A memo with no body yet, its ``if``, and whether that asks if the key is there."""
    match statements:
        case [ast.If(ast.Compare(key, [ast.In() | ast.NotIn() as op], [table]), _, []) as test, *_]:
            match table:
                case ast.Call(ast.Attribute(inner, "keys"), [], []):
                    table = inner
            return Memo(table, key, [], 1, None, False), test, isinstance(op, ast.In)
        case [
            ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(table, "get"), [key], [])),
            ast.If(
                ast.Compare(ast.Name(tested), [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]),
                _,
                [],
            ) as test,
            *_,
        ] if name == tested:
            return Memo(table, key, [], 2, name, False), test, isinstance(op, ast.IsNot)
    return None


def find(statements: Sequence[ast.stmt], function: ast.AST) -> Memo | None:
    """The memo that begins these statements of this function, if one does."""
    if (found := _test(statements)) is None:
        return None
    memo, test, is_hit = found
    moved = list(statements[memo.length :] if is_hit else test.body)
    if is_hit:
        body = _returning(moved, memo) if _is_return_of_value(test.body, memo) else None
    else:  # A value that is never read is a record for the user to look at.
        is_read = any(is_item(node, *memo[:2]) for node in _walk(statements[memo.length :]))
        body = _storing(moved, memo) if is_read or memo.name else None
    if not body or not _can_move(moved, memo, function):
        return None
    if any(_same(node, memo.table) for node in _walk(body)):
        return None
    return memo._replace(
        body=body, length=len(statements) if is_hit else memo.length, returns=is_hit
    )


def _is_return_of_value(statements: Sequence[ast.stmt], memo: Memo) -> bool:
    match statements:
        case [ast.Return(ast.expr() as value)]:
            return is_item(value, *memo[:2]) or getattr(value, "id", "") == memo.name
    return False


def _stored(statement: ast.stmt, memo: Memo) -> tuple[ast.Assign, set[str]] | None:
    """For a store into the table, one into a variable in its place, and the value's other names."""
    if not isinstance(statement, ast.Assign):
        return None
    others = [each for each in statement.targets if not is_item(each, *memo[:2])]
    if len(others) == len(statement.targets):
        return None
    changed = copy.copy(statement)
    changed.targets = [*others, ast.copy_location(ast.Name(_RESULT, ast.Store()), statement)]
    return changed, {x.id for x in (*others, statement.value) if isinstance(x, ast.Name)}


def _then_return(store: ast.Assign) -> list[ast.stmt]:
    result = ast.copy_location(ast.Name(_RESULT, ast.Load()), store)
    return [store, ast.copy_location(ast.Return(result), store)]


def _storing(statements: list[ast.stmt], memo: Memo) -> list[ast.stmt] | None:
    """The first form's body, whose last statement must be its only way out."""
    stored = _stored(statements[-1], memo)
    if stored is None or (memo.name and memo.name not in stored[1]) or _leaves(statements):
        return None
    return [*statements[:-1], *_then_return(stored[0])]


def _leaves(nodes: Iterable[ast.AST], ways: tuple[type, ...] = (ast.Break, ast.Continue)) -> bool:
    for node in nodes:
        if isinstance(node, (ast.Return, *ways)):
            return True
        if isinstance(node, ast.For | ast.While):
            if _leaves(node.body, ()) or _leaves(node.orelse, ways):
                return True
        elif not isinstance(node, ast.FunctionDef) and _leaves(ast.iter_child_nodes(node), ways):
            return True
    return False


def _returning(statements: list[ast.stmt], memo: Memo) -> list[ast.stmt] | None:
    """The second form's body, in which each store is followed by the return of its value."""
    if not statements or not isinstance(statements[-1], ast.Return):
        return None
    body, stores = copy.deepcopy(statements), 0
    inner = (getattr(x, name, None) for x in _walk(body) for name in ("body", "orelse"))
    for block in [body, *(each for each in inner if isinstance(each, list))]:
        match block:
            case [*_, store, ast.Return(ast.expr() as value)] if stored := _stored(store, memo):
                if is_item(value, *memo[:2]) or getattr(value, "id", "") in stored[1]:
                    block[-2:], stores = _then_return(stored[0]), stores + 1
    return body if stores else None


def _can_move(moved: Sequence[ast.stmt], memo: Memo, function: ast.AST) -> bool:
    """Whether the statements mean the same in a function of their own."""
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in _walk(moved)):
        return False
    if any(isinstance(node, ast.Nonlocal) for node in _walk([function])):
        return False
    bound = set(scopes.bound_names(scopes.own_nodes(moved))) - {memo.name}
    outside = _names([function]) - _names(moved)
    parameters = {each.arg for each in _walk([function]) if isinstance(each, ast.arg)}
    declared = (x for node in _walk([function]) if isinstance(node, ast.Global) for x in node.names)
    return bound.isdisjoint({*outside, *parameters, *declared})


def as_function(memo: Memo, test: ast.stmt) -> ast.FunctionDef:
    """The memo's body, as a function with no parameters."""
    [definition] = ast.parse("def memo(): pass").body
    assert isinstance(definition, ast.FunctionDef)
    definition.body = memo.body
    return ast.copy_location(definition, test)


def keeps_its_key(memo: Memo, statements: Sequence[ast.stmt]) -> bool:
    """Whether ``table[key]`` means the same all through these statements."""
    is_plain = all(
        isinstance(x, ast.Name | ast.Tuple | ast.Constant | ast.Load) for x in ast.walk(memo.key)
    )
    return is_plain and _names(memo[:2]).keys().isdisjoint(scopes.bound_names(_walk(statements)))


def names_in_key(key: ast.expr, before: ast.stmt | None) -> set[str]:
    """The variables whose values the key decides, given the statement before the test."""
    match key, before:
        case ast.Tuple(parts), _:
            return set().union(*(names_in_key(part, before) for part in parts))
        case ast.Name(name), ast.Assign([ast.Name(target)], value) if name == target:
            return {name} | names_in_key(value, None)
        case ast.Name(name), _:
            return {name}
    return set()
