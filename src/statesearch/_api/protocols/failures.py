"""Showing a run to the state at which the model raised an exception."""

from __future__ import annotations

from typing import Any

import attrs

from statesearch._api.path_search import run_path_search
from statesearch._api.protocols.properties import Properties, unmerged
from statesearch._api.protocols.safety import Safety
from statesearch._core import (
    CompileError,
    Engine,
    Predicate,
    Request,
    Rules,
    Solution,
    StateNote,
    Stopped,
    Watch,
    counted,
    rows_of,
)
from statesearch._engines import BREADTH_FIRST


def note_the_run(error: Exception, way: Solution[Any, Any]) -> None:
    """Add this run to the notes of the exception that came at its end."""
    title = f"A run of {counted(way.depth, 'step', 'steps')} leads to that state:"
    error.add_note("\n".join([title, *rows_of(way.states, way.actions)]))


def note_a_run(error: Exception, safety: Safety, request: Request, seconds: float) -> None:
    """Add a shortest run, if the exception names a state. That takes a search of its own."""
    if (note := StateNote.on(error)) is None or isinstance(error, CompileError):
        return
    engine: Engine = "python" if request.engine == "python" else "auto"
    watch = Watch(attrs.evolve(request.limits, timeout=max(seconds, 0) + 0.1))
    try:
        elsewhere = {"elsewhere": _is_not(safety.rules, note.state)}
        asked = Properties(elsewhere, constraint=safety.asked.constraint)
        rules = attrs.evolve(Safety(safety.rules, asked).as_goal(), expects_goal=True)
        way = run_path_search(BREADTH_FIRST, rules, [rules], watch, engine, request.threads)
    except Exception as second:
        if StateNote.on(second) is None:
            raise
        return  # It is the model's again, and the first is the one to show.
    if isinstance(way, Solution):
        note_the_run(error, way)
    elif isinstance(way, Stopped):
        error.add_note(f"The search for a run to that state was stopped by {way.reason}.")


def _is_not(rules: Rules, wanted: Any) -> Predicate:
    if (state_key := unmerged(rules).state_key) is None:
        return lambda state: state != wanted
    key = rules.checked_key(wanted)
    return lambda state: state_key(state) != key
