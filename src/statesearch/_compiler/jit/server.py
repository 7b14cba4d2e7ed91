"""The program of LLVM's process: LLVM's text in, and machine code out and into the cache.

It is run as a script, and imports nothing of ours, so that it starts quickly. Its one argument is
the folder that holds llvmlite.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import marshal
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, NamedTuple

_LEVEL, _DRAFT_LEVEL, _UNROLLING_LEVEL = 2, 1, 3
_FIRST_PASSES = "always_inliner", "global_dead_code_eliminate", "sroa", "simplify_cfg"
_DRAFT_PASSES = "instruction_combine", "jump_threading", "simplify_cfg"
_LEGACY_NAMES = {
    "global_dead_code_eliminate": "global_dce",
    "simplify_cfg": "cfg_simplification",
    "instruction_combine": "instruction_combining",
}
_DRAFT_OPTIONS = {"disable-cgp": ("true", "false"), "disable-lsr": ("true", "false")}
"""Each with our value and LLVM's own. These passes take a seventh of the time, and gain little."""
_UNROLLING_OPTIONS = {"unroll-threshold-aggressive": ("1500", "300")}
"""With its checks, a loop over 16 items is too large for LLVM's own limit at level 3."""
_LINGER_SECONDS = 3
"""How long a job may go on after the parent has ended, so that its next run finds the code."""
_STACK_BYTES = 64 * 2**20


class Job(NamedTuple):
    """A request. The reply is the machine code, or a string that says what went wrong."""

    text: str
    is_draft: bool
    unrolls: bool
    target: tuple[str, ...]
    path: str
    head: bytes
    """The cache's file, if there is to be one, and what goes before the code in it."""


def send(pipe: IO[bytes], message: Any) -> None:
    """Write a message to an unbuffered pipe."""
    data = marshal.dumps(message)
    rest = memoryview(len(data).to_bytes(8) + data)
    while rest:
        rest = rest[pipe.write(rest) :]


def receive(pipe: IO[bytes]) -> Any:
    """The next message, or else ``EOFError``."""
    return marshal.loads(_read(pipe, int.from_bytes(_read(pipe, 8))))


def _read(pipe: IO[bytes], size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (more := pipe.read(size - len(data))):
            raise EOFError
        data += more
    return data


@functools.cache
def _llvm() -> Any:
    os.environ["LLVMLITE_ENABLE_OPAQUE_POINTERS"] = "1"  # For llvmlite 0.44.
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


def _object_code(job: Job) -> bytes:
    llvm, (triple, cpu, features, _) = _llvm(), job.target
    level = _DRAFT_LEVEL if job.is_draft else _LEVEL
    options = _DRAFT_OPTIONS if job.is_draft else _UNROLLING_OPTIONS if job.unrolls else {}
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features, level, jit=True)
    with machine, llvm.create_context() as context:
        header = f'target triple = "{triple}"\ntarget datalayout = "{machine.target_data}"\n'
        with llvm.parse_assembly(header + job.text, context) as module:
            module.verify()
            _run_passes(module, machine, _FIRST_PASSES + _DRAFT_PASSES * job.is_draft)
            with _options(options):
                if not job.is_draft:
                    _run_passes(module, machine, None, unrolls=job.unrolls)
                return bytes(machine.emit_object(module))


@contextlib.contextmanager
def _options(options: Mapping[str, tuple[str, str]]) -> Iterator[None]:
    try:
        for name, (ours, _) in options.items():
            _llvm().set_option("", f"--{name}={ours}")
        yield
    finally:
        for name, (_, usual) in options.items():
            _llvm().set_option("", f"--{name}={usual}")


def _run_passes(
    module: Any, machine: Any, names: Iterable[str] | None, *, unrolls: bool = False
) -> None:
    """With no names, LLVM's own choice of passes."""
    llvm, level = _llvm(), _UNROLLING_LEVEL if unrolls else _LEVEL
    if names and llvm.llvm_version_info < (20,):  # Only its legacy manager has all of these.
        with llvm.create_module_pass_manager() as passes:
            machine.add_analysis_passes(passes)
            for name in names:
                getattr(passes, f"add_{_LEGACY_NAMES.get(name, name)}_pass")()
            passes.run(module)
        return
    with llvm.create_pipeline_tuning_options(speed_level=level) as options:
        # A state's loops are short, so these would cost much time to compile and gain little.
        options.loop_vectorization = options.slp_vectorization = False
        options.loop_interleaving, options.loop_unrolling = False, unrolls
        with llvm.create_pass_builder(machine, options) as builder:
            make = llvm.create_new_module_pass_manager if names else builder.getModulePassManager
            passes = make()
            for name in names or ():
                getattr(passes, f"add_{name}_pass")()
            passes.run(module, builder)
            # Closing it does not free it in llvmlite 0.50, which leaks 60 KB.
            with contextlib.suppress(AttributeError):
                llvm.ffi.lib.LLVMPY_DisposeNewModulePassManger(passes)
                passes.detach()


def _save(path: str, contents: bytes) -> None:
    partial = os.path.join(os.path.dirname(path), f"partial-{os.urandom(8).hex()}")
    with contextlib.suppress(OSError):
        with open(partial, "wb") as file:
            file.write(hashlib.sha256(contents).digest() + contents)
        os.replace(partial, path)
    with contextlib.suppress(OSError):
        os.unlink(partial)


def _answer(job: Job, replies: IO[bytes]) -> None:
    reply: bytes | str
    try:
        reply = _object_code(job)
        if job.path:
            _save(job.path, marshal.dumps((job.head, reply)))
    except Exception as error:
        reply = repr(error)
    send(replies, reply)


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Jobs run on another thread, so that this one sees the parent end."""
    threading.stack_size(_STACK_BYTES)
    (worker := threading.Thread(target=_llvm)).start()
    with contextlib.suppress(EOFError):
        while job := Job(*receive(requests)):
            worker.join()
            (worker := threading.Thread(target=_answer, args=(job, replies))).start()
    worker.join(_LINGER_SECONDS)


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    try:
        _serve(os.fdopen(0, "rb", buffering=0), os.fdopen(1, "wb", buffering=0))
    finally:
        os._exit(0)
