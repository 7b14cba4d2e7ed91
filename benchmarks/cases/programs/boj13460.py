"""Baekjoon 13460, every position on a larger board: four ints, a deepcopy of the board per tilt, `cell in '.O'`."""

import random
from copy import deepcopy

from statesearch import Problem

DY, DX = [1, -1, 0, 0], [0, 0, 1, -1]


class Tilt(Problem):
    def __init__(self, board, start):
        self.board, self.start = board, start

    def initial_state(self):
        return self.start

    def successors(self, state):
        if self.is_goal(state):
            return
        for k in range(4):
            ry, rx, by, bx = state
            g = deepcopy(self.board)
            g[ry][rx], g[by][bx] = "R", "B"
            moved, sunk, lost = False, False, False
            while (not sunk and g[ry + DY[k]][rx + DX[k]] in ".O") or g[by + DY[k]][
                bx + DX[k]
            ] in ".O":
                moved = True
                if not sunk and g[ry + DY[k]][rx + DX[k]] in ".O":
                    g[ry][rx] = "."
                    ry += DY[k]
                    rx += DX[k]
                    sunk = g[ry][rx] == "O"
                    if not sunk:
                        g[ry][rx] = "R"
                if g[by + DY[k]][bx + DX[k]] in ".O":
                    g[by][bx] = "."
                    by += DY[k]
                    bx += DX[k]
                    if g[by][bx] == "O":
                        lost = True
                        break
                    g[by][bx] = "B"
            if moved and not lost:
                yield k, (ry, rx, by, bx)

    def is_goal(self, state):
        return self.board[state[0]][state[1]] == "O"


def make():
    rng, n = random.Random(5), 22
    board = [
        ["#" if y in (0, n - 1) or x in (0, n - 1) or rng.random() < 0.2 else "." for x in range(n)]
        for y in range(n)
    ]
    board[3][3] = board[12][12] = "."
    board[8][8] = "O"
    return Tilt(board, (3, 3, 12, 12))


KIND = "census"
EXPECTED = 3241
