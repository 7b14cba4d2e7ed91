"""What a search leaves for ``distances``, and how compiled methods read each kind of table."""

from statesearch._engines.native.tables.dense_lookup import dense_lookup
from statesearch._engines.native.tables.packed_rows import TABLE_KERNELS, RankableTable
from statesearch._engines.native.tables.sparse_lookup import sparse_lookup

__all__ = ["TABLE_KERNELS", "RankableTable", "dense_lookup", "sparse_lookup"]
