"""What the dicts within some values hold under one name."""

from __future__ import annotations

from collections.abc import Iterable

from statesearch._inspect.records import is_plain_class, parts


def classes_under(values: Iterable[object], name: str) -> set[type]:
    """The classes of what is under this key, in every dict that the values reach."""
    found, waiting, seen = set[type](), list(values), set[int]()
    for value in waiting:
        if type(value) in (int, str) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, dict):
            waiting += dict.values(value)
            if dict.__contains__(value, name):
                found.add(type(dict.__getitem__(value, name)))
        elif isinstance(value, tuple | list) or is_plain_class(type(value)):
            waiting += parts(value)
    return found
