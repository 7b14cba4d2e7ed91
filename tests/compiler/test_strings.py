"""Strings and bytes that are built in the search, as states, keys and actions."""

import pytest
from helpers import define, outcome

from statesearch import CompileError, solve

SOURCE = """
import dataclasses, enum, typing
from statesearch import Problem

class Side(enum.Enum):
    LEFT, RIGHT = 1, "r"

class Level(enum.IntEnum):
    LOW, HIGH = 1, 20

class Mark(enum.StrEnum):
    ON, OFF = "on", "o ff"

class Point(typing.NamedTuple):
    x: int
    name: str

@dataclasses.dataclass(frozen=True)
class Shown:
    n: int
    def __repr__(self):
        return "<%d>" % (12 // self.n)
    def __format__(self, spec):
        return spec + str(self)

SIDES, LEVELS, MARKS = list(Side), list(Level), list(Mark)
WORDS = ["", "Ab cd", "é'ß", "z\\n\\\\", "\\u2028\\"'"]
MIRROR = str.maketrans("ab", "ba")

class Case(Problem):
    def initial_state(self):
        return {start}
    def successors(self, s):
        {body}
    def is_goal(self, s):
        return {goal}
    {more}
"""


def case(start, body, more="", goal="False"):
    return define(SOURCE.format(start=start, body=body, more=more, goal=goal))["Case"]()


def showing(expression):
    """A line of states, each of which holds the expression's value."""
    return case("0, ''", f"n = s[0]; yield n, (n + 1, {expression})", goal="s[0] == 5")


STATES = {
    "swaps": ("'abéd'", "return [(i, s[:i] + s[i + 1] + s[i] + s[i + 2:]) for i in range(3)]"),
    "rules": (
        "'ab'",
        "return [(t, t) for t in (s.replace('ab', 'bba', 1), s.translate(MIRROR), s[::-1] * 2) "
        "if len(t) < 9 and t >= 'ab']",
    ),
    "numerals": ("'007'", "yield 0, str(int(s) * 3 % 1000).zfill(3); yield 1, ''.join(sorted(s))"),
    "bytes": (
        "b'abc'",
        "a = bytearray(s); a[0], a[2] = a[2], a[0]; yield 0, bytes(a); yield 1, s[1:] + s[:1]",
    ),
}


@pytest.mark.parametrize("name", STATES)
def test_states(name):
    problem = case(*STATES[name])
    expected = outcome(problem, "python")
    assert sum(expected[0][0]) > 3
    assert outcome(problem, "compiled") == expected


def test_the_text_of_a_board_as_its_key():
    body = "yield 0, s[1:] + s[:1]; yield 1, [s[1], s[0], *s[2:]]"
    problem = case("[1, -2, 30, 4]", body, "def state_key(self, s): return str(s)")
    assert outcome(problem, "compiled") == outcome(problem, "python")


@pytest.mark.parametrize(
    "expression",
    [
        "f'{SIDES[n % 2]:>11} {LEVELS[n % 2]} {LEVELS[n % 2]:03x} {MARKS[n % 2]!r} {Mark.ON:5}'",
        "str(Point(n, WORDS[n])) + str(WORDS[:n]) + '%s' % (((n,), n > 2, None),)",
        "f'{Shown(n + 1):a{n}} {[Shown(2)] * n}'",
        "'|'.join(MARKS).replace(Mark.ON, WORDS[n]).title() + MARKS[n % 2].split(sep='f')[0]",
        "f'{n / 3:.2f} {n * 999:,} {n / 7:{n + 5}.{n}e} {n > 2:_}'",
        "'%5.1f|%.3d|%g' % (n / 4, n, n) + '{:.1%}'.format(n / 7)",
        "str(n / 3) + repr([n / 2, n * 1e22]) + str(complex(n, -0.5)) + str((1, 0.5)[n % 2])",
        "f'{n / 3:.1f}'.replace('.', ',') + str(len(f'{n * 9.5:g}')) + str(float(f'{n / 7:.2f}'))",
        "(WORDS[n] + '€ é').title().center(12, '·').rpartition('é'.upper())[0] + chr(0xDF)",
        "f'{-2**63 + n} {-2**63 + n:#x}' + str(int(str(2**63 - 1 - n)))",
    ],
)
def test_what_is_shown(expression, no_exits):
    problem = showing(expression)
    assert solve(problem, engine="compiled").states == solve(problem, engine="python").states


@pytest.mark.parametrize(
    "expression", ["chr(200 + n)", "('A\\u03a3' + str(n)).lower()", "str(int(str(n) + '9' * 19))"]
)
def test_what_only_python_can_spell_is_no_state(expression, no_exits):
    with pytest.raises(CompileError):
        solve(showing(expression), engine="compiled")


def test_new_characters_are_pythons():
    problem = showing("chr(200 + n % 3)")
    assert solve(problem).states == solve(problem, engine="python").states


def test_a_formatted_float_beside_a_set():
    body = "yield 0, (s[0] ^ {len(s[1])}, f'{len(s[0]) * 3.5:g}')"
    problem = case("frozenset(), ''", body)
    assert outcome(problem, "compiled") == outcome(problem, "python")


@pytest.mark.parametrize("shown", ["str(s[0])", "f'{s[0]:.1f}'", "'%g' % s[0]"])
def test_the_sign_that_a_state_loses_is_never_shown(shown):
    problem = case("-1.0, ''", f"yield 0, (s[0] * 0, {shown})")
    with pytest.raises(CompileError, match="sign"):
        outcome(problem, "compiled")


def test_a_formatted_set_is_no_state():
    with pytest.raises(CompileError, match="only Python can format"):
        solve(showing("str({n})"), engine="compiled")


@pytest.mark.parametrize(
    "body",
    [
        "yield f'{s / 3:.2f} {s:,} {Shown(s + 1)!a}'.upper()[1:] + '-'.join([str(s / 2)]), s // 2",
        "yield f'go {chr(0x2190 + s)}', s // 2; yield ('A\\u03a3' + str(s)).lower(), s // 3",
        "moves = []; moves.append((chr(0x2190 + s) * 2, s // 2)); return moves",
        "return tuple([(chr(0x2190 + n), s // n) for n in (2, 3)])",
        "yield str([Shown(s)]), s // 2",
    ],
)
def test_actions_need_not_be_spelt_but_raise_as_in_python(body):
    problem = case("9", body)
    assert outcome(problem, "compiled") == outcome(problem, "python")


@pytest.mark.parametrize(
    "body",
    [
        "yield f'{s}' + 'x' * s, s // 2",
        "return [(str(s * n), s // n) for n in (2, 3, 40)]",
        "return tuple((str(s * n), s // n) for n in (2, 3, 40))",
    ],
)
def test_a_cost_reads_its_action(body):
    problem = case("90", body, "def step_cost(self, s, action, t): return len(action)", "s == 0")
    assert solve(problem, engine="compiled").cost == solve(problem, engine="python").cost
