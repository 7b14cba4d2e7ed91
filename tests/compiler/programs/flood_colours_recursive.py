"""Flood a board from its corner until it is all one colour."""

import random

from statesearch import Problem

SIZE = 10


def region(board):
    found = set()
    colour = board[0][0]

    def dfs(i, j):
        if i < 0 or j < 0 or i >= SIZE or j >= SIZE:
            return
        if (i, j) in found or board[i][j] != colour:
            return
        found.add((i, j))
        dfs(i + 1, j)
        dfs(i - 1, j)
        dfs(i, j + 1)
        dfs(i, j - 1)

    dfs(0, 0)
    return found


class Flood(Problem):
    def initial_state(self):
        rng = random.Random(9)
        return tuple(tuple(rng.randrange(5) for _ in range(SIZE)) for _ in range(SIZE))

    def successors(self, board):
        mine = region(board)
        for colour in {c for row in board for c in row} - {board[0][0]}:
            new = [list(row) for row in board]
            for i, j in mine:
                new[i][j] = colour
            yield colour, tuple(map(tuple, new))

    def heuristic(self, board):
        return len(set().union(*board)) - 1

    def is_goal(self, board):
        return len(set(sum(board, ()))) == 1


def make():
    return Flood()


KIND = "solve"
EXPECTED = 12
