"""Slow, plain solvers and checkers that share no code and no method with the library's.

They work on (row, column) pairs and move one cell at a time.
"""

import heapq
import json
from collections import deque
from pathlib import Path

from hypothesis import strategies as st

PUBLISHED = json.loads((Path(__file__).parent / "cases/layers.json").read_text())
STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


def generated_cases(name):
    return json.loads((Path(__file__).parent / "cases" / f"{name}.json").read_text())


def published_cases(shared, name):
    """The shared cases that are not among the project's own."""
    own = generated_cases(name)
    cases = json.loads((shared / "cases" / f"{name}.json").read_text())
    return [case for case in cases if case not in own]


@st.composite
def boards(draw, pieces, largest=6):
    """Rows with each of ``pieces`` once, about a quarter wall, and no border."""
    height = draw(st.integers(1, largest))
    width = draw(st.integers(max(1, -(-len(pieces) // height)), largest))
    random = draw(st.randoms(use_true_random=True))
    cells = random.choices("#.", [1, 3], k=height * width)
    for piece, cell in zip(pieces, random.sample(range(len(cells)), len(pieces)), strict=True):
        cells[cell] = piece
    return ["".join(cells[first : first + width]) for first in range(0, len(cells), width)]


def read(rows, pieces=""):
    """The floor, then where each of ``pieces`` is."""
    cells = {(r, c): char for r, row in enumerate(rows) for c, char in enumerate(row)}
    where = {char: cell for cell, char in cells.items()}
    return {cell for cell in cells if cells[cell] != "#"}, *(where[piece] for piece in pieces)


def beside(cell, letter, times=1):
    down, right = STEPS[letter]
    return cell[0] + times * down, cell[1] + times * right


def walk_lengths(floor, start):
    lengths = {start: 0}
    edge = {start}
    while edge:
        length = max(lengths.values()) + 1
        edge = {beside(cell, letter) for cell in edge for letter in STEPS} & floor - set(lengths)
        lengths |= dict.fromkeys(edge, length)
    return lengths


def fewest_pushes(rows):
    """Search single steps, where a walk costs 0 and a push 1."""
    floor, player, box, target = read(rows, "SBT")
    pending = deque([(0, player, box)])
    done = set()
    while pending:
        pushes, player, box = pending.popleft()
        if box == target:
            return pushes
        if (player, box) in done:
            continue
        done.add((player, box))
        for letter in STEPS:
            there = beside(player, letter)
            if there == box and beside(box, letter) in floor:
                pending.append((pushes + 1, there, beside(box, letter)))
            elif there != box and there in floor:
                pending.appendleft((pushes, there, box))
    return -1


def fewest_pushes_walking_at_most(rows, steps):
    """With ``steps=None`` the player teleports."""
    floor, player, box, target = read(rows, "SBT")
    layer, seen, pushes = {(player, box)}, set(), 0
    while layer:
        if any(box == target for _, box in layer):
            return pushes
        seen |= layer
        following = set()
        for player, box in layer:
            lengths = walk_lengths(floor - {box}, player)
            near = floor if steps is None else {c for c in lengths if lengths[c] <= steps}
            for letter in STEPS:
                if beside(box, letter, -1) in near and beside(box, letter) in floor:
                    following.add((box, beside(box, letter)))
        layer, pushes = following - seen, pushes + 1
    return -1


def replay_pushes(rows, moves):
    """The pushes in a LURD string that is legal, solves the board and takes shortest walks."""
    floor, player, box, target = read(rows, "SBT")
    walk_start, walked = player, 0
    for letter in moves:
        there = beside(player, letter.upper())
        assert there in floor
        assert (there == box) == letter.isupper()
        if there == box:
            assert walked == walk_lengths(floor - {box}, walk_start)[player]
            box = beside(box, letter)
            assert box in floor
            walk_start, walked = there, 0
        else:
            walked += 1
        player = there
    assert (box, walked) == (target, 0)
    return sum(letter.isupper() for letter in moves)


def tilt(floor, hole, marbles, letter):
    """Nudge each marble in turn until neither moves. A fallen marble is None."""
    marbles = list(marbles)
    moved = True
    while moved:
        moved = False
        for index, marble in enumerate(marbles):
            if marble and (there := beside(marble, letter)) in floor and there not in marbles:
                marbles[index] = None if there == hole else there
                moved = True
    return tuple(marbles)


def fewest_tilts(rows):
    floor, red, blue, hole = read(rows, "RBO")
    layer, seen, tilts = {(red, blue)}, set(), 0
    while layer:
        if any(red is None for red, _ in layer):
            return tilts
        seen |= layer
        tilted = {tilt(floor, hole, marbles, letter) for marbles in layer for letter in STEPS}
        layer, tilts = {marbles for marbles in tilted if marbles[1]} - seen, tilts + 1
    return -1


def replay_tilts(rows, moves):
    """The length of a string of tilts whose last one drops red, and none of which drops blue."""
    floor, red, blue, hole = read(rows, "RBO")
    for letter in moves:
        assert red is not None
        red, blue = tilt(floor, hole, (red, blue), letter)
        assert blue is not None
    assert red is None
    return len(moves)


def best_by_single_steps(floor, player, boxes, goals, fewest, ice=()):
    """The best (pushes, steps) by Dijkstra's method over single steps, or None."""
    pending, done = [((0, 0), 0, 0, player, tuple(sorted(boxes)))], set()
    while pending:
        _, pushes, steps, player, boxes = heapq.heappop(pending)
        if set(boxes) == set(goals):
            return pushes, steps
        if (player, boxes) in done:
            continue
        done.add((player, boxes))
        for letter in STEPS:
            there, after, count = beside(player, letter), boxes, pushes
            if there in boxes:
                end = there
                while (end == there or end in ice) and beside(end, letter) in floor - set(boxes):
                    end = beside(end, letter)
                after, count = tuple(sorted({*boxes} - {there} | {end})), pushes + 1
            if there in floor and there not in after and (there, after) not in done:
                rank = (steps + 1, 0) if fewest == "steps" else (count, steps + 1)
                heapq.heappush(pending, (rank, count, steps + 1, there, after))
    return None


def read_level(rows):
    """The floor, the player, the boxes and the goals of a level in XSB symbols."""
    cells = {(r, c): char for r, row in enumerate(rows) for c, char in enumerate(row)}
    floor, [player], boxes, goals = (
        {cell for cell in cells if cells[cell] in symbols}
        for symbols in (" .$*@+", "@+", "$*", ".*+")
    )
    return floor, player, boxes, goals


def replay_steps(floor, player, boxes, goals, moves):
    """The (pushes, steps) of a LURD string that is legal and solves the level."""
    boxes = set(boxes)
    for letter in moves:
        player = beside(player, letter.upper())
        assert player in floor
        assert (player in boxes) == letter.isupper()
        if letter.isupper():
            assert beside(player, letter) in floor - boxes
            boxes ^= {player, beside(player, letter)}
    assert boxes == set(goals)
    return sum(map(str.isupper, moves)), len(moves)
