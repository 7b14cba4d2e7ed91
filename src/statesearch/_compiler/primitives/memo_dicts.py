"""A dict of the data that serves as a memo, which compiled code treats as ``functools.cache``.

The dict is read as it was, and new results go to the thread's own memo. That is right only if they
depend on the key alone, and if nothing else reads the dict.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from statesearch._compiler.backend import Code, Operand
from statesearch._compiler.ir import (
    NONE,
    SCALARS,
    SHARED_MEMO,
    SIDE_EFFECTS,
    Apply,
    Fault,
    Function,
    Int,
    Known,
    Record,
    Refusal,
    Value,
    reachable,
)
from statesearch._compiler.primitives import memo
from statesearch._compiler.primitives.builder import Builder, constant_of, instruction, known
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import memo as runtime_memo

_NOT_BY_KEY = (
    "side effects: a memo whose value may depend on more than its key",
    "Put each variable that it uses into the key.",
)


@instruction
def _serves_as_memo(_: Code, table: Operand, offset: int, site: Hashable) -> None:
    pass


def _is_input(operation: object) -> bool:
    return isinstance(operation, Apply) and operation.instruction.name == "input"


def _mark(b: Builder, table: Value, site: Hashable) -> int | None:
    """The offset of a dict that has just been read from the data."""
    if isinstance(table.type, Record) and table.type.cls is dict:
        for each in b.block.operations:
            if isinstance(each, Apply) and each.result is table and _is_input(each):
                offset: int = each.constants["offset"]
                b.apply(_serves_as_memo, NONE, table, offset=offset, site=site)
                return offset
    return None


@expands(runtime_memo.is_in_data, None)
def _is_in_data(b: Builder, table: Value) -> Value:
    return known(_mark(b, table, None) is not None)


@expands(runtime_memo.kept_in, None, None, None, None, ...)
def _kept_in(
    b: Builder, table: Value, key: Value, compute: Value, by_get: Value, *are_in_key: Value
) -> Value:
    assert isinstance(compute.type, Record)
    pairs = zip(compute.type.parts, map(constant_of, are_in_key), strict=True)
    others = tuple(type_ for type_, is_in_key in pairs if not is_in_key)
    if not all(isinstance(each, Known) and type(each.value) not in SCALARS for each in others):
        raise Refusal(*_NOT_BY_KEY)
    if (offset := _mark(b, table, site := (compute.type.cls, others))) is None:
        raise Refusal(*SIDE_EFFECTS)
    route, own_key = memo.keyed_route(b, (offset, site), key)
    if any(isinstance(each, Int) and len(each.kinds) > 1 for each in own_key.type.walk()):
        raise Refusal(
            "a memo whose key has integers of several classes", "Write int(...) around it."
        )
    recall = (
        runtime_memo.recall_unless_got if constant_of(by_get) else runtime_memo.recall_unless_held
    )
    return b.call(recall, table, key, route, own_key, compute)


def _operations(entries: Sequence[Function]) -> Iterator[Apply]:
    blocks = (block for function in reachable(entries) for block in function.blocks())
    return (each for block in blocks for each in block.operations if isinstance(each, Apply))


def memos(entries: Sequence[Function]) -> list[tuple[str, int]]:
    """Where the program has one, and the offset of its dict among the inputs."""
    marks = (each for each in _operations(entries) if each.instruction is _serves_as_memo)
    return list(dict.fromkeys((str(x.place or ""), x.constants["offset"]) for x in marks))


def shared_memos(entries: Sequence[Function]) -> Iterator[Fault]:
    """A fault for each use of a memo's dict besides the memo itself."""
    operations, sites = list(_operations(entries)), defaultdict[int, set[Hashable]](set)
    marks = [each for each in operations if each.instruction is _serves_as_memo]
    for each in marks:
        sites[each.constants["offset"]] |= {each.constants["site"]} - {None}
    marked = {each.operands[0] for each in marks}
    for each in filter(_is_input, operations):
        own = sites.get(each.constants["offset"])
        if own is not None and (each.result not in marked or len(own) > 1):
            yield Fault(SHARED_MEMO, str(each.place or ""))
