"""When a search takes code that is made for just its rows, its packing and its ranking.

Such code takes LLVM a second or so, on a core that the search could use. It is then cached.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import ParamSpec, cast

from statesearch._compiler import Struct, constants_of
from statesearch._core import Watch
from statesearch._engines.native.problem import CompiledProblem, Kernels

P = ParamSpec("P")

PATIENCE = 1.0
"""The seconds that searches of some code take before LLVM is asked."""
_LONGEST_WAIT = 0.05
_MOST_LEAVES = 128
"""Loops over wider rows are long enough to gain nothing, and LLVM takes seconds over them."""
# The search goes on growing while LLVM works, and LLVM ends the process if memory runs out.
_SPARE_BYTES = 2**30
_LOADING_BYTES = 2**24


class Specializer:
    """The best machine code that there is so far, for one store or one set of walkers."""

    def __init__(self, problem: CompiledProblem, watch: Watch, patience: float = 0) -> None:
        self._problem, self._watch, self._patience = problem, watch, patience or PATIENCE
        self._seconds = 0.0
        self.forget()

    def forget(self) -> None:
        """Go back to the general code, since a fixed field is about to change."""
        self.methods, self._kernels = (
            self._problem.program.functions,
            self._problem.kernels.functions,
        )
        self.is_done, self._next_look = False, self._seconds + self._patience / 100

    def __getitem__(self, kernel: Callable[P, int]) -> Callable[P, int]:
        return cast(Callable[P, int], self._kernels[kernel.__name__])

    def name_at(self, address: int) -> str:
        """That of the method whose code, general or not, has this address."""
        known = chain(self.methods.items(), self._problem.program.functions.items())
        return next(name for name, each in known if each.address == address)

    def spend(
        self, seconds: float, hot: Kernels, *structs: Struct, is_settled: bool = True
    ) -> None:
        """Count time in these kernels, and take or ask for their code if that is due.

        They use no fixed fields but those of these structs. It never waits for LLVM.
        """
        problem, history = self._problem, self._problem.history
        self._seconds += seconds
        history.general_seconds += seconds * (not self.is_done)
        if self.is_done or self._seconds < self._next_look:
            return
        self._next_look = self._seconds + min(self._seconds / 2, _LONGEST_WAIT)
        if problem.states.shape.width > _MOST_LEAVES or not self._watch.has_room(_LOADING_BYTES):
            return
        is_due = min(history.general_seconds, 10 * self._seconds) >= self._patience
        if may_make := is_settled and is_due and self._watch.has_room(_SPARE_BYTES):
            history.general_seconds = 0
        constants, names = constants_of(*structs), [kernel.__name__ for kernel in hot]
        methods = problem.program.specialized(problem.hot_methods, constants, may_make=may_make)
        kernels = problem.kernels.specialized(names, constants, may_make=may_make)
        self.methods = {**self.methods, **(methods or {})}
        self._kernels = {**self._kernels, **(kernels or {})}
        self.is_done = bool(methods and kernels)
