"""The IR: functions of basic blocks, of typed operations.

A :class:`Value` is set once, by an operation or on entry, and used later in the same run of
blocks. A :class:`Variable` carries a value along edges, which set several at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import attrs

from statesearch._compiler.ir.errors import Place, Reason
from statesearch._compiler.ir.types import NEVER, Type


class Value:
    """The result of an operation. One whose type has no words needs no operation."""

    __slots__ = ("narrows", "origin", "parts", "type")

    def __init__(self, type_: Type) -> None:
        self.type = type_
        self.parts: Sequence[Value] = ()
        """For a record that was just packed."""
        self.origin: tuple[str, object, str] | None = None
        """For an input, the read that gave it."""
        self.narrows: tuple[Value, Type, Type] | None = None
        """For the answer to a test: the value tested, its type if true, and its type if false."""


class Variable(Value):
    """A value that edges set."""

    __slots__ = ("name",)

    def __init__(self, type_: Type, name: str = "") -> None:
        super().__init__(type_)
        self.name = name


class Instruction:
    """A kind of operation. ``emit`` writes LLVM for its operands, and gives the result's words."""

    __slots__ = ("emit", "name")

    def __init__(self, name: str, emit: Callable[..., Any]) -> None:
        self.name, self.emit = name, emit


class Apply:
    """One instruction, on some values and on constants of its own."""

    __slots__ = ("constants", "instruction", "operands", "place", "result")

    def __init__(
        self,
        result: Value,
        instruction: Instruction,
        operands: tuple[Value, ...],
        constants: dict[str, Any],
        place: Place | None,
    ) -> None:
        self.result, self.instruction, self.operands = result, instruction, operands
        self.constants, self.place = constants, place


@attrs.define(eq=False)
class Call:
    """A call, whose fault is the caller's."""

    result: Value
    function: Function
    operands: tuple[Value, ...]
    place: Place | None
    is_speculative: bool
    """Whether only some of a union's options lead here. A refusal is then left to run time."""


@attrs.define(eq=False)
class Edge:
    """The way to a block, with the variables that are set on it."""

    target: BasicBlock
    moves: list[tuple[Variable, Value]] = attrs.Factory(list)


@attrs.define(eq=False)
class Terminator:
    """What ends a block.

    ==========  ==================================================================================
    ``jump``    Takes its edge.
    ``branch``  Takes its first edge if its operand is true, and otherwise its second.
    ``return``  Gives its operand to the caller, or ends a generator.
    ``yield``   Gives its operand to the loop, which may later resume it along its edge.
    ``start``   Starts its loop's generator on its operands. Its edge leads to the loop's ``next``.
    ``next``    Resumes it. Sets the loop's item and takes its first edge, or else its second.
    ``fail``    Faults. With no reason, the frame's status already has one.
    ``refuse``  The same, for a construct that does not compile.
    ==========  ==================================================================================
    """

    kind: str
    operands: tuple[Value, ...] = ()
    edges: tuple[Edge, ...] = ()
    place: Place | None = None
    reason: Reason | None = None
    loop: GeneratorLoop | None = None


@attrs.define(eq=False)
class GeneratorLoop:
    """A loop over a generator, whose blocks the back end writes out in the loop's own function."""

    generator: Function
    item: Variable
    carries_on: bool = False
    """Whether a second ``start`` in one call goes on from where the generator had got to."""


class BasicBlock:
    """Operations that run in order."""

    __slots__ = ("handler", "operations", "terminator")
    terminator: Terminator

    def __init__(self, handler: BasicBlock | None = None) -> None:
        self.operations: list[Apply | Call] = []
        self.handler = handler
        """Where its faults go. Those of a generator go to the handler of its loop's ``next``."""


@attrs.define(eq=False)
class Function:
    """A Python function, compiled for one signature."""

    name: str
    parameters: tuple[Value, ...]
    is_generator: bool = False
    is_library: bool = False
    """Whether its faults are blamed on whoever calls it."""
    is_rare: bool = False
    """Whether it is seldom run, and so not worth inlining."""
    is_order_arbitrary: bool = False
    """The answer to ``order_is_arbitrary()`` in it, which is known once the types are final."""
    result: Type = NEVER
    """The type of what it returns, or yields."""
    entry: BasicBlock = attrs.Factory(BasicBlock)

    def blocks(self) -> list[BasicBlock]:
        """The blocks that can be reached, each after the one that first leads to it."""
        found: dict[BasicBlock, None] = {}
        waiting = [self.entry]
        while waiting:
            if (block := waiting.pop()) not in found:
                found[block] = None
                if block.handler is not None:
                    waiting.append(block.handler)
                waiting += [edge.target for edge in reversed(block.terminator.edges)]
        return list(found)

    def callees(self) -> Iterator[tuple[Function, Place | None, bool]]:
        """Each function that it calls or loops over, where, and whether that is speculative."""
        for block in self.blocks():
            for operation in block.operations:
                if isinstance(operation, Call):
                    yield operation.function, operation.place, operation.is_speculative
            if (end := block.terminator).kind == "start" and end.loop is not None:
                yield end.loop.generator, end.place, False


def reachable(roots: Iterable[Function]) -> list[Function]:
    """These functions, and all that they call."""
    found = list(seen := dict.fromkeys(roots))
    for function in found:
        found += (
            new := {callee: None for callee, _, _ in function.callees() if callee not in seen}
        )
        seen |= new
    return found
