"""A function as a control-flow graph of untyped steps. It is made once for all signatures.

A step's operands are constants, or temporaries, whose names begin with ``$``.

===========  ======================================================================================
``load``     Reads the variable that is its detail. ``store`` sets it, and ``unbind`` clears it.
``declare``  Makes a comprehension's variable afresh.
``global``   Reads a global. ``free`` reads a cell of the outermost function's.
``copy``     Gives its operand. ``literal`` gives the ``bytes`` that are its detail.
``call``     Calls its first operand. Operators and attributes are calls too.
``display``  Builds a tuple. Its detail says which operands are starred.
``unpack``   Gives a tuple with a part for each target. ``part`` takes one out.
``closure``  Makes a function of a nested graph and its defaults.
``poll``     Lets a loop be cancelled.
``refuse``   Stands for what cannot be compiled.
``import``   Reads a module that is loaded, or a name in it.
``catch``    Begins a handler, and gives the fault's status. ``matches`` tests that against classes.
``opaque``   Gives a value of the type that is its detail, which cannot be used.
``manager``  Refuses its operand unless that is ``contextlib.suppress``.
``field``    Gives what a positional part of a class pattern is matched against.
``narrow``   Says that its operand is the variable's value, with a type that may be narrower.
===========  ======================================================================================

A block ends with ``jump``, ``branch``, ``return``, ``yield``, ``raise``, or with the ``start`` or
the ``next`` of a loop. If the program catches exceptions, a ``raise`` goes on to its successor,
which works out the exception and ends with ``throw``. ``reraise`` passes on one that was caught.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from statesearch._compiler.ir import Known
from statesearch._inspect import Source

Operand = str | Known
COLLECTING = "$collecting"
"""How the name of a comprehension's result begins. Nothing else can reach that as yet."""


class Step(NamedTuple):
    """One operation, or the end of a block."""

    kind: str
    target: str
    operands: tuple[Operand, ...]
    detail: Any
    line: int


class Arguments(NamedTuple):
    """The detail of a call."""

    stars: tuple[bool, ...]
    keywords: tuple[str | None, ...] = ()
    expects: Any = None
    """The built-in that is relied on to have finished with a closure when it returns."""


class Block:
    """Steps that run in order."""

    __slots__ = (
        "assigned",
        "end",
        "handler",
        "index",
        "is_optional",
        "live",
        "small_loop",
        "steps",
        "successors",
    )
    end: Step

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.successors: tuple[Block, ...] = ()
        self.handler: Block | None = None
        """Where an exception in any of its steps leads."""
        self.is_optional = False
        """Whether it only works out an exception. What it cannot compile is left to run time."""
        self.index = 0
        self.live: set[str] = set()
        """The names whose values on entry may be used."""
        self.small_loop: Block | None = None
        """The head of its loop, if that is small, with no ``yield`` and no other loop inside."""
        self.assigned: set[str] = set()
        """For the head of a loop, the variables that the loop sets."""


@attrs.frozen
class Signature:
    """The names of a function's parameters."""

    positional: tuple[str, ...]
    positional_only: int
    keyword_only: tuple[str, ...]
    varargs: str | None
    varkeywords: str | None
    defaulted: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """All of them, in the order of the compiled function's parameters."""
        return *self.positional, *self.keyword_only, *filter(None, (self.varargs, self.varkeywords))


@attrs.define(eq=False)
class Graph:
    """A function, a lambda or a generator expression."""

    name: str
    source: Source
    line: int
    signature: Signature
    blocks: list[Block] = attrs.Factory(list)
    is_generator: bool = False
    captured: dict[str, None] = attrs.Factory(dict)
    """The variables of the functions around it that it uses. They follow its parameters."""
    rebound: set[str] = attrs.Factory(set)
    """Those that it sets."""
    cells: set[str] = attrs.Factory(set)
    """Its variables that may change while a closure holds them. Others are captured by value."""
    has_lasting_closure: bool = False
    """Whether it makes a closure that may outlive the expression that it stands in."""


def uses(step: Step) -> list[str]:
    """The names that a step reads."""
    names = [operand for operand in step.operands if isinstance(operand, str)]
    if step.kind == "load":
        names.append(step.detail)
    elif step.kind == "closure":
        names += step.detail.captured
    return names


def find_live_names(graph: Graph) -> None:
    """Fill in each block's ``live``."""
    shared = graph.cells | graph.rebound
    killed = []
    for block in graph.blocks:
        dead: set[str] = set()
        for step in (*block.steps, block.end):
            block.live.update(name for name in uses(step) if name not in dead)
            if step.kind in ("store", "unbind") and step.detail in shared:
                block.live.update({step.detail} - dead)
            elif step.kind in ("store", "unbind", "declare"):
                dead.add(step.detail)
            dead.add(step.target)
        killed.append(dead)
    is_changing = True
    while is_changing:
        is_changing = False
        for block in reversed(graph.blocks):
            size = len(block.live)
            for successor in block.successors:
                block.live |= successor.live - killed[block.index]
            if block.handler is not None:
                block.live |= block.handler.live
            is_changing |= len(block.live) > size


def _ways_on(block: Block) -> list[Block]:
    return [*block.successors, *filter(None, [block.handler])]


def assigned_after(block: Block, step: Step) -> set[str]:
    """The variables that may be set after this step of this block."""
    steps = block.steps[next(i for i, each in enumerate(block.steps) if each is step) :]
    later = _ways_on(block)
    seen = set(later)
    for each in later:
        steps += each.steps
        later += [successor for successor in _ways_on(each) if successor not in seen]
        seen.update(_ways_on(each))
    return {each.detail for each in steps if each.kind in ("store", "unbind")}
