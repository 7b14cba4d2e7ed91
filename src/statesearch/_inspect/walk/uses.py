"""Which names some code mentions, and how much it can see through each.

An attribute goes by its name with a dot in front, whatever it is an attribute of. So two things of
one name count as used in the ways of both, which errs on the side of seeing more.
"""

from __future__ import annotations

import ast
import contextlib
import dis
import weakref
from collections.abc import Iterator
from importlib.util import resolve_name
from types import FunctionType
from typing import NamedTuple

import attrs

from statesearch._inspect.source import NoSource, Source, nested, source_of
from statesearch._inspect.syntax import children, operands

_ALL = 99
# With one of these, code can reach any attribute.
_WILDCARDS = {
    *("getattr", "hasattr", "attrgetter", "methodcaller", "vars", "dir", "getmembers"),
    *("__dict__", "__getattribute__", "asdict", "astuple"),
}
_ADDERS = {"append", "appendleft", "add", "extend", "update", "clear"}
_ASKS_BY_NAME = {"environ", "getenv"}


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

    def add(self, name: str, use: Use) -> None:
        self.names[name] = use.joined(self.names.get(name, use))

    def update(self, other: Uses) -> None:
        self.is_wild |= other.is_wild
        for name, use in other.names.items():
            self.add(name, use)

    def of(self, name: str) -> Use | None:
        """``None`` if nothing can reach it."""
        return ANY_USE if self.is_wild and name[:1] == "." else self.names.get(name)


@attrs.define
class FunctionUses(Uses):
    """The same, with what only makes sense beside the function's own globals."""

    paths: dict[tuple[str, ...], bool] = attrs.Factory(dict)
    """Each variable with the attributes after it, as in ``os.environ.get``, and whether it is
    always *pinned*: asked for a constant name, or called to open a file for writing."""
    imports: dict[str, str] = attrs.Factory(dict)
    """The full name of what it imports for itself, and the variable that gets it."""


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
        path: tuple[str, ...] = ()
        for step in dis.get_instructions(code):
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                path = (step.argval,)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and path:
                path += (step.argval,)
            else:
                path = ()
            found.paths |= {path: False} if path else {}
    found.imports = {name: name for name in operands(function, "IMPORT_NAME")}
    return found


def _from_source(source: Source, package: str | None) -> FunctionUses:
    def mangled(name: str) -> str:
        is_private = source.class_name and name[:2] == "__" and name[-2:] != "__"
        return f"_{str(source.class_name).lstrip('_')}{name}" if is_private else name

    found = FunctionUses()
    for node, *around in _nodes(source.node.body):
        match node:
            case ast.Name(name):
                found.add(mangled(name), _use(node, around))
                path, rest = _path(node, around)
                is_pinned = _is_pinned(path, rest)
                found.paths[path] = found.paths.get(path, True) and is_pinned
                found.is_wild |= name in _WILDCARDS and not is_pinned
            case ast.Attribute(attr=name):
                found.add(f".{mangled(name)}", _use(node, around))
                found.is_wild |= name in _WILDCARDS
            case ast.Constant(str(text)):  # It may go to getattr(), or to format().
                for word in text.replace("{", ".").replace("}", ".").split("."):
                    if word.isidentifier():
                        found.add(f".{word}", ANY_USE)
            case ast.MatchClass(patterns=positional, kwd_attrs=names):
                names = [*names, *["__match_args__"] * bool(positional)]
                found.names |= {f".{name}": ANY_USE for name in names}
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
                        found.add(f".{alias.name}", ANY_USE)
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


def _path(node: ast.Name, around: list[ast.AST]) -> tuple[tuple[str, ...], ast.AST | None]:
    """The variable with the attributes after it, and what is done with that."""
    path = [node.id]
    for outer in around:
        if not isinstance(outer, ast.Attribute):
            return tuple(path), outer
        path.append(outer.attr)
    return tuple(path), None


def _is_pinned(path: tuple[str, ...], outer: ast.AST | None) -> bool:
    match outer:
        case ast.Call(args=[_, ast.Constant(str()), *_]) if path[-1] in ("getattr", "hasattr"):
            return True
        case ast.Call(args=[_, ast.Constant(str(mode)), *_]) if path[-1] == "open":
            return not {"r", "+"} & set(mode)
        case (
            ast.Subscript(slice=ast.Constant(str()))
            | ast.Call(args=[ast.Constant(str()), *_])
            | ast.Compare(ast.Constant(str()))
        ):
            return not _ASKS_BY_NAME.isdisjoint(path)
    return False
