"""The result of ``distances``. It stands among the engines because compiled methods can use it.

``mapping``
    ``Distances`` itself.
``origin``
    The search that made a table, and finding paths once its parents are gone.
``saved``, ``file``, ``sections``, ``identity``
    Saving and loading: what is stored, the file's frame, the keys and costs, and whose they are.
"""

from statesearch._engines.distances.identity import Witness
from statesearch._engines.distances.mapping import Distances, kept
from statesearch._engines.distances.origin import Origin

__all__ = ["Distances", "Origin", "Witness", "kept"]
