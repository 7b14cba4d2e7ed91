"""Each set of kernels that a search may load, for the build to translate beforehand."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from statesearch._compiler import SCANNER_KERNELS, prebuild
from statesearch._engines.native.algorithms import FEATURE_KERNELS
from statesearch._engines.native.batches import BATCH_KERNELS
from statesearch._engines.native.driver import Algorithm


def _of_algorithms(base: type[Algorithm]) -> Iterator[Any]:
    for cls in base.__subclasses__():
        yield from filter(None, [vars(cls).get("kernels")])
        yield from _of_algorithms(cls)


def prebuild_kernels(folder: Path) -> None:
    """Write a file for each set."""
    for kernels in set[Any](
        (*_of_algorithms(Algorithm), BATCH_KERNELS, FEATURE_KERNELS, SCANNER_KERNELS)
    ):
        prebuild(kernels, folder)
