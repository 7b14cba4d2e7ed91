"""What ``import``, ``match`` and ``raise`` find in the user's modules and classes."""

from __future__ import annotations

import contextlib
import importlib.util
from collections.abc import Sequence
from types import FunctionType, WrapperDescriptorType
from typing import NoReturn

from statesearch._compiler.frontend.classes import BOUND, class_attribute
from statesearch._compiler.ir import (
    ABSENT,
    NONE,
    Failure,
    Known,
    Reason,
    Record,
    Refusal,
    Type,
    Value,
    describe,
    raising,
)
from statesearch._compiler.primitives import Builder, exceptions, instances, known
from statesearch._compiler.primitives import patterns as p
from statesearch._inspect import lookup, own_method

_MATCH_THEMSELVES = bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple
# Making one of these looks at the arguments, and may fail or give another class.
_PARTICULAR = OSError, SyntaxError, UnicodeError, BaseExceptionGroup


def imported(b: Builder, importer: FunctionType, module: str, name: str) -> Value:
    """A module that has been loaded or, with a name, what it holds."""
    owner = known(importer)
    if module.startswith("."):
        package = b.read_of(owner, "global", "__package__", is_constant=True).type
        with contextlib.suppress(ImportError):
            module = importlib.util.resolve_name(module, getattr(package, "value", None))
    found = b.read_of(owner, "imported", f"{module}:{name}", is_constant=True)
    if found.type == ABSENT:
        raise Refusal(
            f"`import` of {'.'.join(filter(None, [module, name]))}, which has not been loaded",
            "Move it to the top of the module.",
        )
    return found


def positional_field(
    b: Builder, subject: Value, cls: Value, index: int, count: int, keywords: Sequence[str]
) -> Value:
    """What one of a class pattern's ``count`` positional parts is matched against."""
    if not (isinstance(cls.type, Known) and isinstance(cls.type.value, type)):
        raise Refusal(f"{describe(cls.type)} as the class of a pattern", "Name the class.")
    listed = class_attribute(b, cls.type.value, "__match_args__").type
    if listed == ABSENT and count == 1 and issubclass(cls.type.value, _MATCH_THEMSELVES):
        return subject
    names = [getattr(each, "value", None) for each in listed.inner[:count] if p.fixed(listed)]
    if {type(name) for name in names} != {str} or len({*names} - {*keywords}) < count:
        raise Refusal(
            f"a pattern that does not fit the __match_args__ of {cls.type.value.__name__}",
            "Name the attributes.",
        )
    return b.call(getattr, subject, known(names[index]))


def only_keeps_arguments(callee: Type) -> bool:
    """Whether this is the ``__init__`` of a built-in exception, and cannot fail."""
    if isinstance(callee, Record) and callee.cls == BOUND:
        callee = callee.parts[0]
    method = callee.value if isinstance(callee, Known) else None
    if not isinstance(method, WrapperDescriptorType) or method.__name__ != "__init__":
        return False
    owner = method.__objclass__
    return issubclass(owner, BaseException) and not issubclass(owner, _PARTICULAR)


def throw(b: Builder, raised: Value, arguments: Value) -> NoReturn:
    """Fault as ``raise raised(*arguments)`` does."""
    if (cls := exceptions.exception_class(raised.type)) is None:
        raise Failure(Reason("catching an exception that was made earlier", "Raise a new one."))
    is_plain = type(cls) is type and not isinstance(lookup(cls, "__new__"), staticmethod)
    maker = class_attribute(b, cls, "__init__")
    if is_plain and own_method(cls, "__init__") and p.fixed(arguments.type):
        made = instances.new(b, cls, [Value(ABSENT) for _ in instances.names_of(b, cls)])
        is_plain = b.call(maker, made, *b.parts(arguments)).type == NONE
    else:
        is_plain &= only_keeps_arguments(maker.type)
    if is_plain and not issubclass(cls, _PARTICULAR):
        raise Failure(raising(cls, exceptions.RAISED.what))
    raise Failure(Reason(f"catching {cls.__name__}, as it is made", "Raise a plainer class."))
