"""A short-deck FreeCell by A*: Card namedtuples, lists of lists copied and changed, a sorted key."""

import random
from collections import namedtuple

from statesearch import Problem

SIZE = 8
Card = namedtuple("Card", "rank suit")
RED = {"H", "D"}


def fits(card, onto):
    return onto.rank == card.rank + 1 and (card.suit in RED) != (onto.suit in RED)


class Board:
    def __init__(self, columns, cells, home):
        self.columns = columns
        self.cells = cells
        self.home = home

    def clone(self):
        return Board([col[:] for col in self.columns], self.cells[:], dict(self.home))

    def take(self, kind, i):
        return self.columns[i].pop() if kind == "col" else self.cells.pop(i)


class FreeCell(Problem):
    def __init__(self, deck, columns):
        self.deck, self.n = deck, columns

    def initial_state(self):
        return Board([self.deck[i :: self.n] for i in range(self.n)], [], {s: 0 for s in "SHDC"})

    def successors(self, board):
        sources = [("col", i, col[-1]) for i, col in enumerate(board.columns) if col]
        sources += [("cell", i, card) for i, card in enumerate(board.cells)]
        for kind, i, card in sources:
            if board.home[card.suit] == card.rank - 1:
                b = board.clone()
                b.take(kind, i)
                b.home[card.suit] += 1
                yield f"{card.rank}{card.suit} home", b
            for j, col in enumerate(board.columns):
                if not col or fits(card, col[-1]):
                    b = board.clone()
                    b.columns[j].append(b.take(kind, i))
                    yield f"{card.rank}{card.suit} to {j}", b
            if kind == "col" and len(board.cells) < 3:
                b = board.clone()
                b.cells.append(b.take(kind, i))
                yield f"{card.rank}{card.suit} to cell", b

    def state_key(self, board):
        return tuple(sorted(map(tuple, board.columns))), frozenset(board.cells)

    def heuristic(self, board):
        return len(self.deck) - sum(board.home.values())

    def is_goal(self, board):
        return not board.cells and not any(board.columns)


def make():
    deck = [Card(r, s) for r in range(1, SIZE + 1) for s in "SHDC"]
    random.Random(617).shuffle(deck)
    return FreeCell(deck, 6)


KIND = "solve"
EXPECTED = 43
