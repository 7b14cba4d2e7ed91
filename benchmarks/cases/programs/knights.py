"""Swap the white and black knights: a Node with a parent and a move, and an incremental 64-bit Zobrist key."""

import random
from dataclasses import dataclass
from typing import Optional

from statesearch import Problem

SIZE = 5
ROWS, COLS = 3, SIZE
random.seed(1512)
ZOBRIST = {(piece, sq): random.getrandbits(64) for piece in "Nn" for sq in range(ROWS * COLS)}
JUMPS = [
    [
        (r + dr) * COLS + c + dc
        for dr, dc in [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]
        if 0 <= r + dr < ROWS and 0 <= c + dc < COLS
    ]
    for r in range(ROWS)
    for c in range(COLS)
]


@dataclass
class Node:
    board: list
    key: int
    parent: Optional["Node"] = None
    move: Optional[tuple] = None


class Knights(Problem):
    def __init__(self, board):
        self.board = list(board)
        self.goal = list(board.swapcase())

    def initial_state(self):
        key = 0
        for sq, piece in enumerate(self.board):
            if piece != ".":
                key ^= ZOBRIST[piece, sq]
        return Node(self.board, key)

    def successors(self, node):
        for sq, piece in enumerate(node.board):
            if piece == ".":
                continue
            for to in JUMPS[sq]:
                if node.board[to] == ".":
                    board = node.board.copy()
                    board[sq], board[to] = ".", piece
                    yield (
                        (sq, to),
                        Node(
                            board,
                            node.key ^ ZOBRIST[piece, sq] ^ ZOBRIST[piece, to],
                            node,
                            (sq, to),
                        ),
                    )

    def state_key(self, node):
        return node.key

    def is_goal(self, node):
        return node.board == self.goal


def make():
    return Knights("NNNN" + "." * (ROWS * COLS - 8) + "nnnn")


KIND = "solve"
EXPECTED = 12
