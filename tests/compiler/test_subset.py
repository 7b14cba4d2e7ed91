"""Each construct gives Python's answer, Python's exception, or a CompileError."""

import textwrap

import pytest
from helpers import define, outcome

from statesearch import CompileError, census, solve

HEADER = """
import array, dataclasses, enum, functools, itertools, math, operator, random
from collections import defaultdict
from typing import NamedTuple
import attrs
import numpy as np
from statesearch import Problem

class Colour(enum.Enum):
    RED = 1
    GREEN = 2
    BLUE = 3

class Side(enum.IntEnum):
    LEFT = -1
    RIGHT = 1

class Point(NamedTuple):
    x: int
    y: int = 7

@dataclasses.dataclass(frozen=True, order=True)
class Pair:
    a: int
    b: int
    def __post_init__(self):
        assert self.a < 100
    @functools.cached_property
    def total(self):
        return self.a + self.b

@attrs.frozen
class Box:
    corner: Point
    _size: int

class Wall:
    def __init__(self, height):
        self.height, self.weight = height, 0.5
    def __contains__(self, n):
        return n < self.height

@functools.cache
def cached(n):
    return n * n

def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs) + 1
    return wrapper

@logged
def twice(n):
    return 2 * n

def evens(limit):
    for i in range(limit):
        if i % 2 == 0:
            yield i

def factorial(n):
    return n * factorial(n - 1) if n > 0 else 1

def height(n):
    return height(n - 1) + 1 if n > 0 else 0

def countdown(n):
    if n > 0:
        yield n
        yield from countdown(n - 1)

@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

TABLE = [5, -3, 8]
LOG = []

class Case(Problem):
    LIMIT = 3
    def __init__(self):
        self.ragged = [[1], [], [2, 3, 4]]
        self.graph = {0: [1, 2], 3: [4], -2: []}
        self.named = {"a": (1, 2), "b": (3, 4)}
        self.cells = {(0, 1), (2, 3), (-1, 0)}
        self.rows = ["#.a", "B.#"]
        self.grid = np.arange(12).reshape(3, 4)
        self.small = np.array([200, 100, 3], np.uint8)
        self.huge = np.array([1, 2, 3], np.uint64)
        self.flags = np.array([True, False, True])
        self.packed = array.array("h", [-5, 6]), b"xyz"
        self.walls = [Wall(1), Wall(3)]
        self.boxes = [Box(Point(1, 2), 3), Box(Point(4, 5), 6)]
        self.holes = [None, 4, None]
        self.rules = [("up", lambda n: n + 1), ("down", functools.partial(operator.sub, 9))]
        self.counts = defaultdict(int, {1: 2})
        self.nothing = None
        self.__secret = 42
    def initial_state(self):
        return 0, 0, None
    def successors(self, state):
        if not state[0]:
            for n in NUMBERS:
                yield n, (1, n, self.value(n, (n, 3, -1, n * 2, 0, 3)))
    def is_goal(self, state):
        return False
    def value(self, n, t):
"""

EXACT = """
n // 3, n % 3, -7 // (n or 2), 7 % (n or -2), divmod(n, -3), n // 4, n % 4
n >> 1, n << 60, 5 >> 64, -5 >> 200, n >> n + 70, ~n, -n, +n, abs(n)
n ** 3, 2 ** (n + 4), pow(n, 2), (-2) ** 63, (1 << 63) - 1, -9223372036854775808
n.bit_length(), n.bit_count(), math.gcd(n, 6), math.prod(t[:3])
True + True, (n > 0) & (n < 3), (n > 0) | 2, -(n > 0), int(n > 0), bool(n), not n
n and 5, n or 5, n > 0 and n, 0 < n < 3 != n, n if n > 0 else None
n in (1, 2), n in {3, 4}, n not in t[1:3], n in range(-3, 9, 2), n in range(4, -4, -3)
t[n], t[-1], t[n:], t[:n], t[::-1], t[n::2], t[n::-2], t[1:n:-1], t[9:], t[::n or 1]
t + t[:n], t[:2] * n, 2 * t[:1], (*t[:n], n, *t[n:])
t.index(3), t.count(3), t.index(3, n), len(t[n:]), sum(t), sum(t[n:], 4), min(t), max(t[:5])
min(t, key=abs), max(t, key=lambda x: x % 3), min(t[n + 4:], default=9), min(n, 2, -n)
any(x > 5 for x in t), all(t), all(x for x in t[:n]), any(())
tuple(sorted(t)), tuple(sorted(t, key=abs, reverse=True)), tuple(reversed(t[n:]))
tuple(enumerate(t[:2], n)), tuple(zip(t, t[n:])), tuple(map(max, t, t[::-1]))
tuple(x for x in t if x > 0), tuple([x * y for x in t[:2] for y in range(n)]), tuple(filter(None, t))
tuple(zip(*((1, n), (3, 4)))), tuple(evens(n + 4)), next(evens(n), -1), tuple(range(n, -3, -2))
t < t[::-1], t[:n] <= t, t[:n] == t[n:], (n, 1) > (1, n), t != (0, 3, -1, 0, 0, 3), list(t) == t
tuple(itertools.combinations(t[:4], 2)), tuple(itertools.product((0, n), repeat=2))
tuple(itertools.permutations(t[:3])), tuple(itertools.chain(t, evens(n))), tuple(itertools.pairwise(t))
TABLE[n % 3], self.LIMIT, tuple(self.ragged[n % 3]), self.__secret, self.holes[n % 3]
tuple(self.graph.get(n, [])), tuple(self.graph.get(n, ())), n in self.graph, sum(self.graph), len(self.graph)
self.named["ab"[n % 2]], self.named["a"], tuple(k for k, v in self.named.items() if v[0] > n)
(n, n + 1) in self.cells, Point(n, n + 1) in self.cells, tuple(self.cells), t[:n] in self.cells
self.rows[n % 2][n % 3], self.rows[1][n % 3].isupper(), self.rows[n % 2].count("#"), ord(self.rows[0][n % 3])
self.rows[n % 2][n % 3].lower() in "ab", "a" < self.rows[0][n % 3], self.rows[0][n % 3] in self.rows[n % 2]
self.grid[n % 3, n % 4], self.grid[1][n % 4] * n, self.grid.shape[1], sum(self.grid[n % 3]), n in self.grid[0]
int(self.small[n % 3]) + 100, self.small[2] + 1, ~self.flags[n % 3], self.flags[n % 3] and n
self.packed[0][n % 2], self.packed[1][n % 3], self.nothing is None, self.nothing or n
n in self.walls[n % 2], self.walls[n % 2].height, self.boxes[n % 2], self.boxes[n % 2].corner.y
tuple(rule(n) for _, rule in self.rules), cached(n), twice(n), factorial(4), (lambda a, b=2: a * b)(n)
Colour(n % 3 + 1), Colour(n % 3 + 1).name, Colour(n % 3 + 1) is Colour.RED, tuple(c.value for c in Colour)
(Side.LEFT if n < 0 else Side.RIGHT) * n, t[Side.LEFT], Side.RIGHT == n, -Side(1 if n else -1)
Point(n), Point(y=n, x=1)._replace(x=2), Point(n, 2) == (n, 2), Point(n, 2)[::-1], Point(*t[:2]) + (1,)
Pair(n, 1) < Pair(1, n), Pair(n, 2).total, dataclasses.replace(Pair(1, 2), b=n), Pair(n, 1) == (n, 1)
attrs.evolve(self.boxes[0], size=n), self.boxes[n % 2] != self.boxes[0], isinstance(n, int), isinstance(t, list)
len({x % 3 for x in t}), n in set(t[1:]), {1, n} <= set(t), len(set(t) - {n}), {1, n} == {n, 1}
tuple(sorted(set(t) & {0, 1, 2} | {n})), {x: i for i, x in enumerate(t)}[3], tuple(dict(zip(t, t)))
a, *b, c = t; return a, tuple(b), c
(a, b), c = t[:2], n; a, b = b, a; return a, b, c
a = list(t); b = a; b[n] = 9; a.append(n); a += b[:2]; return tuple(b)
a = list(t); x = a.pop(n); a.insert(n + 1, x); a.remove(3); a.reverse(); del a[0]; return tuple(a)
a = list(t); a[1:n] = t[:2]; b = a.copy(); a.sort(); del b[n:]; return tuple(a), tuple(b)
a = list(t); b = tuple(a); c = a[:]; a[0] = 99; return b, tuple(c)
a = [[0] * 2] * 2; b = [[0] * 2 for _ in range(2)]; a[0][n % 2] = b[0][n % 2] = 5; return a[1][0], b[1][0]
a = []; a.extend(range(n * 20)); a.extend(a); return len(a), sum(a)
a = [1]; a.extend(x + 1 for x in a if x < n); return tuple(a)
a = [n]; g = (x + n for x in a); a.append(2); n = 7; return tuple(g)
d = {}; [d.setdefault(x % 2, []).append(x) for x in t]; return tuple(d[1]), len(d)
s = set(range(40)); s.discard(n); s -= {7}; s |= {99}; return len(s), 0 in s, 39 in s
[y := x for x in t]; return y
pow(n, 5, 7), pow(2, n + 4, -5), math.isqrt(n * n + n + 20), math.isqrt(2**63 - 5 - n), math.isqrt(n % 2)
tuple(itertools.accumulate(t)), tuple(itertools.accumulate(t, max)), tuple(itertools.islice(t, n + 4))
d = {1: 2, n: 3, 7: 4}; del d[7]; d.update({5: n}); return d.pop(2, -1), d.pop(5), tuple(d.items())
s = {1, 2}; u = s; s ^= {n}; return len(u), u < {1, 2}
x = math.inf if n > 2 else n; return x + 1 > 2, x == math.inf, min(x, 1) == 1
n / 2 > 1, n > 0.5, self.walls[n % 2].weight > n, (math.inf if n else 1) - 1 > 0, int(max(x / 4 for x in t))
tuple(itertools.combinations(t, n % 3)), tuple(itertools.permutations(t[:3], n % 4))
x = n if n else t; return x == 1, x
n / 2, len({n / 2}), n / 2 // 1, operator.itemgetter(0)(t), frozenset(t), fibonacci(n), repr(Pair(n, 1))
factorial(n), height(n + 390), tuple(countdown(n))
global TABLE; return TABLE[n % 3]
(t[:n], t[n:]), tuple(t[:i] for i in range(n))
tuple(zip(t, evens(n + 4), evens(9))), tuple(map(max, t, evens(n)))
max(*t[:n % 3 + 2]), Point(*t[:n % 2 + 1]), math.gcd(*t[n:]), (lambda *rest: len(rest))(*t[n:])
"""  # noqa: E501

BLOCKS = [
    """
    for i, x in enumerate(t):
        if x == n + 1:
            break
        if x < 0:
            continue
        n += 1
    else:
        return -1, n
    return i, n
    """,
    """
    steps, path = 0, ()
    while n + 5 > 1:
        n, steps, path = (n + 5) // 2 - 5, steps + 1, (*path, n)
    return steps, path
    """,
    """
    queue, seen = [n], {n}
    for x in queue:
        for y in x // 2, x + 3:
            if y not in seen and y < 30:
                seen.add(y)
                queue.append(y)
    return tuple(queue)
    """,
    """
    total = 0
    def add(x):
        nonlocal total
        total += x
    best = None
    for x in t:
        add(x)
        if best is None or x > best:
            best = x
    return total, best
    """,
    """
    match n, n % 2:
        case (1 | 2, _) if n > 1:
            return "two"
        case (_, 0):
            return "even"
    return None
    """,
    """
    match t[:n]:
        case (a, b) if a > 1:
            return b
        case (a,) as whole:
            return whole
        case other:
            return len(other)
    """,
    """
    a, b = 0, 1
    for _ in range(n + 4):
        a, b = b, a
    return a, b
    """,
]

RAISES = {
    "1 << n": ValueError,
    "1 >> n": ValueError,
    "1 // n": ZeroDivisionError,
    "1 % n": ZeroDivisionError,
    "t[n + 2]": IndexError,
    "t[n - 3]": IndexError,
    "TABLE[n]": IndexError,
    "self.grid[0, n]": IndexError,
    "self.rows[0][n]": IndexError,
    "self.graph[n][:0] == []": KeyError,
    "d = {1: 2}; return d.pop(n)": KeyError,
    "t.index(n + 1)": ValueError,
    "min(t[:n])": ValueError,
    "t[::n]": ValueError,
    "len(range(0, 3, n))": ValueError,
    "tuple(zip(t, t[n:], strict=True))": ValueError,
    "Colour(n)": ValueError,
    "Pair(n + 98, 0)": AssertionError,
    "self.holes[n % 3] + 1": TypeError,
    "self.missing": AttributeError,
    "missing": NameError,
    "a, b = t[:n]; return a": ValueError,
    "a = []; return a.pop()": IndexError,
    "int(self.small[2] + n)": OverflowError,
    "if n < 0:\n    x = 1\nreturn x": UnboundLocalError,
    "for x in t[:n]:\n    pass\nreturn x": UnboundLocalError,
}

REFUSED = {
    "n & 2**3000 - 1": "more than 2,048 bits",
    "int(2 ** n)": "negative exponent",
    "(2**60 + n) / 3 > 0": "too large to be a float",
    "int(self.huge[n % 3] + self.grid[0, 0])": "gives a float",
    "self.flags[n % 3] + self.flags[0]": "NumPy type",
    "int(self.small[n % 3] << 1)": "NumPy type",
    "1 if self.grid[n % 3] + 1 else 0": "truth of a ndarray",
    "self.counts[n]": "defaultdict",
    "math.inf * n > 0": "NaN",
    "tuple(set(t))": "would not be Python's",
    "g = evens(n); return sum(g) + sum(g)": "more than once",
    "random.random()": "a call of random",
    "print(n, end='')": "side effects",
    "LOG.append(n)": "side effects",
    "self.ragged[n % 3].append(1)": "side effects",
    "self.graph[n] = []; return": "side effects",
    "self.cells.add((n, n))": "side effects",
    "a = TABLE; a += [1]; return": "side effects",
    "self.nothing = n; return": "side effects",
    "global LOG; LOG = n; return": "side effects",
}


def case(body, constant=False):
    """A problem that works out `body` for nine numbers, or for one that the compiler knows."""
    body = body if "return" in body else f"return {body}"
    # A loop over more than sixteen numbers is not written out.
    numbers = (3,) if constant else [*range(-4, 5)] * 2
    return define(HEADER + textwrap.indent(textwrap.dedent(body), " " * 8), NUMBERS=numbers)[
        "Case"
    ]()


@pytest.mark.parametrize("body", [*EXACT.strip().splitlines(), *BLOCKS])
def test_pythons_answer(body):
    for problem, count in (case(body), 9), (case(body, constant=True), 1):
        expected, found = (census(problem, engine=name) for name in ("python", "compiled"))
        assert found.sizes == expected.sizes == (1, count)
        assert found.farthest == expected.farthest


@pytest.mark.parametrize(("body", "error"), RAISES.items())
def test_pythons_exception(body, error, engine):
    with pytest.raises(error):
        solve(case(body), engine=engine)


@pytest.mark.parametrize(("body", "message"), REFUSED.items())
def test_a_short_error_with_the_users_line(body, message, no_exits):
    with pytest.raises(CompileError, match=message) as caught:
        solve(case(body), engine="compiled")
    lines = str(caught.value).splitlines()
    assert len(lines) <= 4
    assert lines[0].startswith('File "<cell')


@pytest.mark.parametrize(
    "body", ["(2**60 + n) / 3 > 0", "math.inf * n > 0", "g = evens(n); return sum(g) + sum(g)"]
)
def test_python_answers_beyond_a_limit(body):
    assert outcome(case(body), "compiled") == outcome(case(body), "python")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_inverting_a_bool():
    assert outcome(case("~(n > 0)"), "compiled") == outcome(case("~(n > 0)"), "python")
