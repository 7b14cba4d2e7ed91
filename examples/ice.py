"""Sokoban on ice: a variant that adds a field and changes one rule.

A box that is pushed onto ice slides on, until it leaves the ice or meets a wall or another box.
The player keeps their footing. Sokoban's heuristic and pruning assume that a push moves a box one
cell, so searches leave them out for a class that overrides ``successors``.
"""

from collections.abc import Iterable, Iterator

from statesearch import solve
from statesearch.puzzles import Sokoban

State = tuple[int, tuple[int, ...]]

LEVEL = """
    #########
    #       #
    #@$    .#
    #  $    #
    #     . #
    #########
"""
POND = [(row, column) for row in (2, 3) for column in (4, 5, 6)]


class IcySokoban(Sokoban):
    def __init__(self, ice: Iterable[tuple[int, int]] = ()) -> None:
        self.ice = frozenset(row * self.grid.width + column for row, column in ice)

    def successors(self, state: State) -> Iterator[tuple[tuple[int, str], State]]:
        width = self.grid.width
        for (box, letter), _ in super().successors(state):
            step = (-width, width, -1, 1)["UDLR".index(letter)]
            others = [cell for cell in state[1] if cell != box]
            end = box + step
            while end in self.ice and self.grid.is_floor(end + step) and end + step not in others:
                end += step
            yield (box, letter), (box, tuple(sorted([*others, end])))


def main() -> None:
    for name, ice in ("dry", []), ("icy", POND):
        puzzle = IcySokoban.parse(LEVEL, fewest="pushes-then-steps", ice=ice)
        solution = solve(puzzle).unwrap()
        moves = puzzle.moves(solution)
        print(f"{name}: {solution.depth} pushes in {len(moves)} steps, {moves}")


if __name__ == "__main__":
    main()
