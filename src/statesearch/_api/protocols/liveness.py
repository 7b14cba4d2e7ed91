"""A fair run that breaks a promise: finding it in a graph, and making it again of real states."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import attrs

from statesearch._api.protocols.labelling import END, INSIDE, Bits, Describe, Label
from statesearch._api.protocols.properties import Properties
from statesearch._api.protocols.safety import unsteady
from statesearch._core import Counterexample, Rules, Stats, Watch, one_line, spelt
from statesearch._engines import Graph, LabelledSearch
from statesearch._graphs import Lasso, LassoFinder, Meaning

_MOST_ROUNDS = 256

Step = tuple[Any, Label | None]
"""A state with the key to go to, and the label of the move, if that matters."""


class Promise(NamedTuple):
    """That one fact follows another. Each is a bit of ``Label.facts``."""

    name: str
    given: int
    """It is 0 for ``eventually``, which is promised at the start."""
    kept: int

    def meaning_of(self, label: Label) -> Meaning:
        is_owed = not label.facts & self.kept
        return Meaning(
            is_owed and label.kind in (INSIDE, END),
            is_owed and label.facts & self.given == self.given,
            label.weak_fairness,
            label.strong_fairness,
        )


@attrs.define
class _Run:
    states: list[Any]
    actions: list[Any] = attrs.Factory(list)
    loop_start: int | None = None


@attrs.frozen
class Liveness:
    """The rules have all the real moves, and the search's own starts and keys."""

    _rules: Rules
    _facts_of: Bits
    _describe: Describe
    _asked: Properties

    def check(
        self,
        promises: Sequence[Promise],
        labels: Sequence[Label],
        search: LabelledSearch,
        watch: Watch,
        stats: Stats,
    ) -> Counterexample[Any, Any] | None:
        """A run within the search's graph that breaks the first promise to have one."""
        if not promises:
            return None
        graph, check = search.graph(), watch.checker(stats)
        for promise in promises if graph.expanded else ():
            roots = len(graph) if promise.given else graph.ends[0]
            meanings = list(map(promise.meaning_of, labels))
            if lasso := LassoFinder(search, graph, meanings, roots, check).find():
                way = search.path_to(lasso.trigger)
                run = self._run_along(way, lasso, graph, labels, check)
                return Counterexample(
                    promise.name,
                    tuple(run.states),
                    tuple(run.actions),
                    run.loop_start,
                    watch.stats(stats, len(run.actions)),
                    "leads_to" if promise.given else "eventually",
                    len(way) - 1,
                    self._why_fair(run, check),
                )
        return None

    def _run_along(
        self,
        way: list[Any],
        lasso: Lasso,
        graph: Graph,
        labels: Sequence[Label],
        check: Callable[[], None],
    ) -> _Run:
        """With ``state_key``, one round may end in a mirror image of the state that it began in.

        So the run goes round until a round ends as one began. If none does, the same key has to do.
        """

        def steps(edges: list[int]) -> list[Step]:
            states = graph.states.at(graph.targets[edge] for edge in edges)
            return list(zip(states, (labels[graph.labels[edge]] for edge in edges), strict=True))

        rules, loop, key = self._rules, steps(lasso.loop), self._rules.key(way[0])
        run = _Run([next(start for start in rules.starts if rules.key(start) == key)])
        self._follow(run, [*((state, None) for state in way[1:]), *steps(lasso.stem)], check)
        first, label = len(run.actions), labels[graph.labels[lasso.loop[0]]]
        if label.kind == END:
            if self._moves(state := run.states[-1]) or self._facts_of(state) != label.facts:
                raise unsteady(state)
            return run
        for _ in range(_MOST_ROUNDS):
            self._follow(run, loop, check)
            for place in range(first, len(run.actions), len(loop)):
                if rules.state_key is None or _is_same(run.states[place], run.states[-1]):
                    return attrs.evolve(run, loop_start=place)
        return _Run(run.states[: first + len(loop) + 1], run.actions[: first + len(loop)], first)

    def _moves(self, state: Any) -> list[tuple[Any, Any, Label]]:
        with self._rules.explaining(state):
            facts, moves = self._facts_of(state), self._rules.successors(state)
            return [(x, child, Label(*self._describe(facts, x, child))) for x, child in moves]

    def _follow(self, run: _Run, steps: list[Step], check: Callable[[], None]) -> None:
        key_of = self._rules.key
        for target, wanted in steps:
            check()
            key = key_of(target)
            for action, child, label in self._moves(run.states[-1]):
                is_alike = label.kind == INSIDE and (not wanted or label.is_as_fair_as(wanted))
                if is_alike and key_of(child) == key:
                    run.actions.append(action)
                    run.states.append(child)
                    break
            else:
                raise unsteady(run.states[-1])

    def _why_fair(self, run: _Run, check: Callable[[], None]) -> str:
        """A line for each group that is enabled somewhere on the loop."""
        if run.loop_start is None or not self._asked.is_fair:
            return ""
        lines, steps = [], range(run.loop_start + 1, len(run.states))
        for argument in "weak_fairness", "strong_fairness":
            if (group_of := getattr(self._asked, argument)) is None:
                continue
            taken = {group_of(run.actions[step - 1]): step for step in reversed(steps)}
            enabled: dict[int, dict[Hashable, None]] = {}
            for step in steps:
                check()
                moves = self._moves(run.states[step])
                enabled[step] = dict.fromkeys(getattr(label, argument) for _, _, label in moves)
            for group in dict.fromkeys(
                x for each in enabled.values() for x in each if x is not None
            ):
                without = (step for step in steps if group not in enabled[step])
                if group in taken:
                    lines.append(f"Group {spelt(group)} moves in step {taken[group]}.")
                elif argument == "weak_fairness" and (step := next(without, 0)):
                    lines.append(f"Group {spelt(group)} cannot move after step {step}.")
                else:
                    raise unsteady(run.states[-1])
        lines = [f"\n  {one_line(line)}" for line in dict.fromkeys(lines)]
        return "That is fair:" + "".join(lines) if lines else "That is fair: no group can move."


def _is_same(state: object, other: object) -> bool:
    try:
        return state is other or bool(state == other)
    except ValueError:  # Arrays have no one answer, and are known by their keys.
        return True
