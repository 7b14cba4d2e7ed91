"""Making instances: records, plain objects, tuples of a subclass, and enum members."""

from __future__ import annotations

import collections
import copy
import dataclasses
import enum
import operator
from collections.abc import Mapping, Sequence
from types import MemberDescriptorType

import attrs

from statesearch._compiler.frontend.classes import class_attribute, contents
from statesearch._compiler.ir import (
    ABSENT,
    NONE,
    Failure,
    Reason,
    Refusal,
    Seq,
    Value,
    class_of,
    describe,
    is_sequence_class,
    options_of,
    raising,
    with_article,
)
from statesearch._compiler.primitives import Builder, instances, known, sequences
from statesearch._compiler.runtime import iteration
from statesearch._inspect import (
    MISSING,
    fields,
    is_frozen,
    is_plain_class,
    lookup,
    own_method,
    parameters,
)

REPLACERS = dataclasses.replace, attrs.evolve
REPLACE_CODE = collections.namedtuple("Example", "")._replace.__code__  # type: ignore[attr-defined]
"""That of every named tuple's ``_replace``."""
_UNSET = Reason("a record that lacks one of its fields", "Set each in __post_init__.")
_WRONG_ARGUMENTS = raising(TypeError, "arguments that do not fit the class")


def construct(
    b: Builder, cls: type, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    """Call a class that has no primitive."""
    if type(cls) is enum.EnumType and len(arguments) == 1 and not keywords:
        if issubclass(cls, enum.Flag):
            return _flag(b, cls, b.call(operator.index, *arguments))
        if lookup(cls, "_missing_") is not lookup(enum.Enum, "_missing_"):
            values = b.read_of(known(cls), "values")
            is_listed = b.call(operator.contains, values, *arguments)
            b.check(is_listed, Reason("a value that is left to an enum's own _missing_"))
        return b.call(iteration.member_with_value, known(cls), *arguments)
    is_plain = type(cls) is type and lookup(cls, "__new__") is tuple.__new__
    if is_plain and is_sequence_class(cls) and not (keywords or own_method(cls, "__init__")):
        items = b.call(tuple, *arguments)
        if isinstance(items.type, Seq):
            return b.recast(Seq(cls, items.type.item), items)
        return b.pack(cls, b.parts(items))
    is_own = own_method(cls, "__init__") or lookup(cls, "__init__") is object.__init__
    if is_own and is_plain_class(cls) and not is_frozen(cls):
        return _initialised(b, cls, arguments, keywords)
    names = _parameters(cls)
    maker = lookup(cls, "__new__" if issubclass(cls, tuple) else "__init__")
    code = getattr(maker, "__func__", maker).__code__
    given = dict(zip(code.co_varnames[1 : code.co_argcount], arguments, strict=False))
    if len(given) < len(arguments) or not keywords.keys() <= {*names.values()} - given.keys():
        raise Failure(_WRONG_ARGUMENTS)
    given |= keywords
    parts = [
        _field(b, cls, name, given.get(names.get(name, "")), name in names)
        for name in fields(cls) or ()
    ]
    hooks = [name for name in ("__post_init__", "__attrs_post_init__") if name in code.co_names]
    # A frozen record's hook may set fields all the same, through `object.__setattr__`.
    is_changed = not issubclass(cls, tuple) and b.holds(instances.is_changed(cls))
    record = instances.new(b, cls, parts) if is_changed else b.pack(cls, list(map(b.shared, parts)))
    for name in hooks:
        b.call(b.call(getattr, record, known(name)))
    if is_changed and is_frozen(cls):
        return b.pack(cls, [b.present(part, _UNSET) for part in instances.fields_of(b, record)])
    return record


def _field(b: Builder, cls: type, name: str, given: Value | None, is_parameter: bool) -> Value:
    """A field's value after the standard ``__init__``. It may be absent, if it is no parameter."""

    def read(how: str) -> Value:
        return b.read_of(known(cls), how, name, is_constant=True)

    value = given or read("field default")
    if value.type == ABSENT and (factory := read("field factory")).type != ABSENT:
        if factory.type == NONE:
            raise Refusal(f"a default for {name} that takes the instance", f"Give {name}.")
        value = b.call(factory)
    if value.type == ABSENT and is_parameter:
        raise Refusal(f"{cls.__name__}() without {name}", "Give every field that has no default.")
    if value.type == ABSENT or not attrs.has(cls) or (converter := read("converter")).type == NONE:
        return value
    return b.call(converter, value)


def _initialised(
    b: Builder, cls: type, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    made = instances.new(b, cls, [Value(ABSENT)] * len(instances.names_of(b, cls)))
    if own_method(cls, "__init__"):
        result = b.call(class_attribute(b, cls, "__init__"), made, *arguments, **keywords)
        if result.type != NONE:
            raise Refusal("an __init__ that returns a value", "Remove it.")
    elif arguments or keywords:
        raise Failure(_WRONG_ARGUMENTS)
    return made


def _flag(b: Builder, cls: type, value: Value) -> Value:
    reason = Reason("a flag whose value is negative, too large or not allowed")
    flags = b.read_of(known(cls), "flags")
    is_listed = b.call(operator.contains, b.call(range, b.call(len, flags)), value)
    b.check(is_listed, reason)
    return b.present(b.call(operator.getitem, flags, value), reason)


def _parameters(cls: type) -> dict[str, str]:
    names = parameters(cls)
    if names is not None and not issubclass(cls, tuple):
        held = [type(lookup(cls, name)) for name in fields(cls) or ()]
        is_guarded = any(hasattr(k, "__set__") and k is not MemberDescriptorType for k in held)
        code = lookup(cls, "__init__").__code__
        takes_more = code.co_argcount + code.co_kwonlyargcount != len(names) + 1
        names = None if is_guarded or takes_more else names
    if names is None:
        raise Refusal(
            f"making {with_article(cls.__name__)}: {cls.__name__}()",
            "Write it another way, make it beforehand, or use a plain record.",
        )
    return names


def as_tuple(b: Builder, record: Value) -> Value:
    """``dataclasses.astuple``."""

    def of_part(part: Value) -> Value:
        if dataclasses.is_dataclass(class_of(part.type)):
            return b.pack(tuple, [b.split(x, of_part) for x in instances.fields_of(b, part)])
        if any(dataclasses.is_dataclass(class_of(inner)) for inner in part.type.walk()):
            raise Refusal("astuple() of a container of dataclasses", "Name the fields.")
        return b.call(copy.deepcopy, part)

    if not all(dataclasses.is_dataclass(class_of(each)) for each in options_of(record.type)):
        raise Refusal(f"astuple() of {describe(record.type)}", "Give it a dataclass.")
    return b.split(record, of_part)


def replace(
    b: Builder, record: Value, changes: Mapping[str, Value], *, by_constructor: bool
) -> Value:
    """A copy of a record with some fields changed."""

    def of_option(record: Value) -> Value:
        cls = class_of(record.type)
        names = fields(cls) if isinstance(cls, type) else None
        if names is None or issubclass(cls, tuple) == by_constructor:
            raise Refusal(f"replacing the fields of {describe(record.type)}")
        if by_constructor:
            old = {
                new: b.call(getattr, record, known(name))
                for name, new in _parameters(cls).items()
                if new not in changes
            }
            return construct(b, cls, [], {**old, **changes})
        maker = getattr(lookup(cls, "_make"), "__func__", MISSING)
        if (
            own_method(cls, "__iter__")
            or own_method(cls, "__len__")
            or maker.__globals__["__name__"] != "collections"
        ):
            raise Refusal(f"_replace() of {describe(record.type)}, which has its own methods")
        if not changes.keys() <= set(names):  # What Python raises depends on its version.
            raise Failure(Reason("a field that the record lacks"))
        parts = sequences.unpack(b, contents(b, record), len(names))
        return b.pack(
            cls, [b.shared(changes.get(n, part)) for n, part in zip(names, parts, strict=True)]
        )

    return b.split(record, of_option)
