"""Finding the unordered loops, generators and lists, and what is wrong with each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from statesearch._compiler.frontend import effects
from statesearch._compiler.frontend.effects import Effect, Effects, all_sites, own_sites
from statesearch._compiler.frontend.inference import TypeInference
from statesearch._compiler.frontend.order.loop import Loop
from statesearch._compiler.ir import (
    Apply,
    Call,
    Fault,
    Function,
    Mutable,
    Place,
    Reason,
    Site,
    Type,
    class_of,
    options_of,
    reachable,
)
from statesearch._compiler.primitives import machine

_SORT = "Write sorted(...) around the set."
_BY_POSITION = Reason(
    "a list or a tuple whose order comes from a set, which would not be Python's order", _SORT
)


class _Analysis:
    def __init__(self, entries: Sequence[Function], inference: TypeInference) -> None:
        self._instances, self._effects = inference.instances, Effects(inference)
        self._blamed: dict[Function, Place | None] = {}
        """The functions to look at, each with the nearest of the user's lines."""
        self._sources: list[Function] = []
        """The generators that go through a table."""
        self._visited: set[tuple[Function, bool]] = set()
        for entry in entries:
            self._visit(entry, None)
        self._lists: set[Site] = set()
        self._pushed: set[Site] = set()
        self._appended: set[Site] = set()
        """Those that were filled as a heap, and those that were filled in another way."""
        self._generators: set[Function] = set()
        self._loops: dict[Loop, set[Effect]] = {}

    def _visit(
        self, function: Function, blamed: Place | None, is_vouched_for: bool = False
    ) -> None:
        """What a function with a declared effect calls is passed over, but for the user's code."""
        is_vouched_for &= function.is_library
        if (function, is_vouched_for) in self._visited:
            return
        self._visited.add((function, is_vouched_for))
        kind = self._effects.declared(function)
        if not is_vouched_for:
            self._blamed[function] = blamed
            self._sources += [function] * (kind == "loop")
        if kind != "loop":
            for callee, place, _ in function.callees():
                self._visit(callee, place or blamed, is_vouched_for or kind is not None)

    def _is_source_unordered(self, source: Function) -> bool:
        return any(map(self._is_unordered, options_of(source.parameters[0].type)))

    def _is_unordered(self, table: Type) -> bool:
        is_dict = isinstance(cls := class_of(table), type) and issubclass(cls, dict)
        return not is_dict or not self._lists.isdisjoint(own_sites(table.inner[0]))

    def faults(self) -> Iterator[Fault]:
        if not any(map(self._is_source_unordered, self._sources)):
            return
        functions = [f for f in self._blamed if self._effects.declared(f) is None]
        loops = [
            Loop(instance, head)
            for instance in map(self._instances.__getitem__, functions)
            for head in dict.fromkeys(b for b, _, _ in instance.lowered() if b.end.kind == "next")
        ]
        operations = [(f, b, each) for f in functions for b in f.blocks() for each in b.operations]
        self._spread(
            loops, [pair for *_, each in operations for pair in effects.copied_lists(each)]
        )
        tried = _called_in_try(functions)
        for loop, found in self._loops.items():
            function = loop.instance.function
            cannot_raise = function.is_library and loop.generator in self._sources
            if (loop.head.handler or function in tried) and not cannot_raise:
                reason = Reason(
                    "a loop over a set inside `try`, for an exception may cut it short", _SORT
                )
                yield Fault(reason, str(loop.place or self._blamed[function] or ""))
            elif (what := self._objection(loop, found)) is not None:
                reason = Reason(f"a loop over a set, whose order {what}", _SORT)
                yield Fault(reason, str(loop.place or self._blamed[function] or ""))
            function.is_order_arbitrary = True
        calls = [each for *_, each in operations if isinstance(each, Call)]
        heaps = {
            s for c in calls if c.function.name == "heapify" for s in own_sites(c.operands[0].type)
        }
        looping = {block for loop in loops for block in loop.heads}
        for function, block, each in operations:
            if isinstance(each, Apply) and block not in looping and self._uses_position(each):
                yield Fault(_BY_POSITION, str(each.place or self._blamed[function] or ""))
            elif isinstance(each, Call) and self._effects.declared(each.function) == effects.WRITE:
                sites = self._lists.intersection(own_sites(each.operands[0].type))
                each.function.is_order_arbitrary |= bool(sites)
                if not sites <= heaps | (self._pushed - self._appended):
                    yield Fault(_BY_POSITION, str(each.place or self._blamed[function] or ""))

    def _uses_position(self, operation: Apply) -> bool:
        return any(
            effect.site in self._lists and effect.kind not in (effects.READ, effects.APPEND)
            for effect in effects.of_instruction(operation)
        )

    def _spread(self, loops: Sequence[Loop], copies: Sequence[tuple[Site, Site]]) -> None:
        """Find all that is unordered."""
        size = -1
        while size < (
            size := len(self._lists)
            + len(self._generators)
            + len(self._loops)
            + len(self._appended)
        ):
            self._generators.update(filter(self._is_source_unordered, self._sources))
            self._appended.update(target for source, target in copies if source in self._lists)
            self._lists |= self._appended | self._pushed
            for loop in loops:
                is_unordered = loop.generator in self._generators or loop.lists & self._lists
                if is_unordered and loop not in self._loops:
                    self._add(loop)

    def _add(self, loop: Loop) -> None:
        found: set[Effect] = set()
        for block in loop.blocks:
            for operation in block.operations:
                found.update(loop.refined(operation, self._effects.of_operation(operation)))
            if (end := block.terminator).kind == "start" and end.loop is not None:
                found |= self._effects.of_function(end.loop.generator)
        if loop.generator is not None:
            found |= self._effects.of_function(loop.generator)
        lasting = _lasting(list(loop.types.values()), found)
        self._loops[loop] = found = {effect for effect in found if effect.site in lasting}
        if loop.ends("yield"):
            self._generators.add(loop.instance.function)
        if not answers_for_order(loop.instance.function):
            for effect in found:
                if effect.kind == effects.APPEND:
                    (self._pushed if effect.callee else self._appended).add(effect.site)
                elif effect.callee is not None and effect.kind != effects.WRITE:
                    table = effect.callee.parameters[0].type
                    self._lists.update(
                        own_sites(table.inner[0]) if class_of(table) is not set else ()
                    )
                    is_store = effect.kind == effects.STORE and effect.scope in (
                        None,
                        effects.PRIVATE,
                    )
                    effect.callee.is_order_arbitrary |= is_store

    def _beyond_its_reach(self, loop: Loop) -> str | None:
        """A function that answers for its result cannot answer for what its callees change."""
        function = loop.instance.function
        given = set().union(*(all_sites(each.type) for each in function.parameters))
        if any(
            not each.is_read and each.site in given for each in self._effects.of_function(function)
        ):
            return "decides what its rounds change"
        # `next` goes on past its item, to see that there is no other.
        if (
            loop.variables.breaks
            and loop.generator is not None
            and self._may_be_endless(loop.generator)
        ):
            return "decides which item comes first"
        return None

    def _may_be_endless(self, generator: Function) -> bool:
        """Whether a generator does more than go through one set, or filter and map what does."""
        if self._effects.declared(generator) is not None:
            return False
        instance = self._instances[generator]
        blocks = [block for block, _, _ in instance.lowered()]
        has_while = any(step.kind == "poll" for block in blocks for step in block.steps)
        inner = [
            b.terminator.loop.generator
            for b in generator.blocks()
            if b.terminator.kind == "next" and b.terminator.loop
        ]
        is_single = len({block for block in blocks if block.end.kind == "next"}) == 1
        return has_while or not is_single or any(map(self._may_be_endless, inner))

    def _objection(self, loop: Loop, found: set[Effect]) -> str | None:
        """How the order of a loop's rounds could show."""
        function = loop.instance.function
        if answers_for_order(function):
            return self._beyond_its_reach(loop)
        if (name := loop.variables.culprit(loop.types)) is not None:
            return f"decides {'the result' if function.is_library else name.partition('.')[0]}"
        kinds: dict[Site, set[object]] = defaultdict(set)
        changed = set()
        for effect in found:
            if effect.scope != effects.PRIVATE:
                kinds[effect.site].add(
                    effect.scope or (effects.READ if effect.is_read else effect.kind)
                )
                changed |= set() if effect.is_read else {effect.site}
        resumes = any(
            b.terminator.loop and b.terminator.loop.carries_on for b in loop.ends("start")
        )
        if resumes or any(len(kinds[site]) > 1 or effects.WRITE in kinds[site] for site in changed):
            return "decides what one round leaves for the next"
        results = {
            block.terminator.operands[:1] and block.terminator.operands[0].type
            for block in loop.ends("return")
        }
        if len(results) + bool(loop.variables.breaks) > 1 or any(t and t.width for t in results):
            return "decides what is returned"
        if results:
            changed &= set().union(*(all_sites(each.type) for each in function.parameters))
        if (results or loop.variables.breaks) and (changed or loop.ends("yield")):
            return "decides how much is done before it ends early"
        return None


def _lasting(types: list[Type], found: set[Effect]) -> set[Site]:
    """The sites of what was there before a round, as far as the round can get at it."""
    read = {effect.site for effect in found if effect.is_read}
    sites: set[Site] = set()
    for type_ in types:
        if not isinstance(type_, Mutable):
            types += type_.inner
        elif (site := type_.site.root) not in sites:
            sites.add(site)
            types += [site.item] if site in read else []
    return sites


def _called_in_try(functions: Sequence[Function]) -> set[Function]:
    blocks = [block for function in functions for block in function.blocks() if block.handler]
    called = [each.function for b in blocks for each in b.operations if isinstance(each, Call)]
    called += [b.terminator.loop.generator for b in blocks if b.terminator.loop]
    return set(reachable(called))


def answers_for_order(function: Function) -> bool:
    """Whether it calls ``order_is_arbitrary()``."""
    operations = (each for block in function.blocks() for each in block.operations)
    return any(
        isinstance(o, Apply) and o.instruction is machine.asks_about_order for o in operations
    )


def order_faults(entries: Sequence[Function], inference: TypeInference) -> Iterator[Fault]:
    """Each place where a set's order could show. It also answers ``order_is_arbitrary()``."""
    yield from dict.fromkeys(_Analysis(entries, inference).faults())
