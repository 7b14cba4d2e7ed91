"""Keys for states that have no ``state_key``, but whose rows would not tell which are equal."""

from __future__ import annotations

from typing import Any

from statesearch._core import CompileError
from statesearch._inspect import equality_key, is_value, parts
from statesearch._state import AnyTuple, Compared, Shape, inner_shapes, loses_signs, mixes_classes


def itself(state: Any) -> Any:
    """As a key, a state loses all that ``==`` ignores, such as the difference of 1 from 1.0."""
    return state


def has_own_equality(state: object) -> bool:
    """Whether a state is, or holds, an object whose key is what its own ``__eq__`` compares."""
    if type(state) in (int, str):
        return False
    has_key = equality_key(type(state)) is not None
    if not _is_made_of_parts(state):
        return has_key
    return (has_key and _holds_unhashable(state)) or any(map(has_own_equality, parts(state)))


def _is_made_of_parts(value: object) -> bool:
    return isinstance(value, tuple) or type(value) is frozenset or is_value(type(value))


def _holds_unhashable(value: object) -> bool:
    inside = parts(value) if _is_made_of_parts(value) else ()
    return type(value).__hash__ is None or any(map(_holds_unhashable, inside))


def starts_with_key(start: object) -> bool:
    """Whether a start already shows that states need ``itself``, which saves a compilation."""
    return has_own_equality(start) or _lists_related_tuples(start)


def _lists_related_tuples(value: object) -> bool:
    """Whether it has a collection of tuples whose classes differ, but derive from one record."""
    if not _is_made_of_parts(value):
        return False
    items = parts(value)
    if type(value) in (tuple, frozenset) and 1 < len(classes := set(map(type, items))) < len(items):
        shared = set.intersection(*({*cls.__mro__} for cls in classes))
        if any(issubclass(base, tuple) and base is not tuple for base in shared):
            return True
    return any(_lists_related_tuples(item) for item in items if type(item) not in (int, str))


def needs_key(shape: Shape, *, hands_back_states: bool) -> bool:
    """Whether states of this shape need ``itself``, to be told apart or to come back unchanged."""
    loses_classes = any(getattr(each, "cls", None) is AnyTuple for each in inner_shapes(shape))
    return mixes_classes(shape) or (hands_back_states and (loses_classes or loses_signs(shape)))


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
