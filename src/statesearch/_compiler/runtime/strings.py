"""The methods of strings that are spelt out. Indexes here are not checked.

Those that ask nothing of a character but whether it equals another serve ``bytes`` too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from statesearch._compiler.operations import is_below, limit, only_compiled
from statesearch._compiler.runtime.intrinsics import characters, fresh, rare, view
from statesearch._state import CHARACTERS

__unchecked__ = True

F = TypeVar("F", bound=Callable[..., Any])
_CAPITAL_SIGMA = 0x3A3
_LINE_ENDS = 10, 11, 12, 13, 0x1C, 0x1D, 0x1E, 0x85, 0x2028, 0x2029


def joined(*pieces: str) -> str:
    """The strings, end to end."""
    only_compiled()


def spelt(piece: Any, like: Any = "") -> Any:
    """A string that is spelt out or, if ``like`` is no string, ``bytes`` that are built."""
    only_compiled()


def made_of(items: Any, like: Any = "") -> Any:
    """The string or the ``bytes`` with these characters or numbers, which must not change."""
    only_compiled()


def numbers(text: Any) -> tuple[int, ...]:
    """Each character's number. It is the code point only below 128."""
    only_compiled()


def is_label(value: Any) -> bool:
    """Whether it is a string that compiled code cannot spell."""
    only_compiled()


def only_spells(function: F) -> F:
    """Promise that a function changes nothing and never raises, so a call can be dropped."""
    vars(function)["only_spells"] = True
    return function


def held_count() -> int:
    """How many strings the problem holds, among which are all of their characters."""
    only_compiled()


@only_spells
def character(point: int) -> Any:
    return made_of((point if is_below(point, CHARACTERS) else number_of(point),))[0]


@rare
def number_of(point: int) -> int:
    """The number of a character that is not ASCII."""
    # Characters are numbered after the strings that they come from.
    for number in range(held_count() - 1, CHARACTERS, -1):
        if len(held := made_of((number,))[0]) == 1 and ord(held) == point:
            return number
    limit("making a character that is not ASCII, and is in none of the problem's strings")


def is_ascii(text: str) -> bool:
    bits = 0
    for number in numbers(text):
        bits |= number
    return bits < CHARACTERS


def compare(test: Callable[[Any, Any], Any], a: str, b: str) -> Any:
    for place in range(min(len(a), len(b))):
        if a[place] != b[place]:
            return test(ord(a[place]), ord(b[place]))
    return test(len(a), len(b))


@only_spells
def repeat(text: Any, times: int) -> Any:
    return made_of(numbers(text) * times, text)


def join(separator: Any, pieces: Iterable[Any]) -> Any:
    made: list[int] = []
    is_first, is_wrong = True, False
    label = separator if is_label(separator) else None
    for piece in pieces:
        if isinstance(separator, str) and not isinstance(piece, str):
            is_wrong = True  # Python takes all the pieces before it looks at any.
        elif is_label(piece):
            label = piece
        elif not is_label(separator):
            if separator and not is_first:
                made.extend(numbers(separator))
            made.extend(numbers(spelt(piece, separator)))
            is_first = False
    if is_wrong:
        raise TypeError
    return made_of(made, separator) if label is None else label


@only_spells
def join_strings(separator: str, pieces: tuple[str, ...]) -> Any:
    return join(separator, pieces)


@only_spells
def join_held(pieces: tuple[str, ...]) -> Any:
    """``"".join`` of held strings. If each is one ASCII character, they spell the result."""
    bits = 0
    for number in numbers(made_of(pieces)):
        bits |= number
    return made_of(pieces) if bits < CHARACTERS else _join_longer(pieces)


@rare
def _join_longer(pieces: tuple[str, ...]) -> Any:
    made: list[str] = []
    for piece in pieces:
        made.extend(characters(piece))
    return made_of(made)


def _window(count: int, start: Any, stop: Any) -> tuple[int, int]:
    """As for a slice, except that the start may lie past the end."""
    first, end = 0, count
    if start is not None:
        first = max(start + count, 0) if start < 0 else min(start, count + 1)
    if stop is not None:
        end = max(stop + count, 0) if stop < 0 else min(stop, count)
    return first, end


def _occurs_at(text: Any, piece: Any, start: int) -> bool:
    for place in range(len(piece)):  # noqa: SIM110
        if text[start + place] != piece[place]:
            return False
    return True


def _next(text: Any, piece: Any, first: int, end: int) -> int:
    for place in range(first, end - len(piece) + 1):
        if _occurs_at(text, piece, place):
            return place
    return -1


def find(text: Any, piece: Any, start: Any = None, stop: Any = None, /) -> int:
    first, end = _window(len(text), start, stop)
    return _next(text, piece, first, end)


def rfind(text: Any, piece: Any, start: Any = None, stop: Any = None, /) -> int:
    first, end = _window(len(text), start, stop)
    for place in range(end - len(piece), first - 1, -1):
        if _occurs_at(text, piece, place):
            return place
    return -1


def index(text: Any, piece: Any, start: Any = None, stop: Any = None, /) -> int:
    if (place := find(text, piece, start, stop)) < 0:
        raise ValueError
    return place


def rindex(text: Any, piece: Any, start: Any = None, stop: Any = None, /) -> int:
    if (place := rfind(text, piece, start, stop)) < 0:
        raise ValueError
    return place


def contains(text: Any, piece: Any) -> bool:
    return _next(text, piece, 0, len(text)) >= 0


def count(text: Any, piece: Any, start: Any = None, stop: Any = None, /) -> int:
    found = 0
    place, end = _window(len(text), start, stop)
    if len(piece) == 1:
        for item in range(place, end):
            found += text[item] == piece[0]
        return found
    while (place := _next(text, piece, place, end)) >= 0:
        found, place = found + 1, place + max(len(piece), 1)
    return found


def has_affix(text: Any, pieces: Any, is_suffix: bool, start: Any = None, stop: Any = None) -> bool:
    first, end = _window(len(text), start, stop)
    for each in view(pieces):
        piece = spelt(each, text)
        last = end - len(piece)
        if first <= last and _occurs_at(text, piece, last if is_suffix else first):
            return True
    return False


@only_spells
def removeprefix(text: Any, piece: Any, /) -> Any:
    return text[len(piece) :] if text.startswith(piece) else text


@only_spells
def removesuffix(text: Any, piece: Any, /) -> Any:
    return text[: len(text) - len(piece)] if text.endswith(piece) else text


@only_spells
def replace(text: Any, old: Any, new: Any, most: int = -1, /) -> Any:
    made: list[int] = []
    done = place = 0
    while most and (place := _next(text, old, place, len(text))) >= 0:
        made.extend(numbers(text[done:place]))
        made.extend(numbers(new))
        done, place, most = place + len(old), place + max(len(old), 1), max(most - 1, -1)
    made.extend(numbers(text[done:]))
    return made_of(made, text)


def partition(text: Any, separator: Any, /) -> tuple[Any, Any, Any]:
    if not separator:
        raise ValueError
    if (place := find(text, separator)) < 0:
        return text, text[:0], text[:0]
    return text[:place], separator, text[place + len(separator) :]


@fresh
def split(text: str, sep: str | None = None, maxsplit: int = -1) -> list[str]:
    pieces: list[str] = []
    if sep is None:
        while text := lstrip(text):
            end = len(text) if len(pieces) == maxsplit else 0
            while end < len(text) and not text[end].isspace():
                end += 1
            pieces.append(text[:end])
            text = text[end:]
        return pieces
    if not sep:
        raise ValueError
    while len(pieces) != maxsplit and (end := find(text, sep)) >= 0:
        pieces.append(text[:end])
        text = text[end + len(sep) :]
    pieces.append(text)
    return pieces


@fresh
def splitlines(text: str, keepends: bool = False) -> list[str]:
    lines: list[str] = []
    first = place = 0
    while place < len(text):
        after = place + 1
        if ord(text[place]) in _LINE_ENDS:
            after += text[place] == "\r" and after < len(text) and text[after] == "\n"
            lines.append(text[first : after if keepends else place])
            first = after
        place = after
    if first < len(text):
        lines.append(text[first:])
    return lines


def _is_stripped(each: str, unwanted: str | None) -> bool:
    return each.isspace() if unwanted is None else each in characters(unwanted)


@only_spells
def lstrip(text: str, unwanted: str | None = None, /) -> str:
    first = 0
    while first < len(text) and _is_stripped(text[first], unwanted):
        first += 1
    return text[first:]


@only_spells
def rstrip(text: str, unwanted: str | None = None, /) -> str:
    end = len(text)
    while end and _is_stripped(text[end - 1], unwanted):
        end -= 1
    return text[:end]


@only_spells
def strip(text: str, unwanted: str | None = None, /) -> str:
    return lstrip(rstrip(text, unwanted), unwanted)


@only_spells
def padded(text: str, width: int, fill: str, halves: int) -> str:
    """Of the room that is left, none, half or all goes before: ``halves`` is 0, 1 or 2."""
    if width <= len(text):
        return text
    room = width - len(text)
    before = room if halves == 2 else room * halves >> 1
    return joined(fill * before, text, fill * (room - before))


def _as_fill(fill: str) -> Any:
    if len(fill) != 1:
        raise TypeError
    return spelt(fill)


def ljust(text: str, width: int, fill: str = " ", /) -> str:
    return padded(text, width, _as_fill(fill), 0)


def rjust(text: str, width: int, fill: str = " ", /) -> str:
    return padded(text, width, _as_fill(fill), 2)


@only_spells
def zfill(text: str, width: int, /) -> str:
    sign = int(len(text) > 0 and (text[0] == "-" or text[0] == "+"))
    return joined(text[:sign], "0" * (max(width, 0) - len(text)), text[sign:])


@only_spells
def recased(change: Callable[[str], str], text: str) -> Any:
    made: list[str] = []
    for each in text:
        if (changed := change(each)) != each and ord(each) == _CAPITAL_SIGMA:
            limit("the lower case of a Greek sigma, which depends on its place in a word")
        made.extend(characters(changed))
    return made_of(made)


def all_are(test: Callable[[str], bool], text: str) -> bool:
    for each in text:
        if not test(each):
            return False
    return len(text) > 0 or test("")


def has_one_case(test: Callable[[str], bool], text: str) -> bool:
    is_found = False
    for each in text:
        if test(each):
            is_found = True
        elif each.islower() or each.istitle():
            return False
    return is_found


def translate(text: str, table: dict[int, Any]) -> Any:
    made: list[str] = []
    for each in text:
        new = table.get(ord(each), each)
        if new is not None:
            made.extend(characters(character(new) if isinstance(new, int) else new))
    return made_of(made)
