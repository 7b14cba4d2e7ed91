"""``to_graphviz``, ``to_networkx``, and a graph in a notebook."""

import copy
import io
import pickle
import random
import re
import shutil
import subprocess
from fractions import Fraction
from types import SimpleNamespace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from helpers import run_python
from IPython.core.formatters import DisplayFormatter
from random_graphs import KINDS

from statesearch import Problem, ProblemError, SearchError, explore

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not installed")
TEXTS = [
    "<b>bold</b>",
    "<<b>html</b>>",
    'say "hi"',
    '\\"',
    "back\\slash\\",
    "\\\\",
    "\\N \\G \\E \\T \\H \\L \\l \\n",
    "&amp; &lt; &#65; & &nope;",
    "a:b:n",
    "{a|b}",
    "node",
    '"]; x -> y; //',
    "two\nlines\\",
    " indented\n  more",
    "\N{SNOWMAN}\N{LATIN SMALL LETTER E WITH ACUTE}",
]


def take(n):
    return [(f"take {k}", n - k) for k in (3, 4) if k <= n]


PILE = Problem.from_functions(8, take, lambda n: n == 0)


def chain(texts, starts=None, **hooks):
    def moves(text):
        return [(text, texts[(texts.index(text) + 1) % len(texts)])]

    return explore(
        Problem.from_functions(texts[0], moves, lambda text: False, **hooks), starts=starts
    )


def drawn(graph, kind):
    """The text of each node or edge, as dot draws it."""
    root = ElementTree.fromstring(graph.to_graphviz().pipe(format="svg"))
    groups = [group for group in root.findall(".//{*}g") if group.get("class") == kind]
    texts = ("\n".join(line.text for line in group.findall("{*}text")) for group in groups)
    return sorted(text.replace("\N{NO-BREAK SPACE}", " ") for text in texts)


def nodes(graph):
    return dict(re.findall(r"^\t+\d+ \[label=(\d+)(.*)\]$", graph.to_graphviz().source, re.M))


@needs_dot
def test_text_stays_text():
    assert drawn(chain(TEXTS), "node") == drawn(chain(TEXTS), "edge") == sorted(TEXTS)
    assert drawn(chain(TEXTS, starts=TEXTS), "edge") == sorted(TEXTS)  # These are within a row.
    assert drawn(chain(TEXTS, render=lambda text: f"<{text}>"), "node") == sorted(
        f"<{text}>" for text in TEXTS
    )


@needs_dot
def test_what_no_picture_can_hold_is_replaced():
    texts = drawn(chain(["nul\0\x1b\ud800", "x" * 20_000, ""]), "node")
    assert texts == ["", "nul" + "\ufffd" * 3, "x" * 1000 + "\N{HORIZONTAL ELLIPSIS}"]


def test_the_source_has_text_only_in_quoted_labels():
    source = chain(["<b>", 'a:"b"\\', "&amp;\\N"]).to_graphviz().source
    for line in '0 [label="<b>"', r'1 [label="a:\"b\"\\"', r'1 -> 2 [label="a:', r'"&amp;amp;\\N"':
        assert line in source


@needs_dot
def test_dot_draws_every_state_and_move_of_random_graphs():
    for seed in range(12):
        problem = KINDS[seed % 4](seed)
        graph = explore(problem, starts=problem.starts, max_depth=None if seed % 3 else 1)
        svg = graph._repr_svg_()
        counts = svg.count('class="node"'), svg.count('class="edge"')
        assert counts == (len(graph), graph.edge_count)


def tangle(seed):
    """A graph with wide rows, and many labelled moves within each."""
    draw = random.Random(seed)
    size = draw.randint(20, 50)
    moves = {
        state: [("go" * draw.randint(1, 8), draw.randrange(size)) for _ in range(4)]
        for state in range(size)
    }
    return explore(Problem.from_functions(0, moves.get, bool), starts=range(draw.randint(1, 9)))


@needs_dot
@pytest.mark.parametrize("seed", range(12))
def test_dot_draws_moves_within_a_row_without_complaint(seed):
    graph = tangle(seed)
    source = graph.to_graphviz().source
    dot = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, text=True)
    assert (dot.returncode, dot.stderr) == (0, "")
    labels = re.findall(r">((?:go)+)</text>", dot.stdout)
    assert sorted(labels) == sorted(action for state in graph for action, _ in graph.moves(state))


def test_starts_goals_and_dead_ends_each_have_a_look():
    looks = nodes(explore(PILE))
    assert looks["5"] == looks["2"] == looks["1"]
    assert len({looks[state] for state in "8540"}) == 4
    source = explore(PILE).to_graphviz().source
    assert re.findall(r"(\d) -> (\d).*penwidth", source) == [("0", "2"), ("2", "5")]


def test_an_incomplete_picture_says_so_and_shows_no_dead_ends():
    graph = explore(PILE, max_depth=1)
    assert "stopped by max_depth" in graph.to_graphviz().source
    assert "dead end" not in graph.to_graphviz().source
    assert [state for state, look in nodes(graph).items() if "dashed" in look] == ["5", "4"]
    assert "0 states, stopped by max_states" in explore(PILE, max_states=0).to_graphviz().source


def test_render_must_give_text():
    with pytest.raises(ProblemError, match=r"render\(\) gave 1 for the state 'a'"):
        chain(["a"], render=len).to_graphviz()


def shown(graph):
    return set(DisplayFormatter().format(graph)[0])


@needs_dot
def test_a_small_graph_shows_itself_in_a_notebook():
    assert shown(explore(PILE)) == {"text/plain", "image/svg+xml"}
    assert shown(explore(PILE, starts=[500])) == {"text/plain"}


def test_without_dot_a_notebook_quietly_shows_text(monkeypatch, tmp_path, capfd):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert shown(explore(PILE)) == {"text/plain"}
    assert capfd.readouterr() == ("", "")


def test_a_missing_extra_is_named():
    script = """
        import sys
        sys.modules["networkx"] = sys.modules["graphviz"] = None
        from statesearch import Problem, explore
        graph = explore(Problem.from_functions(0, lambda n: [], bool))
        print(graph._repr_svg_(), list(graph.dead_ends))
        for export in graph.to_networkx, graph.to_graphviz:
            try:
                export()
            except ImportError as error:
                print(error)
    """
    first, *errors = run_python(script).splitlines()
    assert first == "None [0]"
    assert ["statesearch[graph]" in error for error in errors] == [True, True]


def test_keys_are_the_nodes_where_states_cannot_be():
    def grow(items):
        return [("add", [*items, 1])] if len(items) < 1 else []

    exported = explore(Problem.from_functions([], grow, bool, state_key=tuple)).to_networkx()
    assert dict(exported.nodes(data="state")) == {(): [], (1,): [1]}
    assert list(exported.edges(data=True)) == [
        ((), (1,), {"action": "add", "cost": 1, "weight": 1})
    ]
    with pytest.raises(SearchError, match="does not take None"):
        explore(Problem.from_functions(None, lambda state: [], bool)).to_networkx()


def test_a_problem_that_has_changed_is_not_exported():
    moves = {0: [("on", 1)], 1: []}
    graph = explore(Problem.from_functions(0, moves.get, bool))
    moves[1].append(("back", 0))
    with pytest.raises(ProblemError, match="did not give the same states after 1"):
        graph.to_networkx()


FORMATS = ["graphml", "gml", "gexf"]


def saved(exported, form):
    """The graph as it comes back from a file."""
    file = io.BytesIO()
    getattr(nx, f"write_{form}")(exported, file)
    return getattr(nx, f"read_{form}")(io.BytesIO(file.getvalue()))


def tolls(walk, fly, actions=("walk", "fly"), goal=3):
    """Three walks or one flight lead to 3, and 4 is a dead end."""

    def moves(n):
        return [(actions[0], n + 1), (actions[1], 3)] if n < 3 else [(actions[0], 4)] * (n == 3)

    def cost(n, action, after):
        return walk if action == actions[0] else fly

    return Problem.from_functions(0, moves, lambda n: n == goal, step_cost=cost)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    ("problem", "limits", "least"),
    [
        (tolls(1, 10), {}, 3),
        (tolls(1, 10), {"max_depth": 1}, 10),
        (tolls(1, 10, goal=None), {}, 3),
        (tolls(1, 2.5), {}, 2.5),
        (tolls(1, float("inf")), {}, 3),
        (tolls(1, Fraction(5, 2)), {}, 2.5),
        (tolls(np.float32(0.5), np.int8(2)), {}, 1.5),
        (tolls(1, 10, actions=(None, "fly")), {}, 3),
    ],
)
def test_networkx_saves_and_weighs_a_graph(problem, limits, least, form):
    graph = explore(problem, **limits)
    exported = graph.to_networkx()
    assert nx.dijkstra_path_length(exported, 0, 3) == least
    for each in exported, exported.copy():
        read = saved(each, form)
        assert (len(read), read.number_of_edges()) == (len(graph), graph.edge_count)
        for name in "weight", "cost":
            assert nx.dijkstra_path_length(read, "0", "3", weight=name) == least


@pytest.mark.parametrize("form", FORMATS)
def test_a_graph_with_no_states_is_saved(form):
    assert len(saved(explore(PILE, max_states=0).to_networkx(), form)) == 0


def test_what_no_file_can_hold_is_still_there_to_read():
    exported = explore(tolls(Fraction(1, 3), 2, actions=(None, "fly"))).to_networkx()
    for each in exported, exported.copy(), copy.deepcopy(exported):
        assert each.graph["reason"] is each.edges[0, 1, 0]["action"] is None
        assert nx.dijkstra_path_length(each, 0, 2, weight="cost") == Fraction(2, 3)
        with pytest.raises(KeyError):
            each.edges[0, 1, 0]["leads_to"]


def lamps(pack=tuple, unpack=tuple):
    """Two lamps, of which the key only counts those that are on."""

    def moves(state):
        first, second = unpack(state)
        return [("left", pack((1, second)))] * (1 - int(first)) + [("right", pack((first, 1)))] * (
            1 - int(second)
        )

    return Problem.from_functions(
        pack((0, 0)),
        moves,
        lambda state: all(unpack(state)),
        state_key=lambda state: int(sum(unpack(state))),
    )


@pytest.mark.parametrize(
    ("pack", "unpack"),
    [
        (tuple, tuple),
        (list, tuple),
        (np.array, tuple),
        (lambda on: SimpleNamespace(on=np.array(on)), lambda state: tuple(state.on)),
    ],
)
def test_only_a_redirected_edge_says_where_its_move_leads(pack, unpack):
    graph = explore(lamps(pack, unpack), engine="python")
    edges = graph.to_networkx().edges(data=True)
    found = [(x["action"], unpack(x["leads_to"])) for _, _, x in edges if "leads_to" in x]
    assert found == [("right", (0, 1))]
    assert re.findall(r"label=(\w+).*arrowhead=empty", graph.to_graphviz().source) == ["right"]


@pytest.mark.parametrize("form", FORMATS)
def test_leads_to_is_saved_wherever_its_state_can_be(form):
    exported = explore(lamps(), engine="python").to_networkx()
    for each in exported, pickle.loads(pickle.dumps(exported)):
        assert each.edges[(0, 0), (1, 0), 1]["leads_to"] == (0, 1)
        assert list(nx.get_edge_attributes(saved(each, form), "leads_to").values()) == ["(0, 1)"]
