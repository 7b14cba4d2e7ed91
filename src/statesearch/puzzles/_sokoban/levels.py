"""Collections of Sokoban levels."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import IO

import attrs

from statesearch._core import ParseError, brief
from statesearch._grid import Grid, NotABoardError, load
from statesearch.puzzles._fewest import Fewest
from statesearch.puzzles._sokoban.formats import Origin, layout_of, read_entries
from statesearch.puzzles._sokoban.puzzle import Sokoban, make_sokoban
from statesearch.reachability import Reachability


@attrs.frozen
class Level:
    """One level of a collection. It may be broken: :meth:`puzzle` is what checks it."""

    title: str | None
    """The level's title, if the file gives one."""
    author: str | None
    """The level's author, if the file gives one."""
    rows: tuple[str, ...]
    """The board in XSB symbols, with a space for floor, and without common indentation or
    trailing spaces. Empty if the rows could not be read at all."""
    _origin: Origin = attrs.field(factory=Origin, kw_only=True, eq=False, repr=False)

    def puzzle(
        self, reachability: Callable[[Grid], Reachability] | None = None, fewest: Fewest = "pushes"
    ) -> Sokoban:
        """The level as a problem to solve. The arguments are those of :meth:`Sokoban.parse`.

        Raises :class:`~statesearch.ParseError`, with the line in the file, if the level is broken.
        """
        return make_sokoban(Sokoban, layout_of(self.rows, self._origin), reachability, fewest, {})


def read_levels(
    path: str | os.PathLike[str] | IO[str] | IO[bytes], *, encoding: str | None = None
) -> list[Level]:
    r"""The levels in a file, in order: .xsb, .txt, .sok, run-length encoded, .slc, JSON or CSV.

    The format and gzip are recognised by content. The :ref:`encoding <encodings>` is guessed,
    unless ``encoding`` names it or the file was opened as text. A broken level keeps its place in
    the list, and raises from :meth:`Level.puzzle`.

    :raises ParseError: if the file cannot be decoded, has no level at all, or is built to expand
        without bound, or if Python does not know ``encoding``.

    >>> import io
    >>> [level] = read_levels(io.StringIO("; Nudge\n5#|#@$.#|5#\nAuthor: Ada"))
    >>> level
    Level(title='Nudge', author='Ada', rows=('#####', '#@$.#', '#####'))
    """
    if isinstance(path, str) and "\n" in path:
        raise ParseError("read_levels() takes a file's path. For text, pass io.StringIO(text)")
    content = load(Path(path) if isinstance(path, str) else path, encoding)
    if not isinstance(content, str):
        raise NotABoardError(f"read_levels() takes a path or an open file, not {brief(path)}")
    if not (entries := read_entries(content)[0]):
        raise ParseError("no levels: nothing in the file is drawn like a Sokoban board")
    return [Level(entry.title, entry.author, entry.rows, origin=entry.origin) for entry in entries]
