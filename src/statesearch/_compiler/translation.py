"""The stages, in order: from entries to IR, and from that to LLVM's text."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Sequence
from types import FunctionType

import attrs

from statesearch._compiler.backend import Module
from statesearch._compiler.cache import Effects, Manifest
from statesearch._compiler.data import Environment
from statesearch._compiler.frontend import (
    USED,
    TypeInference,
    answers_for_order,
    are_harmless,
    are_unavoidable,
    blockers,
    changes_after_yield,
    defer,
    drop_unused_strings,
    fuse_changed_copies,
    order_faults,
    outputs,
    refusals,
)
from statesearch._compiler.ir import (
    BY_ORDER,
    INT,
    TABLES,
    Fault,
    Function,
    Known,
    Machine,
    Reason,
    Record,
    Refusal,
    Site,
    Type,
    error_for,
    join,
    maskable,
    possible_baggage,
    reachable,
    unnamed,
    with_masks,
)
from statesearch._compiler.memory import Context, RowType, Words
from statesearch._compiler.monitor import Monitor
from statesearch._compiler.primitives import exceptions, machine, masks, memo_dicts, showing
from statesearch._compiler.runtime import add_member, tables


@attrs.frozen
class TypedProgram:
    """The IR of each entry, by its name, and what was learnt on the way."""

    entries: dict[str, Function]
    inference: TypeInference
    indexers: dict[Type, str]
    """For the keys of each kind of table in the data, the entry that builds its index."""
    rows: dict[RowType, Type] = attrs.Factory(dict)
    """The type of each kind of row, without masks."""
    masked: list[Type] | None = None
    blockers: Sequence[Fault] = ()
    effects: Effects = Effects.NONE
    """These three are as in a ``Manifest``."""

    @property
    def roots(self) -> list[Function]:
        return list(self.entries.values())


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
    entries: Sequence[FunctionType], subject: object, environment: Environment, monitor: Monitor
) -> TypedProgram:
    """The program's IR, or a ``CompileError``."""
    may_drop = any(kind.drops_baggage for kind in environment.samples)
    baggage = possible_baggage(environment.sampled[0]) if may_drop else []
    while baggage:
        trial = functools.partial(TypeInference, environment, monitor.poll, (), baggage)
        if isinstance(found := _trial(trial, entries, subject), TypedProgram):
            return found
        baggage = unnamed(baggage, found)
    try:
        inference = TypeInference(environment, monitor.poll)
        found = _checked(inference, entries, subject, monitor.lists_every_blocker)
    except Refusal as refusal:
        raise Fault(refusal.reason).error() from None
    if isinstance(found, TypedProgram):
        return found
    raise error_for(found)


def _trial(
    start: Callable[[], TypeInference], entries: Sequence[FunctionType], subject: object
) -> TypedProgram | list[Fault]:
    """The last entries are the short ones, such as the key's, which show most uses of a field."""
    try:
        inference = start()
        for entry in reversed(entries):
            inference.solve([inference.entry(entry, _parameter_types(entry, subject))])
            if uses := _uses_of_baggage(inference):
                return uses
        found = _checked(inference, entries, subject, False)
    except Refusal as refusal:
        return [Fault(refusal.reason)]
    if not isinstance(found, TypedProgram):
        return _uses_of_baggage(inference) or found
    named = [x for x in found.blockers if any(y.name in x.reason.what for y in inference.baggage)]
    return _uses_of_baggage(inference) or _uses_of_baggage(found.inference) or named or found


def _uses_of_baggage(inference: TypeInference) -> list[Fault]:
    return [Fault(Reason(x.name)) for x in inference.baggage if inference.holds((USED, x.place))]


def _checked(
    inference: TypeInference,
    entries: Sequence[FunctionType],
    subject: object,
    lists_every_blocker: bool,
) -> TypedProgram | list[Fault]:
    program = _settled(inference, entries, subject)
    roots, exposed = program.roots, _exposed(program, entries)
    faults, refused, writing = _faults(program), refusals(roots), outputs(roots)
    is_hopeless = bool(faults or outputs(exposed) or (refused and are_unavoidable(roots)))
    if is_hopeless and not (refused and lists_every_blocker):
        return [*refused, *writing, *faults]
    if not refused:
        return _finished(program, writing, Effects.OUTPUT if writing else Effects.NONE)
    must_be_harmless, spoilt = bool(refusals(exposed)), program.inference
    found = blockers(roots, functools.partial(spoilt.recover, roots))
    is_harmless = spoilt.has_recovered and are_harmless(roots)
    if is_hopeless or (must_be_harmless and not is_harmless):
        return list(dict.fromkeys([*found, *faults]))
    program = _settled(spoilt.afresh(), entries, subject)
    defer(program.roots)
    effects = Effects.NONE if is_harmless else Effects.ANY
    return _faults(program) or _finished(program, found, effects)


def _exposed(program: TypedProgram, entries: Sequence[FunctionType]) -> list[Function]:
    """The entries in which Python could come to a blocker before machine code has.

    It calls some more often than its own search would. And by another order of a set, it could meet
    one on its way to a move that machine code gave earlier.
    """
    if any(function.is_order_arbitrary for function in reachable(program.roots)):
        return program.roots
    return [program.entries[x.__name__] for x in entries if hasattr(x, "is_repeated")]


def _finished(program: TypedProgram, blocking: Sequence[Fault], effects: Effects) -> TypedProgram:
    _simplify(program.roots, program.inference)
    rows = {kind: site.item for kind, site in program.inference.rows.items()}
    return attrs.evolve(
        program,
        rows=rows,
        masked=None if maskable(rows) else [],
        blockers=blocking,
        effects=effects,
    )


def _settled(
    inference: TypeInference, entries: Sequence[FunctionType], subject: object
) -> TypedProgram:
    program = _solve(inference, entries, subject)
    if inference.holds(showing.USES_A_LABEL):
        inference = inference.afresh()
        inference.declare(showing.SPELLS_FLOATS)
        program = _solve(inference, entries, subject)
    return program


def _faults(program: TypedProgram) -> list[Fault]:
    """What is wrong with the program as a whole, so that no one step can be left to Python."""
    roots, inference = program.roots, program.inference
    found = [*order_faults(roots, inference), *changes_after_yield(roots, inference)]
    return [*found, *memo_dicts.shared_memos(roots)]


def masked(plain: TypedProgram, entries: Sequence[FunctionType], subject: object) -> TypedProgram:
    """The program with bit masks for the frozensets of its rows, if that changes nothing else.

    It is inferred again, for only now are the types of the members known.
    """
    if not (items := maskable(plain.rows)):
        return plain
    first = plain.inference
    inference = TypeInference(first.environment, first.poll, items, first.baggage)
    for kind, row in plain.rows.items():
        inference.rows.setdefault(kind, Site()).item = with_masks(row, items)
    with contextlib.suppress(Refusal):
        if first.holds(showing.SPELLS_FLOATS):
            inference.declare(showing.SPELLS_FLOATS)
        program = _solve(inference, [*entries, add_member], subject)  # type: ignore[list-item]
        roots = program.roots
        list(order_faults(roots, inference))  # For its answers alone. The faults are the same.
        places = {fault.place for fault in refusals(roots)}
        if places <= {x.place for x in refusals(plain.roots)} and not _is_reordered(
            roots, inference
        ):
            if places:
                defer(roots)
            _simplify(roots, inference)
            return attrs.evolve(
                plain,
                entries=program.entries,
                inference=inference,
                indexers=program.indexers,
                masked=items,
            )
    return attrs.evolve(plain, masked=[])


def _is_reordered(roots: Sequence[Function], inference: TypeInference) -> bool:
    """Whether an entry may give its results in another order than it would without masks."""
    return inference.holds(masks.REORDERS) and any(
        function.is_order_arbitrary
        and not inference.instances[function].definition.is_runtime
        and answers_for_order(function)
        for function in reachable(roots)
    )


def _solve(
    inference: TypeInference, entries: Sequence[FunctionType], subject: object
) -> TypedProgram:
    functions = {e.__name__: inference.entry(e, _parameter_types(e, subject)) for e in entries}
    program = TypedProgram(functions, inference, {})
    inference.solve(list(functions.values()))
    while _add_indexers(program):
        inference.solve(list(functions.values()))
    return program


def _simplify(roots: Sequence[Function], inference: TypeInference) -> None:
    drop_unused_strings(roots, inference)
    fuse_changed_copies(roots)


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


def generate(program: TypedProgram, poll: Callable[[], None]) -> Manifest:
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
    functions = reachable(program.entries.values())
    unknown = BY_ORDER if any(function.is_order_arbitrary for function in functions) else ""
    return Manifest(
        unit=module.unit(),
        trace=environment.trace,
        rows={attrs.astuple(kind): objects.describe_row(row) for kind, row in program.rows.items()},
        indexers={objects.describe(keys): name for keys, name in program.indexers.items()},
        reasons=[(*x[:2], None, x.kind * (x.kind != unknown)) if x else () for x in module.reasons],
        places=[str(place or "") for place in module.places],
        blockers=[(*x.reason[:2], x.place) for x in program.blockers],
        effects=int(program.effects),
        memos=memo_dicts.memos(program.roots),
        masked=program.masked and list(map(objects.describe_row, program.masked)),
    )
