"""``evaluate`` beside the recursion that people write, and ``maximize`` beside costs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from measure import case, compare, timed

from statesearch import Problem, evaluate, shortest_solutions, solve


def _beside_recursion(problem: Any, function: Callable[..., object], goal: str) -> None:
    start, by_recursion = problem.initial_state(), case("questions").by_recursion
    evaluate(problem, function, engine="compiled")
    peer = timed(lambda: by_recursion(problem, function))
    ours = timed(lambda: evaluate(problem, function).unwrap()[start])
    compare(f"{problem}: recursion / evaluate", peer, ours, 3, goal=goal)


def _knapsack() -> None:
    class Greatest(case("knapsack").Knapsack):
        def step_cost(self, state: tuple[int, int], action: str, after: tuple[int, int]) -> int:
            return self.items[state[0]][1] if action == "take" else 0

        def heuristic(self, state: tuple[int, int]) -> int:
            i, room = state
            if i == len(self.items):
                return 0
            weight, value = self.items[i]
            return min(self.value_from[i], room * value // weight)

    with_costs, greatest = case("knapsack").Knapsack(), Greatest()
    solve(with_costs, engine="compiled")
    assert solve(greatest, maximize=True, engine="compiled").unwrap().cost == greatest.by_table()
    peer = timed(lambda: with_costs.value_from[0] - solve(with_costs).unwrap().cost)
    ours = timed(lambda: solve(greatest, maximize=True).unwrap().cost)
    compare("knapsack: with costs / maximize", peer, ours, 11, goal="1 or more")


def _counting() -> None:
    def moves(at: tuple[int, int]) -> list[tuple[str, tuple[int, int]]]:
        x, y = at
        return [("east", (x + 1, y))] * (x < 700) + [("south", (x, y + 1))] * (y < 700)

    grid = Problem.from_functions((0, 0), moves, lambda at: at == (700, 700))
    shortest_solutions(grid, engine="compiled")
    peer = timed(lambda: shortest_solutions(grid, engine="python").unwrap().count)
    ours = timed(lambda: shortest_solutions(grid).unwrap().count)
    compare("Counting paths over a 700x700 grid: Python / plain call", peer, ours, 3)


def values() -> None:
    questions = case("questions")
    dice, queens, game = questions.Dice(50), questions.Queens(13), questions.ConnectFour(5, 4)
    _beside_recursion(dice, dice.wins, "5 or more")
    _beside_recursion(queens, queens.count, "15 or more")
    _beside_recursion(game, game.outcome, "15 or more")
    _knapsack()
    _counting()
