"""What the runtime must do differently in a program that catches exceptions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from statesearch._compiler.memory import fail


def collect_early(items: Iterable[Any]) -> tuple[Any, ...]:
    """Run a generator ahead of its loop. Python would raise later, so nothing may catch that."""
    try:
        return tuple(items)
    except BaseException:
        fail("catching an exception from a recursive generator")
