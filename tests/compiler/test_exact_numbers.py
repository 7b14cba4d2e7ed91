"""Ints beyond 64 bits and fractions give Python's answer, in expressions and in searches."""

import random
from fractions import Fraction

import pytest
from compiler.test_numbers import compare
from helpers import define, outcome

from statesearch import CompileError, Disk, Problem, census, layers, solve

LIMITS = "64 bits", "too large to be a float", "rounds to"


def wide_cases(*widths):
    """The most bits of ``x``, ``y`` and ``z``. They are often equal, whatever their types."""
    rng = random.Random(0)

    def number(most):
        bits = rng.choice([0, 3, 32, 33, 63, 64, 65, 128, rng.randrange(most // 2), most])
        return rng.choice([1, -1]) * rng.choice([2**bits, 2**bits - 1, rng.getrandbits(bits)])

    def case():
        x, y, z = map(number, widths)
        count = rng.choice([-1, 0, 1, 2, 7, 63, 64, 65, 128, 191, 192, 500, 5000])
        return x, rng.choice([x, y, y]) if x.bit_length() <= widths[1] else y, z, count

    return [case() for _ in range(600)]


def fraction_cases():
    rng = random.Random(1)

    def number():
        most = rng.choice([4, 4, 30, 1000, 2**62])
        return Fraction(rng.randint(-most, most), rng.randint(1, most))

    reals = 0.0, 0.5, -1.5, 1 / 3, 2.0, 1e30
    return [(number(), number(), rng.choice(reals), rng.randint(-3, 3)) for _ in range(600)]


def check(expression, cases):
    given_up = compare(expression, cases)
    assert len(given_up) < len(cases) / 2
    assert all(any(limit in what for limit in LIMITS) for what in given_up), set(given_up)


@pytest.mark.parametrize(
    "expression",
    [
        *("x + y, x - z", "x * y", "divmod(x, y)", "x % 2**64, x // 2**70, x % 8, x % 1000"),
        *("x & y, x | y, x ^ y, x & 255, x & -2, x & 2**64 - 1", "x >> n", "x << n % 66"),
        "y % x, y % -(2**190), y & 2**191 - 1, y & 2**200 - 1, y & -(2**70)",
        *("-x, ~x, abs(y), +z, int(z), not z", "x.bit_length(), x.bit_count(), x ** (n % 2)"),
        *("x < y, x == y, x >= 2**64, x != None", "min(x, y, z), sorted([x, y, z])[1]"),
        *("sum([x, y, z])", "{x: 1, 2**64: 2, 1: 3}.get(y, 0)", "isinstance(x, int), x.numerator"),
        "str(x) == f'{x:d}', len(str(x)), int(str(x)[-9:]), bin(y).count('1'), ord(hex(z)[-2])",
        "len(f'{x:+#070o}'), f'{x:+#070o}'.count('0'), str(y).count('7')",
    ],
)
@pytest.mark.parametrize("widths", [(190, 190, 190), (190, 446, 256)], ids=["alike", "unlike"])
def test_wide_ints(expression, widths):
    check(expression, wide_cases(*widths))


@pytest.mark.parametrize(
    "expression",
    [
        "(x, 1) == (y, 1), [x] == [y], (y, z) < (x, z), x in (y, z), y in [x] * (n % 3)",
        "len({x, y, z}), y in {x, *range(20)}, x in {k + y for k in range(-9, 9)}",
        "(x, 1) in {(y, k) for k in range(20)}, {x} == {y}, {y: 1, 2**1500: 2}.get(x, 0)",
        "x if n else y, y // z, y % 1000003, y >> n % 3000",
    ],
)
def test_ints_of_the_fewest_limbs_meet_those_of_the_most(expression):
    check(expression, wide_cases(190, 2046, 300))


@pytest.mark.parametrize(
    "expression",
    [
        *("x + y, n - x", "x * y, x * n", "x / y", "n / x", "divmod(x, y)", "x % n, x // n"),
        *("x**n", "-x, abs(x), not x, int(x), round(x), math.floor(x), math.ceil(x)"),
        *("x < y, x == y, x >= n, n != x, x == None", "x < z, z == x", "x + z, z * x, float(y)"),
        *("sum([x, n, y])", "max(x, y, n)", "x.numerator, y.denominator, x.as_integer_ratio()"),
        *(
            "type(x)(n, 6), type(x)(x, y)",
            "{x: 1, n: 2, 0.5: 3}.get(y, 0)",
            "y in {k / 2 for k in range(40)}",
        ),
    ],
)
def test_fractions(expression):
    check(expression, fraction_cases())


@pytest.mark.parametrize(
    "expression",
    [
        *("15 << 60 + n % 1", "n << 64", "n * 2**62", "n + (2**63 - 1)", "3 ** (n + 40)"),
        *("(n % 1 - 2**62) * 2 // -1", "abs((n % 1 - 2**62) * 2)", "-((n % 1 - 2**62) * 2)"),
    ],
)
def test_a_line_that_overflows_is_promoted(expression):
    moves = define(f"def moves(s):\n    n = s[0]\n    yield 0, (min(n + 1, 5), {expression})")
    problem = Problem.from_functions((0, 0), moves["moves"], lambda state: False)
    assert outcome(problem, "compiled") == outcome(problem, "python")


def test_side_exits_go_on_where_a_promoted_line_would_be_refused():
    def moves(state):
        n, _ = state
        yield 0, (min(n + 1, 300), (n * 2**62 >> 62) if n % 7 else 0.5)

    problem = Problem.from_functions((0, 0), moves, lambda state: False)
    assert census(problem, engine="compiled").sizes == census(problem, engine="python").sizes


PROBLEMS = {
    "wide midway": ("1", "n * 0x9E3779B1 * 0x85EBCA6B & 0xFFFFFFFF", "(n << 70) % 1000003"),
    "64 bits with no sign": ("1", "n * 6364136223846793005 % 2**64", "n ^ KEYS[n % 40]"),
    "a board of 128 bits": ("0", "n | 1 << n.bit_count() * 9", "n ^ 1 << 127"),
    "a power": ("3", "n**3 % 2**61", "n + 1"),
    "wide from the start": ("-(2**64)", "n // 2", "-n + 1"),
    "a board of 400 bits": ("2**399 + 1", "n ^ n >> 20", "n | 1 << n.bit_count() * 31 % 400"),
    "1,000 bits": ("0", "n ^ MASKS[depth]", "(n >> 3 | KEYS[depth]) & 2**1000 - 1"),
    "growth to 480 bits": ("-3", "n << 40", "n + 1"),
    "members of two widths": ("frozenset({2**70})", "n | {KEYS[depth]}", "n ^ {MASKS[depth % 2]}"),
    "wide members": ("frozenset()", "n | {KEYS[len(n)]}", "n ^ {KEYS[len(n) % 3], 1}"),
    "fractions": ("Fraction(1)", "n / 2 + HALF", "1 - n * 3"),
    "ints and fractions": ("1", "n + HALF", "n * 2"),
    "fractions as members": (
        "frozenset({HALF})",
        "n | {max(n) + 1}",
        "frozenset(x / 2 for x in sorted(n))",
    ),
    "a fraction among ints": ("frozenset()", "n | {len(n) * 2}", "n | {7 + (HALF * len(n) in n)}"),
}


def problem_of(start, first, second):
    source = f"""
        def moves(state):
            depth, n = state
            if depth < 12:
                yield 0, (depth + 1, {first})
                yield 1, (depth + 1, {second})
        start = 0, {start}
    """
    rng = random.Random(2)
    keys = [rng.getrandbits(64) for _ in range(40)]
    masks = [rng.getrandbits(1000) for _ in range(12)]
    names = define(source, KEYS=keys, MASKS=masks, HALF=Fraction(1, 2), Fraction=Fraction)
    return Problem.from_functions(names["start"], names["moves"], lambda state: state[0] == 12)


@pytest.mark.parametrize("name", PROBLEMS)
def test_searches_agree_with_python(name):
    problem = problem_of(*PROBLEMS[name])
    assert outcome(problem, "compiled") == outcome(problem, "python")


@pytest.mark.parametrize(
    "name", ["wide from the start", "1,000 bits", "fractions", "ints and fractions"]
)
def test_states_come_back_in_their_own_classes(name):
    problem = problem_of(*PROBLEMS[name])
    compiled, python = (
        [sorted(map(repr, layer)) for layer in layers(problem, engine=engine)]
        for engine in ("compiled", "python")
    )
    assert compiled == python


@pytest.mark.parametrize("name", ["a board of 128 bits", "1,000 bits", "wide from the start"])
def test_a_disk_leaves_such_states_to_python(name, tmp_path):
    problem = problem_of(*PROBLEMS[name])
    counted = census(problem, engine=Disk(tmp_path / "folder"))
    assert counted.sizes == census(problem, engine="python").sizes


@pytest.mark.parametrize("method", ["step_cost", "heuristic"])
def test_a_fraction_as_a_cost_is_refused_at_its_line(method):
    class Thirds(Problem):
        def initial_state(self):
            return 0

        def successors(self, n):
            yield "on", n + 1

        def is_goal(self, n):
            return n == 3

    def third(self, *_):
        return Fraction(1, 3)

    setattr(Thirds, method, third)
    with pytest.raises(CompileError, match=r"(?s)\AFile .* in third.*common denominator"):
        solve(Thirds(), engine="compiled")


def test_an_int_beyond_the_bound_spoils_no_other_in_its_table():
    table = [[1], [2**100]], [[2]], [[3]], [[4]], [[2**3000]]

    def moves(n):
        yield 0, (n + table[n % 4][-1][0]) % 11

    problem = Problem.from_functions(0, moves, lambda n: False)
    assert outcome(problem, "compiled") == outcome(problem, "python")


def test_an_int_that_outgrows_the_limbs_is_refused():
    with pytest.raises(CompileError, match="2,048"):
        solve(problem_of("3", "n * n", "n * n + 1"), engine="compiled")
