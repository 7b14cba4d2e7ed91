"""How types flow through a graph, forward from the parameters.

A block is lowered again whenever the types on entry to it grow, so when nothing changes any more
its operations are the final ones.
"""

from __future__ import annotations

import functools
import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

from statesearch._compiler.frontend import loops
from statesearch._compiler.frontend.arguments import Definition
from statesearch._compiler.frontend.calls import Caller
from statesearch._compiler.frontend.syntax import Block, Step
from statesearch._compiler.ir import (
    ABSENT,
    BasicBlock,
    Edge,
    Failure,
    Function,
    GeneratorLoop,
    Terminator,
    Type,
    Value,
    Variable,
    join,
    refuse_if_deep,
    widen,
)

Scope = dict[str, Value]


class _Node(NamedTuple):
    """A block, or one of its copies in an unrolled loop. They sort in the order of the source."""

    first: int
    """The index of the block or, in a small loop, of its head."""
    copy: int
    block: int


class LoopChanged(Exception):
    """A loop over a sequence has turned out to be over a generator too."""


class Flow(Caller):
    """Goes through one function's blocks. What each step means comes from a subclass."""

    def __init__(self, definition: Definition, function: Function) -> None:
        self.definition, self.function = definition, function
        self._place_at = functools.cache(definition.place)
        self.position: tuple[int, int] = (0, 0)
        """The ``id`` of the step being lowered, and how many things of its own it has made."""
        self._landing: Scope | None = None
        """The variables that the handler of the block being written passes on."""

    def run(self) -> None:
        """Give the function its blocks, and grow its result's type."""
        while True:
            try:
                return self._run_to_fixed_point()
            except LoopChanged:
                continue

    def _run_to_fixed_point(self) -> None:
        entry = _Node(0, 0, 0)
        self._types: dict[_Node, dict[str, Type]] = {entry: {}}
        self._heads = {entry: BasicBlock()}
        self._exits: dict[_Node, list[tuple[Edge, _Node, Scope]]] = {}
        self._entering: dict[_Node, dict[str, Any]] = {}
        self._variables: dict[tuple[str, Type], Variable] = {}
        self._loops: dict[str, GeneratorLoop | None] = {}
        self._waiting = [entry]
        while self._waiting:
            self._lower(heapq.heappop(self._waiting))
        for exits in self._exits.values():
            for edge, target, scope in exits:
                edge.moves = [
                    (variable, scope[name])
                    for name, variable in self._entering[target].items()
                    if variable is not scope[name] and variable.type.width
                ]
        self.function.entry = self._heads[entry]

    def lowered(self) -> Iterator[tuple[Block, BasicBlock, dict[str, Type]]]:
        """Each block of the graph that is reached, where its IR begins, and its types on entry."""
        for node, types in self._types.items():
            yield self.definition.graph.blocks[node.block], self._heads[node], types

    def _variable(self, name: str, type_: Type) -> Variable:
        if (variable := self._variables.get((name, type_))) is None:
            variable = self._variables[name, type_] = Variable(type_, name)
        return variable

    def _lower(self, node: _Node) -> None:
        self._node, block = node, self.definition.graph.blocks[node.block]
        self.block, self._successors = self._heads[node], block.successors
        self._leaving: list[tuple[Edge, _Node, Scope]] = []
        self._exits[node], self.block.operations = self._leaving, []
        self.block.handler, self._landing = None, None
        self.is_speculative = self.is_optional = block.is_optional
        entering = self._entering[node] = {
            name: self._variable(name, type_) if type_.width else Value(type_)
            for name, type_ in self._types[node].items()
        }
        self._scope: Scope = dict(entering)
        self.place, line = self._place_at(self.definition.graph.line), 0
        try:
            if not block.index:
                self._take_parameters()
            for step in (*block.steps, block.end):
                if step.line != line:
                    self.place, line = self._place_at(step.line), step.line
                self.position = id(step), 0
                if block.handler is None:
                    self._step(step)
                else:
                    self._step_in_try(step, block.handler)
        except Failure as failure:
            self.end_with(failure)

    def _take_parameters(self) -> None:
        raise NotImplementedError

    def _step(self, step: Step) -> None:
        raise NotImplementedError

    def _step_in_try(self, step: Step, handler: Block) -> None:
        """Faults go to a block that takes the variables, as they were before, to the handler."""
        scope = {name: self._scope[name] for name in handler.live if name in self._scope}
        if self._landing is not None and self._landing == scope:
            return self._step(step)
        if self.block.operations or self.block.handler:
            self.end("jump", edges=(Edge(following := BasicBlock()),))
            self.block = following
        first, landing, may_fault = self.block, BasicBlock(), True
        first.handler = landing
        try:
            self._step(step)
            may_fault = (
                step.kind in ("next", "yield")
                or self.block is not first
                or any(map(self.may_fault, first.operations))
            )
        finally:
            first.handler, self._landing = (landing, scope) if may_fault else (None, None)
            if may_fault:
                landing.terminator = Terminator("jump", edges=(self._edge(handler, scope),))

    def _edge(self, target: Block, scope: Scope | None = None) -> Edge:
        """The way from here to a block, whose types on entry grow to cover those here."""
        scope = self._scope if scope is None else scope
        scope = {name: scope.get(name) or Value(ABSENT) for name in sorted(target.live)}
        node = self._node_for(target, scope)
        before, types = self._types.get(node), {}
        for name, value in scope.items():
            # A number that a loop sets will not stay known, so spare going through it twice.
            type_ = widen(value.type) if name in target.assigned else value.type
            types[name] = join(before[name], type_) if before else type_
            if target.assigned and before and types[name] is not before[name]:
                refuse_if_deep(types[name])
        if types != before:
            self._types[node] = types
            self._wake(node)
        if node not in self._heads:
            self._heads[node] = BasicBlock()
        edge = Edge(self._heads[node])
        self._leaving.append((edge, node, scope))
        return edge

    def _node_for(self, target: Block, scope: Scope) -> _Node:
        head = target.small_loop or target
        copy = self._node.copy if head.index == self._node.first else 0
        if target is target.small_loop:
            cursor = scope.get(str(target.end.operands[0]))
            position = loops.unrolled_position(cursor.type) if cursor else None
            copy = copy if position is None else position
        return _Node(head.index, copy, target.index)

    def _wake(self, node: _Node) -> None:
        if node not in self._waiting:
            heapq.heappush(self._waiting, node)

    def _go_to(self, target: Block, scope: Scope | None = None) -> None:
        self.end("jump", edges=(self._edge(target, scope),))
