"""One ``for`` loop, in both its graph and its IR."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from statesearch._compiler.frontend import effects
from statesearch._compiler.frontend.effects import Effect, own_sites
from statesearch._compiler.frontend.inference import Instance
from statesearch._compiler.frontend.order.variables import LoopVariables
from statesearch._compiler.frontend.syntax import COLLECTING, Block
from statesearch._compiler.ir import (
    NONE,
    Apply,
    BasicBlock,
    Call,
    List,
    Value,
    Variable,
    join_all,
    options_of,
)

_BY_KEY = "get_item", "get", "contains", "set_item"


def _name(value: Value) -> str:
    return value.name if isinstance(value, Variable) else ""


class Loop:
    """A ``for`` loop of one function."""

    def __init__(self, instance: Instance, head: Block) -> None:
        self.instance, self.head = instance, head
        lowered = list(instance.lowered())
        inside = [
            each for each in lowered if head.index <= each[0].index < head.successors[1].index
        ]
        self._reached = sorted({block for block, _, _ in inside}, key=lambda block: block.index)
        self._starts = [start for _, start, _ in inside]
        self._all_starts = {start for _, start, _ in lowered}
        heads = [(start, types) for block, start, types in inside if block is head]
        self.heads = self._run_on([start for start, _ in heads])
        self.types = {name: join_all(types[name] for _, types in heads) for name in heads[0][1]}
        ends = [block.terminator for block in self.heads]
        self.generator = next((e.loop.generator for e in ends if e.kind == "next" and e.loop), None)
        cursor = self.types[str(head.end.operands[0])]
        items = options_of(cursor.inner[0]) if cursor.inner else ()
        self.lists = {each.site.root for each in items if isinstance(each, List)}
        self.place = instance.definition.place(head.end.line)

    def _run_on(self, starts: Sequence[BasicBlock]) -> list[BasicBlock]:
        """All the IR that the blocks of the graph which begin at these were lowered to."""
        found = list(starts)
        seen = self._all_starts.copy()
        for block in found:
            for target in *(edge.target for edge in block.terminator.edges), block.handler:
                if target is not None and target not in seen:
                    seen.add(target)
                    found.append(target)
        return found

    @functools.cached_property
    def blocks(self) -> list[BasicBlock]:
        return self._run_on(self._starts)

    @functools.cached_property
    def variables(self) -> LoopVariables:
        return LoopVariables(self._reached, self.instance.definition.outermost.__globals__)

    def refined(self, operation: Apply | Call, found: set[Effect]) -> Iterator[Effect]:
        """The effects of one of the loop's own operations, with what its operands add to them."""
        target, *others = operation.operands or [Value(NONE)]
        name = (
            operation.instruction.name if isinstance(operation, Apply) else operation.function.name
        )
        is_ours = isinstance(operation, Apply) or operation.function.is_library
        scope: object = None
        if isinstance(target, Variable) and target.name.startswith(COLLECTING):
            scope = effects.PRIVATE
        elif (
            is_ours
            and isinstance(operation, Call)
            and name in _BY_KEY
            and _name(others[0]) in self.variables.item_names
        ):
            scope = effects.OWN_KEY
        elif is_ours and name == "set_item" and self.variables.is_steady(_name(others[1])):
            scope = others[1]
        sites = set(own_sites(target.type))
        return (each._replace(scope=scope) if each.site in sites else each for each in found)

    def ends(self, kind: str) -> list[BasicBlock]:
        return [block for block in self.blocks if block.terminator.kind == kind]
