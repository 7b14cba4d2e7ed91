"""Each set of kernels that a search may load, for the build to translate beforehand."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from statesearch._compiler import SCANNER_KERNELS, prebuild
from statesearch._engines.native.algorithms import FEATURE_KERNELS, BestFirst, BreadthFirst
from statesearch._engines.native.batches import BATCH_KERNELS
from statesearch._engines.native.driver import Algorithm


def _of_algorithms(base: type[Algorithm]) -> Iterator[Any]:
    for cls in base.__subclasses__():
        yield from filter(None, [vars(cls).get("kernels")])
        yield from _of_algorithms(cls)


def prebuild_kernels(folder: Path) -> None:
    """Write a file for each set. With llvmlite, those of a plain call get their machine code.

    That of all the sets would add several seconds to an install.
    """
    usual = {BreadthFirst.kernels, BestFirst.kernels, SCANNER_KERNELS}
    for kernels in set[Any]((*_of_algorithms(Algorithm), BATCH_KERNELS, FEATURE_KERNELS, *usual)):
        prebuild(kernels, folder, with_code=kernels in usual)
