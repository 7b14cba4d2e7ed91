"""Going on past a refusal, to find the others.

This begins only once the program is known to be refused. A step that fails then gives *poison*, a
value of the type ``NEVER``, and a step that is given poison gives poison in silence. The IR is good
only for listing its refusals.
"""

from __future__ import annotations

from types import BuiltinFunctionType, FunctionType, ModuleType

from statesearch._compiler.frontend.arguments import Definition
from statesearch._compiler.frontend.classes import BOUND
from statesearch._compiler.frontend.lowering import Lowering
from statesearch._compiler.frontend.protocols import PROTOCOLS
from statesearch._compiler.frontend.refusals import is_standard
from statesearch._compiler.frontend.syntax import Step
from statesearch._compiler.ir import (
    NEVER,
    UNREACHABLE,
    BasicBlock,
    Edge,
    Failure,
    Form,
    Known,
    Record,
    Type,
    Value,
)
from statesearch._compiler.primitives import has_primitive, output
from statesearch._inspect import is_library

REFUSED = "is refused"
"""The fact that starts it."""

_POISON = Value(NEVER)


def _is_closure(type_: Type) -> bool:
    """Whether this is a nested function or a generator."""
    form = getattr(type_, "cls", None)
    return isinstance(form, Form) and isinstance(form.detail, Definition)


def _is_worth_calling(callee: Type, count: int) -> bool:
    """Whether a call may be refused whatever its arguments are."""
    if isinstance(callee, Record):
        return (
            _is_worth_calling(callee.parts[0], count + 1)
            if callee.cls == BOUND
            else _is_closure(callee)
        )
    function = getattr(callee, "value", None)
    function = getattr(function, "__func__", function)
    if any(function is each for each in output.PRINTERS):
        return True
    if has_primitive(function) or (id(function), count) in PROTOCOLS:
        return False
    if isinstance(function, FunctionType):
        return not (is_library(function) or is_standard(function.__code__.co_filename))
    return isinstance(function, BuiltinFunctionType) and isinstance(function.__self__, ModuleType)


class Recovery(Lowering):
    """A lowering that a failure does not stop, once the program is refused."""

    def _is_recovering(self) -> bool:
        definition = self.definition
        is_users = not (definition.is_runtime or is_standard(definition.graph.source.filename))
        return is_users and self.holds(REFUSED)

    def part(self, record: Value, index: int) -> Value:
        if record.type.inner[index] is NEVER and _is_closure(record.type):
            return _POISON
        return super().part(record, index)

    def _step(self, step: Step) -> None:
        first = self.block
        if not self._is_poisoned(step):
            try:
                return super()._step(step)
            except Failure as failure:
                if step.kind in ("raise", "throw") or not self._is_recovering():
                    raise
                self.end_with(failure)
                self.block = BasicBlock()
                first.terminator.edges += (Edge(self.block),)
        self._skip(step)

    def _is_poisoned(self, step: Step) -> bool:
        for operand in step.operands:
            if isinstance(operand, str) and self._scope[operand].type is NEVER:
                break
        else:
            return False
        if step.kind == "call" and not any(step.detail.stars) and None not in step.detail.keywords:
            callee, *arguments = (self._operand(operand).type for operand in step.operands)
            sets_data = callee == Known(setattr) and isinstance(arguments[0], Known)
            if sets_data or _is_worth_calling(callee, len(arguments)):
                return False
        return self._is_recovering()

    def _skip(self, step: Step) -> None:
        graph = self.definition.graph
        self._scope[step.target] = _POISON
        if step.kind == "store" and step.detail not in graph.cells | graph.rebound:
            self._scope[step.detail] = _POISON
        elif step is graph.blocks[self._node.block].end:
            self.end("fail", reason=UNREACHABLE, edges=tuple(map(self._edge, self._successors)))
