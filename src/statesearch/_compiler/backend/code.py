"""Writing the LLVM text of one function.

Every value is some 64-bit *words*, addresses and floats included. Each function gets a *frame*,
which holds what an entry's call shares. Values that outlive an expression go in the *arena*, from
which memory is taken by moving its top, and which is emptied when the entry returns.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple, Protocol

from statesearch._compiler.ir import (
    LIMIT,
    NEVER,
    PLACE_UNIT,
    Known,
    Machine,
    Place,
    Reason,
    Record,
    Type,
)
from statesearch._compiler.operations import LANES, Vector

Word = str | int
Arm = Callable[[], Sequence[Word]]

VECTOR = f"<{LANES} x i64>"
FRAME = "inputs", "cancel", "top", "end", "memo", "depth", "status", "bottom"
CANCEL = Reason("being cancelled", kind=LIMIT)
NO_ARENA = Reason("more memory than the arena has", kind=LIMIT)
# The kinds of memory. LLVM is told that no two overlap.
ITEMS, HEADER, CONSTANT = "items", "header", "constant"

_MOST_WORDS = 2**40
_RARE = '!"branch_weights", i32 1, i32 2000'


class Operand(NamedTuple):
    """A value's type and its words."""

    type: Type
    words: Sequence[Word] = ()

    @property
    def word(self) -> Word:
        """The only word, or the number itself if it is known."""
        return signed(int(self.type.value)) if type(self.type) is Known else self.words[0]

    def parts(self) -> list[Operand]:
        """Those of a record."""
        parts, start = [], 0
        for part in self.type.inner:
            parts.append(Operand(part, self.words[start : start + part.width]))
            start += part.width
        return parts

    def part(self, index: int) -> Operand:
        """One of them."""
        parts = self.type.inner
        start = sum(map(attrgetter("width"), parts[:index]))
        return Operand(parts[index], self.words[start : start + parts[index].width])

    def option(self, type_: Type) -> Operand:
        """A union's value, given which option it is."""
        return Operand(type_, self.words[1 : 1 + type_.width])


def signed(number: int) -> int:
    """The low 64 bits."""
    return (number + 2**63) % 2**64 - 2**63


def layout(type_: Type) -> list[str]:
    """The LLVM type of each word."""
    if isinstance(type_, Record):
        return [word for part in type_.parts for word in layout(part)]
    return [VECTOR if type_ == Machine(Vector) else "i64"] * type_.width


class Inputs(Protocol):
    """The offsets of inputs that only the back end knows that it needs."""

    def symbol(self, value: object) -> int: ...
    def spellings(self) -> int: ...


class Shared(Inputs, Protocol):
    """What the functions of a module share."""

    has_handlers: bool

    def status(self, reason: Reason | None, place: Place | None) -> int: ...
    def access(self, kind: str) -> str: ...
    def declare(self, declaration: str) -> None: ...
    def external(self, symbol: str) -> str: ...
    def constants(self, words: Sequence[Word]) -> str: ...
    def caught_by(self, classes: tuple[type, ...]) -> str: ...
    def specialization_constant(self, name: str) -> str: ...


class Handler(NamedTuple):
    """A block that faults lead to."""

    label: str
    failures: list[str]
    """For each way to it, its entry in the block's phi."""
    only: type[BaseException] = BaseException
    outer: Handler | None = None
    """Where an exception goes that is known not to be of that class."""


class Code:
    """The text so far."""

    def __init__(self, module: Shared) -> None:
        self.module = module
        self.lines: list[str] = []
        self.slots: list[str] = []
        self.failures: list[str] = []
        """For each way to the block ``fail``, its entry in that block's phi."""
        self.handler: Handler | None = None
        """Where exceptions go from here, if not to ``fail``."""
        self.block = "start"
        self.place: Place | None = None
        self.result: Type = NEVER
        """The type of the operation being written."""
        self.uses_frame = False
        self._count = 0
        self._bits: dict[Word, str] = {0: "false", 1: "true"}

    def name(self, stem: str = "%v") -> str:
        self._count += 1
        return f"{stem}{self._count}"

    def emit(self, instruction: str) -> str:
        """Add an instruction, and give the name of its result."""
        self._count += 1
        self.lines.append(f"%v{self._count} = {instruction}")
        return f"%v{self._count}"

    def slot(self, type_: str = "i64") -> str:
        """Room on the stack."""
        self.slots.append(f"{(name := self.name('%s'))} = alloca {type_}")
        return name

    def enter(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self.block = label

    def jump(self, label: str) -> None:
        self.lines.append(f"br label %{label}")

    def branch(self, bit: str, yes: str, no: str) -> None:
        self.lines.append(f"br i1 {bit}, label %{yes}, label %{no}")

    def op(self, name: str, a: Word, b: Word) -> Word:
        if name in ("add", "mul"):
            if isinstance(a, int) and isinstance(b, int):
                return signed(a + b if name == "add" else a * b)
            if (name == "mul") in (a, b):
                return b if a == (name == "mul") else a
        return self.emit(f"{name} i64 {a}, {b}")

    def intrinsic(self, name: str, *words: Word, flag: str = "") -> str:
        """One of LLVM's functions of words."""
        extra = [f"i1 {flag}"] if flag else []
        types = ", ".join(["i64"] * len(words) + ["i1"] * len(extra))
        self.module.declare(f"i64 @llvm.{name}.i64({types})")
        operands = ", ".join([*(f"i64 {word}" for word in words), *extra])
        return self.emit(f"call i64 @llvm.{name}.i64({operands})")

    def splat(self, word: Word, lanes: int = LANES) -> str:
        """A vector with the word in every lane."""
        kind = f"<{lanes} x i64>"
        first = self.emit(f"insertelement {kind} poison, i64 {word}, i32 0")
        return self.emit(
            f"shufflevector {kind} {first}, {kind} poison, <{lanes} x i32> zeroinitializer"
        )

    def word(self, bit: str) -> str:
        """An ``i1`` as 0 or 1."""
        word = self.emit(f"zext i1 {bit} to i64")
        self._bits[word] = bit
        return word

    def bit(self, word: Word) -> str:
        """Whether a word is not 0, as an ``i1``."""
        return self._bits.get(word) or self.emit(f"icmp ne i64 {word}, 0")

    def compare(self, test: str, a: Word, b: Word) -> str:
        return self.word(self.emit(f"icmp {test} i64 {a}, {b}"))

    def select(self, condition: Word, yes: Word, no: Word) -> Word:
        if yes == no:
            return yes
        return self.emit(f"select i1 {self.bit(condition)}, i64 {yes}, i64 {no}")

    def fail_unless(self, bit: str, reason: Reason | None) -> None:
        """Fault if the ``i1`` is false. With no reason, a callee has given one."""
        if bit != "true":
            ok, failed = self.name("b"), self._failure(reason)
            self.lines.append(f"br i1 {bit}, label %{ok}, label %{failed}, !prof !0")
            self.enter(ok)

    def _failure(self, reason: Reason | None) -> str:
        """Note a way from this block to where such a fault goes, and give that label."""
        handler = self.handler
        while handler and reason and not reason.is_a(handler.only):
            handler = handler.outer
        failures = handler.failures if handler else self.failures
        failures.append(f"[{self.module.status(reason, self.place)}, %{self.block}]")
        return handler.label if handler else "fail"

    def is_caught(self, status: Word, classes: tuple[type, ...]) -> Word:
        """Whether a status stands for an exception of one of these classes."""
        reason = self.op("and", status, PLACE_UNIT - 1)
        entry = self.emit(f"getelementptr i8, ptr {self.module.caught_by(classes)}, i64 {reason}")
        return self.word(self.emit(f"icmp ne i8 {self.emit(f'load i8, ptr {entry}')}, 0"))

    def check(self, test: str, a: Word, b: Word, reason: Reason) -> None:
        """Fault unless a comparison holds."""
        self.fail_unless(self.emit(f"icmp {test} i64 {a}, {b}"), reason)

    def fail(self, reason: Reason | None) -> None:
        """End the block with a fault."""
        self.jump(self._failure(reason))

    def pointer(self, address: Word, index: Word = 0, item: str = "i64") -> str:
        pointer = self.emit(f"inttoptr i64 {address} to ptr")
        if index == 0:
            return pointer
        return self.emit(f"getelementptr inbounds {item}, ptr {pointer}, i64 {index}")

    def offset(self, address: Word, words: Word) -> Word:
        """The address that many words further on."""
        return self.op("add", address, self.op("mul", words, 8))

    def load(self, address: Word, index: Word = 0, kind: str = ITEMS) -> str:
        return self.emit(f"load i64, ptr {self.pointer(address, index)}{self.module.access(kind)}")

    def store(self, address: Word, index: Word, word: Word, kind: str = ITEMS) -> None:
        pointer = self.pointer(address, index)
        self.lines.append(f"store i64 {word}, ptr {pointer}{self.module.access(kind)}")

    def load_item(self, address: Word, index: Word, type_: Type, kind: str = ITEMS) -> list[Word]:
        """The words of one of some values that lie side by side."""
        first = self.op("mul", index, type_.width)
        return [self.load(address, self.op("add", first, n), kind) for n in range(type_.width)]

    def store_item(self, address: Word, index: Word, words: Sequence[Word]) -> None:
        first = self.op("mul", index, len(words))
        for number, word in enumerate(words):
            self.store(address, self.op("add", first, number), word)

    def frame_field(self, field: str) -> str:
        """The operand for loading or storing a field of the frame."""
        self.uses_frame = True
        return f"ptr %frame.{field}{self.module.access(f'frame {field}')}"

    def get(self, field: str) -> str:
        return self.emit(f"load i64, {self.frame_field(field)}")

    def set(self, field: str, word: Word) -> None:
        self.lines.append(f"store i64 {word}, {self.frame_field(field)}")

    def input(self, offset: int, width: int = 1) -> list[Word]:
        inputs = self.get("inputs")
        return [self.load(inputs, offset + number, CONSTANT) for number in range(width)]

    def poll(self) -> None:
        pointer = self.pointer(self.get("cancel"))
        self.check(
            "eq",
            self.emit(f"load volatile i64, ptr {pointer}{self.module.access('cancel')}"),
            0,
            CANCEL,
        )

    def allocate(self, count: Word, width: int = 1, spare: int = 0) -> Word:
        """The address of room for ``count`` values. The words after it are free to overwrite."""
        top = self.get("top")
        if not isinstance(count, int):
            count = self.intrinsic("umin", count, _MOST_WORDS)
        end = self.offset(top, self.op("add", self.op("mul", count, width), spare))
        self.check("ule", end, self.get("end"), NO_ARENA)
        self.set("top", end)
        return top

    def cases(self, tag: Word, arms: Sequence[Arm]) -> list[Word]:
        """The words that the arm with this number gives."""
        if len(arms) == 1:
            return list(arms[0]())
        labels, done = [self.name("b") for _ in arms], self.name("b")
        table = " ".join(f"i64 {n}, label %{label}" for n, label in enumerate(labels[:-1]))
        self.lines.append(f"switch i64 {tag}, label %{labels[-1]} [{table}]")
        ends = []
        for label, arm in zip(labels, arms, strict=True):
            self.enter(label)
            words = arm()
            ends.append([f"[{word}, %{self.block}]" for word in words])
            self.jump(done)
        self.enter(done)
        return [self.emit(f"phi i64 {', '.join(column)}") for column in zip(*ends, strict=True)]

    def rarely(self, condition: Word, arm: Arm, usual: Sequence[Word]) -> list[Word]:
        """What the arm gives if the condition holds, which it seldom does."""
        bit, rare, done, before = self.bit(condition), self.name("b"), self.name("b"), self.block
        self.lines.append(f"br i1 {bit}, label %{rare}, label %{done}, !prof !{{{_RARE}}}")
        self.enter(rare)
        pairs, after = list(zip(usual, arm(), strict=True)), self.block
        self.jump(done)
        self.enter(done)
        return [self.emit(f"phi i64 [{a}, %{before}], [{b}, %{after}]") for a, b in pairs]

    def repeat(
        self, count: Word, body: Callable[[Word], object], step: int = 1, *, once: bool = False
    ) -> None:
        """Write a loop from 0 to below ``count``. With ``once`` it runs at least once."""
        head, latch, done, before = self.name("b"), self.name("b"), self.name("b"), self.block
        index, following = self.name(), self.name()
        self.branch("true" if once else self.emit(f"icmp sgt i64 {count}, 0"), head, done)
        self.enter(head)
        self.lines.append(f"{index} = phi i64 [0, %{before}], [{following}, %{latch}]")
        body(index)
        self.jump(latch)
        self.enter(latch)
        self.lines.append(f"{following} = add nuw nsw i64 {index}, {step}")
        self.branch(self.emit(f"icmp slt i64 {following}, {count}"), head, done)
        self.enter(done)

    def loop(self, first: Word, body: Callable[[Word], tuple[Word, Word]]) -> Word:
        """Run ``body`` on a word. It gives the next, and whether to go on. Gives the last next."""
        head, latch, done, before = self.name("b"), self.name("b"), self.name("b"), self.block
        self.jump(head)
        self.enter(head)
        place, word = len(self.lines), self.name()
        following, goes_on = body(word)
        self.lines.insert(place, f"{word} = phi i64 [{first}, %{before}], [{following}, %{latch}]")
        self.jump(latch)
        self.enter(latch)
        self.branch(self.bit(goes_on), head, done)
        self.enter(done)
        return following

    def copy(self, target: Word, source: Word | None, count: Word) -> None:
        """Copy words, or zeros, a vector at a time. Up to ``LANES`` more are overwritten."""
        tail = f"align 8{self.module.access(ITEMS)}"

        def move(index: Word) -> None:
            vector = "zeroinitializer"
            if source is not None:
                vector = self.emit(f"load {VECTOR}, ptr {self.pointer(source, index)}, {tail}")
            # LLVM would turn a loop of plain zeros into a call, which is slower for so few.
            kind = "store volatile" if source is None else "store"
            self.lines.append(
                f"{kind} {VECTOR} {vector}, ptr {self.pointer(target, index)}, {tail}"
            )

        if count != 0:
            self.repeat(count, move, LANES, once=True)
