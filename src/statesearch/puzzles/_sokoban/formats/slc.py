"""Sokoban collections in XML, the .slc format.

An XML parser would give up on the whole file at one stray ``&``, and would have to be kept from
fetching and expanding. This reads the three tags that matter, and has no means of doing either.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from statesearch._core import ParseError
from statesearch.puzzles._sokoban.formats.xsb import Entry, Origin, RowReader

_PROLOG = re.compile(r"\s*+<(?:\?xml|!DOCTYPE|SokobanLevels)\b")
_LITERAL = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_TAG = re.compile(
    r"""<(?P<close>/?)(?:\w++:)?(?P<name>\w++|!ENTITY)
    (?P<attributes>(?:[^<>"']++|"[^<"]*+"|'[^<']*+'|["'])*+)>?
    (?P<text>[^<]*+)(?P<end></(?:\w++:)?[Ll]\s*+>)?""",
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""\s(Id|Copyright)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.IGNORECASE)
_REFERENCE = re.compile(r"&#?\w{1,32};")


def is_slc(text: str) -> bool:
    return bool(_PROLOG.match(text)) or ("</L>" in text and "<Level" in text)


def read_slc(text: str) -> Iterator[Entry]:
    """The levels in ``text``, whose lines end in a bare line feed, broken ones included."""
    reader = RowReader(len(text), _line_alone)

    def entry(given: dict[str, str], fault: ParseError | None) -> Entry:
        numbers, lines = zip(*rows or [(start, "")], strict=True)
        drawn, origin = ((), Origin(fault=fault)) if fault else reader.read(lines, numbers)
        return Entry(drawn, origin, given.get("id"), given.get("copyright"))

    text = _LITERAL.sub(lambda found: html.escape(found[1] or "\n" * found[0].count("\n")), text)
    given: dict[str, str] | None = None
    common: dict[str, str] = {}
    rows: list[tuple[int, str]] = []
    fault = None
    start = number = counted = 0
    for tag in _TAG.finditer(text):
        number += text.count("\n", counted, tag.start())
        counted, name = tag.start(), (tag["close"] + tag["name"]).lower()
        if name == "!entity":
            message = "the file declares XML entities, which are never expanded. Remove them"
            raise ParseError(message, number + 1)
        if name == "levelcollection":
            common = {key: value for key, value in _attributes(tag).items() if key != "id"}
        if name in ("level", "/level") and given is not None:
            yield entry(given, fault)
            given, rows, fault = None, [], None
        # Rows whose <Level> tag is damaged are still a level, and keep their number.
        if name in ("level", "l") and given is None:
            given, start = common | _attributes(tag), number
        if name == "l":
            is_empty = tag["attributes"].endswith("/")
            rows.append((number, "" if is_empty else _unescape(tag["text"])))
            if not is_empty and (not tag["end"] or "\n" in rows[-1][1]):
                fault = fault or ParseError("this <L> is not closed on its line", number + 1)
    if given is not None:
        yield entry(given, ParseError("this level is never closed. Was it cut off?", start + 1))


def _line_alone(row: int, index: int) -> tuple[int, None]:
    return row + 1, None


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    found = _ATTRIBUTE.findall(tag["attributes"])
    values = {name.lower(): _unescape(double or single).strip() for name, double, single in found}
    return {name: value for name, value in values.items() if value}


def _unescape(text: str) -> str:
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), text).replace("\xa0", " ")
