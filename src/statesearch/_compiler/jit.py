"""Having LLVM make machine code, and loading that into the process."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Iterable
from typing import Any

import llvmlite
import llvmlite.binding as llvm

SPEED = 2
"""LLVM's level of optimization."""

_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A child would inherit LLVM half way through its work, and no thread to finish it.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@functools.cache
def target() -> tuple[str, ...]:
    """All that machine code depends on, besides its text."""
    with _lock:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        return llvm.get_process_triple(), *processor, llvmlite.__version__, str(SPEED)


def _machine() -> Any:
    triple, cpu, features, *_ = target()
    return llvm.Target.from_triple(triple).create_target_machine(cpu, features, SPEED, jit=True)


def object_code(text: str) -> bytes:
    """The machine code for a module. Other threads run meanwhile."""
    with _lock, _machine() as machine, llvm.create_context() as context:
        header = f'target triple = "{target()[0]}"\ntarget datalayout = "{machine.target_data}"\n'
        with llvm.parse_assembly(header + text, context) as module:
            module.verify()
            _optimize(module, machine)
            return bytes(machine.emit_object(module))


def _optimize(module: Any, machine: Any) -> None:
    with llvm.create_pipeline_tuning_options(speed_level=SPEED) as options:
        # A state's loops are short, so these would cost time to compile and gain none.
        options.loop_vectorization = options.slp_vectorization = options.loop_interleaving = False
        with llvm.create_pass_builder(machine, options) as builder:
            with builder.getModulePassManager() as passes:
                passes.run(module, builder)


class Library:
    """Machine code in memory. It is freed with this object."""

    def __init__(self, code: bytes, entries: Iterable[str]) -> None:
        with _lock:
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
            find = self._engine.get_function_address
            self.addresses: dict[str, int] = {name: find(f"entry.{name}") for name in entries}
