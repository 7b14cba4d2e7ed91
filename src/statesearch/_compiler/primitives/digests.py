"""``hashlib``. A hash object holds all that it was given, and CPython hashes that on demand."""

from __future__ import annotations

from functools import partial
from typing import Any

from statesearch._compiler import callees, runtime
from statesearch._compiler.ir import BYTES, Form, Record, Refusal, Type, Value
from statesearch._compiler.primitives import cpython
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.strings import numbers
from statesearch._compiler.primitives.table import expands

_NAME = "hash object"
_OPTIONS = {"usedforsecurity", "digest_size", "key", "salt", "person"}
_data = p.of_class(bytes, bytearray)


def _made(type_: Type) -> bool:
    """Its parts are a list of bytes, and the options' values. Its form has the options' names."""
    return isinstance(type_, Record) and isinstance(type_.cls, Form) and type_.cls.name == _NAME


def _form(hasher: Value) -> Any:
    assert isinstance(hasher.type, Record)
    return hasher.type.cls


def _new(
    algorithm: int, cls: type, b: Builder, data: Value | None = None, /, **options: Value
) -> Value:
    if not options.keys() <= _OPTIONS:
        raise Refusal("a hash object with these arguments")
    given = b.call(list, numbers(b, data or b.call(bytes)))
    hasher = b.pack(Form(_NAME, cls, (algorithm, *options)), [given, *options.values()])
    if options:  # Python would raise now, if one is wrong.
        cpython.call(callees.digest, b, known(algorithm), b.call(bytes), **options)
    return hasher


def _digest(b: Builder, hasher: Value) -> Value:
    (algorithm, *names), (given, *values) = _form(hasher).detail, b.parts(hasher)
    data, options = b.recast(BYTES, b.call(runtime.view, given)), zip(names, values, strict=True)
    return cpython.call(callees.digest, b, known(algorithm), data, **dict(options))


def _hexdigest(b: Builder, hasher: Value) -> Value:
    return b.call(bytes.hex, _digest(b, hasher))


def _update(b: Builder, hasher: Value, data: Value) -> Value:
    return b.call(list.extend, b.part(hasher, 0), numbers(b, data))


def _copy(b: Builder, hasher: Value) -> Value:
    given, *values = b.parts(hasher)
    return b.pack(_form(hasher), [b.call(list, given), *values])


_EXAMPLE = (
    "h = hashlib.{}(b'ab' * n); c = h.copy(); h.update(b'c'); return h.hexdigest(), c.digest()"
)
_examples: dict[Any, str] = {}
for _number, _function in enumerate(callees.HASHES):
    _cls = type(_function(usedforsecurity=False))
    _example = _examples[_cls] = _EXAMPLE.format(_function.__name__.removeprefix("openssl_"))
    expands(_function, _data, ..., example=_example)(partial(_new, _number, _cls))
    expands(_function)(partial(_new, _number, _cls))
for _cls, _example in _examples.items():
    expands(_cls.digest, _made, example=_example)(_digest)
    expands(_cls.hexdigest, _made, example=_example)(_hexdigest)
    expands(_cls.update, _made, _data, example=_example)(_update)
    expands(_cls.copy, _made, example=_example)(_copy)
