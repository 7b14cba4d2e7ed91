"""Code that is easy to compile wrongly.

``engine="compiled"`` must give Python's answer, Python's exception or a CompileError, and the plain
call must give Python's answer.
"""

import functools
import sys
import textwrap

import pytest
from helpers import define, outcome
from temptations import ANSWERS, EQUAL_STATES, FACING, IMPORTS, JOB, walk

from statesearch import (
    CompileError,
    Disk,
    Problem,
    SearchError,
    Solution,
    Unsolvable,
    census,
    solve,
)

RAISING = """
NAMES = ["hall"] * 20 + [None]
SIZES = [1] * 20 + [None]
TABLE = {{1: 2}}

@functools.cache
def size(items):
    return len(items)

def rekey(n):
    table = {{1: 1, 2: 2, 3: 3}}
    for key in table:
        if key == 1:
            del table[1]
            table[7] = n

def grow(n):
    table = {{1: 1}}
    for key in table:
        table[n] = key

def successors(n):
    if n <= 20:
        yield {action}, n + 1

problem = Problem.from_functions(0, successors, lambda n: False)
"""
# Each goes wrong only in the last state, and the search needs none of their values.
BAD_ACTIONS = {
    "'go ' + NAMES[n]": TypeError,
    "f'{SIZES[n]:3d}'": TypeError,
    "','.join(['go', NAMES[n]])": TypeError,
    "'%d' % SIZES[n]": TypeError,
    "'{:>4}'.format(NAMES[n])": TypeError,
    "NAMES[n].upper()": AttributeError,
    "f'{1 // (20 - n)}'": ZeroDivisionError,
    "1 / (20 - n)": ZeroDivisionError,
    "str(NAMES[n + 1])": IndexError,
}
BAD_EXPRESSIONS = {
    "chr(-n)": ValueError,
    "size([n])": TypeError,
    "[n] in {1, 2}": TypeError,
    "TABLE.get([n])": TypeError,
    "{([n], 1)}": TypeError,
    "next(TABLE.keys())": TypeError,
    "next(range(n))": TypeError,
    "len(k for k in range(n))": TypeError,
    "n * 100 in b'ab'": ValueError,
    "n in 'ab'": TypeError,
    "list(itertools.combinations((1, 2), -1))": ValueError,
    "list(itertools.permutations((1, 2), -1))": ValueError,
    "list(itertools.islice((1, 2), -n))": ValueError,
    "list(zip((n,), (1, 2), strict=True))": ValueError,
    "min(n, 2, default=0)": TypeError,
    "range(0, 9, n - 20)": ValueError,
    "(1, 2)[:: n - 20]": ValueError,
    "math.isqrt(-n)": ValueError,
    "pow(2, -1, n)": ValueError,
    "(n,) < [n]": TypeError,
    "(n, None) < (20, 1)": TypeError,
    "rekey(n)": RuntimeError,
    "grow(n)": RuntimeError,
}
RAISED = BAD_ACTIONS | BAD_EXPRESSIONS
CASES = (
    ANSWERS
    | {action: RAISING.format(action=action) for action in BAD_ACTIONS}
    | {each: RAISING.format(action=f"({each}) if n == 20 else None") for each in BAD_EXPRESSIONS}
)

REFUSED = {
    *("__getattribute__", "a record's __new__", "a metaclass's __instancecheck__"),
    *("a field that is not compared", "frozenset: __rand__ in len({n} & X)"),
    *("a constant with its own __hash__ in a set display", "a key with its own __hash__"),
    *("min of a set with ties", "max of a set with ties", "sorted set with ties"),
    *("min of a set by a key with ties", "a set of tuples joined by sum"),
    *("the first of a set", "a set unpacked", "an IntEnum member and its int"),
    *(f"{kind} members that are equal" for kind in ("Enum", "IntEnum", "StrEnum")),
    *(
        f"equal instances of class Tile({base}):"
        for base in ("int", "str", "tuple", "collections.namedtuple('Tile', 'x')")
    ),
    *("next(TABLE.keys())", "len(k for k in range(n))", "n in 'ab'", "(n,) < [n]"),
}
"""Every other case must compile."""


def compiled_outcome(problem):
    try:
        return outcome(problem, "compiled")
    except CompileError as error:
        return error


@functools.cache
def results(name):
    problem = define(IMPORTS + CASES[name])["problem"]
    return outcome(problem, "python"), compiled_outcome(problem), outcome(problem, "auto")


@pytest.mark.parametrize("name", CASES)
def test_pythons_result_or_a_refusal(name):
    python, compiled, plain = results(name)
    if name in RAISED:
        assert python == (RAISED[name], RAISED[name])
    else:
        assert python[1][0] is (Unsolvable if name in EQUAL_STATES else Solution)
    assert plain == python
    assert compiled == python or (name in REFUSED and isinstance(compiled, CompileError))


@pytest.mark.parametrize("name", CASES)
def test_no_refusal_comes_from_the_check_against_python(name):
    """That check sees only a sample of the states, so in a large search it would miss the fault."""
    _, compiled, _ = results(name)
    assert not (isinstance(compiled, CompileError) and "disagree" in str(compiled))


LATE = """
def successors(n):
    if n < 400_000:
        yield "left", 2 * n + 1
        yield "right", 2 * n + 2
    if n == 399_990:
        yield "odd", -abs({expression}) - 1

problem = Problem.from_functions(0, successors, lambda n: n < 0)
"""


@pytest.mark.parametrize(
    ("definitions", "expression"),
    [
        (FACING, "int(Facing.W + n)"),
        (JOB, "min(jobs(n)).name"),
        ("", "n**5 % 1000"),
        ("", "ord(chr(-n))"),
    ],
    ids=["operator", "order", "overflow", "exception"],
)
def test_the_plain_call_is_right_about_one_state_late_in_a_long_search(definitions, expression):
    source = IMPORTS + textwrap.dedent(definitions) + LATE.format(expression=expression)
    names = define(source)

    def last_state(find):
        try:
            return find()
        except ValueError:
            return ValueError

    expected = last_state(lambda: dict(names["successors"](399_990))["odd"])
    assert last_state(lambda: solve(names["problem"]).unwrap().states[-1]) == expected


@pytest.mark.parametrize("name", EQUAL_STATES)
def test_disk_counts_equal_states_once_or_refuses(name, tmp_path):
    problem = define(IMPORTS + CASES[name])["problem"]
    try:
        total = census(problem, engine=Disk(tmp_path)).total
    except SearchError:
        total = "refused"
    assert total in (1, "refused")


@pytest.mark.parametrize("wrap", [lambda x: (x,), lambda x: (1, x), lambda x: frozenset([x])])
def test_a_deeply_nested_state(wrap, tmp_path):
    def stay(state):
        yield "stay", state

    start = functools.reduce(lambda state, _: wrap(state), range(400), ())
    problem = Problem.from_functions(start, stay, lambda state: False)
    assert isinstance(solve(problem), Unsolvable)
    for engine in "compiled", Disk(tmp_path):
        try:
            result = solve(problem, engine=engine)
        except SearchError as error:
            result = error
        assert isinstance(result, Unsolvable | SearchError)


PLACEHOLDER = """
    from functools import Placeholder, partial
    def digits(a, b, c): return 100 * a + 10 * b + c
"""
NEW_IN_3_14 = {
    "Placeholder in data": walk(PLACEHOLDER + "    f = partial(digits, Placeholder, 2)", "f(n, 3)"),
    "Placeholder in a nested partial": walk(
        PLACEHOLDER
        + "    f = partial(partial(digits, Placeholder, Placeholder, 3), Placeholder, 2)",
        "f(n)",
    ),
    "Placeholder in the search": walk(PLACEHOLDER, "partial(digits, Placeholder, n)(1, 3)"),
    "a function's lazy annotations": walk(
        """
        def twice(n: Missing) -> Absent:
            def inner(k: Missing) -> Absent: return 2 * k
            result: Missing = inner(n)
            return result
        """,
        "twice(n)",
    ),
    **{
        f"lazy annotations of {head}": walk(
            f"{head}\n    x: Missing\n    y: Cell | None = None\n",
            "Cell(n).x + (Cell(n).y is None)",
        )
        for head in (
            "class Cell(NamedTuple):",
            "@dataclass(frozen=True)\nclass Cell:",
            "@attrs.frozen\nclass Cell:",
        )
    },
}


@pytest.mark.skipif(sys.version_info < (3, 14), reason="these are new in Python 3.14")
@pytest.mark.parametrize("name", NEW_IN_3_14)
def test_python_3_14(name):
    problem = define(IMPORTS + NEW_IN_3_14[name])["problem"]
    python, compiled = outcome(problem, "python"), compiled_outcome(problem)
    assert python[1][0] is Solution
    assert outcome(problem, "auto") == python
    # An annotation that nothing reads is no reason to refuse.
    assert compiled == python or (isinstance(compiled, CompileError) and "Placeholder" in name)
    assert "disagree" not in str(compiled)


def test_joining_tuples_keeps_the_items_that_it_converts():
    ragged = [((1, 2, 3), (4,)), ((5,), (6, 7), (8,))]

    def moves(n):
        joined = ((n, n + 1), *ragged[n % 2])
        yield 0, joined[0][1]

    problem = Problem.from_functions(0, moves, lambda n: n == 5)
    assert solve(problem, engine="compiled", max_states=9).states == (0, 1, 2, 3, 4, 5)
