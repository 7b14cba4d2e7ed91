"""Running tasks on a Dask cluster. Dask places the tasks, and runs again those of a lost worker.

Dask cannot stop a task that has begun. So each round has an empty *live* file, and its tasks end
when that is gone. A worker that does not see it at the outset does not see the folder.

The client's calls block for as long as the cluster is stuck. They are made on another thread, so
that the search's own can keep its limits.
"""

from __future__ import annotations

import concurrent.futures
import io
import linecache
import logging
import marshal
import os
import secrets
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from time import perf_counter
from types import CodeType
from typing import Any, TypeVar

import attrs
import cloudpickle
import distributed
import numpy as np

from statesearch._core import CompileError, Limits, Rules, SearchError, Watch, counted
from statesearch._engines.disk import files
from statesearch._engines.disk.encodings import Description, TextEncoding, described
from statesearch._engines.disk.guard import FolderGuard
from statesearch._engines.disk.methods import Methods, PythonMethods, TaskContext
from statesearch._engines.disk.shards import Store
from statesearch._engines.native import GuardFailure
from statesearch._engines.reversal import NOTHING_YET
from statesearch._engines.workers import Cancelled, Task, WorkerPool, in_order

T = TypeVar("T")

_log = logging.getLogger("statesearch")

_LIVE_SECONDS = 0.2
_SURVEY_SECONDS = 1.0
_MOST_KEPT = 4
_SHARE_IT = "Put it on storage that they all mount at the same path, and may write."
_INSTALL_IT = (
    "The scheduler and every worker need the same release of statesearch as the client, with the "
    "extra 'cluster'."
)

_kept: dict[str, tuple[Methods, str]] = {}
"""On a worker, the methods of the latest searches, each with the digest of its problem there."""
_loading = threading.Lock()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle drops the names of code's files, by which the compiler finds its source."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


class DaskExecutor:
    """Sends the problem once, and then only the names of files."""

    shortest_task = 0.02

    def __init__(
        self, client: Any, rules: Rules, guard: FolderGuard, check: Callable[[], None]
    ) -> None:
        self._client, self._check, self._token = client, check, secrets.token_hex(8)
        self._is_shared = False
        # Modules do not travel with the problem. A worker's may hold other data, or stale caches.
        guard.note_memos()
        self._own_digests = set(guard.recorder.own_digests)
        self.has_own_problem = True
        self._pool = WorkerPool(2)  # One thread waits for an answer, and one surveys the workers.
        self._survey: Task[None] | None = None
        self._survey_due = perf_counter() + _SURVEY_SECONDS
        self._warned: set[str] = set()
        self._slots = 1
        # A worker compiles from source, and has no file for a notebook's cell.
        names = guard.recorder.last.filenames
        sources = {name: linecache.getlines(name, names[name]) for name in names}
        contents = rules, guard.look.text, sources, guard.look.take_fingerprint
        try:
            _Pickler(payload := io.BytesIO()).dump(contents)
        except Exception as error:
            raise SearchError(
                f"The problem cannot be sent to the workers, because it does not pickle: {error}."
            ) from error
        self._ask(self._check_scheduler)
        with self._asking():
            self._payload = client.submit(bytes, payload.getvalue(), pure=False)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """Explain the cluster's own failures."""
        try:
            yield
        except SearchError:
            raise
        except Exception as error:
            raise self._failed(error) from error

    def _ask(self, call: Callable[[], T]) -> T:
        """The cluster's answer to a call that runs none of the problem's methods."""
        return self._pool.submit(self._asking()(call)).result(self._while_waiting)

    def _while_waiting(self) -> None:
        self._check()
        if self._client.status == "closed":  # Its loop may have stopped, and will never answer.
            raise self._failed(concurrent.futures.CancelledError())
        if perf_counter() > self._survey_due and (self._survey is None or self._survey.wait(0)):
            self._survey_due = perf_counter() + _SURVEY_SECONDS
            self._survey = self._pool.submit(self._survey_workers)

    def _survey_workers(self) -> None:
        """Say what the search may be waiting for. A failure here shows in the tasks too."""
        self._note_absence(self._client.nthreads())
        for address, worker in self._client.scheduler_info(n_workers=-1)["workers"].items():
            if worker["status"] == "paused":
                self._warn_once(
                    f"Dask has paused the worker {worker['name']!r} at {address}, which is short "
                    "of memory. Disk may have to wait until it resumes. Raise the workers' "
                    "memory_limit, or lower max_memory."
                )

    def _note_absence(self, workers: dict[str, int]) -> None:
        if not workers:
            self._warn_once("Disk is waiting for the cluster's workers.")

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            _log.warning(message)

    def capacity(self, methods: Methods) -> tuple[int, int]:
        threads: dict[str, int] = self._ask(self._client.nthreads)
        self._note_absence(threads)
        self._slots = sum(threads.values()) or 1
        return self._slots, max(threads.values(), default=1)

    def _check_scheduler(self) -> None:
        """The scheduler unpickles every task, though it runs none."""
        try:
            self._client.run_on_scheduler(_nothing)
        except ImportError as error:
            raise SearchError(
                f"The Dask scheduler cannot load Disk's tasks: {error}. {_INSTALL_IT}"
            ) from error

    def _check_workers(self, store: Store, live: Path) -> None:
        answers = self._ask(partial(self._client.run, _reply, store, live, on_error="return"))
        # One that cannot be reached is most likely leaving, and Dask deals with that.
        replies = {w: answer for w, answer in answers.items() if not isinstance(answer, OSError)}
        # A worker that is sent a task which it cannot unpickle shuts down for good.
        failures = {w: reply for w, reply in replies.items() if isinstance(reply, Exception)}
        replies = {w: reply for w, reply in replies.items() if w not in failures}
        blind = [w for w, name in replies.items() if not (name and (store.path / name).exists())]
        for name in filter(None, replies.values()):
            files.remove(store.path / name)
        if failures:
            worker, error = failures.popitem()
            raise SearchError(
                f"The worker {worker} cannot load Disk's tasks: {error}. {_INSTALL_IT}"
            ) from error
        if blind:
            raise SearchError(
                f"The folder {store.path.parent} is not shared with {len(blind)} of the "
                f"{counted(len(replies), 'worker', 'workers')}, such as {blind[0]}. {_SHARE_IT}"
            )
        self._is_shared = True

    def run(
        self, store: Store, methods: Methods, task: Callable[..., T], jobs: Iterable[Sequence[Any]]
    ) -> Generator[T]:
        live, pending = store.path / files.new_name(store.prefix, "live"), deque[Any]()
        spec = _TaskSpec(self._token, store, methods.encoding.describe(), live, task)
        process = os.getpid()

        def start(job: Sequence[Any]) -> Any:
            name = f"statesearch-{task.__name__}-{secrets.token_hex(8)}"
            with self._asking():
                return self._client.submit(
                    _work, self._payload, attrs.evolve(spec, job=job), key=name
                )

        try:
            with files.writing(live):
                live.touch()
            if not self._is_shared:
                self._check_workers(store, live)
            for future in in_order(map(start, jobs), pending, max(16 * self._slots, 256)):
                yield self._result(future)
        finally:
            if process == os.getpid():  # A forked child that exits must not call off the round.
                files.remove(live)
                if pending:
                    with suppress(Exception):
                        self._client.cancel(list(pending))

    def _result(self, future: Any) -> Any:
        self._check()
        result = self._pool.submit(partial(self._fetch, future)).result(self._while_waiting)
        if isinstance(result, Exception):
            raise result
        digest, value = result
        self.has_own_problem &= digest in self._own_digests
        return value

    def _fetch(self, future: Any) -> Any:
        """A task's result. What the task itself raised is passed on as it is."""
        try:
            return future.result()
        except Exception as error:
            is_lost = isinstance(
                error, distributed.KilledWorker | concurrent.futures.CancelledError
            )
            if is_lost or self._client.status != "running":
                raise self._failed(error) from error
            raise

    def close(self) -> None:
        self._payload.release()
        self._pool.close(wait=False)

    def _failed(self, error: Exception) -> SearchError:
        cause = f"The cluster failed: {str(error) or type(error).__name__}"
        if self._client.status != "running":
            cause = "The Dask client was closed, or lost its scheduler."
        return SearchError(
            f"{cause}\nRun the same call with a working cluster, or with none, and it carries on "
            "from the last whole layer."
        )


@attrs.frozen
class _TaskSpec:
    """One task. It is an object, because Dask would look inside tuples and lists for its own."""

    token: str
    store: Store
    description: Description
    live: Path
    task: Callable[..., Any]
    job: Sequence[Any] = ()


def _nothing() -> None:
    """Whoever unpickles this imports what the tasks need."""


def _reply(store: Store, live: Path) -> str | None:
    """Write a file for the client to find, if the client's is there."""
    name = files.new_name(store.prefix, "live")
    with suppress(OSError):
        if live.exists():
            (store.path / name).touch()
            return name
    return None


def _work(payload: bytes, spec: _TaskSpec) -> Any:
    due = 0.0

    def tick() -> None:
        nonlocal due
        if perf_counter() > due:
            if not spec.live.exists():
                raise Cancelled
            due = perf_counter() + _LIVE_SECONDS

    try:
        tick()
        methods, digest = _methods(payload, spec)
        context = TaskContext(spec.store, methods, tick, np.zeros(16, np.int64))
        return digest, spec.task(context, *spec.job)
    except Cancelled:  # If the round was called off, nobody reads this.
        folder = spec.store.path.parent
        return SearchError(f"The folder {folder} is not shared with every worker. {_SHARE_IT}")
    except (GuardFailure, CompileError) as failure:  # Dask is not to log these as errors.
        return failure


def _methods(payload: bytes, spec: _TaskSpec) -> tuple[Methods, str]:
    name = f"{spec.token} {spec.description}"
    with _loading:
        if name not in _kept:
            while len(_kept) >= _MOST_KEPT:
                del _kept[next(iter(_kept))]
            _kept[name] = _load(payload, spec.description)
        return _kept[name]


def _load(payload: bytes, description: Description) -> tuple[Methods, str]:
    try:
        rules, text, sources, take_fingerprint = cloudpickle.loads(payload)
    except Exception as error:
        raise SearchError(
            f"A worker cannot load the problem: {error}. Its modules must be installed there too."
        ) from error
    for filename, lines in sources.items():
        linecache.cache[filename] = sum(map(len, lines)), None, lines, filename
    encoding, digest = described(description, text), take_fingerprint(lambda: None).digest
    if isinstance(encoding, TextEncoding):
        return PythonMethods(rules, encoding), digest
    from statesearch._engines.disk.compiled import CompiledMethods

    methods = CompiledMethods(rules, text, Watch(Limits()), NOTHING_YET, (), encoding)
    if methods.encoding is not encoding:
        raise CompileError("A worker compiles the problem differently.")
    return methods, digest
