"""The properties of ``verify``, beside naive answers on small random graphs."""

import random
from collections import Counter

import pytest
from random_protocols import Model, trace

from statesearch import Counterexample, Disk, Stopped, Verified, verify

IN_MEMORY = ["python", "compiled", "auto"]
UNFAIR = {"weak_fairness": None, "strong_fairness": None}


def options(model, seed):
    asked = {"starts": model.starts}
    asked |= {"weak_fairness": model.weak} if seed & 4 else {}
    asked |= {"strong_fairness": model.strong} if seed & 8 else {}
    return asked | ({"constraint": model.is_inside} if seed & 16 else {})


def assert_is_a_fair_run_without_q(model, run, first, asked):
    model.assert_replays(run)
    assert all(map(asked.get("constraint", lambda state: True), run.states))
    assert not any(map(model.q, run.states[first:]))
    if (start := run.loop_start) is None:
        assert not list(model.successors(run.states[-1]))
    else:
        assert first <= start < len(run.actions)
        assert run.states[start] == run.states[-1]
        assert model.is_fair(run.states[start:], run.actions[start:], asked)


@pytest.mark.parametrize("engine", IN_MEMORY)
@pytest.mark.parametrize("argument", ["eventually", "leads_to"])
def test_liveness_agrees_with_trying_every_loop(argument, engine):
    outcomes = Counter()
    for seed in range(1200):
        model = Model(seed)
        asked = options(model, seed)
        counted = model.depths(model.starts, asked.get("constraint", lambda state: True))
        roots = model.starts if argument == "eventually" else list(filter(model.p, counted))
        asked[argument] = {"q": model.q if argument == "eventually" else (model.p, model.q)}
        result = verify(model, engine=engine, **asked)
        assert type(result) is (Counterexample if model.can_avoid_q(roots, asked) else Verified)
        assert trace(result) == trace(verify(model, engine="python", **asked))
        limit = {("max_depth", "max_states")[seed % 2]: seed % 5}
        bounded = verify(model, engine=engine, **asked, **limit)
        assert type(bounded) in (type(result), Stopped)
        if result:
            assert argument == "eventually" or result.stats.states == len(counted)
            outcomes[
                "by fairness" if model.can_avoid_q(roots, {**asked, **UNFAIR}) else "holds"
            ] += 1
            continue
        outcomes["ends" if result.loop_start is None else "loops"] += 1
        for run in result, bounded:
            if isinstance(run, Stopped):
                assert run.lower_bound <= len(result.actions)
                continue
            last_q = max((n for n, x in enumerate(run.states) if model.q(x)), default=-1)
            owed = [n for n, x in enumerate(run.states) if n > last_q and model.p(x)]
            assert_is_a_fair_run_without_q(
                model, run, 0 if argument == "eventually" else owed[0], asked
            )
    assert len(outcomes) == 4
    assert min(outcomes.values()) >= 20


def breaches(model, asked):
    """The length of a shortest counterexample to each property of safety that has one."""
    counted = model.depths(model.starts, asked.get("constraint", lambda state: True))
    found = [("safe", 0) for start in model.starts if not model.is_safe(start)]
    for state, depth in counted.items():
        moves = list(model.successors(state))
        found += [("deadlock", depth)] * (not moves and not model.is_goal(state))
        found += [("safe", depth + 1) for _, child in moves if not model.is_safe(child)]
        found += [("sound", depth + 1) for action, _ in moves if not model.is_sound[action]]
    names = {*asked.get("invariants", ()), *asked.get("steps", ())}
    names |= {"deadlock"} if asked.get("deadlock") else set()
    return {name: depth for name, depth in sorted(found, reverse=True) if name in names}, counted


def safety(model, seed):
    asked = {"starts": model.starts, "steps": {"sound": model.is_sound_step}}
    if seed & 4:
        asked |= {"invariants": {"safe": model.is_safe}, "deadlock": True}
    return asked | ({"constraint": model.is_inside} if seed & 8 else {})


@pytest.mark.parametrize("where", [*IN_MEMORY, "disk"])
def test_safety_within_a_constraint(where, tmp_path, no_fsync):
    names = set()
    for seed in range(48 if where == "disk" else 600):
        model = Model(seed)
        asked = safety(model, seed)
        broken, counted = breaches(model, asked)
        if seed & 16:
            asked["reachable"] = {"q": model.q, "p": model.p}
        engine = Disk(tmp_path / str(seed)) if where == "disk" else where
        most = seed % 3
        bounded = verify(model, engine=engine, max_depth=most, **asked)
        result = verify(model, engine=engine, **asked)
        names.add(getattr(result, "name", None))
        if where != "disk":
            assert trace(result) == trace(verify(model, engine="python", **asked))
        if broken:
            model.assert_replays(result)
            assert len(result.actions) == broken[result.name]
            assert len(result.actions) - (result.name == "sound") <= min(broken.values())
            assert result.name != "sound" or not model.is_sound[result.actions[-1]]
            if min(broken.values()) <= most:
                assert len(bounded.actions) == broken[bounded.name] <= most
            else:
                assert bounded.lower_bound <= min(broken.values())
            continue
        met = {*model.starts, *(child for x in counted for _, child in model.successors(x))}
        missed = [x for x, holds in asked.get("reachable", {}).items() if not any(map(holds, met))]
        assert type(bounded) in (type(result), Stopped)
        if missed:
            assert (result.name, result.states, result.actions) == (missed[0], (), ())
        else:
            assert (type(result), result.stats.states) == (Verified, len(counted))
    assert names >= {None, "safe", "sound", "q"}
    assert where == "disk" or "deadlock" in names


@pytest.mark.parametrize("engine", IN_MEMORY)
def test_coverage_counts_the_moves_out_of_counted_states(engine):
    for seed in range(200):
        model = Model(seed)
        asked = options(model, seed & 16)
        counted = model.depths(model.starts, asked.get("constraint", lambda state: True))
        labels = Counter(model.weak(x) for state in counted for x, _ in model.successors(state))
        result = verify(model, coverage=model.weak, engine=engine, **asked)
        assert (dict(result.coverage), result.stats.states) == (dict(labels), len(counted))


@pytest.mark.parametrize("engine", IN_MEMORY)
def test_properties_that_share_a_search_answer_as_they_do_alone(engine):
    passes = 0
    for seed in range(500):
        model = Model(seed)
        every = {
            "invariants": {"safe": model.is_safe},
            "eventually": {"q": model.q, "p": model.p},
            "leads_to": {"p to q": (model.p, model.q), "q to p": (model.q, model.p)},
            "reachable": {"goal": model.is_goal},
        }
        chosen = dict(list(every.items())[random.Random(seed).randrange(2) :: 1 + seed % 2])
        given = options(model, seed | 12)
        alone = {
            name: verify(model, engine="python", **{argument: {name: each}}, **given)
            for argument, named in chosen.items()
            for name, each in named.items()
        }
        result = verify(model, engine=engine, coverage=model.strong, **chosen, **given)
        assert bool(result) == all(alone.values())
        assert result or not alone[result.name]
        passes += bool(result)
    assert passes >= 20
