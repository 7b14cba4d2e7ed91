"""What makes a problem the same problem: its fingerprint, its starts, and its first moves."""

from __future__ import annotations

import logging
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from time import perf_counter
from types import FrameType
from typing import Any

import attrs

from statesearch._core import LimitReached, Rules, has_hook
from statesearch._engines.disk.identity import version_1
from statesearch._engines.disk.identity.identity import ABSENT, Identity
from statesearch._engines.disk.text import Classes, Text, classes_in, is_storable
from statesearch._inspect import (
    IDENTITY_VERSION,
    Fingerprint,
    digest,
    take_fingerprint,
)

_log = logging.getLogger("statesearch")

_STATES_TRIED = 8
_MOST_MOVES = 1000
_FEWEST_EXAMPLES = 8
_EXAMPLES_TEXT = 2**14
_TRIED = "what the methods give for the first few states"
_VERIFY = "the call verify()"


class ProblemSnapshot:
    """A problem as a search first finds it, beside the identity that its folder has, if any."""

    def __init__(self, rules: Rules, stored: Identity | None, tick: Callable[[], None]) -> None:
        self._rules, self._stored, self._tick = rules, stored, tick
        self.text = Text(Classes(classes_in(self._ticking(rules.starts))))
        by_text = {self.text.exact(start): start for start in self._ticking(rules.starts)}
        self.start_texts = list(by_text)
        self._starts = [by_text[text] for text in sorted(by_text)]
        is_old = stored is not None and stored.version == 1
        self._old_parts = version_1.Fingerprint(rules.problem).parts if is_old else None
        self.has_caches = stored is not None and not is_old and bool(stored.varying)
        """Whether the methods are known to change some part."""
        began = perf_counter()
        self.fingerprint = self._take_fingerprint(tick)
        self.seconds = perf_counter() - began
        """About how long :meth:`left_changed` takes."""
        self.text.classes.know(filter(is_storable, self.fingerprint.classes))
        self.examples: list[Any] = []
        """Some states near the starts."""
        self._trials = {
            "the starts": digest(sorted(by_text)),
            "is_reversible()": str(rules.is_reversible()),
        }

    def _ticking(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self._tick()
            yield item

    def _take_fingerprint(self, tick: Callable[[], None]) -> Fingerprint:
        problem = self._rules.problem
        hooks = (name for name in ("state_key", "search_successors") if has_hook(problem, name))
        methods = {
            f"the method {name}": getattr(problem, name, None)
            for name in ("successors", "is_goal", *hooks)
        }
        if made_of := self._rules.made_of:
            methods |= [*made_of, (_VERIFY, True)]
        return take_fingerprint(problem, methods, {"the starts": self._starts}, tick)

    def left_changed(self) -> dict[str, str]:
        """The digests of the parts that have changed since the search began."""
        first, now = self.fingerprint.parts, self._take_fingerprint(lambda: None).parts
        return {x: now.get(x, ABSENT) for x in sorted({*first, *now}) if first.get(x) != now.get(x)}

    def differences(self) -> list[str]:
        """The names of whatever shows that the problem is not the folder's own."""
        if (stored := self._stored) is None:
            return []
        if (_VERIFY in stored.parts) != (_VERIFY in self.fingerprint.parts):
            return ["the call (verify() shares a folder with no other)"]
        if self._old_parts is not None:
            after = version_1.Fingerprint(self._rules.problem).parts
            changed = version_1.changed_parts(stored.parts, stored.varying, self._old_parts, after)
        else:
            changed = stored.changed_parts(self.fingerprint.parts, self.fingerprint.tallies)
            changed = [
                f"{name} (the methods change it, but not to this)"
                if name in stored.varying
                else name
                for name in changed
            ]
        return list(dict.fromkeys(changed + stored.failed_trials(self._trials)))

    def identity(self) -> Identity:
        """What the label is to hold, if there are no differences."""
        stored = self._stored
        trials = self._trials | (stored.trials if stored else {})
        if stored is not None and stored.version == IDENTITY_VERSION:
            return attrs.evolve(stored, trials=trials)
        if stored is not None:
            _log.info("The folder has identity version 1, which misses some changes to a problem.")
        return Identity(IDENTITY_VERSION, self.fingerprint.parts, {}, trials)

    def warn_of_unseen_parts(self) -> None:
        """Say where a change to the problem would go unnoticed."""
        if unseen := self.fingerprint.unseen:
            warnings.warn(
                f"Disk cannot see into {'; or '.join(unseen)}. If the rules come from there and "
                "they change, the folder will give the old problem's answer: use a new one. To be "
                "safe, read such data into a field before the search.",
                stacklevel=_callers_level(),
            )

    def _key(self, state: Any) -> str:
        return self.text.key(self._rules.checked_key(state))

    def try_methods(self) -> None:
        """Try a few states, in the order of their keys' texts, which every process shares."""
        rules, queue = self._rules, dict[str, Any]()

        def enqueue(states: list[tuple[str, Any]]) -> None:
            for key, state in states:
                if len(queue) < _STATES_TRIED:
                    queue.setdefault(key, state)

        starts = {self._key(start): start for start in self._ticking(rules.starts)}
        enqueue([(key, starts[key]) for key in sorted(starts)[:_STATES_TRIED]])
        for index in range(_STATES_TRIED):
            if index == len(queue):
                return
            key, state = list(queue.items())[index]
            name = digest([key])
            try:
                if rules.is_goal is not None:
                    is_goal = bool(rules.is_goal(state))
                    self._trials[f"{_TRIED}: is_goal {name}"] = str(is_goal)
                    if is_goal:
                        return
                moves = self._ticking(islice(rules.successors(state), _MOST_MOVES))
                children = [(self._key(child), child) for _, child in moves]
            except LimitReached:
                raise
            except Exception:  # The search will report it, if it gets that far.
                return
            if len(children) < _MOST_MOVES:  # Otherwise they are a sample, perhaps from a set.
                children.sort(key=lambda pair: pair[0])
                self._trials[f"{_TRIED}: {rules.mover} {name}"] = digest(key for key, _ in children)
                enqueue(children)
            size = sum(len(key) for key, _ in children)
            step = min(size // _EXAMPLES_TEXT, len(children) // _FEWEST_EXAMPLES) + 1
            self.examples += [child for _, child in children[::step]]


def _callers_level() -> int:
    """The ``stacklevel`` of the user's call, for a warning from the function that asks."""
    frames = enumerate(traceback.walk_stack(sys._getframe(1)), 1)
    return next((level for level, (frame, _) in frames if not _is_ours(frame)), 1)


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("statesearch.")
