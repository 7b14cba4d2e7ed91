"""Statements, as steps."""

from __future__ import annotations

import ast
import operator
import weakref
from collections.abc import Sequence
from types import FunctionType

from statesearch._compiler import runtime
from statesearch._compiler.frontend.syntax import scopes
from statesearch._compiler.frontend.syntax.expressions import OPERATORS, ExpressionWriter
from statesearch._compiler.frontend.syntax.graph import Arguments, Block, Graph, Operand
from statesearch._compiler.ir import NONE, Known
from statesearch._inspect import Definition, Source, is_library, source_of, trusted_source_of

_TEST_FIRST = "Test first with `if`, `in` or `.get()`."
_MOVE_UP = "Move it to the top of the module."
_REFUSED: dict[type[ast.stmt], tuple[str, str]] = {
    ast.Try: ("`try`", _TEST_FIRST),
    ast.TryStar: ("`try`", _TEST_FIRST),
    ast.With: ("`with`", _TEST_FIRST),
    ast.Import: ("`import` inside a function", _MOVE_UP),
    ast.ImportFrom: ("`import` inside a function", _MOVE_UP),
    ast.ClassDef: ("`class` inside a function", _MOVE_UP),
}

_graphs: dict[int, tuple[weakref.ref[object], Graph]] = {}


def graph_of(function: FunctionType) -> Graph:
    """The function's graph. Raises ``NoSource``."""
    code, graphs = function.__code__, _graphs
    key = id(code)
    if key not in graphs:
        source = trusted_source_of(code) if is_library(function) else source_of(function)
        graph = _write(source.node, source, None, code.co_freevars)
        graphs[key] = weakref.ref(code, lambda _: graphs.pop(key, None)), graph
    return graphs[key][1]


def _write(
    node: Definition, source: Source, outer: ExpressionWriter | None, free: Sequence[str] = ()
) -> Graph:
    name, signature = (
        getattr(node, "name", "<lambda>"),
        scopes.signature_of(node.args, source.class_name),
    )
    graph = Graph(name, source, node.lineno, signature)
    if isinstance(node, ast.Lambda):
        writer = StatementWriter(graph, [node.body], outer, free)
        writer.end("return", writer.value(node.body))
    else:
        writer = StatementWriter(graph, node.body, outer, free)
        writer.statements(node.body)
    return writer.finish()


class StatementWriter(ExpressionWriter):
    """Adds the steps of statements."""

    _loop: tuple[Block, Block]
    """Where ``continue`` and ``break`` lead."""

    def function(self, node: Definition) -> Graph:
        return _write(node, self.graph.source, self)

    def statements(self, nodes: Sequence[ast.stmt]) -> None:
        for node in nodes:
            self.line = node.lineno
            if method := getattr(self, f"_{type(node).__name__.lower()}", None):
                method(node)
            elif not isinstance(node, ast.Pass | ast.Nonlocal | ast.Global):
                self.refuse(*_REFUSED.get(type(node), ("this kind of statement",)))

    def _expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.YieldFrom):
            items = self.consumed(node.value.value)
            self.loop(items, lambda item, _: self.suspend(item), Block())
        elif not isinstance(node.value, ast.Constant):
            self.value(node.value)

    def _assign(self, node: ast.Assign) -> None:
        is_unpacked = all(isinstance(target, ast.Tuple) for target in node.targets)
        if len(node.targets) > 1:
            value: Operand = self.step("copy", self.value(node.value))
        else:
            value = self.consumed(node.value) if is_unpacked else self.value(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _annassign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.assign(node.target, self.value(node.value))

    def _augassign(self, node: ast.AugAssign) -> None:
        function, target = getattr(operator, f"i{OPERATORS[type(node.op)]}"), node.target
        if isinstance(target, ast.Name):
            self.store(target.id, self.call(function, self.load(target.id), self.value(node.value)))
            return
        owner = self.value(target.value)
        if isinstance(target, ast.Attribute):
            get, put, key = getattr, setattr, Known(self.mangled(target.attr))
        else:
            get, put, key = operator.getitem, operator.setitem, self.value(target.slice)  # type: ignore[assignment]
        updated = self.call(function, self.call(get, owner, key), self.value(node.value))
        self.call(put, owner, key, updated)

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Name):
                self.load(target.id)
                self.store(target.id, None)
            elif isinstance(target, ast.Subscript):
                self.call(operator.delitem, self.value(target.value), self.value(target.slice))
            else:
                self.refuse("this kind of `del`")

    def _return(self, node: ast.Return) -> None:
        self.end("return", self.value(node.value) if node.value else NONE)

    def _raise(self, _: ast.Raise) -> None:
        # Python runs the method again, and makes the exception itself.
        self.end("raise")

    def _assert(self, node: ast.Assert) -> None:
        if __debug__:
            holds, fails = Block(), Block()
            self.condition(node.test, holds, fails, fails)
            self.end("raise", then=holds)

    def _if(self, node: ast.If) -> None:
        yes, done = Block(), Block()
        no = Block() if node.orelse else done
        self.condition(node.test, yes, no, yes)
        self.statements(node.body)
        self.jump(done, no)
        if node.orelse:
            self.statements(node.orelse)
            self.jump(done, done)

    def _loop_body(self, body: Sequence[ast.stmt], head: Block, done: Block) -> None:
        outer, self._loop = getattr(self, "_loop", (head, done)), (head, done)
        self.statements(body)
        self._loop = outer

    def _loop_end(self, node: ast.While | ast.For, done: Block) -> None:
        if node.orelse:
            self.statements(node.orelse)
            self.jump(done, done)

    def _while(self, node: ast.While) -> None:
        head, body, done = Block(), Block(), Block()
        ended = Block() if node.orelse else done
        self.jump(head, head)
        self.step("poll")
        self.condition(node.test, body, ended, body)
        self._loop_body(node.body, head, done)
        self.jump(head, ended)
        self.close_loop(head)
        self._loop_end(node, done)

    def _for(self, node: ast.For) -> None:
        done = Block()

        def body(item: Operand, head: Block) -> None:
            self.assign(node.target, item)
            self._loop_body(node.body, head, done)

        self.loop(self.iterated(node.iter), body, Block() if node.orelse else done)
        self._loop_end(node, done)

    def _continue(self, _: ast.Continue) -> None:
        self.jump(self._loop[0])

    def _break(self, _: ast.Break) -> None:
        self.jump(self._loop[1])

    def _functiondef(self, node: ast.FunctionDef) -> None:
        decorators = [self.value(decorator) for decorator in node.decorator_list]
        function = self.make_function(node)
        for decorator in reversed(decorators):
            function = self.step("call", decorator, function, detail=Arguments((False,)))
        self.store(node.name, function)

    def _match(self, node: ast.Match) -> None:
        subject, done = self.value(node.subject), Block()
        for case in node.cases:
            self.line, other = case.pattern.lineno, Block()
            bindings: list[tuple[str, Operand]] = []
            self._pattern(case.pattern, subject, other, bindings)
            for name, value in bindings:
                self.store(name, value)
            if case.guard is not None:
                passed = Block()
                self.condition(case.guard, passed, other, passed)
            self.statements(case.body)
            self.jump(done, other)
        self.jump(done, done)

    def _require(self, answer: Operand, otherwise: Block) -> None:
        passed = Block()
        self.end("branch", answer, to=(passed, otherwise), then=passed)

    def _pattern(
        self, node: ast.pattern, subject: Operand, other: Block, bindings: list[tuple[str, Operand]]
    ) -> None:
        """Go on if the subject matches, and otherwise go to ``other``."""
        match node:
            case ast.MatchValue(value=value):
                self._require(self.call(operator.eq, subject, self.value(value)), other)
            case ast.MatchSingleton(value=value):
                self._require(self.call(operator.is_, subject, Known(value)), other)
            case ast.MatchAs(pattern=inner, name=name):
                if inner is not None:
                    self._pattern(inner, subject, other, bindings)
                if name is not None:
                    bindings.append((name, subject))
            case ast.MatchOr(patterns=options) if not any(scopes.bound_names(ast.walk(node))):
                matched = Block()
                for option in options[:-1]:
                    next_option = Block()
                    self._pattern(option, subject, next_option, bindings)
                    self.jump(matched, next_option)
                self._pattern(options[-1], subject, other, bindings)
                self.jump(matched, matched)
            case ast.MatchSequence(patterns=items) if ast.MatchStar not in map(type, items):
                self._require(self.call(runtime.is_sequence, subject), other)
                size = self.call(len, subject)
                self._require(self.call(operator.eq, size, Known(len(items))), other)
                parts = self.step("unpack", subject, detail=(len(items), None))
                for index, item in enumerate(items):
                    self._pattern(item, self.step("part", parts, detail=index), other, bindings)
            case _:
                self.refuse("this kind of pattern", "Write `if`.")
