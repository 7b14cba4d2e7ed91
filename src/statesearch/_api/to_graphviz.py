"""Drawing a graph, with a row for each depth. Importing this module loads graphviz."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import graphviz

from statesearch._api.unpacked_graph import Move, UnpackedGraph
from statesearch._core import Rules, counted_states, has_hook, one_line, picture_of
from statesearch._engines import Graph, is_tie

_INK, _FAINT, _BLUE, _GREEN, _RED = "#1f2933", "#9aa5b1", "#1c5fb8", "#1b7f4b", "#b3423a"
# Each mark differs in its outline too, for readers and printers without colour.
_START = {"color": _BLUE, "fillcolor": "#dceafc", "penwidth": "2.5"}
_GOAL = {"color": _GREEN, "fillcolor": "#d9f3e3", "peripheries": "2"}
_DEAD_END = {"color": _RED, "fillcolor": "#fbe3e0", "style": "filled"}
_UNEXPLORED = {"style": "rounded,filled,dashed"}
_BEST = {"color": _GREEN, "fontcolor": _GREEN, "penwidth": "2.2", "weight": "4"}
_BACKWARD = {"color": _FAINT, "fontcolor": "#7b8794"}
_REDIRECTED = {"arrowhead": "empty"}
_LONGEST_LINE = 1000  # Far longer ones overflow the scanner of dot.


def to_graphviz(
    graph: Graph, rules: Rules, reason: str | None, to_goal: tuple[bytes, Sequence[float]] | None
) -> graphviz.Digraph:
    """A graph that was stopped for ``reason``, or else is whole and has ``Graph.to_goal``."""
    unpacked = UnpackedGraph(graph, rules)
    moves, depths = list(unpacked.moves()), unpacked.depths
    reaches, least = to_goal or (b"\1" * len(graph), [])
    best = _best_moves(graph, moves, reaches, least) if to_goal else set()
    redirected = list(map(unpacked.is_redirected, moves))
    legend = {
        "Blue: start.": len(graph),
        "Double outline: goal.": 1 in graph.goals,
        "Red: dead end.": 0 in reaches,
        "Green arrows: best solutions.": best,
        "Hollow tip: to a state with the same key.": any(redirected),
        "Dashed: moves not explored.": graph.expanded < len(graph),
    }
    picture = _blank(_caption(graph, reason, [text for text, used in legend.items() if used]))
    for first, end in pairwise([0, *graph.ends]):
        row = graphviz.Digraph(graph_attr={"rank": "same" if first else "min"})
        for number in range(first, end):
            label = _label(_text(rules, unpacked.states[number]))
            row.node(str(number), label, **_look(graph, number, is_dead_end=not reaches[number]))
        picture.subgraph(row)
    for place, (source, target, action, cost, _) in enumerate(moves):
        look = _BEST if place in best else {} if depths[target] > depths[source] else _BACKWARD
        look = look | _REDIRECTED if redirected[place] else look
        words = [] if action is None else [str(action)]
        words += [f"({cost:g})" if isinstance(cost, float) else f"({cost})"] * bool(rules.step_cost)
        # dot fails or crashes on labels within a row. It places an xlabel after the layout.
        kind = "xlabel" if depths[target] == depths[source] and target != source else "label"
        picture.edge(str(source), str(target), **{kind: _label(" ".join(words)) or None}, **look)
    return picture


def to_svg(picture: graphviz.Digraph) -> str | None:
    """The picture as SVG, unless ``dot`` is missing or fails."""
    try:
        return str(picture.pipe(format="svg", encoding="utf-8", quiet=True))
    except (graphviz.ExecutableNotFound, graphviz.CalledProcessError, OSError):
        return None


def _blank(caption: str) -> graphviz.Digraph:
    picture = graphviz.Digraph()
    picture.graph_attr.update(label=caption, fontname="Helvetica", fontsize="11", fontcolor=_INK)
    picture.graph_attr.update(nodesep="0.35", ranksep="0.45", pad="0.2")
    picture.node_attr.update(shape="box", style="rounded,filled", color=_INK, fillcolor="white")
    picture.node_attr.update(fontname="Courier", fontsize="12", fontcolor=_INK)
    picture.node_attr.update(width="0.4", height="0.3", margin="0.1,0.06")
    picture.edge_attr.update(color="#52606d", arrowsize="0.7")
    picture.edge_attr.update(fontname="Helvetica", fontsize="10", fontcolor=_INK)
    return picture


def _look(graph: Graph, number: int, *, is_dead_end: bool) -> dict[str, str]:
    look = (_GOAL if graph.goals[number] else _DEAD_END if is_dead_end else {}).copy()
    if number >= graph.expanded:
        look |= _UNEXPLORED
    return _START | look | {"color": _BLUE} if number < graph.ends[0] else look


def _caption(graph: Graph, reason: str | None, legend: list[str]) -> str:
    ending = "" if reason is None else f", stopped by {reason}"
    return f"\\n{counted_states(len(graph))}{ending}\\n{'  '.join(legend)}"


def _best_moves(
    graph: Graph, moves: list[Move], reaches: bytes, least: Sequence[float]
) -> set[int]:
    """The places of the moves that lie on best solutions."""
    starts = [start for start in range(graph.ends[0]) if reaches[start]]
    cheapest = min((least[start] for start in starts), default=0)
    waiting = [start for start in starts if is_tie(least[start], cheapest, len(graph))]
    seen, best = set(waiting), set()
    for state in waiting:
        for place in () if graph.goals[state] else range(*graph.offsets[state : state + 2]):
            target, cost = moves[place].target, moves[place].cost
            is_onward = target != state and reaches[target]
            if is_onward and is_tie(cost + least[target], least[state], len(graph)):
                best.add(place)
                if target not in seen:
                    seen.add(target)
                    waiting.append(target)
    return best


def _text(rules: Rules, state: Any) -> str:
    if not has_hook(rules.problem, "render"):
        return str(state)
    with rules.explaining(state):
        return picture_of(rules.problem, state)


def _label(text: str) -> str:
    """A label that shows ``text`` as it is. Several lines keep their left edges in line."""
    lines = []
    for line in text.expandtabs().splitlines():
        if len(line) > _LONGEST_LINE:
            line = line[:_LONGEST_LINE] + "\N{HORIZONTAL ELLIPSIS}"
        if line.startswith(" "):  # SVG would drop it.
            line = "\N{NO-BREAK SPACE}" + line[1:]
        # Graphviz reads character entities in plain labels too.
        lines.append(graphviz.escape(one_line(line).replace("&", "&amp;")))
    label: str = graphviz.nohtml("\\l".join(lines) + "\\l" * (len(lines) > 1))
    return label
