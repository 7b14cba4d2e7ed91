"""Titles and authors, from the text between a file's boards."""

from __future__ import annotations

import re
from itertools import pairwise

_FIELD = re.compile(r"\s*+(title|author|solution)\s*+:(.*)", re.IGNORECASE)


def read_notes(
    lines: list[str], kinds: str, boards: list[range]
) -> list[tuple[str | None, str | None]]:
    """The title and the author of each board. ``kinds`` is explained in ``sok``."""
    edges = [range(0), *boards, range(len(lines), len(lines))]
    gaps = [
        [number for number in range(above.stop, below.start) if kinds[number] != ":"]
        for above, below in pairwise(edges)
    ]

    def fields(numbers: list[int]) -> dict[str, str]:
        # The first of a name counts: later ones describe the level's saved solutions.
        found = (_FIELD.match(lines[n]) for n in reversed(numbers) if kinds[n] in "tw")
        return {field[1].lower(): field[2].strip() for field in found if field}

    def last_paragraph(gap: list[int]) -> list[int]:
        blanks = [index for index, number in enumerate(gap) if kinds[number] == " "]
        return gap[blanks[-1] + 1 :] if blanks else gap

    def heading(gap: list[int]) -> str | None:
        texts = [index for index, number in enumerate(gap) if kinds[number] != " "]
        if not texts or kinds[gap[texts[-1]]] == "c":
            return None
        if len(texts) > 1 and texts[-2] == texts[-1] - 1:
            return None
        line = lines[gap[texts[-1]]]
        if field := _FIELD.match(line):
            # After a board, the line is about that board.
            is_first_title = gap is gaps[0] and field[1].lower() == "title"
            return (field[2].strip() or None) if is_first_title else None
        return line.strip().lstrip(";").strip() or None

    before, after = gaps[:-1], gaps[1:]
    # Some files have the fields above each board. Read as usual, all would be one level out.
    if "title" not in fields(gaps[-1]) and all(
        "title" in fields(last_paragraph(gap)) for gap in before
    ):
        after = [last_paragraph(gap) for gap in before]
    return [
        (named.get("title") or heading(gap), named.get("author") or None)
        for gap, named in zip(before, map(fields, after), strict=True)
    ]
