"""Changing a value's words to those of a wider type, or of the part of a union that it is in."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import partial

from statesearch._compiler.backend.code import CONSTANT, HEADER, Code, Operand, Word, signed
from statesearch._compiler.ir import (
    NEVER,
    STR,
    TEXT,
    Float,
    Int,
    Known,
    List,
    Mutable,
    Record,
    Seq,
    Type,
    Union,
    family,
    is_wide,
    options_of,
)
from statesearch._compiler.operations import LANES
from statesearch._state import CHARACTERS, limbs_of


def has_same_words(a: Type, b: Type) -> bool:
    """Whether a value of type ``a`` is one of type ``b`` as it stands."""
    if a == b or (isinstance(a, Int | Mutable) and type(a) is type(b)):
        return True
    if type(a) is not type(b) or len(a.inner) != len(b.inner) or a.width != b.width:
        return False
    if isinstance(a, Seq) and a.item == NEVER:
        return True
    pairs = list(zip(a.inner, b.inner, strict=True))
    if isinstance(a, Union) and any(family(x) != family(y) for x, y in pairs):
        return False
    return bool(pairs) and all(has_same_words(x, y) for x, y in pairs)


def convert(code: Code, value: Operand, target: Type) -> Sequence[Word]:
    """The value's words, as a ``target``."""
    source = value.type
    if not target.width:
        return ()
    if has_same_words(source, target):
        return value.words
    if source == NEVER:
        return [0] * target.width
    if isinstance(source, Union):
        return _from_union(code, value, source, target)
    if isinstance(target, Union):
        tag = list(map(family, target.options)).index(family(source))
        words = convert(code, value, target.options[tag])
        return [tag, *words, *[0] * (target.width - 1 - len(words))]
    if target == TEXT:
        return _spelt(code, value)
    if isinstance(source, Known):
        if is_wide(target):
            return limbs_of(source.value, target.width)
        return [_known(code, source.value, target)]
    if is_wide(target):
        assert source.width < target.width
        sign = code.op("ashr", value.words[-1], 63)
        return [*value.words, *[sign] * (target.width - source.width)]
    if isinstance(target, Record):
        pairs = zip(value.parts(), target.parts, strict=True)
        return [word for part, type_ in pairs for word in convert(code, part, type_)]
    assert isinstance(target, Seq), (source, target)
    if isinstance(source, Record):
        words = [word for part in value.parts() for word in convert(code, part, target.item)]
        if all(isinstance(word, int) for word in words):
            return code.module.constants([*words, *[0] * LANES]), len(source.parts)
        code.store_item(address := code.allocate(len(words)), 0, words)
        return address, len(source.parts)
    address = code.allocate(value.words[1], target.item.width)
    copy_items(code, address, value, target.item)
    return address, value.words[1]


def _spelt(code: Code, string: Operand) -> Sequence[Word]:
    if isinstance(string.type, Known) and (text := string.type.value).isascii():
        return code.module.constants([*text.encode(), *[0] * LANES]), len(text)
    [table], [number] = code.input(code.module.spellings()), convert(code, string, STR)
    return code.load_item(table, number, TEXT, CONSTANT)


def _known(code: Code, value: object, target: Type) -> Word:
    if isinstance(target, Int):
        return signed(int(value))  # type: ignore[call-overload]
    if isinstance(target, Float):
        return int(struct.unpack("q", struct.pack("d", value))[0])
    if type(value) is str and len(value) == 1 and ord(value) < CHARACTERS:
        return ord(value)
    return code.input(code.module.symbol(value))[0]


def _from_union(code: Code, value: Operand, source: Union, target: Type) -> Sequence[Word]:
    families = set(map(family, options_of(target)))
    possible = [option for option in source.options if family(option) in families]
    if len(possible) == 1:
        return convert(code, value.option(possible[0]), target)
    arms = [value.option(o) if o in possible else Operand(NEVER) for o in source.options]
    return code.cases(value.words[0], [partial(convert, code, arm, target) for arm in arms])


def view(code: Code, items: Operand) -> Operand:
    """A list's items as they are now, or else the value itself."""
    if not isinstance(items.type, List):
        return items
    words = [code.load(items.word, field, HEADER) for field in (0, 1)]
    return Operand(Seq(tuple, items.type.site.item), words)


def copy_items(code: Code, address: Word, items: Operand, target: Type) -> None:
    """Write a record's or a sequence's items side by side. ``LANES`` more words may change."""
    if isinstance(items.type, Record):
        for index, part in enumerate(items.parts()):
            code.store_item(address, index, convert(code, part, target))
        return
    (source, count), item = items.words, items.type.inner[0]
    if item == NEVER or not target.width:
        return
    if has_same_words(item, target):
        code.copy(address, source, code.op("mul", count, target.width))
        return

    def copy_item(index: Word) -> None:
        value = Operand(item, code.load_item(source, index, item))
        code.store_item(address, index, convert(code, value, target))

    code.repeat(count, copy_item)


def length(items: Operand) -> Word:
    """The number of a record's or a sequence's items."""
    return len(items.type.parts) if isinstance(items.type, Record) else items.words[1]
