"""Making and pickling users' subclasses of the puzzles, be they plain, dataclasses or attrs.

The ``__init__`` that a dataclass is given never calls its base's. So ``parse`` puts the board in
place itself, and a subclass's ``__init__`` has only its own fields to see to.
"""

from __future__ import annotations

import copyreg
import functools
import inspect
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any, Generic, TypeVar

import attrs

from statesearch._inspect import is_generated

_Puzzle = TypeVar("_Puzzle")
_Value = TypeVar("_Value")

_RECORD_MAKERS = "attr._make", "dataclasses"


class Shown(Generic[_Value]):
    """A property that gives way to an attribute of the same name, which a subclass may have."""

    def __init__(self, read: Callable[[Any], _Value]) -> None:
        self.read, self.__doc__ = read, read.__doc__

    def __get__(self, puzzle: object, cls: type | None = None) -> _Value:
        if puzzle is None:
            return self  # type: ignore[return-value]
        return self.read(puzzle)


def extensible(board_type: type) -> Callable[[type[_Puzzle]], type[_Puzzle]]:
    """Let subclasses set fields of their own, call ``super().__init__()`` and be pickled whole.

    ``board_type`` is that of the first argument of the puzzle's ``__init__``.
    """

    def decorate(base: Any) -> Any:
        # Its own fields are private, so they stay as they are.
        if fields := getattr(base, "__attrs_attrs__", ()):
            del base.__setattr__, base.__delattr__
            base.__eq__ = _with_own_fields(base.__eq__, {field.name for field in fields})
        base.__init__, base.__reduce__ = _optional(base.__init__, board_type), _reduce
        return base

    return decorate


def _with_own_fields(
    same_board: Callable[[Any, Any], Any], inherited: Container[str]
) -> Callable[[Any, Any], Any]:
    """An ``==`` that tells two variants of one board apart, as a cache of their methods must."""

    def own_fields(puzzle: object) -> dict[str, Any]:
        return {
            name: value
            for name, value in _attributes(object.__getstate__(puzzle))
            if name not in inherited
            and not isinstance(getattr(type(puzzle), name, None), functools.cached_property)
        }

    def __eq__(self: object, other: object) -> Any:
        same = same_board(self, other)
        return own_fields(self) == own_fields(other) if same is True else same

    return __eq__


def _optional(take_board: Callable[..., None], board_type: type) -> Callable[..., None]:
    @functools.wraps(take_board)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        if isinstance(args[0], board_type) if args else kwargs:
            take_board(self, *args, **kwargs)
        elif args or not hasattr(self, "_grid"):
            raise TypeError(
                f"Make this puzzle with {type(self).__name__}.parse(board, ...). That reads the "
                "board, and passes its other keywords to a subclass's __init__"
            )

    return __init__


def construct(
    cls: type[_Puzzle],
    base: Any,
    arguments: tuple[Any, ...],
    fields: Mapping[str, Any],
    preset: Mapping[str, Any] | None = None,
) -> _Puzzle:
    """A ``cls`` with its own ``fields``, on the board that ``base`` makes of ``arguments``.

    The attributes in ``preset`` are set first.
    """
    if cls is base and not fields and not preset:
        return cls(*arguments)
    puzzle: Any = cls.__new__(cls)
    set_state(puzzle, preset)
    if cls.__init__ is base.__init__ and fields:
        raise TypeError(
            f"{cls.__name__}.parse() got an unexpected keyword argument {next(iter(fields))!r}"
        )
    if _takes_board(cls, base, arguments, fields):
        puzzle.__init__(*arguments, **fields)
    else:
        base.__init__(puzzle, *arguments)
        puzzle.__init__(**fields)
    return puzzle  # type: ignore[no-any-return]


def _takes_board(
    cls: type, base: type, arguments: tuple[Any, ...], fields: Mapping[str, Any]
) -> bool:
    """Whether its ``__init__`` wants the base's arguments. One with ``*args`` hands them on."""
    for owner in cls.__mro__[: cls.__mro__.index(base)]:
        if (init := vars(owner).get("__init__")) is None:
            continue
        if is_generated(init):  # Only attrs inherits the fields of an attrs class.
            return "__attrs_attrs__" in vars(owner) and attrs.has(base)
        shape = inspect.signature(init)
        if all(each.kind is not each.VAR_POSITIONAL for each in shape.parameters.values()):
            own = {name: held for name, held in fields.items() if name in shape.parameters}
            return not _fits(shape, cls, **own) and _fits(shape, cls, *arguments, **own)
    return True


def _fits(shape: inspect.Signature, /, *args: Any, **kwargs: Any) -> bool:
    try:
        shape.bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def _reduce(puzzle: Any) -> tuple[Any, ...]:
    cls = type(puzzle)
    is_subclass = "__reduce__" not in vars(cls)
    if is_subclass and getattr(cls.__getstate__, "__module__", "") in _RECORD_MAKERS:
        # A record's __getstate__ knows only the fields that were declared in the same way.
        return _rebuild, (cls, object.__getstate__(puzzle))
    return copyreg.__newobj__, (cls,), puzzle.__getstate__()  # type: ignore[attr-defined]


def _rebuild(cls: type[_Puzzle], state: Any) -> _Puzzle:
    """Pickles name this function. Sokoban's tables are made again when they are needed."""
    puzzle = object.__new__(cls)
    set_state(puzzle, state, but=("_level",))
    return puzzle


def set_state(puzzle: object, state: Any, but: Container[str] = ()) -> None:
    """Set the attributes that ``object.__getstate__`` gave, even on a frozen object."""
    for name, value in _attributes(state):
        if name not in but:
            object.__setattr__(puzzle, name, value)


def _attributes(state: Any) -> Iterator[tuple[str, Any]]:
    for part in state if isinstance(state, tuple) else [state]:  # Two, if there are slots.
        yield from (part or {}).items()
