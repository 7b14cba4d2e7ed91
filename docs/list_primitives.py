"""Writes the table of built-ins in ``subset.md``, from the compiler's own table of primitives.

python docs/list_primitives.py
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from statesearch._compiler.primitives import PRIMITIVES, output

PAGE = Path(__file__).with_name("subset.md")
TABLE = re.compile(r"(?<=<!-- Written by list_primitives.py -->\n\n)(\|.*\n)*")
PUBLIC_NAMES = {
    "_lru_cache_wrapper": "functools.cache",
    "chain": "itertools.chain",
    "dict_items": "dict.items()",
    "dict_keys": "dict.keys()",
}


def owner_of(function):
    """The name of its class, or else of its module."""
    if cls := getattr(function, "__objclass__", None):
        return PUBLIC_NAMES.get(cls.__name__, cls.__name__)
    holder, _, _ = function.__qualname__.rpartition(".")
    return holder or function.__module__.lstrip("_")


def writes(function):
    """Whether it is one of those under "Printing and logging"."""
    return (
        function in (*output.PRINTERS, sys.exit) or getattr(function, "__module__", "") == "logging"
    )


def names():
    """Each function that a user's code can call, as its owner's name and its own."""
    functions = (entries[0].function for entries in PRIMITIVES.values() if entries)
    return {
        (owner_of(function), function.__name__)
        for function in functions
        if not str(getattr(function, "__module__", "")).startswith("statesearch")
        and not function.__name__.startswith("__")
        and not writes(function)
    }


def table():
    rows = defaultdict(list)
    for owner, name in sorted(names(), key=lambda pair: (pair[0].lower(), pair[1].lower())):
        rows[owner].append(f"`{name}`")
    lines = (f"| `{owner}` | {', '.join(row)} |\n" for owner, row in rows.items())
    return f"| From | Compiles |\n|---|---|\n{''.join(lines)}"


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(table(), PAGE.read_text(encoding="utf-8")), encoding="utf-8")
