"""A problem as machine code, and what to do when that meets something it was not set up for."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any

import attrs

from statesearch._compiler import (
    FIRST_FAULT,
    OVERFLOW,
    RAISES,
    STORABLE,
    WIDE_OVERFLOW,
    Monitor,
    Program,
    compile_program,
    possible_baggage,
)
from statesearch._core import CompileError, Rules, brief, missing_extra
from statesearch._engines.native.adapters import KEY, KEYED_STATE, LIGHT_STATE, Methods
from statesearch._engines.native.errands import Errands
from statesearch._engines.native.history import history_of
from statesearch._engines.native.keys import (
    check_hashable,
    itself,
    needs_key,
    starts_with_key,
)
from statesearch._engines.native.labels import LabelTable
from statesearch._engines.native.monitor import WithLLVM, start_llvm
from statesearch._engines.native.sets import are_sparse, may_suit_masks
from statesearch._engines.native.status import (
    TOO_LONG,
    Faulted,
    GuardFailure,
    NotWhole,
    TooWide,
    Uncovered,
)
from statesearch._engines.search import code_key
from statesearch._state import (
    FEWEST_LIMBS,
    HIGHEST,
    MOST_LIMBS,
    Codec,
    DoesNotFit,
    Packing,
    Ranges,
    Shape,
    WideInteger,
    extremes,
    flatten,
    grown,
    inner_shapes,
    longest,
    peers,
)

Kernels = tuple[Callable[..., int], ...]
Poll = Callable[[], None]
"""Called for each example. It raises at a limit."""

_FIRST_ARENA = 2**14
_MORE_EXAMPLES = 64
# Repacking fewer states than this costs less than a looser packing would.
_CHEAP_TO_REDO = 50_000
_WIDEST_WORTH_IT = 2**15
"""Python is faster with wider rows, since its states share their parts."""
_FIXED_COST = 4000
"""Setting up a repacking takes as long as this many states do."""

_loaded: dict[tuple[Kernels, bool], Program] = {}


def _load(kernels: Kernels, monitor: Monitor) -> Program:
    if (key := (kernels, monitor.takes_draft)) not in _loaded:
        entries: Any = kernels
        _loaded[key] = compile_program(entries, monitor=monitor)
    return _loaded[key]


def _go_on() -> None:
    pass


class Disagreement(CompileError):
    """The machine code does not do what Python does, so nothing that it found can be trusted."""


def disagreement(method: str, state: Any, detail: str) -> Disagreement:
    """The error, with its message."""
    return Disagreement(
        f"Python and the machine code disagree on {method}() for the state {brief(state)}: "
        f'{detail}.\nUse engine="python". If the method always gives the same for the same state, '
        "this is a fault in statesearch."
    )


class CompiledProblem:
    """The methods and the kernels of one search, and the narrowest codecs for the states seen.

    When those prove too narrow they are widened, and whoever holds states repacks them.
    """

    states: Codec
    keys: Codec
    """The same as ``states``, if each state is its own key."""
    guides: Sequence[CompiledProblem] = ()
    """Those of an anytime search."""

    def __init__(
        self,
        sides: Sequence[Rules],
        kernels: Kernels,
        monitor: Monitor,
        small_bits: int = 0,
        adapters: Kernels = (),
        *,
        for_tree: bool = True,
        hands_back_states: bool = False,
        may_mask: bool = True,
        may_defer: bool = False,
    ) -> None:
        """There are two sides if the search goes backward too. See also ``Packing.fit``.

        ``adapters`` are compiled with the methods, besides the usual ones. Rows that are saved must
        not ``may_mask``, for the bits of a mask mean nothing to another search. Their ints
        are then not promoted either. If it ``may_defer``, Python does part of the work: it fills
        memos, restores baggage, and takes over at a blocker.
        """
        self._adapters, self._for_tree = adapters, for_tree
        self.sides, self.rules, self.small_bits = sides, sides[0], small_bits
        self.history = history_of(code_key(sides))
        self.errands = Errands()
        self.is_mixed = self.rules.weights is not None
        """Whether a float has been met among the costs. See ``costs``."""
        self.arena_size = _FIRST_ARENA
        """The bytes that one call of a method is known to need."""
        self._repacked = 0
        """How many states have been packed again, or found again, for want of room."""
        self._examples: list[tuple[Any, Any]] = []
        """States and their keys, which the codecs cover."""
        starts = [start for side in sides for start in side.starts]
        self._monitor = monitor.for_mid_search()
        self._may_mask = may_mask and all(map(may_suit_masks, starts[:1]))
        self._may_defer = may_defer
        self._may_drop = may_defer and not hands_back_states and bool(possible_baggage(starts[0]))
        self._may_promote = may_mask
        self._promoted, self._limbs = frozenset[str](), FEWEST_LIMBS
        self._outgrown = frozenset[str | int]({MOST_LIMBS})
        """The places and the numbers of limbs for which compiling again has no more to offer."""
        try:
            key = self.rules.state_key or (
                itself if any(map(starts_with_key, starts[:1])) else None
            )
            self._compile(starts, key, kernels, monitor)
            if not self.is_keyed and needs_key(self._shape, hands_back_states=hands_back_states):
                self._compile(starts, itself, kernels, monitor)
            self._add_examples(starts, monitor.poll)  # Only now is it harmless to call the key.
            try:
                self._fit(self._shape, self.program.shapes.get(KEY), monitor.poll)
            except CompileError:
                if not self._is_economical:
                    raise
                self._compile_plainly(monitor)
        except RecursionError:
            raise CompileError(
                "The states or the methods are nested too deeply for the compiled engine.\n"
                'Use flat tuples, or engine="python".'
            ) from None
        check_hashable(self.keys.shape)
        if not may_defer:
            self.program.refuse_memos()

    def _compile(self, starts: list[Any], key: Any, kernels: Kernels, monitor: Monitor) -> None:
        self.is_keyed = key is not None
        self._compiled_from = starts, key, kernels
        rules, backward = self.rules, self.sides[1] if len(self.sides) > 1 else None
        methods = Methods(
            rules.successors,
            None if rules.labels else rules.step_cost,
            backward and backward.successors,
            backward and backward.step_cost,
            None if backward else rules.is_goal,
            rules.heuristic,
            key,
            rules.search_dominance,
            LIGHT_STATE if key and self._may_drop else KEYED_STATE,
            rules.is_maximizing,
            rules.value,
            rules.labels is not None,
        )
        try:
            samples = {methods.state: starts}
            entries: Any = [*methods.entries(), *self._adapters]
            self.program = compile_program(
                entries,
                methods,
                samples,
                monitor,
                may_mask=self._may_mask,
                promoted=self._promoted,
                limbs=self._limbs,
                may_defer=self._may_defer,
                meanwhile=partial(start_llvm, kernels, monitor),
            )
            self.snapshot = partial(self.program.snapshot, entries, methods, samples)
            self._shape = self.program.shapes[methods.state]
        except ModuleNotFoundError as error:
            raise missing_extra("fast", "Machine code") from error
        except WithLLVM:
            _load(kernels, monitor)  # So that LLVM has both to work on.
            raise
        self.kernels = _load(kernels, monitor)
        if rules.labels:
            self.label_table = LabelTable(rules.labels, self.program)
        self.hot_methods = [each.__name__ for each in self._adapters or methods.entries()]
        """The entries that are worth specializing."""

    @property
    def _is_economical(self) -> bool:
        return self.program.has_masks or self.program.has_baggage

    def _compile_plainly(self, monitor: Monitor) -> None:
        """Compile again with tables for masks, or else with every field. The moves are the same."""
        self._may_drop &= self.program.has_masks
        self._may_mask = False
        self._recompile(monitor)

    def _recompile(self, monitor: Monitor) -> None:
        self._compile(*self._compiled_from, monitor)
        self._fit(self._shape, self.program.shapes.get(KEY), monitor.poll)

    def can_promote(self, status: int) -> bool:
        """Whether a status is that of an overflow, and more room for ints is yet to be tried."""
        if not self._may_promote or status > FIRST_FAULT:
            return False
        reason, place = self.program.fault(status)
        if reason.what == WIDE_OVERFLOW.what:
            return self._limbs not in self._outgrown
        return reason.what == OVERFLOW.what and place not in self._outgrown

    def promote(self, status: int) -> None:
        """Compile again with wide ints on that line, or with more limbs, unless that is refused."""
        (reason, place), before = self.program.fault(status), (self._promoted, self._limbs)
        stored = (x.width for x in inner_shapes(self._shape) if isinstance(x, WideInteger))
        limbs = max([self._limbs, *stored])
        if reason.what == OVERFLOW.what:
            self._outgrown |= {place}
            self._promoted, self._limbs = self._promoted | {place}, limbs
        else:
            self._outgrown |= {self._limbs}
            self._limbs = min(2 * limbs + 2, MOST_LIMBS)
        try:
            self._recompile(self._monitor)
        except CompileError:
            self._promoted, self._limbs = before
            self._recompile(self._monitor)

    def with_own_codecs(self) -> CompiledProblem:
        """A copy whose codecs change on their own."""
        other = copy.copy(self)
        other._examples = self._examples[:]
        return other

    def programs(self) -> list[Program]:
        """All that the search runs."""
        guides = [program for guide in self.guides for program in guide.programs()]
        return [self.program, self.kernels, *guides]

    def _add_examples(self, states: Iterable[Any], poll: Poll = _go_on) -> None:
        for state in states:
            poll()
            self._examples.append((state, self.rules.checked_key(state)))

    def _fit(self, state: Shape, key: Shape | None, poll: Poll) -> None:
        """Make codecs for the examples, from these shapes."""
        states, keys = zip(*self._examples, strict=True)
        of_keys = of_states = self._codec(state, states, "state", poll)
        if self.is_keyed:
            of_keys = self._codec(key or state, keys, "key", poll)
        (self.states, telling), (self.keys, more) = of_states, of_keys
        self._examples = [self._examples[place] for place in sorted({0, *telling, *more})]

    def _codec(
        self, shape: Shape, values: Sequence[Any], what: str, poll: Poll
    ) -> tuple[Codec, set[int]]:
        """It also gives the places of the values that have some leaf's least or greatest."""
        shape, symbols = grown(shape, values), self.program.symbols
        if shape.width > _WIDEST_WORTH_IT and self._monitor.takes_draft:
            raise CompileError(
                f"A {what} has {shape.width:,} parts, and each move would copy them."
            )

        def row(value: Any) -> list[int]:
            poll()
            try:
                return flatten(value, shape, symbols)
            except DoesNotFit:
                raise CompileError(
                    f"The compiled engine cannot hold the {what} {brief(value)}.\n{STORABLE}"
                ) from None

        ranges, telling = extremes(map(row, values))
        return Codec(shape, symbols, self._packing(shape, ranges, 0)), telling

    def _packing(self, shape: Shape, ranges: Ranges, headroom: int) -> Packing:
        # So that a length which fits its array never outgrows its bits.
        pairs = zip(ranges.greatest, longest(shape), strict=True)
        ranges = attrs.evolve(
            ranges, greatest=tuple(max(x, most) if most else x for x, most in pairs)
        )
        shared = ranges.shared(peers(shape))
        return Packing.fit(shared, headroom, self.small_bits, for_tree=self._for_tree)

    def cover(self, states: Iterable[Any], poll: Poll) -> None:
        """Make new codecs, for these states too."""
        self._add_examples(states, poll)
        self._fit(self.states.shape, self.keys.shape, poll)

    def try_packing(self, packing: Packing) -> None:
        """Pack states that are their own keys in this way, if they fit and take no more words."""
        own = self.states.packing
        if not self.is_keyed and packing.words == own.words and packing.covers(own.ranges):
            packing = attrs.evolve(packing, ranges=own.ranges)
            self.states = self.keys = attrs.evolve(self.states, packing=packing)

    def adopt(self, states: Codec, keys: Codec) -> bool:
        """Take on stored codecs, if they lay out this program's values. Returns whether they do."""
        adopted = self.states.laid_out_as(states), self.keys.laid_out_as(keys)
        if adopted[0] is None or adopted[1] is None:
            return False
        self.states, self.keys = adopted[0], adopted[1] if self.is_keyed else adopted[0]
        return True

    def widen(self, failure: GuardFailure, found: int, poll: Poll = _go_on) -> None:
        """Get ready for a search that gets further, or raise the user's exception.

        The last search had ``found`` this many states.
        """
        try:
            return self.widen_codecs(failure, found, poll)
        except CompileError as error:
            if isinstance(failure, Faulted) and self.can_promote(failure.status):
                return self.promote(failure.status)
            if not self._is_economical:
                raise
            try:
                return self._compile_plainly(self._monitor)
            except CompileError:  # A link to the parent cannot be stored.
                raise error from None

    def widen_codecs(self, failure: GuardFailure, found: int, poll: Poll = _go_on) -> None:
        """As :meth:`widen`, but it keeps the program, or else raises ``CompileError``."""
        if isinstance(failure, TooWide):
            return self._widen_packing(failure, found)
        if isinstance(failure, NotWhole):
            self.is_mixed = True
            return None
        if isinstance(failure, Uncovered):
            return self.cover([failure.state], poll)
        assert isinstance(failure, Faulted)
        shapes, state = (
            (self.states.shape, self.keys.shape),
            (failure.codec or self.states).read(failure.row),
        )
        self._ask_python(failure, state)
        size = 8 * self.states.packing.words
        count = min(4 + found // 256, _MORE_EXAMPLES)
        self.cover(self.states.decode(failure.latest[-size * count :]), poll)
        if are_sparse(self.keys.shape, (key for _, key in self._examples)):
            raise CompileError("The sets have too few members for their masks.")
        if shapes == (self.states.shape, self.keys.shape):
            raise disagreement(failure.method, state, "only the machine code finds a new length")

    def _widen_packing(self, failure: TooWide, found: int) -> None:
        codec = self.keys if failure.of_key else self.states
        ranges = codec.packing.ranges | failure.ranges
        if failure.latest and not failure.of_key:
            ranges |= Ranges.of_columns(codec.packing.unpack(failure.latest))
        # Leaves may outgrow their bits one after another. All get more once that has proved dear.
        self._repacked += found + _FIXED_COST
        headroom = 2 ** min(self._repacked // (4 * max(found, _CHEAP_TO_REDO)), 7) // 2
        packing = self._packing(codec.shape, ranges, headroom)
        if packing.words > 1:
            # A leaf that has grown, such as a clock, has more use for spare bits than the others.
            pairs = zip(ranges.greatest, codec.packing.table, strict=True)
            hoped = (
                min(4 * x, HIGHEST) if 0 <= mask < x - low else x for x, (low, mask, _) in pairs
            )
            roomy = self._packing(codec.shape, ranges | Ranges(*[tuple(hoped)] * 2), headroom)
            if roomy.words == packing.words:
                packing = attrs.evolve(roomy, ranges=packing.ranges)
        self.use(attrs.evolve(codec, packing=packing), of_key=failure.of_key)

    def use(self, codec: Codec, *, of_key: bool) -> None:
        """Make this the codec of the keys, or else of the states."""
        self.states = self.states if of_key else codec
        self.keys = codec if of_key or not self.is_keyed else self.keys

    def _ask_python(self, fault: Faulted, state: Any) -> None:
        """Run the method that faulted in Python, which raises or shows states of a new length."""
        rules, program = self.sides[fault.method == "predecessors"], self.program
        met = None if fault.status == TOO_LONG else program.fault(fault.status)
        # What Python wrote now, it would write again later. And a message may quote baggage.
        if met and (program.has_baggage or (program.has_effects and met.reason.kind != RAISES)):
            with rules.explaining(state):
                raise program.error(met)
        found, moves = [state], iter(list[tuple[Any, Any, float]]())
        with rules.explaining(state):
            if fault.method in ("successors", "predecessors"):
                moves = rules.open_moves(state)
                found += [child for _, child, _ in islice(moves, fault.yielded + 1)]
            elif fault.method == "heuristic":
                rules.estimate(state)
            elif fault.method == "search_dominance":
                rules.dominance(state)
            elif fault.method == "is_goal" and rules.is_goal:
                bool(rules.is_goal(state))
        shape = self.states.shape
        self._add_examples([state, *(x for x in found[1:] if grown(shape, [x]) != shape)])
        if met:
            with rules.explaining(state):
                raise program.error(met)
        # Seeing the state's other successors now may save another repacking.
        with contextlib.suppress(Exception):
            for _, child, _ in islice(moves, 0 if program.has_effects else _MORE_EXAMPLES):
                flatten(child, grown(self.states.shape, [child]), self.states.symbols)
                self._add_examples([child])
