"""Which problems a folder takes for its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import define, run_python
from test_disk_resume import contents

from statesearch import Disk, Problem, SearchError, census, layers, solve
from statesearch.puzzles import PushBox, Sokoban

SOURCE = '''
import argparse, collections, dataclasses, enum, functools, logging, pathlib, re
import networkx, numpy
from statesearch import Problem
FAR = 500
TABLE = {"a": [1, 2], "b": {"x", "y", "z"}}
class Room:
    def __init__(self, size):
        self.size, self.doors, self.cache = size, {self}, {}
@dataclasses.dataclass(frozen=True)
class Wall:
    at: int
@functools.cache
def bonus(n):
    return n > 400
class Cells(set):
    pass
class Door(enum.Enum):
    OPEN, SHUT = 3, 4
@dataclasses.dataclass
class Settings:
    most: int = 77
@functools.singledispatch
def twice(n):
    return 2 * n
class Left:
    edge = 5
class Right:
    edge = 6
log, args = logging.getLogger(__name__), argparse.Namespace(size=1, threads=2)
COUNTS, TRIED = {"calls": 0, "limit": 66}, []
def unusual(n):
    COUNTS["calls"] += 1
    TRIED.append(n)
    log.debug("at %s", n)
    return [*Door, Settings(), twice, unusual.most, Left.edge, Right.edge, args.size]
unusual.most = 55
def scaled(factor):
    return lambda n: n * factor
class Base(Problem):
    STEP = 1
    def successors(self, n):
        """The moves."""
        yield "on", n + self.STEP + 0 * len(TABLE)
class Count(Base):
    def __init__(self):
        self.rooms, self.hall = [Room(1), Room(2)], Room(3)
        self.rooms[0].doors.add(self.rooms[1])
        self.walls, self.array, self.scale = {"w": Wall(7)}, numpy.arange(3000), scaled(1)
        self.cells, self.pattern, self.file = Cells({20}), re.compile("a+"), pathlib.Path("a.txt")
        self.graph, self.links = networkx.path_graph(50), collections.defaultdict(list, {99: [1]})
        self.seeded, self.pair = {99: [2]}, {"p": scaled(8), "q": scaled(9)}
    def initial_state(self):
        return 0
    @property
    def edge(self):
        return FAR + 11
    def helper(self, n, more=0):
        self.hall.cache[n] = self.graph[n], self.links[n], self.seeded.setdefault(n, [])
        unusual(n)
        return n + more if n < self.edge else 0
    def successors(self, n):
        for action, child in super().successors(n):
            yield action, self.helper(child) + bonus(n)
    def is_goal(self, n):
        return n == 900
    def render(self, n):
        return "picture"
'''


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("FAR = 500", "FAR = 501", "the global FAR"),
        ('"z"', '"w"', "the global TABLE"),
        ("n > 400", "n > 401", "the global bonus"),
        ("+ 11", "+ 12", "the method edge"),
        ("else 0", "else 1", "the method helper"),
        ("more=0", "more=False", "the method helper"),
        ("0 * len", "0 ** len", "the method successors"),
        ("STEP = 1", "STEP = True", "the class attribute STEP"),
        ("== 900", "== 901", "the method is_goal"),
        ("Room(2)", "Room(4)", "the field rooms"),
        ("Room(3)", "Room(4)", "the field hall.size"),
        ("Wall(7)", "Wall(8)", "the field walls"),
        ("arange(3000)", "arange(3000) % 2999", "the field array"),
        ("scaled(1)", "scaled(2)", "the variable factor"),
        ("Cells({20})", "Cells({40})", "the field cells"),
        ('"a+"', '"b+"', "the field pattern"),
        ("a.txt", "b.txt", "the field file"),
        ("path_graph(50)", "path_graph(60)", "the field graph"),
        ("{99: [1]}", "{99: [3]}", "the field links"),
        ("{99: [2]}", "{99: [3]}", "the field seeded"),
        ('8), "q": scaled(9', '9), "q": scaled(8', "the field pair"),
        ("= 3, 4", "= 3, 5", "the class Door"),
        ("= 77", "= 78", "the class Settings"),
        ("2 * n", "3 * n", "the global twice"),
        ("5\nclass Right:\n    edge = 6", "6\nclass Right:\n    edge = 5", "attribute edge"),
        ("size=1", "size=2", "the attribute size"),
        ('"limit": 66', '"limit": 67', "the global COUNTS.'limit'"),
        ("most = 55", "most = 56", "the attribute most"),
        ("return 0\n", "return 1\n", "the starts"),
        ("def render(self, n)", "def state_key(self, n)", "the method state_key"),
    ],
)
def test_a_changed_problem_is_refused_with_the_reason(old, new, reason, tmp_path):
    census(define(SOURCE)["Count"](), engine=Disk(tmp_path), max_depth=2)
    before, changed = contents(tmp_path), define(SOURCE.replace(old, new))["Count"]()
    for call in census, solve:
        with pytest.raises(SearchError, match=f"belongs to another problem.*{reason}"):
            call(changed, engine=Disk(tmp_path))
    assert contents(tmp_path) == before


def test_what_does_not_count_as_a_change(tmp_path):
    problem, disk = define(SOURCE)["Count"](), Disk(tmp_path / "folder")
    for depth in 20, 30:  # It has a cache, which is fuller the second time.
        assert census(problem, engine=disk, max_depth=depth).total == depth + 1
    edited = SOURCE.replace("The moves.", "Moves.").replace("picture", "image")
    edited = edited.replace("threads=2", "threads=3")
    edited = "# A comment.\n" + edited.replace("bonus(n):", "bonus(\nn: int) -> bool:")
    (tmp_path / "script.py").write_text(
        f"{edited}\nfrom statesearch import *\n"
        f"print(census(Count(), engine=Disk({str(disk.folder)!r}), max_depth=40).total)"
    )
    for seed in "1", "2":
        command, env = [sys.executable, tmp_path / "script.py"], {"PYTHONHASHSEED": seed}
        assert subprocess.check_output(command, env=os.environ | env, text=True) == "41\n"


def test_caches_that_were_full_at_the_outset(tmp_path):
    def moves(n):
        calls.append(n)
        return [("on", n + 1)]

    problem, calls = Problem.from_functions(0, moves, bool), [1, 2, 3]
    for depth in 3, 20, 30:
        assert census(problem, engine=Disk(tmp_path), max_depth=depth).total == depth + 1
        calls[:] = calls if depth == 3 else []


def test_a_change_between_layers_is_not_taken_for_a_cache(tmp_path):
    problem = define(SOURCE)["Count"]()
    for _ in zip(range(3), layers(problem, engine=Disk(tmp_path)), strict=False):
        problem.hall.size += 1
    with pytest.raises(SearchError, match=r"the field hall\.size"):
        census(problem, engine=Disk(tmp_path))


def test_a_subclass_keeps_none_of_the_librarys_private_fields(tmp_path):
    class Mine(Sokoban):
        pass

    puzzle = Mine.parse("#####|#@$.#|#####")
    puzzle._mine = 1
    census(puzzle, engine=Disk(tmp_path))
    label = json.loads((tmp_path / "statesearch.json").read_text())
    fields = {name for name in label["identity"]["parts"] if "field" in name}
    assert fields == {"the field board", "the field _mine"}


def test_a_module_that_a_method_imports(tmp_path, monkeypatch):
    def moves(n):
        from house_rules import LIMIT

        return [("on", n + 1)] * (n < LIMIT)

    (tmp_path / "house_rules.py").write_text("LIMIT = 20")
    monkeypatch.syspath_prepend(tmp_path)
    problem, disk = Problem.from_functions(0, moves, bool), Disk(tmp_path / "search")
    assert [census(problem, engine=disk).total for _ in range(2)] == [21, 21]
    sys.modules["house_rules"].LIMIT = 40
    with pytest.raises(SearchError, match="the attribute LIMIT"):
        census(problem, engine=disk)


def test_rules_that_come_from_outside_are_tried(tmp_path, monkeypatch):
    problem = Problem.from_functions(0, lambda n: [("on", n + int(os.environ["STEP"]))], bool)
    monkeypatch.setenv("STEP", "1")
    census(problem, engine=Disk(tmp_path), max_depth=2)
    monkeypatch.setenv("STEP", "2")
    with pytest.raises(SearchError, match="what the methods give"):
        census(problem, engine=Disk(tmp_path), max_depth=2)


def test_another_board_is_another_problem(tmp_path):
    census(PushBox.parse("SB...........T"), engine=Disk(tmp_path))
    with pytest.raises(SearchError, match="the field board"):
        census(PushBox.parse("SB..........#T"), engine=Disk(tmp_path))


PRINT_PARTS = """
import nested_data
from helpers import define, run_python
from statesearch._inspect import digest, take_fingerprint
for seed in range(120):
    problem = define(nested_data.source(seed))["Walk"]()
    found = take_fingerprint(problem, {"moves": problem.successors}, {}, int)
    print(seed, digest(map(str, sorted(found.parts.items()))), found.digest)
"""


def test_nested_data_has_the_same_digests_under_any_hash_seed():
    here = Path(__file__).parent
    folders = [here, here.parents[1], *sys.path]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    first, second = (run_python(PRINT_PARTS, env=env | {"PYTHONHASHSEED": x}) for x in "12")
    assert first == second


def counting(body, top="", start="0"):
    """A problem that goes on from n while the body gives true."""
    return define(f"""
import collections, os, sys, threading
from statesearch import Problem
{top}
class Walk(Problem):
    def initial_state(self):
        return {start}
    def is_open(self, n):
        {body}
    def successors(self, n):
        return [("on", n + 1)] if n < 12 or self.is_open(n) else []
    def is_goal(self, n):
        return False
""")["Walk"]()


@pytest.mark.parametrize(
    ("top", "body", "reason"),
    [
        ("M = {'top': 20}", "M[n] = 1; return n < M['top']", r"M\['top'\]"),
        ("M = {20: False}", "return M.setdefault(n, n < 40)", "M .the methods change it"),
        (
            "import collections.abc as c\nclass T(c.Sequence):\n  def __len__(s): return 0\n"
            "  def __getitem__(s, i): return range(20)[i]\nt = T()",
            "return n in t",
            "__getitem__",
        ),
        (
            "import ast\nclass V(ast.NodeVisitor):\n  def visit_Load(s, _): return 20\nv = V()",
            "return n < v.visit(ast.Load())",
            "visit_Load",
        ),
        (
            "class A:\n  def __init__(s): s.top = 20\na = A()\na.top = 0",
            "return n < type(a)().top",
            "__init__",
        ),
        (
            "import attrs, functools\n@attrs.frozen\nclass A:\n  @functools.cached_property\n"
            "  def top(s): return 20",
            "return n < A().top",
            "the method top",
        ),
        (
            "class A: pass\nclass B(A): top = 20",
            "return n < A.__subclasses__()[0].top",
            "attribute top",
        ),
        ("class A: pass\na = A()\na.__top__ = 20", "return n < a.__top__", "a.__top__"),
        (
            "import typing\nclass R(typing.Protocol): pass\nclass A(R): top = 20",
            "return n < A().top",
            "attribute top",
        ),
        (
            "import dataclasses as d\n@d.dataclass\nclass A:\n  k: d.InitVar[int] = 20\n"
            "  def __post_init__(s, k): s.top = k",
            "return n < A().top",
            "the class A",
        ),
        (
            "from types import SimpleNamespace as S\nW = [S(at=20)]",
            "return S(at=n) not in W",
            "the global W",
        ),
        ("class A:\n  'Up to 20'", "return n < int(A.__doc__[-2:])", "__doc__"),
        ("os.environ['TOP'] = '20'", "return n < int(os.getenv('TOP'))", "variable TOP"),
        ("sys.argv = ['walk', '20']", "return n < int(sys.argv[1])", "is_open"),
    ],
)
def test_more_ways_for_rules_to_change(top, body, reason, tmp_path, monkeypatch):
    monkeypatch.setenv("TOP", "")
    monkeypatch.setattr(sys, "argv", [])
    census(counting(body, top), engine=Disk(tmp_path), max_depth=14)
    census(counting(body, top), engine=Disk(tmp_path), max_depth=14)
    with pytest.raises(SearchError, match=reason):
        census(counting(body, top.replace("20", "30")), engine=Disk(tmp_path))


def test_the_methods_of_states_count(tmp_path):
    source = """
    import typing
    from statesearch import Problem
    class Place(typing.NamedTuple):
        n: int
        def moves(self):
            return [("on", self._replace(n=self.n + 1))] * (self.n < 20)
    class Walk(Problem):
        def initial_state(self):
            return Place(0)
        def successors(self, state):
            return state.moves()
        def is_goal(self, state):
            return False
    """
    census(define(source)["Walk"](), engine=Disk(tmp_path), max_depth=1)
    with pytest.raises(SearchError, match="the method moves"):
        census(define(source.replace("20", "30"))["Walk"](), engine=Disk(tmp_path))


@pytest.mark.parametrize(
    ("first", "second", "body"),
    [
        ("T = dict.fromkeys('abcdefghij')", "T = dict.fromkeys('jihgfedcba')", "return 'a' in T"),
        ("T = {1: {2: 0, 3: 0}}", "T = {1: {3: 0, 2: 0}}", "return T[1].get(n)"),
        ("T = collections.defaultdict(list)", "T = collections.defaultdict(list); T[4]", "T[n]"),
    ],
)
def test_what_code_cannot_see_of_a_dict_may_differ(first, second, body, tmp_path):
    for top in first, second:
        assert census(counting(body, top), engine=Disk(tmp_path), max_depth=1).total == 2


def test_a_memo_must_be_as_a_search_on_the_folder_left_it(tmp_path):
    problem, disk = counting("return M.setdefault(n, n < 20)", "M = {}"), Disk(tmp_path)
    for depth in 14, 16:
        assert census(problem, engine=disk, max_depth=depth).total == depth + 1
    memo = problem.is_open.__globals__["M"]
    memo[20] = True
    with pytest.raises(SearchError, match="the global M"):
        census(problem, engine=disk)
    memo.clear()
    assert census(problem, engine=disk).total == 21


@pytest.mark.parametrize(
    ("top", "body", "named"),
    [
        ("G = (x for x in [1])", "return next(G, 0)", "the global G, which holds a generator"),
        ("", "return open('rules.txt').read()", "the method is_open, which uses open"),
        ("", "return os.environ[str(n)]", "which reads the environment"),
        ("import pathlib\nP = pathlib.Path('a')", "return P.open().read()", "the global P, which"),
        ("from random import random", "return random()", "which uses random"),
        ("import numpy as np", "return np.random.rand()", "which uses rand"),
        ("import numpy as np", "return np.load('a')", "which uses load"),
        ("", "return globals()[str(n)]", "which uses globals"),
        ("", "return getattr(sys, str(n))", "which uses sys"),
        ("", "import time; return time.time()", "which imports time"),
        ("", "return hash(str(n))", "which uses hash"),
        ("S = {'a', 'b'}", "return [*S][0] == 'a'", "the global S, which holds a set whose order"),
        ("", "return set(str(n)).pop() == '1'", "which takes a set's members in order"),
        ("from statesearch import Distances as D", "return D.load('a', self)", "which uses D.load"),
        ("from statesearch.puzzles import read_levels", "return read_levels('a')", "read_levels"),
    ],
)
def test_what_cannot_be_seen_into_is_named(top, body, named, tmp_path, caplog):
    caplog.set_level("INFO", "statesearch")
    for _ in range(2):
        assert census(counting(body, top), engine=Disk(tmp_path), max_depth=1).total == 2
    assert re.search(f"checks the stored work in full. It cannot see into .*{named}", caplog.text)


def test_a_users_module_with_the_name_of_one_of_pythons(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    problems = []
    for top in 20, 300:
        (tmp_path / "sched.py").write_text(f"TOP = {top}\ndef allows(n): return n < TOP")
        monkeypatch.delitem(sys.modules, "sched", raising=False)
        problems.append(counting("return sched.allows(n)", "import sched"))
    census(problems[0], engine=Disk(tmp_path / "search"), max_depth=1)
    with pytest.raises(SearchError, match="the global TOP"):
        census(problems[1], engine=Disk(tmp_path / "search"))
    del sys.modules["sched"]


def test_an_installed_package_counts_by_its_file(tmp_path, monkeypatch):
    (folder := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(folder)
    for top in 20, 300:
        (folder / "house_limits.py").write_text(f"def allows(n): return n < {top}")
        monkeypatch.delitem(sys.modules, "house_limits", raising=False)
        problem = counting("return house_limits.allows(n)", "import house_limits")
        if top == 20:
            census(problem, engine=Disk(tmp_path / "search"), max_depth=1)
    with pytest.raises(SearchError, match="the package house_limits"):
        census(problem, engine=Disk(tmp_path / "search"))


def test_the_timeout_covers_the_comparison(tmp_path):
    problem = counting("return T[n]", "T = [[] for _ in range(1000)]")
    count = census(problem, engine=Disk(tmp_path), timeout=0)
    assert (count.reason, [path.name for path in tmp_path.glob("*.json")]) == ("timeout", [])
