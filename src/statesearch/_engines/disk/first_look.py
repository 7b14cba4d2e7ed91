"""A problem as a search first finds it: its starts, its fingerprint, and its first moves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

from statesearch._core import LimitReached, Rules, has_hook, passes_signal_errors
from statesearch._engines.disk.text import Classes, Text, classes_in, is_storable
from statesearch._inspect import digest, take_fingerprint

VERIFY = "the call verify()"
"""A part that only the problems of ``verify`` have."""

_STATES_TRIED = 8
_MOST_MOVES = 1000
_FEWEST_EXAMPLES = 8
_EXAMPLES_TEXT = 2**14
_TRIED = "what the methods give for the first few states"


class FirstLook:
    """What can be known of a problem before the search."""

    def __init__(self, rules: Rules, tick: Callable[[], None]) -> None:
        self._rules, self._tick = rules, tick
        self.text = Text(Classes(classes_in(self._ticking(rules.starts))))
        by_text = {self.text.exact(start): start for start in self._ticking(rules.starts)}
        self.start_texts = list(by_text)
        starts = {"the starts": [by_text[text] for text in sorted(by_text)]}
        self.take_fingerprint = partial(take_fingerprint, rules.problem, _methods(rules), starts)
        """Given a ``tick``, it looks at the problem again. It can be pickled with the problem."""
        began = perf_counter()
        self.fingerprint = self.take_fingerprint(tick)
        self.seconds = perf_counter() - began
        """About how long a fingerprint takes."""
        self.text.classes.know(filter(is_storable, self.fingerprint.classes))
        self.examples: list[Any] = []
        """Some states near the starts."""
        self.trials = {
            "the starts": digest(sorted(by_text)),
            "is_reversible()": str(rules.is_reversible()),
        }

    def _ticking(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self._tick()
            yield item

    def _key(self, state: Any) -> str:
        return self.text.key(self._rules.checked_key(state))

    @passes_signal_errors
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
                    self.trials[f"{_TRIED}: is_goal {name}"] = str(is_goal)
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
                self.trials[f"{_TRIED}: {rules.mover} {name}"] = digest(key for key, _ in children)
                enqueue(children)
            size = sum(len(key) for key, _ in children)
            step = min(size // _EXAMPLES_TEXT, len(children) // _FEWEST_EXAMPLES) + 1
            self.examples += [child for _, child in children[::step]]


def _methods(rules: Rules) -> dict[str, object]:
    problem = rules.problem
    hooks = (name for name in ("state_key", "search_successors") if has_hook(problem, name))
    names = "successors", "is_goal", *hooks
    methods: dict[str, object] = {f"the method {x}": getattr(problem, x, None) for x in names}
    return methods | dict([*rules.made_of, (VERIFY, True)] if rules.made_of else ())
