"""Whether a value holds the same list, or the like, in two places. A deep copy of it would too."""

from __future__ import annotations

import collections
import enum
import gc
from collections.abc import MappingView
from itertools import chain
from typing import Any

from statesearch._inspect.records import MISSING, fields, lookup, parts

_ATOMS = {int, bool, float, complex, str, bytes, range, type(None), type(MISSING)}
_UNCHANGING = tuple, frozenset
_CONTAINERS = *_UNCHANGING, list, set, collections.deque


def is_frozen(cls: type) -> bool:
    """Whether this is a record class whose instances refuse to have their fields set."""
    methods = "__setattr__", "__delattr__"
    return fields(cls) is not None and all(lookup(cls, m) is not vars(object)[m] for m in methods)


def _inside(value: Any) -> Any:
    if isinstance(value, dict):
        return dict.values(value)
    return value if isinstance(value, _CONTAINERS) else parts(value)


def reaches(values: list[Any], targets: set[int]) -> bool:
    """Whether an object with one of these ids is among the values, or inside one."""
    seen: set[int] = set()
    while values := [x for x in values if type(x) not in _ATOMS and id(x) not in seen]:
        seen.update(map(id, values))
        values = [x for x in values if not (callable(x) or isinstance(x, enum.Enum))]
        inner = (gc.get_referents(x) if isinstance(x, MappingView) else _inside(x) for x in values)
        values = list(chain.from_iterable(inner))
    return not seen.isdisjoint(targets)


def shares_parts(value: object) -> bool:
    """Whether something that can be changed is reached from the value in two ways."""
    seen: set[int] = set()
    level = [value]
    while level:
        classes = {
            cls
            for cls in set(map(type, level)) - _ATOMS
            if not issubclass(cls, enum.Enum | type) and "__call__" not in vars(cls)
        }
        level = [each for each in level if type(each) in classes] if classes else []
        changing = {cls for cls in classes if not (issubclass(cls, _UNCHANGING) or is_frozen(cls))}
        identities, count = [id(each) for each in level if type(each) in changing], len(seen)
        seen.update(identities)
        if len(seen) < count + len(identities):
            return True
        level = list(chain.from_iterable(map(_inside, level)))
    return False
