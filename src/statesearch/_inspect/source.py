"""The syntax tree of a function, checked against the code that Python would really run.

A file may have been edited since it was imported. Compiling what it says now would give another
answer, so source counts only if Python makes the same bytecode from it.
"""

from __future__ import annotations
import __future__

import ast
import copy
import functools
import inspect
import linecache
import warnings
import weakref
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType

import attrs

from statesearch._inspect.bytecode import is_same_code, moved, nested
from statesearch._inspect.source_text import TIMEIT_FILENAME, candidate_texts

__all__ = ["Definition", "NoSource", "Source", "nested", "source_of", "trusted_source_of"]

Definition = ast.FunctionDef | ast.Lambda


class NoSource(Exception):
    """The message says why, and what to do."""


@attrs.frozen(eq=False)
class Source:
    """A function's definition, and where it stands. The tree is shared, so do not change it."""

    node: Definition
    filename: str
    lines: Sequence[str] = attrs.field(repr=False)
    class_name: str | None
    """The nearest class around it, which Python works into private names."""

    def line(self, number: int) -> str:
        """The text of a line of the file, stripped. It is empty if there is no such line."""
        return self.lines[number - 1].strip() if 0 < number <= len(self.lines) else ""


# Keyed by identity, since code objects from different files can be equal.
_proved: dict[int, tuple[weakref.ref[CodeType], Source]] = {}


def source_of(function: FunctionType | CodeType) -> Source:
    """The definition from which Python made this very code. Raises `NoSource` if it is lost.

    The first call compiles the top-level statement around it; later ones are a look-up.
    """
    code = function if isinstance(function, CodeType) else function.__code__
    key = id(code)
    if (known := _proved.get(key)) and known[0]() is code:
        return known[1]
    forget = _proved.pop  # The module's globals may be gone by the time that the code is freed.
    has_text = False
    for text in candidate_texts(code, getattr(function, "__globals__", None)):
        has_text = True
        if source := _find(code, _parse(text)):
            _proved[key] = weakref.ref(code, lambda _: forget(key, None)), source
            return source
    raise NoSource(_reason(code, has_text))


def trusted_source_of(code: CodeType) -> Source:
    """Like `source_of` without the proof, for this library's own files. Each is parsed once."""
    return _index(code.co_filename).get((code.co_firstlineno, code.co_name)) or source_of(code)


@functools.cache
def _index(filename: str) -> dict[tuple[int, str], Source]:
    """A file's ``def`` statements, by first line and name."""
    lines = linecache.getlines(filename)
    index = {}

    def visit(block: list[ast.stmt], class_name: str | None) -> None:
        for node in block:
            if isinstance(node, ast.FunctionDef):
                index[_first_line(node), node.name] = Source(node, filename, lines, class_name)
            inner = node.name if isinstance(node, ast.ClassDef) else class_name
            visit(getattr(node, "body", []), inner)

    visit(ast.parse("".join(lines)).body, None)
    return index


def _reason(code: CodeType, has_text: bool) -> str:
    remedy = "Define it in a file or a notebook cell."
    if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        return "It is an async function. Write it with a plain def."
    if code.co_filename == "<stdin>":
        return (
            "Python keeps no source for a script read from standard input, nor, before 3.13, for "
            f"what is typed at its prompt. {remedy}"
        )
    if not has_text or code.co_filename.startswith(("<string>", "<timed ", TIMEIT_FILENAME)):
        return f"Python kept no source for it. {remedy}"
    return (
        "Its source does not match the code that is running. If the file has changed, import "
        "it again."
    )


@attrs.frozen(eq=False)
class _Module:
    lines: list[str]
    body: list[ast.stmt]


@functools.lru_cache(maxsize=32)
def _parse(text: str) -> _Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _Module(text.split("\n"), ast.parse(text).body)
    except (SyntaxError, ValueError, RecursionError):
        return _Module([], [])


def _find(code: CodeType, module: _Module) -> Source | None:
    line = code.co_firstlineno
    candidates = [
        (statement, node, class_name)
        for statement in module.body
        for node, class_name in _definitions_at(line, statement, None)
        if getattr(node, "name", "<lambda>") == code.co_name
    ]
    flags = code.co_flags & __future__.annotations.compiler_flag
    likely = None
    for statement, node, class_name in candidates:
        for context in _contexts(code, module, statement):
            if len(candidates) == 1:
                compiled = _compile(context, flags)
            else:
                compiled = _compile_one(node, context, flags)
            for fresh in compiled:
                if is_same_code(code, fresh, node):
                    source = Source(node, code.co_filename, module.lines, class_name)
                    # Where lambdas have the same bytecode, their columns say which it is.
                    if len(candidates) == 1 or code.co_linetable == fresh.co_linetable:
                        return source
                    likely = likely or source
            if likely and likely.node is node:
                break
    return likely


def _contexts(
    code: CodeType, module: _Module, statement: ast.stmt
) -> Iterator[tuple[ast.stmt, ...]]:
    """The statement, with each set of surroundings that could have shaped its bytecode."""
    if code.co_filename == TIMEIT_FILENAME:
        # IPython puts the cell inside a function, so the cell's variables are that function's.
        (wrapper,) = ast.parse(f"def inner({', '.join(code.co_freevars)}): pass").body
        assert isinstance(wrapper, ast.FunctionDef)
        wrapper.body = [statement]
        yield (wrapper,)
        return
    # A method call on an imported name has its own bytecode, but a notebook or a prompt compiles
    # one statement at a time, and so does not see the imports.
    yield (statement,)
    yield (*_imports(module.body), statement)


def _imports(nodes: Sequence[ast.AST]) -> Iterator[ast.stmt]:
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            if getattr(node, "module", None) != "__future__":
                yield node
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            yield from _imports(list(ast.iter_child_nodes(node)))


@functools.lru_cache(maxsize=64)
def _compile(statements: tuple[ast.stmt, ...], flags: int) -> list[CodeType]:
    """All the code objects that the statements make."""
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    module = ast.Module(list(statements), [])
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(nested(compile(module, "", "exec", flags, dont_inherit=True)))
    except (SyntaxError, RecursionError):
        return []


_FAR = 10_000_000
"""More lines than any file has."""


def _compile_one(node: Definition, statements: tuple[ast.stmt, ...], flags: int) -> list[CodeType]:
    """The code of one lambda among several on a line. Python may have kept no columns, so it is
    told from the others by compiling it on a line of its own."""
    far = copy.copy(node)
    far.body = copy.deepcopy(node.body)
    far.args = ast.arguments([], [], None, [], [], None, [])
    ast.increment_lineno(far, _FAR)
    far.args = node.args  # Lambdas among its defaults stay behind.
    statement = copy.deepcopy(statements[-1], {id(node): far})
    compiled = _compile.__wrapped__((*statements[:-1], statement), flags)
    return [moved(code, -_FAR) for code in compiled if code.co_firstlineno > _FAR][:1]


def _definitions_at(
    line: int, node: ast.AST, class_name: str | None
) -> Iterator[tuple[Definition, str | None]]:
    """The functions that start on a line, each with the class around it."""
    if isinstance(node, ast.stmt) and not _first_line(node) <= line <= (node.end_lineno or line):
        return
    if isinstance(node, Definition) and _first_line(node) == line:
        yield node, class_name
    for child in ast.iter_child_nodes(node):
        # A class's decorators and bases are outside it.
        if isinstance(node, ast.ClassDef) and isinstance(child, ast.stmt):
            yield from _definitions_at(line, child, node.name)
        else:
            yield from _definitions_at(line, child, class_name)


def _first_line(node: ast.stmt | ast.expr) -> int:
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    return decorators[0].lineno if decorators else node.lineno
