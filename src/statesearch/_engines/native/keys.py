"""Keys for states that have no ``state_key``, but whose rows would not tell which are equal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from statesearch._core import CompileError
from statesearch._inspect import equality_key
from statesearch._state import DoesNotFit, Shape, inner_shapes

Key = Callable[[Any], Any]


def itself(state: Any) -> Any:
    """The key of a state in which a number's class varies. A key's row leaves that out."""
    return state


def by_equality(starts: Sequence[Any]) -> Key | None:
    """The key of states that are objects with their own ``__eq__``, if that is plain enough."""
    cls = type(starts[0]) if starts else object
    if (compared := equality_key(cls)) is None:
        return None

    def state_key(state: Any) -> Any:
        if type(state) is not cls:
            raise DoesNotFit
        return compared(state)

    return state_key


def check_comparable(shape: Shape, *, is_hashed: bool) -> None:
    """Refuse keys for which equal rows would not mean what Python's ``==`` and ``hash`` do."""
    for inner in inner_shapes(shape):
        cls = getattr(inner, "cls", tuple)
        if cls is dict and not is_hashed:
            raise CompileError(
                "The states' __eq__ compares dicts.\n"
                "Define state_key(), and return tuple(sorted(...items()))."
            )
        if cls.__hash__ is None and is_hashed:
            raise CompileError(
                f"A state or its key may hold a {cls.__name__}, which is not hashable.\n"
                "Use a tuple or a frozen class."
            )
