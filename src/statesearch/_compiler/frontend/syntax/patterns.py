"""``match``, as steps."""

from __future__ import annotations

import ast
import operator
from collections.abc import Mapping, Sequence

from statesearch._compiler import runtime
from statesearch._compiler.frontend.syntax import scopes
from statesearch._compiler.frontend.syntax.graph import Arguments, Block, Operand
from statesearch._compiler.frontend.syntax.handlers import HandlerWriter
from statesearch._compiler.ir import Known

Bindings = dict[str, Operand]


def _no_such_key() -> None:
    """A default that no mapping holds."""


class PatternWriter(HandlerWriter):
    """Each pattern goes on if its subject matches, and otherwise goes to ``other``."""

    def _match(self, node: ast.Match) -> None:
        subject, done = self.step("copy", self.value(node.subject)), Block()
        tests = [test for case in node.cases for test in (case.pattern, case.guard) if test]
        name = node.subject.id if isinstance(node.subject, ast.Name) else ""
        is_steady = name not in scopes.bound_names(scopes.own_nodes(tests))
        variable = self.names.get(self.mangled(name)) if is_steady else None
        for case in node.cases:
            self.line, other = case.pattern.lineno, Block()
            for captured, value in self._pattern(case.pattern, subject, other).items():
                self.store(captured, value)
            if variable is not None:
                self.step("narrow", subject, detail=variable)
            if case.guard is not None:
                passed = Block()
                self.condition(case.guard, passed, other, passed)
            self.statements(case.body)
            self.jump(done, other)
        self.jump(done, done)

    def _pattern(self, node: ast.pattern, subject: Operand, other: Block) -> Bindings:
        match node:
            case ast.MatchValue(value=value):
                self.require(self.call(operator.eq, subject, self.value(value)), other)
            case ast.MatchSingleton(value=value):
                self.require(self.call(operator.is_, subject, Known(value)), other)
            case ast.MatchAs(pattern=inner, name=name):
                bindings = self._pattern(inner, subject, other) if inner else {}
                return bindings | ({name: subject} if name else {})
            case ast.MatchStar(name=str(name)):
                return {name: subject}
            case ast.MatchOr():
                return self._alternatives(node, subject, other)
            case ast.MatchSequence(patterns=items):
                return self._sequence(items, subject, other)
            case ast.MatchMapping():
                return self._mapping(node, subject, other)
            case ast.MatchClass():
                return self._instance(node, subject, other)
        return {}

    def _each(
        self, nodes: Sequence[ast.pattern], subjects: Sequence[Operand], other: Block
    ) -> Bindings:
        bindings: Bindings = {}
        for node, subject in zip(nodes, subjects, strict=True):
            bindings |= self._pattern(node, subject, other)
        return bindings

    def _alternatives(self, node: ast.MatchOr, subject: Operand, other: Block) -> Bindings:
        shared = {name: self.fresh() for name in scopes.bound_names(ast.walk(node))}
        matched = Block()
        for option in node.patterns:
            is_last = option is node.patterns[-1]
            following = other if is_last else Block()
            for name, value in self._pattern(option, subject, following).items():
                self.step("copy", value, target=shared[name])
            self.jump(matched, matched if is_last else following)
        return {**shared}

    def _sequence(self, items: Sequence[ast.pattern], subject: Operand, other: Block) -> Bindings:
        star = next((n for n, item in enumerate(items) if isinstance(item, ast.MatchStar)), None)
        self.require(self.call(runtime.is_sequence, subject), other)
        size, count = self.call(len, subject), len(items)
        test, fewest = (operator.eq, count) if star is None else (operator.ge, count - 1)
        self.require(self.call(test, size, Known(fewest)), other)
        if star is None or getattr(items[star], "name", None):
            parts = self.step("unpack", subject, detail=(count, star))
            return self._each(
                items, [self.step("part", parts, detail=n) for n in range(count)], other
            )
        bindings: Bindings = {}
        for n, item in enumerate(items):
            if n != star:
                index = Known(n) if n < star else self.call(operator.sub, size, Known(count - n))
                bindings |= self._pattern(item, self.call(operator.getitem, subject, index), other)
        return bindings

    def _mapping(self, node: ast.MatchMapping, subject: Operand, other: Block) -> Bindings:
        self.require(self.call(isinstance, subject, Known(Mapping)), other)
        self.require(self.call(operator.ge, self.call(len, subject), Known(len(node.keys))), other)
        keys, values, missing = list(map(self.value, node.keys)), [], Known(_no_such_key)
        for place, key in enumerate(keys):
            if place and any(isinstance(each, ast.Attribute) for each in node.keys):
                new, repeated = Block(), Block()
                earlier = self.step("display", *keys[:place], detail=(False,) * place)
                is_repeated = self.call(operator.contains, earlier, key)
                self.end("branch", is_repeated, to=(repeated, new), then=repeated)
                self.throw(lambda: Known(ValueError), then=new)
            get = self.call(getattr, subject, Known("get"))
            values.append(self.step("call", get, key, missing, detail=Arguments((False, False))))
            self.require(self.call(operator.is_not, values[-1], missing), other)
        bindings = self._each(node.patterns, values, other)
        if node.rest is not None:
            bindings[node.rest] = rest = self.call(dict, subject)
            for key in keys:
                self.call(operator.delitem, rest, key)
        return bindings

    def _instance(self, node: ast.MatchClass, subject: Operand, other: Block) -> Bindings:
        cls, count = self.value(node.cls), len(node.patterns)
        self.require(self.call(isinstance, subject, cls), other)
        if not (count or node.kwd_attrs):
            return {}
        with self.suppressing(Known(AttributeError), other):
            parts = [
                self.step("field", subject, cls, detail=(index, count, node.kwd_attrs))
                for index in range(count)
            ]
            parts += [self.call(getattr, subject, Known(name)) for name in node.kwd_attrs]
        return self._each([*node.patterns, *node.kwd_patterns], parts, other)
