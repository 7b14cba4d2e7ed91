"""Statements, as steps."""

from __future__ import annotations

import ast
import operator
import weakref
from collections.abc import Sequence
from types import FunctionType

from statesearch._compiler.frontend.syntax import memos, scopes
from statesearch._compiler.frontend.syntax.expressions import OPERATORS, ExpressionWriter
from statesearch._compiler.frontend.syntax.graph import Arguments, Block, Graph, Operand
from statesearch._compiler.frontend.syntax.patterns import PatternWriter
from statesearch._compiler.ir import NONE, Known
from statesearch._compiler.runtime import memo as runtime_memo
from statesearch._inspect import Definition, Source, is_library, source_of, trusted_source_of

_REFUSED: dict[type[ast.stmt], tuple[str, str]] = {
    ast.TryStar: ("`except*`", "Write `except`."),
    ast.ClassDef: ("`class` inside a function", "Move it to the top of the module."),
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
        writer.node = node
        writer.statements(node.body)
    return writer.finish()


class StatementWriter(PatternWriter):
    """Adds the steps of statements."""

    node: Definition
    _kept: tuple[tuple[memos.Memo, str, str], ...] = ()
    """The memos before these statements, whether each is in the data, and its value."""

    def function(self, node: Definition) -> Graph:
        return _write(node, self.graph.source, self)

    def statements(self, nodes: Sequence[ast.stmt]) -> None:
        for place, node in enumerate(nodes):
            self.line = node.lineno
            if (memo := memos.find(nodes[place:], self.node)) and self._may_be_data(memo.table):
                return self._memo(memo, nodes[place:], nodes[place - 1] if place else None)
            self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        self.line = node.lineno
        if method := getattr(self, f"_{type(node).__name__.lower()}", None):
            method(node)
        elif not isinstance(node, ast.Pass | ast.Nonlocal | ast.Global):
            self.refuse(*_REFUSED.get(type(node), ("this kind of statement",)))

    def _may_be_data(self, table: ast.expr) -> bool:
        is_outside = isinstance(table, ast.Name) and self.variable(self.mangled(table.id)) is None
        return is_outside or isinstance(table, ast.Attribute)

    def _memo(self, memo: memos.Memo, nodes: Sequence[ast.stmt], before: ast.stmt | None) -> None:
        """Write the statements twice: for a table in the data, and as they stand."""
        in_data, as_written, done, value = Block(), Block(), Block(), self.fresh()
        is_in_data = self.call(runtime_memo.is_in_data, self.value(memo.table))
        self.end("branch", is_in_data, to=(in_data, as_written), then=in_data)
        definition = memos.as_function(memo, nodes[0])
        inner = self.function(definition)
        in_key = {self.variable(self.mangled(x)) for x in memos.names_in_key(memo.key, before)}
        key, compute = self.value(memo.key), self.closure(inner, (), is_brief=True)
        operands = self.value(memo.table), key, compute, Known(memo.name is not None)
        flags = (Known(name in in_key) for name in inner.captured)
        self.step("copy", self.call(runtime_memo.kept_in, *operands, *flags), target=value)
        if memo.name:
            self.store(memo.name, value)
        if memo.returns:
            self.end("return", value, then=as_written)
        else:
            self.jump(done, as_written)
        for node in nodes[: memo.length]:
            self._statement(node)
        self.step("copy", NONE, target=value)
        self.jump(done, done)
        rest, outer = nodes[memo.length :], self._kept
        self._kept = ((memo, is_in_data, value),) * memos.keeps_its_key(memo, rest) + outer
        self.statements(rest)
        self._kept = outer

    def _subscript(self, node: ast.Subscript) -> Operand:
        """After a memo of the first form, its item is the value that it gave."""
        kept = next((x for x in self._kept if memos.is_item(node, *x[0][:2])), None)
        if kept is None:
            return super()._subscript(node)
        in_data, as_written, done, result = Block(), Block(), Block(), self.fresh()
        self.end("branch", kept[1], to=(in_data, as_written), then=in_data)
        self.step("copy", kept[2], target=result)
        self.jump(done, as_written)
        self.step("copy", super()._subscript(node), target=result)
        self.jump(done, done)
        return result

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
            self.store(target.id, self.operation(function, self.load(target.id), node.value))
            return
        owner = self.value(target.value)
        if isinstance(target, ast.Attribute):
            get, put, key = getattr, setattr, Known(self.mangled(target.attr))
        else:
            get, put, key = operator.getitem, operator.setitem, self.value(target.slice)  # type: ignore[assignment]
        updated = self.operation(function, self.call(get, owner, key), node.value)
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

    def _import(self, node: ast.Import) -> None:
        for alias in node.names:
            module = self.step("import", detail=(alias.name, ""))
            if alias.asname is None and "." in alias.name:
                module = self.step("import", detail=(alias.name.partition(".")[0], ""))
            self.store(alias.asname or alias.name.partition(".")[0], module)

    def _importfrom(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            self.store(alias.asname or alias.name, self.step("import", detail=(module, alias.name)))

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
        with self.within(self.around._replace(loop=(head, done)), self.handler):
            self.statements(body)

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

    def _functiondef(self, node: ast.FunctionDef) -> None:
        decorators = [self.value(decorator) for decorator in node.decorator_list]
        function = self.make_function(node)
        for decorator in reversed(decorators):
            function = self.step("call", decorator, function, detail=Arguments((False,)))
        self.store(node.name, function)
