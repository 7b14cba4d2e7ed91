"""Having LLVM make machine code, and loading that into the process.

There are two tiers. A *draft* takes about a third as long to make, and runs up to half as fast.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import llvmlite
import llvmlite.binding as llvm

_LEVEL, _DRAFT_LEVEL, _UNROLLING_LEVEL = 2, 1, 3
_FIRST_PASSES = "always_inliner", "global_dead_code_eliminate", "sroa", "simplify_cfg"
_DRAFT_PASSES = "instruction_combine", "jump_threading", "simplify_cfg"
_DRAFT_OPTIONS = {"disable-cgp": ("true", "false"), "disable-lsr": ("true", "false")}
"""Each with our value and LLVM's own. These passes take a seventh of the time, and gain little."""
_UNROLLING_OPTIONS = {"unroll-threshold-aggressive": ("1500", "300")}
"""With its checks, a loop over 16 items is too large for LLVM's own limit at level 3."""
_LIBM = "exp log log2 log10 pow sin cos tan asin acos atan atan2 fmod hypot"
"""The functions of the C library that machine code may call, each as ``libm.NAME``."""
_SWITCH_SECONDS = 0.0002

_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A child would inherit LLVM half way through its work, and no thread to finish it.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@contextlib.contextmanager
def hurrying() -> Iterator[None]:
    """Have LLVM to this thread, and the GIL soon after asking for it.

    A program takes about a hundred calls that release the GIL. While another thread runs Python,
    each would be followed by a wait of 5 ms.
    """
    with _lock:
        usual = sys.getswitchinterval()
        if usual > _SWITCH_SECONDS:
            sys.setswitchinterval(_SWITCH_SECONDS)
        ours = sys.getswitchinterval()
        try:
            yield
        finally:
            if sys.getswitchinterval() == ours:
                sys.setswitchinterval(usual + 1e-7)  # It is rounded down to a microsecond.


@functools.cache
def target() -> tuple[str, ...]:
    """All that machine code depends on, besides its text and the options in this file."""
    with _lock:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        return llvm.get_process_triple(), *processor, llvmlite.__version__


def _machine(level: int) -> Any:
    triple, cpu, features, _ = target()
    return llvm.Target.from_triple(triple).create_target_machine(cpu, features, level, jit=True)


def object_code(text: str, is_draft: bool) -> bytes:
    """The machine code for a module. Other threads run meanwhile."""
    from statesearch._compiler.backend import as_final, is_specialized  # Cached code needs neither.

    text = text if is_draft else as_final(text)
    level = _DRAFT_LEVEL if is_draft else _LEVEL
    with _lock, _machine(level) as machine, llvm.create_context() as context:
        header = f'target triple = "{target()[0]}"\ntarget datalayout = "{machine.target_data}"\n'
        with llvm.parse_assembly(header + text, context) as module:
            module.verify()
            _run_passes(module, machine, _FIRST_PASSES + _DRAFT_PASSES * is_draft)
            unrolls = is_specialized(text)
            with _options(_DRAFT_OPTIONS if is_draft else _UNROLLING_OPTIONS if unrolls else {}):
                if not is_draft:
                    _run_passes(module, machine, None, unrolls=unrolls)
                return bytes(machine.emit_object(module))


@contextlib.contextmanager
def _options(options: Mapping[str, tuple[str, str]]) -> Iterator[None]:
    try:
        for name, (ours, _) in options.items():
            llvm.set_option("", f"--{name}={ours}")
        yield
    finally:  # Other users of LLVM in this process share its options.
        for name, (_, usual) in options.items():
            llvm.set_option("", f"--{name}={usual}")


def _run_passes(
    module: Any, machine: Any, names: Iterable[str] | None, *, unrolls: bool = False
) -> None:
    """With no names, LLVM's own choice of passes."""
    with llvm.create_pipeline_tuning_options(
        speed_level=_UNROLLING_LEVEL if unrolls else _LEVEL
    ) as options:
        # A state's loops are short, so these would cost much time to compile and gain little.
        options.loop_vectorization = options.slp_vectorization = False
        options.loop_interleaving, options.loop_unrolling = False, unrolls
        with llvm.create_pass_builder(machine, options) as builder:
            make = llvm.create_new_module_pass_manager if names else builder.getModulePassManager
            passes = make()
            for name in names or ():
                getattr(passes, f"add_{name}_pass")()
            passes.run(module, builder)
            _free(passes)


def _free(passes: Any) -> None:
    """Closing a module's pass manager does not free it in llvmlite 0.50, which leaks 60 KB."""
    with contextlib.suppress(AttributeError):
        llvm.ffi.lib.LLVMPY_DisposeNewModulePassManger(passes)
        passes.detach()


@functools.cache
def _link_libm() -> None:
    """Under other names than their own, LLVM neither works them out nor swaps them for others."""
    library = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
    for name in _LIBM.split():
        llvm.add_symbol(f"libm.{name}", ctypes.cast(library[name], ctypes.c_void_p).value)


class Library:
    """Machine code in memory. It is freed with this object."""

    def __init__(self, code: bytes, entries: Iterable[str]) -> None:
        with _lock:
            _link_libm()
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(_LEVEL))
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
            find = self._engine.get_function_address
            self.addresses: dict[str, int] = {name: find(f"entry.{name}") for name in entries}

    def hand_over(self, successor: Library) -> None:
        """Make this draft's entries pass their calls on, even in a search that is under way."""
        self._successor = successor
        with _lock:
            for name, address in successor.addresses.items():
                slot = self._engine.get_global_value_address(f"successor.{name}")
                ctypes.c_void_p.from_address(slot).value = address
