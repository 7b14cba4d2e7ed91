"""Finding the boards in a text, among titles, comments and saved solutions.

Each line is given a kind, one character, and boards are found in the string of kinds:

====  ==============================================================================
``R`` a row: nothing but the level's symbols, with a wall at an end or boxes on goals at both
``D`` a damaged row: mostly those symbols
``f`` any other line of symbols, such as an empty row or ``* 1 *``: a row only inside a board
``w`` text that begins or ends with a wall: a damaged row only if it cuts a level in two
``t`` any other text
``c`` a line of a ``Comment:`` block
``:`` a ``::`` line
`` `` a blank line
====  ==============================================================================

A damaged row stays in its board, so that the level is reported once, under its own number.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from statesearch._grid import Place
from statesearch.puzzles._sokoban.formats.notes import read_notes
from statesearch.puzzles._sokoban.formats.xsb import SYMBOLS, WRITTEN, Entry, RowReader

_WITHOUT_SYMBOLS = str.maketrans("", "", SYMBOLS)
_WALL = re.compile(r"[#W*B]")
_PLAYER = re.compile(r"[@+pP]")
_PIECE = re.compile(r"[@+pP$b.]")
# Other ways to write rows: letters for the walls, letters for the pieces, and run lengths.
_NOTATIONS = [re.compile(symbols) for symbols in ("W", "[bBpP]", "[0-9()]")]
# A number that ends a word or stands between stars is no run length.
_NUMBER = re.compile(r"[0-9][.)]?(?:\s|\Z)|\*[0-9]++\*")
_WORD = re.compile(r"[^\W\d_]{2,}")
# A title such as "#12", "## 3" or "12. #3 (2)".
_NUMBERED = re.compile(r"[-0-9. (]*+(?:#|#++ ++)[0-9]++(?:[-0-9.() ]*+|[a-z]| #++)")
_COMMENT = re.compile(r"comment(?:(?P<end>[-_ ]?end\s*+:?\Z|[-_]end\s*+:)|\s*+:)", re.IGNORECASE)
# One row alone is meant as a level if it has a player between walls, or counts that no title has.
_ONE_ROW = re.compile(r"(?=.*[@+]|#.*[pP])[0-9]*+[#W].*[#W]")
_HUGE = re.compile(r"[0-9]{3}[#(]|[0-9]\([0-9]++[#(]")
_STRUCTURE = re.compile(r"[#@+]|[0-9W]W")
_PROSE = {"c": "Comment:\n", ":": ""}
_BOARD = re.compile(r"[RD](?:[f:]*+[RD])*+")
_CUT = re.compile(r"[f:]*+w[wf:]*+")


def read_sok(lines: list[str], place: Place) -> list[Entry]:
    """The levels in the lines of a text, broken ones included."""
    kinds = _kinds(lines)
    spans = [span for span in _boards(lines, kinds) if _is_level(lines, kinds, span)]
    reader = RowReader(sum(map(len, lines)), place)
    # What a comment says is no title or author, and a "::" line is not even a line.
    prose = [_PROSE.get(kind, f"{line.strip()}\n") for line, kind in zip(lines, kinds, strict=True)]
    entries = []
    for span, notes in zip(spans, read_notes(prose, spans), strict=True):
        numbers = [number for number in span if kinds[number] != ":"]
        entries.append(Entry(*reader.read([lines[n] for n in numbers], numbers), *notes))
    return entries


def _kinds(lines: list[str]) -> str:
    kinds = [_kind(line.strip()) for line in lines]
    # A "Comment:" that is never ended is a remark of one line, and hides no levels.
    opened = None
    for number, kind in enumerate(kinds):
        if kind == "t" and (comment := _COMMENT.match(lines[number].strip())):
            kinds[number] = "c"
            if not comment["end"]:
                opened = number
            elif opened is not None:
                kinds[opened:number] = "c" * (number - opened)
                opened = None
    return "".join(kinds)


def _kind(line: str) -> str:
    if not line.strip(";"):
        return " "
    if line.startswith("::"):
        return ":"
    if line[0] == ";":
        return "w" if line[-1] == "#" else "t"
    if _NUMBERED.fullmatch(line):
        return "f" if line[-1] == "#" else "t"  # "#3 #" is also a row, in run lengths.
    if WRITTEN.fullmatch(line):
        squares = line.strip("-_ 0123456789()")
        ends = {squares[:1], squares[-1:]}
        is_joined = "|" in line and _WALL.search(line)
        if is_joined or ends & {"#", "W"} or (ends <= {"*", "B"} and not _NUMBER.search(line)):
            return "R"
        return "t" if line[-1] in "0123456789" else "f"
    if "#" not in line and "WW" not in line and not line[0] == line[-1] == "W":
        return "t"

    foreign = line.translate(_WITHOUT_SYMBOLS)
    if "|" in line and line.count("#") > 2 * len(_WORD.findall(line)) + 2:
        return "D"
    has_words = any(
        len(set(word)) > 1 and len(word.translate(_WITHOUT_SYMBOLS)) > 1
        for word in _WORD.findall(line)
    )
    if not has_words and len(foreign.strip("0123456789")) <= len(line) / 2:
        return "D"
    return "w" if "#" in (line[0], line[-1]) else "t"


def _boards(lines: list[str], kinds: str) -> list[range]:
    """The lines of each thing that is drawn like a board."""
    boards: list[range] = []
    had_player = False
    for drawing in _drawings(lines, kinds):
        span = _without_prose(lines, kinds, drawing)
        has_player = any(_PLAYER.search(lines[number]) for number in span)
        if boards and not (had_player and has_player) and _is_cut(lines, kinds, boards[-1], span):
            span, has_player = range(boards.pop().start, span.stop), had_player or has_player
        boards.append(span)
        had_player = has_player
    return boards


def _drawings(lines: list[str], kinds: str) -> Iterator[range]:
    """Each run of rows, split where a line such as "-----" or "1." is all that parts two levels."""
    for found in _BOARD.finditer(kinds):
        start, stop = found.span()
        if len(_PLAYER.findall("".join(lines[start:stop]))) > 1:
            wall = "#" if any("#" in line for line in lines[start:stop]) else "W"
            walled = [n for n in range(start, stop) if kinds[n] in "RD" and wall in lines[n]]
            players = [number for number in walled if _PLAYER.search(lines[number])]
            passed = 0
            for above, below in pairwise(walled):
                seen = bisect_right(players, above)
                if below > above + 1 and passed < seen < len(players):
                    yield range(start, above + 1)
                    start, passed = below, seen
        yield range(start, stop)


def _is_cut(lines: list[str], kinds: str, above: range, below: range) -> bool:
    """Whether the text between two drawings is a damaged row that joins them."""
    if not _CUT.fullmatch(kinds, above.stop, below.start):
        return False
    # Between two solid walls it is a title in a frame, unless the player is in it.
    is_framed = not any(lines[number].strip().strip("#") for number in (above[-1], below[0]))
    return not is_framed or "@" in "".join(lines[above.stop : below.start])


def _without_prose(lines: list[str], kinds: str, span: range) -> range:
    """``span`` without the lines at its ends that only happen to use the symbols, as "WWW" does."""
    walled = [number for number in span if "#" in lines[number]]
    if not walled or (walled[0], walled[-1]) == (span[0], span[-1]):
        return span
    top, bottom = walled[0], walled[-1] + 1
    board = "".join(lines[top:bottom])
    used = {notation for notation in _NOTATIONS if notation.search(board)}

    def is_row(number: int, neighbour: int) -> bool:
        notations = {notation for notation in _NOTATIONS if notation.search(lines[number])}
        if not notations or _PIECE.search(lines[neighbour]):
            return True
        return kinds[number] == "R" and notations <= used

    while top > span.start and is_row(top - 1, top):
        top -= 1
    while bottom < span.stop and is_row(bottom, bottom - 1):
        bottom += 1
    return range(top, bottom)


def _is_level(lines: list[str], kinds: str, span: range) -> bool:
    """Whether a drawing is meant as a level, sound or not, and is no rule, banner or word."""
    drawn = kinds[span.start : span.stop]
    rows = [lines[number].strip() for number in span if kinds[number] in "RD"]
    text = "".join(rows)
    if "|" in text:
        return len(_WALL.findall(text)) > 2 or ("R" in drawn and "(" in text)
    if len(rows) == 1:
        return drawn == "R" and bool(_ONE_ROW.fullmatch(text) or _HUGE.search(text))
    if "w" in drawn:
        return bool(_PIECE.search(text)) or "@" in "".join(lines[span.start : span.stop])
    if not _STRUCTURE.search(text):
        return False
    if len(rows) == 2:
        return bool(_PIECE.search(text)) and ("#" in text or bool(_PLAYER.search(text)))
    return "R" in drawn or bool(_PLAYER.search(text))
