"""The printed IR, and the laws of the lattice of types. None of this runs LLVM."""

import random
import re
import textwrap
from typing import NamedTuple

import pytest
from helpers import define

from statesearch import CompileError
from statesearch._compiler import format_ir
from statesearch._compiler.ir import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    NONE,
    STR,
    TEXT,
    Known,
    Record,
    Seq,
    Union,
    general,
    join,
    options_of,
)

SEEDS = range(500)
LEAVES = [INT, BOOL, FLOAT, STR, TEXT, NONE, *map(Known, [0, 1, True, 0.5, "a", "b", abs, len])]


class Point(NamedTuple):
    x: int
    y: int


def ir_of(source):
    """The IR of `entry`, and of what it calls."""
    return format_ir([define(source)["entry"]])


def signatures(text):
    return re.findall(r"^def (.*):$", text, re.MULTILINE)


def test_a_function_prints_as_typed_blocks_with_its_constants_folded():
    printed = ir_of("""
        def entry(n: int) -> int:
            return n + 2 * 3 > 0
    """)
    expected = """
        def entry(r0: int) -> bool:
        L0:
            r1: int = add r0, 6
            r2: bool = gt r1, 0
            return r2
    """
    assert printed == {"entry": textwrap.dedent(expected).strip()}


def test_a_function_is_compiled_once_for_each_signature():
    printed = ir_of("""
        def same(x):
            return x

        def entry(n: int) -> int:
            return same(n) + same(n + 1) + same(2) + same((n, 1))[0] + same((3, n))[1]
    """)
    assert printed["entry"].count("call same(") == 5
    assert signatures(printed["same"]) == [
        "same(r0: int) -> int",
        "same(r0: tuple(int, int)) -> tuple(int, int)",
    ]


def test_a_recursive_function_calls_its_own_ir():
    printed = ir_of("""
        def entry(n: int) -> int:
            return n * entry(n - 1) if n else 1
    """)
    assert signatures(printed["entry"]) == ["entry(r0: int) -> int"]
    assert ": int = call entry(" in printed["entry"]


@pytest.mark.parametrize(
    ("first", "later", "widened"),
    [
        ("0", "x + 1", "int"),
        ("0", "x / 2", "float | int"),
        ("None", "n", "None | int"),
        ("()", "(*x, n)", "tuple[int, ...]"),
        ("(0, None)", "(x[0] + 1, n)", "tuple(int, None | int)"),
    ],
)
def test_a_loops_variable_is_widened(first, later, widened):
    printed = ir_of(f"""
        def entry(n: int):
            x = {first}
            while n:
                x, n = {later}, n - 1
            return x
    """)
    assert signatures(printed["entry"]) == [f"entry(r0: int) -> {widened}"]


def test_a_type_that_never_stops_growing_is_refused():
    with pytest.raises(CompileError, match="nest ever more deeply"):
        ir_of("""
            def entry(n: int):
                x = None
                while n:
                    x, n = (x,), n - 1
                return x
        """)


def test_only_a_constant_rules_out_a_refused_branch():
    source = """
        def entry(n: int) -> int:
            if {}:
                input()
            return n
    """
    assert "branch" not in ir_of(source.format("1 > 2"))["entry"]
    with pytest.raises(CompileError, match="written in C"):
        ir_of(source.format("n > 2"))


def random_type(chance, depth=3):
    """Any type but a mutable one, which `join` changes."""
    if not depth or chance.random() < 0.3:
        return chance.choice(LEAVES)
    parts = tuple(random_type(chance, depth - 1) for _ in range(2))
    return chance.choice(
        [
            Record(tuple, parts[: chance.randrange(3)]),
            Record(Point, parts),
            Seq(chance.choice([tuple, list]), general(parts[0])),
            join(*parts),
        ]
    )


def triples():
    for chance in map(random.Random, SEEDS):
        yield random_type(chance), random_type(chance), random_type(chance)


def unordered(type_):
    """The type, without the order of any union's options."""
    match type_:
        case Union(options):
            return frozenset(map(unordered, options))
        case Record() | Seq():
            return type(type_), type_.cls, *map(unordered, type_.inner)
    return type_


def test_join_is_idempotent_and_never_is_its_identity():
    for a, _, _ in triples():
        assert join(a, a) == join(a, NEVER) == join(NEVER, a) == a


def test_join_is_commutative():
    for a, b, _ in triples():
        assert unordered(join(a, b)) == unordered(join(b, a)), (a, b)


def test_join_is_associative():
    for a, b, c in triples():
        assert unordered(join(join(a, b), c)) == unordered(join(a, join(b, c))), (a, b, c)


def test_joining_a_type_again_changes_nothing():
    """This is how inference knows that it has finished, so even the order must stay."""
    for a, b, _ in triples():
        both = join(a, b)
        assert join(both, a) == join(both, b) == both, (a, b)


def test_a_union_holds_no_union():
    for a, b, _ in triples():
        assert not any(isinstance(option, Union) for option in options_of(join(a, b))), (a, b)
