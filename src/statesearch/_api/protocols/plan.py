"""Which searches a call of ``verify`` takes, and its result from theirs."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from statesearch._api.path_search import run_path_search
from statesearch._api.protocols.combining import negated
from statesearch._api.protocols.properties import Properties
from statesearch._api.protocols.safety import Safety
from statesearch._api.protocols.survey import BOUNDS, Result, Survey
from statesearch._core import Counterexample, Request, Stopped, Unsolvable, Verified, Watch
from statesearch._engines import BREADTH_FIRST, Disk, for_search

_WITHOUT_STEPS, _FIRST_REACHABLE = 1, 2
"""The numbers of the further searches. They name folders, so they are part of the disk format."""


@attrs.define
class Plan:
    """The searches of one call, which are as few as its properties allow."""

    _safety: Safety
    _request: Request
    _watch: Watch

    def run(self) -> Result:
        """The first counterexample, or else a stop. The widest search gives the counts."""
        asked, results = self._safety.asked, list[Verified | Stopped]()
        for result in self._results():
            if isinstance(result, Counterexample):
                return result
            results.append(result)
            if isinstance(result, Stopped) and result.reason not in BOUNDS:
                break
        counts = [each.stats for each in results[: 1 if asked.has_safety else None]]
        stats = self._watch.stats(max(counts, key=lambda x: x.states))
        if stops := [each for each in results if isinstance(each, Stopped)]:
            bound = min(stop.lower_bound for stop in stops)
            is_cut_short = stops[-1].reason not in BOUNDS and (asked.eventually or asked.reachable)
            return Stopped(stops[-1].reason, 0 if is_cut_short else bound, stats)
        return attrs.evolve(results[0], stats=stats)

    def _results(self) -> Iterator[Result]:
        asked = self._safety.asked
        if isinstance(self._request.engine, Disk):
            yield from self._search_for(asked) if asked.has_safety else ()
            yield from map(self._reach, asked.reachable)
            return
        # Unless the whole graph is needed anyway, an `eventually` needs only a part of its own.
        shared = asked if asked.leads_to else attrs.evolve(asked, eventually={})
        if shared.has_safety or shared.needs_labels:
            yield from self._search_for(shared)
        for name, holds in ({} if asked.leads_to else asked.eventually).items():
            yield from self._search_for(
                Properties(
                    eventually={name: holds},
                    constraint=asked.constraint,
                    weak_fairness=asked.weak_fairness,
                    strong_fairness=asked.strong_fairness,
                )
            )

    def _search_for(self, asked: Properties) -> Iterator[Result]:
        result, limits = self._search(asked), self._request.limits
        length = len(result.actions) if isinstance(result, Counterexample) else 0
        if asked.steps and length == limits.most_moves + 1:
            # A step just beyond the limit may have hidden what lies within it.
            within = self._search(attrs.evolve(asked, steps={}), _WITHOUT_STEPS)
            if not isinstance(within, Counterexample):
                yield Stopped(limits.out_of_reach().reason, length, result.stats)
            result = within
        yield result

    def _search(self, asked: Properties, number: int = 0) -> Result:
        """On disk, the number says which folder it has."""
        request, rules = self._request, self._safety.rules
        parts = *rules.made_of, *[("the number of the search", number)] * bool(number)
        safety = Safety(attrs.evolve(rules, made_of=parts), asked)
        engine = for_search(request.engine, number)
        if asked.needs_labels and isinstance(engine, str):
            return Survey(safety).run(self._watch, engine, request.threads)
        rules = safety.as_goal()
        engine = engine if rules.starts else "python"
        found = run_path_search(BREADTH_FIRST, rules, [rules], self._watch, engine, request.threads)
        if isinstance(found, Unsolvable):
            return Verified(found.stats)
        return found if isinstance(found, Stopped) else safety.counterexample(found)

    def _reach(self, name: str) -> Result:
        """A search of its own, in which the predicate's opposite is an invariant."""
        asked = self._safety.asked
        opposite = {name: negated(asked.reachable[name])}
        number = _FIRST_REACHABLE + sorted(asked.reachable).index(name)
        result = self._search(Properties(opposite, constraint=asked.constraint), number)
        if isinstance(result, Verified):
            return Counterexample(name, (), (), None, result.stats, "reachable")
        if isinstance(result, Stopped):
            return attrs.evolve(result, lower_bound=0)
        return Verified(result.stats)
