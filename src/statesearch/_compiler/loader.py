"""Loading machine code into the process."""

from __future__ import annotations

import ctypes
import functools
import os
import weakref
from collections.abc import Iterable
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from statesearch._compiler import callees
from statesearch._compiler.memory import Function
from statesearch._core import CompileError, without_forks

if not hasattr(llvm, "create_pass_builder"):
    raise ImportError(
        f"Machine code needs llvmlite 0.44 or later, and this is {llvmlite.__version__}. Upgrade "
        'llvmlite, and numba with it if you have that, or use engine="python".'
    )

_LIBM = "exp log log2 log10 pow sin cos tan asin acos atan atan2 fmod hypot"
"""The functions of the C library that machine code may call, each as ``libm.NAME``."""

_COMMON_FEATURES = "+avx +avx2 +bmi +bmi2 +cmov +lse +lzcnt +neon +popcnt +sse4.2"
"""Those of most x86 and Arm processors that are in use."""

_unused: list[Any] = []


@functools.cache
def target() -> tuple[str, ...]:
    """All that machine code depends on, besides its text and the options in ``server``."""
    with without_forks:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        return llvm.get_process_triple(), *processor, llvmlite.__version__


def portable_target() -> tuple[str, ...]:
    """One that most machines with this system share, and whose code any llvmlite loads."""
    triple, _, features, _ = target()
    common = set(features.split(",")).intersection(_COMMON_FEATURES.split())
    return triple, "", ",".join(sorted(common)), ""


def check_executable_memory() -> None:
    """Raise ``CompileError`` if a security policy would let no machine code run."""
    try:
        with without_forks:
            llvm.check_jit_execution()
    except OSError as error:
        raise CompileError(
            f"This process may not make memory executable ({os.strerror(error.errno or 0)}), as "
            'under SELinux or systemd\'s MemoryDenyWriteExecute. Use engine="python".'
        ) from None


@functools.cache
def _link_libm() -> None:
    """Under other names than their own, LLVM neither works them out nor swaps them for others."""
    library = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
    for name in _LIBM.split():
        llvm.add_symbol(f"libm.{name}", ctypes.cast(library[name], ctypes.c_void_p).value)


def _unload(engine: Any) -> None:
    """A collection may call this anywhere, so it never waits: a later call does the work."""
    _unused.append(engine)
    if without_forks.acquire(blocking=False):
        try:
            while _unused:
                _unused.pop().close()
        finally:
            without_forks.release()


class Library:
    """Machine code in memory. It is freed with this object."""

    def __init__(self, code: bytes, entries: Iterable[str]) -> None:
        with without_forks:
            check_executable_memory()
            _link_libm()
            llvm.add_symbol(callees.API_SYMBOL, callees.api().address)
            machine = llvm.Target.from_triple(target()[0]).create_target_machine(jit=True)
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
            weakref.finalize(self, _unload, self._engine).atexit = False
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
            find = self._engine.get_function_address
            self.addresses: dict[str, int] = {name: find(f"entry.{name}") for name in entries}

    def functions(self) -> dict[str, Function]:
        """Its entries by name. Each keeps the code loaded."""
        return {name: Function(address, self) for name, address in self.addresses.items()}

    def hand_over(self, successor: Library) -> None:
        """Make this draft's entries pass their calls on, even in a search that is under way."""
        self._successor = successor
        with without_forks:
            for name, address in successor.addresses.items():
                slot = self._engine.get_global_value_address(f"successor.{name}")
                ctypes.c_void_p.from_address(slot).value = address
