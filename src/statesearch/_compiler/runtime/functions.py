"""``functools.reduce`` and ``operator.itemgetter``."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any

from statesearch._compiler.operations import fail_by_order, order_is_arbitrary


def get_items(owner: Any, keys: tuple[Any, ...]) -> Any:
    return owner[keys[0]] if len(keys) == 1 else tuple([owner[key] for key in keys])


def _commutes(function: object) -> bool:
    """Whether it gives the same for ints in any order."""
    is_bitwise = function is operator.or_ or function is operator.and_ or function is operator.xor
    return is_bitwise or function is operator.add or function is operator.mul


def reduce(function: Callable[[Any, Any], Any], items: Iterable[Any], start: Any = ..., /) -> Any:
    last, is_arbitrary = None if start is ... else (start,), False
    if _commutes(function):
        is_arbitrary = order_is_arbitrary()
    for item in items:
        if last is None:
            last = (item,)
        elif not (isinstance(item, int) and isinstance(last[0], int)) and is_arbitrary:
            fail_by_order("reduce() of a set of anything but ints, whose order may change it")
        else:
            last = (function(last[0], item),)
    if last is None:
        raise TypeError
    return last[0]
