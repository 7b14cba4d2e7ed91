"""The parts of the runtime that catch exceptions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from statesearch._compiler.operations import fail


def collect_early(items: Iterable[Any]) -> tuple[Any, ...]:
    """Run a generator ahead of its loop. Python would raise later, so nothing may catch that."""
    try:
        return tuple(items)
    except BaseException:
        fail("catching an exception from a recursive generator")


def attribute_or(owner: Any, name: str, default: Any) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError:
        return default


def has_attribute(owner: Any, name: str) -> bool:
    try:
        getattr(owner, name)
    except AttributeError:
        return False
    return True
