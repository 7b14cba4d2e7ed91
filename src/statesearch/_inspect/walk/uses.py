"""Which names some code mentions, and how much it can see through each.

An attribute goes by its name with a dot in front, whatever it is an attribute of. So two things of
one name count as used in the ways of both, which errs on the side of seeing more.
"""

from __future__ import annotations

import ast
import contextlib
import dis
import re
import weakref
from collections.abc import Iterator
from importlib.util import resolve_name
from types import FunctionType
from typing import NamedTuple

import attrs

from statesearch._inspect.source import NoSource, Source, nested, source_of
from statesearch._inspect.syntax import children, operands
from statesearch._inspect.walk.sets import hides_order, local_flows, orders_a_new_set

BY_IDENTITY = "compares by identity"

_ALL = 99
# With one of these, code can reach any attribute.
_WILDCARDS = {
    *("getattr", "hasattr", "attrgetter", "methodcaller", "vars", "dir", "getmembers"),
    *("__dict__", "__getattribute__", "asdict", "astuple"),
}
_DOTTED = re.compile(r"\{[^{}:]*[.\[]")
"""A field of a template that reads more than its argument."""
_ADDERS = {"append", "appendleft", "add", "extend", "update", "clear"}
_WRITERS = {"debug", "info", "warning", "error", "exception", "critical", "log", "write", "flush"}
# These lead to values by ways that the walk does not follow.
_REFLECTIVE = {
    *("__globals__", "__builtins__", "__closure__", "__code__", "f_globals", "f_back"),
    *("__annotations__", "get_type_hints", "__qualname__", "__module__"),
    *("format", "format_map", "vformat", "__dataclass_fields__", "__attrs_attrs__"),
}


class Use(NamedTuple):
    """What code does with the value of a name."""

    lookups: int
    """Through this many levels of dicts it only looks keys up, and so cannot see their order."""
    subscripts: int
    """Through this many it only writes ``[key]``, and so cannot see a ``defaultdict``'s keys."""
    is_read: bool
    """Otherwise it only counts in it, or adds to it."""

    def joined(self, other: Use) -> Use:
        lookups, subscripts = map(min, self[:2], other[:2])
        return Use(lookups, subscripts, self.is_read or other.is_read)


ANY_USE = Use(0, 0, True)
_WRITE = Use(_ALL, _ALL, False)


@attrs.define
class Uses:
    """The mentions in one function, or in several."""

    names: dict[str, Use] = attrs.Factory(dict)
    is_wild: bool = False
    """Whether it can reach attributes that it does not name."""
    whole: set[str] = attrs.Factory(set)
    """The names whose values it uses other than for their attributes, as by comparing them."""
    in_order: set[str] = attrs.Factory(set)
    """The names through which it could see the order of a set."""
    combined: set[str] = attrs.Factory(set)
    """Those through which it could, if an operator such as ``-`` were the user's."""
    looped: set[str] = attrs.Factory(set)
    """Those whose values it loops over, without seeing the order of sets among the items."""
    changed: set[str] = attrs.Factory(set)
    """The names through which it could change something."""
    consulted: set[str] = attrs.Factory(set)
    """The names through which it does more than send text to a logger or a stream."""
    counted: set[str] = attrs.Factory(set)
    """The names that it updates in place, as with ``+=``."""
    depths: dict[str, int] = attrs.Factory(dict)
    """For a name, the most keys that it looks up in a row."""

    def add(self, name: str, use: Use) -> None:
        self.names[name] = use.joined(self.names.get(name, use))

    def add_any_use(self, name: str) -> None:
        self.add(name, ANY_USE)
        self.whole.add(name)
        self.in_order.add(name)
        self.changed.add(name)
        self.consulted.add(name)

    def reach(self, name: str, depth: int) -> None:
        self.depths[name] = max(depth, self.depths.get(name, 0))

    def update(self, other: Uses) -> None:
        self.is_wild |= other.is_wild
        self.whole |= other.whole
        self.in_order |= other.in_order
        self.combined |= other.combined
        self.looped |= other.looped
        self.changed |= other.changed
        self.consulted |= other.consulted
        self.counted |= other.counted
        for name, depth in other.depths.items():
            self.reach(name, depth)
        for name, use in other.names.items():
            self.add(name, use)

    def of(self, name: str) -> Use | None:
        """``None`` if nothing can reach it."""
        return ANY_USE if self.is_wild and name[:1] == "." else self.names.get(name)


@attrs.define
class FunctionUses(Uses):
    """The mentions in one function, and what only makes sense beside its own globals."""

    paths: dict[tuple[str, ...], bool] = attrs.Factory(dict)
    """Each variable with the attributes after it, as in ``os.environ.get``, and whether that is
    only the start of a longer path, or only opens a file for writing."""
    imports: dict[str, str] = attrs.Factory(dict)
    """The full name of what it imports for itself, and the variable that gets it."""
    unseen: set[str] = attrs.Factory(set)
    """What it does whose result depends on more than a digest holds."""


_known: weakref.WeakKeyDictionary[Source, FunctionUses] = weakref.WeakKeyDictionary()


def uses_in(function: FunctionType) -> FunctionUses:
    """The mentions in a function, other than in its annotations and docstrings."""
    try:
        source = source_of(function)
    except NoSource:
        return _from_bytecode(function)
    if source not in _known:
        _known[source] = _from_source(source, function.__globals__.get("__package__"))
    return _known[source]


def _from_bytecode(function: FunctionType) -> FunctionUses:
    found = FunctionUses()
    for code in nested(function.__code__):
        for word in (*code.co_names, *code.co_freevars, *code.co_consts):
            if type(word) is str:
                found.names[word] = found.names[f".{word}"] = ANY_USE
                found.is_wild |= word in _WILDCARDS
        found.unseen |= {f"uses {name}" for name in _REFLECTIVE.intersection(code.co_names)}
        paths: list[list[str]] = [[]]
        for step in dis.get_instructions(code):
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                paths.append([step.argval])
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and paths[-1]:
                paths[-1].append(step.argval)
            elif paths[-1]:
                paths.append([])
        for path in paths:
            for length in range(1, len(path) + 1):
                start = tuple(path[:length])
                found.paths[start] = found.paths.get(start, True) and length < len(path)
    found.whole = found.in_order = found.changed = {*found.names, *function.__code__.co_varnames}
    found.consulted = found.whole
    found.imports = {name: name for name in operands(function, "IMPORT_NAME")}
    return found


def _from_source(source: Source, package: str | None) -> FunctionUses:
    def mangled(name: str) -> str:
        is_private = source.class_name and name[:2] == "__" and name[-2:] != "__"
        return f"_{str(source.class_name).lstrip('_')}{name}" if is_private else name

    def mention(name: str) -> None:
        found.add(name, _use(node, around))
        if not (around and isinstance(around[0], ast.Attribute)):
            found.whole.add(name)
        if not hides_order_later(node, around):
            found.in_order.add(name)
        elif not hides_order(node, around):
            found.combined.add(name)
            if isinstance(around[0], ast.For | ast.comprehension):
                found.looped.add(name)
        if not _only_reads(node, around):
            found.changed.add(name)
        if not _only_sends(node, around):
            found.consulted.add(name)
        depth, outer = _lookups(node, around)
        found.reach(name, depth)
        if isinstance(outer, ast.AugAssign):
            found.counted.add(name)

    found, lines = FunctionUses(), list(_nodes(source.node.body))
    hides_order_later = local_flows(lines)
    for node, *around in lines:
        if reason := _unseen(node, around):
            found.unseen.add(reason)
        match node:
            case ast.Name(name):
                mention(mangled(name))
                path, outer = _path(node, around)
                path = tuple(map(mangled, path))
                found.paths[path] = found.paths.get(path, True) and _only_writes(path, outer)
                found.is_wild |= name in _WILDCARDS and not _names_an_attribute(path, outer)
            case ast.Attribute(attr=name):
                mention(f".{mangled(name)}")
                found.is_wild |= name in _WILDCARDS
            case ast.Constant(str(text)):  # It may go to getattr(), or to format().
                for word in text.replace("{", ".").replace("}", ".").split("."):
                    if word.isidentifier():
                        found.add_any_use(f".{word}")
            case ast.MatchClass(patterns=positional, kwd_attrs=names):
                for name in *names, *["__match_args__"] * bool(positional):
                    found.add_any_use(f".{name}")
            case ast.Import(aliases):
                for alias in aliases:
                    top = alias.name.partition(".")[0]
                    found.imports |= {top: top, alias.name: alias.asname or alias.name}
            case ast.ImportFrom(module, aliases, level):
                with contextlib.suppress(ImportError):
                    module = resolve_name("." * level + (module or ""), package)
                    found.imports.setdefault(module, module)
                    for alias in aliases:
                        found.imports[f"{module}.{alias.name}"] = alias.asname or alias.name
                        found.add_any_use(f".{alias.name}")
    return found


def _nodes(body: object) -> Iterator[tuple[ast.AST, ...]]:
    """Each node, followed by the few around it from the inside out."""
    waiting: list[tuple[ast.AST, ...]] = [(node,) for node in children([body])]
    for line in waiting:
        yield line
        waiting += [(child, *line[:12]) for child in children(line[0])]


def _use(node: ast.AST, around: list[ast.AST]) -> Use:
    lookups = subscripts = 0
    while True:
        if isinstance(getattr(node, "ctx", None), ast.Store):
            return _WRITE
        match around:
            case [ast.Subscript(value) as outer, *rest] if value is node:
                subscripts += subscripts == lookups
                lookups, node, around = lookups + 1, outer, rest
            case [ast.Attribute(attr="get") as get, ast.Call(f) as outer, *rest] if f is get:
                lookups, node, around = lookups + 1, outer, rest
            case [ast.Attribute(attr=name) as add, ast.Call(f), ast.Expr(), *_] if f is add:
                return _WRITE if name in _ADDERS else Use(lookups, subscripts, True)
            case [ast.Compare(_, [ast.In() | ast.NotIn()], [right]), *_] if right is node:
                return Use(_ALL, subscripts, True)
            case [ast.Call(ast.Name("len"), [argument]), *_] if argument is node:
                return Use(_ALL, subscripts, True)
            case _:
                return Use(lookups, subscripts, True)


def _lookups(node: ast.AST, around: list[ast.AST]) -> tuple[int, ast.AST | None]:
    """How many keys are looked up in a row, and the statement that assigns to the result."""
    match around:
        case [ast.Subscript(value) as outer, *rest] if value is node:
            pass
        case [ast.Attribute(attr="get") as get, ast.Call(f) as outer, *rest] if f is get:
            pass
        case _:
            is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
            return 0, around[0] if around and is_stored else None
    depth, statement = _lookups(outer, rest)
    return depth + 1, statement


def _only_sends(node: ast.AST, around: list[ast.AST]) -> bool:
    """Whether a logger or a stream that is this value is only given text."""
    match around:
        case [ast.Attribute(attr=name) as method, ast.Call(f), ast.Expr(), *_] if f is method:
            return name in _WRITERS
        case [ast.keyword("file"), ast.Call(ast.Name("print")), *_]:
            return True
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _only_reads(node: ast.AST, around: list[ast.AST]) -> bool:
    """Whether this value, or an item of it, is only compared, counted or computed with."""
    while isinstance(getattr(node, "ctx", None), ast.Load):
        match around:
            case [ast.Subscript(value) as outer, *rest] if value is node:
                node, around = outer, rest
            case [ast.Call(ast.Name(name)), *_]:
                return name in ("len", "range")
            case _:
                kinds = ast.Compare, ast.BinOp, ast.UnaryOp, ast.If, ast.Subscript
                return bool(around) and isinstance(around[0], kinds)
    return False


def _path(node: ast.Name, around: list[ast.AST]) -> tuple[tuple[str, ...], ast.AST | None]:
    """The variable with the attributes after it, and what is done with that."""
    path = [node.id]
    for outer in around:
        if not isinstance(outer, ast.Attribute):
            return tuple(path), outer
        path.append(outer.attr)
    return tuple(path), None


def _names_an_attribute(path: tuple[str, ...], outer: ast.AST | None) -> bool:
    match outer:
        case ast.Call(args=[_, ast.Constant(str()), *_]):
            return path[-1] in ("getattr", "hasattr")
    return False


def _only_writes(path: tuple[str, ...], outer: ast.AST | None) -> bool:
    match outer:
        case ast.Call(args=[_, ast.Constant(str(mode)), *_]):
            return path == ("open",) and set(mode) <= set("wabt")
    return False


def _unseen(node: ast.AST, around: list[ast.AST]) -> str | None:
    match node:
        case ast.Attribute(ast.Constant(str(template)), "format") if not _DOTTED.search(template):
            return None
        case ast.Attribute(attr=name) if name in _REFLECTIVE:
            return f"uses {name}"
        case ast.Name("get_type_hints"):
            return "uses get_type_hints"
        case ast.Name("is_" | "is_not") | ast.Attribute(attr="is_" | "is_not"):
            return BY_IDENTITY
        case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
            return BY_IDENTITY if _is_data(left) and _is_data(right) else None
    return "takes a set's members in order" if orders_a_new_set(node, around) else None


def _is_data(node: ast.AST) -> bool:
    """Whether it is other than a constant, a class, or what is named like an enum's member."""
    match node:
        case ast.Constant() | ast.Call(ast.Name("type")):
            return False
        case ast.Attribute(ast.Name(owner)):
            return not owner[:1].isupper() or owner.isupper()
    return True
