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
    USED,
    TypeInference,
    answers_for_order,
    changes_after_yield,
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
    TRUE,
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
    """As in a ``Manifest``."""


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
    may_drop = any(kind.drops_baggage for kind in environment.samples)
    baggage = possible_baggage(environment.sampled[0]) if may_drop else []
    while baggage:
        trial = functools.partial(TypeInference, environment, poll, (), baggage)
        if isinstance(found := _trial(trial, entries, subject), TypedProgram):
            return found
        baggage = unnamed(baggage, found)
    try:
        found = _checked(TypeInference(environment, poll), entries, subject, lists_every_blocker)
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
    return (
        _uses_of_baggage(found.inference if isinstance(found, TypedProgram) else inference) or found
    )


def _uses_of_baggage(inference: TypeInference) -> list[Fault]:
    return [Fault(Reason(x.name)) for x in inference.baggage if inference.holds((USED, x.place))]


def _checked(
    inference: TypeInference,
    entries: Sequence[FunctionType],
    subject: object,
    lists_every_blocker: bool,
) -> TypedProgram | list[Fault]:
    program = _solve(inference, entries, subject)
    if inference.holds(showing.LABEL_IN_KEY):
        inference = TypeInference(inference.environment, inference.poll, (), inference.baggage)
        inference.shared.setdefault(showing.SPELLS_FLOATS, Site()).item = TRUE
        program = _solve(inference, entries, subject)
    roots = list(program.entries.values())
    others = [*order_faults(roots, inference), *changes_after_yield(roots, inference)]
    others += memo_dicts.shared_memos(roots)
    others += outputs([program.entries[x.__name__] for x in entries if hasattr(x, "is_repeated")])
    if others or any(function.is_order_arbitrary for function in reachable(roots)):
        others += outputs(roots)  # Python could reach one on its way to a move that came earlier.
    recover = functools.partial(inference.recover, roots if lists_every_blocker else ())
    if faults := [*refusals(roots, recover), *others]:
        return list(dict.fromkeys(faults))
    _simplify(roots, inference)
    rows = {kind: site.item for kind, site in inference.rows.items()}
    return attrs.evolve(program, rows=rows, masked=None if maskable(rows) else [])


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
        program = _solve(inference, [*entries, add_member], subject)  # type: ignore[list-item]
        roots = list(program.entries.values())
        list(order_faults(roots, inference))  # For its answers alone. The faults are the same.
        if not (list(refusals(roots, lambda: None)) or _is_reordered(roots, inference)):
            _simplify(roots, inference)
            return attrs.evolve(program, rows=plain.rows, masked=items)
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
        outputs=[(*x.reason[:2], x.place) for x in outputs(list(program.entries.values()))],
        memos=memo_dicts.memos(list(program.entries.values())),
        masked=program.masked and list(map(objects.describe_row, program.masked)),
    )
