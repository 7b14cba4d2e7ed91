"""Following all that a problem's methods can read, to digests that any process would agree on.

The compiler's cache guards machine code with the reads that the compiler made. Code that does not
compile has no such list, so this walk makes every read that the code's text allows, through the
same ``READS``.

``uses``
    Which names some code mentions, and how much it can see through each.
``origins``
    Whose a function or a class is.
``contents``
    What one object holds.
``outside``
    What code can read that is in no object.
``plain``
    Text for numbers, strings and containers of them, in bulk.
``graph``
    Describing objects that refer to each other, in parts.
``members``
    Which attributes of classes and modules the code can reach.
``fingerprint``
    The walk from a problem through its code and data.

Stored files hold the digests. A change to what goes into them needs a new ``IDENTITY_VERSION``.
"""

from statesearch._inspect.walk.contents import private_names
from statesearch._inspect.walk.fingerprint import IDENTITY_VERSION, Fingerprint, take_fingerprint
from statesearch._inspect.walk.origins import LIBRARY
from statesearch._inspect.walk.plain import digest

__all__ = [
    "IDENTITY_VERSION",
    "LIBRARY",
    "Fingerprint",
    "digest",
    "private_names",
    "take_fingerprint",
]
