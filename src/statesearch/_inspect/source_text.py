"""Where Python keeps source text: files, notebook cells, the prompt and the command line.

These are only guesses. `source_of` proves which of them, if any, made the running code.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import re
import sys
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType
from typing import Any

TIMEIT_FILENAME = "<magic-timeit>"
_TIMED_FILENAMES = {"<timed exec>", "<timed eval>", TIMEIT_FILENAME}


def candidate_texts(code: CodeType, module_globals: dict[str, Any] | None) -> Iterator[str]:
    """The whole texts that ``code`` may have been compiled from, the likeliest first."""
    return filter(None, _texts(code, module_globals))


def _texts(code: CodeType, module_globals: dict[str, Any] | None) -> Iterator[str]:
    filename = code.co_filename
    yield "".join(linecache.getlines(filename, module_globals))
    if not filename.startswith("<"):
        # The cached text may be older than the code. A zipped module's comes from its loader.
        linecache.checkcache(filename)
        if module_globals is None and (module := inspect.getmodule(code)):
            module_globals = vars(module)
        yield "".join(linecache.getlines(filename, module_globals))
    elif filename in _TIMED_FILENAMES:
        yield from _timed_cells()
    else:
        if filename == "<string>":
            yield _command(sys.orig_argv[1:])
        if sys.version_info >= (3, 13):
            yield _typed_at_the_prompt(code)


def _command(arguments: list[str]) -> str:
    """What the interpreter's ``-c`` was given, if anything. Options may be joined, as in -uc."""
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--check-hash-based-pycs":
            next(remaining, None)
        elif argument in ("-", "--") or not argument.startswith("-"):
            break
        elif option := re.fullmatch(r"-[a-zA-Z]*?([cmWX])(.*)", argument, re.DOTALL):
            value = option[2] or next(remaining, "")
            if option[1] in "cm":
                return value if option[1] == "c" else ""
    return ""


def _typed_at_the_prompt(code: CodeType) -> str:
    """Later releases of 3.13 file it by code object, which `inspect` reads only for a function."""
    closure = tuple(CellType() for _ in code.co_freevars)
    function = FunctionType(code, {"__name__": "__main__"}, closure=closure)
    try:
        return "".join(inspect.findsource(function)[0])
    except (OSError, TypeError):
        return ""


def _timed_cells() -> Iterator[str]:
    """What IPython's %time and %timeit were given, newest first.

    They keep no source, but the cell around them is kept, as a call with the text in a string.
    """
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    if shell := get_ipython and get_ipython():
        cells = getattr(linecache, "_ipython_cache", ())
        for name, entry in reversed(list(linecache.cache.items())):
            # A cell has no time of change, except in IPython 7, which lists its cells.
            if len(entry) == 4 and (entry[1] is None or name in cells):
                yield from _timed_in("".join(entry[2]), shell.transform_cell)


def _timed_in(cell: str, transform: Callable[[str], str]) -> Iterator[str]:
    if "_magic('time" not in cell:
        return
    with contextlib.suppress(SyntaxError):
        for node in ast.walk(ast.parse(cell)):
            match node:
                case ast.Call(
                    ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                    [ast.Constant("time" | "timeit"), ast.Constant(str(line)), *rest],
                ):
                    texts = [str(each.value) for each in rest if isinstance(each, ast.Constant)]
                    for text in map(transform, (*texts, *_after_options(line))):
                        yield text
                        yield from _timed_in(text, transform)


def _after_options(line: str) -> Iterator[str]:
    """Each place in a magic's line at which its options may end and Python begin."""
    follows_option = True
    for word in re.finditer(r"\S+", line):
        is_option = word[0].startswith("-")
        yield line[word.start() :]
        if not (is_option or follows_option):
            return
        follows_option = is_option
