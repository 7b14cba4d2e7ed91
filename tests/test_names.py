"""What users see of the library's names and counts, in tracebacks, reprs and pickles."""

import inspect
import pickle
import traceback
import typing

import pytest
from helpers import run_python
from pickles.samples import raised

import statesearch
from statesearch import Problem, Stats, census, distances, layers, puzzles, reachability, solve

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (statesearch, puzzles, reachability)
    for name in module.__all__
}
ALONE = Problem.from_functions(0, lambda n: [], lambda n: False)


EXTENDED = [
    name
    for name, public in PUBLIC.items()
    if "reachability" in name or (isinstance(public, type) and issubclass(public, Problem))
]


@pytest.mark.parametrize("name", EXTENDED)
def test_a_class_that_people_extend_has_its_source(name):
    assert f"class {name.rpartition('.')[2]}" in inspect.getsource(PUBLIC[name])


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - EXTENDED))
def test_each_public_name_is_shown_and_pickled_as_it_is_imported(name):
    public = PUBLIC[name]
    assert f"{public.__module__}.{public.__qualname__}" == name
    assert b"._" not in pickle.dumps(public, 0)
    assert pickle.loads(pickle.dumps(public)) is public


@pytest.mark.parametrize(
    ("call", "shown", "also"),
    [
        (lambda: puzzles.PushBox.parse("SB"), "ParseError", ValueError),
        (lambda: puzzles.PushBox.parse([["S", None]]), "ParseError", TypeError),
        (lambda: puzzles.Sokoban.parse("5#|#@$.#|5#").replay("U"), "SearchError", ValueError),
        (lambda: solve(ALONE).unwrap(), "NoSolutionError", Exception),
    ],
)
def test_a_traceback_names_a_public_error(call, shown, also):
    error = raised(call)
    assert traceback.format_exception_only(error)[0].startswith(f"statesearch.{shown}: ")
    assert isinstance(error, getattr(statesearch, shown))
    assert isinstance(error, also)
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.args, vars(copy)) == (type(error), error.args, vars(error))


def test_a_users_error_keeps_its_name():
    class Mine(statesearch.ParseError):
        pass

    assert (Mine.__module__, Mine.__name__) == (__name__, "Mine")


def test_type_hints_still_resolve():
    assert typing.get_type_hints(statesearch.Solution)["stats"] is Stats
    assert typing.get_type_hints(statesearch.Layer)["_states"].__name__ == "SizedStates"
    assert typing.get_type_hints(puzzles.Level)["_origin"].__name__ == "Origin"
    assert typing.get_type_hints(puzzles.min_pushes)["return"] is int


def test_functions_and_methods_have_their_source():
    assert "def solve(" in inspect.getsource(solve)
    assert "def successors(" in inspect.getsource(puzzles.PushBox.successors)


def test_one_state_is_singular():
    assert repr(next(layers(ALONE))) == "<Layer at depth 0: 1 state>"
    assert repr(distances(ALONE)) == "<Distances of 1 state>"
    assert "the only reachable state is" in str(raised(solve(ALONE).unwrap))
    endless = Problem.from_functions(0, lambda n: [("up", n + 1)], lambda n: False)
    assert "after 1 state." in str(raised(solve(endless, max_states=1).unwrap))
    assert "after 1,000 states." in str(raised(solve(endless, max_states=1000).unwrap))


def test_a_plot_of_one_state_is_singular():
    from matplotlib.figure import Figure

    assert census(ALONE).plot(Figure().subplots()).get_title() == "1 state, to depth 0"


def test_a_notebook_without_ipywidgets_gets_a_bar_and_no_warning():
    script = """
        import sys, types
        sys.stderr = sys.stdout
        sys.modules["ipykernel.zmqshell"] = types.ModuleType("zmqshell")
        sys.modules["IPython"] = types.SimpleNamespace(get_ipython=object)
        sys.modules["ipywidgets"] = None
        from statesearch import Problem, census
        census(Problem.from_functions(0, lambda n: [], bool), progress=True)
        print("tqdm.notebook" in sys.modules)
    """
    shown = run_python(script)
    assert "depth 0" in shown
    assert shown.endswith("True")
    assert "IProgress" not in shown
