"""Keeping the whole graph, beside only counting it."""

from __future__ import annotations

import gc
import time

import psutil
from measure import compare, note, timed
from problems import Hanoi

from statesearch import census, explore


def graphs() -> None:
    problem = Hanoi(11)
    for call in census, explore:
        call(problem, max_depth=2, engine="compiled")

    def backward() -> tuple[float, object]:
        graph, began = explore(problem, engine="compiled"), time.perf_counter()
        size = len(graph.to_goal) + len(graph.dead_ends)
        return time.perf_counter() - began, size

    explored = timed(lambda: len(explore(problem, engine="compiled")))
    counted = timed(lambda: census(problem, engine="compiled").total)
    compare("Hanoi, 11 discs: explore / census", explored, counted, goal="6 or less")
    compare("Hanoi, 11 discs: to_goal and dead_ends / explore", backward, explored, 3)
    gc.collect()
    before = psutil.Process().memory_info().rss
    graph = explore(problem, engine="compiled")
    held = psutil.Process().memory_info().rss - before - 4 * graph.edge_count
    note("Hanoi, 11 discs: bytes a state, besides 4 an edge", held / len(graph))
