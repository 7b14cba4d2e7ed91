"""The public face of the disk engine, which imports no extra."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, final

import attrs

from statesearch._core import ConfiguredEngine, Engine, brief, missing_extra

if TYPE_CHECKING:
    from distributed import Client

FURTHER = "search-"
"""With a number, the name of a folder within, for a further search of one call of ``verify``."""


def _folder(folder: str | os.PathLike[str]) -> Path:
    name = os.fspath(folder) if isinstance(folder, str | os.PathLike) else None
    if not isinstance(name, str) or not name or "\0" in name:
        raise ValueError(f"Disk needs the path of a folder, not {brief(folder)}.")
    return Path(name).expanduser().absolute()


def _check_client(_: object, __: object, client: object) -> None:
    if client is None:
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise missing_extra("cluster", "Disk(client=...)") from error
    if not isinstance(client, Client) or client.asynchronous:
        raise ValueError(
            f"client must be a distributed.Client that is not asynchronous, not {brief(client)}. "
            "For a cluster, write client=Client(cluster)."
        )


@final
@attrs.frozen
class Disk(ConfiguredEngine):
    """An ``engine`` with its layers in files, for ``solve``, ``layers``, ``census`` and ``verify``.

    It searches breadth-first, with compiled methods if they compile and otherwise in Python.
    ``max_memory`` is its working size, per process, and not a reason to stop. The same call on the
    same folder carries on from the last whole layer. It needs the extra ``fast``.

    A search raises :class:`SearchError` if the folder holds another problem, other files or a newer
    format, is in use, has a damaged or missing file, or cannot be written. See :doc:`/disk`.

    >>> from tempfile import TemporaryDirectory
    >>> from statesearch import Disk, Problem, census
    >>> def flips(n):
    ...     return [(switch, n ^ 1 << switch) for switch in range(4)]
    >>> lights = Problem.from_functions(0, flips, bool)
    >>> with TemporaryDirectory() as folder:
    ...     print(census(lights, engine=Disk(folder), max_depth=2).sizes)
    ...     print(census(lights, engine=Disk(folder)).sizes)
    (1, 4, 6)
    (1, 4, 6, 4, 1)
    """

    folder: Path = attrs.field(converter=_folder)
    """A folder for this problem alone, as a ``str`` or a path. It is made if it is not there."""
    client: Client | None = attrs.field(default=None, kw_only=True, validator=_check_client)
    """A Dask client (extra ``cluster``), whose workers all see the folder at the same path.

    They then do the work, and ``threads`` is ignored.
    """


def for_search(engine: Engine | ConfiguredEngine, number: int) -> Engine | ConfiguredEngine:
    """The engine for one of a call's searches, from 0. On disk, each has a folder of its own."""
    if isinstance(engine, Disk) and number:
        return attrs.evolve(engine, folder=engine.folder / f"{FURTHER}{number}")
    return engine
