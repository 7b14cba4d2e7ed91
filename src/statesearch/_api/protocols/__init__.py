"""What ``verify`` and ``simulate`` check, as the rules of searches that the engines already run.

The closures here are compiled as the user's methods are, along with the predicates that they call.

``properties``, with ``combining``
    What the caller asks, checked.
``safety``
    What a state or a move can break, as a goal.
``survey``, with ``labelling``
    One search whose moves are labelled with all that the other properties need to know.
``liveness``
    A fair run in that search's graph that breaks ``eventually`` or ``leads_to``.
``failures``
    The run to the state at which the model raised an exception.
"""

from statesearch._api.protocols.combining import negated
from statesearch._api.protocols.failures import note_a_run, note_the_run
from statesearch._api.protocols.properties import Properties, unmerged
from statesearch._api.protocols.safety import BrokenStep, Safety
from statesearch._api.protocols.survey import BOUNDS, Result, Survey

__all__ = [
    "BOUNDS",
    "BrokenStep",
    "Properties",
    "Result",
    "Safety",
    "Survey",
    "negated",
    "note_a_run",
    "note_the_run",
    "unmerged",
]
