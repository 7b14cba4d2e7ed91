"""When the order of a set's members can show, and whether it is the same in every process."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from typing import Any

_BLIND_FUNCTIONS = {"len", "bool", "sorted", "min", "max"}
_BLIND_METHODS = {"add", "update", "discard", "clear", "issubset", "issuperset", "isdisjoint"}
_HASHES_OF_ITEMS: tuple[object, ...] = tuple.__hash__, frozenset.__hash__
_TAKE_IN_ORDER = {"next", "iter", "list", "tuple", "enumerate", "zip", "join", "min", "max"}


def hides_order(node: ast.AST, around: list[ast.AST]) -> bool:
    """Whether code cannot see the order of a set that is this value, or is looked up in it."""
    while not isinstance(getattr(node, "ctx", None), ast.Store):
        match around:
            case [ast.Subscript(value) as outer, *rest] if value is node:
                node, around = outer, rest
            case [ast.Attribute(attr="get") as get, ast.Call(f) as outer, *rest] if f is get:
                node, around = outer, rest
            case [ast.Attribute(attr=name), *_]:
                return name in _BLIND_METHODS
            case [ast.Call(ast.Name(name), [_], []), *_]:
                return name in _BLIND_FUNCTIONS
            case _:
                return bool(around) and isinstance(around[0], ast.Compare | ast.If | ast.UnaryOp)
    return True


def local_flows(lines: list[tuple[ast.AST, ...]]) -> Callable[[ast.AST, list[ast.AST]], bool]:
    """A test like ``hides_order`` that follows a set through operators, loops and local variables.

    The ``lines`` are a function's nodes, each with those around it. The test holds only if the
    operators are Python's own, and if what is looped over is not itself a set.
    """
    hiding = {x.id for x, *_ in lines if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}
    for node, *_ in lines:
        match node:
            case ast.Global(names) | ast.Nonlocal(names):
                hiding.difference_update(names)
            case ast.AugAssign(ast.Name(name)):
                hiding.discard(name)
            case ast.ClassDef() | ast.Name("locals" | "vars"):
                hiding.clear()

    def hides(node: ast.AST, around: list[ast.AST], *, may_loop: bool = True) -> bool:
        match around:
            case [
                ast.BinOp(op=ast.Sub() | ast.BitAnd() | ast.BitOr() | ast.BitXor()) as outer,
                *rest,
            ]:
                return hides(outer, rest, may_loop=False)
            case [ast.IfExp(test) as outer, *rest]:
                return test is node or hides(outer, rest, may_loop=False)
            case [ast.Assign([ast.Name(name)], value), *_] if value is node:
                return name in hiding
            case [ast.For(ast.Name(name), value) | ast.comprehension(ast.Name(name), value), *_]:
                if value is node:
                    return may_loop and name in hiding
        return hides_order(node, around)

    uses = [(x, around) for x, *around in lines if isinstance(x, ast.Name)]
    while shown := {x.id for x, up in uses if x.id in hiding and not hides(x, up, may_loop=False)}:
        hiding -= shown
    return hides


def orders_a_new_set(node: ast.AST, around: list[ast.AST]) -> bool:
    """Whether this makes a set, and at once takes its members in their order."""
    match node:
        case ast.Set() | ast.SetComp() | ast.Call(ast.Name("set" | "frozenset")):
            match around:
                case [ast.comprehension(), ast.GeneratorExp() | ast.ListComp() as outer, *rest]:
                    node, around = outer, rest
            match around:
                case [ast.For(body=body), *_]:
                    steps = (each for statement in body for each in ast.walk(statement))
                    return any(isinstance(each, ast.Break | ast.Return) for each in steps)
                case [ast.Call(ast.Name(name) | ast.Attribute(attr=name)), *_]:
                    return name in _TAKE_IN_ORDER and not hides_order(node, around)
                case [ast.Attribute(attr="pop") | ast.Starred(), *_]:
                    return True
    return False


def has_lasting_hashes(members: Iterable[Any]) -> bool:
    """Whether they are made of numbers. The hashes of all else differ between processes."""
    return all(
        type(x) in (int, bool, float)
        or (type(x).__hash__ in _HASHES_OF_ITEMS and has_lasting_hashes(x))
        for x in members
    )
