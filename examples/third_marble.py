"""MarbleTilt with a third marble: a variant with a field and a longer state.

The green marble rolls like the others and gets in their way. Like blue, it must not fall.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from statesearch import solve
from statesearch.puzzles import MarbleTilt

FALLEN = -1
BOARD = """
    #######
    #R...B#
    #.#...#
    #...O.#
    #.#...#
    #######
"""


@dataclass(frozen=True, eq=False)
class ThreeMarbles(MarbleTilt):
    green: tuple[int, int]

    def initial_state(self) -> tuple[int, int, int]:
        row, column = self.green
        return *super().initial_state(), row * self.grid.width + column

    def successors(self, state: tuple[int, int, int]) -> Iterator[tuple[str, tuple[int, int, int]]]:
        width = self.grid.width
        for letter, step in ("U", -width), ("D", width), ("L", -1), ("R", 1):
            cells = list(state)
            # The marble in front rolls first.
            for _, marble in sorted([(-step * cell, n) for n, cell in enumerate(state)]):
                cells[marble] = self.roll(cells[marble], step, cells)
            red, blue, green = cells
            if FALLEN not in (blue, green) and (red, blue, green) != state:
                yield letter, (red, blue, green)

    def roll(self, cell: int, step: int, marbles: list[int]) -> int:
        while cell + step in self.grid.neighbours(cell) and cell + step not in marbles:
            cell += step
            if cell == self.hole:
                return FALLEN
        return cell


def main() -> None:
    puzzles = {"two": MarbleTilt.parse(BOARD), "three": ThreeMarbles.parse(BOARD, green=(1, 2))}
    for name, puzzle in puzzles.items():
        solution = solve(puzzle).unwrap()
        print(f"{name} marbles: {solution.depth} tilts, {puzzle.moves(solution)}")


if __name__ == "__main__":
    main()
