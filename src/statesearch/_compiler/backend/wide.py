"""Arithmetic on LLVM's integers of ``LIMBS`` words, with Python's result or a fault."""

from __future__ import annotations

from statesearch._compiler.backend.code import Code, Operand, Word
from statesearch._compiler.backend.conversion import convert
from statesearch._compiler.ir import LIMIT, OVERFLOW, WIDE, Reason, general, raising
from statesearch._state import LIMBS

_BITS = 64 * LIMBS
_TYPE = f"i{_BITS}"
_TOO_WIDE = Reason(
    f"an integer far beyond 64 bits, near or over {_BITS} with its sign",
    OVERFLOW.remedy,
    kind=LIMIT,
)


class WideArithmetic:
    """Writes code on such integers. Each is the name of a register, or a constant."""

    def __init__(self, code: Code) -> None:
        self._code = code

    def load(self, value: Operand) -> Word:
        """An int of one word or of several."""
        code = self._code
        if general(value.type) != WIDE:
            return code.emit(f"sext i64 {value.word} to {_TYPE}")
        number: Word = 0
        for place, word in enumerate(convert(code, value, WIDE)):
            limb = code.emit(f"zext i64 {word} to {_TYPE}")
            number = self.op("or", number, self.op("shl", limb, 64 * place))
        return number

    def low_word(self, number: Word) -> Word:
        return self._code.emit(f"trunc {_TYPE} {number} to i64")

    def words(self, number: Word) -> list[Word]:
        """Those of an ``ANY_INT``: whether it is wide, and then its limbs or its one word."""
        code = self._code
        low, *others = (self.low_word(self.op("lshr", number, 64 * n)) for n in range(LIMBS))
        is_wide = self.compare("ne", code.emit(f"sext i64 {low} to {_TYPE}"), number)
        return [is_wide, low, *(code.select(is_wide, limb, 0) for limb in others)]

    def op(self, name: str, a: Word, b: Word) -> Word:
        return self._code.emit(f"{name} {_TYPE} {a}, {b}")

    def compare(self, test: str, a: Word, b: Word) -> Word:
        return self._code.word(self._code.emit(f"icmp {test} {_TYPE} {a}, {b}"))

    def _check(self, test: str, a: Word, b: Word, reason: Reason = _TOO_WIDE) -> None:
        self._code.fail_unless(self._code.bit(self.compare(test, a, b)), reason)

    def _select(self, condition: Word, yes: Word, no: Word) -> Word:
        return self._code.emit(
            f"select i1 {self._code.bit(condition)}, {_TYPE} {yes}, {_TYPE} {no}"
        )

    def _negated_if(self, condition: Word, a: Word) -> Word:
        return self._select(condition, self.op("sub", 0, a), a)

    def _magnitude(self, a: Word) -> Word:
        """The absolute value, with no sign bit."""
        return self._negated_if(self.compare("slt", a, 0), a)

    def _count(self, name: str, a: Word, *flags: str) -> Word:
        function = f"{_TYPE} @llvm.{name}.{_TYPE}"
        self._code.module.declare(f"{function}({', '.join([_TYPE, *['i1'] * len(flags)])})")
        operands = ", ".join([f"{_TYPE} {self._magnitude(a)}", *(f"i1 {x}" for x in flags)])
        return self._code.emit(f"call {function}({operands})")

    def bit_count(self, a: Word) -> Word:
        return self._count("ctpop", a)

    def bit_length(self, a: Word) -> Word:
        return self.op("sub", _BITS, self._count("ctlz", a, "false"))

    def add(self, a: Word, b: Word) -> Word:
        total = self.op("add", a, b)
        self._check("sge", self.op("and", self.op("xor", a, total), self.op("xor", b, total)), 0)
        return total

    def subtract(self, a: Word, b: Word) -> Word:
        return self.op("xor", self.add(self.op("xor", a, -1), b), -1)

    def multiply(self, a: Word, b: Word) -> Word:
        self._check("ult", self.op("add", self.bit_length(a), self.bit_length(b)), _BITS)
        return self.op("mul", a, b)

    def absolute(self, a: Word) -> Word:
        self._check("sge", size := self._magnitude(a), 0)
        return size

    def _shift(self, count: Word) -> Word:
        self._check("sge", count, 0, raising(ValueError, "a negative shift"))
        return self._select(self.compare("slt", count, _BITS), count, _BITS - 1)

    def shift_right(self, a: Word, count: Word) -> Word:
        return self.op("ashr", a, self._shift(count))

    def shift_left(self, a: Word, count: Word) -> Word:
        count = self._shift(count)
        self._check("ult", self.op("add", self.bit_length(a), count), _BITS)
        return self.op("shl", a, count)

    def divide(self, a: Word, b: Word) -> tuple[Word, Word]:
        """The quotient, rounded down, and the remainder."""
        code = self._code
        self._check("ne", b, 0, raising(ZeroDivisionError, "a division by zero"))
        quotient, rest = self._long_division(self.absolute(a), self.absolute(b))
        signs_differ = self.compare("slt", self.op("xor", a, b), 0)
        quotient = self._negated_if(signs_differ, quotient)
        rest = self._negated_if(self.compare("slt", a, 0), rest)
        was_rounded_up = code.op("and", signs_differ, self.compare("ne", rest, 0))
        return (
            self.op("sub", quotient, self._select(was_rounded_up, 1, 0)),
            self.op("add", rest, self._select(was_rounded_up, b, 0)),
        )

    def _long_division(self, a: Word, b: Word) -> tuple[Word, Word]:
        """A bit at a time. LLVM's own may call a library that the process does not have."""
        code = self._code
        slots = [code.slot(_TYPE) for _ in range(3)]

        def get() -> list[Word]:
            return [code.emit(f"load {_TYPE}, ptr {slot}") for slot in slots]

        def put(*numbers: Word) -> None:
            for number, slot in zip(numbers, slots, strict=True):
                code.lines.append(f"store {_TYPE} {number}, ptr {slot}")

        def step(_: Word) -> None:
            quotient, rest, divisor = get()
            goes = self.compare("uge", rest, divisor)
            put(
                self.op("or", self.op("shl", quotient, 1), self._select(goes, 1, 0)),
                self.op("sub", rest, self._select(goes, divisor, 0)),
                self.op("lshr", divisor, 1),
            )

        gap = self.op("sub", self.bit_length(a), self.bit_length(b))
        gap = self._select(self.compare("sgt", gap, 0), gap, 0)
        put(0, a, self.op("shl", b, gap))
        code.repeat(code.op("add", self.low_word(gap), 1), step, once=True)
        quotient, rest, _ = get()
        return quotient, rest
