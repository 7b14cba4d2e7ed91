"""Which strategy the arguments of ``solve`` ask for, or why they make no sense together."""

from __future__ import annotations

import math
import numbers
from typing import Any

from statesearch._api.path_search import AnyStrategy
from statesearch._core import Request, Rules, brief
from statesearch._engines import (
    ASTAR,
    BREADTH_FIRST,
    LONGEST_PATH,
    STRATEGIES,
    Disk,
    LayerStrategy,
    any_path,
    refuse_disk,
)


def choose_strategy(
    request: Request, name: str, weight: object, maximize: object
) -> tuple[AnyStrategy, Rules]:
    """The strategy, and the rules with the hooks that it uses."""
    if name not in ("auto", *STRATEGIES):
        names = ", ".join(f'"{each}"' for each in ("auto", *STRATEGIES))
        raise ValueError(f"strategy must be one of {names}, not {brief(name)}.")
    if maximize not in (True, False):
        raise ValueError(f"maximize must be True or False, not {brief(maximize)}.")
    strategy, asker = ASTAR if name == "auto" else STRATEGIES[name], f'strategy="{name}"'
    rules = request.rules.with_hooks(*strategy.hooks)
    if maximize:
        _check_maximize(request, name, weight)
        refuse_disk(request.engine, "maximize=True")
        return LONGEST_PATH if strategy is ASTAR else strategy, rules.maximizing()
    if "step_cost" not in strategy.hooks:
        rules.refuse_costs(asker, 'Use strategy="astar" for the cheapest solution.')
    if request.limits.max_depth < math.inf:
        rules.refuse_costs("max_depth", "Use max_cost.")
    if name == "greedy":
        rules.require("heuristic", asker)
    if name == "auto":
        hooks = [hook for hook in strategy.hooks if getattr(rules, hook)]
        strategy = strategy if hooks else BREADTH_FIRST
        asker = f"A*, which a problem with {''.join(hooks[:1])}() gets,"
    if weight is not None and (times := _read_weight(weight, name)) > 1 and rules.heuristic:
        strategy = any_path("astar", ASTAR.hooks, (1.0, times))
    if not isinstance(strategy, LayerStrategy) and isinstance(request.engine, Disk):
        instead = "" if rules.step_cost else 'On Disk, pass strategy="bfs".'
        refuse_disk(request.engine, asker, instead)
    return strategy, rules


def _read_weight(weight: Any, name: str) -> float:
    is_number = isinstance(weight, numbers.Real) and not isinstance(weight, bool)
    if not (is_number and 1 <= weight < 1e300):
        raise ValueError(
            f"weight must be a finite number, 1 or more, not {brief(weight)}. To go by the "
            'estimate alone, pass strategy="greedy".'
        )
    if name not in ("auto", "astar"):
        raise ValueError(f'weight is for A*, and not for strategy="{name}".')
    return float(weight)


def _check_maximize(request: Request, name: str, weight: object) -> None:
    if name not in ("auto", "astar", "anytime"):
        raise ValueError(
            f'maximize=True works with strategy="auto", "astar" or "anytime", and not "{name}".'
        )
    if weight is not None:
        raise ValueError(
            'weight does not go with maximize=True. For an early answer, pass strategy="anytime".'
        )
    if request.limits.reach < math.inf:
        raise ValueError(
            f"{request.limits.out_of_reach().reason} does not go with maximize=True, for it would "
            "cap the answer. Count what is limited in the state, or pass max_states or timeout."
        )
