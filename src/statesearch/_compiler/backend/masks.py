"""Between a member and its bit. ``runtime.masks`` explains the layout of a universe."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

from statesearch._compiler.backend.code import CONSTANT, Code, Operand, Word
from statesearch._compiler.ir import BITS, Members, Record, Union, shape_of
from statesearch._compiler.runtime import masks


def universe(code: Code, members: Members) -> Word:
    """Its address, which lies before the inputs."""
    return code.load(code.get("inputs"), -1 - members.number, CONSTANT)


def leaves(code: Code, member: Operand) -> list[Word]:
    """The leaves of a value of a universe's very type."""
    type_ = member.type
    if isinstance(type_, Record):
        return [leaf for part in member.parts() for leaf in leaves(code, part)]
    if not isinstance(type_, Union):
        return list(member.words)

    def side_by_side(chosen: int) -> list[Word]:
        found: list[Word] = []
        for number, option in enumerate(type_.options):
            zeros = [0] * shape_of(option).width
            found += leaves(code, member.option(option)) if number == chosen else zeros
        return found

    arms = [partial(side_by_side, number) for number in range(len(type_.options))]
    return [member.word, *code.cases(member.word, arms)]


def find(code: Code, address: Word, wanted: Sequence[Word]) -> Word:
    """The offset of the entry with these leaves in a universe, or 0."""
    hashed: Word = 0
    for leaf in wanted:
        hashed = code.op("mul", code.op("add", hashed, leaf), masks.SCATTER)
    offsets: list[Word] = []

    def probe(slot: Word) -> tuple[Word, Word]:
        offsets.append(offset := code.load(address, code.op("add", slot, masks.SLOTS)))
        differs: Word = 0
        for place, leaf in enumerate(wanted, masks.LEAVES):
            theirs = code.load(address, code.op("add", offset, place))
            differs = code.op("or", differs, code.op("xor", theirs, leaf))
        following = code.op("and", code.op("add", slot, 1), 2**masks.SLOT_BITS - 1)
        return following, code.select(code.compare("ne", differs, 0), offset, 0)

    code.loop(code.op("lshr", hashed, 64 - masks.SLOT_BITS), probe)
    return offsets[0]


def count(code: Code, words: Sequence[Word]) -> Word:
    """The number of bits that are set."""
    counts: list[Word] = [code.intrinsic("ctpop", word) for word in words]
    return reduce(partial(code.op, "add"), counts)


def sorted_leaves(code: Code, members: Members, words: Sequence[Word]) -> tuple[Word, Word]:
    """The address of the leaves of a mask's members, sorted, and the number of members."""
    address, width = universe(code, members), shape_of(members.item).width
    target = code.allocate(total := count(code, words), width)
    # Whoever added a member that this mask has, had first marked it in the other entries.
    code.lines.append("fence acquire")

    def copy_member(word: Word, rest: Word) -> tuple[Word, Word]:
        bit = code.op("add", code.op("mul", word, 64), code.intrinsic("cttz", rest, flag="true"))
        entry = code.offset(address, code.op("mul", bit, masks.LEAVES + width))
        smaller = code.load_item(code.offset(entry, masks.ENTRIES + masks.SMALLER), 0, BITS)
        place = count(code, list(map(partial(code.op, "and"), words, smaller)))
        first = masks.ENTRIES + masks.LEAVES
        code.store_item(target, place, [code.load(entry, first + n) for n in range(width)])
        rest = code.op("and", rest, code.op("sub", rest, 1))
        return rest, rest

    def copy_word(word: Word) -> None:
        bits = words[0]
        for number, other in enumerate(words[1:], 1):
            bits = code.select(code.compare("eq", word, number), other, bits)

        def copy_members() -> list[Word]:
            code.loop(bits, partial(copy_member, word))
            return []

        code.cases(code.compare("eq", bits, 0), [copy_members, list])

    used: Word = 1
    for number, other in enumerate(words[1:], 2):
        used = code.select(other, number, used)
    code.repeat(used, copy_word, once=True)
    return target, total
