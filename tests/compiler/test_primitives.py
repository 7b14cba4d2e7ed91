"""Every entry in the table of primitives is documented, and agrees with Python on its example."""

import re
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
MODULES = "bisect cmath collections copy functools heapq itertools math operator pickle typing"
NUMBERS = range(-4, 5)
ENTRIES = [entry for entries in PRIMITIVES.values() for entry in entries]
EXAMPLES = sorted({entry.example for entry in ENTRIES} - {""})
SUBSET = Path(__file__).parents[2] / "docs/subset.md"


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
    assert lacking == [setattr], "only our own structs have fields to set"


def test_the_subset_page_names_every_function_in_the_row_of_its_module_or_class():
    def full_name(function):
        owner = getattr(function, "__objclass__", None)
        return owner.__name__ if owner else function.__module__.lstrip("_"), function.__name__

    section = SUBSET.read_text().partition("## Built-ins")[2].partition("\n## ")[0]
    listed = {
        (owner, name)
        for owners, names in re.findall(r"^\| (.+?) \| (.+) \|$", section, re.MULTILINE)
        for owner in re.findall(r"`(\w+)`", owners)
        for name in re.findall(r"`(\w+)`", names)
    }
    public = {full_name(entry.function) for entry in ENTRIES if not is_ours(entry.function)}
    assert public - listed == {("builtins", "setattr")}, "only our own structs have fields to set"
