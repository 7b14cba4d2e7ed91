"""AIMA 8-puzzle: a tuple, actions as a list of strings with remove(), a local dict of offsets, misplaced tiles by sum(zip)."""

from statesearch import Problem


class Eight(Problem):
    def __init__(self, first, last=(1, 2, 3, 4, 5, 6, 7, 8, 0)):
        self.first, self.last = first, last

    def initial_state(self):
        return self.first

    def actions(self, tiles):
        allowed, gap = ["UP", "DOWN", "LEFT", "RIGHT"], tiles.index(0)
        if gap < 3:
            allowed.remove("UP")
        if gap > 5:
            allowed.remove("DOWN")
        if gap % 3 == 0:
            allowed.remove("LEFT")
        if gap % 3 == 2:
            allowed.remove("RIGHT")
        return allowed

    def result(self, tiles, action):
        offsets = {"UP": -3, "DOWN": 3, "LEFT": -1, "RIGHT": 1}
        gap, after = tiles.index(0), list(tiles)
        other = gap + offsets[action]
        after[gap], after[other] = after[other], after[gap]
        return tuple(after)

    def successors(self, tiles):
        return [(action, self.result(tiles, action)) for action in self.actions(tiles)]

    def heuristic(self, tiles):
        return sum(have != want for have, want in zip(tiles, self.last) if have)

    def is_goal(self, tiles):
        return tiles == self.last


def make():
    return Eight((8, 6, 7, 2, 5, 4, 3, 0, 1))


KIND = "solve"
EXPECTED = 31
