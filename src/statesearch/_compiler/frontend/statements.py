"""What ``import`` and a class pattern find in the objects around a function."""

from __future__ import annotations

import contextlib
import importlib.util
from collections.abc import Sequence
from types import FunctionType

from statesearch._compiler.frontend.classes import class_attribute
from statesearch._compiler.ir import ABSENT, Known, Refusal, Value, describe
from statesearch._compiler.primitives import Builder, known
from statesearch._compiler.primitives import patterns as p

_MATCH_THEMSELVES = bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple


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
