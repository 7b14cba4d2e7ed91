"""The limits on a search, and the watch that enforces them for every engine."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any, Protocol

import attrs

from statesearch._core import memory
from statesearch._core.errors import brief
from statesearch._core.progress import Report
from statesearch._core.results import Stats

_REPORT_SECONDS = _GRACE_SECONDS = 0.1
# A program can fill a few megabytes in a millisecond. `max_memory` may be that small, whereas the
# machine's margin is tens of megabytes and takes longer to read.
_MAX_MEMORY_SECONDS = 0.00025
_MACHINE_SECONDS = 0.01
# A process's first reading imports psutil, which a search shorter than this is spared.
_FIRST_MACHINE_SECONDS = 0.05
_BYTES_A_SECOND = 8 * 2**30
_NEGLIGIBLE_BYTES = 4 * 2**20


class LimitReached(Exception):
    """Ends a search from the inside. Callers turn it into a result."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def read_limit(name: str, value: Any, *, whole: bool) -> float:
    """A limit as a number, which is infinite for ``None``, or else a ``ValueError``."""
    if value is None:
        return math.inf
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        number = int(value) if isinstance(value, numbers.Integral) else float(value)
        if number > 1e300:
            return math.inf
        if name == "max_cost" and isinstance(value, numbers.Rational) and value % 1 and number >= 0:
            return value  # type: ignore[return-value]  # Costs that are fractions are exact.
        if number >= 0 and not (whole and number % 1):
            return int(number) if whole else number
    kind = "a whole number" if whole else "a number"
    raise ValueError(f"{name} must be None or {kind}, 0 or more, not {brief(value)}.")


@attrs.frozen
class Limits:
    """Checked limits. One that is not set is infinite."""

    max_depth: float = math.inf
    max_states: float = math.inf
    timeout: float = math.inf
    max_memory: float = math.inf
    max_cost: float = math.inf

    @classmethod
    def read(
        cls,
        max_depth: object,
        max_states: object,
        timeout: object,
        max_memory: object,
        max_cost: object,
    ) -> Limits:
        """The limits that a caller gave, or a ``ValueError`` that names the bad one."""
        return cls(
            read_limit("max_depth", max_depth, whole=True),
            read_limit("max_states", max_states, whole=True),
            read_limit("timeout", timeout, whole=False),
            read_limit("max_memory", max_memory, whole=False),
            read_limit("max_cost", max_cost, whole=False),
        )

    @property
    def reach(self) -> float:
        """The most that a solution may cost. ``max_depth`` is only set where moves cost 1."""
        return min(self.max_depth, self.max_cost)

    @property
    def most_moves(self) -> float:
        """The most moves that a solution may have, where each costs 1."""
        return self.reach if self.reach == math.inf else int(self.reach)

    def out_of_reach(self) -> LimitReached:
        """What ends a search in which everything left costs more than :attr:`reach`."""
        return LimitReached("max_depth" if self.max_depth <= self.max_cost else "max_cost")


class Counts(Protocol):
    """What the watch reads from a running search."""

    @property
    def engine(self) -> str: ...

    @property
    def states(self) -> int: ...

    @property
    def depth(self) -> int: ...

    @property
    def expanded(self) -> int: ...


class Watch:
    """Keeps the time, guards the memory and reports the progress of one search.

    An engine calls :meth:`check` whenever ``perf_counter()`` passes :attr:`due`, and
    :meth:`reserve` before it takes much memory at once. It enforces ``max_states`` itself.
    """

    def __init__(self, limits: Limits, report: Report | None = None) -> None:
        self.limits = limits
        self.listener = report
        """The function that is told of the progress, if there is one."""
        self._has_max_memory = limits.max_memory < math.inf
        self._baseline = memory.resident_memory() if self._has_max_memory else 0
        self._began = perf_counter()
        self._deadline = self._began + limits.timeout
        self._setup_began: float | None = None
        self.setup_seconds = 0.0
        """The time spent compiling."""
        self._alarm: Callable[[], object] | None = None
        self._alarm_due = math.inf
        self.counts: Counts | None = None
        """What to report in place of the counts of whichever search calls :meth:`check`."""
        self.excused: int | None = None
        """The bytes that were added for machine code, while Python has to go on without it.

        ``max_memory`` leaves them out. The machine cannot, but gives up half of its margin.
        """
        self.incumbent: tuple[float, list[Any]] | None = None
        """The cost and the states of the best solution so far. Here it outlasts any one engine."""
        self.sign = 1
        """It is -1 where the search's costs are the caller's rewards, negated."""
        self._blocker: str | None = None
        self._blocked_from = self._notice_due = math.inf
        self._notice: Callable[[], object] = tuple
        self._report_due = self._began + _REPORT_SECONDS
        wait = _MACHINE_SECONDS if memory.is_loaded() else _FIRST_MACHINE_SECONDS
        self._machine_due = self._began + wait
        self._interval = _MAX_MEMORY_SECONDS if self._has_max_memory else _MACHINE_SECONDS
        self.due = self._began + min(self._interval, limits.timeout)
        self.is_strict = report is not None or min(limits.timeout, limits.max_memory) < math.inf
        """Whether the clock must be read at every successor."""

    def take_max_memory(self) -> float:
        """The limit, for an engine that keeps within it. From now on it ends no search."""
        self._has_max_memory, self._interval = False, _MACHINE_SECONDS
        return self.limits.max_memory

    def offer(self, cost: float, path: list[Any]) -> None:
        """Make this solution the incumbent, if it is cheaper."""
        if self.incumbent is None or cost < self.incumbent[0]:
            self.incumbent = cost, path

    def block(
        self, reason: str, after: float, notice_after: float, notice: Callable[[], object]
    ) -> None:
        """Say why the search is not in machine code. Both times count from its start."""
        self._blocker, self._blocked_from = reason, self._began + after
        self._notice, self._notice_due = notice, self._began + notice_after

    def unblock(self) -> None:
        """Undo :meth:`block`."""
        self._blocked_from = self._notice_due = math.inf

    def time_left(self) -> float:
        """The seconds until the timeout."""
        return self._deadline - perf_counter()

    def is_late(self) -> bool:
        """Whether the time is up."""
        return perf_counter() >= self._deadline

    @property
    def has_alarm(self) -> bool:
        return self._alarm is not None

    def set_alarm(self, due: float, alarm: Callable[[], object]) -> None:
        """Have the first :meth:`check` after this time call ``alarm``, which may raise."""
        self._alarm, self._alarm_due = alarm, due
        if due < self.due:
            self.due = due

    def clear_alarm(self) -> None:
        """Undo :meth:`set_alarm`."""
        self._alarm, self._alarm_due = None, math.inf

    def check(self, search: Counts) -> None:
        """Raise :class:`LimitReached` if time or memory is up, and report when that is due."""
        now = perf_counter()
        if self.is_late():
            raise LimitReached("timeout")
        self.reserve(0)
        if now >= self._report_due:
            self._report_due = now + _REPORT_SECONDS
            self.report(self.stats(self.counts or search))
        if now >= self._notice_due:
            self._notice_due = math.inf
            self._notice()
        self.due = min(perf_counter() + self._interval, self._alarm_due)
        if now >= self._alarm_due and (alarm := self._alarm):
            self.clear_alarm()
            alarm()

    def check_when_due(self, search: Counts) -> None:
        """Call :meth:`check` if it is due. It is cheap enough to call for every state."""
        if perf_counter() > self.due:
            self.check(search)

    def check_after_grace(self, search: Counts) -> Callable[[], None]:
        """A check for work on a solution, which is not given up for the sake of a moment more."""
        end_of_grace = perf_counter() + _GRACE_SECONDS

        def check() -> None:
            if perf_counter() > end_of_grace:
                self.check_when_due(search)

        return check

    def checker(self, search: Counts) -> Callable[..., None]:
        """The ``check`` that a hook is given. It may be told of bytes that are to be taken."""

        def check(size: int = 0) -> None:
            self.check_when_due(search)
            if size:
                self.reserve(size)

        return check

    def has_room(self, size: int) -> bool:
        """Whether :meth:`reserve` allows this many more bytes."""
        try:
            self.reserve(size)
        except LimitReached:
            return False
        return True

    def reserve(self, size: int) -> None:
        """Raise :class:`LimitReached` unless there is room for ``size`` more bytes."""
        if self._has_max_memory and (
            self.memory_added() - (self.excused or 0) + size > self.limits.max_memory
        ):
            raise LimitReached("max_memory")
        if size > _NEGLIGIBLE_BYTES or perf_counter() >= self._machine_due:
            spare = memory.spare_memory() - size
            if spare < 0 and (self.excused is None or memory.spare_memory(margins=0.5) < size):
                raise LimitReached("max_memory")
            safe_for = min(max(spare / _BYTES_A_SECOND, _MACHINE_SECONDS), 0.5)
            self._machine_due = perf_counter() + safe_for

    def memory_added(self) -> int:
        """The bytes that the process has grown by. It is 0 unless there is a ``max_memory``."""
        return memory.resident_memory() - self._baseline if self._has_max_memory else 0

    def most_memory(self) -> float:
        """The most bytes that the whole process could come to hold, within every limit."""
        return min(self._baseline + self.limits.max_memory, memory.capacity())

    @contextmanager
    def compiling(self, *, is_limited: bool = False) -> Iterator[None]:
        """Count the block's time as setup. Unless it ``is_limited``, the limits leave it out."""
        if self._setup_began is not None:
            yield
            return
        added = 0 if is_limited else self.memory_added()
        self._setup_began = began = perf_counter()
        try:
            yield
        finally:
            spent, self._setup_began = perf_counter() - began, None
            self.setup_seconds += spent
            if not is_limited:
                self._deadline += spent
                self._machine_due += spent
                self._baseline += self.memory_added() - added

    def stats(self, search: Counts, depth: int | None = None) -> Stats:
        """The work so far."""
        now = perf_counter()
        setup = self.setup_seconds + now - (self._setup_began or now)
        return Stats(
            states=search.states,
            expanded=search.expanded,
            depth=search.depth if depth is None else depth,
            seconds=now - self._began - setup,
            engine=search.engine,
            setup_seconds=setup,
            best_cost=0 + self.sign * self.incumbent[0] if self.incumbent else None,
            blocker=self._blocker if now >= self._blocked_from else None,
        )

    def report(self, stats: Stats) -> None:
        """Tell whoever is watching."""
        if self.listener is not None:
            self.listener(stats)
