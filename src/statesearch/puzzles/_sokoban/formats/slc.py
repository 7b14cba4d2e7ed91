"""Sokoban collections in XML, the .slc format.

An XML parser would give up on the whole file at one stray ``&``, and would have to be kept from
fetching and expanding. This reads the three tags that matter, and has no means of doing either.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

import attrs

from statesearch._core import ParseError
from statesearch._grid import decode
from statesearch.puzzles._sokoban.formats.xsb import Entry, Origin, RowReader

_PROLOG = re.compile(r"\s*+<(?:\?xml|!DOCTYPE|SokobanLevels)\b")
_ENCODING = re.compile(
    rb"""\s*+<\?xml[^>]{0,100}encoding=["']"""
    rb"""((?:windows-|cp)125[0-8]|iso-8859-(?:[2-9]|1[013-6])|koi8-[rtu]"""
    rb"""|shift_jis|gb(?:k|2312|18030)|big5|euc-(?:jp|kr))["']""",
    re.IGNORECASE,
)
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <!\[CDATA\[(?P<literal>.*?)(?:\]\]>|\Z)
    | (?P<entity><!ENTITY)
    | <(?P<close>/?)(?:\w++:)?(?P<name>\w++)
      (?P<attributes>(?:[^<>"']++|"[^<"]*+"|'[^<']*+'|["'])*+)>?""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\s(Id|Copyright)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.IGNORECASE)
_REFERENCE = re.compile(r"&#?\w{1,32};")


def is_slc(text: str) -> bool:
    return bool(_PROLOG.match(text)) or ("</L>" in text and "<Level" in text)


def decode_levels(data: bytes) -> str:
    """The text of a level file, which may be in an encoding that its XML declaration names."""
    declared = _ENCODING.match(data)
    return decode(data, declared[1].decode()) if declared else decode(data)


@attrs.define
class _Level:
    number: int
    title: str | None
    author: str | None
    rows: list[str] = attrs.Factory(list)
    numbers: list[int] = attrs.Factory(list)
    fault: ParseError | None = None


def read_slc(text: str) -> list[Entry]:
    """The levels in ``text``, whose lines end in a bare line feed, broken ones included."""
    reader = RowReader(len(text))
    entries = []
    for level in _levels(text):
        rows: tuple[str, ...] = ()
        origin = Origin(fault=level.fault)
        if not level.fault:
            rows, origin = reader.read(level.rows or [""], level.numbers or [level.number])
            if origin.fault and origin.fault.column:
                message = str(origin.fault).partition(": ")[2]
                origin = Origin(fault=ParseError(message, origin.fault.line))
        entries.append(Entry(rows, attrs.evolve(origin, margin=None), level.title, level.author))
    return entries


def _levels(text: str) -> Iterator[_Level]:
    level: _Level | None = None
    row: list[str] | None = None
    collection_author = None
    number = counted = end = 0
    for markup in _MARKUP.finditer(text):
        number += text.count("\n", counted, markup.start())
        if markup["entity"]:
            message = "the file declares XML entities, which are never expanded. Remove them"
            raise ParseError(message, number + 1)
        if row is not None:
            row += _unescape(text[end : markup.start()]), markup["literal"] or ""
        counted, end = markup.span()
        if not markup["name"]:
            continue

        name, closes = markup["name"].lower(), markup["close"]
        is_empty = markup[0].endswith("/>")
        if level and row is not None:
            level.rows.append("".join(row))
            row = None
            if not (name == "l" and closes) or "\n" in level.rows[-1]:
                fault = ParseError("this <L> is not closed on its line", level.numbers[-1] + 1)
                level.fault = level.fault or fault
        if name == "levelcollection" and not closes:
            collection_author = _attributes(markup).get("copyright")
        elif name == "level":
            if level:
                yield level
            level = None
            if not closes:
                given = _attributes(markup)
                level = _Level(number, given.get("id"), given.get("copyright", collection_author))
        elif name == "l" and not closes:
            # Rows whose <Level> tag is damaged are still a level, and keep their number.
            level = level or _Level(number, None, collection_author)
            level.numbers.append(number)
            if is_empty:
                level.rows.append("")
            else:
                row = []
    if level:
        level.fault = ParseError("this level is never closed. Was it cut off?", level.number + 1)
        yield level


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    found = _ATTRIBUTE.findall(tag["attributes"])
    values = {name.lower(): _unescape(double or single).strip() for name, double, single in found}
    return {name: value for name, value in values.items() if value}


def _unescape(text: str) -> str:
    if "&" not in text:
        return text
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), text).replace("\xa0", " ")
