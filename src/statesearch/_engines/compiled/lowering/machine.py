"""The state of lowering one method: its variables, its branches and loops, and its failures."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import attrs

from statesearch._core import CompileError
from statesearch._engines.compiled.lowering import values
from statesearch._engines.compiled.lowering.code import Code, Word
from statesearch._engines.compiled.lowering.values import NOTHING, Value
from statesearch._engines.compiled.reading.data import Data
from statesearch._engines.compiled.reading.inference import join, join_all
from statesearch._engines.compiled.reading.source import Source, is_internal
from statesearch._engines.compiled.running.blocks import FIRST_FAULT
from statesearch._engines.compiled.types import UNBOUND, Type

IN_PYTHON = 'Write it another way, or use engine="python".'
_MOST_ROUNDS = 12
_MOST_LINES = 400_000


class Unreachable(Exception):
    """No run gets past this point. The current block has been ended."""


class Rethink(Exception):
    """Something was added to the :class:`Lessons`, so lowering must start again."""


@attrs.define
class Lessons:
    """What earlier attempts learnt. Each attempt assumes the simplest case that these allow."""

    data: Data
    lists: dict[Hashable, Type] = attrs.Factory(dict)
    """The item type at each site whose lists change."""
    maybe_unbound: set[Hashable] = attrs.Factory(set)
    """The variables that are read where not every path has set them."""
    kinds: dict[Hashable, frozenset[type]] = attrs.Factory(dict)
    """The kinds of integer that get stored in each leaf of a state."""


@attrs.frozen
class Fault:
    """Where something went wrong in the user's source, and how to put it."""

    place: str
    problem: str
    remedy: str

    def error(self) -> CompileError:
        return CompileError(f"{self.place}{self.problem}\n{self.remedy}")


@attrs.define
class Attempt:
    """What the methods of one problem gather while they are lowered."""

    lessons: Lessons
    subject: Type | None = None
    """The type of the methods' owner, if it is to be read at run time like any other record."""
    parameters: list[int] = attrs.Factory(list)
    faults: list[Fault] = attrs.Factory(list)
    tabulated: dict[type, int] = attrs.Factory(dict)
    """How many symbols of each class there were when a table was first made over them."""


@attrs.define(eq=False)
class Scope:
    """One inlined call of a function, or one run of a comprehension."""

    source: Source
    function: Any
    """The outermost function around this code, which has its globals and its closure."""
    names: frozenset[str]
    outer: Scope | None
    caller: Scope | None
    calls: tuple[ast.AST, ...]
    """The calls that led here. Unlike the scope itself, they are the same in each attempt."""
    node: ast.AST
    """What is being lowered now."""
    is_captured: bool = False
    on_return: Callable[[Value], Value] = lambda value: value
    on_yield: Callable[[Value], object] | None = None
    returns: list[Path | None] = attrs.Factory(list)
    loops: list[tuple[list[Path | None], list[Path | None]]] = attrs.Factory(list)
    """The paths that break and that continue, for each loop that is open."""

    @property
    def is_users(self) -> bool:
        return not is_internal(self.function)


Variable = tuple[Any, str]
"""A scope, or another owner, and a name."""


@attrs.define(eq=False)
class Path:
    """A block that has been jumped to and not yet written, and what is known there."""

    block: str
    variables: dict[Variable, Value]
    value: Value = NOTHING
    is_withdrawn: bool = False


class Machine:
    """Follows every path through a method, writing code for what only run time can tell."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.lessons = attempt.lessons
        self.data = attempt.lessons.data
        self.code = Code()
        self.variables: dict[Variable, Value] = {}
        self.scope: Scope | None = None
        self._paths: list[Path] = []

    def parameter(self, number: int) -> Word:
        """A number that is given to the code and is not part of it."""
        self.attempt.parameters.append(number)
        return self.code.parameter(len(self.attempt.parameters) - 1)

    @contextmanager
    def within(self, scope: Scope | None) -> Iterator[None]:
        before, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = before

    def site(self) -> tuple[ast.AST, ...]:
        """The construct being lowered, with the calls that led to it."""
        return (*self.scope.calls, self.scope.node) if self.scope else ()

    # Failures.

    def _place(self) -> str:
        """The user's own line, or else one of a shipped puzzle's."""
        scopes, scope = [], self.scope
        while scope is not None:
            scopes += [scope] * scope.is_users
            scope = scope.caller
        if not scopes:
            return ""
        scope = min(
            scopes, key=lambda each: str(each.function.__module__).startswith("statesearch.")
        )
        line = getattr(scope.node, "lineno", scope.source.node.lineno)
        text = scope.source.lines[line - 1].strip()
        name = scope.function.__name__
        return f'File "{scope.source.filename}", line {line}, in {name}\n    {text}\n'

    def refuse(self, construct: str, remedy: str = IN_PYTHON) -> NoReturn:
        """Raise ``CompileError`` for what is being lowered."""
        raise Fault(
            self._place(), f"The compiled engine does not take {construct}.", remedy
        ).error() from None

    def check(self, condition: Word, problem: str, remedy: str = IN_PYTHON) -> None:
        """Hand the state to Python unless the condition holds.

        The words are for the user only if Python then gets through without an exception.
        """
        if isinstance(condition, str):
            self.code.require(condition, self._status(problem, remedy))
        elif not condition:
            self.fail(problem, remedy)

    def fail(self, problem: str, remedy: str = IN_PYTHON) -> NoReturn:
        """Hand the state to Python."""
        self.code.abandon(self._status(problem, remedy))
        raise Unreachable

    def _status(self, problem: str, remedy: str) -> int:
        fault = Fault(self._place(), f"The compiled engine met {problem}.", remedy)
        self.attempt.faults.append(fault)
        return FIRST_FAULT - (len(self.attempt.faults) - 1)

    # Branches.

    def _path(self, block: str, value: Value = NOTHING) -> Path:
        if len(self.code.lines) > _MOST_LINES:
            self.refuse("a method this long once its calls are written out")
        self._paths.append(Path(block, dict(self.variables), value))
        return self._paths[-1]

    def leave(self, value: Value = NOTHING) -> Path:
        """End this block, to go on from it later."""
        block = self.code.name()
        self.code.jump(block)
        return self._path(block, value)

    def resume(self, path: Path) -> None:
        self.code.enter(path.block)
        self.variables = path.variables

    def follow(self, step: Callable[[], Value | None]) -> Path | None:
        """Take ``step`` and leave with its value, unless it never comes to an end."""
        try:
            return self.leave(step() or NOTHING)
        except Unreachable:
            return None

    def choose(
        self, condition: Word, yes: Callable[[], Value | None], no: Callable[[], Value | None]
    ) -> Value:
        """The value of one step or of the other."""
        if isinstance(condition, int):
            return (yes() if condition else no()) or NOTHING
        starts = [self._path(block) for block in self.code.branch(condition)]
        ends = []
        for start, step in zip(starts, (yes, no), strict=True):
            self.resume(start)
            ends.append(self.follow(step))
        return self.merge(ends)

    def escape(self, condition: Word, to: list[Path | None], value: Value = NOTHING) -> None:
        """Leave if the condition holds, and otherwise go on."""
        if isinstance(condition, str):
            away, onward = self.code.branch(condition)
            to.append(self._path(away, value))
            self.code.enter(onward)
        elif condition:
            to.append(self.leave(value))
            raise Unreachable

    def merge(self, arriving: Iterable[Path | None]) -> Value:
        """Go on from wherever one of these paths arrives, with its value."""
        paths = [path for path in arriving if path and not path.is_withdrawn]
        if not paths:
            raise Unreachable
        if len(paths) == 1:
            self.resume(paths[0])
            return paths[0].value
        result: Variable = self, "result"
        columns = {result: [path.value for path in paths]}
        for variable in dict.fromkeys(each for path in paths for each in path.variables):
            if all(variable in path.variables for path in paths) or self._is_tracked(variable):
                columns[variable] = [path.variables.get(variable, Value(UNBOUND)) for path in paths]
        types = {
            variable: join_all(value.type for value in column)
            for variable, column in columns.items()
            if any(value != column[0] for value in column)
        }
        meeting, arrivals = self.code.name(), []
        for index, path in enumerate(paths):
            self.resume(path)
            words = self._words({each: columns[each][index] for each in types}, types)
            arrivals.append([(word, self.code.block) for word in words])
            self.code.jump(meeting)
        self.code.enter(meeting)
        self.variables = {variable: column[0] for variable, column in columns.items()}
        self._assign(types, [self.code.phi(column) for column in zip(*arrivals, strict=True)])
        return self.variables.pop(result)

    def _is_tracked(self, variable: Variable) -> bool:
        owner, name = variable
        return isinstance(owner, Scope) and (owner.calls, name) in self.lessons.maybe_unbound

    def _words(self, held: dict[Variable, Value], types: dict[Variable, Type]) -> list[Word]:
        return [
            word
            for variable, type_ in types.items()
            for word in values.convert(self, held.get(variable, Value(UNBOUND)), type_).words
        ]

    def _assign(self, types: dict[Variable, Type], words: list[Word]) -> None:
        self.variables.update(zip(types, values.split(types.values(), words), strict=True))

    # Loops.

    def checkpoint(self) -> Callable[[], None]:
        """A function that takes back everything written after now."""
        code, attempt = self.code, self.attempt
        lines, block, paths = len(code.lines), code.block, len(self._paths)
        parameters, variables = len(attempt.parameters), dict(self.variables)

        def take_back() -> None:
            for path in self._paths[paths:]:
                path.is_withdrawn = True
            del code.lines[lines:], self._paths[paths:], attempt.parameters[parameters:]
            code.block, self.variables = block, dict(variables)

        return take_back

    def loop(self, body: Callable[[], object], changing: Iterable[Variable] = ()) -> None:
        """Repeat ``body`` until it leaves. The caller goes on by merging the paths that left.

        The body is lowered again until the variables that it changes, and their types, settle.
        """
        take_back = self.checkpoint()
        types = {variable: self.variables[variable].type for variable in changing}
        for _ in range(_MOST_ROUNDS):
            words, repeat = self.code.open_loop(self._words(self.variables, types))
            self._assign(types, words)
            before = dict(self.variables)
            try:
                body()
            except Unreachable:
                return
            wider = dict(types)
            for variable, value in self.variables.items():
                if variable in before or self._is_tracked(variable):
                    earlier = before.get(variable, Value(UNBOUND))
                    if value != earlier:
                        wider[variable] = join(earlier.type, value.type)
            if wider == types:
                self.code.poll()
                repeat(*self._words(self.variables, types))
                return
            types = wider
            take_back()
        self.refuse("a variable that is nested deeper each time round a loop")

    def repeat(self, times: Word, body: Callable[[Word], object]) -> None:
        """Run ``body`` with each index below ``times``. It may not change variables or leave."""
        if isinstance(times, int) and times <= 32:
            for each in range(times):
                body(each)
            return
        (index,), again = self.code.open_loop([0])
        more, done = self.code.branch(self.code.compare("slt", index, times))
        self.code.enter(more)
        try:
            body(index)
            again(self.code.op("add", index, 1))
        except Unreachable:
            pass
        self.code.enter(done)
