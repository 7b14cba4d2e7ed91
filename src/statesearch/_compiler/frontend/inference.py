"""Type inference for a whole program.

A function is lowered once for each signature that it is called with. While lowering, it *observes*
types that may yet grow: a callee's result, a list's items, a column of the data. It is lowered
again when one of them has. Types only grow, and their depth is bounded, so that comes to an end.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from types import FunctionType

from statesearch._compiler.data import Environment
from statesearch._compiler.frontend.arguments import Definition, definition_of
from statesearch._compiler.frontend.recovery import REFUSED, Recovery
from statesearch._compiler.ir import (
    NEVER,
    TRUE,
    Baggage,
    Function,
    Mutable,
    Refusal,
    Site,
    Type,
    Union,
    Value,
    join,
    join_rows,
    refuse_if_deep,
    with_baggage,
)
from statesearch._compiler.memory import RowType
from statesearch._inspect import is_library

_DEEPEST_CALLS = 60
_MOST_ROUNDS = 200
_PROMOTED = "from a promoted line"


class TypeInference:
    """The functions of one program, and the types that they share."""

    def __init__(
        self,
        environment: Environment,
        poll: Callable[[], None],
        masked: Sequence[Type] = (),
        baggage: Sequence[Baggage] = (),
    ) -> None:
        self.environment, self.poll, self.masked = environment, poll, masked
        self.baggage, self.has_recovered = baggage, False
        self.rows: dict[RowType, Site] = {}
        self.indexed: dict[Type, None] = {}
        """The types of the keys of the tables in the data that are looked up."""
        self.shared: dict[Hashable, Site] = {}
        self.chosen: dict[Hashable, Callable[..., Value] | None] = {}
        self._instances: dict[Hashable, Instance] = {}
        self.instances: dict[Function, Instance] = {}
        for kind, type_ in environment.samples.items():
            self.rows[kind] = Site()
            written = with_baggage(type_, baggage) if kind.drops_baggage else type_
            self.rows[kind].item = join_rows(kind, NEVER, written)

    def declare(self, fact: Hashable) -> None:
        """Say that something holds of the program."""
        self.shared.setdefault(fact, Site()).item = TRUE

    def holds(self, fact: Hashable) -> bool:
        """Whether some function has declared this."""
        return fact in self.shared and self.shared[fact].item == TRUE

    def entry(self, function: FunctionType, types: Sequence[Type]) -> Function:
        """The IR for a function that is called from outside. It is final after :meth:`solve`."""
        return self.instance(definition_of(function), tuple(types), None, None).function

    def instance(
        self,
        definition: Definition,
        types: tuple[Type, ...],
        caller: Instance | None,
        call: Hashable,
    ) -> Instance:
        """``call`` sets apart the instances that have one signature but must not share sites."""
        key = definition, types, call
        if (instance := self._instances.get(key)) is None:
            instance = self._instances[key] = Instance(self, definition, types, caller)
            self.instances[instance.function] = instance
            instance.has_promoted_caller = call is _PROMOTED
        instance.update()
        return instance

    def solve(self, entries: Sequence[Function]) -> None:
        """Go on until no function that the entries reach has observed a type that then grew."""
        for _ in range(_MOST_ROUNDS):
            self.environment.close()
            seen: set[Function] = set()
            if not any([self._update(entry, seen) for entry in entries]):  # noqa: C419
                return
        raise Refusal("methods whose types never settle")

    def recover(self, entries: Sequence[Function]) -> None:
        """Go on past the refusals, so that the IR shows what is behind them. It is then spoilt."""
        self.declare(REFUSED)
        with contextlib.suppress(Refusal, RecursionError):
            self.solve(entries)
            self.has_recovered = True

    def afresh(self) -> TypeInference:
        """Another with the same choices, that has inferred nothing."""
        return TypeInference(self.environment, self.poll, self.masked, self.baggage)

    def _update(self, function: Function, seen: set[Function]) -> bool:
        if function in seen:
            return False
        seen.add(function)
        instance = self.instances[function]
        # Going through a function again may drop some of its calls, which are then no loss.
        has_changed = instance.update()
        for callee in instance.callees:
            has_changed |= self._update(callee, seen)
        return instance.update() or has_changed


def _depth(type_: Type, sites: frozenset[Site] = frozenset()) -> float:
    if isinstance(type_, Mutable):
        if type_.site.root in sites:
            return math.inf
        sites |= {type_.site.root}
    inner = max((_depth(each, sites) for each in set(type_.inner)), default=0)
    return inner + (not isinstance(type_, Union))


def _is_shallower(types: Sequence[Type], others: Sequence[Type]) -> bool:
    return max(map(_depth, types), default=0) < max(map(_depth, others), default=0)


class Instance(Recovery):
    """A function with one signature."""

    def __init__(
        self,
        inference: TypeInference,
        definition: Definition,
        types: tuple[Type, ...],
        caller: Instance | None,
    ) -> None:
        graph, is_ours = definition.graph, is_library(definition.outermost)
        is_rare = definition.is_runtime and getattr(definition.outermost, "is_rare", False)
        parameters = tuple(map(Value, types))
        function = Function(graph.name, parameters, graph.is_generator, is_ours, is_rare)
        super().__init__(definition, function)
        self.environment, self._inference = inference.environment, inference
        self.chosen, self.masked, self.baggage = (
            inference.chosen,
            inference.masked,
            inference.baggage,
        )
        self._signature, self._caller = types, caller
        self._observed: dict[tuple[int, str], tuple[object, Type]] | None = None
        self._sites: dict[Hashable, Site] = {}
        self._is_running = False
        self.callees: dict[Function, None] = {}

    def _is_stale(self) -> bool:
        observed = self._observed
        return observed is None or any(
            getattr(holder, attribute) != type_
            for (_, attribute), (holder, type_) in observed.items()
        )

    def update(self) -> bool:
        """Lower the function if it has not been, or is out of date. Returns whether it was."""
        if self._is_running or not self._is_stale():
            return False
        self._is_running = True
        for _ in range(_MOST_ROUNDS):
            self._inference.poll()
            self._observed, self.callees = {}, {}
            self.run()
            if not self._is_stale():
                break
        self._is_running = False
        return True

    def observe(self, holder: object, attribute: str) -> Type:
        type_: Type = getattr(holder, attribute)
        assert self._observed is not None
        self._observed.setdefault((id(holder), attribute), (holder, type_))
        return type_

    def _next_position(self) -> Hashable:
        step, made = self.position
        self.position = step, made + 1
        return step, made

    def site(self) -> Site:
        return self._sites.setdefault(self._next_position(), Site())

    def row_site(self, kind: RowType) -> Site:
        return self._inference.rows.setdefault(kind, Site())

    def shared_site(self, name: Hashable) -> Site:
        return self._inference.shared.setdefault(name, Site())

    def need_index(self, keys: Type) -> None:
        self._inference.indexed[keys] = None

    def _callers(self) -> Iterator[Instance]:
        instance: Instance | None = self
        while instance is not None:
            yield instance
            instance = instance._caller

    def is_recursive(self, generator: Definition, types: Sequence[Type]) -> bool:
        for caller in self._callers():
            if not caller.function.is_generator:
                break
            is_same = not generator.is_runtime or caller._signature == tuple(types)
            if caller.definition == generator and is_same:
                return True
        return False

    def instance(self, definition: Definition, types: Sequence[Type]) -> Function:
        callers = list(self._callers())
        if len(callers) > _DEEPEST_CALLS:
            raise Refusal("calls that nest this deeply, or recursion whose types keep changing")
        earlier = [caller for caller in callers if caller.definition == definition]
        # Recursion down the parts of a value comes to an end with no help.
        if (
            earlier[1:]
            and not definition.is_runtime
            and not _is_shallower(types, earlier[0]._signature)
        ):
            types = list(map(join, earlier[0]._signature, types))
            for type_ in types:
                refuse_if_deep(type_)
        is_fresh = getattr(definition.outermost, "is_fresh", False) and definition.is_runtime
        call: Hashable = (self, self._next_position()) if is_fresh else None
        if hasattr(definition.outermost, "is_arithmetic") and self.is_promoted:
            call = _PROMOTED
        function = self._inference.instance(definition, tuple(types), self, call).function
        self.callees[function] = None
        return function
