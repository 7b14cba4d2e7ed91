"""Getting an exception from a signal handler to the caller.

Python raises it wherever the main thread happens to be. The compiler would take it for a refusal,
and the import system takes a ``TimeoutError`` for a missing file. So while such code runs, the
exception travels inside one that no ``except Exception`` catches.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal.getsignal` takes ten times as long.
import functools
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_SIGNALS = range(1, _signal.NSIG)


class _Unwinding(BaseException):
    pass


class _Relay:
    """Stands in for the program's handlers, and keeps the first exception that one raises."""

    def __init__(self, handlers: dict[int, Any]) -> None:
        self.handlers, self.is_active = handlers, True
        self.error: BaseException | None = None

    def __call__(self, number: int, frame: FrameType | None) -> None:
        try:
            self.handlers[number](number, frame)
        except BaseException as error:
            if self.is_active:
                self.error = self.error or error
                if isinstance(error, Exception):
                    raise _Unwinding from None
            raise


def _own_handlers() -> dict[int, Any]:
    """Those that the program has set, if they would run on this thread."""
    if threading.current_thread() is not threading.main_thread():
        return {}
    return {
        number: handler
        for number, handler in zip(_SIGNALS, map(_signal.getsignal, _SIGNALS), strict=True)
        if callable(handler)
        and handler is not _signal.default_int_handler
        and not (isinstance(handler, _Relay) and handler.is_active)
    }


def passes_signal_errors(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function end with any exception that a signal handler raises while it runs.

    It is not for the Python engine, where a problem's method may catch its own alarm's exception.
    """

    @functools.wraps(function)
    def relaying(*arguments: P.args, **keywords: P.kwargs) -> T:
        if not (handlers := _own_handlers()):
            return function(*arguments, **keywords)
        relay = _Relay(handlers)
        try:
            for number in handlers:
                _signal.signal(number, relay)
            result = function(*arguments, **keywords)
        except (Exception, _Unwinding):
            if relay.error is None:
                raise
        finally:
            relay.is_active = False
            for number, handler in handlers.items():
                if _signal.getsignal(number) is relay:
                    _signal.signal(number, handler)
        if relay.error is not None:  # Even a finalizer cannot have swallowed it.
            raise relay.error
        return result

    return relaying
