"""Adding typed operations to a function: what primitives are written with."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from types import GeneratorType
from typing import Any

from statesearch._compiler import backend
from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.data import Environment, Read
from statesearch._compiler.ir import (
    ABSENT,
    BOOL,
    FALSE,
    NEVER,
    NONE,
    TRUE,
    UNREACHABLE,
    Apply,
    Baggage,
    BasicBlock,
    Call,
    Edge,
    Failure,
    Function,
    Instruction,
    Known,
    Machine,
    Mutable,
    Place,
    Reason,
    Record,
    Refusal,
    Site,
    Symbol,
    Terminator,
    Type,
    Union,
    Value,
    Variable,
    class_of,
    general,
    join_all,
    options_of,
    store,
    union,
    widen,
)
from statesearch._compiler.memory import RowType, Words

Arm = Callable[[], Value]


def instruction(emit: Callable[..., Any]) -> Instruction:
    """Make an instruction of the function that emits it."""
    return Instruction(emit.__name__.strip("_"), emit)


def known(value: object) -> Value:
    """A constant."""
    return Value(Known(value))


def constant_of(value: Value) -> Any:
    """What a value that is known holds."""
    assert isinstance(value.type, Known)
    return value.type.value


@instruction
def _convert(code: Code, value: Operand) -> Sequence[Word]:
    return backend.convert(code, value, code.result)


@instruction
def _pack(_: Code, *parts: Operand) -> list[Word]:
    return [word for part in parts for word in part.words]


@instruction
def _part(_: Code, record: Operand, index: int) -> Sequence[Word]:
    return record.part(index).words


@instruction
def _has_option(code: Code, value: Operand, number: int) -> Word:
    return code.compare("eq", value.word, number)


@instruction
def _check(code: Code, condition: Operand, reason: Reason, *, wanted: bool = True) -> None:
    code.check("ne" if wanted else "eq", condition.word, 0, reason)


@instruction
def _input(code: Code, offset: int) -> list[Word]:
    return code.input(offset, code.result.width)


@instruction
def _column_item(code: Code, symbol: Operand, offset: int) -> list[Word]:
    return code.load_item(code.input(offset)[0], symbol.word, code.result, backend.CONSTANT)


@instruction
def _new_flag(code: Code) -> Word:
    code.store(address := code.allocate(1), 0, 0)
    return address


class Builder:
    """The block being written. The front end supplies what needs the whole program."""

    environment: Environment
    chosen: dict[Hashable, Callable[..., Value] | None]
    """The whole program's choices from the table of primitives, by function and operands."""
    masked: Sequence[Type]
    """The types of the members of the frozensets that are bit masks in rows."""
    baggage: Sequence[Baggage]
    function: Function
    block: BasicBlock
    place: Place | None
    is_checked: bool
    """Whether Python's guarantees hold here. They do, except in a module that says otherwise."""
    is_optional: bool = False
    """Whether only an exception's message needs this code."""
    is_speculative: bool = False
    """Whether only some of a union's options lead here."""

    has_promoted_caller: bool = False

    @property
    def is_promoted(self) -> bool:
        """Whether arithmetic on ints may give wide ones here."""
        return self.has_promoted_caller or str(self.place) in self.environment.promoted

    def call(self, callee: Value | object, /, *arguments: Value, **keywords: Value) -> Value:
        """Call anything, as Python would. Operators are the functions of ``operator``."""
        raise NotImplementedError

    def observe(self, holder: object, attribute: str) -> Type:
        """A type that may yet grow. If it does, the function is gone through again."""
        raise NotImplementedError

    def site(self) -> Site:
        """A site of this place in the function's own."""
        raise NotImplementedError

    def row_site(self, kind: RowType) -> Site:
        """The site of all the rows of one kind."""
        raise NotImplementedError

    def shared_site(self, name: Hashable) -> Site:
        """A site of the whole program's."""
        raise NotImplementedError

    def declare(self, fact: Hashable) -> None:
        """Say that something holds of the program. Whatever has asked is gone through again."""
        self.shared_site(fact).item = TRUE

    def holds(self, fact: Hashable) -> bool:
        """Whether this has been declared so far."""
        return self.observe(self.shared_site(fact), "item") == TRUE

    def place_of(self, function: Value) -> Place | None:
        """Where a function is defined, if it is the user's."""
        raise NotImplementedError

    def need_index(self, keys: Type) -> None:
        """Note that tables in the data are looked up, if their keys fit this type."""
        raise NotImplementedError

    def apply(
        self, what: Instruction, result: Type, /, *operands: Value, **constants: Any
    ) -> Value:
        value = Value(result)
        if result is NEVER:
            raise Failure(UNREACHABLE)
        self.block.operations.append(Apply(value, what, operands, constants, self.place))
        return value

    def _free(
        self, what: Instruction, result: Type, /, *operands: Value, **constants: Any
    ) -> Value:
        """The same for an instruction with no effects, which an empty result does not need."""
        if result.width or result is NEVER:
            return self.apply(what, result, *operands, **constants)
        return Value(result)

    @staticmethod
    def may_fault(operation: Apply | Call) -> bool:
        """Whether an operation may raise, as far as can be told without emitting it."""
        moves = _convert, _pack, _part, _has_option, _input, _column_item
        return isinstance(operation, Call) or operation.instruction not in moves

    def convert(self, value: Value, type_: Type) -> Value:
        """The value as a wider type or, where it is sure to be one, as some of its options."""
        return value if value.type == type_ else self._free(_convert, type_, value)

    def general(self, value: Value) -> Value:
        """The value with a word at run time, even if it is known."""
        return self.convert(value, general(value.type))

    def recast(self, type_: Type, *values: Value) -> Value:
        """Take these values' words to be those of another type."""
        return self._free(_pack, type_, *values)

    def pack(self, cls: object, parts: Sequence[Value]) -> Value:
        record = self.recast(Record(cls, tuple([part.type for part in parts])), *parts)
        record.parts = parts
        return record

    def part(self, record: Value, index: int) -> Value:
        if record.parts:
            return record.parts[index]
        return self._free(_part, record.type.inner[index], record, index=index)

    def parts(self, record: Value) -> list[Value]:
        return [self.part(record, index) for index in range(len(record.type.inner))]

    def check(self, condition: Value, reason: Reason) -> None:
        """Fault unless a bool is true."""
        if condition.type == FALSE:
            raise Failure(reason)
        if condition.type != TRUE:
            self.apply(_check, NONE, condition, reason=reason)

    def has_option(self, value: Value, number: int) -> Value:
        """Whether a union's value is of that option."""
        answer, options = self.apply(_has_option, BOOL, value, number=number), value.type.inner
        answer.narrows = value, options[number], union(o for o in options if o != options[number])
        return answer

    def present(self, value: Value, reason: Reason) -> Value:
        """Fault if the value is absent."""
        options = options_of(value.type)
        if ABSENT not in options:
            return value
        if len(options) == 1:
            raise Failure(reason)
        is_absent = self.has_option(value, options.index(ABSENT))
        self.apply(_check, NONE, is_absent, reason=reason, wanted=False)
        return self.convert(value, union(option for option in options if option != ABSENT))

    def read(self, read: Read) -> Value:
        """What the environment found."""
        return self._free(_input, read.type, offset=read.offset)

    def read_of(
        self, value: Value, how: str, name: str = "", *, is_constant: bool = False
    ) -> Value:
        """The outcome of a read on a known object, or on whichever symbol this is."""
        environment, type_ = self.environment, value.type
        if isinstance(type_, Known) and type(type_.value) is not str:
            find = environment.constant if is_constant else environment.variable
            found = self.read(find(how, type_.value, name))
            found.origin = how, type_.value, name
            return found
        value = self.general(value)
        assert isinstance(value.type, Symbol)
        column = environment.column(value.type.cls, how, name)
        return self._free(_column_item, self.observe(column, "type"), value, offset=column.offset)

    def pinned(self, value: Value) -> Value:
        """A field that was just read, as a constant. The code then serves that value alone."""
        if value.origin is None or not value.type.width:
            return value
        return self.read(self.environment.constant(*value.origin))

    def item_type(self, items: Type) -> Type:
        """The type that covers all of a sequence's items, or a cell's value."""
        if isinstance(items, Mutable):
            return self.observe(items.site, "item")
        return widen(join_all(items.inner))

    def observe_inside(self, type_: Type) -> None:
        """Note that this depends on what all the lists, cells and objects in a type hold."""
        for inner in type_.walk():
            if isinstance(inner, Mutable):
                self.item_type(inner)

    def allow(self, target: Type, item: Type) -> None:
        """Allow for storing a value of this type in a list or a cell."""
        assert isinstance(target, Mutable)
        store(target, widen(item))

    def shared(self, value: Value) -> Value:
        """The value, made fit to be used more than once: a generator gets a flag for "used"."""
        type_ = value.type
        if isinstance(type_, Union) and GeneratorType in map(class_of, type_.options):
            return self.split(value, self.shared)
        if class_of(type_) is GeneratorType and type_.inner[-1:] == (NONE,):
            assert isinstance(type_, Record)
            flag = self.apply(_new_flag, Machine(Words))
            return self.pack(type_.cls, [*self.parts(value)[:-1], flag])
        return value

    def end(self, kind: str, *operands: Value, **details: Any) -> None:
        """End the block."""
        self.block.terminator = Terminator(kind, operands, place=self.place, **details)

    def end_with(self, failure: Failure) -> None:
        """End the block with a fault."""
        is_refused = isinstance(failure, Refusal) and not self.is_speculative
        self.end("refuse" if is_refused else "fail", reason=failure.reason)
        self.block.terminator.place = getattr(failure, "place", None) or self.place

    def fork(self, condition: Value) -> tuple[BasicBlock, BasicBlock]:
        """End the block with a branch to two new ones."""
        yes, no = BasicBlock(self.block.handler), BasicBlock(self.block.handler)
        self.end("branch", condition, edges=(Edge(yes), Edge(no)))
        return yes, no

    def choose(self, condition: Value, yes: Arm, no: Arm) -> Value:
        """``yes() if condition else no()``, for a bool."""
        if isinstance(condition.type, Known):
            return yes() if condition.type.value else no()
        return self._merge(self._run(self.fork(condition), (yes, no)))

    def first_of(self, tests: Sequence[Arm], arms: Sequence[Arm]) -> Value:
        """The arm of the first test that holds, or else the last. All of them are speculative."""
        return self._merge(self._speculate(tests, arms))

    def split(self, value: Value, arm: Callable[[Value], Value]) -> Value:
        """What ``arm`` makes of the value, compiled for each type that it may have."""
        if not isinstance(value.type, Union):
            return arm(value)
        options = value.type.options

        def narrowed(option: Type) -> Value:
            return arm(self.convert(value, option))

        tests = [partial(self.has_option, value, n) for n in range(len(options) - 1)]
        ends = self._speculate(tests, [partial(narrowed, option) for option in options])
        result = self._merge(ends)
        answers = {o: end[1].type for o, end in zip(options, ends, strict=True) if end}
        if result.type == BOOL:
            yes, no = (union(o for o in answers if answers[o] != wrong) for wrong in (FALSE, TRUE))
            result.narrows = value, yes, no
        return result

    def _speculate(
        self, tests: Sequence[Arm], arms: Sequence[Arm]
    ) -> list[tuple[BasicBlock, Value] | None]:
        blocks, refusals = [], list[Terminator]()
        for test in tests:
            block, self.block = self.fork(test())
            blocks.append(block)
        outer, self.is_speculative = self.is_speculative, True
        try:
            ends = self._run([*blocks, self.block], arms, refusals)
        finally:
            self.is_speculative = outer
        if refusals and not any(ends) and not outer:
            refusals[-1].kind = "refuse"
        return ends

    def _run(
        self,
        blocks: Sequence[BasicBlock],
        arms: Sequence[Arm],
        refusals: list[Terminator] | None = None,
    ) -> list[tuple[BasicBlock, Value] | None]:
        """Where each arm ends and with what, unless it fails."""
        ends: list[tuple[BasicBlock, Value] | None] = []
        for block, arm in zip(blocks, arms, strict=True):
            self.block = block
            try:
                result = arm()
            except Failure as failure:
                self.end_with(failure)
                if isinstance(failure, Refusal) and refusals is not None:
                    refusals.append(self.block.terminator)
                ends.append(None)
            else:
                ends.append((self.block, result))
        return ends

    def _merge(self, ends: Sequence[tuple[BasicBlock, Value] | None]) -> Value:
        reached = [end for end in ends if end]
        if len(reached) == 1:
            self.block, result = reached[0]
            return result
        self.block = BasicBlock(self.block.handler)
        if not reached:
            raise Failure(UNREACHABLE)
        merged = Variable(join_all(result.type for _, result in reached))
        for block, result in reached:
            moves = [(merged, result)] if merged.type.width else []
            block.terminator = Terminator(
                "jump", edges=(Edge(self.block, moves),), place=self.place
            )
        return merged
