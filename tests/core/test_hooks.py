"""The hooks that are about a search's arguments and the other hooks."""

import pytest

from statesearch import Problem, census, distances, explore, layers, shortest_solutions, solve


class Count(Problem):
    def __init__(self, *ignored):
        self.ignored = ignored

    def initial_state(self):
        return 0

    def successors(self, n):
        return [("up", n + 1)] if n < 5 else []

    def is_goal(self, n):
        return n == 5

    def search_successors(self, n):
        return []

    def search_check_start(self, n):
        if n not in range(1, 6):
            raise ValueError(f"{n} is out of range")

    def search_ignored_hooks(self):
        return self.ignored


@pytest.mark.parametrize("call", [solve, census, layers, distances, shortest_solutions, explore])
def test_every_call_has_each_start_checked(call):
    with pytest.raises(ValueError, match="9 is out of range"):
        call(Count(), starts=[1, 9])


def test_the_initial_state_is_not_checked():
    assert census(Count()).total == 6


def test_from_functions_takes_the_check():
    count = Count()
    rules = 0, count.successors, count.is_goal
    problem = Problem.from_functions(*rules, search_check_start=count.search_check_start)
    assert solve(problem, starts=[3]).depth == 2
    with pytest.raises(ValueError, match="out of range"):
        solve(problem, starts=[9])


def test_an_ignored_hook_is_not_used():
    assert not solve(Count())
    assert solve(Count("search_successors")).depth == 5
    assert census(Count("search_check_start"), starts=[9]).total == 1
