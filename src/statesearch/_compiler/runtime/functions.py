"""``functools.reduce``."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any


def reduce(function: Callable[[Any, Any], Any], items: Iterable[Any], /) -> Any:
    last = None
    for item in items:
        last = (item if last is None else function(last[0], item),)
    if last is None:
        raise TypeError
    return last[0]


def fold(function: Callable[[Any, Any], Any], items: Iterable[Any], result: Any, /) -> Any:
    for item in items:
        result = function(result, item)
    return result
