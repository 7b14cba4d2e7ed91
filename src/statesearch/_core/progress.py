"""Turning the ``progress`` argument into something to report to."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from statesearch._core.errors import brief, missing_extra
from statesearch._core.memory import resident_memory
from statesearch._core.results import Stats
from statesearch._core.threads import without_forks

Report = Callable[[Stats], object]


def _describe(stats: Stats) -> str:
    if (best := stats.best_cost) is None:
        return f"depth {stats.depth}"
    if not stats.depth:
        return f"best {float(best):.10g}"
    return f"cost {min(stats.depth, int(best))} to {float(best):.10g}"


@contextmanager
def reporter(progress: bool | Report | None) -> Iterator[Report | None]:
    """The function to give stats to during a search, or ``None`` if nobody is watching."""
    if callable(progress):
        yield progress
    elif progress is False or progress is None:
        yield None
    elif progress is True:
        try:
            with without_forks, warnings.catch_warnings():
                # A notebook without ipywidgets gets the text bar, which needs no apology.
                warnings.filterwarnings("ignore", "IProgress not found")
                from tqdm.auto import tqdm
        except ImportError as error:
            raise missing_extra("progress", "progress=True") from error

        with tqdm(unit=" states", unit_scale=True) as bar:

            def show(stats: Stats) -> None:
                bar.set_description_str(_describe(stats), refresh=False)
                memory = f"{resident_memory() / 2**20:,.0f} MiB"
                bar.set_postfix_str(f"{stats.engine}, {memory}", refresh=False)
                bar.update(stats.states - bar.n)

            yield show
    else:
        raise ValueError(
            f"progress must be True, False or a function that takes Stats, not {brief(progress)}."
        )
