"""The types of NumPy's arrays, other than those that are read in place as a ``Buffer``.

In a method an array is a record of its storage, the place of its first item, its shape and its
strides. Views share the storage. In a row it is a record of its shape and its items in C order.
"""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from statesearch._compiler.ir.errors import Refusal
from statesearch._compiler.ir.types import (
    INT,
    Buffer,
    Form,
    Int,
    NumpyFloat,
    Record,
    Seq,
    Type,
    class_of,
)


class ArrayKind(NamedTuple):
    """What is known of an array while compiling."""

    item: Type
    dimensions: int


def array_form(kind: ArrayKind) -> Form:
    """The form of the arrays of this kind that methods work with."""
    return Form("ndarray", sys.modules["numpy"].ndarray, kind)


def is_array(type_: Type) -> bool:
    """Whether this is a NumPy array, in any form."""
    if not isinstance(type_, Record | Buffer):
        return False
    return class_of(type_) is getattr(sys.modules.get("numpy"), "ndarray", ...)


def array_kind(type_: Any) -> ArrayKind:
    """That of an array in any form. It refuses a row's, if that covers several kinds."""
    if isinstance(type_, Buffer):
        return ArrayKind(type_.item, type_.dimensions)
    if isinstance(type_.cls, Form):
        return ArrayKind(*type_.cls.detail)
    shape, [item] = type_.parts[0], type_.parts[1].inner
    if isinstance(shape, Record) and (
        isinstance(item, NumpyFloat) or len(getattr(item, "kinds", ())) == 1
    ):
        return ArrayKind(item, len(shape.parts))
    raise Refusal("states with an array whose dtype or number of dimensions varies")


def stored_array(type_: Type) -> Record:
    """The type of an array in a row."""
    item, dimensions = array_kind(type_)
    if not isinstance(item, Int | NumpyFloat) or getattr(item, "is_single", False):
        raise Refusal("a state with an array of this dtype", "Use integers, bools or float64.")
    return Record(class_of(type_), (Record(tuple, (INT,) * dimensions), Seq(tuple, item)))
