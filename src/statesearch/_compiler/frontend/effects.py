"""What a piece of IR does to the lists, cells and objects that it can reach."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from statesearch._compiler.frontend.inference import TypeInference
from statesearch._compiler.ir import (
    Apply,
    BasicBlock,
    Call,
    Function,
    Known,
    Mutable,
    Site,
    Type,
    Value,
)

READ, POSITION, APPEND, STORE, WRITE = "read", "position", "append", "store", "write"
"""A read that no order shows in, one that it does, and some kinds of change."""

OWN_KEY, PRIVATE = "own key", "private"
"""A read or a change of just the round's own item, and a change to a comprehension's result."""

_MOVING = frozenset(
    {"convert", "pack", "part", "has_option", "select_part", "new_cell", "new_object"}
)
"""The instructions that pass a list on without looking at it."""
_COPYING = "new_list", "extend"


class Effect(NamedTuple):
    """One thing that is done to the values of a site."""

    kind: object
    """One of the kinds above, that of a function marked with ``effect``, or a constant stored."""
    site: Site
    callee: Function | None = None
    scope: object = None
    """``OWN_KEY``, ``PRIVATE``, or a variable that is stored and is the same in every round."""

    @property
    def is_read(self) -> bool:
        return self.kind in (READ, POSITION)


def own_sites(type_: Type) -> Iterator[Site]:
    """Those of a list, or of the parts of a container, but not those of their items."""
    if isinstance(type_, Mutable):
        yield type_.site.root
    else:
        for inner in type_.inner:
            yield from own_sites(inner)


def all_sites(type_: Type) -> set[Site]:
    """The same, with those of the items."""
    return {inner.site.root for inner in type_.walk() if isinstance(inner, Mutable)}


def copied_lists(operation: Apply | Call) -> Iterator[tuple[Site, Site]]:
    """Each list whose items an operation copies in their order, and the list that gets them."""
    if isinstance(operation, Apply) and operation.instruction.name in _COPYING:
        source, target = operation.operands[-1], (operation.result, *operation.operands)[-2]
        if isinstance(source.type, Mutable) and isinstance(target.type, Mutable):
            yield source.type.site.root, target.type.site.root


def of_instruction(operation: Apply) -> Iterator[Effect]:
    """An instruction reads a list by position, unless it is known to do something else."""
    name, operands = operation.instruction.name, operation.operands
    if name in _MOVING:
        return
    if name == "write_row":
        yield from (Effect(POSITION, site) for site in all_sites(operands[-1].type))
        return
    kind: object = READ if name in ("len", *_COPYING) else POSITION
    if name in ("extend", "set_item", "set_cell", "set_attribute", "resize"):
        [site], stored = own_sites(operands[0].type), operands[-1].type
        is_constant = isinstance(stored, Known) and name != "resize"
        yield Effect(APPEND if name == "extend" else stored if is_constant else WRITE, site)
        if name != "extend":
            return
        operands = operands[1:]
    yield from (Effect(kind, o.type.site.root) for o in operands if isinstance(o.type, Mutable))


class Effects:
    """Finds effects, those of callees included."""

    def __init__(self, inference: TypeInference) -> None:
        self._instances = inference.instances

    def declared(self, function: Function) -> str | None:
        """What a function of the runtime says that it does, so that it is not looked into."""
        definition = self._instances[function].definition
        is_outermost = definition.graph.name == definition.outermost.__name__
        return (
            getattr(definition.outermost, "effect", None)
            if definition.is_runtime and is_outermost
            else None
        )

    def of_function(self, function: Function) -> set[Effect]:
        """Those of running a function or a generator."""
        if (kind := self.declared(function)) is not None:
            return set(_as_declared(kind, function, function.parameters))
        return self.of_blocks(function.blocks())

    def of_operation(self, operation: Apply | Call) -> set[Effect]:
        if isinstance(operation, Apply):
            return set(of_instruction(operation))
        if (kind := self.declared(operation.function)) is not None:
            return set(_as_declared(kind, operation.function, operation.operands))
        return self.of_blocks(operation.function.blocks())

    def of_blocks(self, blocks: Iterable[BasicBlock]) -> set[Effect]:
        found: set[Effect] = set()
        waiting, seen = list(blocks), set[Function]()

        def enter(function: Function, operands: Sequence[Value]) -> None:
            if (kind := self.declared(function)) is not None:
                found.update(_as_declared(kind, function, operands))
            elif function not in seen:
                seen.add(function)
                waiting.extend(function.blocks())

        for block in waiting:
            for operation in block.operations:
                if isinstance(operation, Call):
                    enter(operation.function, operation.operands)
                else:
                    found.update(of_instruction(operation))
            if (end := block.terminator).kind == "start" and end.loop is not None:
                enter(end.loop.generator, end.operands)
        return found


def _as_declared(kind: str, function: Function, operands: Sequence[Value]) -> Iterator[Effect]:
    first, *others = operands
    if kind in (READ, "loop"):
        others.append(first)
    else:
        stored = others[-1].type if kind == STORE and isinstance(others[-1].type, Known) else None
        own = kind if stored is None else (STORE, stored)
        yield from (Effect(own, site, function) for site in own_sites(first.type))
    for other in others:
        yield from (Effect(READ, site) for site in own_sites(other.type))
