"""The text of a list of rows in JSON, Python, Java or C++, as copied from a problem or a program.

``json`` and ``ast`` are no use here: neither says where in the text a value was, and each refuses
the other's spelling and that of a printed NumPy array.
"""

from __future__ import annotations

import re
from itertools import islice, takewhile

import attrs

from statesearch._core import ParseError, brief
from statesearch._grid.sheet import check_size, no_board, place_in

_OPENING = re.compile(
    r"""[\[({](?=\s*+(?:(?:new\ \w++\[\]\s*+)?[\[({]\s*+)?
    (?:b?["'\u2018\u201c]|[0-9]++\s*+,\s*+[0-9]+\]))""",
    re.VERBOSE,
)
_STRING = r"""(?:"(?:[^"\\\n]++|\\.)*+"?+|'(?:[^'\\\n]++|\\.)*+'?+)"""
_OBJECT = re.compile(rf"[\[{{\s]++{_STRING}\s*+:")
_ITEMS = rf"""[^\[\]{{"']++|{_STRING}"""
_MEMBER = re.compile(rf"{_STRING}(?:\s*+:\s*+({_STRING}|\[(?:{_ITEMS}|\[(?:{_ITEMS})*+\])*+))?")
_EMPTY = re.compile(r"\s*+(?:[\w: ]*+=\s*+)?\[[\s\[\],]*+")
_TOKEN = re.compile(
    r"""(?:[\s,]++|//.*+|new\ \w++\[\])*+
    (?: (?P<open>[\[({]) | (?P<close>[\])}]) | (?P<number>[0-9]++)
      | b?"(?P<double>(?:[^"\\\n]++|\\.)*+)" | b?'(?P<single>(?:[^'\\\n]++|\\.)*+)'
      | [\u2018\u201c\u201d](?P<curly>[^\u2019\u201d\n]*+)[\u2019\u201d] | (?P<other>.|\Z) )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "/": "/", '"': '"', "'": "'"}
# What may follow the list: the end of a statement or a call, or the rest of a judge's example.
_ENDING = re.compile(
    r"""(?:[\s,;)}`]++|dtype=[^)\n]*+|//.*+)*+
    (?:(?:Output\b|\**+[^\W\d_][^\n:\uff1a#.\["]*+(?:[:\uff1a]|\n\s*+-?[0-9]++$)|-?[0-9]++$)(?s:.*))?""",
    re.MULTILINE | re.VERBOSE,
)


@attrs.frozen
class ListText:
    """A list that was found in a text."""

    text: str
    rows: list[str | list[str]]
    preamble: int
    """How many of the rows are the lines above the one on which the list opens."""
    offsets: list[int]
    """Where each of the others begins in the text."""

    def place(self, row: int, index: int) -> tuple[int, int]:
        """The line and column of a character or a cell."""
        if row < self.preamble:
            return row + 1, index + 1
        skipped = 0
        if isinstance(cells := self.rows[row], list):
            skipped, index = (1, index) if len(cells) == 1 else (1 + min(index, len(cells)), 0)
        tokens = _TOKEN.finditer(self.text, self.offsets[row - self.preamble])
        token = next(islice(tokens, skipped, None))
        offset, end = token.span(token.lastindex or 0)
        for _ in range(index):
            escape = _ESCAPE.match(self.text, offset)
            offset = escape.end() if escape else offset + 1
        return place_in(self.text, min(offset, end))


def find_list(text: str, symbols: str) -> ListText | str | None:
    """The list in ``text``, whose lines end in a bare line feed, or None if it holds none.

    Of an object, it is the value that is most like a board of ``symbols``, which may be a string.
    """
    if _EMPTY.fullmatch(text) and "]" in text:
        raise no_board()
    if (start := _find_opening(text)) is None:
        return None
    # No escape is longer than six characters.
    markup = sum(map(text.count, " \t\n,[]()\"'b\xa0")) + 6 * text.count("\\")
    check_size(len(text) - markup, roughly=True)

    rows: list[str | list[str]] = [*text[:start].split("\n")[:-1]]
    if is_object := _OBJECT.match(text, start):
        start = _find_member(text, start, symbols or "#.")
        if text[start] != "[":
            return _string(next(_TOKEN.finditer(text, start)))

    offsets = []
    tokens = _TOKEN.finditer(text, start + 1)
    while not (token := next(tokens))["close"]:
        offsets.append(token.start())
        cells = takewhile(lambda cell: not cell["close"], tokens)
        rows.append(list(map(_string, cells)) if token["open"] else _string(token))

    ending = _ENDING.match(text, token.end())
    if not is_object and ending and ending.end() < len(text):
        message = "text after the end of the list. Give one list, with all the rows inside it"
        raise ParseError(message, *place_in(text, ending.end()))
    return ListText(text, rows, len(rows) - len(offsets), offsets)


def _find_opening(text: str) -> int | None:
    """The first bracket that opens a list of strings and starts a line or follows a label."""
    for opening in _OPENING.finditer(text):
        start = opening.start()
        label = text[max(0, start - 200) : start].rpartition("\n")[2].strip()
        if not label or ((label[-1] in "=:(\uff1a" or opening[0] == "{") and "#" not in label):
            return start
    return None


def _find_member(text: str, start: int, symbols: str) -> int:
    """Where the board begins among the values of an object, at any depth."""
    ranked = []
    for member in _MEMBER.finditer(text, start):
        if value := member[1]:
            cells = re.sub(r"""\\.|[\[\]"',\s]""", "", value)
            lead = 2 * sum(map(cells.count, set(symbols))) - len(cells)
            score = max(lead, 0) if "#" in cells or "." in cells else 0
            is_list = bool(_OPENING.match(value))
            ranked.append((score, is_list, lead == len(cells), len(cells), member.start(1)))
    if not ranked:
        raise no_board()
    best, *others = sorted(ranked, reverse=True)
    if others and others[0][1] and 2 * others[0][0] > best[0]:
        second = max(best[-1], others[0][-1])
        raise ParseError("a second board in the object. Give one", *place_in(text, second))
    return best[-1]


def _string(token: re.Match[str]) -> str:
    kind = token.lastgroup or 0
    found = token[kind]
    if kind not in ("open", "close", "other"):
        return _ESCAPE.sub(_unescape, found) if "\\" in found else found
    if not found:
        message = "the list is never closed. Was the end of it cut off?"
    elif found in "\"'":
        message = "this quotation mark is never closed"
    else:
        message = f"unexpected character {brief(found)} in a list of quoted rows or cells"
    raise ParseError(message, *place_in(token.string, token.start(kind)))


def _unescape(escape: re.Match[str]) -> str:
    code = escape[0][1:]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, "\\")
