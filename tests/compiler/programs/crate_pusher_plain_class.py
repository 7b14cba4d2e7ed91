"""Push four crates onto their marks in a small warehouse."""

from statesearch import Problem

LEVEL = """\
########
#  .   #
# $ ## #
#  $  .#
#      #
## #$  #
#. @ $.#
########"""


class Point:
    __slots__ = ("x", "y")

    def __init__(self, x, y):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    def __eq__(self, other):
        if not isinstance(other, Point):
            return NotImplemented
        return self.x == other.x and self.y == other.y

    def __lt__(self, other):
        return (self.y, self.x) < (other.y, other.x)

    def __hash__(self):
        return hash((self.x, self.y))

    def distance(self, other):
        return abs(self.x - other.x) + abs(self.y - other.y)


class Layout:
    def __init__(self, player, crates):
        self.player = player
        self.crates = sorted(crates)

    def __eq__(self, other):
        return (
            isinstance(other, Layout)
            and self.player == other.player
            and self.crates == other.crates
        )

    def __hash__(self):
        return hash(self.player) ^ hash(tuple(self.crates))


class Warehouse(Problem):
    DIRECTIONS = {"n": Point(0, -1), "s": Point(0, 1), "w": Point(-1, 0), "e": Point(1, 0)}

    def __init__(self, text):
        find = lambda sym: [
            Point(x, y)
            for y, row in enumerate(text.split("\n"))
            for x, c in enumerate(row)
            if c == sym
        ]
        self.walls = set(find("#"))
        self.marks = find(".")
        self.start = Layout(find("@")[0], find("$"))

    def initial_state(self):
        return self.start

    def successors(self, state):
        for name, delta in self.DIRECTIONS.items():
            ahead = state.player + delta
            if ahead in self.walls:
                continue
            if ahead not in state.crates:
                yield name, Layout(ahead, state.crates)
            elif (beyond := ahead + delta) not in self.walls and beyond not in state.crates:
                yield (
                    name.upper(),
                    Layout(ahead, [beyond if c == ahead else c for c in state.crates]),
                )

    def heuristic(self, state):
        return sum(min(map(c.distance, self.marks)) for c in state.crates)

    def is_goal(self, state):
        return all(c in self.marks for c in state.crates)


def make():
    return Warehouse(LEVEL)


KIND = "solve"
EXPECTED = 23
