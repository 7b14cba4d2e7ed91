"""Titles and authors, from the text between a file's boards.

Each line of that text is given a kind, and the rules are patterns in the string of kinds: ``T`` and
``A`` for the title and author fields, ``f`` for another field or a comment, ``s`` for a line of a
saved solution, ``n`` for a level's number, ``t`` for other text, and a space for a blank line.
"""

from __future__ import annotations

import re
from itertools import pairwise

_KIND = re.compile(
    r"""(?P<blank>(?:[-=_~#*]{3,}+|```\w*+|sep=.?)?\Z) | (?P<T>title\s*+:) | (?P<A>authors?\s*+:)
    | (?P<f>(?:collection|set|date[ a-z]*+|copyright|e-?mail|url|web\ ?site|home\ ?page|comment
        |description|solution|solver|moves|pushes|difficulty)\s*+:)
    | (?P<n>(?:(?:level|puzzle|maze):?|no\.)?\ ?\#?[0-9]++\.?(?:\ ["'].*)?\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
_LABEL = re.compile(r"[^:0-9]++:")
_QUOTED = re.compile(r"""[; \t]*+(["'\u2018\u201c].*["'\u2019\u201d])""")
_SOLUTION = re.compile(r"(?i)solution|snapshot|saved? ?game")
_MOVES = re.compile(r"(?i)(?:solution[^:]*+:)?[0-9(* ]*+[lurd][lurd0-9()* ]*+")
_WORD = re.compile(r"[0-9 ]*+[A-Z][a-z]*+[0-9 ]*+")
# A solution's notes run to a blank line, or to the title that the next board is right under.
_SOLUTION_NOTES = re.compile(r"s(?:(?![nt]\Z|T[Af]*+\Z)\S)*+")


class _Gap:
    """The text above a board, or under the last. From ``cut`` on, it is about the board below."""

    def __init__(self, lines: list[str], kinds: str, is_first: bool) -> None:
        self.is_first = is_first
        self.lines: list[str] = []
        found: list[str] = []
        last, above = 0, ""
        for number, (line, drawn) in enumerate(zip(map(str.strip, lines), kinds, strict=True), 1):
            if drawn == ":":
                continue
            match = _KIND.match(line.lstrip("; \t"))
            kind = "f" if drawn == "c" else str(match.lastgroup) if match else "t"
            after_text = bool(above) and found[last] in "nt"
            if after_text and above.rstrip(".:")[-1:].isdigit() and _QUOTED.fullmatch(line):
                self.lines[last] = above = f"{above} {line.lstrip(';').lstrip()}"
                del found[last + 1 :], self.lines[last + 1 :]
                continue
            if not is_first and drawn != "c" and _MOVES.fullmatch(line):
                is_announced = after_text and _SOLUTION.search(above)
                is_over_board = number == len(lines) and found[-1:] == [" "]
                if is_announced or not (is_over_board or _WORD.fullmatch(line)):
                    kind = "s"
                    if is_announced or (
                        found[-1:] == ["t"] and above[0] != ";" and ":" not in line
                    ):
                        found[last] = "s"
            if kind != "blank":
                last, above = len(found), line
            found.append(" " if kind == "blank" else kind)
            self.lines.append(line)
        self.kinds = _SOLUTION_NOTES.sub(lambda notes: "s" * len(notes[0]), "".join(found))
        self.cut = len(found)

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


def read_notes(
    lines: list[str], kinds: str, boards: list[range]
) -> list[tuple[str | None, str | None]]:
    """The title and the author of each board. ``kinds`` is explained in ``sok``."""
    if not boards:
        return []
    lines, kinds = [*lines, ""], kinds + " "
    edges = pairwise([range(0), *boards, range(len(lines), len(lines))])
    spans = [slice(above.stop, below.start) for above, below in edges]
    gaps = [_Gap(lines[span], kinds[span], span is spans[0]) for span in spans]
    header, over, under = gaps[0], gaps[:-1], gaps[1:]

    headings = _headings(over)
    captions = [gap.text(0) if gap.kinds.startswith(("n", "t")) else "" for gap in under]
    is_below = _are_below(gaps, headings, captions)
    if spaced := _spaced_captions(gaps, headings):
        captions, is_below = spaced, True
    fields = _fields_above(gaps, headings, "T") or _fields_above(gaps, headings, "A")
    for gap, heading, field in zip(over, headings, fields or [-1] * len(over), strict=True):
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
        title = caption if is_below else above.text(heading)
        is_numbered = heading >= (not above.is_first) and above.text(heading)[-1:].isdigit()
        if is_numbered and below.cut and _QUOTED.fullmatch(caption):
            title = f"{above.text(heading)} {caption}"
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
    elif others and header.kinds[first] != "n":
        marked, distance = header.style(first)
        if distance > 1 and not any(marked == m or distance == d for m, d in styles):
            headings[0] = -1
    return headings


def _are_below(gaps: list[_Gap], headings: list[int], captions: list[str]) -> bool:
    """Whether the file's titles are under their boards. The side that titles more boards wins."""
    above, below = sum(heading >= 0 for heading in headings), sum(map(bool, captions))
    if above != below or (len(gaps) == 2 and above and " " not in gaps[0].kinds[headings[0] :]):
        return below > above
    alone = [
        bool(re.match("[nt][Afs]*+ ", gap.kinds)) and not _LABEL.match(caption)
        for gap, caption in zip(gaps[1:], captions, strict=True)
    ]
    return 2 * sum(alone) >= below > 0 and all(" " in gap.kinds for gap in gaps[1:])


def _spaced_captions(gaps: list[_Gap], headings: list[int]) -> list[str]:
    """The titles, if each is under its board after a blank line. Else none."""
    found = [re.match("( ++)[nt][Af]*+( ++)\\Z", gap.kinds) for gap in gaps[1:]]
    if len(found) < 2 or not all(found):
        return []
    blanks = [(len(each[1]), len(each[2])) for each in found if each]
    # With a line above the first board too, one of the two is a header or a footer.
    if headings[0] >= 0 and any(before >= after for before, after in blanks[:-1]):
        return []
    return [gap.text(before) for gap, (before, _) in zip(gaps[1:], blanks, strict=True)]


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
        is_header = " " in header[first : max(headings[0], 0)]
    elif headings[0] > first:
        is_header = not 0 <= found[1] < headings[1]
    else:
        is_header = max(found[1:]) < 0 and (is_apart or kind == "A")
    found[0] = -1 if is_header else first
    # A paragraph that touches only the next board is not under the one before.
    under = [gap.kinds[: gap.paragraph(gap.cut) or None].partition("s")[0] for gap in gaps[1:]]
    return found if sum(index >= 0 for index in found) > sum(kind in k for k in under) else None
