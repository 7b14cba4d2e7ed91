"""Collect every key in a cellar where each door needs its own key."""

import random
from collections import deque

from statesearch import Problem


def generate(seed, size=31, nkeys=16):
    rng = random.Random(seed)
    rows = [["#"] * size for _ in range(size)]
    mid = size // 2
    rows[mid][mid] = "@"
    todo, carved = [(mid, mid)], []
    while todo:
        r, c = here = rng.choice(todo)
        options = [
            (r + dr, c + dc)
            for dr, dc in ((0, 2), (2, 0), (0, -2), (-2, 0))
            if 0 < r + dr < size and 0 < c + dc < size and rows[r + dr][c + dc] == "#"
        ]
        if not options:
            todo.remove(here)
            continue
        nr, nc = rng.choice(options)
        rows[nr][nc] = rows[(r + nr) // 2][(c + nc) // 2] = "."
        todo.append((nr, nc))
        carved.append(((nr, nc), ((r + nr) // 2, (c + nc) // 2)))
    # a door is always dug later than its key, so the cellar can be finished
    for letter, i in zip(
        "abcdefghijklmnopqrstuvwxyz", sorted(rng.sample(range(len(carved) - 20), nkeys))
    ):
        r, c = carved[i][0]
        rows[r][c] = letter
        r, c = rng.choice(carved[i + 1 : i + 20])[1]
        rows[r][c] = letter.upper()
    return "\n".join("".join(row) for row in rows)


def routes_from(grid, start):
    found = {}
    seen = {start}
    queue = deque([(start, 0, frozenset())])
    while queue:
        pos, dist, needs = queue.popleft()
        ch = grid[pos]
        if ch.islower() and dist:
            found[ch] = (dist, needs)
        if ch.isalpha():
            needs = needs | {ch.lower()}
        for d in (1, -1, 1j, -1j):
            if pos + d in grid and pos + d not in seen:
                seen.add(pos + d)
                queue.append((pos + d, dist + 1, needs))
    return found


class Cellar(Problem):
    def __init__(self, text):
        grid = {
            complex(x, y): ch
            for y, line in enumerate(text.splitlines())
            for x, ch in enumerate(line)
            if ch != "#"
        }
        self.all_keys = {ch for ch in grid.values() if ch.islower()}
        self.routes = {
            ch: routes_from(grid, pos) for pos, ch in grid.items() if ch == "@" or ch.islower()
        }

    def initial_state(self):
        return "@", frozenset()

    def successors(self, state):
        at, held = state
        for key, (_, needs) in self.routes[at].items():
            if key not in held and needs <= held:
                yield key, (key, held | {key})

    def step_cost(self, state, action, next_state):
        return self.routes[state[0]][action][0]

    def is_goal(self, state):
        return state[1] == self.all_keys


def make():
    return Cellar(generate(11))


KIND = "solve"
EXPECTED = 230
