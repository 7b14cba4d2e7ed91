"""Light through mirrors and splitters (Advent of Code 2023 day 16): a (letter, (row, col)) state, `"R" in heading`, a global list of strings, a long elif ladder ending in raise."""

import random

from statesearch import Problem

SIZE = 1499
SEED = 1

_rng = random.Random(SEED)
cave = ["".join(_rng.choices(".|-/\\", [36, 1, 1, 1, 1], k=SIZE)) for _ in range(SIZE)]
_mid = SIZE // 2
cave[0] = "." * _mid + "\\" + cave[0][_mid + 1 :]
for _r in range(1, _mid):
    cave[_r] = cave[_r][:_mid] + "." + cave[_r][_mid + 1 :]
cave[_mid] = cave[_mid][: _mid - 2] + "|.-.|" + cave[_mid][_mid + 3 :]

height = len(cave)
width = len(cave[0])


def shine(ray):
    out = []
    heading = ray[0]
    at = ray[1]

    if "R" in heading:
        to = (at[0], at[1] + 1)
    elif "L" in heading:
        to = (at[0], at[1] - 1)
    elif "U" in heading:
        to = (at[0] - 1, at[1])
    elif "D" in heading:
        to = (at[0] + 1, at[1])
    else:
        raise ValueError("no such heading")

    if to[0] < 0 or to[0] >= height:
        return out
    if to[1] < 0 or to[1] >= width:
        return out

    tile = cave[to[0]][to[1]]
    if tile == ".":
        out.append((tile, (heading, to)))
    elif tile == "-" and (heading == "U" or heading == "D"):
        out.append((tile, ("R", to)))
        out.append((tile, ("L", to)))
    elif tile == "-" and (heading == "R" or heading == "L"):
        out.append((tile, (heading, to)))
    elif tile == "|" and (heading == "L" or heading == "R"):
        out.append((tile, ("U", to)))
        out.append((tile, ("D", to)))
    elif tile == "|" and (heading == "U" or heading == "D"):
        out.append((tile, (heading, to)))
    elif tile == "/" and heading == "U":
        out.append((tile, ("R", to)))
    elif tile == "/" and heading == "R":
        out.append((tile, ("U", to)))
    elif tile == "/" and heading == "D":
        out.append((tile, ("L", to)))
    elif tile == "/" and heading == "L":
        out.append((tile, ("D", to)))
    elif tile == "\\" and heading == "U":
        out.append((tile, ("L", to)))
    elif tile == "\\" and heading == "R":
        out.append((tile, ("D", to)))
    elif tile == "\\" and heading == "D":
        out.append((tile, ("R", to)))
    elif tile == "\\" and heading == "L":
        out.append((tile, ("U", to)))
    else:
        raise ValueError("no such tile")
    return out


def make():
    return Problem.from_functions(("R", (0, -1)), shine, lambda ray: False)


KIND = "census"
EXPECTED = 3331309
