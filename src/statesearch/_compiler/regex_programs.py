"""Turning what ``re`` has parsed into a program for the backtracking in ``runtime.matching``.

A call into CPython takes longer than a short match does, so common patterns are matched without
one. Only constructs whose meaning is the same in every version of Python are taken, and only for
ASCII strings. A program is its number of groups, and then instructions of ``WIDTH`` words.
"""

from __future__ import annotations

import re
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from statesearch._state import CHARACTERS

WIDTH = 5
(
    SUCCEED,
    GREEDY,  # A run of characters: two words of bits for those allowed, the fewest, and the most.
    LAZY,
    MARK,  # Note the place, as the start or the end of a group.
    SPLIT,  # Go on at one distance, and if that fails at another.
    JUMP,
    AT,  # Test the place, by one of the anchors below.
    SAME_AS,  # The text of a group.
    LOOK,  # The distance past its own program, how far back that starts, and whether it must match.
) = range(9)
TEXT_START, TEXT_END, LAST_LINE_END, LINE_START, LINE_END, WORD_EDGE = range(6)

_LONGEST = 500 * WIDTH
_SINGLES = "LITERAL", "NOT_LITERAL", "ANY", "IN"
_ANCHORS = {
    "AT_BEGINNING": (TEXT_START, LINE_START),
    "AT_BEGINNING_STRING": (TEXT_START, TEXT_START),
    "AT_END": (LAST_LINE_END, LINE_END),
    "AT_END_STRING": (TEXT_END, TEXT_END),
    "AT_BOUNDARY": (WORD_EDGE, WORD_EDGE),
}
"""Without ``MULTILINE``, and with it."""


class _Unsupported(Exception):
    pass


def program_for(pattern: re.Pattern[str]) -> tuple[int, ...]:
    """It is empty if the pattern must be left to CPython."""
    try:
        code = _sequence(_parser.parse(pattern.pattern, pattern.flags), pattern.flags, True)
    except _Unsupported:
        return ()
    return pattern.groups, *code, *_instruction(SUCCEED)


def may_be_exponential(pattern: re.Pattern[str]) -> bool:
    """Whether it has a choice inside a loop, so that backtracking may all but never end."""
    return _has_choice_in_loop(_parser.parse(pattern.pattern, pattern.flags), False)


def _has_choice_in_loop(tree: Any, is_in_loop: bool) -> bool:
    if not isinstance(tree, tuple | list | _parser.SubPattern):
        return False
    name = str(tree[0]) if tree and isinstance(tree, tuple) else ""
    is_repeat = name.endswith("_REPEAT")
    if is_in_loop and (name == "BRANCH" or (is_repeat and tree[1][0] != tree[1][1])):
        return True
    is_in_loop |= is_repeat and tree[1][1] > 1
    return any(_has_choice_in_loop(inner, is_in_loop) for inner in tree)


def _instruction(*words: int) -> list[int]:
    return [*words, *[0] * (WIDTH - len(words))]


def _require(condition: object) -> None:
    if not condition:
        raise _Unsupported


def _sequence(nodes: Any, flags: int, may_capture: bool) -> list[int]:
    """What a group in a loop or a lookaround holds after backtracking is left to CPython."""
    code: list[int] = []
    for node in nodes:
        code += _node(node, flags, may_capture)
        _require(len(code) <= _LONGEST)
    return code


def _node(node: Any, flags: int, may_capture: bool) -> list[int]:
    match str(node[0]), node[1]:
        case name, _ if name in _SINGLES:
            return _instruction(GREEDY, *_allowed(node, flags), 1, 1)
        case ("MAX_REPEAT" | "MIN_REPEAT") as name, (fewest, most, body):
            is_greedy = name == "MAX_REPEAT"
            if len(body) == 1 and str(body[0][0]) in _SINGLES:
                bits = _allowed(body[0], flags)
                return _instruction(GREEDY if is_greedy else LAZY, *bits, fewest, int(most))
            _require(body.getwidth()[0])
            code = _sequence(body, flags, may_capture and most == 1)
            return _repeated(code, fewest, most, is_greedy)
        case "SUBPATTERN", (None, 0, 0, body):
            return _sequence(body, flags, may_capture)
        case "SUBPATTERN", (group, 0, 0, body) if may_capture:
            code = _sequence(body, flags, may_capture)
            return _instruction(MARK, 2 * group) + code + _instruction(MARK, 2 * group + 1)
        case "BRANCH", (_, options):
            *others, code = (_sequence(option, flags, may_capture) for option in options)
            for other in reversed(others):
                first = other + _instruction(JUMP, WIDTH + len(code))
                code = _instruction(SPLIT, WIDTH, WIDTH + len(first)) + first + code
            return code
        case "AT", anchor if str(anchor) in _ANCHORS:
            return _instruction(AT, _ANCHORS[str(anchor)][bool(flags & re.MULTILINE)])
        case "GROUPREF", group if not flags & re.IGNORECASE:
            return _instruction(SAME_AS, 2 * group)
        case ("ASSERT" | "ASSERT_NOT") as name, (direction, body):
            code = _sequence(body, flags, False) + _instruction(SUCCEED)
            back = body.getwidth()[0] if direction < 0 else 0
            return _instruction(LOOK, WIDTH + len(code), back, int(name == "ASSERT")) + code
    raise _Unsupported


def _repeated(body: list[int], fewest: int, most: int, is_greedy: bool) -> list[int]:
    def optional(code: list[int]) -> list[int]:
        return _instruction(SPLIT, *(WIDTH, WIDTH + len(code))[:: 1 if is_greedy else -1]) + code

    is_endless = most == _parser.MAXREPEAT
    _require(len(body) * (fewest if is_endless else most) <= _LONGEST)
    if is_endless:
        return body * fewest + optional(body + _instruction(JUMP, -WIDTH - len(body)))
    rest: list[int] = []
    for _ in range(most - fewest):
        rest = optional(body + rest)
    return body * fewest + rest


def _allowed(node: Any, flags: int) -> list[int]:
    """The ASCII characters that ``re`` itself lets a node match, as two signed words."""
    matches = _compiler.compile(_parser.SubPattern(_parser.State(), [node]), flags).match
    bits = sum(1 << point for point in range(CHARACTERS) if matches(chr(point))).to_bytes(16)
    return [int.from_bytes(half, signed=True) for half in (bits[8:], bits[:8])]
