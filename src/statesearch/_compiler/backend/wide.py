"""Arithmetic on LLVM's integers of several words, with Python's result or a fault."""

from __future__ import annotations

from statesearch._compiler.backend.code import Code, Operand, Word
from statesearch._compiler.backend.conversion import convert
from statesearch._compiler.ir import WIDE_OVERFLOW, Reason, general, raising


class WideArithmetic:
    """Writes code on such integers. Each is the name of a register, or a constant."""

    def __init__(self, code: Code, limbs: int) -> None:
        self._code, self._limbs = code, limbs
        self._bits, self._type = 64 * limbs, f"i{64 * limbs}"

    def load(self, value: Operand) -> Word:
        """An int of one word or of several."""
        *lower, highest = convert(self._code, value, general(value.type))
        number = self.op(
            "shl", self._code.emit(f"sext i64 {highest} to {self._type}"), 64 * len(lower)
        )
        for place, word in enumerate(lower):
            number = self.op("or", number, self.op("shl", self._unsigned(word), 64 * place))
        return number

    def _unsigned(self, word: Word) -> Word:
        return self._code.emit(f"zext i64 {word} to {self._type}")

    def low_word(self, number: Word) -> Word:
        return self._code.emit(f"trunc {self._type} {number} to i64")

    def words(self, number: Word) -> list[Word]:
        """Those of a union: whether it is wide, and then its limbs or its one word."""
        code = self._code
        low, *others = (self.low_word(self.op("lshr", number, 64 * n)) for n in range(self._limbs))
        is_wide = self.compare("ne", code.emit(f"sext i64 {low} to {self._type}"), number)
        return [is_wide, low, *(code.select(is_wide, limb, 0) for limb in others)]

    def op(self, name: str, a: Word, b: Word) -> Word:
        return self._code.emit(f"{name} {self._type} {a}, {b}")

    def compare(self, test: str, a: Word, b: Word) -> Word:
        return self._code.word(self._code.emit(f"icmp {test} {self._type} {a}, {b}"))

    def _check(self, test: str, a: Word, b: Word, reason: Reason = WIDE_OVERFLOW) -> None:
        self._code.fail_unless(self._code.bit(self.compare(test, a, b)), reason)

    def _select(self, condition: Word, yes: Word, no: Word) -> Word:
        return self._code.emit(
            f"select i1 {self._code.bit(condition)}, {self._type} {yes}, {self._type} {no}"
        )

    def _negated_if(self, condition: Word, a: Word) -> Word:
        return self._select(condition, self.op("sub", 0, a), a)

    def _magnitude(self, a: Word) -> Word:
        """The absolute value, with no sign bit."""
        return self._negated_if(self.compare("slt", a, 0), a)

    def _count(self, name: str, a: Word, *flags: str) -> Word:
        function = f"{self._type} @llvm.{name}.{self._type}"
        self._code.module.declare(f"{function}({', '.join([self._type, *['i1'] * len(flags)])})")
        operands = ", ".join([f"{self._type} {self._magnitude(a)}", *(f"i1 {x}" for x in flags)])
        return self._code.emit(f"call {function}({operands})")

    def bit_count(self, a: Word) -> Word:
        return self._count("ctpop", a)

    def bit_length(self, a: Word) -> Word:
        return self.op("sub", self._bits, self._count("ctlz", a, "false"))

    def add(self, a: Word, b: Word) -> Word:
        total = self.op("add", a, b)
        self._check("sge", self.op("and", self.op("xor", a, total), self.op("xor", b, total)), 0)
        return total

    def subtract(self, a: Word, b: Word) -> Word:
        return self.op("xor", self.add(self.op("xor", a, -1), b), -1)

    def multiply(self, a: Word, b: Word) -> Word:
        self._check("ult", self.op("add", self.bit_length(a), self.bit_length(b)), self._bits)
        return self.op("mul", a, b)

    def absolute(self, a: Word) -> Word:
        self._check("sge", size := self._magnitude(a), 0)
        return size

    def _shift(self, count: Word) -> Word:
        self._check("sge", count, 0, raising(ValueError, "a negative shift"))
        return self._select(self.compare("slt", count, self._bits), count, self._bits - 1)

    def shift_right(self, a: Word, count: Word) -> Word:
        return self.op("ashr", a, self._shift(count))

    def shift_left(self, a: Word, count: Word) -> Word:
        count = self._shift(count)
        self._check("ult", self.op("add", self.bit_length(a), count), self._bits)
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
        """Some 30 bits at a time. LLVM's own may call a library that the process does not have.

        A digit of the quotient comes from the top of the divisor, rounded up, so none is too large.
        """
        code = self._code
        slots = [code.slot(self._type) for _ in range(2)]

        def get() -> list[Word]:
            return [code.emit(f"load {self._type}, ptr {slot}") for slot in slots]

        def put(*numbers: Word) -> None:
            for number, slot in zip(numbers, slots, strict=True):
                code.lines.append(f"store {self._type} {number}, ptr {slot}")

        def top(number: Word, bits: int, least: Word) -> tuple[Word, Word]:
            """Its highest bits, and how many lie below them."""
            below = code.op("sub", self.low_word(self.bit_length(number)), bits)
            below = code.intrinsic("smax", below, least)
            return self.low_word(self.op("lshr", number, self._unsigned(below))), below

        def step(_: Word) -> tuple[Word, Word]:
            quotient, rest = get()
            dividend, place = top(rest, 64, dropped)
            digit = code.op("udiv", dividend, divisor)
            digit = self._unsigned(code.intrinsic("umax", digit, self.compare("uge", rest, b)))
            shift = self._unsigned(code.op("sub", place, dropped))
            rest = self.op("sub", rest, self.op("shl", self.op("mul", b, digit), shift))
            put(self.op("add", quotient, self.op("shl", digit, shift)), rest)
            return 0, self.compare("uge", rest, b)

        divisor, dropped = top(b, 32, 0)
        divisor = code.op("add", divisor, code.compare("ne", dropped, 0))
        put(0, a)
        code.loop(0, step)
        quotient, rest = get()
        return quotient, rest
