"""From the IR to LLVM's text."""

from statesearch._compiler.backend import masks
from statesearch._compiler.backend.code import (
    CONSTANT,
    HEADER,
    ITEMS,
    VECTOR,
    Code,
    Operand,
    Word,
    signed,
)
from statesearch._compiler.backend.conversion import (
    convert,
    copy_items,
    has_same_words,
    length,
    view,
)
from statesearch._compiler.backend.module import Module
from statesearch._compiler.backend.rows import Rows
from statesearch._compiler.backend.wide import WideArithmetic

__all__ = [
    "CONSTANT",
    "HEADER",
    "ITEMS",
    "VECTOR",
    "Code",
    "Module",
    "Operand",
    "Rows",
    "WideArithmetic",
    "Word",
    "convert",
    "copy_items",
    "has_same_words",
    "length",
    "masks",
    "signed",
    "view",
]
