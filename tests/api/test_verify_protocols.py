"""Fairness, constraints and traces, on protocols whose answers are known."""

import enum
import os
import signal
from time import perf_counter
from typing import NamedTuple

import pytest
from protocol_models import LamportMutex, Spinlock, TwoPhase

from statesearch import Disk, Problem, ProblemError, SearchError, Stopped, verify
from statesearch._engines.native.algorithms.breadth_first import search
from statesearch._graphs import LassoFinder

SERVED = {"served": (lambda state: state[0] == 1, lambda state: state[0] == 2)}


def worker(action):
    return action[0]


def test_lamports_mutex_has_the_published_counts():
    """Those of MCLamportMutex in tlaplus/Examples, whose total counts the start and each move."""
    result = verify(
        LamportMutex(3),
        invariants={"mutex": lambda sites: sum(site.is_inside for site in sites) <= 1},
        constraint=lambda sites: all(site.clock <= 6 for site in sites),
        coverage=lambda action: action[0],
        engine="compiled",
    )
    assert (result.stats.states, result.stats.depth + 1) == (724_274, 61)
    assert 1 + sum(result.coverage.values()) == 2_729_079
    assert set(result.coverage) == {"ask", "enter", "leave", "req", "ack", "rel"}


def test_a_spinlock_starves_unless_fairness_is_strong(engine):
    assert verify(Spinlock(3), leads_to=SERVED, strong_fairness=worker, engine=engine)
    run = verify(Spinlock(2), leads_to=SERVED, weak_fairness=worker, engine=engine)
    assert str(run).splitlines() == [
        "'served' fails: what holds after step 1 never leads to what it should.",
        "Start                (0, 0)",
        "Step 1: (0, 'ask')   [0]: 0 -> 1",
        "Loop:",
        "Step 2: (1, 'ask')   [1]: 0 -> 1",
        "Step 3: (1, 'take')  [1]: 1 -> 2",
        "Step 4: (1, 'free')  [1]: 2 -> 0",
        "Steps 2 to 4 repeat for ever. That is fair:",
        "  Group 0 cannot move after step 3.",
        "  Group 1 moves in step 2.",
    ]


def test_only_fairness_keeps_mirror_images_apart(engine):
    busy = {"busy": (lambda state: 1 in state, lambda state: 2 in state)}
    assert verify(Spinlock(3), leads_to=busy, engine=engine).stats.states == 7
    fair = verify(Spinlock(3), leads_to=busy, weak_fairness=worker, engine=engine)
    assert fair.stats.states == 20


class Light(enum.Enum):
    RED, GREEN = 1, 2


class Crossing(NamedTuple):
    north_and_south: tuple[Light, ...] = (Light.RED,) * 3
    east_and_west: Light = Light.RED
    cars_that_wait: frozenset[str] = frozenset()


def test_a_large_state_is_laid_out_and_an_enum_is_its_name():
    def moves(state):
        return [(Light.GREEN, state._replace(east_and_west=Light.GREEN))]

    problem = Problem.from_functions(Crossing(), moves, lambda state: False)
    run = verify(problem, steps={"still": lambda before, action, after: before == after})
    assert str(run).splitlines()[:5] == [
        "Step 1 breaks 'still'.",
        "Start          north_and_south: (RED, RED, RED)",
        "               east_and_west: RED",
        "               cars_that_wait: frozenset()",
        "Step 1: GREEN  east_and_west: RED -> GREEN",
    ]


def test_a_search_that_has_forgotten_its_paths_still_gives_the_trace(monkeypatch):
    monkeypatch.setattr(search, "_DEAR_LOG", 0)
    monkeypatch.setattr(search, "_SMALL_LOG", 0)
    model = TwoPhase(5, hasty=True)
    asked = {"invariants": {"consistent": model.is_consistent}}
    ours, reference = (verify(model, engine=each, **asked) for each in ("compiled", "python"))
    assert (str(ours), ours.stats.states) == (str(reference), reference.stats.states)


def ring(size):
    return Problem.from_functions(0, lambda n: [("on", (n + 1) % size)], lambda n: False)


def before_the_cycle_search(monkeypatch, event):
    find = LassoFinder.find
    monkeypatch.setattr(LassoFinder, "find", lambda finder: (event(), find(finder))[1])


def test_a_stop_in_the_cycle_search_is_no_pass(engine, monkeypatch):
    is_seeking = []
    before_the_cycle_search(monkeypatch, lambda: is_seeking.append(True))
    monkeypatch.setattr(
        "statesearch._core.limits.perf_counter", lambda: perf_counter() + 1e6 * len(is_seeking)
    )
    asked = {"leads_to": {"home": (lambda n: n == 1, lambda n: n == 0)}}
    result = verify(ring(20_000), timeout=1000, engine=engine, **asked)
    assert (type(result), result.reason, result.stats.states) == (Stopped, "timeout", 20_000)


@pytest.mark.skipif(os.name == "nt", reason="a process cannot send itself Ctrl-C there")
def test_ctrl_c_in_the_cycle_search_reaches_the_caller(engine, monkeypatch):
    before_the_cycle_search(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        verify(ring(20_000), eventually={"never": lambda n: n < 0}, engine=engine)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"leads_to": {"a": bool}}, "must be a pair of predicates"),
        ({"leads_to": (bool, bool)}, "leads_to must map"),
        ({"leads_to": {"a": (bool, 1)}}, r"leads_to\['a'\]\[1\] must be a function"),
        ({"steps": {"a": lambda state: True}}, r"steps\['a'\] must be a function"),
        ({"reachable": bool}, "reachable must map"),
        ({"deadlock": True, "constraint": {"a": bool}}, "constraint must be a function"),
        ({"leads_to": SERVED, "weak_fairness": True}, "a function of an action"),
        ({"leads_to": SERVED, "strong_fairness": ["take"]}, "a function of an action"),
        ({"coverage": True}, "a function of an action"),
        ({"constraint": bool, "weak_fairness": worker}, "nothing to verify"),
    ],
)
def test_bad_arguments(asked, message):
    with pytest.raises(ValueError, match=message):
        verify(Spinlock(2), **asked)


@pytest.mark.parametrize("argument", ["weak_fairness", "strong_fairness", "coverage"])
def test_a_group_must_be_hashable(argument, engine):
    with pytest.raises(ProblemError, match=f"{argument} gave .* hashable"):
        verify(Spinlock(2), leads_to=SERVED, engine=engine, **{argument: lambda x: [x[0]]})


@pytest.mark.parametrize(
    "asked",
    [
        {"leads_to": SERVED},
        {"weak_fairness": worker},
        {"strong_fairness": worker},
        {"coverage": str},
    ],
    ids=lambda asked: next(iter(asked)),
)
def test_what_needs_the_whole_graph_is_refused_on_disk(asked, tmp_path):
    with pytest.raises(SearchError, match=f"{next(iter(asked))} needs engine="):
        verify(Spinlock(2), deadlock=True, engine=Disk(tmp_path / "unmade"), **asked)
    assert not list(tmp_path.iterdir())


def deliveries(in_flight):
    for message in in_flight:
        yield message, in_flight - {message}


@pytest.mark.parametrize(
    "asked",
    [
        {"coverage": lambda message: message},
        {"reachable": {"empty": lambda in_flight: not in_flight}},
        {"eventually": {"empty": lambda in_flight: not in_flight}},
        {"leads_to": {"arrives": (lambda x: 9 in x, lambda x: 9 not in x)}},
    ],
)
def test_a_loop_over_a_set_of_messages_compiles(asked):
    network = Problem.from_functions(frozenset({1, 2, 9, 17}), deliveries, lambda state: False)
    result = verify(network, engine="compiled", **asked)
    assert (bool(result), result.coverage) == (True, verify(network, **asked).coverage)


TICKS = Problem.from_functions(0, lambda n: [("tick", n + 1)] if n < 6 else [], lambda n: False)


def fails_at_three(n):
    return 10 // (3 - n) > 99


@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize(
    "asked",
    [
        {"reachable": {"odd": fails_at_three}},
        {"deadlock": True, "constraint": lambda n: not fails_at_three(n)},
        {"invariants": {"odd": lambda n: not fails_at_three(n)}, "constraint": lambda n: n < 3},
    ],
)
def test_the_run_in_a_note_ends_where_the_predicate_raised(asked, engine):
    with pytest.raises(ZeroDivisionError) as caught:
        verify(TICKS, engine=engine, **asked)
    assert caught.value.__notes__[-1].endswith("Step 3: tick  2 -> 3")


def test_a_predicate_given_for_fairness_is_pointed_out(caplog):
    over = {"over": lambda n: n == 6}
    assert verify(TICKS, eventually=over, weak_fairness=lambda action: 0)
    assert not caplog.text
    assert verify(TICKS, eventually=over, weak_fairness=lambda action: action == "tock")
    assert "Give None" in caplog.text
    with pytest.raises(ProblemError, match=r"weak_fairness gave .*a generator"):
        verify(TICKS, eventually=over, weak_fairness=lambda action: (x for x in action))
