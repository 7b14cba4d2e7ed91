"""What a ``Distances`` keeps and saves. It needs neither NumPy nor the compiler.

``costs``, ``dense``
    Keys and their costs, in a dict or in an array.
``ranked``
    Choosing how keys index that array.
"""

from statesearch._engines.tables.costs import Costs, HashedCosts
from statesearch._engines.tables.dense import INT, DenseCosts, blank_cells, shape_of
from statesearch._engines.tables.ranked import (
    SAMPLES,
    ListedRows,
    Row,
    Rows,
    dense_costs,
    leaves_of,
)

__all__ = [
    "INT",
    "SAMPLES",
    "Costs",
    "DenseCosts",
    "HashedCosts",
    "ListedRows",
    "Row",
    "Rows",
    "blank_cells",
    "dense_costs",
    "leaves_of",
    "shape_of",
]
