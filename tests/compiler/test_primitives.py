"""Every entry in the table of primitives is documented, and agrees with Python on its example."""

import operator
import runpy
import sys
import textwrap
from pathlib import Path

import pytest
from helpers import define

from statesearch._compiler import (
    FIRST_FAULT,
    Context,
    RowType,
    Words,
    compile_program,
    write_row,
)
from statesearch._compiler.primitives import PRIMITIVES
from statesearch._state import flatten, grown

ANSWER = RowType("answer", is_compared=False)
MODULES = (
    "binascii bisect cmath collections copy functools hashlib heapq itertools math operator pickle "
    "re statistics struct typing zlib"
)
NUMBERS = range(-4, 5)
ENTRIES = [entry for entries in PRIMITIVES.values() for entry in entries]
EXAMPLES = sorted({entry.example for entry in ENTRIES} - {""})
DOCS = Path(__file__).parents[2] / "docs"


def evaluate(function: object, context: Context, n: int, row: Words, sizes: Words) -> int:
    return write_row(ANSWER, row, sizes, function(n, (n, 3, -1, n * 2, 0, 3)))


def example(text):
    body = textwrap.indent(text if "return" in text else f"return {text}", "    ")
    return define(f"import {MODULES.replace(' ', ',')}\ndef f(n, t):\n{body}")["f"]


@pytest.mark.parametrize("text", EXAMPLES)
def test_pythons_answer_or_a_fault_where_python_raises(text):
    function = example(text)
    program = compile_program([evaluate], function)
    arena = Words.of((), 2**14)
    context = Context(
        inputs=program.inputs,
        cancel=Words.of([0]),
        arena=arena.address,
        arena_end=(arena + 2**14).address,
    )
    answered = 0
    for n in NUMBERS:
        try:
            expected = [function(n, (n, 3, -1, n * 2, 0, 3))]
        except Exception:
            expected = []
        shape = grown(program.shapes[ANSWER], expected)
        row = Words.of((), shape.width + 8)
        status = program.functions["evaluate"](context, n, row, Words.of(shape.sizes))
        if expected:
            assert status == 1, (n, status <= FIRST_FAULT and program.fault(status))
            assert row.read(shape.width) == flatten(expected[0], shape, program.symbols), n
            answered += 1
        else:
            assert status <= FIRST_FAULT, n
    assert answered


def is_ours(function):
    return str(getattr(function, "__module__", "")).startswith("statesearch")


def test_every_function_that_a_user_can_call_has_an_example():
    lacking = [
        entries[0].function
        for entries in PRIMITIVES.values()
        if not is_ours(entries[0].function) and not any(entry.example for entry in entries)
    ]
    writes = runpy.run_path(str(DOCS / "list_primitives.py"))["writes"]  # See test_output.py.
    lacking = [function for function in lacking if not writes(function)]
    assert {*lacking} == {setattr, operator.matmul}, "See test_objects and test_numpy_arrays."


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="later versions have more built-ins")
def test_the_subset_page_lists_the_table():
    script = runpy.run_path(str(DOCS / "list_primitives.py"))
    listed = script["TABLE"].search((DOCS / "subset.md").read_text(encoding="utf-8"))
    assert listed[0] == script["table"](), "Run: python docs/list_primitives.py"
