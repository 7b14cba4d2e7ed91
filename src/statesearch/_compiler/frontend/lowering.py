"""From a graph to typed IR, for one signature: what each kind of step means."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from types import FunctionType, GeneratorType

from statesearch._compiler import runtime
from statesearch._compiler.backend import signed
from statesearch._compiler.frontend import loops, statements, variables
from statesearch._compiler.frontend.arguments import Definition, spread_keywords
from statesearch._compiler.frontend.flow import Flow, LoopChanged
from statesearch._compiler.frontend.syntax import Arguments, Operand, Step
from statesearch._compiler.ir import (
    ABSENT,
    FALSE,
    NEVER,
    NONE,
    OUTRIGHT,
    TRUE,
    UNREACHABLE,
    BasicBlock,
    Cell,
    Edge,
    Failure,
    Form,
    Function,
    GeneratorLoop,
    Known,
    Record,
    Refusal,
    Type,
    Union,
    Value,
    class_of,
    join,
    options_of,
    raising,
    refuse_if_deep,
)
from statesearch._compiler.primitives import exceptions, iterables, known, sequences
from statesearch._compiler.runtime import iteration


class Lowering(Flow):
    """Builds one function. What is known of the whole program comes from a subclass."""

    def __init__(self, definition: Definition, function: Function) -> None:
        super().__init__(definition, function)
        self.is_checked = self._has_checks = not definition.outermost.__globals__.get(
            "__unchecked__"
        )
        self._over_generators: set[str] = set()

    def is_recursive(self, generator: Definition, types: Sequence[Type]) -> bool:
        """Whether writing the generator out here would never end."""
        raise NotImplementedError

    def _step(self, step: Step) -> None:
        result = _ON[step.kind](self, step, *map(self._operand, step.operands))
        if result is not None:
            self._scope[step.target] = result

    def _take_parameters(self) -> None:
        graph = self.definition.graph
        names = *graph.signature.names, *graph.captured
        self._scope = dict(zip(names, self.function.parameters, strict=True))
        for number, name in enumerate(sorted(graph.cells)):
            self.position = 0, number
            self._scope[name] = variables.new_cell(self, self._scope.get(name) or Value(ABSENT))

    def _operand(self, operand: Operand) -> Value:
        return self._scope[operand] if isinstance(operand, str) else self._wrapped(Value(operand))

    def _wrapped(self, value: Value) -> Value:
        if not self._has_checks and isinstance(value.type, Known) and type(value.type.value) is int:
            return known(signed(value.type.value))
        return value

    def _on_copy(self, _: Step, value: Value) -> Value:
        return value

    def _on_poll(self, _: Step) -> None:
        if self.is_checked:
            self.call(runtime.poll)

    def _on_literal(self, step: Step) -> Value:
        return self.read(self.environment.literal(step.detail))

    def _on_refuse(self, step: Step) -> None:
        raise Refusal(*step.detail)

    def _on_global(self, step: Step) -> Value:
        value = self.read_of(
            known(self.definition.outermost), "global", step.detail, is_constant=True
        )
        return self._wrapped(
            self.present(value, raising(NameError, f"the unknown name {step.detail}"))
        )

    def _on_free(self, step: Step) -> Value:
        value = self.read_of(known(self.definition.outermost), "cell", step.detail)
        return self.present(value, raising(NameError, f"{step.detail}, which has no value"))

    def _on_load(self, step: Step) -> Value:
        name = step.detail
        value = self._scope.get(name) or Value(ABSENT)
        if is_cell := isinstance(value.type, Cell):
            value = variables.get_cell(self, value)
        if isinstance(value.type, (Known, Union)) and ABSENT in options_of(value.type):
            value = self.present(value, raising(UnboundLocalError, f"{name}, which has no value"))
            if not is_cell:
                self._scope[name] = value
        return value

    def _on_store(self, step: Step, value: Value) -> None:
        name, graph = step.detail, self.definition.graph
        if not self.definition.is_runtime:
            value = self.shared(value)
        if name in graph.cells or name in graph.rebound:
            variables.set_cell(self, self._scope[name], value)
        else:
            self._scope[name] = value

    def _on_unbind(self, step: Step) -> None:
        self._on_store(step, Value(ABSENT))

    def _on_declare(self, step: Step) -> None:
        is_cell = step.detail in self.definition.graph.cells
        self._scope[step.detail] = (
            variables.new_cell(self, Value(ABSENT)) if is_cell else Value(ABSENT)
        )

    def _on_closure(self, step: Step, *defaults: Value) -> Value:
        graph = step.detail
        captured = [self._scope.get(name) or Value(ABSENT) for name in graph.captured]
        form = Form(graph.name, FunctionType, Definition(graph, self.definition.outermost))
        return self.pack(form, [*captured, *map(self.shared, defaults)])

    def _pieces(self, values: Sequence[Value], stars: Sequence[bool]) -> list[Value]:
        pairs = zip(values, stars, strict=True)
        return [value if star else self.pack(tuple, [self.shared(value)]) for value, star in pairs]

    def _on_display(self, step: Step, *values: Value) -> Value:
        if not any(step.detail):
            return self.pack(tuple, list(map(self.shared, values)))
        return sequences.concatenate(self, *self._pieces(values, step.detail))

    def _on_unpack(self, step: Step, value: Value) -> Value:
        return loops.unpack(self, value, *step.detail)

    def _on_part(self, step: Step, record: Value) -> Value:
        return self.part(record, step.detail)

    def _on_call(self, step: Step, callee: Value, *values: Value) -> Value:
        detail: Arguments = step.detail
        if detail.expects is not None and callee.type != Known(detail.expects):
            raise Refusal(
                f"another function by the name of {detail.expects.__name__}", "Rename it."
            )
        if statements.only_keeps_arguments(callee.type) and not detail.keywords:
            return Value(NONE)
        is_plain = not detail.keywords and True not in detail.stars
        arguments, keywords, rest = (
            (values, {}, None) if is_plain else self._spread_out(detail, values)
        )
        # Only its own operators are unchecked in an unchecked module, not what it is given to call.
        self.is_checked = self._has_checks or isinstance(step.operands[0], str)
        try:
            return self.invoke(callee, arguments, keywords, rest)
        finally:
            self.is_checked = self._has_checks

    def _spread_out(
        self, detail: Arguments, values: Sequence[Value]
    ) -> tuple[Sequence[Value], dict[str, Value], Value | None]:
        """A call's positional arguments, its keywords, and a tuple of varying length of more."""
        arguments, keywords, rest = [], dict[str, Value](), None
        for place, (value, is_starred) in enumerate(zip(values, detail.stars, strict=False)):
            if is_starred and not isinstance(value.type, Record):
                pieces = self._pieces(values[place : len(detail.stars)], detail.stars[place:])
                rest = sequences.concatenate(self, *pieces) if pieces[1:] else value
                break
            arguments += self.parts(value) if is_starred else [value]
        for name, value in zip(detail.keywords, values[len(detail.stars) :], strict=True):
            named = {name: value} if name else spread_keywords(self, value)
            if not keywords.keys().isdisjoint(named):
                raise Failure(raising(TypeError, "an argument that is given twice"))
            keywords |= named
        return arguments, keywords, rest

    def _on_jump(self, _: Step) -> None:
        self._go_to(self._successors[0])

    def _on_raise(self, _: Step) -> None:
        if not (self._successors and self.holds(exceptions.CATCHES)):
            # Python runs the method again, and makes the exception itself.
            raise Failure(exceptions.RAISED)
        self._go_to(self._successors[0])

    def _on_throw(self, _: Step, raised: Value, arguments: Value) -> None:
        self.split(raised, lambda option: statements.throw(self, option, arguments))

    def _on_catch(self, _: Step) -> Value:
        return exceptions.catch(self)

    def _on_matches(self, step: Step, status: Value, named: Value) -> Value:
        classes = exceptions.classes_in(named.type)
        # Python closes a generator that is dropped, by raising this where it last yielded.
        if step.detail and any(issubclass(GeneratorExit, cls) for cls in classes):
            shared = [each.type for each in self.function.parameters]
            shared.append(self.observe(self.function, "result"))
            if any(variables.can_be_changed(self, type_) for type_ in shared):
                raise Refusal(
                    "`yield` under `finally` or a bare `except`, in a generator that shares a list "
                    "or a variable",
                    "Name the exception, or move the `yield` out of the `try`.",
                    kind=OUTRIGHT,
                )
        return exceptions.is_caught(self, status, classes)

    def _on_reraise(self, _: Step, status: Value) -> None:
        exceptions.raise_again(self, status)

    def _on_opaque(self, step: Step) -> Value:
        return Value(step.detail)

    def _on_manager(self, _: Step, manager: Value) -> Value:
        if manager.type != Known(contextlib.suppress):
            raise Refusal("`with`, but for one contextlib.suppress(...)", "Write `try`.")
        return manager

    def _on_import(self, step: Step) -> Value:
        return statements.imported(self, self.definition.outermost, *step.detail)

    def _on_field(self, step: Step, subject: Value, cls: Value) -> Value:
        return statements.positional_field(self, subject, cls, *step.detail)

    def _on_narrow(self, step: Step, value: Value) -> None:
        if step.detail not in self.definition.graph.cells and isinstance(
            getattr(self._scope.get(step.detail), "type", None), Union
        ):
            self._scope[step.detail] = value

    def _on_return(self, _: Step, value: Value) -> None:
        if not self.function.is_generator:
            self._give(value)
        self.end("return", *([] if self.function.is_generator else [value]))

    def _on_yield(self, _: Step, value: Value) -> None:
        self._give(value)
        self.end("yield", value, edges=(self._edge(self._successors[0]),))

    def _give(self, value: Value) -> None:
        function = self.function
        if (result := join(function.result, value.type)) is not function.result:
            refuse_if_deep(result)
            function.result = result

    def _on_branch(self, _: Step, value: Value) -> None:
        truth, targets = self.call(bool, value), self._successors
        if isinstance(truth.type, Known):
            return self._go_to(targets[not truth.type.value])
        tested, *types = truth.narrows or (None, NEVER, NEVER)
        names = [name for name, each in self._scope.items() if each is tested]
        if tested is None or not names:
            return self.end("branch", truth, edges=tuple(map(self._edge, targets)))
        for self.block, target, type_ in zip(self.fork(truth), targets, types, strict=True):  # noqa: B020
            if type_ == NEVER:
                self.end_with(Failure(UNREACHABLE))
            else:
                self._go_to(target, self._scope | dict.fromkeys(names, self.convert(tested, type_)))

    def _on_start(self, step: Step, items: Value) -> None:
        name, [head] = step.target, self._successors
        if carries_on := isinstance(items.type, Record) and items.type.cls == iterables.RESUMING:
            items = self.part(items, 0)
        items = self.call(runtime.iterable, items)
        has_generator = GeneratorType in map(class_of, options_of(items.type))
        if not (has_generator or name in self._over_generators):
            self._loops[name] = None
            return self._go_to(
                head,
                self._scope
                | {name: loops.open_cursor(self, items, may_unroll=head.small_loop is head)},
            )
        self._over_generators.add(name)
        if (loop := self._loops.get(name)) is None and name in self._loops:
            raise LoopChanged
        if isinstance(items.type, Union) or not has_generator:
            items = self.call(iteration.either if has_generator else iteration.generate, items)
        generator, arguments = self._open(items)
        item = self._variable(f"{name}.item", self.observe(generator, "result"))
        if loop is None:
            loop = self._loops[name] = GeneratorLoop(generator, item, carries_on=carries_on)
        elif loop.item is not item:
            self._wake(self._node_for(head, {}))
        loop.generator, loop.item = generator, item
        edge = self._edge(head, self._scope | {name: Value(NONE)})
        self.end("start", *arguments, edges=(edge,), loop=loop)

    def _open(self, items: Value) -> tuple[Function, list[Value]]:
        assert isinstance(items.type, Record)
        definition, (*arguments, flag) = items.type.cls.detail, self.parts(items)
        types = [argument.type for argument in arguments]
        if self.is_recursive(definition, types):
            catches = self.holds(exceptions.CATCHES)
            collect = runtime.exceptions.collect_early if catches else iteration.collect
            collected = self.call(collect, items)
            if any(variables.may_change(self, each) for each in (*types, collected.type)):
                raise Refusal(
                    "recursion in a generator that shares a list or a variable",
                    "Pass tuples, or return a list.",
                )
            return self._open(self.call(iteration.generate, collected))
        variables.use_up(self, flag)
        return self.instance(definition, types), arguments

    def _on_next(self, step: Step, cursor: Value) -> None:
        [name], (body, done) = step.operands, self._successors
        assert isinstance(name, str)
        if (loop := self._loops[name]) is not None:
            never = BasicBlock()
            first = (
                self._edge(body, self._scope | {step.target: loop.item})
                if loop.item.type != NEVER
                else Edge(never)
            )
            self.end("next", edges=(first, self._edge(done)), loop=loop)
            self.block = never
            raise Failure(UNREACHABLE)
        has_item = loops.has_item(self, cursor)
        if has_item.type == FALSE:
            return self._go_to(done)
        if has_item.type != TRUE:
            within, self.block = self.fork(has_item)
            self._go_to(done)
            self.block = within
        item, cursor = loops.advance(self, cursor)
        self._go_to(body, self._scope | {name: cursor, step.target: item})


_ON = {name[4:]: method for name, method in vars(Lowering).items() if name.startswith("_on_")}
