"""Why code cannot be compiled, or cannot go on, and which of the user's lines is at fault."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from statesearch._core import CompileError
from statesearch._state import MOST_LIMBS

PLACE_UNIT = 2**12
"""A fault's number is that of its reason, plus this times that of its place."""
IN_PYTHON = 'Write it another way, or use engine="python".'
RAISES, LIMIT = "raises", "limit"
"""At a fault, Python raises an exception, or just computes a value that machine code cannot."""
LEFT = "left"
"""The fault stands for a refusal. What Python does from there is known of the whole program."""
OUTRIGHT = "outright"
"""The refusal stands where Python may come and machine code does not, so no fault can serve."""
BY_ORDER = "by order"
"""The fault is never met, unless the program goes through a set in an order of its own."""


class Reason(NamedTuple):
    """Something that compiled code cannot do, and what to write instead."""

    what: str
    remedy: str = IN_PYTHON
    raises: type[BaseException] | None = None
    """The class of exception that Python is sure to raise here. No other fault can be caught."""
    kind: str = ""
    """One of those above, or nothing if what Python does here is not known."""

    def is_a(self, cls: type) -> bool:
        """Whether ``except cls`` catches it."""
        return cls in getattr(self.raises, "__mro__", ())


class Place(NamedTuple):
    """A line of the user's."""

    filename: str
    line: int
    function: str
    text: str

    def __str__(self) -> str:
        return f'File "{self.filename}", line {self.line}, in {self.function}\n    {self.text}\n'


class Fault(NamedTuple):
    """A reason, and where it arose."""

    reason: Reason
    place: str = ""

    def error(self) -> CompileError:
        """The error for a fault that Python does not share."""
        what, remedy = self.reason.what, self.reason.remedy
        return CompileError(f"{self.place}The compiled engine cannot take {what}.\n{remedy}")


def error_for(faults: Sequence[Fault]) -> CompileError:
    """The error that lists one fault or more."""
    if len(faults) == 1:
        return faults[0].error()
    messages = [str(fault.error()) for fault in faults]
    return CompileError("\n\n".join([f"{len(faults)} things stop this from compiling.", *messages]))


class Failure(Exception):
    """Raised while compiling, at a point from which the code cannot go on at run time."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason.what)
        self.reason = reason


class Refusal(Failure):
    """The same, for a construct that does not compile. It is a blocker, if it can be reached."""

    def __init__(
        self, what: str, remedy: str = IN_PYTHON, place: Place | None = None, kind: str = ""
    ) -> None:
        super().__init__(Reason(what, remedy, kind=kind))
        self.place = place


def raising(exception: type[BaseException], what: str, remedy: str = IN_PYTHON) -> Reason:
    """The reason for a fault where Python is sure to raise an exception of just this class."""
    return Reason(what, remedy, exception, RAISES)


UNREACHABLE = Reason("a value that it took to be impossible", kind=LIMIT)
INEXACT = Reason("an integer too large to be a float exactly", kind=LIMIT)
OVERFLOW = Reason(
    "an integer that does not fit in 64 bits with its sign",
    'Split it into a tuple of smaller integers, or use engine="python".',
    kind=LIMIT,
)
WIDE_OVERFLOW = OVERFLOW._replace(
    what=f"an integer beyond 64 bits that outgrows its room, of {64 * MOST_LIMBS:,} bits at most"
)
SIDE_EFFECTS = (
    "side effects: this changes, or may change, something outside the call",
    "Change a local copy. To remember results, put @functools.cache on a function. "
    "To count states, read the result's stats. To watch a search, pass progress.",
)
SHARED_MEMO = Reason(
    "side effects: a memo whose dict is also used elsewhere",
    "Give it a dict of its own, or put @functools.cache on a function.",
)
IF_IT_VARIES = "A method must give the same each time: leave out chance, and for time pass timeout."
