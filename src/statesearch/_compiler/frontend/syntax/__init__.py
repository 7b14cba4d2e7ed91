"""From a function's syntax tree to a control-flow graph with no types."""

from statesearch._compiler.frontend.syntax.graph import (
    COLLECTING,
    Arguments,
    Block,
    Graph,
    Operand,
    Signature,
    Step,
)
from statesearch._compiler.frontend.syntax.statements import graph_of

__all__ = [
    "COLLECTING",
    "Arguments",
    "Block",
    "Graph",
    "Operand",
    "Signature",
    "Step",
    "graph_of",
]
