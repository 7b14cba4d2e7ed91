"""Calls into CPython from machine code: ``re``, ``hashlib`` and other pure functions."""

import os
import random
import re
import signal
import sys
import time
import warnings

import pytest
from helpers import define, outcome, run_python

from statesearch import CompileError, census, layers, solve
from statesearch._compiler import Context, Words, compile_program, regex_programs

SEEDS = int(os.environ.get("STATESEARCH_SEEDS", "3"))
SOURCE = """
import cmath, copy, hashlib, math, re, statistics, struct, zlib
from statesearch import Problem

PAIR = re.compile(r"(?P<first>.)(?P=first)")
RULES = [(re.compile(a), b) for a, b in [("a(b+)", r"\\1a"), ("(?i)B[AC]", "cb"), ("(ab)+", "c")]]

class Case(Problem):
    def __init__(self):
        self.find, self.word = re.compile("b+").search, re.compile("[ab]+")
    def initial_state(self):
        return {start}
    def successors(self, s):
        {body}
    def is_goal(self, s):
        return {goal}
"""


def case(start, body, goal="False"):
    body = body.replace("\n", "\n        ")
    return define(SOURCE.format(start=start, body=body, goal=goal))["Case"]()


CASES = {
    "doors": (
        "''",
        "h = hashlib.md5(f'key{s}'.encode()).hexdigest()\n"
        "return [(d, s + d) for d, c in zip('UDLR', h) if c > '6' and len(s) < 7]",
    ),
    "rules": ("'abbcabac'", "return [(r, p.sub(r, s, count=1)) for p, r in RULES]"),
    "names": (
        "'aabccb'",
        "for m in PAIR.finditer(s): yield 0, s[:m.start()] + m['first'] + s[m.end():]",
    ),
    "fields": (
        "'cabbcab'",
        "if m := self.find(s): yield 0, s[m.end():]\n"
        "if m := self.word.match(s, 1): yield 1, m.group()\n"
        "yield 2, ''.join(self.word.findall(s))",
    ),
    "flags": ("'aAb'", "yield 0, re.sub('a', 'b', s, count=1, flags=re.I | re.M)"),
    "accents": ("'aéb€c😀d'", r"for m in re.finditer(r'\w', s): yield 0, s[m.end():]"),
    "options": (
        "1",
        "yield 0, int.from_bytes(hashlib.blake2b(bytes(s), digest_size=2).digest(), 'big') % 97",
    ),
    "text": ("'aé€😀ß'", r"yield 0, re.sub(r'(\w)(\W)', r'\2\1', s[1:] + s[0]).expandtabs()"),
    "turns": ("1", "yield 0, round(cmath.phase(cmath.rect(2, s) * 1j) * 5)"),
    "mean": ("0", "yield 0, len(str(statistics.mean([s, 2]))) * 3 + s // 2"),
    "packed": ("b'abc'", "yield 0, struct.pack('>BH', s[2], s[0] * 256 + s[1])"),
    "wide": ("1", "yield 0, int.from_bytes(bytes([128] + [0] * 6 + [s]), signed=True) % 7"),
}
LIMITS = {
    "caught": (
        "0",
        "try: x = float(('1.5', 'x', '2')[s % 3])\nexcept ValueError: x = 3\n"
        "yield 0, (s + int(x)) % 20",
    ),
    "not caught": ("0", "try: yield 0, int(math.gamma(s))\nexcept KeyError: yield 0, 1"),
    "bad pattern": ("0", "yield 0, s + 1 + bool(re.match('a('[: s + 1], 'b'))"),
    "bad template": ("'a'", r"yield 0, re.sub('b', r'\2', s)"),
    "no such group": ("'a'", "yield 0, re.match('a', s)[1]"),
    "float for a group": ("0", "try: yield 0, re.match('', '').end(s / 2)\nexcept TypeError: pass"),
    "exponential": ("0", "yield 0, (s + re.match('(a|ab)+', 'aab' * s + 'a').end()) % 7"),
    "nan": ("0", "yield 0, (s + 1 + math.isnan(float('nan' + ' ' * s))) % 5"),
    "long": ("0", "yield 0, int.from_bytes(bytes([255] * (s + 6)), 'big') % 5"),
    "not ascii": ("0", "yield 0, len(('É' * s).casefold()) % 3 + 1"),
}


@pytest.mark.parametrize("name", [*CASES, *LIMITS])
def test_the_engines_agree(name):
    problem = case(*(CASES | LIMITS)[name])
    assert outcome(problem, "compiled") == outcome(problem, "python")


@pytest.mark.parametrize(
    "call",
    [
        "float(('1.5', 'x')[s % 2])",
        "math.comb(5, s % 3 - 1) + math.factorial(s % 4 - 1)",
        "math.perm(s % 3, 1) + math.cosh(s % 2 * 1000)",
        "len('a,b'.partition(',' * (s % 2))[0])",
        "len('a,b'.rsplit(',' * (s % 2)))",
        "len('a'.center(4, '*' * (s % 3)))",
    ],
)
def test_machine_code_catches_an_exception_from_c(call, no_exits):
    handlers = "except ValueError: x = 5\nexcept (TypeError, OverflowError): x = 7"
    body = f"s = s[0]\ntry: x = int({call})\n{handlers}\nyield 0, ((s + 1) % 9, x)"
    problem = case(
        "0, 0",
        body,
        "s[0] == 8",
    )
    assert outcome(problem, "compiled") == outcome(problem, "python")


@pytest.mark.parametrize(
    "call",
    [
        "re.match(b'a', b'a')",
        "re.match('a', 'a').lastindex",
        "hashlib.md5('a')",
        "copy.copy(hashlib.md5())",
        "math.copysign(1, s)",
        "math.erf([s], {})",
    ],
)
def test_refusals(call):
    with pytest.raises(CompileError):
        solve(case("0", f"yield 0, int(bool({call}))"), engine="compiled")


def test_threads_leak_nothing():
    problem = case("1", "return [(k, zlib.crc32(b'x' * k, s) % 30011) for k in (1, 2, 3)]")
    expected = census(problem, engine="python").sizes
    assert census(problem, engine="compiled", threads=4).sizes == expected
    before = sys.getallocatedblocks()
    assert census(problem, engine="compiled", threads=4).sizes == expected
    assert sys.getallocatedblocks() - before < 10_000


def test_cached_code_serves_another_process(tmp_path):
    script = tmp_path / "doors.py"
    script.write_text(
        SOURCE.format(start="1", body="yield 0, zlib.crc32(b'x', s) % 1009", goal="False")
        + "from statesearch import census\nprint(census(Case(), engine='compiled').total)"
    )
    expected = census(case("1", "yield 0, zlib.crc32(b'x', s) % 1009"), engine="python").total
    for _ in range(2):
        assert run_python(f"import runpy; runpy.run_path({str(script)!r})") == str(expected)


def test_a_timeout_ends_backtracking():
    problem = case("0", "yield 0, s + 1 + bool(re.match('(?:a|aa)+b', 'a' * 20 * s))")
    assert solve(problem, engine="compiled", timeout=3).reason == "timeout"


def backtracks(context: Context, n: int) -> int:
    return int(bool(re.match("(a)+a*a*a*a*a*a*a*b", "a" * n)))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs alarms")
@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_a_signals_exception_passes_through_a_call(error):
    def handler(*_):
        raise error

    program, arena = compile_program([backtracks]), Words.of((), 2**14)
    end = (arena + 2**14).address
    context = Context(
        inputs=program.inputs, cancel=Words.of([0]), arena=arena.address, arena_end=end
    )
    before, started = signal.signal(signal.SIGVTALRM, handler), time.monotonic()
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
        with pytest.raises(error):
            program[backtracks](context, 200)
    finally:
        signal.signal(signal.SIGVTALRM, before)
    assert time.monotonic() - started < 10
    assert program[backtracks](context, 3) == 0


def random_pattern(rng, depth):
    def inner():
        return random_pattern(rng, depth - 1)

    def piece():
        kind = rng.random()
        if kind < 0.12:
            return rng.choice(["^", "$", r"\b", r"\A", r"\Z", r"\B", "(?<=a)", "(?<![ab]b)"])
        if kind < 0.55 or not depth:
            atom = rng.choice([*"aaabbB. ", "[ab]", "[^a]", r"\w", r"\s", r"\1", r"\2", "\n"])
        else:
            body = "|".join(inner() for _ in range(rng.choice([1, 1, 2, 3])))
            atom = f"({rng.choice(['', '', '', '?:', '?:', '?=', '?!'])}{body})"
        return atom + rng.choice([*[""] * 9, *"*+??", "*?", "+?", "??", "{2}", "{1,2}", "{,2}?"])

    return "".join(piece() for _ in range(rng.choice([0, 1, 1, 2, 2, 3])))


MATCHING = """
import re
from statesearch import Problem

def spans(m, count):
    return tuple(m.span(k) for k in range(count + 1)) if m else ()

class Case(Problem):
    def __init__(self, trials):
        self.trials = trials
    def initial_state(self):
        return -1, (), ""
    def successors(self, s):
        if s[0] < -1:
            print("With this, there are no side exits for Python to answer.")
        for n, (p, text, template, most) in enumerate(self.trials if s[0] < 0 else []):
            found = [p.match(text), p.fullmatch(text), p.search(text), *p.finditer(text)]
            numbers = tuple(x for m in found for span in spans(m, p.groups) for x in span)
            yield n, (n, numbers, p.sub(template, text, most) + str(len(p.split(text, most))))
    def is_goal(self, s):
        return False
"""


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_patterns_match_as_in_python(seed):
    rng, trials = random.Random(seed), []
    while len(trials) < 1500:
        try:
            with warnings.catch_warnings(action="error"):
                flags = rng.choice([0, 0, 0, re.I, re.M, re.S, re.A | re.M])
                pattern = re.compile(random_pattern(rng, 2), flags)
        except (re.error, Warning):
            continue
        is_slow = regex_programs.may_be_exponential(pattern)
        for _ in range(5 if regex_programs.program_for(pattern) or not is_slow else 0):
            text = "".join(rng.choices("aaabbB \n_", k=rng.randrange(8)))
            for_cpython = [] if is_slow else [r"\n", r"<\g<0>>"]
            template = rng.choice(["", "x", *for_cpython, *[r"\1-\1"] * pattern.groups])
            trials.append((pattern, text, template, rng.choice([0, 0, 1, 2, -1])))
    assert sum(bool(regex_programs.program_for(trial[0])) for trial in trials) > 500
    problem = define(MATCHING)["Case"](trials)
    expected = {state for _, state in problem.successors(problem.initial_state())}
    found = {*list(layers(problem, engine="compiled"))[1]}
    assert [trials[state[0]] for state in found ^ expected] == []
