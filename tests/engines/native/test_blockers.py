"""What does not compile costs nothing on a branch that is never taken, and little on a rare one."""

import copy
import enum
import heapq
import io
import itertools
import json
import random
import statistics
import struct
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple
from unittest import mock

import numpy as np
import pytest

from statesearch import CompileError, Disk, Problem, census
from statesearch._engines.auto import compilation, history, supervisor
from statesearch._engines.native import exits

pytestmark = pytest.mark.skipif(compilation._is_traced(), reason="It would stay in Python.")

SIZE = 3000
CALLS = 0


class Pair(NamedTuple):
    left: int
    right: int


@dataclass
class Noisy:
    owner: object

    def __int__(self):
        self.owner.count += 1
        return 1


class Ring(Problem):
    """The nodes that leave ``rare`` when divided by ``period`` have one more move."""

    def __init__(self, rare, size=SIZE, period=500):
        self.rare, self.size, self.period = rare, size, period
        self.count, self.log, self.rows = 0, [], [[3, 1, 2], [5, 4, 6]]
        self.table, self.lazy, self.ids = np.arange(6).reshape(2, 3), None, itertools.count()
        self.buckets, self.rng = defaultdict(list), random.Random(1)

    def watched(self):
        return self.count, self.log, self.rows, self.table.tolist(), self.buckets, repr(self.ids)

    def initial_state(self):
        return 0

    def successors(self, n):
        if n % self.period == self.rare:
            yield "jump", self.jump(n) % self.size
        yield "next", (n + 1) % self.size
        yield "times", n * 7 % self.size

    def is_goal(self, n):
        return False

    def note(self, items, item):
        items.append(item)


def root(self, n):
    found = int(Decimal(n).sqrt())
    found += 5
    return found


def in_a_list(self, n):
    found = [1, 2]
    self.note(found, json.loads(json.dumps({"n": n}))["n"])
    return max(found) * 3


def from_the_data(self, n):
    return self.rows[int(statistics.median(x % 2 for x in (n, n + 1, n + 3)))][1] * n


def in_a_record(self, n):
    pair = Pair(struct.unpack("<H", struct.pack(">H", n % 999))[0], 3)
    return sum(x + 1 for x in pair._replace(right=n))


def by_numpy(self, n):
    return int(np.split(self.table * n, 2)[1].sum()) + int(time.time() < 0)


def counted(self, n):
    self.count += 1
    return n


def counted_later(self, n):
    found = int(Decimal(n)) if n else None
    if found is not None:
        self.log.append(n)
    return n


def counted_for_each(self, n):
    for _ in json.loads("[1, 2]"):
        self.note(self.log, n)
    return n


def through_an_alias(self, n):
    row = self.rows[int(Decimal(1))] if n else []
    row.append(n)
    return n


def in_place(self, n):
    row = self.rows[int(Decimal(0))]
    row += [n]
    return n


def in_a_heap(self, n):
    heapq.heappush(self.rows[0], int(Decimal(n)))
    return n


def as_an_output(self, n):
    np.add(self.table, n, self.table)
    return n


def as_a_later_output(self, n):
    np.clip(self.table + 1, 0, n, self.table)
    return n


class Kind(enum.Enum):
    ONLY = 1

    def note(self):
        Tallied.seen.append(self)


class Tallied(NamedTuple):
    value: int
    seen = []  # noqa: RUF012


def by_an_enum(self, n):
    Kind(int(Decimal(1))).note()
    return n


def by_a_class_attribute(self, n):
    max(Tallied(1), json.loads("[0]"), key=len).seen.append(n)
    return n


def in_a_copy(self, n):
    return copy.deepcopy([n, int(Decimal(1))])[1]


def by_a_key(self, n):
    return sorted(json.loads("[1, 2]"), key=lambda x: self.log.append(x) or x)[0]


def by_a_generator(self, n):
    return int(statistics.mean(self.log.append(x) or x for x in range(2)))


def by_a_method(self, n):
    return int(json.loads("[1]")[0] + sum(map(int, (Decimal(n), Noisy(self)))))


def by_a_default(self, n):
    return len(self.buckets[int(Decimal(n))])


def by_an_iterator(self, n):
    return next(self.ids)


def by_chance(self, n):
    self.rng.random()
    return n


def by_a_global(self, n):
    global CALLS
    CALLS += 1
    return n


def by_text(self, n):
    exec("self.count += 1")
    return n


def by_a_stream(self, n):
    sys.stdout.write(f"{n} ")
    return n


def by_a_print(self, n):
    print(Decimal(n))
    return n


def by_a_file(self, n):
    with open(__file__) as file:
        return len(file.readline()) + n


COMPUTING = [root, in_a_list, from_the_data, in_a_record, by_numpy, in_a_copy]
ACTING = [
    *(counted, counted_later, counted_for_each, through_an_alias, in_place, in_a_heap),
    *(as_an_output, by_a_key, by_a_generator, by_a_method, by_a_default, by_an_iterator),
    *(by_chance, by_a_global, by_text, by_a_stream, by_a_print, by_a_file),
    *(as_a_later_output, by_an_enum, by_a_class_attribute),
]


def ring(jump, *arguments):
    return type("Ring", (Ring,), {"jump": jump})(*arguments)


@pytest.fixture
def moves_at_once(monkeypatch):
    """The plain call finds machine code in the cache, after Python has made a start."""
    monkeypatch.setattr(history, "History", lambda new=history.History: new(due=0.002))
    monkeypatch.setattr(supervisor, "_SUPERVISION_SECONDS", 60)  # A busy machine must not decide.
    history.history_of.cache_clear()
    yield
    history.history_of.cache_clear()


@pytest.mark.parametrize("jump", COMPUTING + ACTING)
def test_a_branch_that_is_never_taken_costs_nothing(jump, moves_at_once):
    assert census(ring(jump, -1), engine="compiled").total == SIZE
    census(ring(jump, -1, 9))
    count = census(ring(jump, -1, 200_000))
    assert (count.total, count.stats.engine) == (200_000, "compiled")


@pytest.mark.parametrize("jump", COMPUTING)
@pytest.mark.parametrize("threads", [1, 3])
def test_one_that_only_computes_is_a_side_exit(jump, threads):
    found = census(ring(jump, 7), engine="compiled", threads=threads)
    assert found.sizes == census(ring(jump, 7), engine="python").sizes


@pytest.mark.parametrize("jump", ACTING)
def test_one_that_may_act_is_refused_when_it_is_reached_and_not_run(jump, capsys):
    problem, calls = ring(jump, 7), CALLS
    with pytest.raises(CompileError, match=r"test_blockers\.py"):
        census(problem, engine="compiled")
    assert problem.watched() == ring(jump, 7).watched()
    assert (calls, capsys.readouterr().out, Tallied.seen) == (CALLS, "", [])


@pytest.mark.parametrize("jump", [counted, through_an_alias, by_an_iterator, by_a_stream])
@pytest.mark.parametrize("rare", [1, 29_999])
def test_the_plain_call_acts_just_as_python_does(jump, rare, moves_at_once, capsys):
    census(ring(jump, -1), engine="compiled")
    seen = []
    for engine in "python", "auto":
        problem = ring(jump, rare, 60_000, 30_000)
        seen.append((census(problem, engine=engine).sizes, problem.watched(), capsys.readouterr()))
    assert seen[0] == seen[1]


class Marking(Problem):
    def __init__(self):
        self.unseen = {0, 1, 7}

    def initial_state(self):
        return 0

    def successors(self, n):
        if n in self.unseen:
            self.unseen.remove(n)
        elif n < 2:
            return
        yield from ((0, (n + 1) % 100_000), (1, n * 7 % 100_000))

    def is_goal(self, n):
        return n == 99_998


def test_a_branch_that_python_has_closed_behind_it_gives_no_false_proof(moves_at_once):
    spent = Marking()
    spent.unseen = {-1}
    assert census(spent, engine="compiled").total == 1
    for _ in range(3):
        assert census(Marking()).sizes == census(Marking(), engine="python").sizes


def test_a_blocker_that_most_states_meet_is_refused_even_in_a_small_search():
    with pytest.raises(CompileError, match="Decimal"):
        census(ring(root, 0, 100, 2), engine="compiled")


def test_an_exit_gives_no_state_of_another_class():
    def moves(n):
        if n == 5:
            yield "same", Decimal(40)
        if n < 9 or type(n) is not int:
            yield "next", int(n) + 1

    with pytest.raises(CompileError, match="Decimal"):
        census(Problem.from_functions(0, moves, bool), engine="compiled")


def test_an_exception_past_a_blocker_is_pythons_own():
    with pytest.raises(json.JSONDecodeError):
        census(ring(lambda self, n: json.loads("[" * n), 7), engine="compiled")


def test_a_counter_in_the_key_counts_pythons_calls_alone(moves_at_once):
    class Keyed(Ring):
        def state_key(self, n):
            if n == 0:
                self.count += 1
            return n

    problems = Keyed(-1, 100_000), Keyed(-1, 100_000)
    Keyed.jump = lambda self, n: n
    census(problems[0]), census(problems[1], engine="python")
    assert problems[0].count == problems[1].count


def test_disk_runs_methods_with_a_blocker_in_python(tmp_path):
    found = census(ring(root, 7, 600), engine=Disk(tmp_path))
    assert found.sizes == census(ring(root, 7, 600), engine="python").sizes


def test_a_common_exit_is_taken_once_for_each_state(monkeypatch):
    def answer(*arguments, original=exits.SideExits.answer):
        taken.append(None)
        return original(*arguments)

    taken = []
    monkeypatch.setattr(exits.SideExits, "answer", answer)
    assert census(ring(root, 7, 200_000), engine="compiled").total == 200_000
    assert 400 <= len(taken) < 500


def test_no_object_in_the_problem_troubles_the_note_of_its_data(moves_at_once):
    class Touchy:
        def __getattribute__(self, name):
            raise RuntimeError(name)

    problem = ring(root, -1, 50)
    (detached := io.TextIOWrapper(io.BytesIO())).detach()
    for odd in detached, Touchy(), mock.Mock():
        problem.odd = odd
        assert census(problem).total == 50
