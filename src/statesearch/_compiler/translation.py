"""The stages, in order: from entries to IR, and from that to LLVM's text."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Sequence
from types import FunctionType

import attrs

from statesearch._compiler.backend import Module
from statesearch._compiler.cache import Manifest
from statesearch._compiler.data import Environment
from statesearch._compiler.frontend import (
    TypeInference,
    changes_after_yield,
    drop_unused_strings,
    fuse_changed_copies,
    order_faults,
    refusals,
)
from statesearch._compiler.ir import (
    INT,
    TABLES,
    Fault,
    Function,
    Known,
    Machine,
    Record,
    Refusal,
    Type,
    join,
)
from statesearch._compiler.memory import Context, Words
from statesearch._compiler.primitives import exceptions, machine
from statesearch._compiler.runtime import tables
from statesearch._core import CompileError


@attrs.frozen
class TypedProgram:
    """The IR of each entry, by its name, and what was learnt on the way."""

    entries: dict[str, Function]
    inference: TypeInference
    indexers: dict[Type, str]
    """For the keys of each kind of table in the data, the entry that builds its index."""


def _parameter_types(entry: FunctionType, subject: object) -> list[Type]:
    types = []
    for parameter in inspect.signature(entry).parameters.values():
        annotation = parameter.annotation
        with contextlib.suppress(NameError):
            annotation = (
                eval(annotation, entry.__globals__) if isinstance(annotation, str) else annotation
            )
        types.append(machine.word_type(annotation) or Known(subject))
    return types


def infer(
    entries: Sequence[FunctionType],
    subject: object,
    environment: Environment,
    poll: Callable[[], None],
    lists_every_blocker: bool = True,
) -> TypedProgram:
    """The program's IR, or a ``CompileError``."""
    try:
        inference = TypeInference(environment, poll)
        functions = {e.__name__: inference.entry(e, _parameter_types(e, subject)) for e in entries}
        program = TypedProgram(functions, inference, {})
        inference.solve(list(functions.values()))
        while _add_indexers(program):
            inference.solve(list(functions.values()))
    except Refusal as refusal:
        raise Fault(refusal.reason).error() from None
    roots = list(functions.values())
    others = [*order_faults(roots, inference), *changes_after_yield(roots, inference)]
    recover = functools.partial(inference.recover, roots if lists_every_blocker else ())
    if faults := [*refusals(roots, recover), *others]:
        raise _error(list(dict.fromkeys(faults)))
    drop_unused_strings(roots, inference)
    fuse_changed_copies(roots)
    return program


def _error(faults: Sequence[Fault]) -> CompileError:
    if len(faults) == 1:
        return faults[0].error()
    messages = [str(fault.error()) for fault in faults]
    return CompileError("\n\n".join([f"{len(faults)} things stop this from compiling.", *messages]))


def _add_indexers(program: TypedProgram) -> bool:
    inference, count = program.inference, len(program.indexers)
    for data in inference.environment.types():
        for table in data.walk():
            if isinstance(table, Record) and table.cls in TABLES:
                keys = table.parts[0]
                is_wanted = any(join(wanted, keys) == wanted for wanted in inference.indexed)
                if is_wanted and keys not in program.indexers:
                    name = program.indexers[keys] = f"index.{len(program.indexers)}"
                    types = [Machine(Context), keys, Machine(Words), INT]
                    program.entries[name] = inference.entry(tables.index_data, types)  # type: ignore[arg-type]
    return len(program.indexers) > count


def generate(program: TypedProgram, poll: Callable[[], None]) -> tuple[str, Manifest]:
    """LLVM's text for the program, and all else that it takes to run it again."""
    environment = program.inference.environment
    has_handlers = program.inference.holds(exceptions.CATCHES)
    module, objects = Module(environment, poll, has_handlers), environment.objects
    try:
        for name, function in program.entries.items():
            module.add_entry(name, function)
    except Refusal as refusal:
        raise Fault(refusal.reason).error() from None
    environment.close()
    manifest = Manifest(
        trace=environment.trace,
        entries=list(program.entries),
        rows={
            attrs.astuple(kind): objects.describe_row(s.item)
            for kind, s in program.inference.rows.items()
        },
        indexers={objects.describe(keys): name for keys, name in program.indexers.items()},
        reasons=[reason[:2] if reason else () for reason in module.reasons],
        places=[str(place or "") for place in module.places],
    )
    return module.text(), manifest
