"""Drawing layer sizes. Importing this module loads matplotlib."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from statesearch._core.errors import counted_states

# Past this many, bars are thinner than a pixel and slow to draw.
_MOST_BARS = 300


def plot_sizes(sizes: Sequence[int], reason: str | None, ax: Axes | None) -> Axes:
    """Draw a census that was stopped for ``reason``, if it was."""
    if ax is None:
        _, ax = pyplot.subplots(layout="constrained")
    if len(sizes) <= _MOST_BARS:
        ax.bar(range(len(sizes)), sizes)
    else:
        ax.plot(sizes, drawstyle="steps-mid")
        ax.set_ylim(bottom=0)
    ending = "" if reason is None else f", stopped by {reason}"
    title = "No whole layer"
    if sizes:
        title = f"{counted_states(sum(sizes))}, to depth {len(sizes) - 1:,}"
    ax.set(xlabel="Depth", ylabel="States", title=title + ending)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axis.set_major_formatter("{x:,.0f}")
    return ax
