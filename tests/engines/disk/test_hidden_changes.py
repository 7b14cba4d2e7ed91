"""Changes to one state's moves that a rough description of the problem would hide."""

import logging
import sys
from unittest import mock

import attrs
import pytest
from helpers import define

from statesearch import Disk, Distances, SearchError, census, distances, solve
from statesearch._engines.identity import Sampler

pytestmark = pytest.mark.usefixtures("no_fsync")

SOURCE = """
import abc, collections, dataclasses, logging, sys, types, typing, weakref
from unittest import mock
import attrs, numpy as np
from statesearch import Problem
{top}
class Hall(Problem):
    def initial_state(self):
        return 0
    def is_goal(self, n):
        return n == 20
    def successors(self, n):
        if n < 20 and not self.is_shut(n):
            yield "on", n + 1
    def is_shut(self, n):
        {body}
problem = Hall()
"""


def hall(top, body):
    return define(SOURCE.format(top=top, body=body.replace("\n", "\n        ")))


@pytest.fixture(autouse=True)
def _only_the_fingerprint(monkeypatch):
    monkeypatch.setitem(sys.modules, "statesearch._engines.disk.compiled", None)
    monkeypatch.setattr(Sampler, "add", lambda *_: None)
    yield
    attrs.validators.set_disabled(False)
    logging.getLogger("hall").setLevel(0)


def store(problem, folder):
    distances(problem, engine="python").save(folder / "table")
    return census(problem, engine=Disk(folder / "disk")).total


def stored(problem, folder):
    table = Distances.load(folder / "table", problem)
    return len(table), census(problem, engine=Disk(folder / "disk")).total


def failing(statement, error):
    return f"try: {statement}\nexcept {error}: return True"


GUARD = "class G:\n  at = 13\n  def update(s, out): out.add(s.at)\n"
LOG = "log = logging.getLogger('hall'); log.setLevel(10); log.at = 13"
CHANGES = {
    "own update": (
        GUARD + "L = [G()]",
        "out = set(); L[0].update(out); return n in out",
        "L[0].at = 99",
    ),
    "own update, deep": (
        GUARD + "L = {0: [G()]}",
        "out = set(); L.get(0)[0].update(out); return n in out",
        "L[0][0].at = 99",
    ),
    "missing key": (
        "D = dict.fromkeys(range(13), 0)",
        failing("D[n] += 1", "KeyError"),
        "D.update(dict.fromkeys(range(30), 0))",
    ),
    "short list": ("L = [0] * 13", failing("L[n] = 0", "IndexError"), "L += [0] * 9"),
    "no number": ("L = [0] * 30; L[13] = None", failing("L[n] += 0", "TypeError"), "L[13] = 0"),
    "count that is validated": (
        "class C:\n  def __setattr__(s, name, count):\n    if count > 5: raise ValueError\n"
        "    object.__setattr__(s, name, count)\nc = C(); c.count = 5",
        failing("c.count += n == 13", "ValueError"),
        "c.count = 0",
    ),
    "field that is only set": (
        "@dataclasses.dataclass\nclass C:\n  at: int\nROCK = C(13)",
        "here = C(0); here.at = n; return here == ROCK",
        "ROCK.at = 99",
    ),
    "repr": (
        "AT = 13\nclass Problem(Problem):\n  def __repr__(s): return str(AT)",
        "return str(n) == f'{self}'",
        "AT = 99",
    ),
    "another problem's default": (
        "AT = 13\n@dataclasses.dataclass\nclass Problem(Problem):\n"
        "  at: int = dataclasses.field(default_factory=lambda: AT)",
        "return n == type(self)().at",
        "AT = 99",
    ),
    "mask": (
        "A = np.ma.array([1], mask=[1], fill_value=13)",
        "return n == A.filled()[0]",
        "A.fill_value = 99",
    ),
    "view": ("A = np.array([0, 13])[:1]", "return n == A.base[1]", "A.base[1] = 99"),
    "chain": (
        "M = collections.ChainMap({'at': 13}, {'at': 13})",
        "return n == M.parents['at']",
        "M.maps[1]['at'] = 99",
    ),
    "mapping proxy": (
        "class D(dict):\n  def __missing__(s, n): return n == s.at\n"
        "d = D(); d.at = 13; M = types.MappingProxyType(d)",
        "return M[n]",
        "d.at = 99",
    ),
    "weak proxy": (GUARD + "g = G(); P = weakref.proxy(g)", "return n == P.at", "G.at = 99"),
    "generic alias": (
        "class B(typing.Generic[typing.AnyStr]): at = 13\nA = B[str]",
        "return n == A().at",
        "B.at = 99",
    ),
    "field type": (
        "@dataclasses.dataclass\nclass A: at: typing.Literal[13]",
        "return n in typing.get_args(dataclasses.fields(A)[0].type)",
        "dataclasses.fields(A)[0].type = typing.Literal[99]",
    ),
    "hook of a field": (
        "AT = 13\n@attrs.define\nclass A: x: int = attrs.field(on_setattr=lambda *_: AT)",
        "a = A(0); a.x = 1; return n == a.x",
        "AT = 99",
    ),
    "hook of a class": (
        "AT = 13\n@attrs.define(on_setattr=lambda *_: AT)\nclass A: x: int",
        "a = A(0); a.x = 1; return n == a.x",
        "AT = 99",
    ),
    "validators": (
        "@attrs.frozen\nclass A: x: int = attrs.field(validator=attrs.validators.lt(13))",
        failing("A(n)", "ValueError"),
        "attrs.validators.set_disabled(True)",
    ),
    "level": (LOG, "return n == 13 and log.isEnabledFor(10)", "log.setLevel(30)"),
    "logger by name": (LOG, "return n == logging.getLogger('hall').at", "log.at = 99"),
    "logger's attribute": (LOG, "return n == log.at", "log.at = 99"),
    "registered": (
        "class Door(abc.ABC): pass\nclass R: pass",
        "return n == 13 and not isinstance(R(), Door)",
        "Door.register(R)",
    ),
    "registered with Python's": (
        "class R: pass",
        "return n == 13 and not isinstance(R(), collections.abc.Sized)",
        "collections.abc.Sequence.register(R)",
    ),
    "mock": ("M = mock.Mock(at=13)", "return n == M.at", "M.at = 99"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_refused(name, tmp_path):
    top, body, change = CHANGES[name]
    problem = (names := hall(top, body))["problem"]
    assert store(problem, tmp_path) == 14
    assert stored(problem, tmp_path) == (14, 14)
    exec(change, names)
    with pytest.raises(SearchError, match="another problem"):
        Distances.load(tmp_path / "table", problem)
    with pytest.raises(SearchError, match="another problem"):
        census(problem, engine=Disk(tmp_path / "disk"))
    assert census(problem, engine="python").total == 21


class Inventive:
    def __call__(self):
        pass

    def __getattr__(self, name):
        raise AssertionError(f"It was asked for {name}.")


@pytest.mark.parametrize(
    "make",
    [
        mock.Mock,
        mock.MagicMock,
        mock.AsyncMock,
        Inventive,
        lambda: mock.call.a(1),
        lambda: mock.create_autospec(hall),
        *(lambda x=x: mock.Mock(spec=x) for x in ({}, set(), (), hall, sys, type)),
    ],
)
def test_objects_that_invent_attributes(make, tmp_path):
    problem = hall("", "return self.listener is None")["problem"]
    problem.listener, problem.others = make(), [make(), (make(),)]
    assert store(problem, tmp_path) == 21
    assert stored(problem, tmp_path) == (21, 21)
    assert solve(problem, engine=Disk(tmp_path / "disk")).depth == 20


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("C = [0]", "C[0] += 1"),
        ("C = collections.Counter()", "C[n] += 1"),
        ("C = collections.defaultdict(list)", "C[n].append(n)"),
        ("C = []\nclass A: pass", "C.append(A())"),
        ("Problem = type('P', (Problem,), {'calls': 0})", "self.calls += 1"),
        (LOG, "log.debug('%s', n); print(end=str(), file=sys.stderr)"),
        ("@attrs.define\nclass A: x: int = attrs.field(validator=attrs.validators.ge(0))", "A(n)"),
    ],
)
def test_what_decides_nothing_needs_no_check(top, body, tmp_path, caplog):
    problem = hall(top, body)["problem"]
    census(problem, engine="python")
    store(problem, tmp_path)
    census(problem, engine="python")
    caplog.set_level("INFO", "statesearch")
    assert stored(problem, tmp_path) == (21, 21)
    assert "in full" not in caplog.text


@pytest.mark.parametrize(
    ("body", "is_seen"),
    [
        ("here = S - {n} if n else S; sorted(here)", True),
        ("rest = S ^ {n}; any(pair <= rest for pair in L)", True),
        ("len(S & {n} | S)", True),
        ("[*(S - {n})]", False),
        ("here = S - {n}; there = here; [*there]", False),
        ("here = S; [x in 'a' for x in here]", False),
        ("[x in 'a' for x in S]", False),
        ("[x in 'a' for x in S - {n}]", False),
        ("[[*pair] for pair in L]", False),
        ("[x in 'a' for pair in L for x in pair]", False),
        ("here = {n}; here |= S; [*here]", False),
        ("global KEPT; KEPT = S - {n}", False),
        ("First() - S == 'a'", False),
    ],
)
def test_the_order_of_a_set_counts_only_where_it_can_show(body, is_seen, tmp_path, caplog):
    top = "S, L = {'a', 'b'}, [{'a', 'c'}]\nclass First:\n  def __sub__(s, x): return [*x][0]"
    store(problem := hall(top, body)["problem"], tmp_path)
    caplog.set_level("INFO", "statesearch")
    assert stored(problem, tmp_path) == (21, 21)
    assert caplog.text.count("whose order differs") == caplog.text.count("in full")
    assert ("in full" not in caplog.text) == is_seen


def test_a_counter_that_is_read_is_checked_and_not_refused(tmp_path):
    names = hall("CALLS = 0", "global CALLS; CALLS += 1; return CALLS < 0 and n == 13")
    store(problem := names["problem"], tmp_path)
    census(problem, engine="python")
    assert stored(problem, tmp_path) == (21, 21)
    names["CALLS"] = -1000
    with pytest.raises(SearchError, match="the states or their costs"):
        Distances.load(tmp_path / "table", problem)
    with pytest.raises(SearchError, match="the states at depth 14"):
        census(problem, engine=Disk(tmp_path / "disk"))


def test_a_table_that_was_checked_and_saved_again_loads_at_once(tmp_path, caplog):
    def fresh():
        return hall("import functools\nf = functools.cache(lambda n: n == 13)", "return f(n)")

    (warm := fresh())["f"](0)
    distances(warm["problem"], engine="python").save(path := tmp_path / "table")
    caplog.set_level("INFO", "statesearch")
    Distances.load(path, fresh()["problem"]).save(path)
    assert len(Distances.load(path, fresh()["problem"])) == 14
    assert caplog.text.count("in full") == 1
