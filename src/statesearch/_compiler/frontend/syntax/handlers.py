"""``try``, ``raise``, and the jumps that pass through ``finally``, as steps.

The body of a ``finally`` is written out once for each way of leaving its ``try``.
"""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from statesearch._compiler.frontend.syntax import scopes
from statesearch._compiler.frontend.syntax.expressions import ExpressionWriter
from statesearch._compiler.frontend.syntax.graph import Block, Operand
from statesearch._compiler.ir import NONE, Known
from statesearch._compiler.primitives import exceptions

Write = Callable[[], object]

_ANY = Known(BaseException)


class Surroundings(NamedTuple):
    """The statements around the one being written."""

    loop: tuple[Block, Block] | None = None
    """Where ``continue`` and ``break`` lead."""
    caught: tuple[tuple[str | None, str], ...] = ()
    """The name and the status of each exception that is being handled, the innermost last."""
    cleanup: Cleanup | None = None


class Cleanup(NamedTuple):
    """What must run on leaving a statement, and what is around that statement."""

    write: Write
    around: Surroundings
    handler: Block | None


def _yields(body: Sequence[ast.AST]) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in scopes.own_nodes(body))


class HandlerWriter(ExpressionWriter):
    """Adds the steps of the statements that raise, catch or leave."""

    around = Surroundings()

    def statements(self, nodes: Sequence[ast.stmt]) -> None:
        raise NotImplementedError

    @contextlib.contextmanager
    def within(self, around: Surroundings, handler: Block | None) -> Iterator[None]:
        """Write with other surroundings, and then go on with these."""
        outer = self.around, self.handler
        self._switch(around, handler)
        yield
        self._switch(*outer)

    def _switch(self, around: Surroundings, handler: Block | None) -> None:
        self.around, self.handler = around, handler
        if self.block.handler is not handler:
            self.jump(following := Block(), following)

    @contextlib.contextmanager
    def suppressing(self, classes: Operand, then: Block, *, yields: bool = False) -> Iterator[None]:
        """Go to ``then`` if what is written inside raises one of these classes."""
        handler, done, line = Block(), Block(), self.line
        with self.within(self.around, handler):
            yield
        self.line = line
        self.jump(done, handler)
        status, other = self.step("catch"), Block()
        answer = self.step("matches", status, classes, detail=yields)
        self.end("branch", answer, to=(then, other), then=other)
        self.end("reraise", status, then=done)

    def _leave(self, end: Write, *, stays_in_function: bool) -> None:
        """Run each cleanup on the way out of the loop or the function, and then ``end``."""
        cleanup, line = self.around.cleanup, self.line
        if cleanup is None or (stays_in_function and cleanup.around.loop is not self.around.loop):
            end()
            return
        with self.within(cleanup.around, cleanup.handler):
            cleanup.write()
            self.line = line
            self._leave(end, stays_in_function=stays_in_function)

    def _return(self, node: ast.Return) -> None:
        value = self.value(node.value) if node.value else NONE
        self._leave(partial(self.end, "return", value), stays_in_function=False)

    def _continue(self, _: ast.Continue) -> None:
        assert self.around.loop is not None
        self._leave(partial(self.jump, self.around.loop[0]), stays_in_function=True)

    def _break(self, _: ast.Break) -> None:
        assert self.around.loop is not None
        self._leave(partial(self.jump, self.around.loop[1]), stays_in_function=True)

    def _try(self, node: ast.Try) -> None:
        if not node.finalbody:
            return self._try_except(node)
        yields = _yields([*node.body, *node.handlers, *node.orelse])
        cleanup = partial(self.statements, node.finalbody)
        self._try_finally(partial(self._try_except, node), cleanup, yields=yields)

    def _try_finally(self, body: Write, cleanup: Write, *, yields: bool) -> None:
        handler, passing, done, line = Block(), Block(), Block(), self.line
        inside = self.around._replace(cleanup=Cleanup(cleanup, self.around, self.handler))
        with self.within(inside, handler):
            body()
        cleanup()
        self.jump(done, handler)
        self.line = line
        status = self.step("catch")
        self.require(self.step("matches", status, _ANY, detail=yields), passing)
        with self._handling(None, status):
            cleanup()
        self.jump(passing, passing)
        self.end("reraise", status, then=done)

    def _handling(self, name: str | None, status: str) -> contextlib.AbstractContextManager[None]:
        caught = *self.around.caught, (name, status)
        return self.within(self.around._replace(caught=caught), self.handler)

    def _try_except(self, node: ast.Try) -> None:
        if not node.handlers:
            return self.statements(node.body)
        handler, done = Block(), Block()
        with self.within(self.around, handler):
            self.statements(node.body)
        self.statements(node.orelse)
        self.jump(done, handler)
        status = self.step("catch")
        for clause in node.handlers:
            self.line, other = clause.lineno, Block()
            classes = self.value(clause.type) if clause.type else _ANY
            self.require(self.step("matches", status, classes, detail=_yields(node.body)), other)
            self._clause(clause, status)
            self.jump(done, other)
        self.end("reraise", status, then=done)

    def _clause(self, clause: ast.ExceptHandler, status: str) -> None:
        name, body = clause.name, partial(self.statements, clause.body)
        nodes = (node for statement in clause.body for node in ast.walk(statement))
        is_rebound = name in set(scopes.bound_names(nodes))
        with self._handling(None if is_rebound else name, status):
            if name is None:
                return body()
            self.store(name, self.step("opaque", detail=exceptions.CAUGHT))
            self._try_finally(body, partial(self.store, name, None), yields=False)

    def _with(self, node: ast.With) -> None:
        [item, *others], done = node.items, Block()
        call = item.context_expr
        if not isinstance(call, ast.Call) or others or call.keywords or item.optional_vars:
            self.step("manager", NONE)
            return self.statements(node.body)
        self.step("manager", self.value(call.func))
        with self.suppressing(self._display(call.args), done, yields=_yields(node.body)):
            self.statements(node.body)
        self.jump(done, done)

    def _status_of(self, node: ast.expr | None) -> str | None:
        """That of the exception being handled that this names or, with no node, the innermost."""
        for name, status in reversed(self.around.caught):
            if node is None or (isinstance(node, ast.Name) and node.id == name):
                return status
        return None

    def _raise(self, node: ast.Raise) -> None:
        cause, call = node.cause, node.exc
        has_plain_cause = cause is None or self._status_of(cause) or ast.unparse(cause) == "None"
        if has_plain_cause and (status := self._status_of(call)):
            self.end("reraise", status)
        elif not has_plain_cause or call is None or getattr(call, "keywords", None):
            self.end("raise")
        elif isinstance(call, ast.Call):
            self.throw(partial(self.value, call.func), call.args)
        else:
            self.throw(partial(self.value, call))

    def _assert(self, node: ast.Assert) -> None:
        if __debug__:
            holds, fails = Block(), Block()
            self.condition(node.test, holds, fails, fails)
            self.throw(lambda: Known(AssertionError), [node.msg] if node.msg else [], holds)

    def throw(
        self,
        cls: Callable[[], Operand],
        arguments: Sequence[ast.expr] = (),
        then: Block | None = None,
    ) -> None:
        """Raise an exception. The arguments matter only in that they may raise another."""
        self.is_optional = True
        self.end("raise", to=(details := Block(),), then=details)
        operands = cls(), self._display(arguments)
        self.is_optional = False
        self.end("throw", *operands, then=then)
