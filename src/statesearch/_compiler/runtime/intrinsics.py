"""Operations that the runtime is written with, and that only the compiler can carry out.

Those that ask about a value's type are answered while compiling, so a branch that they rule out is
never looked at.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from statesearch._compiler.operations import only_compiled

F = TypeVar("F", bound=Callable[..., Any])


def poll() -> None:
    """End the call if it has been cancelled."""
    only_compiled()


def iterable(items: Any) -> Any:
    """What a loop over ``items`` goes through: a sequence, a range or a generator."""
    only_compiled()


def resuming(generator: Any) -> Any:
    """For a loop that, when it is reached again, goes on from where it was left."""
    only_compiled()


def as_members(constants: Any) -> Any:
    """What stands for a display of a set of constants after ``in``."""
    only_compiled()


def spread(items: Any) -> Any:
    """The items after a ``*``, as a tuple."""
    only_compiled()


def view(items: Any) -> Any:
    """A sequence's items as a tuple, with no copy. A list must not change while that is used."""
    only_compiled()


def characters(text: Any) -> Any:
    """A string's characters, as a tuple."""
    only_compiled()


def is_sequence(value: Any) -> bool:
    """Whether it matches a sequence pattern."""
    only_compiled()


def is_indexable(value: Any) -> bool:
    """Whether it is one of Python's own sequences, which a loop goes through by index."""
    only_compiled()


def is_set(value: Any) -> bool:
    """Whether it is exactly a set or a frozenset."""
    only_compiled()


def is_first_option(value: Any) -> bool:
    """Whether a value has the first of the types that it may have. It is narrowed to match."""
    only_compiled()


def each(function: Callable[..., Any], parts: tuple[Any, ...], *more: Any) -> tuple[Any, ...]:
    """``function(part, *more)`` for each part of a tuple of known length."""
    only_compiled()


def same(a: Any, b: Any) -> bool:
    """``a is b or a == b``, as containers compare their items."""
    only_compiled()


def digest(key: Any, seed: int) -> int:
    """A hash, best in its high bits, that is the same for equal keys."""
    only_compiled()


def digest_compared(value: Any, seed: int) -> int:
    """The same for what an object's own ``__eq__`` compares, which may hold lists and sets."""
    only_compiled()


def matching(items: Any, wanted: Any) -> int | None:
    """A bit for each of under 64 items that equals ``wanted``, if each is one plain word."""
    only_compiled()


def part(record: Any, index: int) -> Any:
    """One of the parts that a dict, a set, a view or a range is made of."""
    only_compiled()


def indexed(keys: Any) -> Any:
    """A table's keys, to be looked up. Tables in the data with such keys are then indexed."""
    only_compiled()


def resize(items: list[Any], count: int) -> None:
    """Change a list's length. New items are not set."""
    only_compiled()


def changeable(items: Any) -> Any:
    """The list, which is refused if it belongs to the data."""
    only_compiled()


def as_set(members: Any, like: Any) -> Any:
    """A set that was just made, as a frozenset if ``like`` is one."""
    only_compiled()


def set_of(keys: list[Any], slots: list[int]) -> Any:
    """The set with these parts."""
    only_compiled()


def as_group(members: tuple[Any, ...]) -> Any:
    """A tuple whose items are in no particular order."""
    only_compiled()


def is_totally_ordered(value: Any) -> bool:
    """Whether, of two values of this type, one is less than the other or they are equal."""
    only_compiled()


def as_stored(value: Any, is_key: bool, has_masks: bool) -> Any:
    """The value in the form that is written as a row. Only the program's own rows have masks."""
    only_compiled()


def as_live(value: Any) -> Any:
    """The reverse."""
    only_compiled()


def effect(kind: str) -> Callable[[F], F]:
    """Tell ``frontend.order`` what a function does with its first argument, so it need not look.

    ==========  ==================================================================================
    ``read``    Reads it, and its other arguments, in a way that no order shows in.
    ``loop``    Yields a table's keys or values. They have no order, unless it is a dict's.
    ``store``   Sets a key's value. It must not overwrite one if ``order_is_arbitrary()``.
    ``append``  Adds to a list.
    ``write``   Changes it in a way that depends on what is there, but not on the order of that.
    Any other   Changes it. Changes of one kind give the same in any order, but for that of keys.
    ==========  ==================================================================================

    In such a function ``order_is_arbitrary()`` is also true if the argument is an unordered list.
    """

    def mark(function: F) -> F:
        vars(function)["effect"] = kind
        return function

    return mark


def rare(function: F) -> F:
    """Never inline a function, for it is seldom run."""
    vars(function)["is_rare"] = True
    return function


def fresh(function: F) -> F:
    """Compile a function anew for each call, so that the lists it makes have their own types."""
    vars(function)["is_fresh"] = True
    return function


def arithmetic(function: F) -> F:
    """Mark a function whose arithmetic counts as its caller's, and is promoted with that line."""
    vars(function)["is_arithmetic"] = True
    return function
