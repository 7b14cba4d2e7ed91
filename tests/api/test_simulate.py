"""``simulate``: its walks are real, and the same wherever they run."""

import math
from collections import Counter

import pytest
from protocol_models import Philosophers, TwoPhase
from random_protocols import Model, trace

from statesearch import (
    CompileError,
    Counterexample,
    Disk,
    Problem,
    SearchError,
    Stopped,
    simulate,
    verify,
)

WAYS = [{"engine": "compiled", "threads": 1}, {"engine": "compiled", "threads": 3}, {}]


def outcome(result):
    stats = result.stats
    return trace(result), stats.states, stats.expanded, stats.depth, getattr(result, "reason", "")


def test_walks_on_random_graphs():
    names = Counter()
    for seed in range(300):
        model = Model(seed)
        asked = {"invariants": {"safe": model.is_safe}, "deadlock": True, "starts": model.starts}
        asked |= {"steps": {"sound": model.is_sound_step}} if seed & 4 else {}
        asked |= {"constraint": model.is_inside} if seed & 8 else {}
        plan = {"walks": 200, "max_depth": 20, "seed": seed}
        result = simulate(model, engine="python", **asked, **plan)
        assert type(result) is (Stopped if verify(model, **asked) else Counterexample)
        names[getattr(result, "name", None) or result.reason] += 1
        for limit in {}, {"max_states": seed % 40}, {"max_depth": seed % 3}:
            expected = outcome(simulate(model, engine="python", **asked, **plan | limit))
            assert outcome(simulate(model, **asked, **plan | limit, **WAYS[seed % 3])) == expected
        if isinstance(result, Stopped):
            continue
        model.assert_replays(result)
        last, before = result.states[-1], result.states[: -1 if result.name == "sound" else None]
        assert len(set(before)) == len(before)
        assert all(map(asked.get("constraint", model.is_safe), result.states[:-1]))
        if result.name == "sound":
            assert not model.is_sound[result.actions[-1]]
        elif result.name == "safe":
            assert not model.is_safe(last)
        else:
            assert (model.is_goal(last), list(model.successors(last))) == (False, [])
    assert names.keys() == {"safe", "sound", "deadlock", "walks"}


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_a_seed_gives_one_result_on_a_protocol(way):
    model, found = TwoPhase(4, hasty=True), set()
    for seed in 0, 1, -1, 2**70:
        asked = {"invariants": {"consistent": model.is_consistent}, "seed": seed, "max_depth": 40}
        result = simulate(model, **asked, **way)
        assert outcome(result) == outcome(simulate(model, engine="python", **asked))
        assert not model.is_consistent(result.states[-1])
        found.add(result.actions)
    assert len(found) == 4


def test_the_philosophers_deadlock(engine):
    assert simulate(Philosophers(6), deadlock=True, engine=engine).states[-1] == (1,) * 6


def fan(width):
    return Problem.from_functions(-1, lambda n: [(k, k) for k in range(width * (n < 0))], bool)


def test_each_move_is_as_likely():
    asked = {"invariants": {"at home": lambda n: n < 0}, "engine": "python"}
    ends = Counter(simulate(fan(5), seed=seed, **asked).states[-1] for seed in range(1000))
    assert sorted(ends) == [0, 1, 2, 3, 4]
    assert all(150 < count < 250 for count in ends.values())


def test_a_state_may_have_more_moves_than_machine_code_has_room_for():
    for seed in range(4):
        asked = {"invariants": {"at home": lambda n: n < 0}, "seed": seed}
        compiled, plain = (
            simulate(fan(200_000), engine=x, **asked) for x in ("compiled", "python")
        )
        assert compiled.states == plain.states


def line(moves=lambda n: [("up", n + 1)], **hooks):
    return Problem.from_functions(0, moves, lambda n: False, **hooks)


NATURAL = {"invariants": {"natural": lambda n: n >= 0}}


def test_a_walk_has_max_depth_moves(engine):
    asked = {"invariants": {"small": lambda n: n < 5}, "engine": engine, "walks": 3}
    stopped = simulate(line(), max_depth=4, **asked)
    assert (stopped.reason, stopped.lower_bound, bool(stopped)) == ("walks", 0, False)
    assert (stopped.stats.states, stopped.stats.expanded, stopped.stats.depth) == (15, 12, 4)
    assert simulate(line(), max_depth=5, **asked).states == (0, 1, 2, 3, 4, 5)


@pytest.mark.parametrize("endless", [{"walks": None}, {"max_depth": None}], ids=str)
@pytest.mark.parametrize("limit", [{"timeout": 0.05}, {"max_states": 5000}], ids=str)
def test_limits_end_endless_walks(endless, limit, engine):
    ring, reports = line(lambda n: [("up", (n + 1) % 7)]), []
    result = simulate(ring, engine=engine, progress=reports.append, **NATURAL, **endless, **limit)
    assert (result.reason, reports[-1]) == (*limit, result.stats)


def test_values_may_outgrow_their_first_ranges(engine):
    growing = line(lambda n: [("double", 2 * n + 1), ("add", n + 1)])
    asked = {"invariants": {"small": lambda n: n < 2**40}}
    expected = simulate(growing, engine="python", **asked)
    assert outcome(simulate(growing, engine=engine, **asked)) == outcome(expected)


def test_a_closed_move_is_never_taken(engine):
    model = line(
        lambda n: [("up", n + 1), ("down", -1)],
        step_cost=lambda n, action, child: math.inf if action == "down" else 1,
    )
    assert simulate(model, walks=20, max_depth=20, engine=engine, **NATURAL).reason == "walks"


def test_an_exception_comes_with_its_walk(engine):
    def moves(n):
        assert n < 3, "too far"
        return [("up", n + 1), ("stay", n)]

    with pytest.raises(AssertionError, match="too far") as caught:
        simulate(line(moves), engine=engine, **NATURAL)
    assert caught.value.__notes__[-1].splitlines()[::4] == [
        "A run of 3 steps leads to that state:",
        "Step 3: up  2 -> 3",
    ]


class Bag(Problem):
    def initial_state(self):
        return frozenset({3, 8, 17, 64})

    def successors(self, state):
        for item in state:
            yield item, state - {item}

    def is_goal(self, state):
        return False


def test_moves_in_the_order_of_a_set_give_the_same_walk_or_are_refused():
    expected = simulate(Bag(), deadlock=True, engine="python")
    assert simulate(Bag(), deadlock=True).actions == expected.actions
    with pytest.raises(CompileError, match="sorted"):
        simulate(Bag(), deadlock=True, engine="compiled")


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "nothing to check"),
        ({"constraint": bool}, "nothing to check"),
        ({"deadlock": True, "seed": "a"}, "seed must be an int"),
        ({"deadlock": True, "seed": 0.5}, "seed must be an int"),
        *(({"deadlock": True, "walks": x}, "walks") for x in (-1, 2.5, "many")),
        ({"steps": {"a": lambda n: n}}, "a state, an action and the next state"),
    ],
)
def test_bad_arguments(asked, message):
    with pytest.raises(ValueError, match=message):
        simulate(line(), **asked)


def test_it_is_refused_on_disk(tmp_path):
    with pytest.raises(SearchError, match="simulate"):
        simulate(line(), deadlock=True, engine=Disk(tmp_path / "unmade"))
    assert not list(tmp_path.iterdir())
