"""Design a Rush Hour puzzle: is its solution unique, and which start is the hardest?"""

from collections.abc import Iterator
from typing import NamedTuple

from statesearch import Problem, check_problem, explore, shortest_solutions

SIZE = 6
BOARD = """
    AA.ED.
    B..ED.
    B..XXH
    BJ.GKH
    CJ.GKH
    CIIIFF
"""

Positions = tuple[int, ...]
"""How far along its lane each car stands. The first car is X, which must reach the right edge."""


class Car(NamedTuple):
    name: str
    length: int
    origin: int
    """The first cell of its lane."""
    stride: int

    def cells(self, position: int) -> range:
        first = self.origin + position * self.stride
        return range(first, first + self.length * self.stride, self.stride)


class RushHour(Problem[Positions, str]):
    def __init__(self, board: str) -> None:
        text = "".join(board.split())
        self.cars: list[Car] = []
        self.start: Positions = ()
        for name in ["X", *sorted(set(text) - {"X", "."})]:
            row, column = divmod(first := text.index(name), SIZE)
            stride, position = (1, column) if text[first + 1] == name else (SIZE, row)
            self.cars.append(Car(name, text.count(name), first - position * stride, stride))
            self.start += (position,)

    def initial_state(self) -> Positions:
        return self.start

    def successors(self, state: Positions) -> Iterator[tuple[str, Positions]]:
        masks = [
            sum(1 << c for c in car.cells(at)) for car, at in zip(self.cars, state, strict=True)
        ]
        for index, car in enumerate(self.cars):
            others = sum(masks) - masks[index]
            for step in -1, 1:
                position = state[index] + step
                while 0 <= position <= SIZE - car.length:
                    if any(others >> cell & 1 for cell in car.cells(position)):
                        break
                    moved = (*state[:index], position, *state[index + 1 :])
                    yield f"{car.name}{position - state[index]:+d}", moved
                    position += step

    def is_goal(self, state: Positions) -> bool:
        return state[0] + self.cars[0].length == SIZE

    def is_reversible(self) -> bool:
        return True

    def picture(self, state: Positions) -> str:
        cells = ["."] * SIZE**2
        for car, position in zip(self.cars, state, strict=True):
            for cell in car.cells(position):
                cells[cell] = car.name
        return "\n".join("".join(cells[row * SIZE : (row + 1) * SIZE]) for row in range(SIZE))


def describe(puzzle: RushHour, start: Positions) -> None:
    ways = shortest_solutions(puzzle, starts=[start]).unwrap()
    verdict = "unique" if ways.count == 1 else f"one of {ways.count:,}"
    print(puzzle.picture(start))
    print(f"{ways.depth} moves, {verdict}: {' '.join(next(iter(ways)).actions)}\n")


def main() -> None:
    puzzle = RushHour(BOARD)
    for finding in check_problem(puzzle, max_states=200):
        print(finding)
    describe(puzzle, puzzle.start)

    # Every position that these cars can reach is a possible start. Measure them all at once.
    to_go = explore(puzzle).to_goal
    hardest, _ = max(to_go.items(), key=lambda item: item[1])
    print(f"The hardest of {len(to_go):,} starts:")
    describe(puzzle, hardest)


if __name__ == "__main__":
    main()
