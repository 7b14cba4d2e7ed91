"""A graph for NetworkX. Importing this module loads that."""

from __future__ import annotations

from typing import Any

from networkx import MultiDiGraph

from statesearch._api.unpacked_graph import UnpackedGraph
from statesearch._core import Rules, SearchError
from statesearch._engines import Graph


def to_networkx(graph: Graph, rules: Rules, reason: str | None) -> MultiDiGraph:
    """A graph that was stopped for ``reason``, if it was."""
    unpacked, result = UnpackedGraph(graph, rules), MultiDiGraph()
    result.graph.update(complete=reason is None, reason=reason)
    nodes = unpacked.states if _can_be_nodes(unpacked.states) else unpacked.keys
    if any(node is None for node in nodes):
        raise SearchError(
            "NetworkX does not take None as a node, and that is one of the states. Use another "
            "value for it, or define a state_key() that does."
        )
    for number, node in enumerate(nodes):
        result.add_node(node, depth=unpacked.depths[number], goal=bool(graph.goals[number]))
        if nodes is unpacked.keys:
            result.nodes[node]["state"] = unpacked.states[number]
    for source, target, action, cost in unpacked.moves():
        result.add_edge(nodes[source], nodes[target], action=action, cost=cost)
    return result


def _can_be_nodes(states: list[Any]) -> bool:
    try:
        return len(set(states) - {None}) == len(states)
    except TypeError:
        return False
