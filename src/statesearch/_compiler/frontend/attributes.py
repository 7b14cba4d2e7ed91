"""Attributes, by Python's rules: data descriptors, the instance, its class, ``__getattr__``."""

from __future__ import annotations

import collections
import enum
import functools
import operator
from fractions import Fraction
from types import GetSetDescriptorType, MemberDescriptorType, ModuleType

from statesearch._compiler.frontend.classes import (
    BOUND,
    bind,
    call_special,
    class_attribute,
    contents,
    is_native,
    slot_owner,
)
from statesearch._compiler.ir import (
    ABSENT,
    SIDE_EFFECTS,
    Failure,
    Form,
    Int,
    Known,
    Machine,
    Object,
    Reason,
    Record,
    Refusal,
    Symbol,
    Value,
    class_of,
    describe,
    is_array,
    raising,
)
from statesearch._compiler.primitives import (
    CATCHES,
    Builder,
    apply_primitive,
    arrays,
    instances,
    known,
    machine,
    objects,
    regexes,
)
from statesearch._compiler.runtime import exceptions
from statesearch._inspect import (
    MISSING,
    fields,
    is_frozen,
    is_generated,
    is_plain_class,
    lookup,
    own_method,
)
from statesearch._state import AnyTuple

_SUPER = Form("super", super)
_TUPLE_FIELD = type(collections.namedtuple("Example", "field").field)  # type: ignore[attr-defined]
_TERMS = "numerator", "denominator"
_ENDS = "start", "stop", "step"


def _missing(owner: Value, name: str) -> Reason:
    return raising(AttributeError, f"the attribute {name}, which {describe(owner.type)} lacks")


def _known_name(function: str, name: Value) -> str:
    if isinstance(name.type, Known) and type(text := name.type.value) is str:
        return text
    raise Refusal(f"{function}() with a name that varies", "Keep the values in a tuple or a dict.")


def get_attribute(b: Builder, owner: Value, name: Value) -> Value:
    """``getattr``."""
    text = _known_name("getattr", name)
    return b.split(owner, lambda option: _attribute(b, option, text))


def get_attribute_or(b: Builder, owner: Value, name: Value, default: Value) -> Value:
    """``getattr`` with a default."""
    _known_name("getattr", name)
    return b.call(exceptions.attribute_or, owner, name, default)


def has_attribute(b: Builder, owner: Value, name: Value) -> Value:
    """``hasattr``."""
    _known_name("hasattr", name)
    return b.call(exceptions.has_attribute, owner, name)


def set_attribute(b: Builder, owner: Value, name: Value, value: Value) -> Value:
    """``setattr``."""
    if isinstance(owner.type, Machine):
        return apply_primitive(b, setattr, [owner, name, value], {})
    text = _known_name("setattr", name)
    return b.split(owner, lambda option: _set(b, option, text, value))


def set_stored(b: Builder, owner: Value, name: Value, value: Value) -> Value:
    """``object.__setattr__``."""
    text = _known_name("setattr", name)
    return b.split(owner, lambda option: _set(b, option, text, value, is_direct=True))


def _set(b: Builder, owner: Value, name: str, value: Value, *, is_direct: bool = False) -> Value:
    cls = class_of(owner.type)
    if isinstance(owner.type, Record) and is_plain_class(cls) and (is_direct or not is_frozen(cls)):
        b.declare(instances.is_changed(cls))  # From now on, new ones are made as objects.
    if not isinstance(owner.type, Object):
        raise Refusal(*SIDE_EFFECTS)
    if not (is_direct or slot_owner(cls, "__setattr__")):
        raise Refusal(
            f"setting an attribute of {describe(owner.type)}, which has its own __setattr__"
        )
    found = class_attribute(b, cls, name)
    if (kind := class_of(found.type)) is property:
        return b.call(b.read_of(found, "attribute", "fset"), owner, value)
    names = instances.names_of(b, cls)
    if name not in names or (kind is not MemberDescriptorType and hasattr(kind, "__set__")):
        raise Refusal(
            f"setting the attribute {name} of {describe(owner.type)}", "Set it in __init__."
        )
    return instances.put(b, owner, names.index(name), value)


def make_super(b: Builder, cls: Value, instance: Value) -> Value:
    """``super``."""
    return b.pack(_SUPER, [cls, instance])


def _attribute(b: Builder, owner: Value, name: str) -> Value:
    type_ = owner.type
    if name == "__class__":
        return b.call(type, owner)
    if isinstance(type_, Known):
        if type(type_.value) is ModuleType:
            found = b.read_of(owner, "attribute", name, is_constant=True)
            return b.present(found, _missing(owner, name))
        if isinstance(type_.value, type):
            return _of_class(b, owner, type_.value, name)
    if isinstance(type_, Record) and type_.cls == _SUPER:
        cls, instance = b.parts(owner)
        return b.split(instance, lambda option: _inherited(b, cls, option, name))
    if (part := regexes.attribute(b, owner, name)) is not None:
        return part
    if is_native(type_) and not (isinstance(type_, Known) and callable(type_.value)):
        return _of_builtin(b, owner, name)
    return _of_instance(b, owner, class_of(type_), name)


def _of_builtin(b: Builder, owner: Value, name: str) -> Value:
    type_, cls = owner.type, class_of(owner.type)
    if isinstance(type_, Machine) and (found := machine.field(b, owner, name)) is not None:
        return found
    if name in ("real", "imag") and cls in (int, float, complex):
        if cls is complex:
            return b.part(owner, int(name == "imag"))
        return b.call(cls, owner) if name == "real" else known(cls())
    if cls is Fraction and name.removeprefix("_") in _TERMS:
        return b.part(owner, _TERMS.index(name.removeprefix("_")))
    if cls in (int, bool) and name in _TERMS and getattr(type_, "kinds", {int}) <= {int, bool}:
        return b.call(int, owner) if name == "numerator" else known(1)
    if cls in (range, slice) and name in _ENDS:
        return b.part(owner, _ENDS.index(name))
    if is_array(type_) and name in arrays.ATTRIBUTES:
        return arrays.attribute(b, owner, name)
    if isinstance(type_, Int) and type_.kinds <= {int, bool}:
        cls = int
    elif isinstance(type_, Int):
        if name not in ("item", "bit_count"):
            raise Refusal(f"the attribute {name} of a NumPy integer", "Write int(...) around it.")
        return b.pack(BOUND, [known(int if name == "item" else int.bit_count), b.call(int, owner)])
    if isinstance(cls, type) and (found := lookup(cls, name)) is not MISSING:
        return bind(b, known(found), owner, known(cls))
    if (
        cls in (None, AnyTuple)
        or isinstance(type_, Machine)
        or isinstance(getattr(type_, "cls", None), Form)
    ):
        raise Refusal(f"the attribute {name} of {describe(type_)}")
    raise Failure(_missing(owner, name))


def _of_class(b: Builder, owner: Value, cls: type, name: str) -> Value:
    meta = type(cls)
    if not objects.is_plain_metaclass(meta):
        is_plain = slot_owner(meta, "__getattribute__") and not hasattr(
            lookup(meta, name), "__set__"
        )
        if not is_plain or lookup(cls, name) is MISSING:
            raise Refusal(f"the attribute {name} of a class with its own metaclass")
    if name == "__members__" and meta is enum.EnumType:
        return b.read_of(owner, "members")
    is_member = issubclass(cls, enum.Enum) and name in cls.__members__
    if is_member or isinstance(lookup(meta, name), GetSetDescriptorType | MemberDescriptorType):
        return b.read_of(owner, "attribute", name, is_constant=True)
    found = class_attribute(b, cls, name)
    if found.type == ABSENT and lookup(meta, name) is not MISSING:
        raise Refusal(f"the attribute {name} of a class")
    return bind(b, b.present(found, _missing(owner, name)), None, owner)


def _inherited(b: Builder, after: Value, instance: Value, name: str) -> Value:
    is_class = isinstance(instance.type, Known) and isinstance(instance.type.value, type)
    cls = instance if is_class else b.call(type, instance)
    bases = getattr(cls.type, "value", object).__mro__
    if (start := getattr(after.type, "value", None)) not in bases:
        raise Refusal("this use of super()")
    found = b.read_of(cls, "inherited", f"{bases.index(start) + 1}:{name}", is_constant=True)
    return bind(b, b.present(found, _missing(instance, name)), None if is_class else instance, cls)


def _of_instance(b: Builder, owner: Value, cls: type, name: str) -> Value:
    if not slot_owner(cls, "__getattribute__"):
        raise Refusal(f"{describe(owner.type)}, which has its own __getattribute__")
    found = class_attribute(b, cls, name)
    kind = class_of(found.type)
    is_computed = kind in (property, functools.cached_property)
    if is_computed and own_method(cls, "__getattr__") and b.holds(CATCHES):
        # Python would fall back on that method, if the property raised AttributeError.
        raise Refusal("a property of a class with __getattr__, in a program with `try`")
    if kind is _TUPLE_FIELD and name in (names := fields(cls) or ()):
        return b.call(operator.getitem, contents(b, owner), known(names.index(name)))
    is_made_by_attrs = kind is MemberDescriptorType and is_generated(lookup(cls, "__getattr__"))
    if isinstance(owner.type, Known) and (kind is functools.cached_property or is_made_by_attrs):
        # Python works it out now, if it has not yet, and keeps it.
        raises = Reason(f"the attribute {name}, which raises an exception")
        return b.present(b.read_of(owner, "attribute", name), raises)
    if kind is functools.cached_property:
        if isinstance(owner.type, Object):
            raise Refusal(
                f"a cached_property of {describe(owner.type)} that can change", "Use @property."
            )

        def or_worked_out(kept: Value) -> Value:
            is_kept = kept.type != ABSENT
            return kept if is_kept else b.call(b.read_of(found, "attribute", "func"), owner)

        return b.split(_stored(b, owner, cls, name), or_worked_out)
    if (
        kind is enum.property
        and name in ("name", "value")
        and found.type == Known(vars(enum.Enum)[name])
    ):
        return _stored(b, owner, cls, f"_{name}_")
    if kind is enum.property:
        return b.call(b.read_of(found, "attribute", "fget"), owner)
    is_slot = kind is MemberDescriptorType
    is_data = isinstance(kind, type) and any(hasattr(kind, m) for m in ("__set__", "__delete__"))
    if is_data and not is_slot and hasattr(kind, "__get__"):
        return bind(b, found, owner, known(cls))

    def or_else(stored: Value) -> Value:
        if stored.type != ABSENT:
            return stored
        if found.type != ABSENT and not is_slot:
            return bind(b, found, owner, known(cls))
        if lookup(cls, "__getattr__") is not MISSING:
            return call_special(b, owner, "__getattr__", known(name))
        if (
            isinstance(owner.type, Known | Symbol)
            and slot_owner(cls, "__getattribute__") is not object
        ):
            # A class in C may look further, as a bound method does in its function.
            found_in_c = b.read_of(owner, "attribute", name, is_constant=True)
            return b.present(found_in_c, _missing(owner, name))
        raise Failure(_missing(owner, name))

    stored = _stored(b, owner, cls, name)
    return b.split(stored, or_else) if ABSENT in stored.type.inner else or_else(stored)


def _stored(b: Builder, owner: Value, cls: type, name: str) -> Value:
    """What the instance itself holds."""
    if isinstance(owner.type, Known | Symbol):
        return b.read_of(owner, "stored", name, is_constant=issubclass(cls, enum.Enum))
    if name not in (names := () if issubclass(cls, tuple) else instances.names_of(b, cls)):
        return Value(ABSENT)
    index = names.index(name)
    return (
        instances.get(b, owner, index) if isinstance(owner.type, Object) else b.part(owner, index)
    )
