"""Problems written as a Python programmer would write them, with no compiler in mind."""

import enum
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, permutations
from typing import NamedTuple

import attrs
import numpy as np

from statesearch import Problem


@attrs.frozen
class Jugs(Problem[tuple[int, int], str]):
    small: int
    large: int
    target: int

    def initial_state(self) -> tuple[int, int]:
        return 0, 0

    def successors(self, state: tuple[int, int]) -> Iterator[tuple[str, tuple[int, int]]]:
        a, b = state
        yield "fill small", (self.small, b)
        yield "empty large", (a, 0)
        poured = min(a, self.large - b)
        yield "pour", (a - poured, b + poured)

    def is_goal(self, state: tuple[int, int]) -> bool:
        return state[1] == self.target


DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class SlidingTiles(Problem):
    def __init__(self, rows, columns, start=None):
        self.rows = rows
        self.columns = columns
        self.goal = tuple(range(rows * columns))
        self.start = start or self.goal

    def initial_state(self):
        return self.start

    def successors(self, state):
        blank = state.index(0)
        row, column = divmod(blank, self.columns)
        for name, (dr, dc) in DIRECTIONS.items():
            r, c = row + dr, column + dc
            if 0 <= r < self.rows and 0 <= c < self.columns:
                tiles = list(state)
                other = r * self.columns + c
                tiles[blank], tiles[other] = tiles[other], tiles[blank]
                yield name, tuple(tiles)

    def is_goal(self, state):
        return state == self.goal


@attrs.frozen
class Pancakes(Problem):
    stack: tuple[int, ...]

    def initial_state(self):
        return self.stack

    def successors(self, state):
        for count in range(2, len(state) + 1):
            yield count, state[:count][::-1] + state[count:]

    def is_goal(self, state):
        return all(size == place for place, size in enumerate(state))


@dataclass
class Permutations(Problem):
    start: tuple[int, ...]
    moves: dict[str, list[int]] = field(
        default_factory=lambda: {
            "left ring": [1, 2, 3, 0, 4, 5, 6],
            "right ring": [0, 1, 2, 4, 5, 6, 3],
            "ends": [6, 1, 2, 3, 4, 5, 0],
        }
    )

    def initial_state(self):
        return self.start

    def successors(self, state):
        return [(name, tuple(state[i] for i in move)) for name, move in self.moves.items()]

    def is_goal(self, state):
        return list(state) == sorted(state)


@dataclass(frozen=True)
class HanoiStacks(Problem):
    """A state holds each peg's discs, from the bottom up."""

    discs: int
    pegs: int = 3

    def initial_state(self):
        return (tuple(range(self.discs, 0, -1)),) + ((),) * (self.pegs - 1)

    def successors(self, state):
        for source, target in permutations(range(len(state)), 2):
            if not state[source]:
                continue
            disc = state[source][-1]
            if state[target] and state[target][-1] < disc:
                continue
            pegs = list(state)
            pegs[source] = pegs[source][:-1]
            pegs[target] += (disc,)
            yield f"{source} to {target}", tuple(pegs)

    def is_goal(self, state):
        return len(state[-1]) == self.discs


@dataclass(frozen=True)
class HanoiPegs(Problem):
    """A state holds each disc's peg, smallest disc first."""

    discs: int
    pegs: int = 4

    def initial_state(self):
        return (0,) * self.discs

    def top(self, state, peg):
        return state.index(peg) if peg in state else None

    def successors(self, state):
        tops = [self.top(state, peg) for peg in range(self.pegs)]
        for source, disc in enumerate(tops):
            if disc is None:
                continue
            for target, under in enumerate(tops):
                if under is None or under > disc:
                    yield (source, target), (*state[:disc], target, *state[disc + 1 :])

    def is_goal(self, state):
        return state.count(self.pegs - 1) == self.discs


@attrs.frozen
class Car:
    name: str
    lane: int
    length: int
    horizontal: bool

    def cells(self, position):
        for along in range(position, position + self.length):
            yield (self.lane, along) if self.horizontal else (along, self.lane)


@attrs.frozen
class RushHour(Problem):
    cars: tuple[Car, ...]
    positions: tuple[int, ...]
    size: int = 6

    def initial_state(self):
        return self.positions

    def successors(self, state):
        for index, car in enumerate(self.cars):
            occupied = set()
            for other, (other_car, position) in enumerate(zip(self.cars, state, strict=True)):
                if other != index:
                    occupied.update(other_car.cells(position))
            for step in (-1, 1):
                position = state[index] + step
                while 0 <= position <= self.size - car.length:
                    if any(cell in occupied for cell in car.cells(position)):
                        break
                    moved = (*state[:index], position, *state[index + 1 :])
                    yield f"{car.name}{position - state[index]:+d}", moved
                    position += step

    def is_goal(self, state):
        return state[0] + self.cars[0].length == self.size


class LightsOut(Problem):
    def __init__(self, lights):
        self.lights = tuple(tuple(light == "*" for light in row) for row in lights)

    def initial_state(self):
        return self.lights

    def successors(self, state):
        for r in range(len(state)):
            for c in range(len(state[0])):
                yield (r, c), self.press(state, r, c)

    @staticmethod
    def press(state, r, c):
        return tuple(
            tuple(on != (abs(i - r) + abs(j - c) <= 1) for j, on in enumerate(row))
            for i, row in enumerate(state)
        )

    def is_goal(self, state):
        return not any(any(row) for row in state)


class Bank(enum.Enum):
    NEAR = "near"
    FAR = "far"

    @property
    def opposite(self):
        return Bank.FAR if self is Bank.NEAR else Bank.NEAR


class Shore(NamedTuple):
    farmer: Bank
    wolf: Bank
    goat: Bank
    cabbage: Bank

    def is_safe(self):
        return self.farmer == self.goat or self.goat not in (self.wolf, self.cabbage)


class RiverCrossing(Problem):
    def initial_state(self):
        return Shore(*[Bank.NEAR] * 4)

    def successors(self, state):
        there = state.farmer.opposite
        alone = state._replace(farmer=there)
        options = [("alone", alone)]
        if state.wolf is state.farmer:
            options.append(("wolf", alone._replace(wolf=there)))
        if state.goat is state.farmer:
            options.append(("goat", alone._replace(goat=there)))
        if state.cabbage is state.farmer:
            options.append(("cabbage", alone._replace(cabbage=there)))
        return [(cargo, after) for cargo, after in options if after.is_safe()]

    def is_goal(self, state):
        return all(bank is Bank.FAR for bank in state)


LEAPS = [(dx, dy) for dx in (-2, -1, 1, 2) for dy in (-2, -1, 1, 2) if abs(dx) != abs(dy)]


@attrs.frozen
class Square:
    x: int
    y: int

    def __add__(self, leap):
        return Square(self.x + leap[0], self.y + leap[1])


@attrs.frozen
class Knight(Problem):
    """The board is centred on the origin, so coordinates go below zero."""

    reach: int
    goal: Square
    holes: frozenset[Square] = frozenset()

    def initial_state(self):
        return Square(0, 0)

    def successors(self, state):
        for leap in LEAPS:
            square = state + leap
            if max(abs(square.x), abs(square.y)) <= self.reach and square not in self.holes:
                yield leap, square

    def is_goal(self, state):
        return state == self.goal


class KeyMaze(Problem):
    def __init__(self, rows):
        self.rows = rows
        self.keys = sum(char.islower() for row in rows for char in row)

    @property
    def every_key(self):
        return (1 << self.keys) - 1

    def initial_state(self):
        return next((r, row.index("@"), 0) for r, row in enumerate(self.rows) if "@" in row)

    def successors(self, state):
        r, c, keys = state
        for name, (dr, dc) in DIRECTIONS.items():
            nr, nc = r + dr, c + dc
            if not (0 <= nr < len(self.rows) and 0 <= nc < len(self.rows[nr])):
                continue
            char = self.rows[nr][nc]
            if char == "#" or (char in "ABCDEF" and not keys >> (ord(char) - ord("A")) & 1):
                continue
            if char.islower():
                yield name, (nr, nc, keys | 1 << "abcdef".index(char))
            else:
                yield name, (nr, nc, keys)

    def is_goal(self, state):
        return state[2] == self.every_key


@dataclass(frozen=True)
class Processes:
    at: tuple[str, str] = ("idle", "idle")
    wants: tuple[bool, bool] = (False, False)
    turn: int = 0


def with_item(items, index, value):
    return tuple(value if i == index else item for i, item in enumerate(items))


class Peterson(Problem):
    """The goal is a state with both processes in the critical section."""

    def initial_state(self):
        return Processes()

    def successors(self, state):
        for me in (0, 1):
            yield from self.steps(state, me)

    def steps(self, state, me):
        def go(label, **unused):
            return replace(state, at=with_item(state.at, me, label))

        match state.at[me]:
            case "idle":
                yield (me, "want"), replace(go("want"), wants=with_item(state.wants, me, True))
            case "want":
                yield (me, "defer"), replace(go("wait"), turn=self.favoured(me))
            case "wait":
                if not state.wants[1 - me] or state.turn == me:
                    yield (me, "enter"), go("critical")
            case _:
                yield (me, "leave"), replace(go("idle"), wants=with_item(state.wants, me, False))

    def favoured(self, me):
        return 1 - me

    def is_goal(self, state):
        return state.at == ("critical", "critical")


class SelfishPeterson(Peterson):
    def favoured(self, me):
        return 1 - super().favoured(me)


class PegSolitaire(Problem):
    """On a triangle."""

    def __init__(self, side):
        holes = [(r, c) for r in range(side) for c in range(r + 1)]
        lines = [
            [holes.index((r + n * dr, c + n * dc)) for n in range(3)]
            for r, c in holes
            for dr, dc in ((0, 1), (1, 0), (1, 1))
            if (r + 2 * dr, c + 2 * dc) in holes
        ]
        self.jumps = np.array(lines + [line[::-1] for line in lines])
        self.holes = len(holes)

    def initial_state(self):
        return (0,) + (1,) * (self.holes - 1)

    def successors(self, state):
        if sum(state) == 1:
            return
        for source, over, target in self.jumps:
            if state[source] and state[over] and not state[target]:
                board = list(state)
                board[source] = board[over] = 0
                board[target] = 1
                yield (source, target), tuple(board)

    def is_goal(self, state):
        return sum(state) == 1


@attrs.frozen
class Bridge(Problem):
    """People cross two at a time. Those of equal weight are interchangeable."""

    weights: tuple[int, ...]
    most: int

    def initial_state(self):
        return (False,) * len(self.weights), False

    def successors(self, state):
        sides, torch = state
        here = [person for person, side in enumerate(sides) if side == torch]
        for party in [(person,) for person in here] + list(combinations(here, 2)):
            if sum(self.weights[person] for person in party) <= self.most:
                moved = tuple(side ^ (person in party) for person, side in enumerate(sides))
                yield party, (moved, not torch)

    def is_goal(self, state):
        return all(state[0])

    def state_key(self, state):
        sides, torch = state
        return tuple(sorted(zip(self.weights, sides, strict=True))), torch


TRAFFIC = {
    Car("X", 2, 2, True): 0,
    Car("A", 2, 3, False): 1,
    Car("B", 4, 2, True): 1,
    Car("C", 3, 2, False): 3,
    Car("D", 5, 3, False): 0,
    Car("E", 5, 3, True): 2,
    Car("F", 0, 2, True): 2,
    Car("G", 4, 2, False): 1,
}

PROBLEMS = {
    "jugs": Jugs(3, 5, 4),
    "sliding tiles": SlidingTiles(2, 4, (7, 6, 5, 4, 3, 2, 1, 0)),
    "pancakes": Pancakes((3, 6, 0, 5, 1, 4, 2)),
    "permutations": Permutations((6, 4, 5, 3, 0, 2, 1)),
    "hanoi stacks": HanoiStacks(6),
    "hanoi pegs": HanoiPegs(6),
    "rush hour": RushHour(tuple(TRAFFIC), tuple(TRAFFIC.values())),
    "lights out": LightsOut(["*.*", ".*.", "**."]),
    "river crossing": RiverCrossing(),
    "knight": Knight(9, Square(-9, 8), frozenset({Square(-1, 2), Square(-2, 1)})),
    "key maze": KeyMaze(["@..a#.c", "###A#B#", "b......"]),
    "peterson": Peterson(),
    "selfish peterson": SelfishPeterson(),
    "peg solitaire": PegSolitaire(5),
    "bridge": Bridge((1, 1, 2, 2, 3, 3), 4),
}
