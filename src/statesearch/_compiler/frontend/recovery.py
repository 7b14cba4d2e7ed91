"""Going on past a refusal, to see what Python would do from there.

A step that cannot be lowered is a *Python step*. It gives a value of the type ``UNKNOWN``, and so
makes Python steps of those that use its result. Each leaves a note of its ``hazards``. The IR is
then good only for listing those and the refusals.
"""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Sequence
from types import FunctionType

from statesearch._compiler.frontend import hazards
from statesearch._compiler.frontend.classes import BOUND
from statesearch._compiler.frontend.hazards import UNKNOWN
from statesearch._compiler.frontend.lowering import Lowering
from statesearch._compiler.frontend.protocols import PROTOCOLS
from statesearch._compiler.frontend.syntax import Step
from statesearch._compiler.ir import (
    NONE,
    RAISES,
    UNREACHABLE,
    BasicBlock,
    Edge,
    Failure,
    List,
    Record,
    Type,
    Value,
    options_of,
)
from statesearch._compiler.primitives import has_primitive, output
from statesearch._compiler.primitives import patterns as p
from statesearch._inspect import is_stable, is_standard_file

REFUSED = "is refused"
"""The fact that starts it."""

_PASSING_ON = "copy", "store", "closure", "return", "yield", "narrow"
_STORING = list.append, operator.setitem, setattr, object.__setattr__


def _function_of(callee: Type) -> tuple[object, int]:
    """What is called in the end, and how many arguments are bound to it."""
    if isinstance(callee, Record) and callee.cls == BOUND:
        function, count = _function_of(callee.parts[0])
        return function, count + 1
    value = getattr(callee, "value", callee)
    return getattr(value, "__func__", value), 0


def _is_users(function: object) -> bool:
    """Whether it is a function or a class whose own steps can be gone through."""
    if isinstance(function, Record):
        return getattr(function.cls, "python_class", None) is FunctionType
    return isinstance(function, FunctionType | type) and not is_stable(function)


class Recovery(Lowering):
    """A lowering that a failure does not stop, once the program is refused."""

    def _is_recovering(self) -> bool:
        definition = self.definition
        is_own = not (definition.is_runtime or is_standard_file(definition.graph.source.filename))
        return is_own and self.holds(REFUSED)

    def _step(self, step: Step) -> None:
        if not self._is_recovering():
            return super()._step(step)
        operands = list(map(self._operand, step.operands))
        first, is_judged = self.block, not self.function.is_library
        try:
            if self._can_try(step, [operand.type for operand in operands]):
                return super()._step(step)
        except Failure as failure:
            if step.kind in ("raise", "throw"):
                raise
            callee = _function_of(operands[0].type)[0] if step.kind == "call" else None
            is_seen_through = failure.reason == UNREACHABLE and _is_users(callee)
            is_seen_through &= not isinstance(callee, type)
            is_judged &= failure.reason.kind != RAISES and not is_seen_through
            is_derived = any(UNKNOWN in options_of(operand.type) for operand in operands)
            self.end_with(
                Failure(UNREACHABLE) if is_derived and self.function.is_library else failure
            )
            self.block = BasicBlock()
            first.terminator.edges += (Edge(self.block),)
        if is_judged:
            self._judge(step, operands)
        self._skip(step)

    def _can_try(self, step: Step, types: Sequence[Type]) -> bool:
        """Whether the step only passes on those of its operands that are unknown."""
        unknown = [place for place, type_ in enumerate(types) if UNKNOWN in options_of(type_)]
        if not unknown or step.kind in _PASSING_ON:
            return True
        if step.kind != "call" or not unknown[0]:
            return step.kind == "display" and not any(step.detail[place] for place in unknown)
        if any(step.detail.stars) or None in step.detail.keywords:
            return False
        function, bound = _function_of(types[0])
        if any(function is each for each in _STORING):
            return unknown == [len(types) - 1]
        if has_primitive(function) or (id(function), bound + len(types) - 1) in PROTOCOLS:
            return any(function is each for each in output.PRINTERS)
        # Calling a function that is written in C lists it as a blocker.
        return _is_users(function) or not isinstance(function, FunctionType | type)

    def _judge(self, step: Step, operands: Sequence[Value]) -> None:
        types = [self._drained(operand).type for operand in operands]
        for type_ in types:
            self.observe_inside(type_)
        found = hazards.of_step(step, types)
        self.apply(hazards.python_step, NONE, hazards=found)
        if hazards.WRITES in found and step.kind == "call":
            for inner in [each for type_ in types[:2] for each in type_.walk()]:
                if isinstance(inner, List):
                    self.allow(inner, UNKNOWN)

    def _drained(self, value: Value) -> Value:
        """In place of a generator, a list of its items, so that its steps are gone through."""
        if p.generator(value.type):
            first = self.block
            with contextlib.suppress(Failure):
                return self.call(list, value)
            self.block = first
        return value

    def _skip(self, step: Step) -> None:
        self._scope[step.target] = Value(UNKNOWN)
        graph = self.definition.graph
        if step.kind == "store" and step.detail not in graph.cells | graph.rebound:
            self._scope[step.detail] = Value(UNKNOWN)
        elif step is graph.blocks[self._node.block].end:
            self.end("fail", reason=UNREACHABLE, edges=tuple(map(self._edge, self._successors)))
