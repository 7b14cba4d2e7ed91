"""Expressions, as steps."""

from __future__ import annotations

import ast
import builtins
import operator
from collections.abc import Callable, Sequence

from statesearch._compiler import runtime
from statesearch._compiler.frontend.syntax import scopes
from statesearch._compiler.frontend.syntax.graph import (
    COLLECTING,
    Arguments,
    Block,
    Graph,
    Operand,
    Signature,
)
from statesearch._compiler.frontend.syntax.writer import GraphWriter
from statesearch._compiler.ir import NONE, Known
from statesearch._compiler.runtime import dicts, formatting, masks, strings

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
    ast.Not: "not",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
_ON_SETS = [
    getattr(operator, f"__{i}{n}__") for i in ("", "i") for n in ("or", "and", "sub", "xor")
]
_CONVERSIONS: dict[int, object] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
# Each has finished with a generator, and with its `key`, by the time that it returns.
_EAGER = frozenset("all any dict frozenset list max min next set sorted sum tuple".split())  # noqa: SIM905
_ITERATED = ".0"


def _function_for(op: ast.AST) -> object:
    name = OPERATORS[type(op)]
    return getattr(operator, name, None) or getattr(operator, f"{name}_")


class ExpressionWriter(GraphWriter):
    """Adds the steps of expressions, and of the targets that are assigned to."""

    def function(self, node: ast.FunctionDef | ast.Lambda) -> Graph:
        """The graph of a nested function."""
        raise NotImplementedError

    def value(self, node: ast.expr) -> Operand:
        outer, self.line = self.line, node.lineno
        method = getattr(self, f"_{type(node).__name__.lower()}", None)
        result: Operand = method(node) if method else self.refuse("this kind of expression")
        self.line = outer
        return result

    def consumed(self, node: ast.expr) -> Operand:
        """The same, for a value that is used up before any variable is set."""
        if isinstance(node, ast.GeneratorExp):
            return self._generatorexp(node, is_brief=True)
        return self.value(node)

    def condition(self, node: ast.expr, yes: Block, no: Block, then: Block) -> None:
        """End the block with a branch on the expression, and go on in ``then``."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.condition(node.operand, no, yes, then)
        elif isinstance(node, ast.BoolOp):
            for operand in node.values[:-1]:
                rest = Block()
                is_and = isinstance(node.op, ast.And)
                self.condition(operand, rest if is_and else yes, no if is_and else rest, rest)
            self.condition(node.values[-1], yes, no, then)
        elif isinstance(node, ast.Compare):
            outer, self.line, left = self.line, node.lineno, self.value(node.left)
            for op, operand in zip(node.ops, node.comparators, strict=True):
                right = self._compared(op, operand, is_last=operand is node.comparators[-1])
                more = Block() if operand is not node.comparators[-1] else None
                answer, is_negated = self._comparison(op, left, right)
                to = (no, more or yes) if is_negated else (more or yes, no)
                self.end("branch", answer, to=to, then=more or then)
                left = right
            self.line = outer
        else:
            self.end("branch", self.value(node), to=(yes, no), then=then)

    def iterated(self, node: ast.expr) -> Operand:
        """The value of what is only to be looped over. A list display need not be a list."""
        if isinstance(node, ast.List):
            return self._display(node.elts)
        return self.value(node)

    def loop(self, items: Operand, body: Callable[[Operand, Block], None], done: Block) -> None:
        """Write a loop. ``body`` gets the item and the loop's head. Then go on in ``done``."""
        head, first, cursor, item, line = Block(), Block(), self.fresh(), self.fresh(), self.line
        self.end("start", items, to=(head,), then=head, target=cursor)
        self.end("next", cursor, to=(first, done), then=first, target=item)
        body(item, head)
        self.line = line
        self.jump(head, done)
        self.close_loop(head)

    def assign(self, target: ast.expr, value: Operand) -> None:
        match target:
            case ast.Name(id=name):
                self.store(name, value)
            case ast.Attribute(value=owner, attr=name):
                self.call(setattr, self.value(owner), Known(self.mangled(name)), value)
            case ast.Subscript(value=owner, slice=index):
                self.call(operator.setitem, self.value(owner), self.value(index), value)
            case ast.Starred(value=inner):
                self.assign(inner, value)
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                star = next((i for i, t in enumerate(targets) if isinstance(t, ast.Starred)), None)
                parts = self.step("unpack", value, detail=(len(targets), star))
                for place, inner in enumerate(targets):
                    self.assign(inner, self.step("part", parts, detail=place))

    def make_function(self, node: ast.FunctionDef | ast.Lambda, *, is_brief: bool = False) -> str:
        given = filter(None, [*node.args.defaults, *node.args.kw_defaults])
        defaults = [self.value(default) for default in given]
        return self.closure(self.function(node), defaults, is_brief=is_brief)

    def suspend(self, value: Operand) -> None:
        after = Block()
        self.end("yield", value, to=(after,), then=after)

    def _constant(self, node: ast.Constant) -> Operand:
        if isinstance(node.value, bytes):
            return self.step("literal", detail=node.value)
        if isinstance(node.value, complex):
            return self.call(complex, Known(node.value.real), Known(node.value.imag))
        return Known(node.value)

    def _name(self, node: ast.Name) -> Operand:
        return Known(__debug__) if node.id == "__debug__" else self.load(node.id)

    def _namedexpr(self, node: ast.NamedExpr) -> Operand:
        value = self.step("copy", self.value(node.value))
        self.store(node.target.id, value)
        return value

    def _attribute(self, node: ast.Attribute) -> Operand:
        return self.call(getattr, self.value(node.value), Known(self.mangled(node.attr)))

    def _subscript(self, node: ast.Subscript) -> Operand:
        return self.call(operator.getitem, self.value(node.value), self.value(node.slice))

    def _slice(self, node: ast.Slice) -> Operand:
        ends = node.lower, node.upper, node.step
        return self.call(slice, *[self.value(end) if end else NONE for end in ends])

    def _unaryop(self, node: ast.UnaryOp) -> Operand:
        return self.call(_function_for(node.op), self.value(node.operand))

    def _binop(self, node: ast.BinOp) -> Operand:
        return self.operation(_function_for(node.op), self.value(node.left), node.right)

    def operation(self, function: object, left: Operand, right: ast.expr) -> Operand:
        """A binary operator. Beside a bit mask, a display of a set needs no table."""
        if isinstance(right, ast.Set) and function in _ON_SETS:
            items = self._display(right.elts)
            return self.call(function, left, self.call(masks.beside, Known(function), left, items))
        return self.call(function, left, self.value(right))

    def _boolop(self, node: ast.BoolOp) -> Operand:
        result, done = self.fresh(), Block()
        for operand in node.values[:-1]:
            rest = Block()
            self.step("copy", self.value(operand), target=result)
            to = (rest, done) if isinstance(node.op, ast.And) else (done, rest)
            self.end("branch", result, to=to, then=rest)
        self.step("copy", self.value(node.values[-1]), target=result)
        self.jump(done, done)
        return result

    def _ifexp(self, node: ast.IfExp) -> Operand:
        result, yes, no, done = self.fresh(), Block(), Block(), Block()
        self.condition(node.test, yes, no, yes)
        for operand, after in (node.body, no), (node.orelse, done):
            self.step("copy", self.value(operand), target=result)
            self.jump(done, after)
        return result

    def _compared(self, op: ast.cmpop, node: ast.expr, *, is_last: bool) -> Operand:
        if is_last and isinstance(op, ast.In | ast.NotIn):
            is_plain_set = isinstance(node, ast.Set) and all(
                isinstance(member, ast.Constant) for member in node.elts
            )
            if isinstance(node, ast.Set) and is_plain_set:
                return self.call(runtime.as_members, self._display(node.elts))
            return self.iterated(node)
        return self.value(node)

    def _comparison(self, op: ast.cmpop, left: Operand, right: Operand) -> tuple[Operand, bool]:
        """The answer, and whether it is still to be negated."""
        if isinstance(op, ast.In | ast.NotIn):
            return self.call(operator.contains, right, left), isinstance(op, ast.NotIn)
        if isinstance(op, ast.Is | ast.IsNot):
            return self.call(operator.is_, left, right), isinstance(op, ast.IsNot)
        return self.call(_function_for(op), left, right), False

    def _compare(self, node: ast.Compare) -> Operand:
        result, done, left = self.fresh(), Block(), self.value(node.left)
        for op, operand in zip(node.ops, node.comparators, strict=True):
            right = self._compared(op, operand, is_last=operand is node.comparators[-1])
            answer, is_negated = self._comparison(op, left, right)
            answer = self.call(operator.not_, answer) if is_negated else answer
            if len(node.ops) == 1:
                return answer
            self.step("copy", answer, target=result)
            if operand is not node.comparators[-1]:
                rest = Block()
                self.end("branch", result, to=(rest, done), then=rest)
            left = right
        self.jump(done, done)
        return result

    def _starred_items(self, items: Sequence[ast.expr]) -> tuple[list[Operand], tuple[bool, ...]]:
        operands: list[Operand] = []
        for item in items:
            if isinstance(item, ast.Starred):
                # Its items are taken now, for what follows may change them.
                operands.append(self.call(runtime.spread, self.consumed(item.value)))
            else:
                operands.append(self.value(item))
        return operands, tuple(isinstance(item, ast.Starred) for item in items)

    def _display(self, items: Sequence[ast.expr]) -> Operand:
        operands, stars = self._starred_items(items)
        return self.step("display", *operands, detail=stars)

    def _tuple(self, node: ast.Tuple) -> Operand:
        return self._display(node.elts)

    def _list(self, node: ast.List) -> Operand:
        return self.call(list, self._display(node.elts))

    def _set(self, node: ast.Set) -> Operand:
        return self.call(set, self._display(node.elts))

    def _dict(self, node: ast.Dict) -> Operand:
        made = self.call(dict)
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                self.call(dicts.merge, made, self.value(value))
            else:
                self.call(operator.setitem, made, self.value(key), self.value(value))
        return made

    def _call(self, node: ast.Call) -> Operand:
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        is_builtin = name in (*_EAGER, "super") and self.variable(name) is None
        callee = self.value(node.func)
        if is_builtin and name == "super" and not node.args and self.graph.signature.positional:
            owner = self.load("__class__"), self.load(self.graph.signature.positional[0])
            return self.step("call", callee, *owner, detail=Arguments((False, False), (), super))
        is_eager = is_builtin and name in _EAGER and not (name[0] == "m" and len(node.args) > 1)
        is_relied_on = is_eager and bool(node.args) and isinstance(node.args[0], ast.GeneratorExp)
        if is_relied_on and len(node.args) + len(node.keywords) > 1:
            is_relied_on = _is_plain(node)
        first = [self.consumed(node.args[0])] if is_relied_on else []
        operands, stars = self._starred_items(node.args[len(first) :])
        for keyword in node.keywords:
            is_key = is_builtin and name in ("min", "max", "sorted") and keyword.arg == "key"
            if is_key and isinstance(keyword.value, ast.Lambda) and keyword is node.keywords[-1]:
                operands.append(self.make_function(keyword.value, is_brief=True))
                is_relied_on = True
            else:
                operands.append(self.value(keyword.value))
        arguments = Arguments(
            (False,) * len(first) + stars,
            tuple(keyword.arg for keyword in node.keywords),
            getattr(builtins, name) if is_relied_on else None,
        )
        return self.step("call", callee, *first, *operands, detail=arguments)

    def _lambda(self, node: ast.Lambda) -> Operand:
        return self.make_function(node)

    def _yield(self, node: ast.Yield) -> Operand:
        self.suspend(self.value(node.value) if node.value else NONE)
        return NONE

    def _joinedstr(self, node: ast.JoinedStr) -> Operand:
        return self.call(strings.joined, *map(self.value, node.values))

    def _formattedvalue(self, node: ast.FormattedValue) -> Operand:
        value = self.value(node.value)
        if node.conversion in _CONVERSIONS:
            value = self.call(_CONVERSIONS[node.conversion], value)
        spec = [
            self.value(piece.value if _is_bare_field(piece) else piece)
            for piece in getattr(node.format_spec, "values", ())
        ]
        return self.call(formatting.field, value, *spec)

    def _comprehension(
        self, clauses: Sequence[ast.comprehension], first: Operand, innermost: Callable[[], object]
    ) -> None:
        outer = self.names
        bound = scopes.bound_names(node for clause in clauses for node in ast.walk(clause.target))
        own = {name: self.fresh(f"{name}.") for name in map(self.mangled, bound)}
        self.names = outer | own
        for variable in own.values():
            self.step("declare", detail=variable)

        def nest(depth: int) -> None:
            clause = clauses[depth]

            def body(item: Operand, head: Block) -> None:
                self.assign(clause.target, item)
                for test in clause.ifs:
                    passed = Block()
                    self.condition(test, passed, head, passed)
                if depth + 1 < len(clauses):
                    nest(depth + 1)
                else:
                    innermost()

            items = self.iterated(clause.iter) if depth else first
            self.loop(items, body, Block())

        nest(0)
        self.names = outer

    def _collection(self, cls: type) -> str:
        return self.step("copy", self.call(cls), target=self.fresh(COLLECTING))

    def _listcomp(self, node: ast.ListComp) -> Operand:
        first, made = self.iterated(node.generators[0].iter), self._collection(list)
        self._comprehension(
            node.generators, first, lambda: self.call(list.append, made, self.value(node.elt))
        )
        return made

    def _setcomp(self, node: ast.SetComp) -> Operand:
        first, made = self.iterated(node.generators[0].iter), self._collection(set)
        self._comprehension(
            node.generators, first, lambda: self.call(set.add, made, self.value(node.elt))
        )
        return made

    def _dictcomp(self, node: ast.DictComp) -> Operand:
        first, made = self.iterated(node.generators[0].iter), self._collection(dict)
        self._comprehension(
            node.generators,
            first,
            lambda: self.call(operator.setitem, made, self.value(node.key), self.value(node.value)),
        )
        return made

    def _generatorexp(self, node: ast.GeneratorExp, *, is_brief: bool = False) -> Operand:
        first = self.call(runtime.iterable, self.iterated(node.generators[0].iter))
        signature = Signature((_ITERATED,), 1, (), None, None, ())
        inner = type(self)(Graph("<genexpr>", self.graph.source, node.lineno, signature), (), self)
        inner.graph.is_generator = True
        inner._comprehension(
            node.generators, inner.load(_ITERATED), lambda: inner.suspend(inner.value(node.elt))
        )
        function = self.closure(inner.finish(), (), is_brief=is_brief)
        return self.step("call", function, first, detail=Arguments((False,)))


def _is_plain(node: ast.AST) -> bool:
    """Whether an expression sets no variable."""
    return not any(isinstance(each, ast.NamedExpr) for each in ast.walk(node))


def _is_bare_field(node: ast.expr) -> bool:
    """Whether this piece of an f-string is like ``{width}``."""
    return isinstance(node, ast.FormattedValue) and node.conversion < 0 and not node.format_spec
