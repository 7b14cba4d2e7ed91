"""Saying why a search stays in Python: in its stats, in the log and, if it is long, to its user."""

from __future__ import annotations

import contextlib
import functools
import linecache
import logging
import re
import sys
from collections.abc import Hashable

from statesearch._core import Rules, Watch
from statesearch._engines.auto.history import history_of
from statesearch._engines.search import code_key
from statesearch._inspect import is_stable

_log = logging.getLogger("statesearch")

_NOTICE_SECONDS = 3.0
_NOTEBOOKS = "ipykernel", "google", "marimo"
"""The packages whose streams show in a notebook."""
_NO_ADVICE = re.compile(r',\s+or (use )?engine="python"|Use engine="python"\. ?')
"""The way out of a ``CompileError``, which this search has already taken."""


def log_staying(rules: Rules, reason: str) -> None:
    """Write to the log alone."""
    _log.info("%s is searched in Python. %s", type(rules.problem).__name__, reason)


def say_why(sides: list[Rules], watch: Watch, reason: str, after: float = 0) -> None:
    """Make this the search's blocker, from so many seconds on."""
    if 'File "' not in reason:
        reason = _place_of_moves(sides[0]) + reason
    name, reason = type(sides[0].problem).__name__, _NO_ADVICE.sub("", reason).strip()
    notice = functools.partial(_write_notice, code_key(sides), name, reason)
    watch.block(reason, after, _NOTICE_SECONDS, notice)


def _place_of_moves(rules: Rules) -> str:
    """That of the first of the problem's functions that is the user's."""
    given = (part for _, part in rules.made_of)
    for function in rules.value, rules.successors, *given, rules.step_cost, rules.heuristic:
        if (code := getattr(function, "__code__", None)) and not is_stable(function):
            text = linecache.getline(code.co_filename, line := code.co_firstlineno).strip()
            return f'File "{code.co_filename}", line {line}, in {code.co_name}\n    {text}\n'
    return ""


def _write_notice(code: Hashable, name: str, reason: str) -> None:
    stream, history = sys.stderr, history_of(code)
    with contextlib.suppress(AttributeError, OSError, ValueError):  # It may be gone, or closed.
        is_seen = type(stream).__module__.startswith(_NOTEBOOKS) or stream.isatty()
        if is_seen and not history.has_had_notice:
            history.has_had_notice = True
            text = (
                f"statesearch: {name} is searched in Python, and not in machine code.\n{reason}\n"
                'To do without this notice, pass engine="python".'
            )
            text = "".join(x if x.isprintable() or x == "\n" else ascii(x)[1:-1] for x in text)
            # This writes above any bar that is being drawn.
            bars = getattr(sys.modules.get("tqdm"), "tqdm", None)
            (bars.write if bars else print)(text, file=stream)
