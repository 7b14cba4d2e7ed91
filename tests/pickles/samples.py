"""One of each thing that a user can pickle.

``0.1.0.pickle`` holds what that release made of them, and is never made again.
"""

import io

from statesearch import (
    Disk,
    Grid,
    Problem,
    SearchError,
    census,
    check_problem,
    shortest_solutions,
    solve,
)
from statesearch.puzzles import MarbleTilt, PushBox, Sokoban, read_levels
from statesearch.reachability import BitFlood, CutVertices, FloodFill

LEVEL = "#######|#-----#|#@$-$.#|#--.--#|#######"


def steps(n):
    return [("one", n + 1), ("two", n + 2)] if n < 5 else []


def is_three(n):
    return n == 3


def too_high(n):
    return 9


class Corners(Sokoban):
    """Other rules: any box on a goal will do."""

    def is_goal(self, state):
        return any(box in (19, 24) for box in state[1])


def raised(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except SearchError as error:
        return error
    raise AssertionError(f"{call} raised nothing")


def used(puzzle):
    """A puzzle with whatever a search leaves in it."""
    solve(puzzle, engine="python")
    return puzzle


def samples():
    count, box = Problem.from_functions(0, steps, is_three), PushBox.parse("S.B.T")
    walkers = BitFlood, CutVertices, FloodFill
    slc = "<SokobanLevels><Level><L>#####</L><L>#@$$.#</L><L>######</L></Level></SokobanLevels>"
    return {
        "results": [
            solve(count),
            solve(count, starts=[4]),
            solve(count, max_depth=1),
            census(count),
        ],
        "shortest": shortest_solutions(count),
        "findings": check_problem(Problem.from_functions(0, steps, is_three, heuristic=too_high)),
        "errors": [
            raised(solve, object()),
            raised(solve(count, max_depth=1).unwrap),
            raised(Grid.parse, ["..", "."]),
            raised(Grid.parse, 7),
            raised(Sokoban.parse(LEVEL).replay, "l"),
            raised(solve, count, engine=Disk("/searches"), strategy="astar"),
        ],
        "values": [Grid.parse(["a.#", "..b"]), Disk("/searches"), box.svg(solve(box))],
        "problems": [
            count,
            *(PushBox.parse(["....", "S.B.", "#..T"], walker) for walker in walkers),
            MarbleTilt.parse(["R..", "B#O"]),
            Sokoban.parse(LEVEL),
            used(Sokoban.parse(LEVEL)),
            used(Corners.parse(LEVEL)),
        ],
        "walkers": [walker(Grid.parse(["..#..", "....."])) for walker in walkers],
        "levels": [
            *read_levels(io.StringIO(f"; First\n{LEVEL}\nAuthor: Ada")),
            *read_levels(io.StringIO(slc)),
        ],
    }
