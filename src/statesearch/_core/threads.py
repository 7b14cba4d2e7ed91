"""Threads that work whatever the program around us has set or does."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable

_STACK_BYTES, _LEAST_STACK_BYTES = 8 * 2**20, 128 * 2**10

without_forks = threading.RLock()
"""Held for brief work that a forked child, with no thread to finish it, would wait for for ever.

That is any lazy import, and any call of llvmlite.
"""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=without_forks.acquire,
        after_in_parent=without_forks.release,
        after_in_child=without_forks.release,
    )


def may_have_small_stack() -> bool:
    """Whether this thread may have too little stack to parse source on."""
    if threading.current_thread() is threading.main_thread():
        return False
    with without_forks:
        threading.stack_size(size := threading.stack_size())  # Asking for it also resets it.
    return 0 < size < _LEAST_STACK_BYTES


def start_thread(work: Callable[[], object], name: str = "statesearch") -> threading.Thread | None:
    """A running daemon thread, or ``None`` if Python will start none, as at exit from 3.12 on.

    Its stack is large, even if the program has asked for small ones.
    """
    thread = threading.Thread(target=work, name=name, daemon=True)
    with without_forks:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            threading.stack_size(max(usual, _STACK_BYTES))
            thread.start()
        except RuntimeError:
            return None
        finally:
            threading.stack_size(usual)
    return thread
