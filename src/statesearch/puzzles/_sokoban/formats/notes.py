"""Titles and authors, from the text between a file's boards.

Each line of that text is given a kind, and the rules are patterns in the string of kinds: ``T`` and
``A`` for the title and author fields, ``f`` for another field or a comment, ``s`` for a line of a
saved solution, ``n`` for a level's number, ``t`` for other text, and a space for a blank line.
Some text is told by its neighbours: ``m`` is moves, ``w`` moves or a word such as "Dull", ``h`` may
head a solution, ``l`` is a sentence or like "Rating: 5", and ``r`` is other text after a ``;``.
"""

from __future__ import annotations

import re
from itertools import pairwise

_KIND = re.compile(
    r"""(?:[-=_~#*]{3,}+|```\w*+|sep=.?)?\Z | (?P<T>title\s*+:) | (?P<A>authors?\s*+:)
    | (?P<f>(?:collection|set|date[ a-z]*+|copyright|e-?mail|url|web\ ?site|home\ ?page|comment
        |description|solution|solver|moves|pushes|difficulty)\s*+:)
    | (?P<n>(?:(?:level|puzzle|maze):?|no\.)?\ ?\#?[0-9]++\.?(?:\ ["'].*)?\Z)
    | (?P<h>.*(?:solution|snapshot|saved?\ ?game))""",
    re.IGNORECASE | re.VERBOSE,
)
_NAME = "[\"'\u2018\u201c].*[\"'\u2019\u201d]"
_NUMBER_AND_NAME = re.compile(
    rf"""(?im)^((?:[^:\n]*|.*(?:level|puzzle|maze): *+[0-9]*)[0-9][.:]*+)\n[\s;]*+({_NAME})$"""
)
_QUOTED = re.compile(_NAME)
_MOVES = re.compile(r"(?i)(?:solution[^:]*+:)?[0-9(* ]*+[lurd][lurd0-9()* ]*+")
_WORD = re.compile(r"[0-9 ]*+[A-Z][a-z]*+[0-9 ]*+")
# Moves under their heading, and then notes up to a blank line or the title right over a board.
_SOLUTION = re.compile(r"(?:h *+[mws]|(?!(?<= )m\Z)[lt]?m|s)(?:(?![nhlrtw]\Z|T[Af]*+\Z)\S)*+")
_MORE_FIELDS = re.compile(r"(?<=[TAf])l+(?!\Z)")
_LABEL = re.compile(r"[^:0-9]++:")


def _kind(line: str) -> str:
    if _MOVES.fullmatch(line):
        return "s" if ":" in line else "w" if _WORD.fullmatch(line) else "m"
    if known := _KIND.match(line.lstrip("; \t")):
        return known.lastgroup or " "
    return "l" if _LABEL.match(line) or line[-1] == "." else "r" if line[0] == ";" else "t"


class _Gap:
    """The text above a board, or under the last. From ``cut`` on, it is about the board below."""

    def __init__(self, text: str, is_first: bool) -> None:
        self.is_first = is_first
        self.lines = _NUMBER_AND_NAME.sub(r"\1 \2", text).split("\n")[:-1]
        kinds = "".join(map(_kind, self.lines))
        if not is_first:
            kinds = _SOLUTION.sub(lambda solution: "s" * len(solution[0]), kinds)
        kinds = _MORE_FIELDS.sub(lambda notes: "f" * len(notes[0]), kinds)
        self.kinds = re.sub("[mwhlr]", "t", kinds)
        self.cut = len(kinds)

    def find(self, pattern: str) -> int:
        """The line that the pattern's group stands for, if the kinds begin so, or -1."""
        return found.start(1) if (found := re.match(pattern, self.kinds)) else -1

    def text(self, index: int) -> str:
        """A line as a title or an author, or nothing for -1."""
        line = self.lines[index].lstrip("; \t") if index >= 0 else ""
        return line.partition(":")[2].strip() if line and self.kinds[index] in "TA" else line

    def field(self, kind: str, start: int, stop: int | None = None) -> str:
        """The first field of a kind in some lines, unless it is a saved solution's."""
        index = self.kinds[start:stop].partition("s")[0].find(kind)
        return self.text(start + index) if index >= 0 else ""

    def paragraph(self, index: int) -> int:
        """Where the paragraph that has a line begins."""
        return self.kinds.rfind(" ", 0, index) + 1

    def style(self, index: int) -> tuple[bool, int]:
        """Whether a line has a leading ``;``, and how far above the board it is."""
        return self.lines[index].startswith(";"), len(self.lines) - index

    def heading(self) -> int:
        """The line that is the next board's title if titles are above, or -1."""
        last = max(self.kinds.rfind("n"), self.kinds.rfind("t"))
        if last < 0 or self.kinds[last + 1 :].strip("Af "):
            return -1
        start = self.paragraph(last)
        kinds = self.kinds[start:].partition(" ")[0]
        touches = " " not in self.kinds[last:]
        is_notes = "T" in kinds or "s" in kinds or not (start or self.is_first)
        if is_notes and not touches:
            return last if len(kinds) == 1 else -1
        if "n" in kinds:
            return start + kinds.rindex("n")
        if self.kinds[last - 1 : last] != "t" or self.style(last)[0] > self.style(last - 1)[0]:
            return last
        first = start + kinds.index("t")
        is_heading = touches or self.style(first)[0]
        return first if is_heading and not (is_notes or self.is_first) else -1


def read_notes(lines: list[str], boards: list[range]) -> list[tuple[str | None, str | None]]:
    """The title and the author of each board. The lines are stripped, and end in a line feed."""
    if not boards:
        return []
    edges = pairwise([range(0), *boards, range(len(lines), len(lines))])
    texts = ["".join(lines[above.stop : below.start]) for above, below in edges]
    texts[-1] += "\n"
    gaps = [_Gap(text, number == 0) for number, text in enumerate(texts)]
    header, over, under = gaps[0], gaps[:-1], gaps[1:]

    headings, captions = _headings(over), _captions(under)
    is_below = _are_below(gaps, headings, captions)
    fields = _fields_above(gaps, headings, "T") or _fields_above(gaps, headings, "A")
    for gap, heading, field in zip(over, headings, fields or [-1] * len(over), strict=True):
        if not gap.is_first and "T" in gap.kinds and gap.kinds == gaps[-1].kinds.rstrip():
            continue  # The same lines are under the last board.
        anchors = [index for index in (-1 if is_below else heading, field) if index >= 0]
        gap.cut = min(anchors, default=gap.cut)
        start = gap.paragraph(gap.cut)
        if gap.is_first:
            is_own = field >= 0 and bool(gap.kinds[:start].strip())
        else:
            is_own = start > 0 or (field >= 0 and "A" not in gaps[-1].kinds)
        if is_own and not (anchors and set(gap.kinds[start : gap.cut]) & {"T", "s"}):
            gap.cut = start

    notes = []
    common = header.field("A", 0, header.cut)
    for above, below, heading, caption in zip(over, under, headings, captions, strict=True):
        title = below.text(caption) if is_below else above.text(heading)
        is_numbered = heading >= (not above.is_first) and above.text(heading)[-1:].isdigit()
        if is_numbered and below.cut and caption == 0 and _QUOTED.fullmatch(below.text(0)):
            title = f"{above.text(heading)} {below.text(0)}"
        named, author = (below.field(k, 0, below.cut) or above.field(k, above.cut) for k in "TA")
        notes.append((named or title or None, author or common or None))
    return notes


def _headings(gaps: list[_Gap]) -> list[int]:
    """Each gap's heading. The first is told from a header by its likeness to the others."""
    first, *others = headings = [gap.heading() for gap in gaps]
    header = gaps[0]
    styles = {gap.style(i) for gap, i in zip(gaps[1:], others, strict=True) if i >= 0}
    if first < 0:
        last = len(header.kinds.rstrip()) - 1
        for index in header.paragraph(last), last:
            if last >= 0 and header.kinds[index] == "t" and header.style(index) in styles:
                headings[0] = index
    elif header.kinds[first] != "n" and (style := header.style(first))[1] > 1:
        is_alike = any(style[0] == marked or style[1] == distance for marked, distance in styles)
        # With no others to go by, fields such as "Copyright:" show a header.
        if not is_alike and (others or "f" in header.kinds[header.paragraph(first) :]):
            headings[0] = -1
    return headings


def _captions(gaps: list[_Gap]) -> list[int]:
    """The line that is the last board's title if titles are below, or -1, for each gap."""
    # A line after a blank or the author is more often a remark, unless every board has one.
    apart = [gap.find(r"A? *+([nt])[Af]*+ [s ]*+\Z") for gap in gaps]
    return apart if len(gaps) > 1 and min(apart) > 0 else [gap.find("([nt])") for gap in gaps]


def _are_below(gaps: list[_Gap], headings: list[int], captions: list[int]) -> bool:
    """Whether the file's titles are under their boards. The side that titles more boards wins."""
    # Several lines under a board are remarks, in a file with clear titles above its boards.
    clear = sum(
        i >= 0 and (" " not in gap.kinds[i:] if gap.is_first else gap.paragraph(i) > 0)
        for gap, i in zip(gaps, headings, strict=False)
    )
    lone = sum(i >= 0 and gaps[n].kinds[i + 1 : i + 2] != "t" for n, i in enumerate(captions, 1))
    if clear > lone:
        return False
    above, below = (sum(index >= 0 for index in side) for side in (headings, captions))
    if above != below or not above:
        return below > above
    # In a tie, the first heading may be a header, or the last caption a remark.
    first = headings[0]
    could_be_header = first >= 0 and re.match("t.* ", gaps[0].kinds[first:])
    if len(gaps) == 2 and not could_be_header:
        return False
    if could_be_header and len(gaps) > 2 and all(" " not in gap.kinds for gap in gaps[1:-1]):
        return True
    is_nearer_own_board = [
        gap.find(r"A?( *+)[nt][Afs]*+ \1") >= 0 and not _LABEL.match(gap.text(caption))
        for gap, caption in zip(gaps[1:-1] or gaps[1:], captions, strict=False)
        if caption >= 0
    ]
    is_most = 2 * sum(is_nearer_own_board) >= len(is_nearer_own_board) > 0
    return is_most and all(" " in gap.kinds for gap in gaps[1:])


def _fields_above(gaps: list[_Gap], headings: list[int], kind: str) -> list[int] | None:
    """Where each board's field of a kind is, if the file has such fields above its boards."""
    found = [gap.kinds.rfind(kind) for gap in gaps[:-1]]
    for number, (gap, index) in enumerate(zip(gaps[1:], found[1:], strict=False), 1):
        if not gap.paragraph(index) and " " in gap.kinds:
            found[number] = -1
    # One in the header is the collection's, unless it stands as the other boards' do.
    first, header = found[0], gaps[0].kinds
    is_apart = " " in header[first:]
    if len(found) == 1:
        has_two_authors = is_apart and "A" in header and gaps[1].field("A", 0)
        is_header = bool(has_two_authors) or " " in header[first : max(headings[0], 0)]
    elif headings[0] > first:
        is_header = not 0 <= found[1] < headings[1]
    else:
        is_header = max(found[1:]) < 0 and (is_apart or kind == "A")
    found[0] = -1 if is_header else first
    # A paragraph that touches only the next board is not under the one before.
    under = [gap.kinds[: gap.paragraph(gap.cut) or None].partition("s")[0] for gap in gaps[1:]]
    return found if sum(index >= 0 for index in found) > sum(kind in k for k in under) else None
