"""A dict that only remembers results compiles as a cache. One that does more is refused."""

import textwrap

import pytest
from helpers import define

from statesearch import CompileError, Disk, Problem, census, layers, solve

SOURCE = """
from statesearch import Problem

TABLE, BLANKS = {{}}, dict.fromkeys(range(9))

class Walk(Problem):
    def __init__(self):
        self.memo, self.calls = {{0: 5}}, 3

    def initial_state(self):
        return 1

    def successors(self, n):
        for step in 1, 2:
            yield step, (n + self.f(n % 40, step)) % 211

    def is_goal(self, n):
        return False

    def f(self, n, step):
{}
"""
MEMOS = {
    "test and store": """
        if n not in self.memo:
            total = 0
            for k in range(n):
                if k == 30:
                    break
                total += k * self.calls
            self.memo[n] = total
        return self.memo[n] + step""",
    "a global, with a tuple for a key": """
        key = n, step
        if key not in TABLE:
            TABLE[key] = {k: k * step for k in range(n + 1)}
        return TABLE[key][n] + len(TABLE[key])""",
    "an early return, with recursion": """
        if (n, step) in TABLE:
            return TABLE[n, step]
        if n < 2:
            return step
        result = (self.f(n - 1, step) + self.f(n - 2, step)) % 1009
        TABLE[n, step] = result
        return result""",
    "several stores": """
        if n in self.memo:
            return self.memo[n]
        if n % 2:
            self.memo[n] = n * 3
            return self.memo[n]
        self.memo[n] = half = self.f(n // 2, 0) + 1
        return half""",
    "get, then store": """
        found = self.memo.get(n)
        if found is None:
            found = self.memo[n] = n * n
        return found + step""",
    "get, then return": """
        found = TABLE.get(n)
        if found is not None:
            return found
        found = [k for k in range(n + 1)][-1]
        TABLE[n] = found
        return found""",
    "blanks to be filled": """
        found = BLANKS.get(n)
        if found is None:
            found = BLANKS[n] = n + 2
        return found""",
    "one that the call makes": """
        own = Walk()
        if n not in own.memo:
            own.memo[n] = step
        return own.memo[n] + len(own.memo)""",
}
NOT_MEMOS = {
    "a value that the key does not decide": """
        if n not in self.memo:
            self.memo[n] = n * step
        return self.memo[n]""",
    "a set of what was seen": """
        if n in TABLE:
            return 0
        TABLE[n] = 1
        return 1""",
    "a record that is never read": """
        if n not in TABLE:
            TABLE[n] = n
        return n""",
    "numbers in order of arrival": """
        if n not in TABLE:
            TABLE[n] = len(TABLE)
        return TABLE[n]""",
    "a size that is read": """
        if n not in TABLE:
            TABLE[n] = n
        return TABLE[n] + len(TABLE)""",
    "another key that is read": """
        if n not in TABLE:
            TABLE[n] = n
        return TABLE.get(n + 1, 3)""",
    "two that share a dict": """
        if n not in TABLE:
            TABLE[n] = n
        if step not in TABLE:
            TABLE[step] = step * 9
        return TABLE[step] + TABLE[n]""",
    "a variable that tells a miss": """
        was_new = 0
        if n not in TABLE:
            was_new = 1
            TABLE[n] = n
        return TABLE[n] + was_new""",
    "another value than is returned": """
        if n in TABLE:
            return TABLE[n]
        TABLE[n] = n
        return n + 1""",
    "a key that changes": """
        if n not in TABLE:
            TABLE[n] = n
        n = 0 if 0 in TABLE else n
        return TABLE[n]""",
    "a list that tells a miss": """
        misses = [0]
        if n not in TABLE:
            misses.append(1)
            TABLE[n] = n
        return TABLE[n] + len(misses)""",
}


def walk(body):
    return define(SOURCE.format(textwrap.indent(textwrap.dedent(body).strip(), " " * 8)))["Walk"]()


@pytest.mark.parametrize("name", MEMOS)
def test_a_memo_gives_pythons_result_whether_it_is_empty_or_not(name):
    expected = census(walk(MEMOS[name]), engine="python").sizes
    problem = walk(MEMOS[name])
    assert census(problem, engine="compiled").sizes == expected
    census(problem, engine="python", max_states=15)
    assert census(problem, engine="compiled").sizes == expected


@pytest.mark.parametrize("name", NOT_MEMOS)
def test_a_dict_that_does_more_is_a_side_effect(name):
    with pytest.raises(CompileError, match="side effects"):
        census(walk(NOT_MEMOS[name]), engine="compiled")


def test_calls_that_watch_the_data_keep_a_memo_in_python(tmp_path):
    body = MEMOS["get, then store"]
    with pytest.raises(CompileError, match="side effects"):
        list(layers(walk(body), engine="compiled"))
    expected = census(walk(body), engine="python").sizes
    assert tuple(map(len, layers(walk(body)))) == expected
    assert census(walk(body), engine=Disk(tmp_path)).sizes == expected


class Squares(Problem):
    def __init__(self, alias):
        self.memo = {0: 0}
        self.alias = alias(self.memo)

    def square(self, n):
        if n not in self.memo:
            self.memo[n] = n * n
        return self.memo[n]

    def initial_state(self):
        return 0

    def successors(self, n):
        yield self.square(n), (n + 1) % 9

    def is_goal(self, n):
        return len(self.alias[0]) > 5


@pytest.mark.parametrize("alias", [lambda d: [d], lambda d: {0: d}, lambda d: [d.keys()]])
def test_a_memo_that_the_data_also_holds_is_refused(alias):
    assert not solve(Squares(lambda d: alias(dict(d))), engine="compiled")
    with pytest.raises(CompileError, match="also used elsewhere"):
        solve(Squares(alias), engine="compiled")
