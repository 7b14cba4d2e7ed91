"""Machine operations and faults, for kernels written in typed Python.

Unless it says otherwise, a function here means something only when compiled.
"""

from __future__ import annotations

from collections.abc import Callable
from struct import pack, unpack
from typing import Any, NoReturn

from statesearch._compiler.memory import Halves, Pointer, RowType, Words
from statesearch._state import Shape

LANES = 4
"""The words in a :class:`Vector`."""


def only_compiled() -> NoReturn:
    """The body of a function that the compiler alone can carry out."""
    raise NotImplementedError("This runs only in compiled code.")


class Vector:
    """``LANES`` words, with operators that work on each. ``>>`` shifts in zeros."""

    __add__: Callable[[Vector, Vector], Vector]
    __sub__: Callable[[Vector, Vector], Vector]
    __mul__: Callable[[Vector, Vector], Vector]
    __xor__: Callable[[Vector, Vector], Vector]
    __and__: Callable[[Vector, Vector], Vector]
    __or__: Callable[[Vector, Vector], Vector]
    __lshift__: Callable[[Vector, Vector], Vector]
    __rshift__: Callable[[Vector, Vector], Vector]


def load_vector(words: Words) -> Vector:
    """The first ``LANES`` words."""
    only_compiled()


def store_vector(words: Words, vector: Vector) -> None:
    """Overwrite the first ``LANES`` words."""
    only_compiled()


def splat(word: int) -> Vector:
    """The word in every lane."""
    only_compiled()


def or_lanes(vector: Vector) -> int:
    """The bitwise or of all the lanes."""
    only_compiled()


def add_lanes(vector: Vector) -> int:
    """The sum of all the lanes, which wraps."""
    only_compiled()


def count_lane_bits(vector: Vector) -> Vector:
    """The number of 1s in each lane."""
    only_compiled()


def matches(words: Words, word: int) -> int:
    """A bit for each of the first ``CACHE_LINE`` words that equals ``word``."""
    only_compiled()


def prefetch(place: Pointer) -> None:
    """Ask memory for a cache line. The address need not be valid."""
    only_compiled()


def lowest_bit(word: int) -> int:
    """The place of the lowest 1 in a word that is not 0."""
    only_compiled()


def fetch_add(words: Words, amount: int) -> int:
    """Add to a word that threads share, and give its value before.

    What a thread wrote before this, another sees once it has added to the word too.
    """
    only_compiled()


def peek(words: Words) -> int:
    """Read a word that another thread may have changed."""
    only_compiled()


def publish(slot: Halves, value: int) -> int:
    """Fill a shared slot if it holds 0, and give what it held.

    What a thread wrote before this, another sees once it has got the value from the slot.
    """
    only_compiled()


def published(slot: Halves) -> int:
    """Read such a slot."""
    only_compiled()


def select(condition: int, yes: int, no: int) -> int:
    """Choose without a branch."""
    only_compiled()


def multiply_high(a: int, b: int) -> int:
    """The high word of the unsigned product."""
    only_compiled()


def shift_right(word: int, count: int) -> int:
    """``>>`` that shifts in zeros, for a count below 64."""
    only_compiled()


def is_below(word: int, size: int) -> bool:
    """Whether ``0 <= word < size``."""
    only_compiled()


def is_float(value: object) -> bool:
    """Whether this is one of Python's floats, or of NumPy's."""
    only_compiled()


def float_bits(number: float) -> int:
    """The word that holds a float. Python can call this too."""
    return int(unpack("q", pack("d", number))[0])


def bits_float(word: int) -> float:
    """The reverse, for a word that is not NaN."""
    return float(unpack("d", pack("q", word))[0])


def allocate(count: int) -> Words:
    """Words from the arena, not cleared, with ``LANES`` more after them."""
    only_compiled()


def read_row(kind: RowType, row: Words, sizes: Words) -> Any:
    """The value in a row, which must stay as it is while the value is used.

    ``sizes`` holds the shape's ``sizes``. Up to ``LANES`` words past the row may be read.
    """
    only_compiled()


def write_row(kind: RowType | Shape, row: Words, sizes: Words, value: Any) -> bool:
    """Write a value as a row, and say whether it fitted. ``LANES`` more words may be overwritten.

    The shape of a ``RowType`` covers every value written, so only a length can be at fault. With a
    shape, a value that does not fit is equal to none that does.
    """
    only_compiled()


def order_is_arbitrary() -> bool:
    """Whether a loop of this very function may get its items in an order that is not Python's.

    Such a loop is not refused: a function that asks this answers for the outcome itself.
    """
    only_compiled()


def fail(why: str) -> NoReturn:
    """End the call with a fault. ``why`` is a constant, such as ``"a negative cost"``."""
    only_compiled()


def fail_by_order(why: str) -> NoReturn:
    """As :func:`fail`, at a point that is reached only where :func:`order_is_arbitrary`."""
    only_compiled()


def limit(why: str) -> NoReturn:
    """As :func:`fail`, for some values on which Python does nothing but compute, or raise."""
    only_compiled()


def refuse(what: str, remedy: str, culprit: object = None) -> NoReturn:
    """Raise ``CompileError`` if compiling gets here, at the function ``culprit`` if there is one.

    Where only some of a value's types lead here, it is a fault when one of them turns up.
    """
    only_compiled()
