"""``engine="auto"``: start in Python, and move to machine code when that will pay.

A timer interrupts the Python search. If the machine code is ready, the native search runs from the
start, there and then, while Python's waits on the stack. So Python loses nothing if the native
search is refused on the way, or runs out of memory. If the code is not ready, the timer hands it to
LLVM's process, and Python goes on meanwhile.

``handover``
    The two searches, and which of them runs.
``searches``, ``layers``
    The handover as each kind of search.
``compilation``, ``history``
    When to take each step toward machine code, and what earlier searches have shown.
``room``
    Whether the compiler can have memory that Python may need.
``notice``
    Saying why a search stays in Python.
``supervisor``
    Giving up machine code that is too slow.
"""

from statesearch._engines.auto.handover import Candidates
from statesearch._engines.auto.history import TO_LOAD
from statesearch._engines.auto.layers import AutoLayers
from statesearch._engines.auto.notice import log_staying, say_why
from statesearch._engines.auto.searches import (
    AutoBestFirst,
    AutoEvaluation,
    AutoExploration,
    AutoLabelledSearch,
    AutoPathSearch,
    AutoSearch,
)

__all__ = [
    "TO_LOAD",
    "AutoBestFirst",
    "AutoEvaluation",
    "AutoExploration",
    "AutoLabelledSearch",
    "AutoLayers",
    "AutoPathSearch",
    "AutoSearch",
    "Candidates",
    "log_staying",
    "say_why",
]
