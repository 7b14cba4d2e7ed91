"""Searches of millions of states, each through the plain call in a process of its own.

``ROWS="german knapsack"`` runs only those named, and ``ROUNDS`` gives medians of more than one run.
Each search first runs once untimed, to warm the cache. One that takes two minutes is stopped.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Iterable
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import rumur
from large_calls import SCALED
from measure import SHARED, Trial, baseline, compare, note, report
from processes import Unavailable, call, empty_cache, source_folder

THREADS = 2
ROUNDS = int(os.environ.get("ROUNDS", "1"))
COUNTS = "german", "two_phase", "blocks", "connect4", "filter", "hike"
MOST_BYTES = dict.fromkeys(COUNTS, 32) | {"fifteen": 40, "freecell": 120}


class Run(NamedTuple):
    seconds: float
    peak: int
    """The most bytes that the process had resident."""
    states: int
    answer: object
    limit: str | None
    """The one that stopped the search, if any did."""


class Peer(NamedTuple):
    label: str
    trial: Trial
    goal: str


_cache = functools.cache(empty_cache)


def _call(function: str, *arguments: object) -> Any:
    return call(function, *arguments, cache=_cache(), script="large_calls.py")


@functools.cache
def _warm_up(name: str, threads: int) -> Run:
    _call("loaded_bytes", name)
    return Run(**_call("plain_call", name, threads))


def _run(name: str, threads: int = THREADS) -> Run:
    """With a warm cache. A search that a limit stops is not run twice."""
    first = _warm_up(name, threads)
    return first if first.limit else Run(**_call("plain_call", name, threads))


def _trial(name: str, threads: int = THREADS) -> Trial:
    def trial() -> tuple[float, object]:
        run = _run(name, threads)
        return run.seconds, run.answer

    return trial


def _peer(name: str) -> Peer | None:
    match name:
        case "german":
            return Peer("rumur / statesearch", rumur.german(5, THREADS), "6 or more")
        case "two_phase" | "blocks":
            goal = "1.5 or more" if name == "blocks" else "1 or more"
            return Peer("models.cpp / statesearch", baseline(name, 9, program="models"), goal)
        case "freecell":
            return Peer(f"1 thread / {THREADS}", _trial(name, 1), "1.5 or more")
    return None


def _row(name: str) -> float:
    """Print a case's figures, and those beside its peer. Gives its peak bytes a state."""
    try:
        peer = _peer(name)
    except Unavailable as reason:
        peer = None
        print(f"{name}: its peer is skipped. {reason}")
    runs, pairs = [], []
    for _ in range(ROUNDS):
        runs.append(run := _run(name))
        if peer and not run.limit:
            seconds, answer = peer.trial()
            if answer != run.answer:
                sys.exit(f"{name}: the answers differ: {answer} and {run.answer}")
            pairs.append((seconds, run.seconds))
    loaded = _call("loaded_bytes", name)
    size = median((each.peak - loaded) / each.states for each in runs)
    seconds = median(each.seconds for each in runs)
    details = f"{run.states / seconds:12,.0f} states a second: {run.states:,} in {seconds:.2f} s"
    details += f", stopped by {run.limit}" if run.limit else ""
    goal = f"{MOST_BYTES[name]} or less" if name in MOST_BYTES else ""
    note(f"{name}: peak bytes a state", size, goal, details)
    if peer and pairs:
        report(f"{name}: {peer.label}", pairs, "s", peer.goal)
    return size


def _chosen(names: Iterable[str]) -> list[str]:
    known, named = [*MOST_BYTES, "knapsack", *SCALED], os.environ.get("ROWS", "").split()
    if unknown := set(named) - set(known):
        sys.exit(f"No row is called {', '.join(unknown)}. Choose from: {', '.join(known)}.")
    return [name for name in names if name in (named or known)]


def large() -> None:
    """Six counts and two A* searches, some beside a peer, and the price of dominance.

    *Peak bytes a state* is the process's peak resident memory, less that of a process once it has
    the problem and its machine code is loaded, over the states. The whole call is timed.
    """
    has_korf = (SHARED / "korf100.json").is_file()
    sizes = {name: _row(name) for name in _chosen(MOST_BYTES) if has_korf or name != "fifteen"}
    if sizes.keys() >= set(COUNTS):
        mean = geometric_mean(sizes[name] for name in COUNTS)
        note("The six counts: peak bytes a state, geometric mean", mean, "20 or less")
    if _chosen(["knapsack"]):
        pair = _trial("knapsack"), _trial("plain_knapsack")
        compare("knapsack: with dominance / without", *pair, max(ROUNDS, 5), goal="2 or less")


def scaled() -> None:
    """The figures of ``large`` for five more programs, with other kinds of state.

    With ``SOURCE_FOLDER``, they are those of another checkout.
    """
    names = _chosen(SCALED)
    print(f"The library in {source_folder()}")
    for name in names:
        _row(name)
