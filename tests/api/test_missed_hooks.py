"""``check_problem`` finds the methods that look like hooks, but that no search calls."""

import pytest

from statesearch import Problem, check_problem
from statesearch._core import HOOKS
from statesearch.puzzles import Sokoban


class Plain:
    def initial_state(self):
        return 0

    def successors(self, n):
        return [("up", n + 1)] if n < 3 else []

    def is_goal(self, n):
        return n == 3


class Count(Plain, Problem):
    pass


def zero(self, *arguments):
    return 0


def messages(base, **members):
    findings = check_problem(type("Mine", (base,), members)())
    assert {finding.kind for finding in findings} <= {"hook"}
    return [finding.message for finding in findings]


@pytest.mark.parametrize("hook", HOOKS)
def test_near_misses_of_every_hook(hook):
    camel = hook[0] + hook.title().replace("_", "")[1:]
    swapped = hook[0] + hook[2] + hook[1] + hook[3:]
    names = {f"{hook}s", hook[:-1], hook.replace("_", ""), camel, swapped, f"get_{hook}"}
    for name in names - {hook}:
        [message] = messages(Count, **{name: zero})
        assert f"Mine has {name}()" in message
        assert f"name it {hook}." in message


@pytest.mark.parametrize("hook", HOOKS)
def test_every_hook_on_a_plain_object(hook):
    [message] = messages(Plain, **{hook: zero})
    assert f"{hook}()" in message
    assert "class Mine(Problem)" in message


def test_each_is_reported_and_the_walk_goes_on():
    members = {"step_costs": zero, "statekey": zero, "heuristic": lambda self, n: 9}
    findings = check_problem(type("Mine", (Count,), members)())
    assert [finding.kind for finding in findings] == ["hook", "hook", "heuristic"]


def test_a_misspelt_override():
    mine = type("Mine", (Sokoban,), {"heuristics": zero}).parse(["#####", "#@$.#", "#####"])
    assert [finding.kind for finding in check_problem(mine)] == ["hook"]


@pytest.mark.parametrize(
    "members",
    [
        {"heuristic": zero, "heuristics": zero, "heuristic2": zero},
        {"goal_state": lambda self: 3, "is_goal": lambda self, n: n == self.goal_state()},
        {"_heuristic": zero, "_step_cost": zero},
        {"step_costs": {"up": 1}, "goal_state": property(lambda self: 1 / 0)},
        dict.fromkeys(["renderer", "step_count", "is_goal_state", "cost", "state", "key"], zero),
    ],
)
def test_helpers_and_data_are_left_alone(members):
    assert messages(Count, **members) == []


@pytest.mark.parametrize("name", ["move_cost", "action_cost", "path_cost"])
def test_other_peoples_names_for_the_cost(name):
    [message] = messages(Count, **{name: zero})
    assert "name it step_cost." in message
