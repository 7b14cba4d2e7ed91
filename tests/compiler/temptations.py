"""Ordinary Python that a compiler is tempted to get wrong, as the source of whole problems.

Most cases are one mistake: a subclass taken for its base. `test_faults.py` runs them.
"""

import textwrap

IMPORTS = """\
import array, collections, dataclasses, enum, functools, itertools, math, operator
from dataclasses import dataclass
from typing import NamedTuple
import attrs
import numpy as np
from statesearch import Problem
"""

WALK = """
def successors(state):
    n, total = state
    if n < 25:
        yield "on", (n + 1, (total * 31 + ({expression})) % 1000003)

problem = Problem.from_functions((0, 0), successors, lambda state: state[0] == 25)
"""


def walk(definitions, expression):
    """A line of states that add up an int expression of ``n``, so that any wrong value shows."""
    return textwrap.dedent(definitions) + WALK.format(expression=expression)


def subclass(base, method, value, expression):
    """A walk that reads ``X``, whose class overrides one method of a built-in."""
    return walk(f"class Odd({base}):\n    def {method}\nX = Odd({value})", expression)


RING = """
    @dataclass(frozen=True)
    class Ring:
        cells: tuple
        head: int
        def __len__(self): return len(self.cells)
        def __getitem__(self, i): return self.cells[i]
        def __iter__(self): yield from self.cells[self.head :] + self.cells[: self.head]
        def __reversed__(self): yield from self.cells[self.head :]
        def __contains__(self, x): return x == self.head
    def ring(n): return Ring((1, 2, 3), n % 3)
"""
FACING = """
    class Facing(enum.IntEnum):
        N, E, S, W = range(4)
        def __add__(self, turns): return Facing((self.value + turns) % 4)
        def __rsub__(self, other): return 7
        def __lt__(self, other): return self.value > other
        def __bool__(self): return self.value != 3
    ALL = tuple(Facing)
"""
JOB = """
    class Job(NamedTuple):
        name: int
        urgency: int
        def __lt__(self, other): return self.urgency < other.urgency
        def __gt__(self, other): return self.urgency > other.urgency
    def jobs(n): return {Job(name, n) for name in (3, 1, 2, 0, 7, 5)}
"""
SQUARE = """
    {decorator}
    class Square:
        kind: int
        jump = 0
        def reach(self): return 1
    BOARD = [Square(0), Square(1), Square(0)]
    object.__setattr__(BOARD[1], {name!r}, {value})
"""
TABLE = "{0: 5, 1: 6, 2: 7}"

ATTRIBUTES = {
    "a dataclass's extra attribute": walk(
        SQUARE.format(decorator="@dataclass", name="jump", value=3), "BOARD[n % 3].jump"
    ),
    "a frozen dataclass's extra attribute": walk(
        SQUARE.format(decorator="@dataclass(frozen=True)", name="jump", value=3),
        "BOARD[n % 3].jump",
    ),
    "an attrs record's extra attribute": walk(
        SQUARE.format(decorator="@attrs.frozen(slots=False)", name="jump", value=3),
        "BOARD[n % 3].jump",
    ),
    "an attribute that hides a method": walk(
        SQUARE.format(decorator="@dataclass", name="reach", value="lambda: 9"),
        "BOARD[n % 3].reach()",
    ),
    "a property that hides a field": walk(
        """
        class Cell(NamedTuple):
            x: int
        class Doubled(Cell):
            @property
            def x(self): return 2 * self[0]
        """,
        "Doubled(n).x",
    ),
    "a property that hides an attribute": walk(
        """
        class Rules:
            size = property(lambda self: 4)
        X = Rules()
        vars(X)["size"] = 9
        """,
        "X.size + n",
    ),
    "a record among its subclass's": walk(
        """
        @dataclass(frozen=True)
        class Piece:
            x: int
            def reach(self): return self.x
        class Queen(Piece):
            def reach(self): return 8
        ALL = [Piece(1), Queen(1)]
        """,
        "ALL[n % 2].reach() + (ALL[n % 2] == Piece(1))",
    ),
    "__getattribute__": walk(
        """
        @dataclass(frozen=True)
        class Cell:
            x: int
            def __getattribute__(self, name):
                return 7 if name == "x" else object.__getattribute__(self, name)
        X = Cell(1)
        """,
        "X.x + n",
    ),
    "__getattr__": subclass("object", "__getattr__(self, name): return 4", "", "X.size + n"),
    "a descriptor": walk(
        """
        class Four:
            def __get__(self, instance, owner): return 4
            def __set__(self, instance, value): vars(instance)["size"] = value
        class Rules:
            size = Four()
        X = Rules()
        X.size = 9
        """,
        "X.size + n",
    ),
    "a special method on an instance": walk(
        """
        class Row:
            def __len__(self): return 2
        X = Row()
        X.__len__ = lambda: 5
        """,
        "len(X) + n",
    ),
    "a record's __new__": walk(
        """
        class Cell(collections.namedtuple("Cell", "x")):
            def __new__(cls, x): return super().__new__(cls, x % 3)
        """,
        "Cell(n).x + Cell(1)._replace(x=n).x",
    ),
    "a record's __post_init__": walk(
        """
        @dataclass(frozen=True)
        class Cell:
            x: int
            def __post_init__(self): object.__setattr__(self, "x", self.x % 3)
        """,
        "Cell(n).x + dataclasses.replace(Cell(1), x=n).x",
    ),
    "a metaclass's __instancecheck__": walk(
        """
        class Meta(type):
            def __instancecheck__(cls, value): return value % 2 == 0
        class Even(metaclass=Meta): pass
        """,
        "isinstance(n, Even)",
    ),
    "a global that hides a built-in": walk("def abs(n): return 3", "abs(n)"),
}

TRUTH = {
    **{
        f"an empty dict's {view}": walk("", f"not {{k: 1 for k in range(n % 2)}}.{view}()")
        for view in ("keys", "values", "items")
    },
    "an empty view of data": walk("ALL = [{}, {1: 2}]", "1 if ALL[n % 2].keys() else 2"),
    "an empty range": walk("", "bool(range(n % 3, 1))"),
    "an empty generator": walk("", "bool(k for k in range(n % 2))"),
    "an empty zip": walk("", "not zip(range(n % 2), (1, 2))"),
    "a NamedTuple with no fields": walk("class Unit(NamedTuple): pass", "n if Unit() else 1"),
    "an enum member of value 0": walk(
        "ALL = tuple(enum.Enum('Side', ['A', 'B'], start=0))", "bool(ALL[n % 2])"
    ),
    "an empty Flag": walk(
        "Open = enum.Flag('Open', ['A', 'B'])\nALL = Open(0), Open.A", "bool(ALL[n % 2])"
    ),
    "a record's __len__": walk(
        """
        @dataclass(frozen=True)
        class Stack:
            height: int
            def __len__(self): return self.height
        """,
        "any([Stack(n % 2)]) + 2 * len(list(filter(None, [Stack(n % 3)])))",
    ),
}

OPERATORS = {
    "an IntEnum's __add__": walk(FACING, "int(Facing.W + n)"),
    "a varying IntEnum's __add__": walk(FACING, "int(ALL[n % 4] + 3)"),
    "an IntEnum's __rsub__": walk(FACING, "n - ALL[n % 4]"),
    "an IntEnum's __lt__": walk(FACING, "(ALL[n % 4] < 2) + 2 * (n > Facing.S)"),
    "an IntEnum's __bool__": walk(FACING, "1 if ALL[n % 4] else 2"),
    "an IntFlag's ~": walk(
        "ALL = tuple(enum.IntFlag('Open', ['A', 'B', 'C']))", "int(~ALL[n % 3])"
    ),
    "NotImplemented": walk(
        """
        @dataclass(frozen=True)
        class Left:
            x: int
            def __add__(self, other): return NotImplemented
        @dataclass(frozen=True)
        class Right:
            x: int
            def __radd__(self, other): return other.x - self.x
        """,
        "Left(n) + Right(2)",
    ),
    "a subclass's reflected method goes first": walk(
        """
        @dataclass(frozen=True)
        class Base:
            x: int
            def __add__(self, other): return self.x + other.x
            def __radd__(self, other): return 0
        class Derived(Base):
            def __radd__(self, other): return 99
        """,
        "Base(n) + Derived(2)",
    ),
    "__iadd__": walk(
        """
        class Cell(NamedTuple):
            x: int
            def __add__(self, k): return Cell(self.x + k)
            def __iadd__(self, k): return Cell(self.x - k)
        def moved(n):
            cell = Cell(n)
            cell += 2
            return cell.x
        """,
        "moved(n)",
    ),
    "a NamedTuple's __eq__ leaves != alone": walk(
        """
        class Cell(NamedTuple):
            x: int
            def __eq__(self, other): return True
        """,
        "(Cell(n) != Cell(3)) + 2 * ((Cell(n),) == (Cell(3),)) + 4 * (Cell(n) in [Cell(3)])",
    ),
    "in asks for identity first": walk(
        """
        @dataclass(frozen=True)
        class Never:
            x: int
            def __eq__(self, other): return False
        ALL = [Never(0), Never(1)]
        """,
        "(ALL[n % 2] in ALL) + 2 * (Never(n % 2) in ALL)",
    ),
    "a field that is not compared": walk(
        """
        @dataclass(frozen=True, order=True)
        class Cell:
            x: int
            note: int = dataclasses.field(compare=False)
        """,
        "(Cell(1, n) == Cell(1, 3)) + 2 * (Cell(1, n) < Cell(1, 3))",
    ),
    "records of two classes": walk(
        """
        A, B = (dataclasses.make_dataclass(name, ["x"], frozen=True) for name in "AB")
        C, D = (collections.namedtuple(name, ["x"]) for name in "CD")
        """,
        "(A(n) == B(n)) + 2 * (C(n) == D(n)) + 4 * ((n,) == [n])",
    ),
}

SUBCLASSES = {
    f"{base}: {method.partition('(')[0]} in {expression}": subclass(base, method, value, expression)
    for base, method, value, expression in [
        ("int", "__add__(self, k): return 1", "5", "X + n"),
        ("int", "__radd__(self, k): return 1", "5", "sum((n, X))"),
        ("int", "__eq__(self, k): return k == 2", "5", "n == X"),
        ("int", "__lt__(self, k): return True", "5", "int(min(n, X))"),
        ("int", "__bool__(self): return False", "5", "X or n"),
        ("int", "__abs__(self): return 1", "5", "abs(X) + n"),
        ("int", "__int__(self): return 1", "5", "int(X) + n"),
        ("int", "__index__(self): return 1", "2", "(n, 4, 9)[X]"),
        ("int", "bit_length(self): return 1", "5", "X.bit_length() + n"),
        ("tuple", "__getitem__(self, i): return i", "(5, 6, 7)", "X[n % 3]"),
        ("tuple", "__getitem__(self, i): return i", "(5, 6, 7)", "sum(k * n for k in X)"),
        ("tuple", "__iter__(self): yield 1", "(5, 6, 7)", "sum((n, *X))"),
        ("tuple", "__iter__(self): yield 1", "(5, 6, 7)", "n in X"),
        ("tuple", "__len__(self): return 0", "(5, 6, 7)", "X[-1] + len(X) + (n if X else 1)"),
        ("tuple", "__contains__(self, k): return k < 2", "(5, 6, 7)", "n in X"),
        ("tuple", "__radd__(self, k): return ()", "(5, 6, 7)", "len((n,) + X)"),
        ("tuple", "__gt__(self, k): return False", "(5, 6, 7)", "(n,) < X"),
        ("list", "__getitem__(self, i): return i", "[5, 6, 7]", "X[n % 3]"),
        ("list", "__iter__(self): yield 1", "[5, 6, 7]", "sorted(X)[-1] + n"),
        ("list", "__reversed__(self): yield 1", "[5, 6, 7]", "next(reversed(X)) + n"),
        ("list", "count(self, k): return k", "[5, 6, 7]", "X.count(n)"),
        ("dict", "__missing__(self, k): return -k", TABLE, "X[n] + X.get(n, 1)"),
        ("dict", "__getitem__(self, k): return k", TABLE, "X[n % 3] + X.get(n, 1)"),
        ("dict", "__contains__(self, k): return k > 9", TABLE, "n in X"),
        ("dict", "__iter__(self): yield 9", TABLE, "sum(X) + sum(X.keys()) + n"),
        ("dict", "get(self, k, default): return k", TABLE, "X.get(n, 1)"),
        ("set", "__contains__(self, k): return k > 9", "{1, 2}", "n in X"),
        ("frozenset", "__len__(self): return 7", "{1, 2}", "len(X) + n"),
        ("frozenset", "__rand__(self, k): return k", "{1, 2}", "len({n} & X)"),
        ("str", "__getitem__(self, i): return 'z'", "'abc'", "ord(X[n % 3])"),
        ("str", "__eq__(self, k): return k == 'b'", "'a'", "'abc'[n % 3] == X"),
        ("str", "__contains__(self, k): return k == 'b'", "'a'", "'abc'[n % 3] in X"),
        ("bytes", "__getitem__(self, i): return i", "b'abc'", "X[n % 3]"),
        ("array.array", "__getitem__(self, i): return i", "'q', [5, 6, 7]", "X[n % 3]"),
        ("np.ndarray", "__getitem__(self, i): return i", "3, int", "int(X[n % 3])"),
    ]
} | {
    "a Counter's missing key": walk("X = collections.Counter([1, 1, 2])", "X[n]"),
    "an OrderedDict's own order": walk(
        f"X = collections.OrderedDict({TABLE})\nX.move_to_end(0)", "next(iter(X)) + n"
    ),
    "one odd row in a table": walk(
        """
        class Odd(tuple):
            def __getitem__(self, i): return -1
        ROWS = [(k, k) for k in range(24)] + [Odd((1, 2))]
        """,
        "ROWS[n][0]",
    ),
    "one odd int in a table": walk(
        """
        class Odd(int):
            def __mul__(self, k): return -1
        X = {k: k for k in range(24)} | {24: Odd(5)}
        """,
        "X[n] * 2",
    ),
    "a constant with its own __hash__ in a set display": walk(
        """
        class Level(enum.IntEnum):
            HIGH = 2
            def __hash__(self): return 999
        """,
        "Level.HIGH in {0, 1, 2}",
    ),
    "a key with its own __hash__": walk(
        """
        class Odd(int):
            def __hash__(self): return 999
        X = {Odd(3): 1, 4: 2}
        """,
        "X.get(n, 0)",
    ),
}

ITERATION = {
    f"__iter__ in {expression}": walk(RING, expression)
    for expression in [
        "sum(a * b for a, b in zip(range(3), ring(n)))",
        "sum(map(operator.mul, range(3), ring(n)))",
        "sum(reversed(ring(n)))",
        "sum(a * b for a, b in enumerate(ring(n)))",
        "[a for a, *_ in [ring(n)]][0]",
        "tuple(ring(n))[0] + (0, *ring(n))[1]",
        "next(itertools.product((1,), ring(n)))[1]",
        "next(itertools.combinations(ring(n), 2))[0]",
        "next(itertools.chain((), ring(n)))",
        "max(ring(n), key=bool)",
        "1 in ring(n)",
    ]
}

ORDER = {
    "min of a set with ties": walk(JOB, "min(jobs(n)).name"),
    "max of a set with ties": walk(JOB, "max(jobs(n)).name"),
    "sorted set with ties": walk(JOB, "sorted(jobs(n))[1].name"),
    "min of a set by a key with ties": walk("", "min({n + 9, 8, 1, 16}, key=bool)"),
    "a set of tuples joined by sum": walk("", "sum({(k + n,) for k in (3, 1, 2, 0)}, ())[0]"),
    "the first of a set": walk("", "next(iter({n + 9, 8, 1}))"),
    "a set unpacked": walk("", "[*{n + 9, 8, 1}][0]"),
    "a reversed sort is stable": walk("", "sorted((n, 4, 6), key=bool, reverse=True)[0]"),
    **{
        f"a list is empty while it is sorted: {key}": walk(
            f"""
            def first(n):
                hand = [n + 1, 1, 2]
                hand.sort(key={key})
                return hand[0]
            """,
            "first(n)",
        )
        for key in ("hand.count", "lambda k: -k * len(hand)")
    },
    "a list that grows in its loop": walk(
        """
        def size(n):
            todo = [n]
            for k in todo:
                if k > 1:
                    todo.append(k // 2)
            return len(todo)
        """,
        "size(n)",
    ),
}

FUNCTION_VALUES = {
    f"made in one branch: {made}": walk(
        f"""
        class Cell(NamedTuple):
            x: int
            def next(self): return self.x + 1
        def bonus(n):
            function = None
            if n % 3:
                {made}
            return function() if function is not None else 1
        """,
        "bonus(n)",
    )
    for made in [
        "function = lambda k=n + 1: k",
        "def function(k=n + 1): return k",
        "function = Cell(n * 2).next",
        "function = (n * 2).bit_length",
        "function = functools.partial(max, n * 2, 9)",
    ]
} | {
    "a closure sees its variable's last value": walk(
        "", "sum(f() for f in [lambda: k for k in (n, 2)])"
    ),
}


def states(definitions, start, following):
    """A problem whose count of states depends on which of them Python takes as equal."""
    return textwrap.dedent(definitions) + (
        f"def successors(state):\n    yield 'on', {following}\n"
        f"problem = Problem.from_functions({start}, successors, lambda state: False)"
    )


SAME = """
    {head}
        def __eq__(self, other): return True
        def __hash__(self): return 1
"""
EQUAL_STATES = {
    **{
        f"{base} members that are equal": states(
            SAME.format(head=f"class Tile(enum.{base}):\n        LEFT, RIGHT = {values}"),
            start,
            start.replace("LEFT", "RIGHT"),
        )
        for base, values, start in [
            ("Enum", "1, 2", "Tile.LEFT"),
            ("IntEnum", "1, 2", "(0, Tile.LEFT)"),
            ("StrEnum", "'l', 'r'", "Tile.LEFT"),
        ]
    },
    **{
        f"equal instances of {head}": states(
            SAME.format(head=head) + f"    A, B = Tile({one}), Tile({other})\n", "A", "B"
        )
        for head, one, other in [
            ("class Tile(int):", 1, 2),
            ("class Tile(str):", "'l'", "'r'"),
            ("class Tile(tuple):", [1], [2]),
            ("class Tile(collections.namedtuple('Tile', 'x')):", 1, 2),
            ("@dataclass(frozen=True)\n    class Tile:\n        x: int", 1, 2),
        ]
    },
    "True and 1": states("", "(1, 0)", "(True, False)"),
    "an IntEnum member and its int": states("Side = enum.IntEnum('Side', 'A')\n", "1", "Side.A"),
    "a NamedTuple and its tuple": states(
        "Cell = collections.namedtuple('Cell', 'x')\n", "(1,)", "Cell(1)"
    ),
}

ANSWERS = (
    ATTRIBUTES | TRUTH | OPERATORS | SUBCLASSES | ITERATION | ORDER | FUNCTION_VALUES | EQUAL_STATES
)
