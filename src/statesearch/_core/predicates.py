"""Catching a predicate whose result is true, or false, whatever the state.

The check is compiled as the user's methods are, so machine code makes the same check.
"""

from __future__ import annotations

import dis
import functools
import inspect
from collections.abc import Awaitable, Callable, Iterator, ValuesView
from typing import Any, cast

import attrs

from statesearch._core.errors import ProblemError

Predicate = Callable[[Any], object]


class NoTruthValue(ProblemError, ValueError):
    """A predicate gives something that cannot be meant as true or false."""


@attrs.frozen(eq=False)
class _Checked:
    """It is no closure, because results that hold their problem's rules can be pickled."""

    predicate: Predicate
    name: str

    def holds(self, state: Any) -> bool:
        if not (result := self.predicate(state)):
            return False
        if slip := _slip(result):
            raise NoTruthValue(f"{self.name} gave {slip}")
        return True


def checked(predicate: Predicate, name: str) -> Callable[[Any], bool]:
    """The predicate, giving a bool or else ``ProblemError``. The name is for the message."""
    return _Checked(predicate, name).holds


def unchecked(function: object) -> object:
    """The predicate from which :func:`checked` made this function, or else the function."""
    owner = getattr(function, "__self__", None)
    return owner.predicate if isinstance(owner, _Checked) else function


def _slip(result: Any) -> str:
    if isinstance(result, Iterator):
        return (
            "a generator or another iterator, which is always true. Put all(...) or any(...) "
            "around it, or write `return` in place of `yield`."
        )
    if isinstance(result, Awaitable):
        return "a coroutine, which is always true. Remove `async`."
    if callable(result):
        return "a function, which is always true. Call it: add () and any arguments."
    if _holds_only_bools(result):
        return (
            "a list or tuple of bools, or another collection of them, which is true even if they "
            "are all False. Put all(...) or any(...) around it, or look for a stray comma."
        )
    if isinstance(result, tuple) and len(result) == 2 and isinstance(result[-1], str):
        return "a bool and a message, which are always true. Return the bool." * _is_bool(result[0])
    return ""


def _holds_only_bools(result: Any) -> bool:
    if isinstance(result, dict):
        return _are_bools(result.values())
    if isinstance(result, list) and result and isinstance(result[0], list):
        return all(isinstance(row, list) and _are_bools(row) for row in result)
    return isinstance(result, (list, tuple, set, frozenset, ValuesView)) and _are_bools(result)


def _are_bools(items: Any) -> bool:
    return len(items) > 0 and all(_is_bool(each) for each in items)


def _is_bool(value: object) -> bool:
    return isinstance(value, bool) or type(value).__name__ in ("bool", "bool_")  # NumPy's too


def takes_arguments(function: Any, count: int) -> bool:
    """Whether it can be called with so many."""
    try:
        inspect.signature(function).bind(*[None] * count)
    except ValueError:  # Some built-ins have no signature.
        return True
    except TypeError:
        return False
    return True


def check_returns(predicate: Predicate, name: str) -> None:
    """Raise ``ProblemError`` if the function's own code shows that it gives no truth value."""
    function: Any = predicate
    while isinstance(function, functools.partial):
        function = function.func
    if not inspect.isroutine(function):
        function = type(function).__call__
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise NoTruthValue(
            f"{name} has yield or async, so what it gives is always true. Return True or False."
        )
    if _returns_only_none(function):
        raise NoTruthValue(
            f"{name} returns nothing, which is always false. Write `return condition`, and not "
            "just the condition or `assert condition`."
        )


def check_goal_test(is_goal: object) -> None:
    """Before saying that there is no goal: raise if the test works something out, and drops it."""
    function = unchecked(is_goal)
    code = getattr(function, "__code__", None)
    if code and any(x.opname.startswith("LOAD_FAST") for x in dis.get_instructions(code)):
        check_returns(cast("Predicate", function), "is_goal()")


def _returns_only_none(function: object) -> bool:
    if (code := getattr(function, "__code__", None)) is None:
        return False
    steps, are_none = list(dis.get_instructions(code)), []
    for before, step in zip([None, *steps], steps, strict=False):
        if step.opname == "RETURN_CONST":
            are_none.append(step.argval is None)
        elif step.opname == "RETURN_VALUE":
            is_constant = before and before.opname.startswith("LOAD_CO") and not step.is_jump_target
            are_none.append(bool(before and is_constant and before.argval is None))
    return bool(are_none) and all(are_none)
