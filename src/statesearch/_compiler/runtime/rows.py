"""Changing the items of sequences and tables into their stored form, and back."""

from __future__ import annotations

from typing import Any

from statesearch._compiler.runtime.intrinsics import as_live, as_stored, fresh, view


@fresh
def stored_items(items: Any, is_key: bool, has_masks: bool) -> Any:
    return view([as_stored(item, is_key, has_masks) for item in items])


def counted(counter: Any) -> Any:
    """The pairs by which one ``Counter`` equals another."""
    return ((key, count) for key, count in dict.items(counter) if count != 0)


@fresh
def live_items(items: Any) -> Any:
    return view([as_live(item) for item in items])


@fresh
def live_columns(pairs: Any) -> tuple[Any, Any]:
    """A dict's keys, and its values."""
    return view([as_live(key) for key, _ in pairs]), view([as_live(value) for _, value in pairs])
