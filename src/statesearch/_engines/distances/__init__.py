"""The result of ``distances``. It stands among the engines because compiled methods can use it.

``mapping``
    ``Distances`` itself.
``origin``
    The search that made a table, and finding paths once its parents are gone.
``saved``, ``file``, ``sections``
    Saving and loading: what is stored, the file's frame, and the keys and costs.
``observer``, ``recheck``
    Knowing whose table it is: from fingerprints, or else by another search.
"""

from statesearch._engines.distances.mapping import Distances, kept
from statesearch._engines.distances.observer import Observer
from statesearch._engines.distances.origin import Origin

__all__ = ["Distances", "Observer", "Origin", "kept"]
