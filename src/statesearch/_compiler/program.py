"""The compiler's front door: from Python functions to machine code that is bound to its data."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from types import FunctionType, MappingProxyType
from typing import ParamSpec, cast

import attrs

from statesearch._compiler import builds, cache, prebuilt
from statesearch._compiler.builds import Build, Layout
from statesearch._compiler.cache import Effects, Manifest
from statesearch._compiler.data import Environment, Found, SharedUniverse, Shortcut, Snapshot
from statesearch._compiler.ir import (
    LEFT,
    PLACE_UNIT,
    SHARED_MEMO,
    SIDE_EFFECTS,
    TABLES,
    Fault,
    Reason,
    Record,
    Refusal,
    Type,
    baggage_of,
    error_for,
    format_function,
    join_rows,
    reachable,
    shape_of,
    with_baggage,
    with_masks,
)
from statesearch._compiler.memory import FIRST_FAULT, Constants, Context, Function, RowType, Words
from statesearch._compiler.monitor import Monitor
from statesearch._core import CompileError, without_collection, without_forks
from statesearch._inspect import reaches
from statesearch._state import FEWEST_LIMBS, Blank, Shape, Symbols, inner_shapes

P = ParamSpec("P")
Samples = Mapping[RowType, Sequence[object]]

_NO_SAMPLES: Samples = MappingProxyType({})
_INDEXING_ARENA_WORDS = 512
_TOUCHED = (
    "That counts on any branch, as the data has changed in this search or is too large to tell."
)
_BUGS = AssertionError, AttributeError, LookupError, TypeError, ValueError


class CompilerBug(CompileError):
    """An internal error. To a user it is one more refusal, but it fails any test that meets it."""

    @classmethod
    def of(cls, error: Exception) -> CompilerBug:
        return cls(f'The compiler has a bug ({error!r}). Use engine="python".')


@attrs.frozen(eq=False)
class Program:
    """Machine code, and the data that it reads."""

    functions: Mapping[str, Function]
    """By each entry's name. A function keeps its code loaded."""
    inputs: Words
    """For ``Context.inputs``. It keeps the data alive."""
    symbols: Symbols
    shapes: Mapping[RowType, Shape]
    """Their arrays have no capacities yet."""
    _build: Build

    def __getitem__(self, entry: Callable[P, int]) -> Callable[P, int]:
        """The machine code of an entry whose parameters are all words, under the entry's type."""
        return cast(Callable[P, int], self.functions[entry.__name__])

    @property
    def has_masks(self) -> bool:
        """Whether it may fault where the same program without masks would not."""
        return bool(self._build.manifest.masked)

    @property
    def has_baggage(self) -> bool:
        """Whether its rows leave out a field."""
        return any(
            isinstance(x, Blank) for shape in self.shapes.values() for x in inner_shapes(shape)
        )

    @property
    def only_computes(self) -> bool:
        """Whether Python, going on from any of its faults, can only compute or raise."""
        reasons = self._build.manifest.reasons
        return not self.has_effects and all(Reason(*each).kind for each in reasons if each)

    @property
    def has_effects(self) -> bool:
        """Whether Python may do more than compute at one of its blockers."""
        return self._build.manifest.effects != Effects.NONE

    def refuse_memos(self) -> None:
        """Raise ``CompileError`` if a dict of its data is a memo, which Python would add to."""
        if places := self._build.manifest.memos:
            raise error_for([Fault(Reason(*SIDE_EFFECTS), place) for place, _ in places])

    def error(self, fault: Fault) -> CompileError:
        """The error for a fault. Where that is one of the blockers, it lists them all."""
        found = _blockers(self._build.manifest)
        is_one = fault.reason.kind == LEFT or fault.reason in (x.reason for x in found)
        return error_for(found if is_one else [fault])

    def fault(self, status: int) -> Fault:
        """What an entry meant by a status of ``FIRST_FAULT`` or less."""
        place, reason = divmod(FIRST_FAULT - status, PLACE_UNIT)
        manifest = self._build.manifest
        return Fault(Reason(*manifest.reasons[reason]), manifest.places[place])

    def snapshot(
        self, entries: Sequence[FunctionType], subject: object, samples: Samples, monitor: Monitor
    ) -> Snapshot:
        """The data as it is now. The arguments are those that the program was compiled with."""
        environment = Environment((subject, *entries), samples, monitor)
        environment.replay(self._build.manifest.trace)
        return Snapshot(environment)

    def optimize(self) -> None:
        """If the code is a draft, have LLVM make better, which takes over when it is ready."""
        self._build.start(is_draft=False, is_urgent=False)

    @property
    def seconds_to_optimize(self) -> float:
        """About how long that takes a core."""
        return self._build.seconds_to_finish

    def specialized(
        self, entries: Sequence[str], constants: Constants, *, may_make: bool
    ) -> Mapping[str, Function] | None:
        """Faster code for some entries, which must be given only structs with these fields.

        It never waits. If the code is not there and it ``may_make`` it, a later call may get it.
        """
        unit = self._build.manifest.unit.specialized(entries, constants)
        key = cache.key_for_unit(unit)
        if (build := next(iter(builds.recent(key)), None)) is None:
            build = Build(key, Manifest(unit, [], {}, {}, [], []))
            if not (any(map(build.load, cache.load(key))) or may_make):
                return None
        build.keep()
        build.start(is_draft=False, is_urgent=False)
        return build.library.functions() if build.library else None


def compile_program(
    entries: Sequence[FunctionType],
    subject: object = None,
    samples: Samples = _NO_SAMPLES,
    monitor: Monitor = Monitor(),  # noqa: B008
    *,
    may_mask: bool = False,
    promoted: frozenset[str] = frozenset(),
    limbs: int = FEWEST_LIMBS,
    may_defer: bool = False,
    meanwhile: Callable[[], object] = tuple,
) -> Program:
    """Machine code for some module-level functions, from a cache if it is there.

    An entry's parameters that are annotated ``int`` or with a kind of ``Address`` are those of its
    machine code. Any other receives ``subject``. It returns an int. If it reads data or allocates,
    one parameter must be a ``Context``.

    The type of each kind of row covers its ``samples``, and all that the entries write as one.
    If it ``may_mask``, frozensets in rows become bit masks where their members allow it.
    Arithmetic gives ints beyond 64 bits at the ``promoted`` places, which are those of faults.
    There, and on wide ints, it has at least this many ``limbs`` of 64 bits for its result.
    If it ``may_defer``, a *blocker* that a search could get round is a fault once it is reached.
    That is a construct that does not compile, or one that prints, logs or warns.
    ``meanwhile`` is called before translating, to give LLVM other work for that time.

    :raises CompileError: with the user's line, if something cannot be compiled.
    :raises ImportError: without llvmlite.
    """
    with without_forks:
        import llvmlite  # noqa: F401

    key, roots = cache.key_for(entries, subject, promoted, limbs), (subject, *entries)

    def bind(build: Build, layout: Layout, data: Environment | Found) -> Program:
        manifest = build.manifest
        if manifest.blockers and not may_defer:
            raise error_for(_blockers(manifest))
        # Python may have been through a blocker, and changed the data so that none is met again.
        if manifest.effects == Effects.ANY and not monitor.is_data_untouched():
            raise CompileError(f"{error_for(_blockers(manifest))}\n{_TOUCHED}")
        return _bind(build, layout, data, monitor)

    def is_wanted(manifest: Manifest) -> bool:
        return manifest.masked is not None if may_mask else not manifest.masked

    def fitting(manifest: Manifest) -> Environment | None:
        environment = Environment(roots, samples, monitor)
        if not environment.replay(manifest.trace):
            return None
        return environment if _covers(_rows(manifest, environment), environment.samples) else None

    for build in (recent := [each for each in builds.recent(key) if is_wanted(each.manifest)]):
        if build.last_fit is not None:
            shortcut, layout = build.last_fit
            found = shortcut.follow(roots, samples, monitor)
            if found and (found.samples == shortcut.samples or _covers(layout.rows, found.samples)):
                program = bind(build, layout, found)
                if subject is not None:
                    shortcut.keep(found)
                return program
    for build in recent:
        if environment := fitting(build.manifest):
            layout = _layout(build.manifest, environment)
            if environment.is_simple:
                build.last_fit = Shortcut(environment, roots), layout
            return bind(build, layout, environment)
    text = prebuilt.load_prebuilt(entries) if subject is None else None
    for saved in chain([text] if text else (), cache.load(key)):
        if is_wanted(saved.manifest) and (environment := fitting(saved.manifest)):
            with monitor.compiling():
                is_loaded = (build := Build(key, saved.manifest)).load(saved)
            if is_loaded:
                return bind(build, _layout(saved.manifest, environment), environment)
    monitor.before_translating()
    environment = Environment(roots, samples, monitor)
    environment.promoted, environment.limbs = promoted, limbs
    if text is not None:
        return bind(Build(key, text.manifest), _layout(text.manifest, environment), environment)
    with monitor.compiling(), without_collection():
        meanwhile()
        with without_forks:
            from statesearch._compiler import jit

            jit.prestart()
            from statesearch._compiler import loader, translation

        loader.check_executable_memory()
        with _as_compile_errors():
            typed = translation.infer(entries, subject, environment, monitor)
            if may_mask:
                typed = translation.masked(typed, entries, subject)
            manifest = translation.generate(typed, monitor.poll)
            del typed
    return bind(Build(key, manifest), _layout(manifest, environment), environment)


def format_ir(
    entries: Sequence[FunctionType], subject: object = None, samples: Samples = _NO_SAMPLES
) -> dict[str, str]:
    """The printed IR of each function that the entries reach, by its name."""
    from statesearch._compiler import translation

    environment = Environment((subject, *entries), samples, monitor := Monitor())
    typed = translation.infer(entries, subject, environment, monitor)
    if typed.blockers:
        raise error_for(typed.blockers)
    printed: dict[str, list[str]] = {}
    for function in reachable(typed.entries.values()):
        printed.setdefault(function.name, []).append(format_function(function))
    return {name: "\n\n".join(texts) for name, texts in printed.items()}


@contextlib.contextmanager
def _as_compile_errors() -> Iterator[None]:
    """A search can go on in Python after a ``CompileError``, even if the fault is ours."""
    try:
        yield
    except RecursionError:
        raise Fault(Reason("calls or values that nest this deeply")).error() from None
    except _BUGS as error:
        traceback = error.__traceback__
        while traceback is not None:
            if traceback.tb_frame.f_code.co_name in ("poll", "reserve"):
                raise
            traceback = traceback.tb_next
        raise CompilerBug.of(error) from error


def _blockers(manifest: Manifest) -> list[Fault]:
    return [Fault(Reason(what, remedy), place) for what, remedy, place in manifest.blockers]


def _rows(manifest: Manifest, environment: Environment) -> dict[RowType, Type]:
    return {RowType(*kind): environment.objects.row_type(d) for kind, d in manifest.rows.items()}


def _layout(manifest: Manifest, environment: Environment) -> Layout:
    rows, describe = _rows(manifest, environment), environment.objects.describe
    inner = (each for type_ in environment.types() for each in type_.walk())
    keys = {x.parts[0] for x in inner if isinstance(x, Record) and x.cls in TABLES}
    indexers = {each: name for each in keys if (name := manifest.indexers.get(describe(each)))}
    shapes = {kind: shape_of(type_, kind.is_compared) for kind, type_ in rows.items()}
    masked = list(map(environment.objects.row_type, manifest.masked or ()))
    return Layout(rows, shapes, indexers, masked)


def _covers(rows: Mapping[RowType, Type], samples: Mapping[RowType, Type]) -> bool:
    """Whether the samples have the types that the code was made for."""
    try:
        return all(
            (row := rows.get(kind))
            and join_rows(kind, row, with_baggage(type_, baggage_of(row))) == row
            for kind, type_ in samples.items()
        )
    except Refusal:
        return False


def _is_aliased(environment: Environment | Found, offset: int) -> bool:
    """Whether the rest of the data leads to the input at this offset."""
    own = {id(value) for value, read in environment.inputs if read.offset == offset}
    others = [value for value, read in environment.inputs if read.offset != offset]
    if isinstance(environment, Environment):
        others += [*environment.sampled, *(column.values for column in environment.columns)]
    return reaches(others, own)


def _bind(
    build: Build, layout: Layout, environment: Environment | Found, monitor: Monitor
) -> Program:
    for place, offset in build.manifest.memos:
        if _is_aliased(environment, offset):
            raise Fault(SHARED_MEMO, place).error()
    build.keep()
    if not (wanted := build.usable if monitor.takes_draft else build.final).is_set():
        with monitor.compiling():
            build.start(is_draft=monitor.takes_draft, is_urgent=True)
            monitor.wait(wanted)
    if (library := build.library) is None:
        assert build.error is not None
        build.drop()
        if isinstance(build.error, CompileError):
            raise build.error
        raise CompilerBug.of(build.error) from build.error
    functions = library.functions()
    universes = [
        SharedUniverse(shape_of(item), environment.symbols, functions["add_member"])
        for item in layout.masked
    ]
    inputs, encoder = environment.encode(universes)
    shapes = layout.shapes | {
        kind: shape_of(with_masks(row, layout.masked), kind.is_compared, universes)
        for kind, row in layout.rows.items()
        if universes
    }
    program = Program(functions, inputs, environment.symbols, shapes, build)
    for keys, tables in encoder.tables.items():
        if tables and (name := layout.indexers.get(keys)):
            _index(program, functions[name], tables, monitor)
    return program


def _index(
    program: Program, indexer: Function, tables: Sequence[Sequence[int]], monitor: Monitor
) -> None:
    arena = Words.of((), _INDEXING_ARENA_WORDS)
    end = (arena + _INDEXING_ARENA_WORDS).address
    context = Context(
        inputs=program.inputs, cancel=Words.of([0]), arena=arena.address, arena_end=end
    )
    for words in tables:
        monitor.poll()
        if (status := indexer(context, *words)) < 0:
            fault = program.fault(status) if status <= FIRST_FAULT else Fault(Reason("these keys"))
            raise fault.error()
