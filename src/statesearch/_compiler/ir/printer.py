"""The IR as text, for people and for tests."""

from __future__ import annotations

from collections.abc import Iterable

from statesearch._compiler.ir.ops import (
    Apply,
    BasicBlock,
    Call,
    Edge,
    Function,
    Terminator,
    Value,
    Variable,
)
from statesearch._compiler.ir.types import name_of


def format_function(function: Function) -> str:
    """The function's signature and its blocks."""
    return _Printer(function).text()


class _Printer:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._labels = {block: f"L{number}" for number, block in enumerate(function.blocks())}
        self._names: dict[Value, str] = {}

    def text(self) -> str:
        function = self._function
        parameters = ", ".join(f"{self._own_name(p)}: {p.type}" for p in function.parameters)
        result = f"yields {function.result}" if function.is_generator else f"-> {function.result}"
        lines = [f"def {function.name}({parameters}) {result}:"]
        for block, label in self._labels.items():
            handler = f" except {self._labels[block.handler]}" if block.handler else ""
            lines += [f"{label}{handler}:", *(f"    {line}" for line in self._block(block))]
        return "\n".join(lines)

    def _own_name(self, value: Value) -> str:
        name = value.name if isinstance(value, Variable) else ""
        return name or self._names.setdefault(value, f"r{len(self._names)}")

    def _name(self, value: Value) -> str:
        return self._own_name(value) if value.type.width else repr(value.type)

    def _list(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self._name, values))

    def _block(self, block: BasicBlock) -> list[str]:
        return [*map(self._operation, block.operations), self._terminator(block.terminator)]

    def _operation(self, operation: Apply | Call) -> str:
        if isinstance(operation, Call):
            text = f"call {operation.function.name}({self._list(operation.operands)})"
        else:
            constants = [
                f"{name}={name_of(value) if callable(value) else getattr(value, 'what', value)!r}"
                for name, value in operation.constants.items()
            ]
            operands = ", ".join([*map(self._name, operation.operands), *constants])
            text = f"{operation.instruction.name} {operands}".rstrip()
        result = operation.result
        return f"{self._name(result)}: {result.type} = {text}" if result.type.width else text

    def _edge(self, edge: Edge) -> str:
        moves = ", ".join(f"{self._own_name(to)}={self._name(value)}" for to, value in edge.moves)
        return self._labels[edge.target] + (f"({moves})" if moves else "")

    def _terminator(self, end: Terminator) -> str:
        subject = self._list(end.operands)
        if end.reason is not None:
            subject = repr(end.reason.what)
        elif end.loop is not None and end.kind == "start":
            subject = f"{end.loop.generator.name}({subject})"
        elif end.loop is not None:
            subject = f"{self._own_name(end.loop.item)}: {end.loop.item.type}"
        edges = " else ".join(map(self._edge, end.edges))
        return " ".join(filter(None, [end.kind, subject, subject and edges and "then", edges]))
