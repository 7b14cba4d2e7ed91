"""``collections``, ``heapq``, ``bisect``, ``itertools`` and ``operator`` agree with Python."""

import textwrap

import pytest
from helpers import define

from statesearch import CompileError
from statesearch._compiler import (
    FIRST_FAULT,
    Context,
    RowType,
    Words,
    compile_program,
    write_row,
)
from statesearch._state import flatten, grown

ANSWER = RowType("answer", is_compared=False)
ARENA_WORDS = 2**20
HEADER = """
import copy, dataclasses, functools, operator
from bisect import *
from collections import *
from heapq import *
from itertools import *
from operator import attrgetter, itemgetter

LETTERS, BAGS = Counter("abracadabra"), [Counter("ab"), Counter("bbc")]
EDGES, RECENT = defaultdict(list, {1: [2], 2: [3, 4]}), OrderedDict(a=1, b=2)
RECENT.move_to_end("a")
QUEUE, WINDOW = deque([1, 2, 3]), deque([1, 2, 3], 3)
TABLE, GRID = {3 * i: i for i in range(-4, 20)}, [[1, 2, 3], [4, 5, 6]]
SECOND, GETTERS = itemgetter(1), [itemgetter(0, 1), itemgetter(2, 1)]

@dataclasses.dataclass(frozen=True)
class Node:
    cost: int
    name: int

    def __lt__(self, other):
        return self.cost < other.cost

class Coded:
    def __init__(self, code):
        self.code = code

    def __hash__(self):
        return self.code * 2**60 - 1
"""

AGREE = {
    "hashes": """
        numbers = n, n * 2**60, -(2**63), 2**61 - 1, 1 - 2**61, -(2**61), n > 0
        return [hash(x) for x in numbers], hash(t), hash((t[:n], (), numbers)), hash(Coded(n))""",
    "a long queue": """
        queue, total = deque([(n, 0)]), 0
        while queue:
            value, depth = queue.popleft()
            total = (total * 3 + value) % 1009
            if depth < 12:
                queue.extend([(value + 1, depth + 1), (value * 2, depth + 1)])
        return total""",
    "a ring": """
        ring = deque(range(50))
        for step in range(5000):
            ring.rotate(n)
            ring.appendleft(step)
            ring.pop()
        return list(ring), max(ring), ring == deque(t), ring < deque(t)""",
    "deques in the data": """
        free, bounded = copy.copy(QUEUE), WINDOW.copy()
        free.append(n)
        bounded.append(n)
        return list(free), list(bounded), QUEUE[n], n in QUEUE, free == QUEUE""",
    "copies of a dict with an index": """
        grown, merged = TABLE.copy(), {**TABLE, n: 5}
        for key in range(99):
            grown[key] = n
        while len(merged) > n + 9:
            merged.popitem()
        return grown, merged, grown[57], 0 in merged, (TABLE | {n: 2})[3]""",
    "views as sets": """
        keys = TABLE.keys()
        return keys & {n, 3}, {n, 99} - keys, keys >= {n}, {3: n}.items() <= TABLE.items()""",
    "counters in the data": """
        own = LETTERS.copy()
        own["a"] -= n + 4
        own["z"] += 1
        left, bag = dict(LETTERS - own), BAGS[n % 2]
        return left, dict(own & bag), own <= LETTERS, bag["c"], LETTERS.most_common(n)""",
    "operators of counters": """
        a, b = Counter(t), Counter({3: n, 9: 1})
        a -= b
        b |= a
        return dict(a + b), dict(a | b), dict(-Counter({1: n})), a == b, a == {3: 1}, a < b""",
    "counting a set": "return sorted(Counter(k for _, k in {(n, 1), (2, 1), (3, n)}).items())",
    "factories": """
        nested, groups = defaultdict(lambda: defaultdict(int)), defaultdict(set)
        edges = EDGES.copy()
        nested[n][1] += 2
        groups[n].add(1)
        edges[n + 10].append(1)
        return [dict(row) for row in nested.values()], dict(groups), dict(edges), EDGES[1]""",
    "an OrderedDict in the data": """
        own = RECENT.copy()
        own["c"] = n
        own.move_to_end("b")
        return list(own), list(reversed(own.values())), list(RECENT.items())""",
    "ties in a heap": """
        heap = [Node(i * n % 7, i) for i in range(3000)]
        heapify(heap)
        heappush(heap, Node(n, -1))
        return [heappop(heap).name for _ in range(9)], [node.name for node in heap]""",
    "bisect": "return bisect(t, n, 0, -1), bisect_left(range(9), n), bisect([1], 5, 0, n)",
    "groups that are left behind": """
        sizes = [(key, sum(1 for _ in group)) for key, group in groupby("aabccc")]
        firsts = [next(group) for _, group in groupby(reversed(t), lambda x: x > n)]
        return sizes, firsts, [list(group) for _, group in list(groupby(t, bool))]""",
    "an iterator keeps its place": """
        items = iter(t)
        return all(x in items for x in (n, 3)), list(islice(items, 1, n + 4)), list(items)""",
    "any number of rows": """
        turned, pairs = list(zip(*map(reversed, GRID))), list(zip(*[iter(t)] * 4))
        ragged = list(zip_longest(*[t[:i] for i in range(n)]))
        return turned, pairs, ragged, list(map(min, *GRID))""",
    "a list that shrinks under reversed": """
        items, seen = list(t), []
        for item in reversed(items):
            seen.append(item)
            del items[n + 4 :]
        return seen""",
    "getters": """
        named = sorted([(1, "b"), (n, "a")], key=SECOND)
        least = min([Node(n, 1), Node(0, 2)], key=attrgetter("cost"))
        return named, GETTERS[n % 2](t), least.name""",
    "reducing a set": "return functools.reduce(operator.or_, {abs(n), 1, 8}, 0)",
    "the class of each exception": """
        try:
            if n == -4: deque(t[:0]).pop()
            if n == -3: deque(t).remove(99)
            if n == -2: deque(t, 6).insert(0, 1)
            if n == -1: heappop(list(t[:n + 1]))
            if n == 0: dict.fromkeys(t[:n]).popitem()
            if n == 1: defaultdict(None, {0: 1})[n]
            if n == 2: functools.reduce(max, t[:n - 2])
            if n == 3: list(zip(*[t, t[:n]], strict=True))
        except IndexError:
            return 1
        except KeyError:
            return 2
        except ValueError:
            return 3
        except TypeError:
            return 4
        return 0""",
}
REFUSED = {
    "QUEUE.append(n)": "side effects",
    "LETTERS.update(t)": "side effects",
    "heappush(GRID[0], n)": "side effects",
    "hash((t, 'a'))": "Use the value itself",
    "[key for key, _ in groupby(x for x in t)]": "Write list",
    "deque({n, 1}).popleft()": "order",
    "dict.fromkeys({n, 1}).copy().popitem()": "order",
    "functools.reduce(operator.sub, {n, 1})": "order",
    "len(nsmallest(2, [Node(n, 1)]))": "Slice sorted",
    "next(copy.copy(iter(t)))": "a copy of an iterator",
}
FAULTS = {
    "try:\n    return EDGES[n]\nexcept KeyError:\n    return 0": r"\.get\(",
    "q = deque(t)\nfor x in q:\n    q.append(x)\nreturn 0": "changes during a loop",
    "return Counter({n, 1}).most_common(1)": "a tie",
}


def evaluate(function: object, context: Context, n: int, row: Words, sizes: Words) -> int:
    return write_row(ANSWER, row, sizes, function(n, (n, 3, -1, n * 2, 0, 3)))


def function_of(body):
    return define(f"{HEADER}\ndef f(n, t):\n{textwrap.indent(textwrap.dedent(body), '    ')}")["f"]


def run(program, n, expected):
    """The status, the row that was written, and the row that was expected."""
    arena, shape = Words.of((), ARENA_WORDS), grown(program.shapes[ANSWER], expected)
    context = Context(
        inputs=program.inputs,
        cancel=Words.of([0]),
        arena=arena.address,
        arena_end=(arena + ARENA_WORDS).address,
    )
    row = Words.of((), shape.width + 8)
    status = program.functions["evaluate"](context, n, row, Words.of(shape.sizes))
    return status, [row.read(shape.width)], [flatten(x, shape, program.symbols) for x in expected]


@pytest.mark.parametrize("name", AGREE)
def test_pythons_answer_or_a_fault_where_python_raises(name):
    function = function_of(AGREE[name])
    program, answered = compile_program([evaluate], function), 0
    for n in range(-4, 5):
        try:
            expected = [function(n, (n, 3, -1, n * 2, 0, 3))]
        except IndexError:
            assert run(program, n, [])[0] <= FIRST_FAULT, n
        else:
            status, written, wanted = run(program, n, expected)
            assert (status, written) == (1, wanted), n
            answered += 1
    assert answered


@pytest.mark.parametrize("expression", REFUSED)
def test_a_refusal_says_why(expression):
    with pytest.raises(CompileError, match=REFUSED[expression]):
        compile_program([evaluate], function_of(f"return {expression}"))


@pytest.mark.parametrize("body", FAULTS)
def test_what_only_python_can_do_is_a_fault(body):
    program = compile_program([evaluate], function_of(body))
    status, _, _ = run(program, 0, [])
    with pytest.raises(CompileError, match=FAULTS[body]):
        raise program.fault(status).error()
