"""From a function's IR to its LLVM text. Generators are written out in the loops over them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from statesearch._compiler.backend.code import FRAME, Code, Handler, Operand, Shared, Word, layout
from statesearch._compiler.backend.conversion import convert
from statesearch._compiler.ir import (
    LIMIT,
    PLACE_UNIT,
    RAISES,
    Apply,
    BasicBlock,
    Call,
    Edge,
    Function,
    GeneratorLoop,
    Place,
    Reason,
    Terminator,
    Type,
    Value,
    Variable,
)

_DEEPEST_RECURSION = 1000
# Python's threads have at least twice as much on every platform, unless they are asked for less.
_MOST_STACK_BYTES = 2**20
_USE_A_LOOP = "Write a loop, with a list for a stack."
_TOO_DEEP = Reason(f"recursion more than {_DEEPEST_RECURSION} calls deep", _USE_A_LOOP, kind=LIMIT)
_NO_STACK = Reason("recursion this deep with values this large", _USE_A_LOOP, kind=LIMIT)
_STOPPED = Reason("StopIteration that leaves a generator", "Give next() a default.", kind=RAISES)


class Callee(NamedTuple):
    """How to call a function."""

    name: str
    is_plain: bool
    """Whether it returns its one word. Others write theirs to memory, and return success."""
    can_fail: bool = True
    is_recursive: bool = False


def call(code: Code, callee: Callee, result: Type, operands: Sequence[Operand]) -> Sequence[Word]:
    """Call a function on operands of its parameters' types."""
    typed = [f"{t} {w}" for o in operands for t, w in zip(layout(o.type), o.words, strict=True)]
    arguments, types = "".join(f", {each}" for each in typed), layout(result)
    if callee.is_plain:
        word = code.emit(f"call {(*types, 'i64')[0]} @{callee.name}(ptr %frame{arguments})")
        return [word][: result.width]
    if callee.is_recursive:
        depth = code.get("depth")
        code.check("slt", depth, _DEEPEST_RECURSION, _TOO_DEEP)
        code.check("ult", _stack_in_use(code), _MOST_STACK_BYTES, _NO_STACK)
        code.set("depth", code.op("add", depth, 1))
        code.poll()
    fields = f"{{{', '.join(types)}}}"
    out = code.slot(fields) if types else "null"
    succeeded = code.emit(f"call i1 @{callee.name}(ptr %frame, ptr {out}{arguments})")
    if callee.is_recursive:
        code.set("depth", depth)
    if callee.can_fail:
        code.fail_unless(succeeded, None)
    pointers = _pointers(code, out, types)
    return [code.emit(f"load {t}, ptr {p}") for t, p in zip(types, pointers, strict=True)]


def _stack_in_use(code: Code) -> Word:
    """The bytes between the entry's frame and the top of the stack, which grows downward."""
    code.module.declare("ptr @llvm.stacksave()")
    ends = "%frame", code.emit("call ptr @llvm.stacksave()")
    return code.op("sub", *(code.emit(f"ptrtoint ptr {end} to i64") for end in ends))


def _pointers(code: Code, out: str, types: Sequence[str]) -> list[str]:
    start = f"getelementptr {{{', '.join(types)}}}, ptr {out}, i32 0, i32"
    return [code.emit(f"{start} {n}") if n else out for n in range(len(types))]


def prologue(code: Code) -> list[str]:
    """The first lines of a function, once the rest is written."""
    fields = [f"%frame.{f} = getelementptr i64, ptr %frame, i64 {n}" for n, f in enumerate(FRAME)]
    return ["start:", *code.slots, *(fields if code.uses_frame else ())]


def record_failure(code: Code, label: str, failures: Sequence[str]) -> None:
    """Begin a block that faults lead to. The innermost of the user's lines gets the blame."""
    code.enter(label)
    own, status = code.emit(f"phi i64 {', '.join(failures)}"), code.get("status")
    has_place = code.compare("sge", status, PLACE_UNIT)
    code.set("status", code.select(has_place, status, code.op("add", status, own)))


class FunctionWriter:
    """Writes one function, but for its name."""

    def __init__(self, module: Shared, callee_for: Callable[[Function], Callee]) -> None:
        self.code, self.callee_for = Code(module), callee_for
        self.returns: list[tuple[str, Sequence[Word]]] = []

    def write(self, function: Function) -> tuple[str, str, bool, bool]:
        """The text before the name and after it, and whether it is plain and can fail."""
        code = self.code
        parameters = [[code.name("%p") for _ in range(p.type.width)] for p in function.parameters]
        _Body(self, function, parameters, None, None).write(None)
        types, can_fail = layout(function.result), bool(code.failures)
        is_plain = not can_fail and len(types) <= 1
        result = (*types, "i64")[0] if is_plain else "i1"
        if self.returns:
            self._finish(types, is_plain)
        if can_fail:
            record_failure(code, "fail", code.failures)
            code.lines.append("ret i1 false")
        declared = "".join(
            f", {type_} {word}"
            for parameter, words in zip(function.parameters, parameters, strict=True)
            for type_, word in zip(layout(parameter.type), words, strict=True)
        )
        out = "" if is_plain else ", ptr noalias %out"
        head = f"(ptr noalias %frame{out}{declared}) #0 {{"
        text = "\n".join([head, *prologue(code), *code.lines, "}"])
        return f"define internal {result} @", text, is_plain, can_fail

    def _finish(self, types: Sequence[str], is_plain: bool) -> None:
        code = self.code
        code.enter("done")
        words = [
            code.emit(f"phi {t} {', '.join(f'[{w[n]}, %{block}]' for block, w in self.returns)}")
            for n, t in enumerate(types)
        ]
        if is_plain:
            code.lines.append(f"ret {types[0]} {words[0]}" if types else "ret i64 0")
            return
        for type_, word, pointer in zip(types, words, _pointers(code, "%out", types), strict=True):
            code.lines.append(f"store {type_} {word}, ptr {pointer}")
        code.lines.append("ret i1 true")


class _Loop:
    """What joins a generator's blocks to those of the loop over it."""

    def __init__(self, body: _Body, loop: GeneratorLoop) -> None:
        code = body.code
        self.body, self.item = body, loop.item
        self.state = code.slot()
        """The number of the ``yield`` to resume from, counted from 1, or 0 before the start."""
        self.has_item, self.has_ended = code.name("b"), code.name("b")
        self.resumptions: list[str] = []


class _Body:
    """One copy of a function's blocks."""

    def __init__(
        self,
        writer: FunctionWriter,
        function: Function,
        arguments: Sequence[Sequence[Word]],
        consumer: _Loop | None,
        place: Place | None,
    ) -> None:
        self._writer, self.code = writer, writer.code
        self._function, self._consumer, self._place = function, consumer, place
        self._words = dict(zip(function.parameters, arguments, strict=True))
        self._slots: dict[Value, list[tuple[str, str]]] = {}
        self._loaded: dict[Value, Sequence[Word]] = {}
        self._handlers: dict[BasicBlock, Handler] = {}
        self._labels = {block: self.code.name("b") for block in function.blocks()}
        ends = [block.terminator for block in self._labels]
        self._loops = {e.loop: _Loop(self, e.loop) for e in ends if e.loop and e.kind == "start"}

    def write(self, outer: Handler | None) -> None:
        """``outer`` gets the exceptions that this function does not catch."""
        code = self.code
        self._outer = outer
        if self._consumer is not None and code.module.has_handlers:
            self._outer = Handler(code.name("b"), [], StopIteration, outer)
        for loop, joint in self._loops.items():
            if loop.carries_on:
                code.lines.append(f"store i64 0, ptr {joint.state}")
        code.jump(self._labels[self._function.entry])
        for block, label in self._labels.items():
            code.enter(label)
            self._block(block)
        for block, handler in self._handlers.items():
            if handler.failures:
                record_failure(code, handler.label, handler.failures)
                code.jump(self._labels[block])
        if self._outer is not outer and self._outer is not None and self._outer.failures:
            self._leave_generator(self._outer)

    def _leave_generator(self, handler: Handler) -> None:
        """A ``StopIteration`` does not reach the loop as itself, so nothing may catch it."""
        code = self.code
        record_failure(code, handler.label, handler.failures)
        status = code.get("status")
        stopped = code.op(
            "add", code.op("and", status, -PLACE_UNIT), code.module.status(_STOPPED, None)
        )
        code.set("status", code.select(code.is_caught(status, (StopIteration,)), stopped, status))
        code.handler, code.place = handler.outer, self._place
        code.fail(None)

    def _handler_of(self, block: BasicBlock) -> Handler | None:
        if block.handler is None:
            return self._outer
        if block.handler not in self._handlers:
            self._handlers[block.handler] = Handler(self.code.name("b"), [])
        return self._handlers[block.handler]

    def _slots_of(self, variable: Value) -> list[tuple[str, str]]:
        if variable not in self._slots:
            self._slots[variable] = [(t, self.code.slot(t)) for t in layout(variable.type)]
        return self._slots[variable]

    def _get(self, value: Value) -> Operand:
        if not value.type.width:
            return Operand(value.type)
        if not isinstance(value, Variable):
            return Operand(value.type, self._words[value])
        if value not in self._loaded:
            slots = self._slots_of(value)
            self._loaded[value] = [self.code.emit(f"load {t}, ptr {slot}") for t, slot in slots]
        return Operand(value.type, self._loaded[value])

    def _as(self, value: Value, type_: Type) -> Operand:
        return Operand(type_, convert(self.code, self._get(value), type_))

    def _arguments(self, function: Function, values: Sequence[Value]) -> list[Operand]:
        return [self._as(v, p.type) for v, p in zip(values, function.parameters, strict=True)]

    def set(self, variable: Variable, words: Sequence[Word]) -> None:
        for (type_, slot), word in zip(self._slots_of(variable), words, strict=True):
            self.code.lines.append(f"store {type_} {word}, ptr {slot}")

    def _block(self, block: BasicBlock) -> None:
        code, self._loaded = self.code, {}
        code.handler = self._handler_of(block)
        for operation in block.operations:
            code.place = operation.place or self._place
            self._words[operation.result] = self._operation(operation)
        code.place = block.terminator.place or self._place
        self._terminator(block.terminator)

    def _operation(self, operation: Apply | Call) -> Sequence[Word]:
        code = self.code
        if isinstance(operation, Call):
            function = operation.function
            arguments = self._arguments(function, operation.operands)
            return call(code, self._writer.callee_for(function), function.result, arguments)
        code.result, operands = operation.result.type, map(self._get, operation.operands)
        words = operation.instruction.emit(code, *operands, **operation.constants)
        return () if words is None else [words] if isinstance(words, str | int) else words

    def _move(self, edge: Edge) -> None:
        moves = [(variable, self._as(value, variable.type).words) for variable, value in edge.moves]
        for variable, words in moves:
            self.set(variable, words)
        self._loaded = {}

    def _take(self, edge: Edge, label: str | None = None) -> None:
        if label is not None:
            self.code.enter(label)
            self._loaded = {}
        self._move(edge)
        self.code.jump(self._labels[edge.target])

    def _terminator(self, end: Terminator) -> None:
        code, consumer = self.code, self._consumer
        match end.kind:
            case "jump":
                self._take(end.edges[0])
            case "branch":
                labels = [code.name("b") if e.moves else self._labels[e.target] for e in end.edges]
                code.branch(code.bit(self._get(end.operands[0]).word), *labels)
                for edge, label in zip(end.edges, labels, strict=True):
                    if edge.moves:
                        self._take(edge, label)
            case "return" if consumer is not None:
                code.jump(consumer.has_ended)
            case "return":
                words = self._as(end.operands[0], self._function.result).words
                self._writer.returns.append((code.block, words))
                code.jump("done")
            case "yield":
                assert consumer is not None
                self._yield(end, consumer)
            case "start" | "next":
                assert end.loop is not None
                (self._start if end.kind == "start" else self._next)(end, end.loop)
            case _:
                code.fail(end.reason)

    def _yield(self, end: Terminator, consumer: _Loop) -> None:
        code = self.code
        consumer.body.set(consumer.item, self._as(end.operands[0], consumer.item.type).words)
        self._move(end.edges[0])
        consumer.resumptions.append(self._labels[end.edges[0].target])
        code.lines.append(f"store i64 {len(consumer.resumptions)}, ptr {consumer.state}")
        code.jump(consumer.has_item)

    def _start(self, end: Terminator, loop: GeneratorLoop) -> None:
        code, joint = self.code, self._loops[loop]
        arguments = [argument.words for argument in self._arguments(loop.generator, end.operands)]
        self._move(end.edges[0])
        if loop.carries_on:
            has_started = code.bit(code.emit(f"load i64, ptr {joint.state}"))
            code.branch(has_started, self._labels[end.edges[0].target], fresh := code.name("b"))
            code.enter(fresh)
        generator = _Body(self._writer, loop.generator, arguments, joint, code.place)
        generator.write(self._handler_of(end.edges[0].target))

    def _next(self, end: Terminator, loop: GeneratorLoop) -> None:
        code, joint = self.code, self._loops[loop]
        *others, last = joint.resumptions or [joint.has_ended]
        table = " ".join(f"i64 {n}, label %{label}" for n, label in enumerate(others, 1))
        state = code.emit(f"load i64, ptr {joint.state}")
        code.lines.append(f"switch i64 {state}, label %{last} [{table}]")
        self._take(end.edges[0], joint.has_item)
        self._take(end.edges[1], joint.has_ended)
