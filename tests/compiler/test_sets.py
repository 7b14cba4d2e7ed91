"""Sets, in states and as locals. A program in which their order could show is refused."""

import textwrap

import pytest
from helpers import define

from statesearch import CompileError, Problem, census, layers, solve
from statesearch._engines.native import problem as native

SOURCE = """
import heapq, itertools, math
from collections import Counter
from statesearch import Problem

class Case(Problem):
    def initial_state(self):
        return frozenset({{64, 8, 3, 17}}), None
    def successors(self, state):
        if state[1] is None:
            for n in range(-1, 20, 4):
                yield n, (state[0], (self.value(state[0] | {{n}}, n),))
    def is_goal(self, state):
        return False
    def value(self, s, n):
{body}
"""

SAME_IN_ANY_ORDER = """
return sum(x * x for x in s), min(s), max(abs(x - n) for x in s), len([x for x in s if x > n])
return any(x > n for x in s), all(x for x in s), tuple(sorted(s)), tuple(sorted(x % 3 for x in s))
return frozenset(x // 4 for x in s), frozenset(map(abs, s)), n + 1 in (x for x in s)
return min(s, key=lambda x: 3 * abs(x - n) + (x > n)), tuple(sorted(s, key=lambda x: -x))
return next((x for x in s if x > 60), None), math.prod(s), {n}.union(*({x} for x in sorted(s))) == s
total = mask = 0|for x in s:|  total += x|  total -= 1|  mask ^= x|return total, mask
a, b = math.inf, 0|for x in s:|  d = x % 9|  b = max(b, d)|  if d < a:|    a = d|return int(a), b
for x in s:|  if x == n + 4:|    return False|return True
found = False|for x in s:|  if x < n:|    found = True|    break|return found
u = []|for x in s:|  if x == 7:|    return None|  u.append(x)|return frozenset(u), len(u), 3 in u
marks = [0] * 5|for x in s:|  marks[x % 5] = 1|return tuple(marks)
t = 0|for x in s:|  try:|    t += 9 // (x - 8)|  except ZeroDivisionError:|    t -= 1|return t
u = set()|for x in s:|  u = u | {x % 5}|return frozenset(filter(None, u))
marks = [0] * 5|for x in s:|  marks[x % 5] = n|return tuple(marks)
d = dict.fromkeys(s, 9)|for x in s:|  d[x] = min(d[x], x)|return sum(d.values())
h = []|for x in s:|  heapq.heappush(h, (x % 2, x))|return heapq.heappop(h), heapq.heappop(h)
for _ in range(n % 3):|  s = [x + 1 for x in s]|return tuple(sorted(s))
u = set()|for x in s:|  for y in s:|    u.add(x - y)|return frozenset(u)
d = {x: x % 3 for x in s}|return d[3], tuple(sorted(d.items())), sum(d.values())
out = []|for x in s:|  row = [0, 0]|  row[x % 2] = x|  out += [tuple(row)]|return frozenset(out)
return frozenset(s - frozenset(pair) for pair in itertools.combinations(s, 2) if 3 in pair)
return sum(a * 2 - b > 0 for a, b in itertools.permutations(s, 2))
"""
SHOWS_THE_ORDER = """
return tuple(s)
return list(s)[0]
return [x for x in s].index(3)
return next(iter(s))
return set(s).pop()
return min(s, key=lambda x: x % 2)
return tuple(sorted(s, key=lambda x: x % 2))
return tuple(sorted(frozenset({x}) for x in s))
return sum(x / 10 for x in s)
return sum(i * x for i, x in enumerate(s))
return frozenset(zip(s, (1, 2)))
return frozenset(zip(iter((1, 2)), iter(s)))
return frozenset(itertools.islice(s, 2))
return frozenset(a - b for a, b in itertools.combinations(s, 2))
return tuple({x: 1 for x in s})
return {x % 2: x for x in s}[0]
a, *_ = s|return a
for x in s:|  return x
for x in s:|  pass|return x
for x in s:|  if x == 3:|    return True|  if x == 8:|    return False
total = 0|for x in s:|  total = total * 2 + x|return total
total = 0|for x in s:|  total += x|  total *= 2|return total
total = 0|for x in s:|  if total < 9:|    total += x|return total
total = 0|for x in s:|  total += 1|  if x == 8:|    break|return total
text = ()|for x in s:|  text += (x,)|return text
best, at = 9, 0|for x in s:|  d = x % 2|  if d < best:|    best = d|    at = x|return at
u = set()|for x in s:|  if len(u) < 2:|    u.add(x)|return frozenset(u)
u = set()|for x in s:|  u.add(x)|  u.discard(x + 5)|return frozenset(u)
marks = [0]|for x in s:|  marks[0] = x|return marks[0]
marks = [0]|for x in s:|  y = x + 1|  marks[0] = y|return marks[0]
d = {3: 0, 8: 0}|for x in s:|  d[x] = d[3] + d[8] + 1|return d[8]
h = []|for x in s:|  heapq.heappush(h, x)|return h[1]
h = [frozenset({x}) for x in s]|heapq.heapify(h)|return heapq.heappop(h)
rows = [[]]|for x in s:|  rows[0].append(x)|return tuple(rows[0])
out = []|def keep(x):|  out.append(x)|for x in s:|  keep(x)|return tuple(list(out))
def first():|  for x in s:|    yield x|    if x == 8:|      return|return sum(first())
t = 0|try:|  for x in s:|    t += 1 // (x - 8)|except ZeroDivisionError:|  pass|return t
a, b = [0], [1]|for x in s:|  (a if n else b)[0] = x|return a[0]
a = [0] * 3|for x in {-1, 2, n % 2}:|  a[x] = x|return a[2]
return heapq.heappop(list(s))
d = {}|return min(s, key=lambda x: d.setdefault(x, len(d)))
return next(t for t in itertools.count() for x in s if t == x == 3)
last = 0|def note(x):|  nonlocal last|  last = x|for x in s:|  note(x)|return last
"""


def case(body):
    lines = body.replace(" | ", "\0").replace("|", "\n").replace("\0", " | ")
    return define(SOURCE.format(body=textwrap.indent(lines, " " * 8)))["Case"]()


def found(problem, engine):
    return [set(layer) for layer in layers(problem, engine=engine)]


@pytest.mark.parametrize("body", SAME_IN_ANY_ORDER.strip().splitlines())
@pytest.mark.parametrize("has_masks", [False, True])
def test_what_is_the_same_in_any_order_compiles(body, has_masks, monkeypatch):
    monkeypatch.setattr(native, "may_suit_masks", lambda start: has_masks)
    assert found(case(body), "compiled") == found(case(body), "python")


@pytest.mark.parametrize("body", SHOWS_THE_ORDER.strip().splitlines())
def test_what_could_show_the_order_is_refused(body):
    with pytest.raises(
        CompileError, match=r"(?s)in (value|<genexpr>|first|successors).*(set|order)"
    ):
        found(case(body), "compiled")


def moved(cells):
    for x, y in cells:
        for cell in (x + 1, y), (x, (y + 5) % 9):
            if cell[0] < 3 and cell not in cells:
                yield cell, cells - {(x, y)} | {cell}


def test_successors_may_loop_over_a_set():
    start, goal = frozenset({(0, 0), (0, 8), (1, 3)}), frozenset({(2, 1), (2, 2), (2, 7)})
    problem = Problem.from_functions(start, moved, lambda cells: cells == goal)
    assert found(problem, "compiled") == found(problem, "python")
    assert solve(problem, engine="compiled").depth == solve(problem, engine="python").depth


def test_a_fault_among_unordered_moves_is_pythons_exception():
    problem = Problem.from_functions(
        frozenset({64, 8, 0, 17, 33}), lambda s: [(1 // x, s - {x}) for x in s], lambda s: False
    )
    with pytest.raises(ZeroDivisionError):
        census(problem, engine="compiled")


def test_a_set_may_have_hundreds_of_members():
    def moves(lit):
        for low in 0, 100, 200:
            yield low, lit ^ frozenset(range(low, low + 150))

    problem = Problem.from_functions(frozenset(), moves, lambda lit: False)
    assert found(problem, "compiled") == found(problem, "python")


def test_a_set_finds_its_members_at_every_size_at_which_its_layout_changes():
    def moves(state):
        held, _ = state
        if len(held) < 70:
            more = set(held)
            more.add(len(held) * 37 % 101)
            backward = frozenset(sorted(held, reverse=True))
            facts = backward == held, backward ^ {0, 500} == held, held - {0} < more
            yield None, (frozenset(more), (sum(x for x in range(101) if x in more), *facts))

    problem = Problem.from_functions((frozenset(), (0, True, True, True)), moves, bool)
    assert found(problem, "compiled") == found(problem, "python")
