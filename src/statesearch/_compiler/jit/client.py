"""LLVM's processes, which start when there is work and end when there has been none for a while."""

from __future__ import annotations

import atexit
import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import llvmlite

from statesearch._compiler.jit import server
from statesearch._compiler.jit.server import Job, receive, send
from statesearch._compiler.unit import Unit
from statesearch._core import CompileError, start_thread, without_forks

_IDLE_SECONDS = 1
_SIGKILL = 9  # A file of the user's may hide the module `signal`.
_MOST_AT_ONCE = {True: 2, False: 1}
"""Of jobs that a search is waiting for, and of those that only improve on code that it has."""

_running: set[_Server] = set()
_idle: dict[_Server, tuple[threading.Event, threading.Thread]] = {}
"""Each with the thread that will end it, and what calls that off."""
_turns: dict[bool, threading.Semaphore] = {}


def _interpreter() -> str:
    """Where Python is embedded, ``sys.executable`` may be the program that embeds it."""
    if Path(sys.executable or "").name.lower().startswith("python"):
        return sys.executable
    name = "python.exe" if os.name == "nt" else "bin/python{}.{}".format(*sys.version_info)
    return str(Path(sys.base_exec_prefix, name))


class _Server:
    """One process, which does one job at a time."""

    def __init__(self) -> None:
        script, packages = Path(server.__file__), Path(llvmlite.__file__).absolute().parent.parent
        flags = "-ISB" if sys.dont_write_bytecode else "-IS"
        try:
            with without_forks:
                self.process = subprocess.Popen(
                    [_interpreter(), flags, script.absolute(), packages],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    cwd=script.parent,
                    start_new_session=True,  # Ctrl-C is the parent's to handle.
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                _running.add(self)
        except OSError as error:
            raise CompileError(
                f'The process for LLVM cannot be started ({error}). Use engine="python".'
            ) from error
        assert self.process.stdin
        assert self.process.stdout
        self._requests, self._replies = self.process.stdin, self.process.stdout

    def run(self, job: Job) -> bytes | str:
        try:
            send(self._requests, tuple(job))
            return receive(self._replies)  # type: ignore[no-any-return]
        except (OSError, EOFError):
            self.end()
            raise CompileError(
                f"The process for LLVM ended with status {self.process.returncode}, perhaps for "
                'lack of memory. Try again, or use engine="python".'
            ) from None

    def rest(self) -> None:
        """Be there for the next job, if one comes soon."""

        def end_if_unused() -> None:
            if not is_wanted.wait(_IDLE_SECONDS) and _idle.pop(self, None) is not None:
                self.end()

        is_wanted = threading.Event()
        with without_forks:
            if thread := start_thread(end_if_unused):
                _idle[self] = is_wanted, thread
            else:
                self.end()

    def end(self) -> None:
        """Closing its pipe would not do, for a child that was forked in C may hold that open."""
        if self.process.poll() is None:
            with contextlib.suppress(PermissionError):  # On Windows, if it is already ending.
                os.kill(self.process.pid, _SIGKILL)
        self.process.wait()
        self.disown()

    def disown(self) -> None:
        """Let go of the process, which in a forked child is still the parent's."""
        _running.discard(self)
        self._requests.close()
        self._replies.close()
        self.process.returncode = self.process.returncode or 0  # Or else `Popen` warns.


def _take_idle() -> _Server | None:
    with contextlib.suppress(KeyError):
        while True:
            idle, (is_wanted, thread) = _idle.popitem()
            is_wanted.set()
            thread.join()
            if idle.process.poll() is None:
                return idle
            idle.disown()
    return None


def prestart() -> None:
    """Have a process get ready, while the caller writes the text for it."""
    if not _idle:
        _Server().rest()


def object_code(
    unit: Unit,
    target: tuple[str, ...],
    is_draft: bool = False,
    is_urgent: bool = True,
    path: str = "",
    head: bytes = b"",
) -> bytes:
    """The machine code for a module. With a ``path``, it is also saved there, after ``head``.

    :raises CompileError: if the process cannot be started, or is killed.
    :raises ValueError: if LLVM refuses the text.
    """
    job = Job(unit.linked(is_draft=is_draft), is_draft, bool(unit.values), target, path, head)
    with _turns.setdefault(is_urgent, threading.Semaphore(_MOST_AT_ONCE[is_urgent])):
        llvm = _take_idle() or _Server()
        reply = llvm.run(job)
        llvm.rest()
    if isinstance(reply, str):
        raise ValueError(f"LLVM failed with {reply}")
    return reply


def _end_idle() -> None:
    while idle := _take_idle():
        idle.end()


def _disown_all() -> None:
    _idle.clear()
    _turns.clear()
    for each in list(_running):
        each.disown()


atexit.register(_end_idle)
if hasattr(os, "register_at_fork"):  # From 3.12 on, Python warns of a fork while threads live.
    os.register_at_fork(before=_end_idle, after_in_child=_disown_all)
