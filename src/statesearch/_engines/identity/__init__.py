"""Telling whether stored work, in a ``Disk`` folder or a saved table, is right for a problem.

There are three answers:

1. *Refuse it*, if some part of the problem has another digest. That names what changed.
2. *Trust it*, if it has a certificate for the problem. That needs a problem that can be seen whole,
   just as it was when the work was made or last checked, and whose sampled moves are the same.
3. Otherwise *check it in full*, by searching again.

So a mistake in the first costs a refusal, and only the second must be exact.

``identity``
    What is stored, and how its parts compare.
``certificate``
    The grounds for trust.
``recorder``
    Following a problem while its methods fill their memos.
"""

from statesearch._engines.identity.certificate import Certificate, Sampler
from statesearch._engines.identity.identity import IDENTITY_VERSION, Identity
from statesearch._engines.identity.recorder import FingerprintRecorder

__all__ = ["IDENTITY_VERSION", "Certificate", "FingerprintRecorder", "Identity", "Sampler"]
