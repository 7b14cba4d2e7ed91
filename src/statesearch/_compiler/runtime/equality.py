"""The loops of the helpers that ``equality_key`` calls."""

from __future__ import annotations

from typing import Any

from statesearch._compiler.runtime.intrinsics import effect, fresh, view
from statesearch._inspect import as_hashed, shows_order


@effect("read")
def any_shows_order(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if shows_order(item, False):
            return True
    return False


@fresh
def hashed_items(items: Any) -> Any:
    return view([as_hashed(item) for item in items])
