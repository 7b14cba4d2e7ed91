"""Telling whether a problem is the one that a folder belongs to.

``code``, ``objects``
    What one function says, and what one object holds.
``fingerprint``
    Digests of everything that the rules can reach through those.
``snapshot``
    The fingerprint, the starts and a trial of the methods, and how two of them compare.

Stored folders hold the digests. A change to what goes into them needs a new ``snapshot.VERSION``.
"""

from statesearch._engines.disk.identity.snapshot import VERSION, Identity, ProblemSnapshot

__all__ = ["VERSION", "Identity", "ProblemSnapshot"]
