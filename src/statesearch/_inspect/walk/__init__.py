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
``losses``
    What that leaves out, and what matters in a counter or a log.
``purity``
    The installed code that reads nothing of its own. All other is *unseen*.
``sets``
    When the order of a set can show.
``plain``
    Text for numbers, strings and containers of them, in bulk.
``graph``
    Describing objects that refer to each other, in parts.
``members``
    Which attributes of classes and modules the code can reach.
``parts``
    The walk from a problem through its code and data.
``fingerprint``
    What it found: which parts matter, and what it could not see.
``snapshot``
    A quick test that none of that has been touched since.

Stored files hold the digests of the parts. A change to those needs a new identity version.
"""

from statesearch._inspect.walk.fingerprint import Fingerprint, take_fingerprint
from statesearch._inspect.walk.origins import (
    is_installed_file,
    is_stable,
    is_standard_file,
    package,
)
from statesearch._inspect.walk.plain import digest
from statesearch._inspect.walk.purity import is_pure, is_pure_package
from statesearch._inspect.walk.snapshot import HeapSnapshot

__all__ = [
    "Fingerprint",
    "HeapSnapshot",
    "digest",
    "is_installed_file",
    "is_pure",
    "is_pure_package",
    "is_stable",
    "is_standard_file",
    "package",
    "take_fingerprint",
]
