"""Frozensets that are bit masks. See ``ir.masks`` and ``runtime.masks``.

Whatever has no rule here gets the members as a tuple, and treats the mask as it does a table.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial, reduce

from statesearch._compiler.backend import VECTOR, Code, Operand, Rows, Word, masks
from statesearch._compiler.ir import (
    BITS,
    BOOL,
    FALSE,
    INT,
    MASK_WORDS,
    NEVER,
    NONE,
    TRUE,
    Known,
    Machine,
    Members,
    Mutable,
    Seq,
    Site,
    Type,
    Value,
    class_of,
    is_mask,
    join,
    mask_type,
    members_of,
    options_of,
    widen,
)
from statesearch._compiler.memory import Words
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, constant_of, instruction, known
from statesearch._compiler.primitives.table import emits, expands
from statesearch._compiler.runtime import intrinsics, sets
from statesearch._compiler.runtime import masks as runtime

REORDERS = "lists a mask in another order than a table would have"
_WORDS = Machine(Words)
_LONGEST_UNROLLED = 4
_ADDING = operator.or_, operator.xor, operator.ior, operator.ixor


def _members(mask: Value) -> Members:
    members = members_of(mask.type)
    assert members is not None
    return members


def _covers(members: Members, item: Type) -> bool:
    """Whether values of this type can be looked up by their leaves."""
    is_plain = not any(isinstance(inner, Mutable) for inner in item.walk())
    return is_plain and join(members.item, widen(item)) == members.item


def _mask(b: Builder, members: Members, bits: Value, order: Value | None = None) -> Value:
    return b.pack(mask_type(members).cls, [bits, order or Value(FALSE)])


def _bare(b: Builder, mask: Value) -> Value:
    """The mask in the one type that the runtime is compiled for."""
    return _mask(b, _members(mask), b.part(mask, 0))


def _is_sorted(mask: Value) -> bool:
    """Whether a table in its place would have its members sorted."""
    return all(x == TRUE or isinstance(x, Seq) for x in options_of(mask.type.inner[1]))


@instruction
def _no_bits(_: Code) -> list[Word]:
    return [0] * MASK_WORDS


@instruction
def _load_bits(code: Code, address: Operand) -> list[Word]:
    return code.load_item(address.word, 0, BITS)


@instruction
def _universe(code: Code, members: Members) -> Word:
    return masks.universe(code, members)


@instruction
def _find_member(code: Code, universe: Operand, member: Operand) -> Word:
    return masks.find(code, universe.word, masks.leaves(code, member))


@instruction
def _leaves(code: Code, member: Operand) -> Word:
    leaves = masks.leaves(code, member)
    code.store_item(address := code.allocate(len(leaves)), 0, leaves)
    return address


@instruction
def _combine_bits(code: Code, x: Operand, y: Operand, name: str) -> list[Word]:
    others = [code.op("xor", word, -1) for word in y.words] if name == "sub" else y.words
    return list(map(partial(code.op, "and" if name == "sub" else name), x.words, others))


@instruction
def _has_bits(code: Code, bits: Operand) -> Word:
    return code.compare("ne", reduce(partial(code.op, "or"), bits.words), 0)


@instruction
def _count_bits(code: Code, bits: Operand) -> Word:
    return masks.count(code, bits.words)


@instruction
def _list_members(
    code: Code, bits: Operand, members: Members, wanted: Site | None = None
) -> Sequence[Word]:
    if wanted is not None and wanted.item != TRUE:
        return 0, 0
    start, count = masks.sorted_leaves(code, members, bits.words)
    return Rows(code, 0).read_items(members.item, start, count)


@instruction
def _cache_before(code: Code, slots: Operand, number: int) -> Word:
    return code.offset(slots.words[0], -runtime.CACHE_WORDS * (number + 1))


@expands(runtime.empty, is_mask)
def _empty(b: Builder, like: Value) -> Value:
    return _mask(b, _members(like), b.apply(_no_bits, BITS))


@expands(runtime.load, is_mask, None)
def _load(b: Builder, like: Value, address: Value) -> Value:
    return _mask(b, _members(like), b.apply(_load_bits, BITS, address))


@emits(runtime.store, None, is_mask, result=NONE)
def _store(code: Code, address: Operand, mask: Operand) -> None:
    code.store_item(address.word, 0, mask.part(0).words)


@emits(runtime.exceeds, None, is_mask, result=BOOL)
def _exceeds(code: Code, address: Operand, mask: Operand) -> Word:
    lacking = "poison"
    for lane, word in enumerate(mask.part(0).words):
        others = code.op("xor", word, -1)
        lacking = code.emit(f"insertelement {VECTOR} {lacking}, i64 {others}, i32 {lane}")
    theirs = code.emit(f"load {VECTOR}, ptr {code.pointer(address.word)}, align 8")
    both, whole = code.emit(f"and {VECTOR} {theirs}, {lacking}"), f"i{64 * MASK_WORDS}"
    return code.word(
        code.emit(f"icmp ne {whole} {code.emit(f'bitcast {VECTOR} {both} to {whole}')}, 0")
    )


@expands(runtime.cache_of, is_mask, p.data_set)
def _cache_of(b: Builder, like: Value, data: Value) -> Value:
    return b.apply(_cache_before, _WORDS, b.part(data, -1), number=_members(like).number)


@expands(runtime.single, is_mask, None, p.constant)
def _single(b: Builder, like: Value, member: Value, adds: Value) -> Value:
    members = _members(like)
    return b.call(runtime.look_up, _empty(b, like), b.convert(member, members.item), adds)


@expands(runtime.universe_of, is_mask)
def _universe_of(b: Builder, like: Value) -> Value:
    return b.apply(_universe, _WORDS, members=_members(like))


@expands(runtime.find_entry, None, None)
def _find_entry(b: Builder, universe: Value, member: Value) -> Value:
    return b.apply(_find_member, INT, universe, member)


@expands(runtime.leaves_of, None)
def _leaves_of(b: Builder, member: Value) -> Value:
    return b.apply(_leaves, _WORDS, member)


def _are_read_listed(members: Members) -> object:
    """The fact that the program goes through the members of a mask that it read from a row."""
    return "lists what it read", members


def as_read(b: Builder, stored: Value) -> Value:
    """A row's mask. If its members are ever needed, they are listed now and just once."""
    members, bits = _members(stored), b.part(stored, 0)
    wanted, items = b.shared_site(_are_read_listed(members)), Seq(tuple, members.item)
    return _mask(
        b, members, bits, b.apply(_list_members, items, bits, members=members, wanted=wanted)
    )


@expands(runtime.listed, is_mask)
def _listed(b: Builder, mask: Value) -> Value:
    members = _members(mask)

    def of_option(order: Value) -> Value:
        if isinstance(order.type, Seq):
            b.declare(_are_read_listed(members))
            return order
        return b.apply(_list_members, Seq(tuple, members.item), b.part(mask, 0), members=members)

    return b.split(b.part(mask, 1), of_option)


def in_any_order(b: Builder, a_set: Value) -> Value:
    """A tuple of a set's members, for a use that their order cannot show in."""
    return b.call(runtime.listed if is_mask(a_set.type) else sets.members, a_set)


@expands(intrinsics.part, is_mask, Known(0).__eq__)
def keys(b: Builder, mask: Value, *_: Value) -> Value:
    """What stands for a table's keys."""
    if not _is_sorted(mask):
        b.declare(REORDERS)
    return b.recast(Seq(list, _members(mask).item), _listed(b, mask))


@expands(len, is_mask)
def _length(b: Builder, mask: Value) -> Value:
    return b.apply(_count_bits, INT, b.part(mask, 0))


@expands(bool, is_mask)
def _is_not_empty(b: Builder, mask: Value) -> Value:
    return b.apply(_has_bits, BOOL, b.part(mask, 0))


def _combined(b: Builder, name: str, x: Value, y: Value, *, is_sorted: bool = False) -> Value:
    bits = b.apply(_combine_bits, BITS, b.part(x, 0), b.part(y, 0), name=name)
    return _mask(b, _members(x), bits, known(is_sorted))


@expands(operator.contains, is_mask, p.anything)
def _contains(b: Builder, mask: Value, key: Value) -> Value:
    if not _covers(_members(mask), key.type):
        return b.call(runtime.holds, mask, key)
    return _is_not_empty(b, _combined(b, "and", mask, _single(b, mask, key, known(False))))


def _of_items(b: Builder, like: Value, items: Value, *, adds: bool) -> Value | None:
    """The mask of a tuple or a list, if its items are of the members' type."""
    if not _covers(_members(like), item := b.item_type(items.type)):
        return None
    mask = _empty(b, like)
    if p.fixed(items.type) and len(items.type.inner) <= _LONGEST_UNROLLED:
        for part in b.parts(items):
            mask = _combined(b, "or", mask, _single(b, like, part, known(adds)))
    elif item != NEVER:
        mask = b.call(runtime.gathered, mask, items, known(adds))
    return mask


def _whole(b: Builder, like: Value, other: Value) -> Value | None:
    """The mask of all of a collection, if it can have one."""
    if members_of(other.type) == _members(like):
        return other
    items = in_any_order(b, other) if p.a_set(other.type) else other
    if p.data_set(other.type) and _covers(_members(like), b.item_type(items.type)):
        return b.call(runtime.of_data, _empty(b, like), other, items)
    return _of_items(b, like, items, adds=True)


def _among(b: Builder, mask: Value, other: Value) -> Value:
    """A mask that agrees with a collection on the members of ``mask``."""
    if members_of(other.type) == _members(mask):
        return other
    if not p.a_set(other.type):
        return _of_items(b, mask, other, adds=False) or _among(b, mask, b.call(set, other))
    items = in_any_order(b, other)
    if not _covers(_members(mask), b.item_type(items.type)):
        return b.call(runtime.filtered, _bare(b, mask), other)
    among = runtime.among_data if p.data_set(other.type) else runtime.among_table
    return b.call(among, _bare(b, mask), other, items)


def combine(b: Builder, name: str, x: Value, y: Value) -> Value | None:
    """``or``, ``and``, ``sub`` or ``xor`` of a set and a set or a sequence, if it is a mask."""
    if class_of(x.type) is not frozenset:
        return None
    mask, other = (x, y) if is_mask(x.type) else (y, x)
    if not is_mask(mask.type) or (name == "sub" and mask is not x):
        return None
    if name == "sub":
        return _combined(b, name, x, _among(b, x, y), is_sorted=_is_sorted(x))
    if name != "and":
        return (whole := _whole(b, mask, other)) and _combined(b, name, mask, whole)
    if not _covers(_members(mask), _item_type(b, other)):
        return None  # The members of the result may be the other's, which are of other classes.
    is_sorted = is_mask(other.type) and _is_sorted(other) and _is_sorted(mask)
    return _combined(b, name, mask, _among(b, mask, other), is_sorted=is_sorted)


def _item_type(b: Builder, items: Value) -> Type:
    if (members := members_of(items.type)) is not None:
        return members.item
    return b.item_type((b.call(sets.members, items) if p.a_set(items.type) else items).type)


def is_subset(b: Builder, x: Value, y: Value) -> Value | None:
    """``x <= y`` for two sets, if a mask makes that quicker."""
    if is_mask(x.type):
        return b.call(operator.not_, _combined(b, "sub", x, _among(b, x, y)))
    if is_mask(y.type) and p.data_set(x.type) and _covers(_members(y), _item_type(b, x)):
        return b.call(runtime.covers_data, _bare(b, y), x, in_any_order(b, x))
    return None


def is_disjoint(b: Builder, x: Value, y: Value) -> Value | None:
    """Whether two sets have no member in common, if one is a mask."""
    mask, other = (x, y) if is_mask(x.type) else (y, x)
    if not is_mask(mask.type):
        return None
    return b.call(operator.not_, _combined(b, "and", mask, _among(b, mask, other)))


def is_equal(b: Builder, x: Value, y: Value) -> Value | None:
    """``x == y`` for two sets, if one is a mask."""
    mask, other = (x, y) if is_mask(x.type) else (y, x)
    if not is_mask(mask.type):
        return None
    if members_of(other.type) == _members(mask):
        return b.call(operator.not_, _combined(b, "xor", x, y))
    is_as_long = b.call(operator.eq, b.call(len, x), b.call(len, y))
    return b.choose(is_as_long, lambda: b.call(operator.le, other, mask), lambda: known(False))


@expands(runtime.beside, p.constant, None, None)
def _beside(b: Builder, function: Value, left: Value, items: Value) -> Value:
    adds = constant_of(function) in _ADDING
    mask = _of_items(b, left, items, adds=adds) if is_mask(left.type) else None
    if mask is None:
        return b.call(set, items)
    # A table of several members may have them in any order.
    is_single = p.fixed(items.type) and len(items.type.inner) == 1
    return _mask(b, _members(mask), b.part(mask, 0), known(is_single))


def as_stored(b: Builder, a_set: Value) -> Value | None:
    """A frozenset as a row has it, if that is a mask."""
    if is_mask(a_set.type):
        return _bare(b, a_set)
    item, universes = _item_type(b, a_set), list(map(Members._make, enumerate(b.masked)))
    fitting = [each for each in universes if item != NEVER and _covers(each, item)]
    if not fitting:
        return None
    members = min(fitting, key=lambda each: each.item != item)
    return _whole(b, _mask(b, members, b.apply(_no_bits, BITS)), a_set)
