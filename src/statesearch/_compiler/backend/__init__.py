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
from statesearch._compiler.backend.module import Module, as_final
from statesearch._compiler.backend.rows import Rows
from statesearch._compiler.backend.specialization import is_specialized, specialized

__all__ = [
    "CONSTANT",
    "HEADER",
    "ITEMS",
    "VECTOR",
    "Code",
    "Module",
    "Operand",
    "Rows",
    "Word",
    "as_final",
    "convert",
    "copy_items",
    "has_same_words",
    "is_specialized",
    "length",
    "masks",
    "signed",
    "specialized",
    "view",
]
