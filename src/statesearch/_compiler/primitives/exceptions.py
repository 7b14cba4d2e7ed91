"""Raising and catching. An exception is only the status of its fault, and holds no arguments."""

from __future__ import annotations

from collections.abc import Sequence

from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.ir import (
    BOOL,
    INT,
    NONE,
    OUTRIGHT,
    RAISES,
    Known,
    Opaque,
    Reason,
    Refusal,
    Type,
    Value,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction

CATCHES = "catches exceptions"
"""The fact that the program has a handler. Until then, no ``raise`` needs to know its class."""
RAISED = Reason("an exception that the method raises", kind=RAISES)
CAUGHT = Opaque("the use of an exception that was caught")
"""The type of the name after ``as``."""


@instruction
def _catch(code: Code) -> Word:
    status = code.get("status")
    code.set("status", 0)
    return status


@instruction
def _is_caught(code: Code, status: Operand, classes: tuple[type, ...]) -> Word:
    return code.is_caught(status.word, classes)


@instruction
def _restore(code: Code, status: Operand) -> None:
    code.set("status", status.word)


def catch(b: Builder) -> Value:
    """Take the status of the fault that led here."""
    b.declare(CATCHES)
    return b.apply(_catch, INT)


def is_caught(b: Builder, status: Value, classes: Sequence[type]) -> Value:
    """Whether Python is sure to have raised an exception of one of these classes."""
    return b.apply(_is_caught, BOOL, status, classes=tuple(classes))


def raise_again(b: Builder, status: Value) -> None:
    """End the block with the fault that was caught."""
    b.apply(_restore, NONE, status)
    b.end("fail")


def exception_class(type_: Type) -> type[BaseException] | None:
    """The value, if it is known and is a class of exception."""
    cls = type_.value if isinstance(type_, Known) else None
    return cls if isinstance(cls, type) and issubclass(cls, BaseException) else None


def classes_in(type_: Type) -> list[type]:
    """The classes that follow ``except``."""
    classes = [exception_class(each) for each in (type_.inner if p.fixed(type_) else [type_])]
    if None in classes:
        raise Refusal("`except` with anything but known classes of exception", "Name the classes.")
    if RecursionError in classes:
        raise Refusal("catching RecursionError", "Count the depth in an argument.", kind=OUTRIGHT)
    return list(filter(None, classes))
