"""AoC 2022 day 19, every state (the puzzle wants a maximum): a nine-int tuple with min() caps."""

from statesearch import Problem


class Factory(Problem):
    def __init__(self, price, minutes):
        self.price, self.minutes = price, minutes
        self.most_ore = max(price[0], price[1], price[2], price[4])

    def initial_state(self):
        return 0, 0, 0, 0, 1, 0, 0, 0, self.minutes

    def capped(self, ore, clay, glass, geodes, a, b, c, d, t):
        p = self.price
        a, b, c = min(a, self.most_ore), min(b, p[3]), min(c, p[5])
        ore = min(ore, t * self.most_ore - a * (t - 1))
        clay = min(clay, t * p[3] - b * (t - 1))
        glass = min(glass, t * p[5] - c * (t - 1))
        return ore, clay, glass, geodes, a, b, c, d, t

    def successors(self, state):
        ore, clay, glass, geodes, a, b, c, d, t = state
        if not t:
            return
        p = self.price
        yield "wait", self.capped(ore + a, clay + b, glass + c, geodes + d, a, b, c, d, t - 1)
        if ore >= p[0]:
            yield (
                "ore",
                self.capped(ore + a - p[0], clay + b, glass + c, geodes + d, a + 1, b, c, d, t - 1),
            )
        if ore >= p[1]:
            yield (
                "clay",
                self.capped(ore + a - p[1], clay + b, glass + c, geodes + d, a, b + 1, c, d, t - 1),
            )
        if ore >= p[2] and clay >= p[3]:
            yield (
                "glass",
                self.capped(
                    ore + a - p[2], clay + b - p[3], glass + c, geodes + d, a, b, c + 1, d, t - 1
                ),
            )
        if ore >= p[4] and glass >= p[5]:
            yield (
                "geode",
                self.capped(
                    ore + a - p[4], clay + b, glass + c - p[5], geodes + d, a, b, c, d + 1, t - 1
                ),
            )

    def is_goal(self, state):
        return False


def make():
    return Factory([4, 2, 3, 14, 2, 7], 24)


KIND = "census"
EXPECTED = 313497
