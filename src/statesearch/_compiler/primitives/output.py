"""Printing, logging and warning, which only Python may do.

Each is an instruction that ends the call with a fault. The code after it is compiled all the same,
so a branch that prints costs nothing until it is taken, and is known to change none of the data.
A log call that its logger has turned off does nothing at all.
"""

from __future__ import annotations

import logging
import pprint
import sys
import warnings
from functools import partial

from statesearch._compiler.backend import Code
from statesearch._compiler.ir import NONE, Failure, Known, Reason, Refusal, Value, raising
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, constant_of, instruction, known
from statesearch._compiler.primitives.table import expands

_USE_PROGRESS = "To watch a search, pass progress."
_LOGS = Reason(
    "side effects: a log call that is turned on", f"Raise the logger's level. {_USE_PROGRESS}"
)
_LEVELS = {
    **{name: getattr(logging, name.upper()) for name in ("debug", "info", "warning", "error")},
    **{"exception": logging.ERROR, "critical": logging.CRITICAL},
}

PRINTERS = print, pprint.pprint, warnings.warn


@instruction
def writes_output(code: Code, reason: Reason) -> None:
    code.fail_unless("false", reason)


def _print(name: str, b: Builder, /, *_: Value, **__: Value) -> Value:
    return b.apply(writes_output, NONE, reason=Reason(f"side effects: {name}()", _USE_PROGRESS))


def _read(b: Builder, owner: Value, how: str, name: str) -> Value:
    if isinstance(owner.type, Known) and id(owner.type.value) not in b.environment.objects.numbers:
        raise Refusal("a logger that the problem does not hold")  # No trace would guard the read.
    return b.read_of(owner, how, name)


def _is_enabled(b: Builder, logger: Value, level: Value) -> Value:
    level = b.pinned(level)
    if not (isinstance(level.type, Known) and type(level.type.value) is int):
        raise Refusal("a log level that varies", "Name the level.")
    return _read(b, logger, "logs at", str(level.type.value))


def _write_if(b: Builder, is_enabled: Value) -> Value:
    write = partial(b.apply, writes_output, NONE, reason=_LOGS)
    return b.choose(is_enabled, write, partial(known, None))


def _log(b: Builder, logger: Value, level: Value, /, *_: Value, **__: Value) -> Value:
    return _write_if(b, _is_enabled(b, logger, level))


def _log_at(level: int, b: Builder, logger: Value, /, *_: Value, **__: Value) -> Value:
    return _log(b, logger, known(level))


def _log_to_root(name: str, b: Builder, /, *_: Value, **__: Value) -> Value:
    return _write_if(b, _read(b, known(getattr(logging, name)), "root acts at", str(_LEVELS[name])))


@expands(logging.getLogger)
@expands(logging.getLogger, p.constant)
def _logger(b: Builder, name: Value | None = None) -> Value:
    if not isinstance(text := name and constant_of(name), str | None):
        raise Refusal("the name of a logger that is not a string")
    return _read(b, known(logging.getLogger), "logger", text or "")


@expands(sys.exit, ...)
def _exit(_: Builder, status: Value | None = None, /) -> Value:
    raise Failure(raising(SystemExit, "an exception that the method raises"))


for _printer in PRINTERS:
    expands(_printer, ...)(partial(_print, _printer.__name__))
for _class in logging.Logger, logging.LoggerAdapter:
    expands(_class.isEnabledFor, p.anything, None)(_is_enabled)
    expands(_class.log, p.anything, None, None, ...)(_log)
    for _name, _level in _LEVELS.items():
        expands(getattr(_class, _name), p.anything, None, ...)(partial(_log_at, _level))
for _name in _LEVELS:
    expands(getattr(logging, _name), None, ...)(partial(_log_to_root, _name))
