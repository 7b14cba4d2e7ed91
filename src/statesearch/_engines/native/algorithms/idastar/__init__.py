"""IDA*, which keeps a stack of rows for each thread, and no store.

``rounds`` shares out the work, a ``walker`` is one thread's part, ``children`` is its adapter, and
``transpositions`` has the states that it remembers.
"""

from statesearch._engines.native.algorithms.idastar.rounds import IDAStar

__all__ = ["IDAStar"]
