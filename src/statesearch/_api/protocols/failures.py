"""Showing a run to the state at which the model raised an exception."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice
from typing import Any

import attrs

from statesearch._api.path_search import run_path_search
from statesearch._api.protocols.combining import bits_of
from statesearch._api.protocols.merging import compares_by_value
from statesearch._api.protocols.properties import Properties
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

_MOVES_TRIED = 100_000


def note_the_run(error: Exception, safety: Safety, way: Solution[Any, Any]) -> None:
    """Add this run to the notes of the exception that came at its end, or a move further on."""
    states, actions, end = way.states, way.actions, "that state"
    if (move := _move_that_raises(error, safety, states[-1])) is not None:
        states, actions = (*states, move[1]), (*actions, move[0])
        end = "the state after that one, where a predicate raised this"
    title = f"A run of {counted(len(actions), 'step', 'steps')} leads to {end}:"
    error.add_note("\n".join([title, *rows_of(states, actions)]))


def _move_that_raises(error: Exception, safety: Safety, state: Any) -> tuple[Any, Any] | None:
    """Some predicates are asked of a state while the one before it is expanded."""
    tests = [safety.admits(), *safety.asked.reachable.values()]

    def raises(state: Any) -> bool:
        try:
            bits_of(tests)(state)
        except Exception as again:
            return repr(again) == repr(error)
        return False

    with suppress(Exception):
        moves = islice(safety.rules.successors(state), _MOVES_TRIED)
        return None if raises(state) else next((x for x in moves if raises(x[1])), None)
    return None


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
        note_the_run(error, safety, way)
    elif isinstance(way, Stopped):
        error.add_note(f"The search for a run to that state was stopped by {way.reason}.")


def _is_not(rules: Rules, wanted: Any) -> Predicate:
    if (state_key := rules.state_key) is None:
        return lambda state: state != wanted
    key = rules.checked_key(wanted)
    if compares_by_value(rules):
        return lambda state: state != wanted or state_key(state) != key
    return lambda state: state_key(state) != key
