"""What checking an invariant adds to counting the states."""

from __future__ import annotations

from measure import compare, timed
from problems import Hanoi

from statesearch import census, verify


def verifying() -> None:
    hanoi = Hanoi(11)
    invariants = {"two bits a disc": lambda state: state < 4**hanoi.discs}

    def verified(depth: int | None = None) -> tuple[bool, int]:
        result = verify(hanoi, invariants=invariants, engine="compiled", max_depth=depth)
        return bool(result), result.stats.states

    def counted(depth: int | None = None) -> tuple[bool, int]:
        count = census(hanoi, engine="compiled", max_depth=depth)
        return count.complete, count.total

    for compile_it in verified, counted:
        compile_it(2)
    label = "Hanoi, 11 discs: verify, one invariant / census"
    compare(label, timed(verified), timed(counted), 7, goal="1.5 or less")
