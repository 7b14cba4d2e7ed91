"""Dropping the work on strings that nothing reads, such as actions in a search with no costs.

This is a liveness analysis, of the whole program and of each part of a value. A *path* leads from a
value to the part that is read, and all that lies beneath it counts as read too.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from statesearch._compiler.backend import Code, Word
from statesearch._compiler.frontend.inference import TypeInference
from statesearch._compiler.ir import (
    Apply,
    Call,
    Function,
    List,
    Mutable,
    Record,
    Terminator,
    Value,
    reachable,
)
from statesearch._compiler.primitives import instruction, strings

Path = tuple[int, ...]
Holder = Hashable
"""A value, a function for what it gives, or a site for its lists' items."""

# A step of a path is a part's index or one of these.
_ANY_ITEM, _LENGTH = -1, -2
_LONGEST_PATH = 6


@instruction
def _unused(code: Code) -> list[Word]:
    return [0] * code.result.width


class _Liveness:
    def __init__(self) -> None:
        self._read: dict[Holder, set[Path]] = defaultdict(set)
        self._sources: dict[Holder, list[Callable[[Path], None]]] = defaultdict(list)
        """What to call when a part of each holder turns out to be read."""
        self._waiting: list[tuple[Holder, Path]] = []

    def is_read(self, holder: Holder) -> bool:
        while self._waiting:
            changed, path = self._waiting.pop()
            for source in self._sources[changed]:
                source(path)
        return bool(self._read[holder])

    def read(self, holder: Holder, path: Path = ()) -> None:
        path, paths = path[:_LONGEST_PATH], self._read[holder]
        if path in paths or () in paths:
            return
        paths.add(path)
        self._waiting.append((holder, path))
        if isinstance(holder, Value) and not path:
            for inner in holder.type.walk():
                if isinstance(inner, Mutable):
                    self.read(inner.site.root)

    def _read_all(self, values: Sequence[Value], _: Path = ()) -> None:
        for value in values:
            self.read(value)

    def _read_part(self, record: Value, index: int, path: Path) -> None:
        if isinstance(record.type, List):
            self.read(record.type.site.root, path)
        else:
            self.read(record, (index, *path))

    def _read_items(self, items: Value, path: Path) -> None:
        if path[:1] != (_LENGTH,):
            self._read_part(items, _ANY_ITEM, path[1:])

    def _read_packed(self, parts: Sequence[Value], path: Path) -> None:
        for index, part in enumerate(parts):
            if not path or path[0] in (index, _ANY_ITEM):
                self.read(part, path[1:])

    def _copy(self, target: Holder, source: Holder) -> None:
        self._sources[target].append(partial(self.read, source))

    def add_spelling(self, operation: Apply | Call) -> None:
        self._sources[operation.result].append(partial(self._read_all, operation.operands))
        if isinstance(operation, Call):
            self.read(operation.function)

    def add_call(self, result: Value, function: Function, operands: Sequence[Value]) -> None:
        self._copy(result, function)
        for parameter, operand in zip(function.parameters, operands, strict=True):
            self._copy(parameter, operand)

    def add_instruction(self, operation: Apply) -> None:
        """An instruction reads all that it is given, unless it is known to move it about."""
        result, operands, name = operation.result, operation.operands, operation.instruction.name
        sources, types = self._sources[result], tuple(operand.type for operand in operands)
        if name == "convert":
            self._copy(result, operands[0])
        elif name == "pack":
            is_record = isinstance(result.type, Record) and result.type.parts == types
            sources.append(partial(self._read_packed if is_record else self._read_all, operands))
        elif name == "part":
            sources.append(partial(self._read_part, operands[0], operation.constants["index"]))
        elif name in ("item", "select_part", "len", "has_option"):
            self.read(operands[0], (_LENGTH,))
            self._read_all(operands[1:])
            if operands[1:]:
                sources.append(partial(self._read_part, operands[0], _ANY_ITEM))
        elif name in ("view", "concatenation"):
            for items in operands:
                self.read(items, (_LENGTH,))
                sources.append(partial(self._read_items, items))
        elif name in ("new_list", "extend"):
            target, items = (result, *operands)[-2:]
            assert isinstance(target.type, List)
            self.read(items, (_LENGTH,))
            self._sources[target.type.site.root].append(partial(self._read_part, items, _ANY_ITEM))
        else:
            self._read_all(operands)

    def add_terminator(self, function: Function, end: Terminator) -> None:
        for edge in end.edges:
            for variable, value in edge.moves:
                self._copy(variable, value)
        if end.kind == "start" and end.loop is not None:
            self.add_call(end.loop.item, end.loop.generator, end.operands)
        elif end.kind in ("return", "yield"):
            for operand in end.operands:
                self._copy(function, operand)
        else:
            self._read_all(end.operands)


def drop_unused_strings(entries: Sequence[Function], inference: TypeInference) -> None:
    """Take out each operation that does nothing but spell a string which is never read."""

    def only_spells(operation: Apply | Call) -> bool:
        if isinstance(operation, Apply):
            return operation.instruction is strings.end_to_end
        definition = inference.instances[operation.function].definition
        return definition.is_runtime and hasattr(definition.outermost, "only_spells")

    blocks = [(function, block) for function in reachable(entries) for block in function.blocks()]
    spelling = {each for _, block in blocks for each in block.operations if only_spells(each)}
    if not spelling:
        return
    liveness = _Liveness()
    for entry in entries:
        liveness.read(entry)
    for function, block in blocks:
        liveness.add_terminator(function, block.terminator)
        for each in block.operations:
            if each in spelling:
                liveness.add_spelling(each)
            elif isinstance(each, Call):
                liveness.add_call(each.result, each.function, each.operands)
            else:
                liveness.add_instruction(each)
    for _, block in blocks:
        for place, each in enumerate(block.operations):
            if each in spelling and not liveness.is_read(each.result):
                block.operations[place] = Apply(each.result, _unused, (), {}, each.place)
