"""Rows as *codes*, and back. Equal rows have equal codes, and a stored code is one word.

A row is packed into as few bits as its leaves need. If that takes several words, its code is the
root of their tree.
"""

from __future__ import annotations

from array import array

from statesearch._compiler import LANES, Fixed, Program, Words
from statesearch._engines.native.storage.index import Index, find
from statesearch._engines.native.storage.packer import Packer, pack, unpack
from statesearch._engines.native.storage.tree import TreeTable, compress, decompress
from statesearch._state import Codec, DoesNotFit, PackedStates

__unchecked__ = True

FITS, TOO_WIDE, NO_NUMBER = range(3)
"""How encoding can end. The last means that a part is new, and could not be added to the tree."""
_WORDS_AT_ONCE, _ROWS_AT_ONCE = 512, 64


class Encoder(Packer):
    """One for each store's states, and one for its keys. It is changed in place to repack them."""

    tree: Fixed[TreeTable]
    """0 if codes are just the packed words."""
    padded: Fixed[int]
    """The words of a packed row in the tree, which are a power of two."""
    width: Fixed[int]
    """The words of a code."""
    block: Fixed[int]
    """How many rows it takes at a time."""

    def __init__(self, codec: Codec, kernels: Program, *, compresses: bool = True) -> None:
        """Unless it ``compresses``, its codes hold in any process."""
        super().__init__()
        self.kernels, has_tree = kernels, compresses and codec.packing.words > 1
        self.use(codec, TreeTable(kernels) if has_tree else TreeTable.at(0))

    def use(self, codec: Codec, tree: TreeTable) -> None:
        """Encode in this way from now on."""
        self.lay_out(codec.packing)
        self.codec, self.tree, self.width = codec, tree, 1 if tree else self.words
        self.padded = 1 << (self.words - 1).bit_length()
        self.block = min(_WORDS_AT_ONCE // self.padded + 1, _ROWS_AT_ONCE)

    @property
    def scratch_size(self) -> int:
        """The words that kernels need for their work. They start as zeros, and serve one thread."""
        return 3 * self.padded * (self.block + 1) if self.tree else 1

    @property
    def lookup_size(self) -> int:
        """The words that :func:`find_row` needs, which may hold anything."""
        return 6 * self.padded

    def scratch(self) -> Words:
        """New words for one thread's work."""
        return Words.of((), self.scratch_size)

    def may_be_small(self, bits: int) -> bool:
        """Whether its codes are likely to have no more bits than these."""
        masks = [mask for _, mask, _ in self.codec.packing.table]
        return len(masks) == 1 or (-1 not in masks and sum(map(int.bit_length, masks)) <= bits)

    def finish(self, index: Index) -> None:
        """Get ready for lookups. A limit may have ended the search while a table was growing."""
        for each in filter(None, (index, self.tree)):
            each.fill()

    def find(self, index: Index, value: object) -> int:
        """The number that an index of its codes has for any object, or else 0."""
        hash(value)
        self.finish(index)
        try:
            row = Words.of(self.codec.flatten(value), spare=LANES)
        except DoesNotFit:
            return 0
        return self.kernels[find_row](self, index, row, Words.of((), self.lookup_size))

    def packed(self, codes: bytes) -> PackedStates:
        """The values with these codes, in a form that outlasts the store."""
        if not self.tree or not codes:
            return PackedStates(codes, self.codec)
        given, count = array("q", codes), len(codes) // 8
        words, scratch = array("q", [0]) * (count * self.words), self.scratch()
        source, target = Words(given.buffer_info()[0]), Words(words.buffer_info()[0])
        self.kernels[expand_codes](self, source, target, count, scratch)
        return PackedStates(words.tobytes(), self.codec)


def _encode_block(
    encoder: Encoder, rows: Words, count: int, codes: Words, levels: Words, room: int, may_add: bool
) -> int:
    if not pack(encoder, rows, count, levels + encoder.padded, encoder.padded):
        return TOO_WIDE
    if not (roots := compress(encoder.tree, levels, room + 1, count, encoder.padded, may_add)):
        return NO_NUMBER
    for index in range(count):
        codes[index] = roots[index]
    return FITS


def encode(encoder: Encoder, rows: Words, count: int, codes: Words, scratch: Words) -> int:
    """Write the codes of rows that are each followed by one more word."""
    if not encoder.tree:
        return FITS if pack(encoder, rows, count, codes, encoder.words) else TOO_WIDE
    block, outcome = encoder.block, FITS
    while count > 0 and outcome == FITS:
        outcome = _encode_block(encoder, rows, min(count, block), codes, scratch, block, True)
        rows, codes, count = rows + (encoder.leaves + 1) * block, codes + block, count - block
    return outcome


def find_row(encoder: Encoder, index: Index, row: Words, scratch: Words) -> int:
    """The number of the record whose key has these leaves, or else 0."""
    if not encoder.tree:
        return find(index, scratch[0]) if pack(encoder, row, 1, scratch, 1) else 0
    for place in range(4 * encoder.padded):
        scratch[place] = 0
    is_known = _encode_block(encoder, row, 1, scratch, scratch, 1, False) == FITS
    return find(index, scratch[0]) if is_known else 0


def decode(encoder: Encoder, code: Words, row: Words, scratch: Words) -> None:
    """Write the row that has this code. ``LANES`` more words may be overwritten."""
    if encoder.tree:
        decompress(encoder.tree, code[0], scratch, encoder.block + 1, encoder.padded)
        code = scratch
    unpack(encoder, code, row)


def expand_codes(encoder: Encoder, codes: Words, words: Words, count: int, scratch: Words) -> int:
    """Write the packed words of each code."""
    for index in range(count):
        decompress(encoder.tree, codes[index], scratch, encoder.block + 1, encoder.padded)
        for place in range(encoder.words):
            words[encoder.words * index + place] = scratch[place]
    return 0
