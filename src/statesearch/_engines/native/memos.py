"""The memory in which cached functions keep their results. No two threads share any.

None is mapped until a cached function is first called. A large memo outlasts its chunk and goes to
the problem's next, so that a new attempt or a new task starts with what the last one worked out.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable

import attrs

from statesearch._compiler import LANES, Memo
from statesearch._core import CompileError
from statesearch._engines.native.storage import Pages

__unchecked__ = True

_SMALL, _AMPLE, _MOST = 2**20, 2**27, 2**30
_TIMES_THE_BUDGET = 4


class _MappedMemo(Memo):
    """Its memory is taken only as it is used."""

    def __init__(self, size: int) -> None:
        self.pages = Pages(size)
        start = self.pages.address
        # Copies overwrite a few words past what was allocated.
        super().__init__(start=start, top=start, end=start + size - 16 * LANES)


@attrs.define
class _Pool:
    needed: int = 0
    """The bytes that one call of a method is known to need."""
    idle: list[_MappedMemo] = attrs.Factory(list)


_pools: weakref.WeakKeyDictionary[object, _Pool] = weakref.WeakKeyDictionary()


class MemoLease:
    """One chunk's use of a memo."""

    def __init__(self, program: object) -> None:
        # Its top is past its end, so that not even an empty tuple fits.
        self._memo, self._size = Memo(start=1, top=1), 0
        self._pool = _pools.setdefault(program, _Pool())
        self._give_back: Callable[[], object] = lambda: None

    def first(self, budget: float) -> Memo:
        """The memo for a new chunk with this budget.

        A small budget gets a small, empty one, which bounds the work of a call that is made once.
        """
        if self._pool.needed and _TIMES_THE_BUDGET * budget <= _SMALL:
            return self._take(_SMALL)
        return self.fit(budget)

    def fit(self, budget: float) -> Memo:
        """One that suits this budget, and is as large as any call has needed."""
        needed = self._pool.needed
        return self._take(needed and max(int(min(_TIMES_THE_BUDGET * budget, _AMPLE)), needed))

    def outgrow(self, reserve: Callable[[int], None]) -> None:
        """Note that one call has filled a memo like this from empty."""
        size = 2 * self._size or _SMALL
        if size > _MOST:
            raise CompileError(
                f"One call of a compiled method has cached functions keep over {_MOST >> 20} MiB."
                '\nCache fewer or smaller results, or use engine="python".'
            )
        reserve(size)
        self._pool.needed = max(self._pool.needed, size)

    def _take(self, size: int) -> Memo:
        if size == _SMALL > self._size:
            self._memo, self._size = _MappedMemo(size), size
        elif size > self._size:
            self._give_back()
            memo = self._idle(size) or _MappedMemo(size)
            self._memo, self._size = memo, memo.pages.size
            self._give_back = weakref.finalize(self, self._pool.idle.append, memo)
        return self._memo

    def _idle(self, size: int) -> _MappedMemo | None:
        """One that is large enough. Smaller ones are freed."""
        try:
            while (memo := self._pool.idle.pop()).pages.size < size:
                pass
        except IndexError:  # Other threads take them too.
            return None
        return memo


def empty(memo: Memo) -> None:
    """Forget every result, between calls. Python may call this too."""
    memo.size = memo.count = memo.is_full = 0
    memo.top = memo.start
