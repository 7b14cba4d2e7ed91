"""Coloured squares that slide until stopped (game solver): copy.deepcopy of a grid of cell objects for every move, string kinds, four pasted while loops, a list of live pieces pruned after each move, a nested-tuple key."""

import copy
import random
import sys

from statesearch import Problem

SIZE = 12
SEED = 2

BLANK = (255, 255, 255)
STONE = (120, 120, 120)
BLUE = (30, 60, 220)
ORANGE = (250, 140, 0)


class Tile:
    def __init__(self, kind, paint):
        self.kind = kind
        self.paint = paint


class Field:
    def __init__(self, side):
        self.side = side
        self.tiles = [[Tile("free", BLANK) for _ in range(side)] for _ in range(side)]
        self.active = []
        self.home_a = None
        self.home_b = None
        for k in range(side):
            for r, c in (0, k), (side - 1, k), (k, 0), (k, side - 1):
                self.tiles[r][c] = Tile("wall", STONE)

    def put(self, r, c, tile):
        self.tiles[r][c] = tile
        if tile.kind == "slider":
            self.active.append((r, c))

    def collect(self):
        homes = [(self.home_a, BLUE), (self.home_b, ORANGE)]
        for r, c in self.active:
            for (home_r, home_c), paint in homes:
                if (r, c) == (home_r, home_c) and self.tiles[r][c].paint == paint:
                    self.tiles[r][c] = Tile("free", BLANK)
                    break
        self.active = [(r, c) for r, c in self.active if self.tiles[r][c].kind == "slider"]

    def finished(self):
        return not self.active


class Position:
    def __init__(self, field):
        self.field = copy.deepcopy(field)

    def __lt__(self, other):
        return True

    def push(self, r, c, way):
        travelled = 0
        if self.field.tiles[r][c].kind != "slider":
            return None

        nxt = Position(self.field)
        tile = nxt.field.tiles[r][c]
        nxt.field.tiles[r][c] = Tile("free", BLANK)

        if way == "north":
            while r > 0 and (
                nxt.field.tiles[r - 1][c].kind == "free" or nxt.field.tiles[r - 1][c].kind == "trap"
            ):
                r -= 1
                travelled += 1
                if (r, c) == nxt.field.home_a and tile.paint == BLUE:
                    break
                if (r, c) == nxt.field.home_b and tile.paint == ORANGE:
                    break
        elif way == "south":
            while r < nxt.field.side - 1 and (
                nxt.field.tiles[r + 1][c].kind == "free" or nxt.field.tiles[r + 1][c].kind == "trap"
            ):
                r += 1
                travelled += 1
                if (r, c) == nxt.field.home_a and tile.paint == BLUE:
                    break
                if (r, c) == nxt.field.home_b and tile.paint == ORANGE:
                    break
        elif way == "west":
            while c > 0 and (
                nxt.field.tiles[r][c - 1].kind == "free" or nxt.field.tiles[r][c - 1].kind == "trap"
            ):
                c -= 1
                travelled += 1
                if (r, c) == nxt.field.home_a and tile.paint == BLUE:
                    break
                if (r, c) == nxt.field.home_b and tile.paint == ORANGE:
                    break
        elif way == "east":
            while c < nxt.field.side - 1 and (
                nxt.field.tiles[r][c + 1].kind == "free" or nxt.field.tiles[r][c + 1].kind == "trap"
            ):
                c += 1
                travelled += 1
                if (r, c) == nxt.field.home_a and tile.paint == BLUE:
                    break
                if (r, c) == nxt.field.home_b and tile.paint == ORANGE:
                    break

        if nxt.field.tiles[r][c].kind == "trap":
            print("fell in")
            sys.exit()

        nxt.field.tiles[r][c] = tile
        nxt.field.active.append((r, c))
        nxt.field.collect()
        return nxt


class Slider(Problem):
    def __init__(self, first):
        self.first = first

    def initial_state(self):
        return self.first

    def successors(self, pos):
        found = []
        for r, c in pos.field.active:
            for way in ["north", "south", "west", "east"]:
                nxt = pos.push(r, c, way)
                if nxt:
                    found.append((way, nxt))
        return found

    def is_goal(self, pos):
        return pos.field.finished()

    def state_key(self, pos):
        return tuple(tuple((tile.kind, tile.paint) for tile in line) for line in pos.field.tiles)


def make():
    rng = random.Random(SEED)
    field = Field(SIZE)
    inside = [(r, c) for r in range(1, SIZE - 1) for c in range(1, SIZE - 1)]
    rng.shuffle(inside)
    field.put(*inside[0], Tile("slider", BLUE))
    field.put(*inside[1], Tile("slider", ORANGE))
    field.home_a, field.home_b = inside[2], inside[3]
    for r, c in inside[4 : 4 + len(inside) // 6]:
        field.put(r, c, Tile("wall", STONE))
    return Slider(Position(field))


KIND = "solve"
EXPECTED = 11
