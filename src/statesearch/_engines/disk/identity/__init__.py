"""Telling whether a problem is the one that a folder belongs to.

``identity``
    The digests that a label holds, and how two sets of them compare.
``snapshot``
    Making them: the fingerprint, the starts and a trial of the methods.
``version_1``
    The earlier kind of fingerprint.
"""

from statesearch._engines.disk.identity.identity import Identity
from statesearch._engines.disk.identity.snapshot import ProblemSnapshot

__all__ = ["Identity", "ProblemSnapshot"]
