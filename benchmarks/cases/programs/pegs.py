"""Peg solitaire: a __slots__ object holding a list of char lists, copy.copy of changed rows, moves as lists."""

from copy import copy

from statesearch import Problem


def is_peg(cell):
    return cell == "O"


def jumps(b):
    found = []
    for r in range(len(b)):
        for c in range(len(b[r])):
            if b[r][c] == "_":
                if r > 1 and is_peg(b[r - 1][c]) and is_peg(b[r - 2][c]):
                    found.append([(r - 2, c), (r, c)])
                if r < len(b) - 2 and is_peg(b[r + 1][c]) and is_peg(b[r + 2][c]):
                    found.append([(r + 2, c), (r, c)])
                if c > 1 and is_peg(b[r][c - 1]) and is_peg(b[r][c - 2]):
                    found.append([(r, c - 2), (r, c)])
                if c < len(b[r]) - 2 and is_peg(b[r][c + 1]) and is_peg(b[r][c + 2]):
                    found.append([(r, c + 2), (r, c)])
    return found


def jumped(b, jump):
    (r, c), (r2, c2) = jump
    after = copy(b)
    for i in range(min(r, r2), max(r, r2) + 1):
        after[i] = copy(b[i])
    after[r][c] = "_"
    after[(r + r2) // 2][(c + c2) // 2] = "_"
    after[r2][c2] = "O"
    return after


class Position:
    __slots__ = ["rows", "left"]

    def __init__(self, rows, left):
        self.rows, self.left = rows, left


class Solitaire(Problem):
    def __init__(self, rows):
        self.start = Position([list(row) for row in rows], "".join(rows).count("O"))

    def initial_state(self):
        return self.start

    def successors(self, p):
        for jump in jumps(p.rows):
            yield jump, Position(jumped(p.rows, jump), p.left - 1)

    def state_key(self, p):
        return tuple(map(tuple, p.rows))

    def is_goal(self, p):
        return p.left == 1


def make():
    return Solitaire(["OOOXXX", "O_OOOO", "OOOOOO", "OOOOOO"])


KIND = "solve"
EXPECTED = 19
