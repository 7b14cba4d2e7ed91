"""Writes a small random problem for each seed, from across docs/subset.md and a little beyond.

Consecutive seeds, `VARIANTS` at a time, have the same rules, so that they can share machine code.
Each has its own data, start and goal, and so its own graph of states.

In the rules ``a``, ``b`` and ``c`` are ints, ``t`` is a tuple of ints, ``o`` is an int or None, and
``items`` is a list. In a template ``$I`` stands for any int, ``$B`` for a condition and ``$T``
for a tuple of ints.
"""

import random
import re
import textwrap
from typing import NamedTuple

from generated_values import HELD_AS, VALUES

VARIANTS = 10
EDGES = [2**31, 2**32 - 1, 2**62, 2**63 - 1, -(2**63), -(2**62) - 1, 3037000500, 63, 64]


def split(text):
    return [each.strip() for each in re.split(r"[;\n]", text) if each.strip()]


INTS = split("""
    ($I + $I); ($I - $I); ($I * $I); ($I & $I); ($I | $I); ($I ^ $I); ($I + $I); ($I - $I)
    ($I // ($I or 3)); ($I % ($I or -3)); ($I << $I % 5); ($I >> $I % 70); ($I % 9) ** ($I % 3)
    (-$I); (~$I); (+$I); abs($I); divmod($I, -5)[$B]; pow($I, 2, 7); math.gcd($I, $I)
    math.isqrt(abs($I)); ($I).bit_length(); ($I).bit_count(); operator.sub($I, $I)
    ($B + $I); int($B); ($I if $B else $I); ($I and $I); ($I or $I); (o or $I)
    ($I if o is None else o); min($I, $I); max($I, $I, $I); max($T, default=$I)
    min($T, key=abs, default=$I); sum($T); len($T); $T.count($I); math.prod($T[:2])
    t[$I % len(t)]; t[-1]; items[$I % -2]; (*$T, 4).index(4); len(set($T))
    next((x for x in $T if x > $I), $I); sum(x * y for x in $T for y in (1, -2) if x != y)
    sum({x % 3 for x in $T}); {x: x + 1 for x in $T}.get($I, $I); len({$I, $I} & {1, 2})
    (lambda x, y=2: x - y)($I); sum($B for _ in range(2))
""")
RAISING_INTS = split("""
    ($I // $I); ($I % $I); (1 << $I % 9 - 1); t[$I]; $T[0]; $T.index($I); min($T); (o + 1)
    {1: 2, 0: 3}[$I % 3]; math.isqrt($I); next(x for x in $T if x)
""")
SIMPLE_CONDITIONS = split("""
    ($I < $I); ($I >= $I); ($I == $I); ($I != $I); ($I % 2 == 0); ($I in $T); ($I not in (0, 2, 5))
    ($T < $T); ($T == $T); (o is None); (o == $I); bool($T); (not $I); ($I in range(-2, 9, 3))
""")
CONDITIONS = SIMPLE_CONDITIONS + split("""
    (not $B); ($B and $B); ($B or $B); ($B ^ $B); ($I <= $I < $I); any(x > $I for x in $T)
    all($T); (set($T) <= {0, 1, $I}); isinstance(o, int)
""")
TUPLES = split("""
    ($I, $I); $T[$I:]; $T[:$I]; $T[$I:$I:-1]; $T[::2]; $T[::-1]; ($T + $T); ($T * ($I % 3))
    (*$T, $I); ($T if $B else $T); tuple(sorted($T)); tuple(sorted($T, key=abs, reverse=True))
    tuple(reversed($T)); tuple(x + $I for x in $T); tuple([x for x in $T if x < $I])
    tuple(x - y for x, y in zip($T, $T)); tuple(range($I % 4)); tuple(range(2, $I % -3, -2))
    tuple(i * x for i, x in enumerate($T, 1)); tuple(map(abs, $T)); tuple(filter(None, $T))
    tuple(sorted(set($T))); tuple(itertools.accumulate($T)); tuple(itertools.chain($T, $T))
    tuple(y - x for x, y in itertools.pairwise($T)); tuple(itertools.islice($T, 2))
    tuple(x ^ y for x, y in itertools.combinations($T[:3], 2))
""")
STATEMENTS = [
    *split("""
        a = $I; b += $I; c ^= $I; a //= $I or 2; a, b = b, $I; c: int = $I; a = b = $I
        o = $I if $B else None; t = (*$T, $I); c, *_ = (*$T, $I); items[$I % 2] = $I
        items[0] -= $I; items.append($I); items.extend($T); items.insert($I, $I); items.sort()
        items.reverse(); items[2:] = $T; del items[2:]; items[0], items[-1] = items[-1], items[0]
    """),
    "if len(items) > 2:\n    c = items.pop()",
    "if (k := $I) > 1:\n    b = k",
    "k = abs($I) % 20\nwhile k > 1:\n    k //= 2\n    c += k",
    "match $I % 5:\n    case 0 | 3:\n        a += 1\n    case 1 if $B:\n        b = $I",
    "alias = items\nalias.append($I)",
    "seen = {}\nfor k in $T:\n    seen[k % 3] = seen.get(k % 3, 0) + 1\nc = sum(seen.values())",
    "def bump(k):\n    nonlocal c\n    c += k\n    return c\nb = bump($I) - bump(1)",
]


class Feature(NamedTuple):
    """Definitions, and templates that use them.

    ``$D`` becomes a small int of the seed's own, ``$L`` a few of them, and ``$M`` a dict's items.
    """

    definitions: str = ""
    data: str = ""
    ints: str = ""
    conditions: str = ""
    tuples: str = ""


DATA = [
    Feature(data="self.k = $D", ints="self.k; ($I - self.k)"),
    Feature(data="self.flag = $D > 2", conditions="self.flag"),
    Feature(
        data="self.row = [$L]",
        ints="self.row[$I % len(self.row)]; self.row[-1]",
        conditions="($I in self.row)",
        tuples="tuple(self.row[$I:])",
    ),
    Feature(
        data="self.rows = [($L,), (), ($L,)]",
        ints="len(self.rows[$I % 3]); self.rows[2][-1]",
        tuples="self.rows[$I % 3]",
    ),
    Feature(
        data="self.map = {$M}",
        ints="self.map.get($I, $I); (self.map.get($I) or 0); sum(self.map.values())",
        conditions="($I in self.map)",
        tuples="tuple(self.map); tuple(k - v for k, v in self.map.items())",
    ),
    Feature(
        data="self.cells = {(r, k): r * k + $D for r in range(3) for k in ($L,)}",
        ints="self.cells.get(($I % 3, $I), $I)",
        conditions="(($I, $I) in self.cells)",
    ),
    Feature(
        data="self.edges = {k: [k - $D, $L] for k in range(-1, 3)}",
        tuples="tuple(self.edges[$I % 4 - 1])",
    ),
    Feature(
        data="self.walls = {$L}",
        ints="len(self.walls)",
        conditions="($I in self.walls); self.walls.isdisjoint($T)",
        tuples="tuple(sorted(self.walls))",
    ),
    Feature(data="self.holes = [$D, None, $D]", ints="(self.holes[$I % 3] or $I)"),
    Feature(
        data="self.words = array.array('h', [$D, $L])",
        ints="self.words[$I % 2]",
        tuples="tuple(self.words)",
    ),
    Feature(data="self.raw = bytes(k % 256 for k in ($D, $L))", ints="self.raw[$I % -2]"),
    Feature(
        data="self.grid = np.array([[$D, $D, $D], [$D, $D, $D]], np.int16)",
        ints="int(self.grid[$I % 2, $I % 3]); int(self.grid[$I % -2][1])",
    ),
    Feature(
        data="self.text = ['#.a'[k % 3] + '.B#'[k % 2 :][:2] for k in ($D, $D)]",
        ints="ord(self.text[$I % 2][$I % 3]); self.text[$I % 2].count('.')",
        conditions="(self.text[$I % 2][$I % 3] != '#'); self.text[0][$I % 3].isupper()",
    ),
]

FUNCTIONS = [
    Feature(
        "def halve(n, by=2, *, plus=0):\n    return n // by if n % 2 else n + plus",
        ints="halve($I); halve($I, -3); halve(plus=$I, n=$I)",
    ),
    Feature("def total(*terms):\n    return sum(terms) - len(terms)", ints="total($I, $I, $I)"),
    Feature(
        "def some(n):\n    for i in range(n % 4):\n        yield i * n\n    yield from (n, -1)",
        ints="next(some($I)); max(some($I))",
        conditions="($I in some($I))",
        tuples="tuple(some($I))",
    ),
    Feature(
        "def find(xs, x):\n    for i, y in enumerate(xs):\n        if x == y: return i",
        ints="(find($T, $I) or 0)",
        conditions="(find($T, $I) is None)",
    ),
    Feature(
        "def adder(k):\n    return lambda n: n + k",
        "self.add = adder($D)",
        ints="self.add($I); adder($I)($I)",
        tuples="tuple(map(self.add, $T))",
    ),
    Feature(
        "def twice(f):\n    def wrapper(n):\n        return f(f(n))\n    return wrapper\n"
        "@twice\ndef collatz(n):\n    return 3 * n + 1 if n % 2 else n // 2",
        ints="collatz($I)",
    ),
    Feature("@functools.cache\ndef square(n):\n    return n * n % 11", ints="square($I)"),
    Feature(
        "def scale(k, n):\n    return k * n - 1",
        "self.scale = functools.partial(scale, $D)",
        ints="self.scale($I)",
    ),
    Feature("RULES = (lambda n: n + 1, lambda n: -n, lambda n: n // 2)", ints="RULES[$I % 3]($I)"),
    Feature(
        """
        class Base:
            bias = 2
            def rate(self, n): return n + self.bias
            @staticmethod
            def sign(n): return (n > 0) - (n < 0)
        class Judge(Base):
            def __init__(self, k): self.k = k
            def rate(self, n): return super().rate(n) * self.double
            @property
            def double(self): return 2 * self.k
        """,
        "self.judge = Judge($D)",
        ints="self.judge.rate($I); Judge.sign($I); self.judge.double",
    ),
    Feature(
        """
        class Way(enum.Enum):
            UP, DOWN, STAY = -1, 1, 0
            def apply(self, n): return n + self.value
        WAYS = tuple(Way)
        """,
        ints="WAYS[$I % 3].value; WAYS[$I % 3].apply($I)",
        conditions="(WAYS[$I % 3] is Way.UP); bool(WAYS[$I % 3])",
    ),
]

# A subclass of a built-in: its value, the methods that it may override, and ways to use it. `@` is
# the instance. A use need not touch an overridden method, nor go through it if it seems to.
_SEQUENCE_METHODS = """
    __getitem__(self, i): return i * 2 - 1; __len__(self): return 1; __bool__(self): return False
    __iter__(self): yield from (3, -1); __contains__(self, x): return x % 2 == 0
    __reversed__(self): yield 5; __eq__(self, other): return True; count(self, x): return x
    __lt__(self, other): return True; __gt__(self, other): return False
"""
_SEQUENCE_USES = {
    "ints": "@[$I % 2]; @[-1]; len(@); sum(@); max(@); @.count($I); next(iter(@))",
    "conditions": "($I in @); bool(@); (not @); any(x > $I for x in @); (@ == $T); ($T != @)",
    "tuples": "tuple(@); (*@, $I); tuple(reversed(@)); tuple(sorted(@));"
    "tuple(x + y for x, y in zip($T, @)); tuple(i - x for i, x in enumerate(@))",
}
_NUMBER_METHODS = """
    __add__(self, k): return k - 1; __radd__(self, k): return k * 2; __mul__(self, k): return k + 3
    __rsub__(self, k): return k; __neg__(self): return 4; __bool__(self): return False
    __eq__(self, k): return k == 1; __lt__(self, k): return k % 2 == 0; __hash__(self): return 1
    __gt__(self, k): return k < 0; __abs__(self): return 2; __int__(self): return 3
    __index__(self): return 0; __mod__(self, k): return 1; __add__(self, k): return NotImplemented
"""
_NUMBER_USES = {
    "ints": "(@ + $I); ($I + @); (@ * $I); ($I - @); (-@); abs(@); int(@); (@ % 3); sum((a, @));"
    "int(min($I, @)); int(@ or $I); (t * 9)[@]",
    "conditions": "(@ == $I); ($I == @); (@ != $I); (@ < $I); ($I < @); bool(@); (@ in $T);"
    "(@ in {0, 1, 2, 3})",
}
BASES = [
    ("int", "$D", _NUMBER_METHODS, _NUMBER_USES),
    ("tuple", "($D, $L)", _SEQUENCE_METHODS, _SEQUENCE_USES),
    ("list", "[$D, $L]", _SEQUENCE_METHODS, _SEQUENCE_USES),
    ("collections.namedtuple('Pair', 'x y')", "$D, $D", _SEQUENCE_METHODS, _SEQUENCE_USES),
    (
        "dict",
        "{0: $D, 1: $D, $M}",
        """
        __missing__(self, k): return -k; __getitem__(self, k): return k + 1
        __contains__(self, k): return k > 2; __iter__(self): yield 7; __len__(self): return 0
        get(self, k, default): return k; values(self): return (1, 2)
        """,
        {
            "ints": "@[$I % 2]; @[$I % 3]; @.get($I, $I); len(@); sum(@.values()); sum(@)",
            "conditions": "($I in @); bool(@); ($I in @.keys())",
            "tuples": "tuple(@); tuple(k + v for k, v in @.items())",
        },
    ),
    (
        "frozenset",
        "{$L}",
        "__contains__(self, k): return k > 2; __len__(self): return 0; __iter__(self): yield 7",
        {"ints": "len(@); sum(@)", "conditions": "($I in @); bool(@); @.isdisjoint($T)"},
    ),
    (
        "str",
        "'abcabc'[$D % 3 :]",
        """
        __getitem__(self, i): return 'z'; __len__(self): return 1; __iter__(self): yield 'q'
        __contains__(self, x): return x == 'x'; __eq__(self, x): return x == 'b'
        count(self, x): return 9
        """,
        {
            "ints": "ord(@[$I % 3]); len(@); @.count('a'); sum(ord(x) for x in @)",
            "conditions": "('abx'[$I % 3] in @); ('abx'[$I % 3] == @); bool(@)",
        },
    ),
]

# Side exits, memos, logs, calls into CPython, and numbers that are not words.
WITH_PYTHON = [
    Feature("def wide(n):\n    return n if n % 5 else ((n + 9) << 300) % 7", ints="wide($I)"),
    Feature(ints="int(math.inf * ($I % 6) > 0); int((2**60 * ($I % 7 == 0) + 5) / 3) % 5"),
    Feature(
        """
        MEMO = {1: 5}
        def remembered(n):
            if n not in MEMO:
                MEMO[n] = n * n % 7
            return MEMO[n]
        """,
        ints="remembered($I % 9)",
    ),
    Feature(
        "def logged(n):\n    logging.getLogger('rules').debug('%s', n)\n    return n",
        ints="logged($I); hash($I); hash($T) % 5",
    ),
    Feature(
        data="self.heights = np.array([$D, $D, $D], np.float32) / 3",
        ints="int(self.heights[$I % 3] * 7)",
        conditions="bool(self.heights[$I % 3] < int($I))",
    ),
    Feature(data="self.pairs = {$M}.items()", tuples="tuple(k * v for k, v in self.pairs)"),
    Feature(
        data="self.keys = [($D + 5) * 2**70 + k for k in range(3)]",
        ints="(self.keys[$I % 3] ^ self.keys[0]) % 11; ($I * 2**61 * 9 >> 62)",
    ),
    Feature(
        ints="int(fractions.Fraction($I, 3) * 2); fractions.Fraction($I, $I % 4 + 1).denominator",
        conditions="(fractions.Fraction($I, 4) < $I)",
    ),
    Feature(
        ints="int((np.array([$I % 9, 1, 2]) * 3).sum()); int(np.arange(5)[$I % 3 :].max())",
        tuples="tuple((np.arange(3) + $I % 9).tolist())",
    ),
    Feature(
        ints="hashlib.md5(str(int($I)).encode()).digest()[0]; len(re.findall('1+', str(int($I))))",
        conditions="bool(re.match(r'-?[1-4]', str(int($I))))",
    ),
    Feature(
        """
        def rooted(n):
            if n % 23 == 4:
                return int(decimal.Decimal(abs(n)).sqrt()) + len(json.dumps([n]))
            return n
        """,
        ints="rooted($I)",
    ),
    Feature(
        "LOG = []\ndef noted(n):\n    if n == 10**9 + 7:\n        LOG.append(n)\n    return n",
        ints="noted($I)",
    ),
    Feature(
        ints="int(np.hypot($I % 9, 0.3) * 99); int(np.dot(($I % 9, 1), (2, 3)))",
        conditions="(len(f'{$I / 7:.2f}') > 4)",
        tuples="tuple(np.roll(np.arange(4), $I % 9).tolist())",
    ),
    Feature(ints="{'n': $I, 't': $T}['n']", tuples="{'n': $I, 't': $T}['t']"),
]

# Methods of a class with a field `x`, each with the uses that it allows.
SPECIAL_METHODS = [
    ("def __add__(self, k): return self.x - k", "ints", "(@ + $I)"),
    ("def __radd__(self, k): return self.x * 2 + k", "ints", "($I + @); sum([@, @])"),
    ("def __neg__(self): return self.x + 1", "ints", "(-@)"),
    ("def __call__(self, k): return self.x ^ k", "ints", "@($I)"),
    ("def __getitem__(self, i): return (self.x, 1, -2)[i]", "ints", "@[$I % 3]; sum(@)"),
    ("def __len__(self): return self.x % 3", "ints", "len(@); (1 if @ else $I)"),
    ("def __getattr__(self, name): return 3", "ints", "@.absent"),
    ("@property\ndef half(self): return self.x // 2", "ints", "@.half"),
    ("def __bool__(self): return self.x > 1", "conditions", "bool(@); (not @); any([@, @])"),
    ("def __contains__(self, k): return k < self.x", "conditions", "($I in @); ($I not in @)"),
    (
        "def __eq__(self, other): return self.x % 2 == other.x % 2\n"
        "def __hash__(self): return self.x % 2",
        "conditions",
        "(@ == @); (@ != @); (@ in [@, @]); ((1, @) == (1, @)); (len({@, @}) == 1)",
    ),
    (
        "def __lt__(self, other): return self.x % 3 < other.x % 3",
        "ints",
        "min(@, @).x; max([@, @]).x; sorted([@, @, @])[1].x; int(@ > @)",
    ),
    (
        "def __iter__(self):\n    yield self.x\n    yield 2",
        "tuples",
        "tuple(@); (*@, $I); tuple(x * y for x, y in zip($T, @))",
    ),
]
RECORDS = [
    "class {}(NamedTuple):",
    "@dataclasses.dataclass(frozen=True)\nclass {}:",
    "@dataclasses.dataclass(frozen=True, slots=True)\nclass {}:",
    "@attrs.frozen(auto_detect=True)\nclass {}:",
]
ACTIONS = ["{n}", "'move {n}'", "({n}, c % 3)", "f'{n}: {{c}}'", "None"]
IMPORTS = {
    name: f"import {name}"
    for name in split("""
        array; bisect; collections; copy; dataclasses; enum; functools; heapq; itertools; math
        decimal; fractions; hashlib; json; logging; operator; re
    """)
} | {
    "NamedTuple": "from typing import NamedTuple",
    "attrs": "import attrs",
    "np": "import numpy as np",
    "Problem": "from statesearch import Problem",
}


def indent(lines, levels=1):
    return textwrap.indent("\n".join(lines), "    " * levels)


class Writer:
    """Writes one set of rules, leaving ``$D``, ``$L`` and ``$M`` for the data."""

    def __init__(self, number):
        self.random = random.Random(f"rules {number}")
        self.edginess = self.random.choice([0] * 7 + [0.04])
        self.templates = {"I": INTS, "B": CONDITIONS, "T": TUPLES}
        if self.chance(0.15):
            self.templates["I"] = INTS + RAISING_INTS
        self.features = [*self.random.sample(DATA, 2), self.random.choice(FUNCTIONS)]
        if self.chance(0.6):
            definitions, *uses = self.random.choice(VALUES)
            self.features.append(Feature(definitions, "", *uses))
        if self.chance(0.3):
            self.features.append(self.special_methods())
        if self.chance(0.25):
            self.features.append(self.random.choice([self.subclass] * 5 + [self.int_enum])())
        if self.chance(0.5):
            self.features.append(self.random.choice(WITH_PYTHON))
        self.own = {
            kind: [use for feature in self.features for use in split(getattr(feature, field))]
            for kind, field in (("I", "ints"), ("B", "conditions"), ("T", "tuples"))
        }

    def chance(self, probability):
        return self.random.random() < probability

    def overrides(self, methods):
        chosen = self.random.sample(split(methods), self.random.randint(0, 3))
        lines = [f"def {method}" for method in chosen]
        if any("__eq__" in line for line in lines):
            lines.append("def __hash__(self): return 1")
        return indent(lines or ["pass"])

    def subclass(self):
        base, value, methods, uses = self.random.choice(BASES)
        instance = self.random.choice(["self.odd[0]", "self.odd[c % 2]"])
        return Feature(
            f"class Odd({base}):\n{self.overrides(methods)}",
            f"self.odd = Odd({value}), Odd({value})",
            **{kind: text.replace("@", instance) for kind, text in uses.items()},
        )

    def int_enum(self):
        instance = self.random.choice(["Level.HIGH", "LEVELS[c % 3]"])
        return Feature(
            "class Level(enum.IntEnum):\n    LOW, MIDDLE, HIGH = range(3)\n"
            f"{self.overrides(_NUMBER_METHODS)}\nLEVELS = tuple(Level)",
            **{kind: text.replace("@", instance) for kind, text in _NUMBER_USES.items()},
        )

    def special_methods(self):
        """A record, or a subclass of one, that is made in the search; or a plain object as data."""
        chosen = self.random.sample(SPECIAL_METHODS, 3)
        methods = indent(method for method, _, _ in chosen)
        record, data, instance = self.random.choice(RECORDS), "", "Thing($I)"
        if self.chance(0.25):
            head = "class Thing:\n    def __init__(self, x): self.x = x"
            data, instance = "self.things = [Thing($D), Thing($D)]", "self.things[$I % 2]"
        elif self.chance(0.3):
            head = f"{record.format('Plain')}\n    x: int\nclass Thing(Plain):"
        else:
            head = f"{record.format('Thing')}\n    x: int"
        uses = {"ints": "@.x", "conditions": "", "tuples": ""}
        for _, kind, text in chosen:
            uses[kind] += f";{text}"
        uses = {kind: text.replace("@", instance) for kind, text in uses.items()}
        return Feature(f"{head}\n{methods}", data, **uses)

    def fill(self, template, depth):
        return re.sub(r"\$([IBT])", lambda hole: self.expression(hole[1], depth), template)

    def expression(self, kind, depth):
        if depth > 0 and self.own[kind] and self.chance(0.3):
            return self.fill(self.random.choice(self.own[kind]), depth - 1)
        if depth > 0 and self.chance(0.8):
            return self.fill(self.random.choice(self.templates[kind]), depth - 1)
        if kind == "B":
            return self.fill(self.random.choice(SIMPLE_CONDITIONS), 0)
        if kind == "T":
            return self.random.choice(["t", "t", "(a, b)", "(c, 1, a)", "tuple(items)", "t[1:]"])
        if self.chance(self.edginess):
            return f"({self.random.choice(EDGES)})"
        return self.random.choice(["a", "a", "b", "b", "c", f"({self.random.randint(-4, 9)})"])

    def block(self, depth, in_loop=False):
        for _ in range(self.random.randint(1, 2)):
            if depth and self.chance(0.4):
                head = self.random.choice(["if $B:", "for c in $T[:3]:", "for c in range($I % 3):"])
                yield self.fill(head, 2)
                yield indent(self.block(depth - 1, in_loop or head.startswith("for")))
                if self.chance(0.25):
                    yield f"else:\n{indent(self.block(0, in_loop))}"
            elif self.chance(0.25):
                yield self.move("$I, b, $T, o")
            elif in_loop and self.chance(0.3):
                yield self.fill(f"if $B:\n    {self.random.choice(['break', 'continue'])}", 1)
            else:
                yield self.fill(self.random.choice(STATEMENTS), 2)

    def move(self, arguments):
        action = self.action.format(n=self.random.randrange(9))
        return self.fill(self.emit.format(f"{action}, pack({arguments}{self.baggage})"), 2)

    def state(self):
        """Its definitions, ``pack(a, b, t, o)`` among them, and the line that takes it apart."""
        a, b, t, o = (
            self.random.choice(["a % 11", "a % 13 - 6", "a % 7 * 1000003", "max(-9, min(a, 9))"]),
            self.random.choice(["b % 5", "b % -4", "b & 7"]),
            self.random.choice(
                ["tuple(x % 3 for x in (*t, 0, 1)[:2])", "tuple(x % 3 - 1 for x in t[-2:]) or (0,)"]
            ),
            self.random.choice(["None if o is None else o % 2", "None", "a % 2"]),
        )
        kind = self.random.choice(
            [
                "tuple",
                "tuple",
                "path",
                "nested",
                "int",
                "enum",
                "list",
                "record",
                "record",
                "record",
            ]
            + list(HELD_AS)
            + ["subclass"] * self.chance(0.3)
        )
        definitions, made, unpack = "", f"{a}, {b}, {t}, {o}", "a, b, t, o = state"
        if kind == "path":
            return (
                kind,
                f"def pack(a, b, t, o, path=''):\n    return {made}, path",
                "a, b, t, o, path = state",
            )
        if kind == "nested":
            made = f"({a}, ({b}, b > 1)), {t}, {o}"
            unpack = "(a, (b, high)), t, o = state\nb += high"
        elif kind in HELD_AS:
            made = f"{a}, {b}, {HELD_AS[kind][0].format(f'({t})')}, {o}"
            unpack = f"a, b, held, o = state\nt = {HELD_AS[kind][1].format('held')}"
        elif kind == "int":
            made = "(a % 23 - 11) * 64 + b % 8 * 8 + sum(t) % 8"
            unpack = "a, b, t, o = state >> 6, state // 8 % 8, (state & 3, state >> 2 & 1), None"
        elif kind == "enum":
            definitions = "class Side(enum.Enum):\n    N, E, S = 0, 4, -1\nSIDES = tuple(Side)"
            made = f"{a}, SIDES[b % 3], {t}, {o}"
            unpack = "a, side, t, o = state\nb = side.value"
        elif kind == "list":
            made, unpack = f"[{a}, {b}, *({t})]", "a, b, t, o = *state[:2], tuple(state[2:]), None"
        elif kind != "tuple":
            record = self.random.choice(RECORDS)
            fields = indent(["a: int", "b: int", "t: tuple", "o: int | None"])
            definitions = f"{record.format('State')}\n{fields}"
            if kind == "subclass":
                methods = [
                    "def __eq__(self, other): return self.a == other.a\n"
                    "def __hash__(self): return self.a",
                    "def __bool__(self): return False",
                    "def __lt__(self, other): return self.b > other.b",
                    "def __iter__(self): yield self.a",
                ]
                method = indent([self.random.choice(methods)])
                definitions = f"{record.format('Fields')}\n{fields}\nclass State(Fields):\n{method}"
            made, unpack = f"State({made})", "a, b, t, o = state.a, state.b, state.t, state.o"
        return kind, f"{definitions}\ndef pack(a, b, t, o):\n    return {made}", unpack

    def problem(self):
        kind, state, unpack = self.state()
        self.baggage = ", path + 'ab'[a % 2]" * (kind == "path")
        self.action = self.random.choice(ACTIONS)
        self.emit = self.random.choice(["yield {}", "yield {}", "moves.append(({}))"])
        moves = [self.move("a + 1, b - a, t[1:] + (b,), o"), *self.block(2), *self.block(1)]
        # Every feature has a say in some move, wherever else it is used.
        for feature in self.features:
            uses = split(feature.ints) + split(feature.conditions)
            uses += [f"sum({each})" for each in split(feature.tuples)]
            moves.append(self.fill(f"c += {self.random.choice(uses)}", 0))
        moves.append(self.move("c, a + b, (*t, *items), b if a % 3 else None"))
        if "append" in self.emit:
            moves = ["moves = []", *moves, "return moves"]
        methods = {
            "successors(self, state)": moves,
            "is_goal(self, state)": [
                self.fill("return (a + 3 * b + sum(t)) % 17 == self.goal and ($B or a > b)", 1)
            ],
        }
        if kind in ("list", "path") or self.chance(0.15):
            key = self.random.choice(
                ["a, b, t", "a, tuple(sorted(t))", "a * 9 + b", "abs(a), b, t"]
            )
            methods["state_key(self, state)"] = [f"return {key}"]
        if self.chance(0.25):
            cost = self.fill("return $I % 4 + (state != following)", 1)
            cost += " + 0.1" * self.chance(0.4)
            methods["step_cost(self, state, action, following)"] = [cost]
        if self.chance(0.2):
            estimate = self.random.choice(["int($B)", "$I % 2", "math.inf if a == 5 else int($B)"])
            methods["heuristic(self, state)"] = [
                "if self.is_goal(state):\n    return 0",
                self.fill(f"return {estimate}", 1),
            ]
        data = [feature.data for feature in self.features if feature.data]
        members = [
            "def __init__(self):",
            indent(["self.start = pack($D, $D, ($L,), $D)", "self.goal = $D", *data]),
            "def initial_state(self):\n    return self.start",
        ]
        for signature, body in methods.items():
            needs_more = re.search(r"\b(c|items)\b", "\n".join(body))
            more = ["c, items = a - b, [b, t[0]]"] if needs_more else []
            members += [f"def {signature}:", indent([unpack, *more, *body])]
        parts = [*(textwrap.dedent(feature.definitions) for feature in self.features), state]
        parts += [f"class Generated(Problem):\n{indent(members)}", "problem = Generated()"]
        text = "\n\n".join(part.strip() for part in parts if part)
        imports = [line for name, line in IMPORTS.items() if re.search(rf"\b{name}[.)]", text)]
        return "\n".join(imports) + f"\n\n{text}\n"


def source_of_seed(seed):
    """A module that defines ``problem``."""
    numbers = random.Random(f"data {seed}")

    def data(hole):
        few = [numbers.randint(-4, 9) for _ in range(numbers.randint(1, 4))]
        if hole[1] == "M":
            return ", ".join(f"{key}: {numbers.randint(-4, 9)}" for key in few)
        return ", ".join(map(str, few)) if hole[1] == "L" else f"({few[0]})"

    return re.sub(r"\$([DLM])", data, Writer(seed // VARIANTS).problem())
