"""The native engine: searches whose kernels and whose problem's methods are machine code.

``problem``, with ``adapters``, ``keys``, ``sets``, ``costs``, ``labels`` and ``monitor``
    Compiling a problem's methods, to work on rows of integers.
``expansion``, with ``chunk`` and ``memos``
    States in, and their successors' codes out, on every core.
``exits``, with ``errands``
    Side exits: the calls that Python makes in mid-search.
``store``, with ``storage``
    The state store: how states are encoded and repacked, and where their codes are kept.
``driver``, with ``cross_check``, ``specializing`` and ``history``
    Running an algorithm within the limits, comparing it with Python, and improving its code.
``frontier``, with ``lookahead``, ``relaxation``, ``dominance`` and ``ties``
    Going a state at a time, in Python's order, while other threads expand the next ones.
``algorithms``, ``tables``
    The searches, and what those of ``distances`` leave.
``batches``, ``sorting``
    For the disk engine.

Machine code never decides what a failed check means. Python runs the same method on the same state,
and that gives its result, the user's exception, a longer shape, or a ``CompileError``.
"""

from statesearch._engines.native.algorithms import (
    AllCheapestPaths,
    AllShortestPaths,
    AnyPath,
    BestFirst,
    Bidirectional,
    IDAStar,
    LongestPath,
    NativeAnytime,
    NativeBreadthFirst,
    NativeEvaluation,
    NativeExploration,
    NativeLabelledSearch,
    NativeLayers,
    NativeWalks,
    open_exhaustive,
)
from statesearch._engines.native.batches import BatchExpander, Found, Stream
from statesearch._engines.native.driver import NativeSearch
from statesearch._engines.native.monitor import Background, NotReady
from statesearch._engines.native.prebuilding import prebuild_kernels
from statesearch._engines.native.problem import Disagreement
from statesearch._engines.native.status import GuardFailure, restarting
from statesearch._engines.native.tables import dense_lookup, sparse_lookup

__all__ = [
    "AllCheapestPaths",
    "AllShortestPaths",
    "AnyPath",
    "Background",
    "BatchExpander",
    "BestFirst",
    "Bidirectional",
    "Disagreement",
    "Found",
    "GuardFailure",
    "IDAStar",
    "LongestPath",
    "NativeAnytime",
    "NativeBreadthFirst",
    "NativeEvaluation",
    "NativeExploration",
    "NativeLabelledSearch",
    "NativeLayers",
    "NativeSearch",
    "NativeWalks",
    "NotReady",
    "Stream",
    "dense_lookup",
    "open_exhaustive",
    "prebuild_kernels",
    "restarting",
    "sparse_lookup",
]
