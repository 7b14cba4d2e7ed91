"""Problems with nested data of many kinds, as source, each with or without one edit."""

import random

HEAD = """
import array, collections, dataclasses, decimal, enum, fractions, functools, operator, re, types
import configparser, contextvars, io, os, pathlib, sqlite3, threading, typing, weakref
import attrs, numpy
from statesearch import Problem

class Plain:
    def __init__(self, held):
        self.held = held
class Slotted:
    __slots__ = ("held",)
    def __init__(self, held):
        self.held = held
@dataclasses.dataclass
class Data:
    held: object
@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    held: object
@attrs.define
class Defined:
    held: object
class Named(typing.NamedTuple):
    held: object
class Listed(list):
    pass
class Tagged(int):
    pass
class Lazy:
    def __init__(self, held):
        self._held = held
    @functools.cached_property
    def held(self):
        return self._held
@dataclasses.dataclass(frozen=True)
class Cell:
    row: int
@attrs.define
class Spot:
    row: int
class Limits:
    most = None
def limited(most):
    Limits.most = most
    return Limits()
def closed(held):
    return lambda: held
def defaulted(held):
    return lambda held=held: held
def ring(held):
    first, second = Plain(None), Plain(held)
    first.held, second.back = second, first
    return first
def on_class(value):
    @dataclasses.dataclass
    class Shared:
        held: object = dataclasses.field(default=Plain(value), init=False)
    return Shared()
def tagged(held):
    number = Tagged(1)
    number.held = held
    return number
def member(held):
    return enum.Enum("Kind", {"ONLY": Plain(held)}).ONLY
def chained(held):
    for _ in range(1500):
        held = (held,)
    return held
def unchained(held):
    for _ in range(1500):
        [held] = held
    return held
def boxed(held):
    box = numpy.empty(2, object)
    box[1] = held
    return box
class Low:
    def top(self):
        return 20
class High:
    def top(self):
        return 30
"""

# How to put a value in something, and how to get it out again.
HOLDERS = [
    ("[0, {}]", "{}[1]"),
    ("({}, 'x')", "{}[0]"),
    ("[*range(600), {}]", "{}[600]"),
    ("{{'k': {}, 'j': 0}}", "{}['k']"),
    ("{{(1, 2): {}, 5: 0}}", "{}[1, 2]"),
    ("{{5: {}}}.get", "{}(5)"),
    ("[{}].__getitem__", "{}(0)"),
    ("{{5: {}}}.values()", "list({})[0]"),
    ("collections.deque([{}])", "{}[0]"),
    ("collections.OrderedDict(k={})", "{}['k']"),
    ("collections.defaultdict(list, k={})", "{}['k']"),
    ("collections.defaultdict(closed({}))", "{}.default_factory()"),
    ("collections.ChainMap({{}}, {{'k': {}}})", "{}['k']"),
    ("collections.UserList([{}])", "{}[0]"),
    ("types.MappingProxyType({{'k': {}}})", "{}['k']"),
    ("types.SimpleNamespace(held={})", "{}.held"),
    ("{{Plain({}), 'a', 'b'}}", "next(x for x in {} if x not in ('a', 'b')).held"),
    ("frozenset({{Slotted({}), 'a'}})", "next(x for x in {} if x != 'a').held"),
    ("{{Plain({}): 0}}", "list({})[0].held"),
    ("functools.partial(operator.getitem, [{}])", "{}(0)"),
    ("functools.cache(closed({}))", "{}()"),
    ("Listed([{}])", "{}[0]"),
    ("closed({})", "{}()"),
    ("defaulted({})", "{}()"),
    ("ring({})", "{}.held.back.held.held"),
    ("on_class({})", "{}.held.held"),
    ("member({})", "{}.value.held"),
    ("chained({})", "unchained({})"),
    ("boxed({})", "{}[1]"),
    ("KeyError({})", "{}.args[0]"),
    *(
        (f"{name}({{}})", "{}.held")
        for name in ("Plain", "Slotted", "Data", "Frozen", "Defined", "Named", "Lazy", "tagged")
    ),
]

# A value, the same after an edit, and how to get 20 from the first and 30 from the second.
LEAVES = [
    ("20", "30", "{}"),
    ("1", "True", "(30 if {} is True else 20)"),
    ("1", "1.0", "(20 if isinstance({}, int) else 30)"),
    ("0.0", "-0.0", "(20 if str({}) == '0.0' else 30)"),
    ("[1]", "(1,)", "(20 if isinstance({}, list) else 30)"),
    ("20 << 20000", "30 << 20000", "({} >> 20000)"),
    ("'a' * 20", "'a' * 30", "len({})"),
    ("bytearray([20])", "bytearray([30])", "{}[0]"),
    ("range(20)", "range(30)", "len({})"),
    ("{'a': 20, 'b': 30}", "{'b': 30, 'a': 20}", "next(iter({}.values()))"),
    ("{20: 0, 30: 0}", "{30: 0, 20: 0}", "next(iter({}))"),
    ("collections.Counter([20, 30])", "collections.Counter([30, 20])", "{}.most_common()[0][0]"),
    (
        "collections.defaultdict(int, {1: 0})",
        "collections.defaultdict(int)",
        "(20 if 1 in {} else 30)",
    ),
    ("collections.deque([], 20)", "collections.deque([], 30)", "{}.maxlen"),
    ("{'a', 'b', 'c'}", "{'a', 'b', 'd'}", "(20 if 'c' in {} else 30)"),
    ("{20}.__contains__", "{30}.__contains__", "(20 if {}(20) else 30)"),
    ("re.compile('a').match", "re.compile('a', re.I).match", "(30 if {}('A') else 20)"),
    ("array.array('b', [-1])", "array.array('B', [255])", "(20 if {}[0] < 0 else 30)"),
    ("numpy.eye(2, 3)", "numpy.eye(2, 3).reshape(3, 2)", "(10 * len({}))"),
    ("numpy.int8(20)", "numpy.int8(30)", "int({})"),
    ("numpy.ma.array([1], mask=0)", "numpy.ma.array([1], mask=1)", "(30 - 10 * {}.count())"),
    ("fractions.Fraction(20)", "fractions.Fraction(30)", "int({})"),
    ("decimal.Decimal(20)", "decimal.Decimal(30)", "int({})"),
    ("operator.itemgetter(0)", "operator.itemgetter(1)", "{}((20, 30))"),
    ("min", "max", "{}(20, 30)"),
    ("(lambda: 20)", "(lambda: 30)", "{}()"),
    ("Low()", "High()", "{}.top()"),
    ("type('Both', (Low, High), {})()", "type('Both', (High, Low), {})()", "{}.top()"),
    ("[Plain(0)] * 2", "[Plain(0), Plain(0)]", "(20 if operator.is_(*{}) else 30)"),
    ("Cell(20)", "Cell(30)", "(20 if {} == Cell(20) else 30)"),
    ("Spot(20)", "Spot(30)", "(20 if {} in [Spot(20)] else 30)"),
    ("Cell(20)", "Cell(30)", "int(repr({})[-3:-1])"),
]

# What a problem's text and parts do not show. `WORLD` makes each of these give 20, or else 30.
UNSEEN_LEAVES = [
    ("str(FOLDER / 'top.txt')", "read_file({})"),
    ("FOLDER / 'top.txt'", "int({}.read_text())"),
    ("str(FOLDER / 'top.txt')", "int(numpy.loadtxt({}))"),
    ("str(FOLDER / 'top.txt')", "on_a_thread(read_file, {})"),
    ("str(FOLDER / 'top.ini')", "read_settings({})"),
    ("str(FOLDER / 'top.db')", "query({})"),
    ("str(FOLDER / 'sized')", "os.path.getsize({})"),
    ("None", "({}, house_game.top())[1]"),
    ("house_game.top", "{}()"),
    ("house_game.Rules()", "{}.top()"),
    ("house_game", "{}.SETTINGS['top']"),
    ("'HOUSE-TOP'", "int(os.environ[{}])"),
    ("decimal.Decimal(1)", "(len(str({} / 3)) - 2)"),
    ("house_game.VARIABLE", "{}.get()"),
    ("remembered", "{}()"),
    ("marked", "{}.mark"),
    ("Patched", "{}().at"),
    ("limited(TOP)", "int(TEMPLATE.format({}))"),
    ("{*[20, 28][:: 1 if TOP == 20 else -1]}", "(20 if next(iter({})) == 20 else 30)"),
    ("[*([[1]] * 2 if TOP == 20 else [[1], [1]])]", "(20 if is_one(*{}) else 30)"),
    ("types.SimpleNamespace(a=NEAR, b=types.SimpleNamespace(at=TOP))", "alike({})"),
]

PACKAGE = """
import contextvars
SETTINGS, VARIABLE = {}, contextvars.ContextVar("top")
def top():
    return SETTINGS["top"]
class Rules:
    def top(self):
        return top()
"""
"""The text of the installed module `house_game`."""

WORLD = """
import house_game
TOP, FOLDER = {top}, pathlib.Path({folder!r})
TEMPLATE, NEAR = "{{0.most}}", types.SimpleNamespace(at=20)
(FOLDER / "top.txt").write_text(str(TOP))
(FOLDER / "top.ini").write_text(f"[level]\\ntop = {{TOP}}")
(FOLDER / "sized").write_text("." * TOP)
(base := sqlite3.connect(FOLDER / "top.db")).execute(f"pragma user_version = {{TOP}}")
base.close()
house_game.SETTINGS["top"] = decimal.getcontext().prec = TOP
house_game.VARIABLE.set(TOP)
os.environ["HOUSE-TOP"] = str(TOP)
@functools.cache
def remembered():
    return STALE
STALE = TOP
remembered()
STALE = 30
marked = functools.cache(lambda: None)
marked.mark = TOP
Patched = collections.namedtuple("Patched", "at")
Patched.__new__.__defaults__ = (TOP,)
def read_file(name):
    with open(name) as file:
        return int(file.read())
def read_settings(name):
    (settings := configparser.ConfigParser()).read(name)
    return settings.getint("level", "top")
def query(name):
    [(top,)] = (base := sqlite3.connect(name)).execute("pragma user_version")
    base.close()
    return top
def on_a_thread(call, argument):
    results = []
    (thread := threading.Thread(target=lambda: results.append(call(argument)))).start()
    thread.join()
    return results[0]
def is_one(first, second):
    return first is second
def alike(pair):
    return 20 if pair.a == pair.b else 30
"""

# Where the problem keeps it: at the top, in the class, in __init__, and how the methods name it.
HOMES = [
    ("DATA = {}", "", "", "DATA"),
    ("", "DATA = [{}]", "", "self.DATA[0]"),
    ("", "", "self.data = {}", "self.data"),
    ("", "", "self.data = {}", "getattr(self, 'DATA'.lower())"),
    ("def fetch(data={}): return data", "", "", "fetch()"),
    ("def fetch(): return fetch.data\nfetch.data = {}", "", "", "fetch()"),
]

TAIL = """
{top}
class Walk(Problem):
    {in_class}
    def __init__(self):
        self.memo = {{}}
        {in_init}
    def initial_state(self):
        return 0
    def successors(self, n):
        if n not in self.memo:
            self.memo[n] = n < 12 or n < int({read})
        return [("on", n + 1)] * self.memo[n]
    def is_goal(self, n):
        return n == 25
"""


def source(seed, *, is_edited=False, folder=None):
    """It defines Walk, which has 21 states, or 31 if it is edited. The first 12 are the same.

    With a folder for its files, the edit is of the unseen kind, and running the source makes it.
    """
    rng, head = random.Random(seed), HEAD
    *values, read = LEAVES[seed % len(LEAVES)]
    if folder is not None:
        value, read = UNSEEN_LEAVES[seed % len(UNSEEN_LEAVES)]
        head += WORLD.format(top=30 if is_edited else 20, folder=str(folder))
        values = [value, value]
    holders = [HOLDERS[seed % len(HOLDERS)], *rng.sample(HOLDERS, rng.randrange(4))]
    holders = holders[: rng.choice([0, 4, 4, 4, 4])]
    value = values[is_edited]
    for put, get in holders:
        value, read = put.format(value), read.format(get)
    *places, name = rng.choice(HOMES)
    top, in_class, in_init = (place.format(value) for place in places)
    return head + TAIL.format(top=top, in_class=in_class, in_init=in_init, read=read.format(name))
