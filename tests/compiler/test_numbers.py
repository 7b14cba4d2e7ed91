"""Arithmetic on floats and complex numbers gives Python's very bits, or Python's exception."""

import itertools
import math
import random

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
from statesearch._state import flatten, grown

ANSWER = RowType("answer", is_compared=False)
EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -3.0, 2.675, 1e-320, 1e308, 2.0**63, math.inf, -math.inf]
WHOLE = [0, 1, -1, 2, 3, -7, 20, 64]
EXPRESSIONS = [
    *("x / y", "divmod(x, y)", "x ** y", "math.pow(x, n)", "math.fmod(x, y)", "math.log(x, y)"),
    *("math.floor(x), round(y)", "round(x, n % 9)", "math.sqrt(x), math.exp(y)", "math.tan(x)"),
    *("math.atan2(x, y)", "math.hypot(x, y, n)", "math.isclose(x, y, rel_tol=0.5)", "1 << n"),
    *("complex(x, y) * complex(z, n)", "complex(x, z) / complex(y, n)", "complex(x, y) ** n"),
    *("abs(complex(x, y))", "sum([x, n, y, 0.1, z, n])", "{x: 1, n: 2, complex(y): 3}.get(z, 0)"),
]


def evaluate(function: object, context: Context, place: int, row: Words, sizes: Words) -> int:
    return write_row(ANSWER, row, sizes, function(place))


def call(function: object, n: int) -> int:
    return function(n)


def cases(count):
    rng = random.Random(count)
    makers = [
        lambda: rng.choice(EDGES),
        lambda: rng.uniform(-10, 10),
        lambda: rng.randint(-999, 999) / rng.choice([1, 8, 200, 1000]),
        lambda: rng.uniform(-1, 1) * 10.0 ** rng.randint(-20, 20),
    ]
    return [(*(rng.choice(makers)() for _ in "xyz"), rng.choice(WHOLE)) for _ in range(count)]


def compare(expression, operands):
    """Check each case, and give the reasons for giving up on any that Python answers."""
    source = f"def f(place):\n    x, y, z, n = operands[place]\n    return {expression}"
    function = define(source, math=math, operands=operands)["f"]
    program = compile_program([evaluate], function)
    arena, shape, given_up = Words.of((), 2**18), grown(program.shapes[ANSWER], []), []
    end = (arena + 2**18).address
    context = Context(
        inputs=program.inputs, cancel=Words.of([0]), arena=arena.address, arena_end=end
    )
    row, sizes = Words.of((), shape.width + 8), Words.of(shape.sizes)
    for place, case in enumerate(operands):
        status = program.functions["evaluate"](context, place, row, sizes)
        reason = program.fault(status).reason if status <= FIRST_FAULT else None
        try:
            expected = function(place)
        except (ArithmeticError, ValueError) as error:
            expected = error
        if isinstance(expected, Exception):
            assert reason, case
            assert reason.raises in (None, type(expected)), case
        elif reason:
            assert reason.raises is None, case
            given_up.append(reason.what)
        else:
            assert status >= 0, status
            assert row.read(shape.width) == flatten(expected, shape, program.symbols), case
    return given_up


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_pythons_bits_or_its_exception(expression):
    assert len(compare(expression, cases(2000))) < 1000


@pytest.mark.parametrize(
    "expression",
    [
        "x + y, x - y, x * y, -x, abs(x), min(x, y), max(x, y), round(x / 8, 0), x * n, x + n",
        "divmod(x, y), math.fmod(x, y), x % n",
        "math.sqrt(x), math.sin(x), math.radians(x), x**3, math.atan(y)",
        "sum([x, y]), sum([x, y], z), sum([complex(x, y), z]), sum([x, 0j])",
        "math.prod([x, y]), sum([n], complex(x, y)), sum([z], complex(x, y)), sum([-0j], x)",
        "(w := complex(x, y)) + z, z + w, w - z, z - w, w * z, z * w, w * n, -w, w.conjugate()",
        "(w := complex(x, y)) * complex(z, n), w * 1j, w * -1j, w**2, w**0",
        "complex(x, y) / z",
        "z / complex(x, y), complex(z, n) / complex(x, y), complex(x, y) ** -1",
        "(0.0, -0.0)[n], 0.0 if n else -0.0, [-0.0, 0.0][n]",
    ],
)
def test_a_zero_has_pythons_sign(expression):
    small = 0.0, -0.0, 1.0, -1.0, 2.0, -2.0
    assert compare(expression, list(itertools.product(small, small, small, (0, 1, -1)))) == []


def test_distances_on_a_grid_never_give_up():
    operands = [(x / 10, float(y), 0.0, 0) for x in range(100) for y in range(100)]
    assert compare("math.hypot(x, y), math.dist((x, n), (1, y))", operands) == []


def test_the_sign_of_a_floats_zero_decides_nothing():
    operands = [(-0.0, -1.0, 0.0, 0)]
    assert compare("math.atan2(x, y)", operands) == ["atan2() where the sign of a zero matters"]
    assert compare("math.atan2(n, y)", operands) == []


def test_a_negative_shift_can_be_caught():
    source = """
    def shifted(n):
        try:
            return 1 << n
        except ValueError:
            return 0
    """
    program = compile_program([call], define(source)["shifted"])
    assert [program.functions["call"](n) for n in (-1, 3)] == [0, 8]
