"""What Python's built-ins mean, in a table, with a file for each kind of value."""

# The order matters, for the first entry that matches is used. `objects` has those for anything.
# isort: off
from statesearch._compiler.primitives import masks, numbers, floats, numpy_floats, complexes
from statesearch._compiler.primitives import wide, fractions
from statesearch._compiler.primitives import strings, formatting, binary
from statesearch._compiler.primitives import deques, counters, heaps
from statesearch._compiler.primitives import sequences, ranges, lists, tables, dicts
from statesearch._compiler.primitives import arrays, array_functions
from statesearch._compiler.primitives import (
    sets,
    instances,
    copies,
    fields,
    rows,
    functions,
    memo,
    memo_dicts,
    exceptions,
)
from statesearch._compiler.primitives import cpython, digests, regexes
from statesearch._compiler.primitives import iterables, machine, output, objects

# isort: on
from statesearch._compiler.primitives import patterns, showing
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.dispatch import apply_primitive, has_primitive
from statesearch._compiler.primitives.exceptions import CATCHES
from statesearch._compiler.primitives.table import PRIMITIVES, VARIADIC, Primitive

__all__ = [
    "CATCHES",
    "PRIMITIVES",
    "VARIADIC",
    "Builder",
    "Primitive",
    "apply_primitive",
    "array_functions",
    "arrays",
    "binary",
    "complexes",
    "copies",
    "counters",
    "cpython",
    "deques",
    "dicts",
    "digests",
    "exceptions",
    "fields",
    "floats",
    "formatting",
    "fractions",
    "functions",
    "has_primitive",
    "heaps",
    "instances",
    "instruction",
    "iterables",
    "known",
    "lists",
    "machine",
    "masks",
    "memo",
    "memo_dicts",
    "numbers",
    "numpy_floats",
    "objects",
    "output",
    "patterns",
    "ranges",
    "regexes",
    "rows",
    "sequences",
    "sets",
    "showing",
    "strings",
    "tables",
    "wide",
]
