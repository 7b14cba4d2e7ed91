"""The *state store*: how a search's states and keys are encoded, and what holds their codes.

A value that outgrows the encoding costs a repacking. The search then goes on where it was.
"""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Hashable
from functools import partial
from typing import Protocol, TypeVar

from statesearch._compiler import Words
from statesearch._core import CompileError, Watch
from statesearch._engines.native.exits import SideExits
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.specializing import Specializer
from statesearch._engines.native.status import TOO_LONG, Faulted, TooWide
from statesearch._engines.native.storage import (
    HUGE_PAGE,
    Column,
    Encoder,
    Index,
    Pages,
    Recoder,
    may_be_huge,
)
from statesearch._engines.workers import Cancelled, WorkerPool
from statesearch._state import Relayout

T = TypeVar("T")


class Holder(Protocol):
    """Something that keeps codes."""

    def lend(self, encoder: Encoder) -> list[Column]:
        """All its codes by this encoder, which are about to be replaced."""

    def take_back(self, encoder: Encoder) -> Index | None:
        """Go on with the new codes. It may leave an index to be filled."""


_ALONE = WorkerPool(1)
"""It never starts a thread, so any number may use it."""
_MOST_PACKINGS = 64


class StateStore:
    """One thread at a time may change it. It keeps its problem's codecs as its own."""

    def __init__(
        self, problem: CompiledProblem, watch: Watch, cancel: Words, pool: WorkerPool = _ALONE
    ) -> None:
        self.problem, self.watch, self.cancel, self.pool = problem, watch, cancel, pool
        self.code = Specializer(problem, watch)
        self._holders: list[weakref.ref[Holder]] = []
        # Beginning with the packing that the same code came to before may save some repacking.
        if packing := problem.history.packings.get(self._kind_of_row):
            problem.try_packing(packing)
        self.states = self.keys = Encoder(problem.states, problem.kernels)
        if problem.is_keyed:
            self.keys = Encoder(problem.keys, problem.kernels)
        self._remember_packing()
        self.exits = SideExits(problem, self.code, self.states, self.keys)

    @property
    def _kind_of_row(self) -> Hashable:
        return self.problem.small_bits, self.problem.states.shape.sizes

    def _remember_packing(self) -> None:
        if len(packings := self.problem.history.packings) > _MOST_PACKINGS:
            packings.clear()
        packings[self._kind_of_row] = self.problem.states.packing

    def add_holder(self, holder: Holder) -> None:
        """Have this one's codes repacked, for as long as it lives."""
        self._holders.append(weakref.ref(holder))

    def reserve(self, size: int) -> None:
        """Raise unless the search is to go on, and has room for this many more bytes."""
        if self.cancel[0]:
            raise Cancelled
        if size:
            self.watch.reserve(size)

    def take_ahead(self, pages: Pages, size: int) -> None:
        """Have a spare thread take the pages that are about to be filled, if they are many.

        In a virtual machine that gets them from its host, that takes as long as the search does.
        """
        if size >= HUGE_PAGE and self.pool.size > 1 and may_be_huge(self.watch.limits.max_memory):
            self.pool.submit(partial(pages.populate, size))

    def attempt(self, work: Callable[[], T]) -> T | None:
        """What ``work`` gives. It is ``None`` once room is made for a value, or an exit allowed."""
        try:
            return work()
        except (TooWide, Faulted) as error:
            failure = error.with_traceback(None)
        # Outside the handler, so that no user's exception is chained to it.
        if isinstance(failure, TooWide):
            self._repack(self.keys if failure.of_key else self.states, failure)
        elif self._lengthen(failure):
            self._repack_longer()
        elif failure.status >= TOO_LONG or not self.exits.allow(failure):
            try:
                raise failure  # It is for the caller's thread to settle.
            finally:  # Its traceback holds this frame.
                del failure
        return None

    def _lengthen(self, fault: Faulted) -> bool:
        """Whether the arrays need more room, and have it. Python's methods say how much."""
        problem, fault.codec = self.problem, self.states.codec
        if fault.status == TOO_LONG:
            with contextlib.suppress(CompileError):
                problem.widen_codecs(fault, 0)
                return True
        return False

    def _repack_longer(self) -> None:
        problem = self.problem
        for encoder in dict.fromkeys((self.states, self.keys)):
            of_key = encoder is not self.states
            codec = problem.keys if of_key else problem.states
            if codec.shape == encoder.codec.shape:
                problem.use(encoder.codec, of_key=of_key)
            else:
                self._repack(encoder, TooWide(of_key, codec.packing.ranges))

    def _repack(self, encoder: Encoder, wanted: TooWide) -> None:
        self.code.forget()
        holders = [holder for ref in self._holders if (holder := ref()) is not None]
        self._recode(encoder, wanted, [x for holder in holders for x in holder.lend(encoder)])
        self._remember_packing()
        indexes = [holder.take_back(encoder) for holder in holders]
        for index in filter(None, indexes):
            index.fill(self.reserve)

    def _recode(self, encoder: Encoder, wanted: TooWide, columns: list[Column]) -> None:
        problem, recoder = self.problem, Recoder(encoder, columns, self.reserve, self.pool)
        shape = (problem.keys if wanted.of_key else problem.states).shape
        relayout = Relayout.between(encoder.codec.shape, shape)
        if (held := recoder.survey()) is not None:
            wanted.ranges |= relayout.ranges(held)
        problem.widen_codecs(wanted, sum(column.count for column in columns))
        recoder.recode(problem.keys if wanted.of_key else problem.states, relayout)
