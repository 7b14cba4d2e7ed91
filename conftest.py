"""Runs the examples in the docs, the README and the docstrings as tests."""

import linecache
import os
import tempfile
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE

from sybil import Sybil
from sybil.parsers import myst, rest

FLAGS = ELLIPSIS | NORMALIZE_WHITESPACE


def run_as_cell(example):
    """Run a code block as a notebook would, so that the compiled engine can read its source."""
    # The padding makes a traceback's line numbers those of the page.
    source = "\n" * (example.line + example.parsed.line_offset) + example.parsed
    filename = f"<{example.path}, block at line {example.line}>"
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    example.namespace.setdefault("__name__", "__main__")
    exec(compile(source, filename, "exec", dont_inherit=True), example.namespace)


class PythonBlocks(myst.PythonCodeBlockParser):
    """A block that starts with ``>>>`` is a doctest, and any other is a cell."""

    def __init__(self):
        super().__init__(doctest_optionflags=FLAGS)
        self.codeblock_parser = myst.CodeBlockParser("python", run_as_cell)


pages = Sybil([PythonBlocks(), myst.SkipParser()], patterns=["*.md"])
docstrings = Sybil(
    [rest.DocTestParser(optionflags=FLAGS)], patterns=["*.py"], excludes=["tests/*", "docs/*"]
)
pytest_collect_file = (pages + docstrings).pytest()


def pytest_configure(config):
    """Keep the run out of the user's own cache. Sybil's examples ignore autouse fixtures."""
    if hasattr(config, "workerinput"):  # The workers of xdist inherit the folder, and share it.
        return
    folder = tempfile.TemporaryDirectory(prefix="statesearch-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    os.environ["STATESEARCH_CACHE"] = folder.name
