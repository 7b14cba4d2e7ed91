"""CS188 corners: (position, list of corners seen), a wall object with __getitem__, float vectors and int(), an expansion counter."""

import random

from statesearch import Problem


class Walls:
    def __init__(self, data):
        self.data = data

    def __getitem__(self, x):
        return self.data[x]


class Compass:
    UNIT = {"North": (0, 1), "South": (0, -1), "East": (1, 0), "West": (-1, 0)}

    @staticmethod
    def vector(way, speed=1.0):
        dx, dy = Compass.UNIT[way]
        return dx * speed, dy * speed


class Corners(Problem):
    def __init__(self, walls, start, corners):
        self.walls, self.start, self.corners = walls, start, corners
        self.expansions = 0

    def initial_state(self):
        return self.start, []

    def successors(self, state):
        out = []
        for way in ["North", "South", "East", "West"]:
            dx, dy = Compass.vector(way)
            x, y = int(state[0][0] + dx), int(state[0][1] + dy)
            if not self.walls[x][y]:
                done = list(state[1])
                if (x, y) in self.corners and (x, y) not in done:
                    done.append((x, y))
                out.append((way, ((x, y), done)))
        self.expansions += 1
        return out

    def state_key(self, state):
        return state[0], tuple(state[1])

    def is_goal(self, state):
        return len(state[1]) == 4


def make():
    rng, n = random.Random(188), 60
    data = [
        [
            x in (0, n - 1)
            or y in (0, n - 1)
            or (min(x, n - 1 - x) + min(y, n - 1 - y) > 6 and rng.random() < 0.2)
            for y in range(n)
        ]
        for x in range(n)
    ]
    data[30][30] = False
    return Corners(Walls(data), (30, 30), ((1, 1), (1, n - 2), (n - 2, 1), (n - 2, n - 2)))


KIND = "solve"
EXPECTED = 261
