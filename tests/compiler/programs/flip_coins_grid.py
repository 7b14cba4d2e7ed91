"""Turn a grid of coins all tails, where each flip also flips the coin's neighbours."""

import random

from statesearch import Problem


class Solution(Problem):
    def __init__(self, mat):
        self.mat = mat
        self.m, self.n = len(mat), len(mat[0])

    def initial_state(self):
        return self.mat

    def successors(self, mat):
        m, n = self.m, self.n

        def flip(i, j):
            res = [row[:] for row in mat]
            for x, y in (i, j), (i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1):
                if 0 <= x < m and 0 <= y < n:
                    res[x][y] ^= 1
            return res

        ans = []
        for i in range(m):
            for j in range(n):
                ans.append(((i, j), flip(i, j)))
        return ans

    def is_goal(self, mat):
        return not any(map(any, mat))

    def heuristic(self, mat):
        return (sum(map(sum, mat)) + 4) // 5

    def state_key(self, mat):
        return tuple(map(tuple, mat))


def make():
    r = random.Random(3)
    return Solution([[r.randint(0, 1) for _ in range(6)] for _ in range(3)])


KIND = "solve"
EXPECTED = 7
