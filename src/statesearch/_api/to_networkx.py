"""A graph for NetworkX. Importing this module loads that."""

from __future__ import annotations

from typing import Any

import networkx

from statesearch._api.unpacked_graph import UnpackedGraph
from statesearch._core import Rules, SearchError
from statesearch._engines import Graph

_WRITABLE = str, int, float, bool
# The text of a state is what NetworkX writes for it as a node.
_WRITTEN_AS = {"cost": float, "leads_to": str}


class Attributes(dict[str, Any]):
    """Those of a graph or an edge, in a form that NetworkX can write to a file.

    Its writers refuse ``None``, so such an attribute is left out, and still reads as ``None``.
    They also refuse a fraction or a tuple. Those stay exact, except in ``items()``, which is what
    the writers call.
    """

    def __missing__(self, name: str) -> None:
        if name not in ("action", "reason"):
            raise KeyError(name)

    def items(self) -> Any:
        written = {
            name: convert(self[name])
            for name, convert in _WRITTEN_AS.items()
            if name in self and type(self[name]) not in _WRITABLE
        }
        return (self | written).items()

    def copy(self) -> Attributes:
        return Attributes(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """The inherited one would pickle ``items()``."""
        return Attributes, (dict(self),)


class MultiDiGraph(networkx.MultiDiGraph):  # type: ignore[misc]
    """As a class, it passes ``Attributes`` on to its copies and subgraphs."""

    graph_attr_dict_factory = edge_attr_dict_factory = Attributes


def to_networkx(graph: Graph, rules: Rules, reason: str | None) -> MultiDiGraph:
    """A graph that was stopped for ``reason``, if it was."""
    unpacked = UnpackedGraph(graph, rules)
    result = MultiDiGraph(complete=reason is None, **_without_none(reason=reason))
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
    moves = list(unpacked.moves())
    # GEXF declares one type for all the costs, so they take the type of their sum.
    zero = sum(0 * move.cost for move in moves)
    for move in moves:
        cost = move.cost + zero
        weight = cost if isinstance(cost, int) else float(cost)
        attributes = _without_none(action=move.action, cost=cost, weight=weight)
        if unpacked.is_redirected(move):
            attributes["leads_to"] = move.child
        result.add_edge(nodes[move.source], nodes[move.target], **attributes)
    return result


def _without_none(**attributes: Any) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}


def _can_be_nodes(states: list[Any]) -> bool:
    try:
        return len(set(states) - {None}) == len(states)
    except TypeError:
        return False
