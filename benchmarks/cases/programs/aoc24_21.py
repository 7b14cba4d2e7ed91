"""AoC 2024-21, the chain of keypads by brute force: recursion, @cache, dicts of keys."""

from functools import cache

from statesearch import Problem

SIZE = 6
NUMPAD = {
    ch: (r, c)
    for r, row in enumerate(["789", "456", "123", " 0A"])
    for c, ch in enumerate(row)
    if ch != " "
}
DIRPAD = {
    ch: (r, c) for r, row in enumerate([" ^A", "<v>"]) for c, ch in enumerate(row) if ch != " "
}
DELTA = {"^": (-1, 0), "v": (1, 0), "<": (0, -1), ">": (0, 1)}


@cache
def move(key, button, numeric):
    pad = NUMPAD if numeric else DIRPAD
    r, c = pad[key]
    dr, dc = DELTA[button]
    for other, where in pad.items():
        if where == (r + dr, c + dc):
            return other
    return None


def press(arms, button):
    """The arms after a press, and what is typed on the door; None if a robot panics."""
    if not arms:
        return (), button
    first, *rest = arms
    if button != "A":
        key = move(first, button, not rest)
        if key is None:
            return None
        return (key, *rest), ""
    result = press(tuple(rest), first)
    if result is None:
        return None
    return (first,) + result[0], result[1]


class Keypads(Problem):
    def __init__(self, code, robots):
        self.code, self.robots = code, robots

    def initial_state(self):
        return ("A",) * (self.robots + 1), ""

    def successors(self, state):
        arms, typed = state
        for button in "<>^vA":
            if (result := press(arms, button)) is not None:
                new_arms, out = result
                if self.code.startswith(typed + out):
                    yield button, (new_arms, typed + out)

    def is_goal(self, state):
        return state[1] == self.code


def make():
    return Keypads("379A", SIZE)


KIND = "solve"
EXPECTED = 2360
