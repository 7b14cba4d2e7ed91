"""Anytime search: ``feature_space`` search of the guides, ``beam`` search and A*, in ``turns``."""

from statesearch._engines.native.algorithms.anytime.feature_space import FEATURE_KERNELS
from statesearch._engines.native.algorithms.anytime.turns import NativeAnytime

__all__ = ["FEATURE_KERNELS", "NativeAnytime"]
