"""What every run of kernels needs: a plan, chunks to put successors in, and ways to give up."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

import attrs
import numpy as np

from statesearch._core import Watch
from statesearch._engines.compiled.layout.packing import Packing, Rows
from statesearch._engines.compiled.lowering.program import Program
from statesearch._engines.compiled.running import blocks
from statesearch._engines.compiled.running.blocks import Chunk, Packer, Plan
from statesearch._engines.compiled.running.storage import Chunks, words_at
from statesearch._engines.workers import Cancelled

_SAMPLE_LEAVES = 2**16


@attrs.define(eq=False)
class TooWide(Exception):
    """A leaf does not fit the packing."""

    of_key: bool
    rows: Rows


@attrs.define(eq=False)
class Faulted(Exception):
    """A compiled method handed a state to Python. Everything before that state has been done."""

    status: int
    method: str
    row: Rows
    yielded: int = 0


@attrs.frozen
class Setup:
    """One program and one packing, and the means to run them."""

    functions: Mapping[str, int]
    """The address of each method and each kernel."""
    program: Program
    state: Packing
    key: Packing
    watch: Watch
    threads: int
    pool: Executor

    @property
    def is_keyed(self) -> bool:
        return "state_key" in self.functions


@functools.cache
def _callable(kernel: int, arguments: int) -> Any:
    return ctypes.CFUNCTYPE(*[ctypes.c_int64] * (arguments + 1))(kernel)


def call(kernel: int, *arguments: int) -> int:
    """Run a kernel, without the interpreter's lock."""
    return int(_callable(kernel, len(arguments))(*arguments))


class _Packer:
    """A packing, as the kernels read it."""

    def __init__(self, packing: Packing) -> None:
        self._groups = groups = packing.groups()
        start = groups.ctypes.data
        self._packer = Packer(packing.leaves, packing.words, start, start + groups.nbytes)
        self.address = self._packer.address


packer = functools.lru_cache(maxsize=64)(_Packer)


class Run:
    """The base of the searches that drive kernels."""

    def __init__(
        self, setup: Setup, plan: Plan, chunks: Chunks, cancel: Rows | None = None
    ) -> None:
        """Runs that share a ``cancel`` word are called off together."""
        self._setup, self._plan, self._chunks = setup, plan, chunks
        self._cancel = np.zeros(16, np.int64) if cancel is None else cancel
        self._parameters = np.array(setup.program.parameters, np.int64)
        self._packers = packer(setup.state), packer(setup.key)
        plan.take(setup.functions)
        plan.state, plan.key = (each.address for each in self._packers)
        plan.cancel = self._cancel.ctypes.data
        for chunk in chunks.all:
            chunk.parameters, chunk.cancel = self._parameters.ctypes.data, plan.cancel

    @property
    def states(self) -> int:
        raise NotImplementedError

    def _latest(self, most: int) -> bytes:
        raise NotImplementedError

    def latest(self) -> Rows:
        """Some of the latest states, which show how the leaves are growing."""
        packing = self._setup.state
        return packing.unpack(self._latest(_SAMPLE_LEAVES // (packing.leaves + 1)))

    def cancel(self) -> None:
        """Make the work of another thread raise :class:`Cancelled` soon."""
        self._cancel[0] = 1

    def _check_cancel(self) -> None:
        if self._cancel[0]:
            raise Cancelled

    def _absorb(self, chunk: Chunk, rows: Rows) -> None:
        """Put these states in a chunk as if they were successors, each with the tag 0."""
        tagged = self._pending(chunk, len(rows))
        tagged[:, :-1], tagged[:, -1] = rows, 0
        chunk.used, chunk.pending, chunk.culprit = 0, len(rows), 0
        chunk.status = call(self._plan.absorb, self._plan.address, chunk.address)

    def _pending(self, chunk: Chunk, count: int) -> Rows:
        stride = self._setup.state.leaves + 1
        return words_at(chunk.rows, count * stride).reshape(count, stride)

    def _is_usable(self, chunk: Chunk) -> bool:
        """Whether the chunk holds what it should. If not, its work is to be done again."""
        self._check_cancel()
        if chunk.status == blocks.STATE_TOO_WIDE:
            raise TooWide(False, self._pending(chunk, chunk.pending)[:, :-1].copy())
        if chunk.status == blocks.KEY_TOO_WIDE:
            raise TooWide(True, words_at(chunk.key_row, self._setup.key.leaves)[None].copy())
        if chunk.status == blocks.NO_SCRATCH:
            self._chunks.grow_scratch()
        return chunk.status != blocks.NO_SCRATCH

    def _row(self, address: int) -> Rows:
        return words_at(address, self._setup.state.leaves).copy()
