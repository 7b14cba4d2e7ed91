"""Refusing a generator that changes a state after yielding it.

Python keeps the very list or object, and so sees the change. A row is a copy, which would not.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from statesearch._compiler.frontend.effects import Effects, all_sites
from statesearch._compiler.frontend.inference import TypeInference
from statesearch._compiler.ir import Fault, Function, Reason, reachable
from statesearch._compiler.primitives import rows

_CHANGED = Reason(
    "a state that may be changed after it is yielded", "Yield a copy of it, or a tuple."
)


def changes_after_yield(entries: Sequence[Function], inference: TypeInference) -> Iterator[Fault]:
    """Each ``yield`` of what is kept as a row, if its generator can still change that."""
    kept = rows.kept_sites(inference.shared)
    for function in reachable(entries) if kept else ():
        if function.is_library or not function.is_generator:
            continue
        live = {start: types for _, start, types in inference.instances[function].lowered()}
        for end in (block.terminator for block in function.blocks()):
            if end.kind != "yield":
                continue
            resumed = end.edges[0].target
            held = set().union(*map(all_sites, live.get(resumed, {}).values()))
            if shared := kept & held & all_sites(end.operands[0].type):
                later = Effects(inference).of_blocks(Function("", (), entry=resumed).blocks())
                if any(each.site in shared and not each.is_read for each in later):
                    yield Fault(_CHANGED, str(end.place or ""))
