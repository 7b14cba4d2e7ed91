"""Whether the variables that a loop leaves behind are the same in any order of its rounds."""

from __future__ import annotations

import operator
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from statesearch._compiler.frontend.syntax import Block, Step
from statesearch._compiler.ir import FLOAT, Int, Known, List, Type, class_of, general, options_of

# Updates of one kind commute, whatever their operands.
_KINDS: dict[object, str] = {
    **dict.fromkeys((operator.add, operator.iadd, operator.sub, operator.isub), "sum"),
    **dict.fromkeys((operator.mul, operator.imul), "product"),
    **dict.fromkeys((operator.or_, operator.ior), "or"),
    **dict.fromkeys((operator.and_, operator.iand), "and"),
    **dict.fromkeys((operator.xor, operator.ixor), "xor"),
}
_SUBTRACTING = operator.sub, operator.isub
_LESS, _GREATER = (operator.lt, operator.le), (operator.gt, operator.ge)


class LoopVariables:
    """Looks at the steps of one loop. Its first block is its head."""

    def __init__(self, blocks: Sequence[Block], globals_: Mapping[str, object]) -> None:
        self._blocks, self._globals = blocks, globals_
        self._steps = {step.target: step for block in blocks for step in block.steps}
        inside = range(blocks[0].index, blocks[0].successors[1].index)
        self._exits = [
            each for b in blocks[1:] for each in b.successors if each.index not in inside
        ]
        self.breaks = [b for b in blocks[1:] if not set(b.successors).isdisjoint(self._exits)]
        """The blocks that leave the loop early, other than by ``return``."""
        stored = Counter(step.detail for step in self._steps.values() if step.kind == "store")
        self._stored, item = stored, blocks[0].end.target
        firsts = [
            s.detail for s in self._steps.values() if s.kind == "store" and s.operands == (item,)
        ]
        self.item_names = {
            item,
            f"{blocks[0].end.operands[0]}.item",
            *(x for x in firsts if stored[x] == 1),
        }
        """The variables that hold the round's item."""

    def is_steady(self, name: str) -> bool:
        """Whether this is one of the user's variables, and the loop does not set it."""
        return name.isidentifier() and name not in self._stored

    def culprit(self, types: Mapping[str, Type]) -> str | None:
        """A variable whose value depends on the order. ``types`` are those at the head."""
        lasting = self._blocks[0].live.union(*(each.live for each in self._exits))
        kinds: dict[str, set[object]] = defaultdict(set)
        loads = Counter(step.detail for step in self._steps.values() if step.kind == "load")
        for block in self._blocks:
            for step in block.steps:
                if step.kind == "closure":
                    loads.update(step.detail.captured.keys())
                if step.kind in ("store", "unbind") and (name := step.detail) in lasting:
                    kind = self._update(block, step, types.get(name))
                    loads[name] -= isinstance(kind, str)
                    # With a `break`, only what is set on the way out is sure to be set.
                    is_sure = not self.breaks or (block in self.breaks and isinstance(kind, Known))
                    kinds[name].add(kind if is_sure else None)
        for name, found in kinds.items():
            if None in found or len(found) > 1 or loads[name] or len(self.breaks) > 1:
                return name
        return None

    def _is_load(self, operand: object, name: str) -> bool:
        step = self._steps.get(operand) if isinstance(operand, str) else None
        return step is not None and step.kind == "load" and step.detail == name

    def _update(self, block: Block, store: Step, type_: Type | None) -> str | Known | None:
        """The kind of an update that reads the variable once, or the constant that it is set to."""
        value = store.operands[0] if store.operands else None
        if not isinstance(value, str):
            return value
        if type_ is None or (step := self._steps.get(value)) is None:
            return None
        if step.kind == "load":
            return (
                self._kept_if_better(block, store.detail, step.detail)
                if _is_number(type_)
                else None
            )
        if step.kind != "call" or len(step.operands) != 3 or any(step.detail.stars):
            return None
        callee, first, second = step.operands
        if isinstance(callee, str):
            source = self._steps.get(callee)
            name = source.detail if source and source.kind == "global" else None
            is_extreme = name in ("min", "max") and name not in self._globals
            is_own = self._is_load(first, store.detail) or self._is_load(second, store.detail)
            return (
                name
                if is_extreme and is_own and _is_number(type_) and not step.detail.keywords
                else None
            )
        kind, is_subtracting = _KINDS.get(callee.value), callee.value in _SUBTRACTING
        if not (
            self._is_load(first, store.detail)
            or (not is_subtracting and self._is_load(second, store.detail))
        ):
            return None
        options = [general(option) for option in options_of(type_)]
        if all(class_of(option) in (set, frozenset) for option in options):
            return "difference" if is_subtracting else kind
        is_extending = callee.value is operator.iadd and self._is_load(first, store.detail)
        return (
            kind
            if all(
                isinstance(o, List if is_extending and isinstance(type_, List) else Int)
                for o in options
            )
            else None
        )

    def _kept_if_better(self, block: Block, best: str, new: str) -> str | None:
        """Recognise ``if new < best: best = new``."""
        tests = [each for each in self._blocks if block in each.successors]
        if len(block.steps) != 2 or len(tests) != 1 or tests[0].end.kind != "branch":
            return None
        yes, no = tests[0].successors
        if block is not yes or no not in (*block.successors, *self._blocks[:1]):
            return None
        test = self._steps.get(str(tests[0].end.operands[0]))
        if test is None or test.kind != "call" or len(test.operands) != 3:
            return None
        callee, first, second = test.operands
        function = callee.value if isinstance(callee, Known) else None
        for left, right, kinds in (new, best, ("min", "max")), (best, new, ("max", "min")):
            if self._is_load(first, left) and self._is_load(second, right):
                return kinds[0] if function in _LESS else kinds[1] if function in _GREATER else None
        return None


def _is_number(type_: Type) -> bool:
    return all(isinstance(general(o), Int) or general(o) == FLOAT for o in options_of(type_))
