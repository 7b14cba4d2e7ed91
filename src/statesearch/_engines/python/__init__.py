"""The searches in plain Python: the reference for the other engines."""

from statesearch._engines.python.base import explain
from statesearch._engines.python.best_first import PythonBestFirst
from statesearch._engines.python.bidirectional import PythonMeeting, PythonWeightedMeeting
from statesearch._engines.python.deepening import PythonDeepening
from statesearch._engines.python.layered import PythonSearch
from statesearch._engines.python.routes import PythonRoutes

__all__ = [
    "PythonBestFirst",
    "PythonDeepening",
    "PythonMeeting",
    "PythonRoutes",
    "PythonSearch",
    "PythonWeightedMeeting",
    "explain",
]
