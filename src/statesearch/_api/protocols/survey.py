"""One search that serves every property: it ends at a breach of safety, and labels its moves."""

from __future__ import annotations

import functools
import logging
import operator
from collections import Counter
from contextlib import closing
from types import GeneratorType
from typing import Any

import attrs

from statesearch._api.protocols.combining import bits_of
from statesearch._api.protocols.labelling import (
    END,
    Label,
    describer,
    key_with,
    labelled,
    no_group,
)
from statesearch._api.protocols.liveness import Liveness, Promise
from statesearch._api.protocols.safety import Safety, ask
from statesearch._core import (
    Counterexample,
    Engine,
    Labels,
    LimitReached,
    ProblemError,
    Stopped,
    Verified,
    Watch,
    brief,
)
from statesearch._engines import LABELLED, LabelledSearch, open_in_memory, replay

Result = Verified | Counterexample[Any, Any] | Stopped

BOUNDS = "max_depth", "max_cost", "max_states"
"""The limits that end one search, and leave the time and the memory for more work."""
_ALL_REACHED = "reachable"
_FALSE_IS_A_GROUP = (
    "A function for fairness gave False, which is a group like any other, so those actions were "
    "taken to be fair too. Give None for an action that may be put off for ever."
)


class Survey:
    """With one ``eventually`` and nothing else to check, it goes no further where that holds."""

    def __init__(self, safety: Safety) -> None:
        self._safety, asked = safety, safety.asked
        tests, self._promises = [*asked.eventually.values()], list[Promise]()
        for place, name in enumerate(asked.eventually):
            self._promises.append(Promise(name, 0, 1 << place))
        for name, pair in asked.leads_to.items():
            self._promises.append(Promise(name, 1 << len(tests), 2 << len(tests)))
            tests += pair
        self._needs_all = bool(asked.has_safety or asked.leads_to) or asked.coverage is not None
        facts_of, reached = bits_of(tests), bits_of([*asked.reachable.values()])
        groupings = asked.weak_fairness, asked.strong_fairness, asked.coverage
        weak, strong, coverage = (no_group if each is None else each for each in groupings)
        describe = describer(safety.admits(), weak, strong, coverage, reached)
        self._plain = rules = safety.as_goal()
        if rules.state_key is not None and tests:
            self._plain = rules = attrs.evolve(rules, state_key=key_with(facts_of, rules.state_key))
        last = len(tests) == 1 and not (self._needs_all or asked.reachable)
        moves = labelled(safety.rules.successors, facts_of, describe, int(last))
        self._labels = Labels(self._on_new, keeps_edges=bool(tests))
        self._rules = attrs.evolve(rules, successors=moves).with_labels(self._labels)
        self._liveness = Liveness(
            attrs.evolve(rules, successors=safety.rules.successors), facts_of, describe, asked
        )
        at_starts = (ask(rules, reached, start) for start in safety.rules.starts)
        self._unreached = (1 << len(asked.reachable)) - 1
        self._unreached &= ~functools.reduce(operator.or_, at_starts, 0)

    def _on_new(self, parts: tuple[Any, ...]) -> None:
        for argument, part in zip(Label._fields, parts, strict=True):
            try:
                if isinstance(part, GeneratorType):
                    raise TypeError("a generator is equal to no other")
                hash(part)
            except TypeError as error:
                raise ProblemError(
                    f"{argument} gave {brief(part)} for an action. It must give something hashable "
                    f"({error}), such as a number, a string or a tuple."
                ) from None
        self._unreached &= ~Label(*parts).reached
        if not (self._unreached or self._needs_all or self._promises):
            raise LimitReached(_ALL_REACHED)

    def run(self, watch: Watch, engine: Engine, threads: int) -> Result:
        """A counterexample comes first: to safety, to liveness, and then to ``reachable``."""
        with closing(open_in_memory(LABELLED, [self._rules], watch, engine, threads)) as search:
            try:
                return self._judge(search, watch)
            except LimitReached as stop:
                if stop.reason == _ALL_REACHED:
                    return Verified(watch.stats(search))
                bound = 0 if self._promises or self._unreached else search.lower_bound
                return Stopped(stop.reason, bound, watch.stats(search))

    def _judge(self, search: LabelledSearch, watch: Watch) -> Result:
        reason = ""
        try:
            path = search.run()
        except LimitReached as stop:
            if (reason := stop.reason) not in BOUNDS or not self._promises:
                raise
            path = None
        stats, bound = watch.stats(search), search.lower_bound
        if path is not None:
            way = replay(self._plain, path, stats, watch.check_after_grace(stats))
            stats = watch.stats(stats, way.depth)
            return self._safety.counterexample(attrs.evolve(way, stats=stats))
        labels = [Label(*parts) for parts in self._labels.numbers]
        coverage = Counter[Any]()
        if self._safety.asked.coverage is not None and not reason:
            for number, count in sorted(search.count_labels().items()):
                if count and labels[number].kind != END:
                    coverage[labels[number].coverage] += count
        if (
            found := self._liveness.check(self._promises, labels, search, watch, stats)
        ) is not None:
            return found
        stats = watch.stats(stats)
        if reason:
            return Stopped(reason, 0 if self._unreached else max(bound - 1, 0), stats)
        for place, name in enumerate(self._safety.asked.reachable):
            if self._unreached >> place & 1:
                return Counterexample(name, (), (), None, stats, "reachable")
        if any(x.weak_fairness is False or x.strong_fairness is False for x in labels):
            logging.getLogger("statesearch").warning(_FALSE_IS_A_GROUP)
        return Verified(stats, coverage)
