"""Keys and costs as bytes, which are the same in every process."""

from __future__ import annotations

import sys
import zlib
from array import array
from collections.abc import Iterable, Iterator
from itertools import compress, count, repeat
from operator import countOf, ne
from typing import Any

from statesearch._engines.disk import Text
from statesearch._engines.tables import Costs, DenseCosts, HashedCosts, blank_cells, shape_of
from statesearch._state import Arrangement, Interval, Ranking

Description = dict[str, Any]
"""JSON that says how to read the bytes."""

_LARGEST_LEAF = 2**61


def encode(costs: Costs, text: Text) -> tuple[Description, Any]:
    """What describes a table, and a buffer with its contents."""
    if isinstance(costs, DenseCosts):
        parts = [
            {"leaf": x.leaf, "low": x.low, "size": x.size}
            if isinstance(x, Interval)
            else {"leaves": x.leaves, "items": x.items}
            for x in costs.ranking.parts
        ]
        about = {"example": next(costs.keys()), "ranking": parts, "width": costs.cells.itemsize}
        return {"kind": "dense", **about}, _little_endian(costs.cells)
    keys = map(_storable_text, costs.keys(), repeat(text))
    pairs = sorted(zip(keys, map(text.exact, costs.values()), strict=True))
    lines = [*_front_coded(key for key, _ in pairs), *(cost for _, cost in pairs)]
    return {"kind": "listed"}, "\n".join(lines).encode(errors="surrogatepass")


def _storable_text(key: Any, text: Text) -> str:
    """The exact form, if what is read from it will equal the key."""
    if "{" in (exact := text.exact(key)):
        text.key(key)
    return exact


def compressed(about: Description, contents: Any) -> bytes:
    """Cells repeat only in runs, and looking for more takes many times as long."""
    strategy = zlib.Z_RLE if about["kind"] == "dense" else zlib.Z_DEFAULT_STRATEGY
    compressor = zlib.compressobj(strategy=strategy)
    return compressor.compress(contents) + compressor.flush()


def decode(about: Description, data: bytes, text: Text) -> Costs:
    """The table of some compressed contents. It raises ``ValueError`` if they are not one."""
    contents = zlib.decompress(data)
    if about["kind"] == "dense":
        return _dense(about, contents)
    lines = contents.decode(errors="surrogatepass").split("\n") if contents else []
    half = len(lines) // 2
    keys, costs = text.read(_whole(lines[:half])), text.read(lines[half:])
    return HashedCosts(dict(zip(keys, costs, strict=True)))


def _dense(about: Description, contents: bytes) -> DenseCosts:
    parts = [
        Interval(**x) if "leaf" in x else Arrangement(tuple(x["leaves"]), tuple(x["items"]))
        for x in about["ranking"]
    ]
    shape, ranking = shape_of(_as_tuples(about["example"])), Ranking(tuple(parts))
    width = about["width"]
    # Machine code trusts a rank to lie within the cells.
    leaves = [n for x in parts for n in ([x.leaf] if isinstance(x, Interval) else x.leaves)]
    is_sound = sorted(leaves) == list(range(shape.width)) and all(map(_is_sound, parts))
    if not (parts and is_sound and width in (1, 4) and ranking.size * width == len(contents)):
        raise ValueError("the ranking does not fit the cells")
    cells = blank_cells(ranking.size, width)
    cells[:] = _little_endian(memoryview(contents).cast("B" if width == 1 else "I"))
    empty = contents.count(0) if width == 1 else countOf(cells, 0)
    return DenseCosts(shape, True, ranking, cells, len(cells) - empty)


def _is_sound(part: Interval | Arrangement) -> bool:
    if isinstance(part, Interval):
        return part.size > 0 and abs(part.low) <= _LARGEST_LEAF
    items, taken = list(part.items), len(part.leaves)
    is_enough = taken == len(items) if part.has_repeats else 0 < taken <= len(items)
    return is_enough and items == sorted(items) and part.suits_kernels


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value


def _little_endian(cells: memoryview) -> memoryview:
    if sys.byteorder == "little" or cells.itemsize == 1:
        return cells
    (swapped := array("I", cells)).byteswap()
    return memoryview(swapped)


def _front_coded(texts: Iterable[str]) -> Iterator[str]:
    last = ""
    for each in texts:
        shared, last = next(compress(count(), map(ne, last, each)), len(last)), each
        yield f"{shared} {each[shared:]}"


def _whole(lines: Iterable[str]) -> Iterator[str]:
    last = ""
    for line in lines:
        shared, _, rest = line.partition(" ")
        yield (last := last[: int(shared)] + rest)
