"""Pointers and structs, for kernels written in typed Python.

Every value here is one 64-bit word, which Python code can build and read too.

A module that sets ``__unchecked__ = True`` is compiled without Python's guarantees: its integers
wrap, its shifts and divisions are not checked, and its loops cannot be cancelled.
"""

from __future__ import annotations

import ctypes
import functools
import inspect
import threading
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar, get_args, get_origin

import attrs

S = TypeVar("S", bound="Struct", covariant=True)
T = TypeVar("T")

Fixed = Annotated[T, "fixed"]
"""For a struct's field that specialized code may take for a constant."""
Constants = Mapping[str, int | tuple[int, ...]]
"""By ``"Struct.field"``, a fixed field's value, or else the words that it points to."""

CACHE_LINE = 8
"""The words in a cache line."""


class Address:
    """A word that points somewhere. It is false if it is 0."""

    __slots__ = ("address", "owner")

    def __init__(self, address: int, owner: object = None) -> None:
        """``owner`` is kept alive, for as long as this object or a struct that holds it."""
        self.address, self.owner = address, owner

    @classmethod
    def at(cls, address: int) -> Self:
        """What lies at an address. In compiled code this costs nothing."""
        found = cls.__new__(cls)
        Address.__init__(found, address)
        return found

    def __bool__(self) -> bool:
        return self.address != 0


class Pointer(Address):
    """Integers side by side, with no known end. ``+`` moves on by a number of them."""

    __slots__ = ()
    item: ClassVar[Any]

    @classmethod
    def of(cls, items: Iterable[int], spare: int = 0) -> Self:
        """A copy of ``items`` that the pointer owns, followed by ``spare`` zeros."""
        listed = list(items)
        owner = (cls.item * (len(listed) + spare))(*listed)
        return cls(ctypes.addressof(owner), owner)

    def __add__(self, count: int) -> Self:
        return type(self)(self.address + count * ctypes.sizeof(self.item), self.owner)

    def __getitem__(self, index: int) -> int:
        return int(self.item.from_address(self.address + index * ctypes.sizeof(self.item)).value)

    def __setitem__(self, index: int, value: int) -> None:
        self.item.from_address((self + index).address).value = value

    def read(self, count: int) -> list[int]:
        """The first ``count`` integers. Only Python can call this."""
        return list((self.item * count).from_address(self.address)[:])

    def write(self, items: Iterable[int]) -> None:
        """Overwrite the first integers. Only Python can call this."""
        listed = list(items)
        (self.item * len(listed)).from_address(self.address)[:] = listed


class Words(Pointer):
    """Signed 64-bit integers."""

    __slots__ = ()
    item = ctypes.c_int64


class Halves(Pointer):
    """Unsigned 32-bit integers."""

    __slots__ = ()
    item = ctypes.c_uint32


class Bytes(Pointer):
    """Unsigned 8-bit integers."""

    __slots__ = ()
    item = ctypes.c_uint8


class Function(Address):
    """A compiled entry. It takes ints and addresses, and Python calls it without its lock."""

    __slots__ = ()

    @classmethod
    def of_cpython(cls, name: str) -> Function:
        """A function of CPython's C API. Only compiled code can call it."""
        return cls(ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value or 0)

    def __call__(self, *arguments: int | Address) -> int:
        words = [each.address if isinstance(each, Address) else each for each in arguments]
        result = _prototype(len(words))(self.address)(*words)
        if interruptions and threading.current_thread() is threading.main_thread():
            del interruptions[1:]
            raise interruptions.pop()
        return int(result)


interruptions: list[BaseException] = []
"""What signal handlers raised while machine code on the main thread was calling into CPython."""


@functools.cache
def _prototype(count: int) -> Any:
    return ctypes.CFUNCTYPE(*[ctypes.c_int64] * (count + 1))


class Struct(Address):
    """Named words, declared by annotations: ``int``, or any kind of :class:`Address`.

    A subclass's fields follow its base's, whose types it may narrow. A new struct is all zeros,
    shares no cache line with another, and keeps alive whatever Python assigns to its fields.
    """

    __slots__ = ("_held", "_words")
    fields: ClassVar[dict[str, Any]] = {}
    fixed: ClassVar[dict[str, str]] = {}
    """For each ``Fixed`` field, the name of its constant."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = inspect.get_annotations(cls, eval_str=True, locals={cls.__name__: cls})
        fixed = {name: get_args(x)[0] for name, x in own.items() if hasattr(x, "__metadata__")}
        cls.fields = cls.fields | own | fixed
        cls.fixed = cls.fixed | {name: f"{cls.__name__}.{name}" for name in fixed}
        for name in own:
            kind = cls.fields[name]
            setattr(cls, name, _field(cls.offset(name), get_origin(kind) or kind))

    def __init__(self, **values: int | Address) -> None:
        owner = (ctypes.c_int64 * (len(self.fields) + 2 * CACHE_LINE))()
        super().__init__(ctypes.addressof(owner) + 8 * CACHE_LINE, owner)
        self._view()
        for name, value in values.items():
            setattr(self, name, value)

    @classmethod
    def at(cls, address: int) -> Self:
        return super().at(address)._view()

    def _view(self) -> Self:
        self._words = (ctypes.c_int64 * len(self.fields)).from_address(self.address)
        self._held: dict[int, Address] = {}
        return self

    @classmethod
    def offset(cls, name: str) -> int:
        """Where a field stands, in words."""
        return list(cls.fields).index(name)


def constants_of(*structs: Struct) -> Constants:
    """The fixed fields on which these structs, and those that such fields lead to, agree.

    Words that were made by ``Words.of`` are constants, and any other address only if it is 0.
    """
    found: dict[str, int | tuple[int, ...] | None] = {}
    for struct in (waiting := list(structs)):
        for name, constant in struct.fixed.items():
            value = getattr(struct, name)
            if isinstance(value, Struct) and value:
                waiting.append(value)
            if isinstance(value, Address):
                words: Any = value.owner
                is_listed = isinstance(value, Words) and isinstance(words, ctypes.Array)
                is_listed = is_listed and ctypes.addressof(words) == value.address
                value = tuple(words) if is_listed else None if value else 0
            found[constant] = value if found.get(constant, value) == value else None
    return {name: value for name, value in found.items() if value is not None}


def _field(index: int, kind: Any) -> property:
    def get_int(struct: Struct) -> int:
        return int(struct._words[index])

    def set_int(struct: Struct, value: int) -> None:
        struct._words[index] = value

    def get_address(struct: Struct) -> Any:
        held, address = struct._held.get(index), struct._words[index]
        return held if held is not None and held.address == address else kind.at(address)

    def set_address(struct: Struct, value: Address) -> None:
        struct._words[index], struct._held[index] = value.address, value

    return property(get_int, set_int) if kind is int else property(get_address, set_address)


class Array(Address, Generic[S]):
    """The addresses of some structs. Annotate a field as ``Array[Shard]``."""

    __slots__ = ()

    @classmethod
    def of(cls, structs: Iterable[S]) -> Array[S]:
        """An array that keeps its structs alive."""
        listed = list(structs)
        words = Words.of(each.address for each in listed)
        return cls(words.address, (words, listed))

    def __getitem__(self, index: int) -> S:
        return self.owner[1][index]  # type: ignore[index,no-any-return]


class Memo(Struct):
    """The results of cached functions. With ``size`` and ``count`` 0, it is empty."""

    slots: Words
    size: int
    count: int
    """A hash table of the entries' addresses, its length, and the number of entries."""
    start: int
    top: int
    end: int
    """The addresses of its memory, which is used up to ``top``."""
    is_full: int
    """After ``OUT_OF_ARENA``, whether it was this memory that ran out. Its owner resets it."""


class Context(Struct):
    """What an entry needs in order to read data, allocate or be cancelled. One for each thread."""

    inputs: Words
    """``Program.inputs``."""
    cancel: Words
    """A word that another thread makes nonzero, to end the call with ``CANCELLED``."""
    arena: int
    arena_end: int
    """The addresses of memory for one call's values. If it is too small: ``OUT_OF_ARENA``."""
    memo: Memo
    """For one program alone. It may be emptied between calls. With none, nothing is remembered."""


CANCELLED = -1
OUT_OF_ARENA = -2
FIRST_FAULT = -16
"""An entry that fails gives one of those two, or else this or less: see ``Program.fault``."""


@attrs.frozen
class RowType:
    """Names the one type of all the values that a program writes as rows, and reads back."""

    name: str
    is_compared: bool = True
    """Whether rows stand for their values in tests of equality. If not, any object will do."""
    is_read: bool = True
    """Whether values are read back. If not, equal numbers of different classes share a row."""
    drops_baggage: bool = False
    """Whether a field that decides nothing may be left out. Such rows are not compared."""
