"""Writing a graph a step at a time, and resolving its names."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from statesearch._compiler.frontend.syntax import scopes
from statesearch._compiler.frontend.syntax.graph import (
    Arguments,
    Block,
    Graph,
    Operand,
    Step,
    assigned_after,
    find_live_names,
)
from statesearch._compiler.ir import IN_PYTHON, NONE, Known

_SMALL_LOOP = 24


class GraphWriter:
    """The graph so far, the block being written, and the names in scope."""

    def __init__(
        self,
        graph: Graph,
        body: Iterable[ast.AST],
        outer: GraphWriter | None,
        free: Sequence[str] = (),
    ) -> None:
        """``body`` is searched for bindings. ``free`` are the cells of an outermost function."""
        self.graph, self.line = graph, graph.line
        self._outer = outer
        self._free: Sequence[str] = outer._free if outer else free
        self._numbers: itertools.count[int] = outer._numbers if outer else itertools.count()
        nodes = list(scopes.own_nodes(body))
        declared = [node for node in nodes if isinstance(node, ast.Nonlocal | ast.Global)]
        self._globals = {
            self.mangled(name) for d in declared if isinstance(d, ast.Global) for name in d.names
        }
        own = {*graph.signature.names, *map(self.mangled, scopes.bound_names(nodes))}
        own -= {self.mangled(name) for node in declared for name in node.names}
        self.names = {name: name for name in own}
        """The variable for each name in scope, but for those of the functions around."""
        self._closures: list[tuple[Block, Step]] = []
        graph.is_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)
        self.handler: Block | None = None
        self.is_optional = False
        """These two are given to each block that is entered."""
        self.enter(Block())

    def mangled(self, name: str) -> str:
        return scopes.mangled(name, self.graph.source.class_name)

    def fresh(self, stem: str = "$") -> str:
        """A name that nothing else has."""
        return f"{stem}{next(self._numbers)}"

    def enter(self, block: Block) -> None:
        """Write to this block from now on."""
        self.block, block.index = block, len(self.graph.blocks)
        block.handler, block.is_optional = self.handler, self.is_optional
        self.graph.blocks.append(block)

    def step(self, kind: str, *operands: Operand, detail: Any = None, target: str = "") -> str:
        """Add a step, and give the name of its result."""
        target = target or self.fresh()
        self.block.steps.append(Step(kind, target, operands, detail, self.line))
        return target

    def call(self, function: object, *operands: Operand) -> str:
        """Call a known function."""
        arguments = Arguments((False,) * len(operands))
        return self.step("call", Known(function), *operands, detail=arguments)

    def refuse(self, what: str, remedy: str = IN_PYTHON) -> str:
        return self.step("refuse", detail=(what, remedy))

    def end(
        self,
        kind: str,
        *operands: Operand,
        to: tuple[Block, ...] = (),
        then: Block | None = None,
        detail: Any = None,
        target: str = "",
    ) -> None:
        """End the block, and go on in ``then``, or in one that nothing leads to."""
        self.block.end = Step(kind, target, operands, detail, self.line)
        self.block.successors = to
        self.enter(then or Block())

    def jump(self, to: Block, then: Block | None = None) -> None:
        self.end("jump", to=(to,), then=then)

    def require(self, answer: Operand, otherwise: Block) -> None:
        """Go on only if the answer is true."""
        passed = Block()
        self.end("branch", answer, to=(passed, otherwise), then=passed)

    def close_loop(self, head: Block) -> None:
        """Note what has been assigned since the head of a loop."""
        steps = [step for block in self.graph.blocks[head.index :] for step in block.steps]
        inside = self.graph.blocks[head.index : -1]
        kinds = {step.kind for step in steps} | {block.end.kind for block in inside}
        if len(inside) <= _SMALL_LOOP and kinds.isdisjoint(("yield", "start", "poll")):
            for block in inside:
                block.small_loop = head
        head.assigned = {step.detail for step in steps if step.kind == "store"}

    def variable(self, name: str) -> str | None:
        """The variable that a name means, here or in a function around, if there is one."""
        if name in self.names:
            return self.names[name]
        if self._outer is None or name in self._globals:
            return None
        if (found := self._outer.variable(name)) is not None:
            self.graph.captured[found] = None
        return found

    def load(self, name: str) -> str:
        name = self.mangled(name)
        if (variable := self.variable(name)) is not None:
            return self.step("load", detail=variable)
        is_free = name in self._free and name not in self._globals
        return self.step("free" if is_free else "global", detail=name)

    def store(self, name: str, value: Operand | None) -> None:
        """Set a variable or, with ``None``, delete it."""
        name = self.mangled(name)
        if (variable := self.variable(name)) is None:
            self.refuse(
                "side effects: this sets a variable from outside the call",
                "Keep what changes in the state. To watch a search, pass progress.",
            )
            return
        if variable in self.graph.captured:
            self.graph.rebound.add(variable)
        if value is None:
            self.step("unbind", detail=variable)
        else:
            self.step("store", value, detail=variable)

    def closure(self, inner: Graph, defaults: Sequence[Operand], *, is_brief: bool) -> str:
        """Make a function. ``is_brief`` promises that no variable is set while it is in use."""
        for variable in inner.rebound:
            is_own = variable not in self.graph.captured
            (self.graph.cells if is_own else self.graph.rebound).add(variable)
        made = self.step("closure", *defaults, detail=inner)
        if not is_brief or inner.has_lasting_closure:
            self.graph.has_lasting_closure = True
            self._closures.append((self.block, self.block.steps[-1]))
        return made

    def finish(self) -> Graph:
        graph = self.graph
        self.block.end = Step("return", "", (NONE,), None, self.line)
        for block, step in self._closures:
            changing = assigned_after(block, step) & step.detail.captured.keys()
            graph.cells |= changing - graph.captured.keys()
        find_live_names(graph)
        return graph
