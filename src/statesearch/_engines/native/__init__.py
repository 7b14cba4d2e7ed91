"""The native engine: searches whose kernels and whose problem's methods are machine code.

``adapters``, ``problem``, ``sets``
    Compiling a problem's methods, to work on rows of integers, with or without bit masks.
``chunk``
    Expansion: gathering successors and encoding them.
``store``, ``storage``
    The state store: how states are encoded and repacked, and where their codes are kept.
``runner``, ``cross_check``
    Running a search on other threads, and comparing it with Python.
``breadth_first``, ``best_first``, ``bidirectional``, ``all_shortest``, ``all_cheapest``
    The algorithms. All but the first share ``frontier`` and ``path_search``.
``layer_steps``, ``layer_kernels``, ``density``, ``specializing``
    For breadth-first search: its batches, and when it ranks its keys and specializes its code.
``anytime``, ``beam``, ``dominance``, ``pareto_front``
    Beam search beside A*, and the fronts by which a frontier drops dominated states.
``costs``, ``ties``
    Costs as words, and what a frontier keeps so that sums of floats tie.
``exhaustive``, ``cost_table``, ``packed_rows``, ``dense_lookup``, ``sparse_lookup``
    For ``distances``: its searches, what they leave, and how tables are filled and read.
``explore``, ``edges``
    The whole graph, and searching it backward.
``idastar``, ``walker``, ``children``, ``transpositions``
    IDA*, one thread's part in it, its adapter, and the states that it remembers.
``batches``, ``sorting``
    For the disk engine.

Machine code never decides what a failed check means. Python runs the same method on the same state,
and that gives the user's exception, a longer shape, or a ``CompileError``.
"""

from statesearch._engines.native.all_cheapest import AllCheapestPaths
from statesearch._engines.native.all_shortest import AllShortestPaths
from statesearch._engines.native.anytime import NativeAnytime
from statesearch._engines.native.batches import BatchExpander, Found, Stream
from statesearch._engines.native.best_first import BestFirst
from statesearch._engines.native.bidirectional import Bidirectional
from statesearch._engines.native.breadth_first import NativeBreadthFirst, NativeLayers
from statesearch._engines.native.dense_lookup import dense_lookup
from statesearch._engines.native.driver import NativeSearch
from statesearch._engines.native.exhaustive import open_exhaustive
from statesearch._engines.native.explore import NativeExploration
from statesearch._engines.native.idastar import IDAStar
from statesearch._engines.native.monitor import Background, NotReady
from statesearch._engines.native.problem import Disagreement
from statesearch._engines.native.sparse_lookup import sparse_lookup
from statesearch._engines.native.status import GuardFailure, restarting

__all__ = [
    "AllCheapestPaths",
    "AllShortestPaths",
    "Background",
    "BatchExpander",
    "BestFirst",
    "Bidirectional",
    "Disagreement",
    "Found",
    "GuardFailure",
    "IDAStar",
    "NativeAnytime",
    "NativeBreadthFirst",
    "NativeExploration",
    "NativeLayers",
    "NativeSearch",
    "NotReady",
    "Stream",
    "dense_lookup",
    "open_exhaustive",
    "restarting",
    "sparse_lookup",
]
