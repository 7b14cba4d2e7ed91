"""How the compiler's caller keeps its limits, and decides how long to wait."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

from statesearch._compiler.memory import Function


class Monitor:
    """Hooks that the compiler calls as it works. Any of them may raise to end the work."""

    takes_draft = False
    """Whether to take slower code that is made sooner. See ``Program.optimize``."""
    lists_every_blocker = True
    """Whether to spend time on finding those that lie behind others."""

    def poll(self) -> None:
        """Called often during long work in Python."""

    def reserve(self, size: int) -> None:
        """Called before copying this many bytes of data."""

    def expect(self, seconds: float) -> None:
        """Called before work on a long column of the data, with an estimate of its time."""

    def load(self, kernels: Sequence[Callable[..., int]]) -> Mapping[str, Function] | None:
        """Machine code for going through large data. Without it Python does that, more slowly."""
        return None

    def compiling(self) -> AbstractContextManager[None]:
        """Surrounds making or loading machine code, but not copying data."""
        return nullcontext()

    def before_translating(self) -> None:
        """Called when the caches have missed, before the front end runs."""

    def is_data_untouched(self) -> bool:
        """Whether the data is known to be as it was before Python ran any of the code."""
        return True

    def for_mid_search(self) -> Monitor:
        """One for compiling again in mid-search. It never raises just to avoid a wait."""
        return self

    def wait(self, done: threading.Event) -> None:
        """Wait for LLVM, which has its own process. If this raises, a later call finds its work."""
        done.wait()
