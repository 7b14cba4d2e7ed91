"""NumPy's floats, and arrays of floats, give NumPy's very bits and classes, or a fault."""

import array
import math
import random

import numpy as np
import pytest
from compiler.test_numbers import ANSWER, EDGES, WHOLE, evaluate
from helpers import define, outcome

from statesearch import CompileError, Problem, solve
from statesearch._compiler import FIRST_FAULT, Context, Words, compile_program
from statesearch._state import flatten, grown

COUNT = 400
CLASSES = float, np.float64, np.float32, bool, np.bool_, int


def numbers(seed):
    rng = random.Random(seed)
    makers = [
        lambda: rng.choice([*EDGES, 0.1, 1e-40, 3e38, 1e-200]),
        lambda: rng.uniform(-10, 10),
        lambda: rng.randint(-30, 30) / 10,
        lambda: rng.randint(-30, 30) / 10,
        lambda: rng.uniform(-1, 1) * 10.0 ** rng.randint(-20, 20),
    ]
    return [rng.choice(makers)() for _ in range(COUNT)]


with np.errstate(all="ignore"):
    COLUMNS = {
        "d": np.array(numbers(0)),
        "e": list(np.array(numbers(1))),
        "s": np.array(numbers(2), np.float32),
        "t": list(np.array(numbers(3), np.float32)),
        "x": array.array("d", numbers(4)),
        "y": array.array("f", np.array(numbers(5), np.float32)),
        "n": random.Random(6).choices([*WHOLE, 2**24 + 1, 2**53 + 1], k=COUNT),
        "i": np.arange(COUNT) % 7,
        "h": (np.arange(COUNT) % 7).astype(np.int16),
    }


def compare(expression):
    """Check each case, and give the share of those that NumPy answers which have no fault."""
    used = "".join(f"    {name} = {name}_all[place]\n" for name in COLUMNS)
    kinds = ", ".join(f"isinstance(value, CLASSES[{n}])" for n in range(len(CLASSES)))
    source = f"def f(place):\n{used}    value = {expression}\n    return float(value), {kinds}"
    columns = {f"{name}_all": column for name, column in COLUMNS.items()}
    function = define(source, math=math, CLASSES=CLASSES, **columns)["f"]
    program = compile_program([evaluate], function)
    arena, shape = Words.of((), 2**12), grown(program.shapes[ANSWER], [])
    end = (arena + 2**12).address
    context = Context(
        inputs=program.inputs, cancel=Words.of([0]), arena=arena.address, arena_end=end
    )
    row, sizes, answered = Words.of((), shape.width + 8), Words.of(shape.sizes), []
    for place in range(COUNT):
        status = program.functions["evaluate"](context, place, row, sizes)
        reason = program.fault(status).reason if status <= FIRST_FAULT else None
        try:
            with np.errstate(all="raise"):
                expected = function(place)
        except (ArithmeticError, ValueError) as error:
            expected = error
        if isinstance(expected, Exception):
            assert reason, place
            assert reason.raises in (None, type(expected)), place
            continue
        answered.append(reason is None)
        if reason:
            assert reason.raises is None, place
        else:
            assert row.read(shape.width) == flatten(expected, shape, program.symbols), place
    return sum(answered) / len(answered)


@pytest.mark.parametrize(
    "expression",
    [
        *("d + e", "x - d", "d * n", "i / d", "d / s", "d // e", "x % d", "d**x", "n**d"),
        *("s + t", "s - x", "x * s", "s / t", "n / s", "s * h", "s + i", "s * 0.1", "x / y"),
        *("s == x", "x < s", "s >= n", "s == d", "d != n", "s == 0.1", "(d > 0) + (s > 0)"),
        *("-s", "abs(d)", "not s", "int(s)", "round(d)", "round(s)", "math.floor(s)"),
        *("math.sqrt(s)", "math.hypot(s, d)", "math.isclose(s, x)", "math.atan2(d, s)"),
        *("min(d, x, s)", "sum([x, 0.1, d, n])", "sum(s_all[place : place + 3])", "s * True"),
        *("x in s_all[:50]", "s in x_all[:50]", "{0.5: 1, 1: 2}.get(d, 0)", "sorted([d, x, s])[1]"),
    ],
)
def test_numpys_answer_or_a_fault(expression):
    assert compare(expression) > 0.7


@pytest.mark.parametrize(
    "expression",
    [
        *("s // t", "s**2", "d**i", "round(d, 1)", "s in {0.1, 0.2}", "{0.1: 1}.get(s, 0)"),
        *("d == (1, 2)", "[1] * d"),
    ],
)
def test_what_could_differ_is_refused(expression):
    with pytest.raises(CompileError, match="NumPy"):
        compare(expression)


def walk(costs, **hooks):
    def moves(at):
        for r, c in (at[0] + 1, at[1]), (at[0], at[1] + 1):
            if r < costs.shape[0] and c < costs.shape[1] and costs[r, c] < 0.9:
                yield f"pay {costs[r, c]:.2f}", (r, c)

    return Problem.from_functions((0, 0), moves, lambda at: at == (7, 7), **hooks)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_costs_and_estimates_come_from_a_strided_array(dtype):
    costs = np.random.default_rng(1).random((8, 16)).astype(dtype)[::-1, ::2].T
    least = costs.min()
    puzzle = walk(
        costs,
        step_cost=lambda at, action, to: costs[to] * 1.1,
        heuristic=lambda at: least * (14 - at[0] - at[1]),
    )
    ours, pythons = (solve(puzzle, engine=engine).unwrap() for engine in ("compiled", "python"))
    assert (ours.states, ours.cost) == (pythons.states, pythons.cost)


def test_a_float32_beside_what_may_be_a_float64_is_a_fault():
    """A float64 that comes of NumPy's integers has the type of Python's floats."""
    costs, sizes = np.zeros((8, 8), np.float32), np.arange(8)
    puzzle = walk(costs, step_cost=lambda at, action, to: costs[to] + sizes[to[0]] / 3)
    with pytest.raises(CompileError, match="may be NumPy's"):
        solve(puzzle, engine="compiled")


def test_only_a_nan_that_is_read_is_a_fault(no_exits):
    costs = np.zeros((9, 9))
    costs[8, 8] = math.nan
    assert solve(walk(costs[:8, :8]), engine="compiled").depth == 14
    costs[3, 3] = math.nan
    with pytest.raises(CompileError, match="NaN"):
        solve(walk(costs), engine="compiled")


@pytest.mark.parametrize("dtype", [np.float16, np.longdouble, np.dtype(float).newbyteorder()])
def test_other_floats_are_refused(dtype):
    with pytest.raises(CompileError, match="NumPy"):
        solve(walk(np.zeros((8, 8), dtype)), engine="compiled")


def test_a_part_of_a_state_is_always_numpys_float_or_never():
    def problem(convert):
        steps = np.array([0.5, 0.25])
        return Problem.from_functions(
            0.0, lambda x: [(0, convert(x + step)) for step in steps if x < 2], lambda x: x == 2
        )

    assert outcome(problem(float), "compiled") == outcome(problem(float), "python")
    with pytest.raises(CompileError, match="sometimes a NumPy float64"):
        solve(problem(abs), engine="compiled")
