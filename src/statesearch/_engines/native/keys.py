"""Keys for states that have no ``state_key``, but whose rows would not tell which are equal."""

from __future__ import annotations

from typing import Any

from statesearch._core import CompileError
from statesearch._inspect import equality_key, is_value, parts
from statesearch._state import Compared, Shape, inner_shapes


def itself(state: Any) -> Any:
    """As a key, a state loses all that ``==`` ignores, such as the difference of 1 from 1.0."""
    return state


def has_own_equality(state: object) -> bool:
    """Whether a state is, or holds, an object whose key is what its own ``__eq__`` compares."""
    if type(state) in (int, str):
        return False
    if isinstance(state, tuple) or type(state) is frozenset or is_value(type(state)):
        return any(map(has_own_equality, parts(state)))
    return equality_key(type(state)) is not None


def check_hashable(shape: Shape) -> None:
    """Rows would tell apart keys that Python refuses."""
    shapes = list(inner_shapes(shape))
    compared = {id(x) for each in shapes if isinstance(each, Compared) for x in inner_shapes(each)}
    for inner in shapes:
        if (cls := getattr(inner, "cls", tuple)).__hash__ is None and id(inner) not in compared:
            raise CompileError(
                f"A state or its key may hold a {cls.__name__}, which is not hashable.\n"
                "Use a tuple or a frozen class."
            )
