"""Calls into CPython, of the functions in ``callees``.

A call is marshalled before the GIL is taken, and its result is taken apart after that is released.
Nothing in between can fault, so neither the GIL nor a reference is ever left behind. The marshalled
call is also the key under which each thread remembers the marshalled result.
"""

from __future__ import annotations

import functools
from typing import Any

from statesearch._compiler.callees import RAISED, Api
from statesearch._compiler.memory import Bytes, Words
from statesearch._compiler.operations import (
    LANES,
    allocate,
    limit,
    only_compiled,
    publish,
    published,
)
from statesearch._compiler.runtime.intrinsics import rare
from statesearch._compiler.runtime.marshalling import VERSION, as_tuple, cursor_at, start_of
from statesearch._compiler.runtime.memo import arena
from statesearch._compiler.runtime.strings import only_spells

__unchecked__ = True

_MOST_SPINS = 20_000
_FAILED = -1


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """What one of ``callees.RESULTS`` gives. An exception that is not ``RAISED`` is a limit."""
    only_compiled()


@only_spells
def spelt_by(function: Any, /, *arguments: Any) -> Any:
    """A call that gives a string and is sure not to raise, so it is dropped if that is not read."""
    return call(function, *arguments)


def linked_api() -> Api:
    only_compiled()


def result_of(request: tuple[int, ...]) -> Words:
    """A cursor at the result of a marshalled call."""
    tag = start_of(reply := _reply_to(request))[0]
    for number, error in enumerate(RAISED):
        if tag == number:
            raise error
    return cursor_at(reply)


@functools.cache
def _reply_to(request: tuple[int, ...]) -> tuple[int, ...]:
    """The marshalled result, or a byte with the place of an exception in ``RAISED``."""
    error = allocate(3)
    top, end = arena()
    size = _exchange(request, Bytes.at(top), end - top - 8 * LANES, error)
    if size == _FAILED:
        limit("a call into CPython that raises an exception, or that may never end")
    count = size + 7 >> 3
    # The reply is already there, unless it is too long, and then this faults.
    return as_tuple(allocate(count), count)


@rare
def _exchange(request: tuple[int, ...], reply: Bytes, room: int, error: Words) -> int:
    """Gives the size of the reply, which is written if there is room."""
    api, size = linked_api(), _FAILED
    _wait_for_turn(api)
    state = api.PyGILState_Ensure()
    if marshalled := _marshalled_result(api, request):
        size, source = api.PyBytes_Size(marshalled), Bytes.at(api.PyBytes_AsString(marshalled))
        for index in range(size if size <= room else 0):
            reply[index] = source[index]
        api.Py_DecRef(marshalled)
    elif (raised := _hand_over(api, error)) != _FAILED and room > 0:
        reply[0], size = raised, 1
    api.PyGILState_Release(state)
    api.is_busy[0] = 0
    return size


def _wait_for_turn(api: Api) -> None:
    """A thread that finds the GIL taken sleeps, and waking it takes as long as many calls."""
    for _ in range(_MOST_SPINS):
        if not published(api.is_busy) and not publish(api.is_busy, 1):
            return


def _marshalled_result(api: Api, request: tuple[int, ...]) -> int:
    """A new reference, or else 0 with an exception set."""
    parts = api.PyMarshal_ReadObjectFromString(start_of(request), 8 * len(request))
    if not parts:
        return 0
    function = api.PyTuple_GetItem(
        api.functions, api.PyLong_AsSsize_t(api.PyTuple_GetItem(parts, 0))
    )
    result = api.PyObject_Call(
        function, api.PyTuple_GetItem(parts, 1), api.PyTuple_GetItem(parts, 2)
    )
    marshalled = api.PyMarshal_WriteObjectToString(result, VERSION) if result else 0
    api.Py_DecRef(result)
    api.Py_DecRef(parts)
    return marshalled


def _hand_over(api: Api, error: Words) -> int:
    """Give the exception to ``on_error``, and then any that a signal's handler raises in that."""
    for attempt in range(2):
        api.PyErr_Fetch(error, error + 1, error + 2)
        api.PyErr_NormalizeException(error, error + 1, error + 2)
        if error[2]:
            api.PyException_SetTraceback(error[1], error[2])
        result = api.PyObject_CallOneArg(api.on_error, error[1])
        for index in range(3):
            api.Py_DecRef(error[index])
        if result:
            raised = api.PyLong_AsSsize_t(result)
            api.Py_DecRef(result)
            return _FAILED if attempt else raised
    api.PyErr_Clear()
    return _FAILED
