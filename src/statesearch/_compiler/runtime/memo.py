"""Remembering the results of ``functools.cache``.

The cached functions of the data share the context's :class:`Memo`, which holds copies. One that
compiled code makes has a memo of its own, in the arena. An *entry* is a mark, a key and a result,
side by side. A *mark* is the key's hash, with the number of a *route* in its low bits: a route is
one function, called with one pattern of positional and keyword arguments, and with the same
functions among them.

Nothing is stored until the function has returned, so a fault in it leaves the memo as it was.
"""

from __future__ import annotations

from typing import Any

from statesearch._compiler.memory import Memo, Words
from statesearch._compiler.operations import allocate, fail, only_compiled, shift_right
from statesearch._compiler.runtime.intrinsics import fresh, rare, same, view

__unchecked__ = True

_FIRST_SIZE = 64


def context_memo() -> Memo:
    """``Context.memo``."""
    only_compiled()


def arena() -> tuple[int, int]:
    """The top and the end of the memory that values are allocated in."""
    only_compiled()


def set_arena(top: int, end: int) -> None:
    """Allocate in this memory from now on."""
    only_compiled()


def mark_of(route: Any, key: Any) -> int:
    only_compiled()


def boxed(value: Any) -> Words:
    """The address of a copy of the value's own words."""
    only_compiled()


def key_in(entry: Words, like: Any) -> Any:
    only_compiled()


def result_in(entry: Words, key: Any, route: Any) -> Any:
    only_compiled()


def as_result(route: Any, value: Any) -> Any:
    """The value, in the one type that all the route's results have."""
    only_compiled()


def read_only(value: Any) -> Any:
    """The value in the form that data has, for Python would give the very same object again."""
    only_compiled()


def relocated(value: Any) -> Any:
    """A copy of a read-only value, with all that it points to newly allocated."""
    only_compiled()


def is_cheap(function: Any) -> bool:
    """Whether running this function, which the asker calls, costs about as much as a lookup."""
    only_compiled()


def may_change(value: Any) -> bool:
    """Whether it holds a list, an object or a variable other than the name of a nested function."""
    only_compiled()


@fresh
def read_only_items(items: Any) -> Any:
    return view([read_only(item) for item in items])


def new_memo() -> Memo:
    memo = Memo.at(allocate(Memo.offset("start")).address)
    clear(memo)
    return memo


def clear(memo: Memo) -> None:
    memo.size = memo.count = 0


def _find(memo: Memo, mark: int, key: Any) -> Words:
    """The entry, or else the address 0."""
    slot, mask = shift_right(mark, 32), memo.size - 1
    while mask > 0 and (entry := Words.at(memo.slots[slot & mask])):
        if entry[0] == mark and same(key_in(entry, key), key):
            return entry
        slot += 1
    return Words.at(0)


def _enter(slots: Words, size: int, entry: int) -> None:
    slot = shift_right(Words.at(entry)[0], 32)
    while slots[slot & size - 1]:
        slot += 1
    slots[slot & size - 1] = entry


@rare
def _add(memo: Memo, entry: Words) -> None:
    """If memory runs out, the memo is as it was."""
    if 2 * memo.count >= memo.size:
        size = max(4 * memo.size, _FIRST_SIZE)
        slots = allocate(size)
        for slot in range(size):
            slots[slot] = 0
        for slot in range(memo.size):
            if old := memo.slots[slot]:
                _enter(slots, size, old)
        memo.slots, memo.size = slots, size
    _enter(memo.slots, memo.size, entry.address)
    memo.count += 1


def run(function: Any, arguments: Any, keywords: Any) -> Any:
    """Call a cached function of the data, and remember nothing."""
    return read_only(function(*arguments, **keywords))


def is_in_data(table: Any) -> bool:
    """Whether this is a dict that has just been read from the data."""
    only_compiled()


def kept_in(table: Any, key: Any, compute: Any, by_get: bool, *are_in_key: bool) -> Any:
    """What such a dict has for a key, or else ``compute()``, which is remembered.

    If it is asked ``by_get``, a value of ``None`` counts as missing.
    For each variable that ``compute`` uses, it is told whether the key decides its value.
    """
    only_compiled()


def recall_unless_held(table: Any, key: Any, route: Any, own_key: Any, compute: Any) -> Any:
    return table[key] if key in table else _recall_computed(route, own_key, compute)


def recall_unless_got(table: Any, key: Any, route: Any, own_key: Any, compute: Any) -> Any:
    found = table.get(key)
    return _recall_computed(route, own_key, compute) if found is None else found


def _recall_computed(route: Any, key: Any, compute: Any, *arguments: Any, **keywords: Any) -> Any:
    return recall(route, key, compute, arguments, keywords)


def recall(route: Any, key: Any, function: Any, arguments: Any, keywords: Any) -> Any:
    """The same, through the memo. It can change nothing, so it may as well be run again."""
    if is_cheap(run) or not (memo := context_memo()):
        return as_result(route, run(function, arguments, keywords))
    mark = mark_of(route, key)
    entry = _find(memo, mark, key) or _remember(route, mark, key, function, arguments, keywords)
    return result_in(entry, key, route)


@rare
def _remember(
    route: Any, mark: int, key: Any, function: Any, arguments: Any, keywords: Any
) -> Words:
    """This frees what the function built. Were it inlined, LLVM could mix up that memory's uses."""
    memo, (top, end) = context_memo(), arena()
    result = as_result(route, run(function, arguments, keywords))
    memo.is_full = 1
    set_arena(memo.top, memo.end)
    _add(memo, entry := boxed(relocated((mark, key, result))))
    memo.top, memo.is_full = arena()[0], 0
    set_arena(top, end)
    return entry


def recall_made(
    route: Any, key: Any, function: Any, memo: Memo, most: Any, arguments: Any, keywords: Any
) -> Any:
    """Call one that compiled code made. It may have effects, so it runs just when Python's does."""
    mark = mark_of(route, key)
    if entry := _find(memo, mark, key):
        return result_in(entry, key, route)
    result = as_result(route, function(*arguments, **keywords))
    if most is not None and may_change((function, result)) and memo.count >= most:
        fail("a nested function that shares a list or a variable, and outgrows its cache's maxsize")
    _add(memo, boxed((mark, key, result)))
    return result
