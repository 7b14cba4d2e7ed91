"""Python's side of a call of one of NumPy's functions from machine code.

A *signature* is the text of a tuple: the function's name, the *kinds* of its arguments, the names
of those that are keywords, the kind of its result, and whether the order of items in memory is in
doubt. It says how to make each argument of the plain numbers that come with it.

=========================  =========================================================================
``("plain",)``             As it comes.
``("number", name)``       A number of that class. ``("class", name)`` is the class itself.
``("parts", kinds)``       A tuple of known length. ``("items", name, kind)`` has any length.
``("array", dtype, n)``    From its shape, its strides in items, and its items. It has n dimensions.
``("view", place, n)``     Only a result: an array over the items of the argument at that place.
=========================  =========================================================================
"""

from __future__ import annotations

import ast
import builtins
import functools
import operator
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

Kind = tuple[Any, ...]
Pieces = tuple[tuple[tuple[int, ...], tuple[int, ...]], ...]
"""For each number and array of a result, its shape and its items' bits.

In place of the items, a view has its offset and its strides.
"""

_WARNS_IF_EMPTY = re.compile("mean|median|average|std|var|cov|corr|nan")
_parsed = functools.lru_cache(maxsize=512)(ast.literal_eval)


def function_named(name: str) -> Any:
    """Such as ``linalg.det`` or ``ndarray.mean``."""
    return operator.attrgetter(name)(sys.modules["numpy"])


def name_of_class(cls: type) -> str:
    """Python's ``bool`` and NumPy's have one name."""
    return f"{cls.__module__}.{cls.__name__}"


@functools.cache
def class_named(name: str) -> Any:
    module, _, own = name.partition(".")
    return getattr(builtins if module == "builtins" else sys.modules[module], own)


def call_numpy(signature: str, *payloads: Any) -> Pieces:
    """The result. It raises if that is of another kind, or if NumPy would warn."""
    name, kinds, keywords, wanted, is_in_doubt = _parsed(signature)
    arguments = list(map(_made, kinds, payloads))
    if _WARNS_IF_EMPTY.search(name) and sys.modules["numpy"].size(arguments[0]) < 2:
        raise ValueError
    with sys.modules["numpy"].errstate(all="raise"):
        result = applied(name, arguments, keywords)
        other = applied(name, list(map(reordered, arguments)), keywords) if is_in_doubt else result
    if kind_of(result, arguments) != wanted or not (other is result or are_same(result, other)):
        raise TypeError
    return tuple(_pieces(result, wanted, arguments))


def applied(name: str, arguments: Sequence[Any], keywords: Sequence[str]) -> Any:
    """The last of the arguments go by those keywords."""
    count = len(arguments) - len(keywords)
    named = dict(zip(keywords, arguments[count:], strict=True))
    return function_named(name)(*arguments[:count], **named)


def reordered(value: Any) -> Any:
    """An array with its items in Fortran's order. Any other value stays as it is."""
    return value.copy("F") if getattr(value, "ndim", 0) > 1 else value


def are_same(result: Any, other: Any) -> bool:
    """Whether two results of one kind have the same items."""
    if isinstance(result, tuple):
        return all(map(are_same, result, other))
    return bool(sys.modules["numpy"].array_equal(result, other))


def _made(kind: Kind, payload: Any) -> Any:
    match kind:
        case ("number", name):
            return class_named(name)(payload)
        case ("class", name):
            return class_named(name)
        case ("parts", kinds):
            return tuple(map(_made, kinds, payload))
        case ("items", name, inner):
            return class_named(name)([_made(inner, each) for each in payload])
        case ("array", name, _):
            return _array(class_named(name), *payload)
    return payload


def _array(dtype: type, shape: tuple[int, ...], strides: tuple[int, ...], items: Any) -> Any:
    """Strides decide the order in which floats are added, and which items a view has."""
    np = sys.modules["numpy"]
    array = np.array(items, dtype).reshape(shape)
    size = array.itemsize
    if array.size and (steps := tuple([size * stride for stride in strides])) != array.strides:
        reaches = [step * (length - 1) for step, length in zip(steps, shape, strict=True)]
        room = np.empty(sum(map(abs, reaches)) + size, np.uint8)
        array, given = (
            np.ndarray(shape, dtype, room, -sum(x for x in reaches if x < 0), steps),
            array,
        )
        array[...] = given
    array.flags.writeable = False  # So a function that changes its argument raises.
    return array


def kind_of(result: Any, arguments: Sequence[Any]) -> Kind:
    """That of a result. It raises ``TypeError`` if it has none."""
    np = sys.modules["numpy"]
    if type(result) is tuple:
        return "parts", tuple(kind_of(each, arguments) for each in result)
    if type(result) in (bool, int, float) or isinstance(result, np.generic):
        return "number", name_of_class(type(result))
    if type(result) is not np.ndarray or not result.ndim:
        raise TypeError
    for place, each in enumerate(arguments):
        if type(each) is np.ndarray and (result is each or np.may_share_memory(result, each)):
            if each.dtype != result.dtype or each.flags.writeable > result.flags.writeable:
                raise TypeError
            return "view", place, result.ndim
    return "array", name_of_class(result.dtype.type), result.ndim


def _pieces(result: Any, kind: Kind, arguments: Sequence[Any]) -> Iterator[Any]:
    np = sys.modules["numpy"]
    if kind[0] == "parts":
        for part, inner in zip(result, kind[1], strict=True):
            yield from _pieces(part, inner, arguments)
    elif kind[0] == "view":
        offset = result.ctypes.data - arguments[kind[1]].ctypes.data
        yield result.shape, [step // result.itemsize for step in (offset, *result.strides)]
    else:
        items = np.ravel(result)
        is_float = items.dtype.kind == "f"
        yield np.shape(result), (items.view(np.int64) if is_float else items + 0).tolist()
