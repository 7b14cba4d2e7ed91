"""The operations on cells, and on the flag that says that a generator has been used."""

from __future__ import annotations

from types import FunctionType

from statesearch._compiler import backend
from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.ir import (
    ABSENT,
    LIMIT,
    NONE,
    Cell,
    List,
    Mutable,
    Object,
    Reason,
    Type,
    Value,
    class_of,
    options_of,
)
from statesearch._compiler.primitives import Builder, instruction

_USED_TWICE = Reason(
    "a generator that is used more than once", "Keep its items with tuple(...).", kind=LIMIT
)


@instruction
def _new_cell(code: Code) -> Word:
    return code.allocate(code.result.inner[0].width)


@instruction
def _get_cell(code: Code, cell: Operand) -> list[Word]:
    return code.load_item(cell.word, 0, code.result)


@instruction
def _set_cell(code: Code, cell: Operand, value: Operand) -> None:
    code.store_item(cell.word, 0, backend.convert(code, value, cell.type.inner[0]))


@instruction
def _use_up(code: Code, flag: Operand) -> None:
    code.check("eq", code.load(flag.word), 0, _USED_TWICE)
    code.store(flag.word, 0, 1)


def new_cell(b: Builder, value: Value) -> Value:
    """A variable that closures can share."""
    set_cell(b, cell := b.apply(_new_cell, Cell(b.site())), value)
    return cell


def get_cell(b: Builder, cell: Value) -> Value:
    """Its value, which may be absent."""
    return b.apply(_get_cell, b.item_type(cell.type), cell)


def set_cell(b: Builder, cell: Value, value: Value) -> None:
    """Change it."""
    b.allow(cell.type, value.type)
    b.apply(_set_cell, NONE, cell, value)


def may_change(b: Builder, type_: Type) -> bool:
    """Whether a value holds a list, an object, or a variable that is not a nested function."""
    cells = [b.item_type(inner) for inner in type_.walk() if isinstance(inner, Cell)]
    held = [[option for option in options_of(cell) if option != ABSENT] for cell in cells]
    is_steady = all(list(map(class_of, options)) in ([], [FunctionType]) for options in held)
    return not is_steady or any(isinstance(inner, List | Object) for inner in type_.walk())


def can_be_changed(b: Builder, type_: Type) -> bool:
    """Whether a function that is given such a value could change what its caller sees."""
    if isinstance(type_, Mutable):
        return not isinstance(type_, Cell) or may_change(b, type_)
    return class_of(type_) is not frozenset and any(can_be_changed(b, t) for t in type_.inner)


def use_up(b: Builder, flag: Value) -> None:
    """Fault if the generator with this flag has been started before."""
    b.split(flag, lambda each: each if each.type == NONE else b.apply(_use_up, NONE, each))
