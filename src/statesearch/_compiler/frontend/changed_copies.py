"""Making ``a = list(t); a[i] = x; tuple(a)`` and ``t[:i] + (x,) + t[i + 1:]`` in one pass.

That is how most moves are written. Done step by step it takes two copies, and the second stalls the
processor, which cannot load a vector from words that have just been stored one by one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from statesearch._compiler.backend import (
    ITEMS,
    VECTOR,
    Code,
    Operand,
    Word,
    convert,
    has_same_words,
)
from statesearch._compiler.ir import INT, Apply, Call, Function, Int, Record, Seq, Value, reachable
from statesearch._compiler.operations import LANES
from statesearch._compiler.primitives import instruction, sequences

_MOST_CHANGES = 4


@instruction
def _place(code: Code, items: Operand, index: Operand, is_checked: bool) -> Word:
    return sequences.place_in(code, index.word, items.words[1], is_checked)


def _words(code: Code, changes: Sequence[Operand], type_: Seq) -> list[tuple[Word, Word]]:
    pairs = zip(changes[::2], changes[1::2], strict=True)
    return [(place.word, convert(code, item, type_.item)[0]) for place, item in pairs]


@instruction
def _changed_item(code: Code, items: Operand, place: Operand, *changes: Operand) -> Word:
    word: Word = code.load(items.words[0], place.word)
    for changed, item in _words(code, changes, Seq(tuple, code.result)):
        word = code.select(code.compare("eq", place.word, changed), item, word)
    return word


@instruction
def _changed_copy(code: Code, items: Operand, *changes: Operand) -> tuple[Word, Word]:
    assert isinstance(code.result, Seq)
    (source, count), tail = items.words, f"align 8{code.module.access(ITEMS)}"
    target, lanes = code.allocate(count), ", ".join(f"i64 {lane}" for lane in range(LANES))
    vectors = [
        (code.emit(f"sub {VECTOR} {code.splat(place)}, <{lanes}>"), code.splat(item))
        for place, item in _words(code, changes, code.result)
    ]

    def move(index: Word) -> None:
        some = code.emit(f"load {VECTOR}, ptr {code.pointer(source, index)}, {tail}")
        first = code.splat(index)
        for firsts, item in vectors:
            is_it = code.emit(f"icmp eq {VECTOR} {firsts}, {first}")
            some = code.emit(f"select <{LANES} x i1> {is_it}, {VECTOR} {item}, {VECTOR} {some}")
        code.lines.append(f"store {VECTOR} {some}, ptr {code.pointer(target, index)}, {tail}")

    code.repeat(count, move, LANES, once=True)
    return target, count


@instruction
def _spliced(code: Code, head: Operand, middle: Operand, tail: Operand) -> list[Word]:
    """Slices share their tuple's memory, so their addresses show whether one item parts them."""
    (start, place), (rest, count) = head.words, tail.words
    skipped = code.op("add", place, 1)

    def changed() -> tuple[Word, Word]:
        whole = Operand(head.type, (start, code.op("add", skipped, count)))
        return _changed_copy.emit(code, whole, Operand(INT, [place]), middle.part(0))  # type: ignore[no-any-return]

    joined = partial(sequences.concatenation.emit, code, head, middle, tail)
    return code.cases(code.compare("ne", code.offset(start, skipped), rest), [changed, joined])


def _name(operation: Apply | Call) -> str:
    return operation.instruction.name if isinstance(operation, Apply) else ""


def _is_fusable(made: Apply, uses: Sequence[Apply | Call]) -> bool:
    """Whether a list of words is a tuple's copy, which is only indexed until it is copied back."""
    [source], names = made.operands, list(map(_name, uses))
    item = made.result.type.inner[0]
    is_tuple = isinstance(source.type, Seq) and source.type.cls is tuple
    if not is_tuple or item.width != 1 or names[-1:] != ["concatenation"]:
        return False
    return (
        set(names[:-1]) <= {"item", "set_item"}
        and names.count("set_item") <= _MOST_CHANGES
        and len(uses[-1].operands) == 1
        and all(made.result not in use.operands[1:] for use in uses)
        and has_same_words(source.type.inner[0], item)
        and has_same_words(item, uses[-1].result.type.inner[0])
    )


def _fused(made: Apply, uses: Sequence[Apply]) -> dict[Apply | Call, list[Apply]]:
    """What takes the place of each operation."""
    [source], changes = made.operands, list[Value]()
    replaced: dict[Apply | Call, list[Apply]] = {made: []}
    for use in uses[:-1]:
        place = Value(INT)
        checks = {"is_checked": use.constants["is_checked"]}
        replaced[use] = [Apply(place, _place, (source, use.operands[1]), checks, use.place)]
        if _name(use) == "item":
            operands = source, place, *changes
            replaced[use].append(Apply(use.result, _changed_item, operands, {}, use.place))
        else:
            changes += place, use.operands[2]
    last = uses[-1]
    return replaced | {
        last: [Apply(last.result, _changed_copy, (source, *changes), {}, last.place)]
    }


def _is_splice(first: Apply | Call, second: Apply | Call) -> bool:
    """Whether two operations are ``a + (x,) + b``, for tuples of words."""
    pair = first, second
    if any(_name(each) != "concatenation" or len(each.operands) != 2 for each in pair):
        return False
    (head, middle), (joined, tail), item = (
        first.operands,
        second.operands,
        second.result.type.inner[0],
    )
    return (
        joined is first.result
        and isinstance(middle.type, Record)
        and len(middle.type.parts) == item.width == 1
        and all(
            isinstance(end.type, Seq) and has_same_words(end.type.item, item)
            for end in (head, tail)
        )
    )


def _may_be_lists(function: Function) -> set[Value]:
    """The values that may be views of a list's items, which can change though typed as tuples."""
    blocks, found = function.blocks(), set[Value]()
    operations = [each for block in blocks for each in block.operations]
    moves = [move for block in blocks for edge in block.terminator.edges for move in edge.moves]
    while True:
        count = len(found)
        found.update(target for target, value in moves if value in found)
        for each in operations:
            is_derived = _name(each) != "new_list" and not found.isdisjoint(each.operands)
            if _name(each) == "view" or (is_derived and not isinstance(each.result.type, Int)):
                found.add(each.result)
        if len(found) == count:
            return found


def fuse_changed_copies(entries: Sequence[Function]) -> None:
    """Do so wherever the whole life of the list, or of the first sum, is in one block."""
    for function in reachable(entries):
        blocks, counts = function.blocks(), Counter[Value]()
        for block in blocks:
            end = block.terminator
            counts.update(value for each in block.operations for value in each.operands)
            counts.update([*end.operands, *(value for e in end.edges for _, value in e.moves)])
        for block in blocks:
            joins = [each for each in block.operations if _name(each) == "concatenation"]
            for first, second in pairwise(joins):
                is_splice = counts[first.result] == 1 and _is_splice(first, second)
                if is_splice and first.operands[0] not in _may_be_lists(function):
                    pieces = *first.operands, second.operands[1]
                    spliced = Apply(second.result, _spliced, pieces, {}, second.place)
                    kept = (each for each in block.operations if each is not first)
                    block.operations = [spliced if each is second else each for each in kept]
                    counts[second.result] = 0  # It is no longer the result of a concatenation.
            for made in [each for each in block.operations if _name(each) == "new_list"]:
                uses = [each for each in block.operations if made.result in each.operands]
                assert isinstance(made, Apply)
                is_fusable = len(uses) == counts[made.result] and _is_fusable(made, uses)
                if is_fusable and made.operands[0] not in _may_be_lists(function):
                    new = _fused(made, [each for each in uses if isinstance(each, Apply)])
                    block.operations = [x for old in block.operations for x in new.get(old, [old])]
