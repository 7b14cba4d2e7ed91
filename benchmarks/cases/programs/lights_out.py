"""Lights Out by BFS: the state is a NumPy array, keyed by tobytes()."""

import numpy as np

from statesearch import Problem

SIZE = 7


class LightsOut(Problem):
    def __init__(self, board):
        self.board = board
        self.masks = {}
        for r, c in np.ndindex(board.shape):
            m = np.zeros_like(board)
            m[max(r - 1, 0) : r + 2, c] = 1
            m[r, max(c - 1, 0) : c + 2] = 1
            self.masks[r, c] = m

    def initial_state(self):
        return self.board

    def successors(self, board):
        for cell, mask in self.masks.items():
            yield cell, board ^ mask

    def state_key(self, board):
        return board.tobytes()

    def is_goal(self, board):
        return not board.any()


def make():
    p = LightsOut(np.zeros((5, 5), dtype=np.uint8))
    cells = list(p.masks)
    for i in np.random.default_rng(5).choice(25, SIZE, replace=False):
        p.board = p.board ^ p.masks[cells[i]]
    return p


KIND = "solve"
EXPECTED = 7
