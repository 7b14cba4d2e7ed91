"""Having a problem build its tables, within a search's limits."""

from __future__ import annotations

from statesearch._core import LimitReached, Request, Stats, Stopped, Watch


def prepare(request: Request, watch: Watch) -> Stopped | None:
    """Call ``search_prepare``, if the problem has it. Gives the result if a limit ends that."""
    if (hook := request.rules.hook("search_prepare")) is None:
        return None
    if isinstance(request.engine, str):
        engine = "compiled" if request.engine == "compiled" else "python"
    else:
        engine = "disk"
        watch.take_max_memory()  # To a Disk it is the working size, and no reason to stop.
    nothing_yet = Stats(states=0, expanded=0, depth=0, seconds=0, engine=engine)
    try:
        hook(watch.checker(nothing_yet))
    except LimitReached as stop:
        watch.report(stats := watch.stats(nothing_yet))
        return Stopped(stop.reason, 0, stats)
    return None


def prepare_or_raise(request: Request, watch: Watch) -> None:
    """The same, for a call that has no result with which to say that it was stopped."""
    if prepare(request, watch) is not None:
        raise MemoryError("There is no memory left for what search_prepare() builds.")
