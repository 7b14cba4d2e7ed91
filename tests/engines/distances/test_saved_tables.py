"""``Distances.save`` and ``load``, and pickling."""

import copy
import hashlib
import os
import pickle
import random
from dataclasses import dataclass, field

import pytest
from formats.tables_1 import TABLES, Flips, Mirrored, Tiles, Tolls
from helpers import run_python

from statesearch import Distances, Problem, ProblemError, SearchError, distances
from statesearch._engines.distances import file, mapping, observer
from statesearch._inspect import take_fingerprint


@pytest.fixture(autouse=True)
def _with_time_for_fingerprints():
    observer._budget.cache_clear()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


def everything(table):
    """All that a table can tell, with each value's classes."""
    states = sorted(table, key=hash)[:: len(table) // 40 + 1]
    costs = {state: repr(cost) for state, cost in table.items()}
    paths = {x: (table[x], table.path(x).actions, table.path(x).states) for x in states}
    return len(table), table.complete, table.reason, costs, paths, {*map(type, table)}


@pytest.mark.parametrize("name", TABLES)
def test_a_loaded_or_pickled_table_does_all_that_the_saved_one_did(name, path):
    problem, options = TABLES[name]
    table = distances(problem, engine="python", **options)
    table.save(str(path))
    loaded = Distances.load(str(path), problem)
    loaded.save(path)
    copies = loaded, Distances.load(path, problem), pickle.loads(pickle.dumps(table))
    for other in *copies, pickle.loads(pickle.dumps(loaded)), copy.deepcopy(table):
        assert everything(other) == everything(table)
        assert other.stats == table.stats
        assert "stranger" not in other


def test_a_table_with_no_states_is_saved(path):
    distances(Tiles((0, 1), 5), backward=True, timeout=0, engine="python").save(path)
    loaded = Distances.load(path, Tiles((0, 1), 5))
    assert (dict(loaded), loaded.reason) == ({}, "timeout")


@pytest.mark.parametrize(
    "problem",
    [Tiles((0, 1, 2, 3), 11), Flips((*range(7),)), Flips((0, 1, 2, 3, *[9] * 6)), Flips("abcdefg")],
)
def test_a_pattern_database_is_small(problem, path):
    (table := distances(problem, engine="python")).save(path)
    assert path.stat().st_size < 1.5 * len(table)


def test_every_flipped_bit_and_every_cut_is_a_clear_error(path):
    distances(problem := Tiles((0, 1), 5)).save(path)
    whole, rng = path.read_bytes(), random.Random(0)
    flipped = (
        whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :]
        for at in range(len(whole))
    )
    for data in *flipped, *(whole[:size] for size in range(len(whole))), whole + b"\n":
        path.write_bytes(data)
        with pytest.raises(SearchError, match=r"is damaged|is not a table|is newer"):
            Distances.load(path, problem)


def test_other_files_are_named_for_what_they_are(path, monkeypatch):
    table = distances(problem := Tiles((0, 1), 5))
    path.write_bytes(pickle.dumps(table))
    with pytest.raises(SearchError, match="is not a table"):
        Distances.load(path, problem)
    with monkeypatch.context() as patch:
        patch.setattr(file, "FORMAT", 2)
        table.save(path)
    with pytest.raises(SearchError, match="format 2, which is newer"):
        Distances.load(path, problem)
    with pytest.raises(FileNotFoundError):
        Distances.load(f"{path}-none", problem)


def test_a_ranking_that_would_lead_outside_the_cells_is_refused(path):
    distances(problem := Tiles((0, 1), 5)).save(path)
    header, contents = file.read(path)
    header["table"]["ranking"][0]["size"] += 1
    file.write(path, header, contents)
    with pytest.raises(SearchError, match="is damaged"):
        Distances.load(path, problem)


def test_a_save_that_fails_leaves_the_old_file(path, monkeypatch):
    distances(Tiles((0, 1), 5)).save(path)
    before = hashlib.sha256(path.read_bytes()).digest()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(file, "sync", full)
    with pytest.raises(OSError, match=r"No space.*table"):
        distances(Tiles((0, 1), 6)).save(path)
    assert hashlib.sha256(path.read_bytes()).digest() == before
    assert list(path.parent.iterdir()) == [path]


def test_what_cannot_be_stored_is_named(path):
    token = object()
    table = distances(Problem.from_functions(0, lambda n: [(0, token)], bool))
    with pytest.raises(ProblemError, match="cannot store the object"):
        table.save(path)
    assert not path.exists()


@pytest.mark.parametrize(
    ("made_for", "options", "other", "named"),
    [
        (Tiles((0, 1), 5), {}, Tiles((0, 1), 6), "the field cells"),
        (Tiles((0, 1), 5), {}, Tiles((0, 2), 5), "the start"),
        (Tiles((0, 1), 5), {"backward": True}, Tiles((0, 2), 5), "the goals"),
        (Tiles((0, 1), 5), {}, Flips((0, 1)), "the method successors"),
        (Flips((0, 1, 2)), {}, Mirrored((0, 1, 2)), "class"),
        (Tolls(9, (1, 2)), {"starts": [3]}, Tolls(9, (1, 3)), "the field tolls"),
    ],
)
def test_another_problems_file_is_refused(made_for, options, other, named, path):
    distances(made_for, **options).save(path)
    with pytest.raises(SearchError, match=f"another problem.*{named}"):
        Distances.load(path, other)


def test_a_problem_that_changed_before_the_save_is_another(path):
    table = distances(problem := Tiles((0, 1), 5))
    problem.cells = 6
    table.save(path)
    assert Distances.load(path, Tiles((0, 1), 5)) == table
    with pytest.raises(SearchError, match="the field cells"):
        Distances.load(path, problem)


def test_a_problem_that_there_was_no_time_to_look_at_is_saved(path, monkeypatch):
    monkeypatch.setattr(observer, "_LEAST_MEMORY", 2**60)
    (table := distances(Tiles((0, 1), 5), max_memory=2**40)).save(path)
    assert Distances.load(path, Tiles((0, 1), 5)) == table
    with pytest.raises(SearchError, match="the field cells"):
        Distances.load(path, Tiles((0, 1), 6))


@dataclass
class Guided(Tiles):
    start: tuple = (2, 4)
    table: object = None
    calls: list = field(default_factory=list)

    def initial_state(self):
        return self.start

    def successors(self, state):
        self.calls.append(state)
        return super().successors(state)

    def heuristic(self, state):
        return self.table[state]


def test_a_backward_table_serves_any_start_and_any_heuristic(path):
    problem = Guided((0, 1), 5)
    problem.table = distances(problem, backward=True)
    problem.table.save(path)
    other = Guided((0, 1), 5, (3, 2), distances(Flips("ab")), ["earlier"])
    assert Distances.load(path, other) == problem.table
    assert len(other.calls) < len(problem.table)
    twin = pickle.loads(pickle.dumps(problem))
    assert twin.table.path((2, 4)).actions == problem.table.path((2, 4)).actions


def test_a_table_has_one_fingerprint_however_it_was_made(path):
    def fingerprint(table):
        holder = Guided((0, 1), 5, table=table)
        return take_fingerprint(holder, {"it": holder.heuristic}, {}, lambda: None).parts

    for problem, other in (Tiles((0, 1), 5), Tiles((0, 2), 5)), (Flips("abc"), Flips("acb")):
        (table := distances(problem)).save(path)
        alike = table, distances(problem), Distances.load(path, problem)
        assert fingerprint(alike[0]) == fingerprint(alike[1]) == fingerprint(alike[2])
        assert fingerprint(table) != fingerprint(distances(other))


MEMOIZED = """
import sys
sys.modules["numpy"] = sys.modules["llvmlite"] = None
from statesearch import Distances, Problem, distances

MEMO = {}

class Words(Problem):
    def __init__(self, word):
        self.word, self.calls = word, 0
    def initial_state(self):
        return self.word
    def is_goal(self, word):
        return False
    def successors(self, word):
        self.calls += 1
        if word not in MEMO:
            MEMO[word] = {word[1:] + word[:1], word[1::-1] + word[2:]}
        return [(None, other) for other in MEMO[word]]

words, folder = ["abcd", "wxyz", (1, 2, 3)], sys.argv[2]
for number, word in enumerate(words if sys.argv[1] == "save" else []):
    distances(Words(word)).save(f"{folder}/{number}")
tables = [Distances.load(f"{folder}/{n}", Words(word)) for n, word in enumerate(words)]
print([(len(x), x.path(word[::-1]).depth) for x, word in zip(tables, words)])
"""


def test_filled_memos_another_hash_seed_and_a_plain_install_change_nothing(tmp_path):
    (script := tmp_path / "words.py").write_text(MEMOIZED)
    for seed, verb in enumerate(["save", "load"]):
        run = f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')"
        output = run_python(run, verb, tmp_path, env=os.environ | {"PYTHONHASHSEED": str(seed)})
        assert output == "[(24, 4), (24, 4), (6, 2)]"


@pytest.mark.parametrize("name", ["digits", "distinct", "wide"])
def test_a_large_table_has_the_same_paths_once_it_is_loaded(name, path, monkeypatch):
    monkeypatch.setattr(mapping, "LARGE", 0)
    problem, options = TABLES[name]
    (table := distances(problem, engine="python", **options)).save(path)
    assert everything(Distances.load(path, problem)) == everything(table)
    assert all(table.path(state).cost == cost for state, cost in table.items())


def test_a_large_table_has_paths_though_predecessors_raises(monkeypatch):
    class Unfinished(Problem):
        def initial_state(self):
            return 0

        def successors(self, n):
            yield "next", (n + 1) % 5

        def is_goal(self, n):
            return False

        def predecessors(self, n):
            raise NotImplementedError

    monkeypatch.setattr(mapping, "LARGE", 0)
    assert distances(Unfinished(), engine="python").path(3).states == (0, 1, 2, 3)
