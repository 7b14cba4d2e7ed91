"""Python's built-ins, written in the Python that the compiler takes.

A bare ``raise`` here only ends the call with a fault. Python then raises the real exception.
"""

from statesearch._compiler.runtime import iteration, numbers, sequences, tables
from statesearch._compiler.runtime.intrinsics import (
    as_members,
    as_set,
    as_width,
    changeable,
    characters,
    digest,
    each,
    in_any_order,
    indexed,
    is_first_option,
    is_indexable,
    is_sequence,
    is_set,
    iterable,
    part,
    poll,
    resize,
    resuming,
    same,
    spread,
    view,
)
from statesearch._compiler.runtime.tables import LINEAR, merge

__all__ = [
    "LINEAR",
    "as_members",
    "as_set",
    "as_width",
    "changeable",
    "characters",
    "digest",
    "each",
    "in_any_order",
    "indexed",
    "is_first_option",
    "is_indexable",
    "is_sequence",
    "is_set",
    "iterable",
    "iteration",
    "merge",
    "numbers",
    "part",
    "poll",
    "resize",
    "resuming",
    "same",
    "sequences",
    "spread",
    "tables",
    "view",
]
