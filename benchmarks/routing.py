"""Routing with time windows, beside DIDPPy. ``cases/tours.py`` has the problem for each."""

from __future__ import annotations

import sys
import time
from statistics import geometric_mean
from typing import Any, NamedTuple

from measure import case, note
from processes import Unavailable, shared

from statesearch import solve

SECONDS, THREADS = 5, 2


class Outcome(NamedTuple):
    seconds: float
    cost: float | None
    is_proved: bool

    def __str__(self) -> str:
        return f"{self.cost or '-':>4}{' ' if self.is_proved else '?'}{self.seconds:6.2f} s"


def ours(tour: Any, **options: Any) -> Outcome:
    began = time.perf_counter()
    result = solve(tour, timeout=SECONDS, threads=THREADS, **options)
    best = result or getattr(result, "best", None)
    return Outcome(time.perf_counter() - began, best and best.cost, bool(result))


def theirs(solver: Any, model: Any, **options: Any) -> Outcome:
    began = time.perf_counter()
    result = solver(model, quiet=True, time_limit=SECONDS, **options).search()
    return Outcome(time.perf_counter() - began, result.cost, result.is_optimal)


def _speedup(label: str, pairs: list[tuple[Outcome, Outcome]], goal: str) -> None:
    pairs = [(peer, own) for peer, own in pairs if peer.is_proved]
    ratios = [peer.seconds / own.seconds for peer, own in pairs]
    missed = sum(not own.is_proved for _, own in pairs)
    details = f"({min(ratios):.2f} to {max(ratios):.2f}) {len(pairs)} instances, {missed} unproved"
    note(label, geometric_mean(ratios), goal, details)


def routing() -> None:
    try:
        import didppy
    except ImportError:
        raise Unavailable("It needs DIDPPy, from the dependency group bench.") from None
    tours, paths = case("tours"), sorted(shared("tsptw").glob("*.txt"))
    for strategy in "astar", "anytime":  # This does any compiling.
        solve(tours.Tour(*tours.read(paths[0])), engine="compiled", strategy=strategy)
    exact, anytime = [], []
    print(f"{'A ? marks no proof':20}{'CAASDy':>13}{'A*':>15}{'CABS':>15}{'anytime':>15}")
    for path in paths:
        tour, model = tours.Tour(*tours.read(path)), tours.peer_model(*tours.read(path))
        exact.append((theirs(didppy.CAASDy, model), ours(tour)))
        anytime.append(
            (theirs(didppy.CABS, model, threads=THREADS), ours(tour, strategy="anytime"))
        )
        row = *exact[-1], *anytime[-1]
        print(f"{path.stem:20}" + "  ".join(map(str, row)), flush=True)
        least = min((each.cost for each in row if each.cost is not None), default=None)
        if any(each.is_proved and each.cost != least for each in row):
            sys.exit(f"{path.name}: the proved costs differ.")
    _speedup("Time windows, to a proof: CAASDy / A*", exact, "3 or more")
    _speedup("Time windows, to a proof: CABS / anytime", anytime, "2 or more")
    rest = [(peer.cost, own.cost) for peer, own in anytime if peer.cost and not peer.is_proved]
    if rest:
        ratios = [(own or float("inf")) / peer for peer, own in rest]
        cheaper, dearer = sum(x < 1 for x in ratios), sum(x > 1 for x in ratios)
        details = f"{len(rest)} instances, {cheaper} cheaper, {dearer} dearer"
        label = f"Time windows, cost after {SECONDS} s: anytime / CABS"
        note(label, geometric_mean(ratios), "1 or less", details)
