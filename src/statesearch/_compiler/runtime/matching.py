"""Running one of ``regex_programs`` on an ASCII string, by backtracking.

*Marks* are where the match and each group start and end, or -1. An entry of the stack is either a
place in the program and a range of places in the string that are yet to be tried from there, or
else the complement of a mark's number and the value to give it back.
"""

from __future__ import annotations

from typing import Any

from statesearch._compiler import regex_programs as ops
from statesearch._compiler.runtime.intrinsics import poll, view

__unchecked__ = True

Numbers = tuple[int, ...]
Stack = list[tuple[int, int, int]]
_NEWLINE = ord("\n")


def first_match(program: Numbers, text: Numbers, last_start: int, lowest_end: int) -> Any:
    """The spans of the first match that starts and ends within these bounds, or else none."""
    marks = [-1] * (2 * program[0] + 2)
    is_found = _search(program, text, marks, [], 0, last_start, lowest_end)
    return _spans(marks, len(marks) if is_found else 0)


def all_matches(program: Numbers, text: Numbers, most: int) -> Any:
    """The spans of each match, or of the first ``most`` unless that is 0."""
    marks, found = [-1] * (2 * program[0] + 2), []
    stack: Stack = []
    start = lowest_end = 0
    while _search(program, text, marks, stack, start, len(text), lowest_end):
        found.append(_spans(marks, len(marks)))
        if len(found) == most:
            break
        # After an empty match, the next may start at the same place but must not be empty.
        start, lowest_end = marks[1], marks[1] + (marks[0] == marks[1])
        for index in range(len(marks)):
            marks[index] = -1
    return view(found)


def _spans(marks: list[int], count: int) -> Any:
    return view([(marks[index], marks[index + 1]) for index in range(0, count, 2)])


def _search(
    program: Numbers, text: Numbers, marks: list[int], stack: Stack, first: int, last: int, end: int
) -> bool:
    needs_one = program[1] == ops.GREEDY and program[4] > 0
    for start in range(first, last + 1):
        if needs_one and not _allows(program, 1, text, start):
            continue
        if (found := _run(program, 1, text, start, end, marks, stack)) >= 0:
            marks[0], marks[1] = start, found
            return True
    return False


def _allows(program: Numbers, step: int, text: Numbers, place: int) -> bool:
    if place >= len(text):
        return False
    return program[step + 1 + (text[place] >> 6)] >> (text[place] & 63) & 1 != 0


def _run(
    program: Numbers, step: int, text: Numbers, at: int, end: int, marks: list[int], stack: Stack
) -> int:
    """Where a match ends, at ``end`` or later, or else -1. It leaves the stack as it found it."""
    base = len(stack)
    while True:
        op, operand, following = program[step], program[step + 1], step + ops.WIDTH
        holds = True
        if op == ops.SUCCEED:
            if holds := at >= end:
                del stack[base:]
                return at
        elif op <= ops.LAZY:
            nearest, furthest = at + program[step + 3], at + program[step + 4]
            while at < furthest and _allows(program, step, text, at):
                at += 1
            holds = at >= nearest
            if at > nearest and op == ops.GREEDY:
                stack.append((following, at - 1, nearest))
            elif at > nearest:
                stack.append((following, nearest + 1, at))
                at = nearest
        elif op == ops.MARK:
            stack.append((~operand, marks[operand], marks[operand]))
            marks[operand] = at
        elif op == ops.SPLIT:
            stack.append((step + program[step + 2], at, at))
            following = step + operand
        elif op == ops.JUMP:
            following = step + operand
        elif op == ops.AT:
            holds = _is_at(operand, text, at)
        elif op == ops.SAME_AS:
            held = text[marks[operand] : marks[operand + 1]]
            holds = marks[operand + 1] >= 0 and text[at : at + len(held)] == held
            at += len(held)
        else:
            start = at - program[step + 2]
            is_found = start >= 0 and _run(program, following, text, start, 0, marks, stack) >= 0
            holds, following = is_found == program[step + 3], step + operand
        step = following
        while not holds:
            if len(stack) == base:
                return -1
            poll()
            step, at, last = stack.pop()
            if at != last:
                stack.append((step, at + (1 if at < last else -1), last))
            if not (holds := step >= 0):
                marks[~step] = at


def _is_at(anchor: int, text: Numbers, at: int) -> bool:
    if anchor == ops.WORD_EDGE:
        return (at > 0 and _is_word(text[at - 1])) != (at < len(text) and _is_word(text[at]))
    if anchor in (ops.TEXT_START, ops.LINE_START):
        return at == 0 or (anchor == ops.LINE_START and text[at - 1] == _NEWLINE)
    if at == len(text) or anchor == ops.TEXT_END:
        return at == len(text)
    return text[at] == _NEWLINE and (anchor == ops.LINE_END or at == len(text) - 1)


def _is_word(point: int) -> bool:
    return point == ord("_") or ord("0") <= point <= ord("9") or ord("a") <= point | 32 <= ord("z")
