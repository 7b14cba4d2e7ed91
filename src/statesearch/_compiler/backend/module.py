"""The LLVM text of a whole program: its entries, all that they call, and its table of faults."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from statesearch._compiler.backend.code import (
    CANCEL,
    CONSTANT,
    FRAME,
    NO_ARENA,
    Code,
    Inputs,
    Operand,
    Word,
)
from statesearch._compiler.backend.conversion import convert
from statesearch._compiler.backend.functions import (
    Callee,
    FunctionWriter,
    call,
    prologue,
    record_failure,
)
from statesearch._compiler.ir import INT, PLACE_UNIT, Function, Machine, Place, Reason
from statesearch._compiler.memory import CANCELLED, FIRST_FAULT, OUT_OF_ARENA, Context
from statesearch._compiler.operations import LANES
from statesearch._compiler.unit import INLINED_IF_FINAL, INLINED_IF_SPECIAL, Unit

_CALL = re.compile(r"@(f\.[\w.]+)\(")
# Sizes are in lines of text, with what is inlined into a function counted in.
_SMALL = 80
_MOST_COPIED = 400
_MOST_IN_A_DRAFT = 200
"""LLVM's time grows faster than a function's size, and a call costs little beside so much work."""
_METADATA = """
!0 = !{!"branch_weights", i32 2000, i32 1}
!1 = !{}
!2 = !{!"memory"}
"""


def is_context(type_: object) -> bool:
    """Whether an entry's parameter of this type gives it a frame."""
    return isinstance(type_, Machine) and issubclass(type_.cls, Context)


class Module:
    """Collects the functions. Those whose text is the same are kept once."""

    def __init__(self, inputs: Inputs, poll: Callable[[], None], has_handlers: bool) -> None:
        self._inputs, self._poll, self.has_handlers = inputs, poll, has_handlers
        self._caught: dict[tuple[type, ...], str] = {}
        self.reasons: dict[Reason | None, int] = {
            None: 0,
            CANCEL: -CANCELLED,
            NO_ARENA: -OUT_OF_ARENA,
        }
        self.places: dict[Place | None, int] = {None: 0}
        self._accesses = {CONSTANT: ", !invariant.load !1"}
        self._globals: dict[str, None] = {}
        self._constants: dict[str, str] = {}
        self._callees: dict[Function, Callee] = {}
        self._recursive: set[Function] = set()
        self._by_text: dict[tuple[str, str], Callee] = {}
        self._texts: dict[str, tuple[str, str]] = {}
        """What stands before and after each function's name. Callees come first."""
        self._kept_apart: set[str] = set()
        self._entries: list[str] = []
        self._fixed: dict[str, None] = {}
        self._count = 0

    def unit(self) -> Unit:
        """The whole module. Most inlining is decided here, for LLVM's own way takes far longer."""
        calls = Counter(name for text in self._texts.values() for name in _CALL.findall(text[1]))
        sizes, whole_sizes, texts = dict[str, int](), dict[str, int](), dict[str, str]()
        for name, (head, rest) in self._texts.items():
            lines, callees = rest.count("\n"), _CALL.findall(rest)
            size = lines + sum(sizes.get(callee, 0) for callee in callees)
            whole_sizes[name] = lines + sum(whole_sizes.get(callee, 0) for callee in callees)
            copies = calls[name] - 1
            is_inlined = name not in self._kept_apart and (
                size <= _SMALL or 0 <= size * copies <= _MOST_COPIED
            )
            sizes[name] = size if is_inlined else 0
            choice = "noinline" if name in self._kept_apart else INLINED_IF_SPECIAL
            if is_inlined:
                choice = "alwaysinline" if size <= _MOST_IN_A_DRAFT else INLINED_IF_FINAL
            choice = "" if copies < 0 else choice
            texts[name] = f"{head}{name}{rest.replace(' #0', f' {choice} #0', 1)}"
        entries = {name: texts.pop(f"entry.{name}") for name in self._entries}
        functions = [*self._globals, *self._tables_of_caught(), *texts.values(), _METADATA]
        return Unit("\n".join(functions), entries, list(self._fixed), max(whole_sizes.values()))

    def specialization_constant(self, name: str) -> str:
        """The function that gives a fixed field's value, from the word that was read."""
        self._fixed[name] = None
        return f"@constant.{name}"

    def caught_by(self, classes: tuple[type, ...]) -> str:
        """A table with a byte for each reason, which says whether these classes catch it."""
        return self._caught.setdefault(classes, f"@caught{len(self._caught)}")

    def _tables_of_caught(self) -> Iterator[str]:
        for classes, name in self._caught.items():
            flags = [0] * (max(self.reasons.values()) + 1)
            for reason, number in self.reasons.items():
                flags[number] = int(reason is not None and any(map(reason.is_a, classes)))
            items = ", ".join(f"i8 {flag}" for flag in flags)
            yield f"{name} = private constant [{len(flags)} x i8] [{items}]"

    def symbol(self, value: object) -> int:
        return self._inputs.symbol(value)

    def spellings(self) -> int:
        return self._inputs.spellings()

    def status(self, reason: Reason | None, place: Place | None) -> int:
        number = self.reasons.setdefault(reason, len(self.reasons))
        return number + PLACE_UNIT * self.places.setdefault(place, len(self.places))

    def access(self, kind: str) -> str:
        """What to add to a load or a store of this kind of memory."""
        if kind not in self._accesses:
            node = 2 * len(self._accesses) + 1
            self._globals[f'!{node} = !{{!"kind {node}", !2, i64 0}}'] = None
            self._globals[f"!{node + 1} = !{{!{node}, !{node}, i64 0}}"] = None
            self._accesses[kind] = f", !tbaa !{node + 1}"
        return self._accesses[kind]

    def declare(self, declaration: str) -> None:
        self._globals[f"declare {declaration}"] = None

    def external(self, symbol: str) -> str:
        """The address of some words that are found when the code is loaded."""
        self._globals[f"@{symbol} = external global [0 x i64]"] = None
        return f"ptrtoint (ptr @{symbol} to i64)"

    def constants(self, words: Sequence[Word]) -> str:
        """The address of some words that never change."""
        value = f"[{len(words)} x i64] [{', '.join(f'i64 {word}' for word in words)}]"
        name = self._constants.setdefault(value, f"@words{len(self._constants)}")
        self._globals[f"{name} = private constant {value}"] = None
        return f"ptrtoint (ptr {name} to i64)"

    def _callee(self, function: Function) -> Callee:
        if (callee := self._callees.get(function)) is not None:
            if callee.is_recursive:
                self._recursive.add(function)
            return callee
        self._poll()
        self._count += 1
        name = f"{''.join(filter(str.isalnum, filter(str.isascii, function.name)))}.{self._count}"
        self._callees[function] = Callee(f"f.{name}", is_plain=False, is_recursive=True)
        head, rest, is_plain, can_fail = FunctionWriter(self, self._callee).write(function)
        if function in self._recursive or (head, rest) not in self._by_text:
            self._by_text[head, rest] = Callee(f"f.{name}", is_plain, can_fail)
            self._texts[f"f.{name}"] = head, rest
            if function in self._recursive or function.is_rare:
                self._kept_apart.add(f"f.{name}")
        self._callees[function] = self._by_text[head, rest]
        return self._callees[function]

    def _pass_on(self, code: Code, name: str, arguments: str) -> None:
        """Let better code for the same entry take over, once its address is filled in."""
        successor = code.emit(f"load atomic ptr, ptr @successor.{name} unordered, align 8")
        code.branch(code.emit(f"icmp eq ptr {successor}, null"), "own", "other")
        code.enter("other")
        code.lines.append(f"ret i64 {code.emit(f'tail call i64 {successor}({arguments})')}")
        code.enter("own")

    def add_entry(self, name: str, function: Function) -> None:
        """Make a function callable from outside, with its parameters' words."""
        code, callee = Code(self), self._callee(function)
        operands = [
            Operand(parameter.type, [code.name("%p") for _ in range(parameter.type.width)])
            for parameter in function.parameters
        ]
        declared = ", ".join(f"i64 {word}" for operand in operands for word in operand.words)
        self._pass_on(code, name, declared)
        fields: list[Word] = [0, self.constants([0]), 0, 0, 0]
        for context in [operand.word for operand in operands if is_context(operand.type)][:1]:
            fields = [code.load(context, index, "context") for index in range(5)]
            # Copies overwrite a few words past what was allocated.
            fields[3] = code.offset(fields[3], -2 * LANES)
        for field, word in zip(FRAME, [*fields, 0, 0, fields[2]], strict=True):
            code.set(field, word)
        result = Operand(function.result, call(code, callee, function.result, operands))
        code.lines.append(f"ret i64 {convert(code, result, INT)[0]}")
        if code.failures:
            record_failure(code, "fail", code.failures)
            status = code.get("status")
            reason = code.op("and", status, PLACE_UNIT - 1)
            is_fault = code.compare("sgt", reason, -OUT_OF_ARENA)
            fault, other = code.op("sub", FIRST_FAULT, status), code.op("sub", 0, reason)
            code.lines.append(f"ret i64 {code.select(is_fault, fault, other)}")
        code.slots.insert(0, f"%frame = alloca [{len(FRAME)} x i64]")
        lines = [f"({declared}) #0 {{", *prologue(code), *code.lines, "}"]
        self._entries.append(name)
        self._texts[f"entry.{name}"] = "define i64 @", "\n".join(lines)
