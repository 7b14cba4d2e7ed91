"""What ``verify`` and ``simulate`` check, as the rules of searches that the engines already run.

The closures here are compiled as the user's methods are, along with the predicates that they call.

``properties``, with ``combining``
    What the caller asks, checked.
``plan``
    The searches that it takes.
``merging``
    Keys that keep symmetric states apart.
``safety``
    What a state or a move can break, as a goal.
``survey``, with ``labelling``
    One search whose moves are labelled with all that the other properties need to know.
``liveness``
    A fair run in that search's graph that breaks ``eventually`` or ``leads_to``.
``failures``
    The run to the state at which the model raised an exception.
"""

from statesearch._api.protocols.failures import note_a_run, note_the_run
from statesearch._api.protocols.merging import for_fairness, unmerged
from statesearch._api.protocols.plan import Plan
from statesearch._api.protocols.properties import Properties
from statesearch._api.protocols.safety import BrokenStep, Safety

__all__ = [
    "BrokenStep",
    "Plan",
    "Properties",
    "Safety",
    "for_fairness",
    "note_a_run",
    "note_the_run",
    "unmerged",
]
