"""Cached functions remember their results, and those are Python's. So are spread arguments."""

import functools
import textwrap

import pytest
from helpers import define, outcome

from statesearch import CompileError, Disk, Problem, census, solve

HEAD = """
import collections, copy, dataclasses, functools, typing
from functools import cache, lru_cache
from statesearch import Problem

class Point(typing.NamedTuple):
    x: int
    y: int = 7

    @cache
    def paths(self):
        if min(self) <= 0:
            return 1
        return Point(self.x - 1, self.y).paths() + Point(self.x, self.y - 1).paths()

@dataclasses.dataclass(frozen=True)
class Box:
    width: int
    name: str = "box"

class Stairs:
    def __init__(self, steps):
        self.steps = steps

    @lru_cache(maxsize=None)
    def ways(self, n):
        return int(n == 0) if n <= 0 else sum(self.ways(n - step) for step in self.steps)

STAIRS = [Stairs([1, 2]), Stairs([1, 3, 4])]

@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
"""
# Each state holds what the body gives for its number.
TAIL = """
class Answers(Problem):
    def initial_state(self):
        return 0, None

    def successors(self, state):
        if state[0] < {count}:
            yield 0, (state[0] + 1, answer(state[0]))

    def is_goal(self, state):
        return state[0] == {count}
"""


def problem(source, count=6):
    return define(HEAD + textwrap.dedent(source) + TAIL.format(count=count))["Answers"]()


def agrees(source, count=6, **options):
    searched = problem(source, count)
    compiled = solve(searched, engine="compiled", timeout=60, **options).unwrap()
    return compiled.states == solve(searched, engine="python").unwrap().states


# Without a memo, the recursive ones would not end in a lifetime.
SOURCES = {
    "recursion, methods and keywords": """
        @cache
        def odd(n, *, base=1):
            return base if n < 2 else even(n - 1) + odd(n=n - 2, base=base)

        @lru_cache
        def even(n, table=[3, 4]):
            return table[n] if n < 2 else odd(n - 1) + even(n - 2)

        @cache
        def square(n):
            return n * n

        def answer(n):
            methods = STAIRS[0].ways(70 + n), STAIRS[n % 2].ways(80), Point(n + 20, 25).paths()
            return fibonacci(80 + n), odd(70 + n), odd(n, base=2), square(n), methods
    """,
    "keys of each kind": """
        @cache
        def distance(a, b):
            if not a or not b:
                return len(a + b)
            swap = distance(a[1:], b[1:]) + (a[0] != b[0])
            return min(swap, distance(a[1:], b) + 1, distance(a, b[1:]) + 1)

        @cache
        def orders(seen):
            return sum(orders(seen | {k}) for k in range(14) if k not in seen) or 1

        @cache
        def total(box, *more):
            return sum(range(box.width)) + sum(more) if box else -1

        @cache
        def mapped(function, n):
            return sum(map(function, range(-n, 1)))

        def answer(n):
            assert mapped(abs, n) == mapped(lambda k: -k, n) == mapped(lambda k: k + n, n)
            boxes = total(Box(n) if n else None), total(Box(n, "crate"), *tuple(range(n)))
            return distance("kitten" * 5 + str(n), "sitting" * 4), orders(frozenset([n])), boxes
    """,
    "results of each kind": """
        class Report:
            def __init__(self, n):
                self.rows = [[n] * k for k in range(3)]

        @cache
        def made(n):
            table = {k: [str(k * n)] for k in range(40)}
            return table, set(range(n * 9)), collections.Counter("abca"[:n]), Report(n)

        @cache
        def prefix(items):
            return items[:2] if sum(items) % 2 else None

        def answer(n):
            table, members, counts, report = made(n % 3)
            rows = copy.deepcopy(report.rows)
            rows[2][0] = 9
            found = table[n * 7][0], 12 in members, len(members), counts["a"], counts["z"]
            return found, sum(rows[2]), sum(made(n % 3)[3].rows[2]), prefix(tuple(range(n % 4)))
    """,
    "nested": """
        def answer(n):
            weights, calls = [k * k % 7 + n for k in range(60)], 0

            @cache
            def best(i, room):
                nonlocal calls
                calls += 1
                if i == len(weights) or room < weights[i]:
                    return 0
                return max(best(i + 1, room), i + best(i + 1, room - weights[i]))

            @lru_cache(maxsize=8)
            def bag(k):
                return []

            bag(1).append(n)
            first = best(0, 90)
            weights[0] = 99
            stale = best(0, 90)
            best.cache_clear()
            return first, stale, best(0, 90), calls, tuple(bag(1)), len(bag(2))
    """,
    "arguments in a sequence or a dict": """
        def volume(width, height=2, *, depth=3):
            return width * 100 + height * 10 + depth

        def answer(n):
            point, items = Point._make(k * n for k in (1, 2)), list(range(n % 2 + 1))
            try:
                made = Point._make(items)
            except TypeError:
                made = Point(*items)
            moved = point._replace(**{"xy"[n % 2]: 9}), Point(**{**point._asdict(), "y": 1})
            box = dataclasses.replace(Box(**{"width": n}), **({"name": "crate"} if n else {}))
            return made, moved, box, volume(n, **{("height", "depth")[n % 2]: 7})
    """,
    "an exception half way through": """
        @cache
        def chain(n):
            return [fibonacci(60 + n) // (n - 2) for _ in range(3)] + (chain(n - 1) if n else [])

        def answer(n):
            try:
                return sum(chain(n))
            except ZeroDivisionError:
                return sum(chain(1)) + fibonacci(60 + n)
    """,
}


@pytest.mark.parametrize("name", SOURCES)
def test_pythons_results(name):
    assert agrees(SOURCES[name])


REFUSED = {
    "side effects": """
        @cache
        def rows(n):
            return {n: [n]}

        def answer(n):
            rows(n)[n].append(1)
    """,
    "one kind of number": """
        @cache
        def product(a, b):
            return a * b

        def answer(n):
            return str(product(n, 2)), product(float(n), 2) > 1
    """,
    "comes from a set": """
        @cache
        def members(n):
            return {n, 9, 17}

        def answer(n):
            return tuple(members(n))
    """,
    "written in C": "def answer(n): return id(n)",
    "maxsize": """
        def answer(n):
            calls = []

            @lru_cache(2)
            def noted(k):
                calls.append(k)

            for k in 1, 2, 3, 1:
                noted(k)
            return len(calls)
    """,
    "functools.cache": """
        MEMO = {0: 0}

        def answer(n):
            if n not in MEMO:
                MEMO[n] = n * n
            return MEMO[n] + len(MEMO)
    """,
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message):
    with pytest.raises(CompileError, match=message):
        solve(problem(REFUSED[message]), engine="compiled")


@pytest.mark.parametrize("keywords", ["{}", "{'x': n, 'z': n}"])
def test_a_dict_with_the_wrong_keys_gives_pythons_exception(keywords):
    with pytest.raises(TypeError):
        solve(problem(f"def answer(n): return Point(**{keywords})"), engine="compiled")


LARGE = """
@lru_cache(maxsize=2)  # So that Python's own stays small.
def block(n):
    return [n + k for k in range(20_000)]

def answer(n):
    return sum(block(k)[n] for k in range(n, n + {at_once}))
"""


def test_a_full_memo_is_emptied_between_calls():
    """The results come to 160 MB."""
    searched = problem(LARGE.format(at_once=2), 1000)
    solution = solve(searched, engine="compiled", max_memory=60_000_000).unwrap()
    assert solution.states[1:] == tuple((n + 1, 4 * n + 1) for n in range(1000))


def test_a_memo_grows_for_one_call_but_not_past_max_memory():
    assert agrees(LARGE.format(at_once=70), 3, max_memory=60_000_000)
    result = solve(problem(LARGE.format(at_once=900), 3), engine="compiled", max_memory=60_000_000)
    assert result.reason == "max_memory"


def test_disk_has_a_memo_too(tmp_path):
    searched = problem("def answer(n): return fibonacci(80 + n)")
    assert census(searched, engine=Disk(tmp_path)).total == 7


def test_the_first_key_may_be_an_empty_tuple():
    @functools.cache
    def weight(items):
        return 1 + sum(weight(items[:place]) for place in range(len(items)))

    def moves(n):
        yield "on", n + weight(tuple(range(n % 5)))

    problem = Problem.from_functions(0, moves, lambda n: n > 40)
    assert outcome(problem, "compiled", max_depth=30) == outcome(problem, "python", max_depth=30)
