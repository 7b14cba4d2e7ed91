"""Plan a van's round, where each customer must be reached within a time window.

The short round is proved best at once. The long one has wide windows, so a proof is out of reach,
and the anytime search gives the best round that it has found, with a bound on what could be saved.

Run it as `python deliveries.py [seconds]`.
"""

import math
import random
import sys
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from statesearch import Problem, Solution, Stats, Stopped, solve

State = tuple[frozenset[int], int, int]
"""The customers left, where the van is, and the time. The depot is place 0."""


@dataclass
class Round(Problem[State, int]):
    """Drive for as few minutes as possible. A van that comes early waits."""

    minutes: list[list[int]]
    windows: list[tuple[int, int]]

    def __post_init__(self) -> None:
        self.quickest_in = [
            min(row[to] for place, row in enumerate(self.minutes) if place != to)
            for to in range(len(self.minutes))
        ]

    def initial_state(self) -> State:
        return frozenset(range(1, len(self.windows))), 0, 0

    def successors(self, state: State) -> Iterator[tuple[int, State]]:
        left, here, clock = state
        if not left and here != 0:
            yield 0, (left, 0, clock + self.minutes[here][0])
        for to in left:
            arrival = max(clock + self.minutes[here][to], self.windows[to][0])
            # No detour is quicker than the direct road, so a customer out of reach stays so.
            if all(arrival + self.minutes[to][x] <= self.windows[x][1] for x in left):
                yield to, (left - {to}, to, arrival)

    def is_goal(self, state: State) -> bool:
        return not state[0] and state[1] == 0

    def step_cost(self, state: State, to: int, after: State) -> int:
        return self.minutes[state[1]][to]

    def heuristic(self, state: State) -> int:
        if self.is_goal(state):
            return 0
        return self.quickest_in[0] + sum(self.quickest_in[place] for place in state[0])

    def search_dominance(self, state: State) -> tuple[Hashable, tuple[int]]:
        """With the same customers left, and in the same place, it never hurts to be earlier."""
        left, here, clock = state
        return (left, here), (clock,)


def random_round(customers: int, slack: int) -> Round:
    """Customers at random, with windows about the times at which one aimless round calls."""
    rng = random.Random(customers)
    places = [(50 * rng.random(), 50 * rng.random()) for _ in range(customers + 1)]
    minutes = [[math.ceil(math.dist(a, b)) for b in places] for a in places]
    windows, clock = [(0, 0)], 0
    for before, place in pairwise(range(customers + 1)):
        clock += minutes[before][place]
        windows.append((clock - int(slack * rng.random()), clock + int(slack * rng.random())))
    return Round(minutes, windows)


def plan(problem: Round, seconds: float) -> None:
    shown = set[float | None]([None])

    def show(stats: Stats) -> None:
        if stats.best_cost not in shown:
            shown.add(stats.best_cost)
            print(f"  {stats.seconds:4.1f} s: a round of {stats.best_cost} minutes")

    print(f"{len(problem.windows) - 1} customers")
    match solve(problem, strategy="anytime", timeout=seconds, progress=show):
        case Solution() as best:
            print(f"  {best.cost} minutes, proved best:", *best.actions)
        case Stopped(best=Solution() as best, lower_bound=bound):
            print(f"  {best.cost} minutes, and none is under {bound}:", *best.actions)
        case Stopped():
            print("  No round was found in time.")
        case _:
            print("  No round keeps every window.")


def main(seconds: str = "5") -> None:
    plan(random_round(8, slack=100), float(seconds))
    plan(random_round(40, slack=500), float(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
