"""A problem's methods as the tasks use them, and the way to run them in Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import attrs

from statesearch._core import Rules
from statesearch._engines.disk.encodings import Encoding, TextEncoding
from statesearch._engines.disk.records import Column, NumPySorter, Records, Sorter
from statesearch._engines.disk.shards import Store
from statesearch._engines.python import explain


class Goal(NamedTuple):
    """A goal and the state before it, in their exact forms."""

    state: str
    parent: str


@attrs.frozen
class TaskContext:
    """What one task works with."""

    store: Store
    methods: Methods
    tick: Callable[[], None]
    """Raises if the task is to end. It is cheap enough to call for every state."""
    cancel: Column
    """A word that is set to make compiled code end."""


class Methods(Protocol):
    """The rules, for records of one encoding. Records come out in no order, and with repeats."""

    @property
    def encoding(self) -> Encoding: ...

    @property
    def is_compiled(self) -> bool: ...

    @property
    def sorter(self) -> Sorter: ...

    def successors(
        self, batches: Iterable[Records], context: TaskContext
    ) -> Iterator[Records | Goal]:
        """The successors of these states, up to the first that is a goal."""

    def parent(self, batches: Iterable[Records], child: Any, context: TaskContext) -> str | None:
        """The exact form of the first of these states with a move to the key of ``child``."""

    def encode(self, states: Iterable[Any], context: TaskContext) -> Iterator[Records]:
        """The records for these states."""

    def recode(self, batch: Records, old: Encoding, context: TaskContext) -> Iterator[Records]:
        """The records for states in another encoding."""


@attrs.frozen
class PythonMethods:
    """The problem's methods as they are."""

    rules: Rules
    encoding: TextEncoding
    is_compiled = False
    sorter = NumPySorter()

    def _children(
        self, batches: Iterable[Records], context: TaskContext
    ) -> Iterator[tuple[Any, Any, Any]]:
        """Each state with each of its successors, and the successor's key."""
        rules, tick = self.rules, context.tick
        successors, state_key = rules.successors, rules.state_key
        for state in (state for batch in batches for state in self.encoding.decode(batch)):
            child = key = None
            tick()
            try:
                for _, child in successors(state):
                    hash(key := child if state_key is None else state_key(child))
                    yield state, child, key
                    tick()
            except Exception as error:
                explain(rules, error, state, child, key)
                raise

    def successors(
        self, batches: Iterable[Records], context: TaskContext
    ) -> Iterator[Records | Goal]:
        rules, exact, buffer = (
            self.rules,
            self.encoding.text.exact,
            _TextBuffer(self.encoding, context),
        )
        is_goal = rules.is_goal
        for state, child, key in self._children(batches, context):
            try:
                is_found = is_goal is not None and bool(is_goal(child))
            except Exception as error:
                rules.explain(error, child)
                raise
            if is_found:
                yield Goal(exact(child), exact(state))
                return
            if buffer.add(child, key):
                yield from buffer.take()
        yield from buffer.take()

    def parent(self, batches: Iterable[Records], child: Any, context: TaskContext) -> str | None:
        wanted = self.rules.key(child)
        for state, _, key in self._children(batches, context):
            if key is wanted or key == wanted:
                return self.encoding.text.exact(state)
        return None

    def encode(self, states: Iterable[Any], context: TaskContext) -> Iterator[Records]:
        buffer = _TextBuffer(self.encoding, context)
        for state in states:
            context.tick()
            if buffer.add(state, self.rules.key(state)):
                yield from buffer.take()
        yield from buffer.take()

    def recode(self, batch: Records, old: Encoding, context: TaskContext) -> Iterator[Records]:
        return self.encode(old.decode(batch), context)


class _TextBuffer:
    """States as text, on their way to becoming records."""

    def __init__(self, encoding: TextEncoding, context: TaskContext) -> None:
        self._encoding, self._text = encoding, encoding.text
        self._room = self._most = min(context.store.batch // 16, 2**18)
        self._keys: list[bytes] = []
        self._states: list[bytes] = []

    def add(self, state: Any, key: Any) -> bool:
        """Returns whether the buffer is full."""
        exact = self._text.exact(state)
        text = exact if key is state and "{" not in exact else self._text.key(key)
        self._keys.append(text.encode(errors="surrogatepass"))
        self._states.append(b"" if text == exact else exact.encode(errors="surrogatepass"))
        self._room -= len(text) + len(exact) + 64
        return self._room < 0

    def take(self) -> Iterator[Records]:
        if self._keys:
            yield self._encoding.records(self._keys, self._states)
        self._keys, self._states, self._room = [], [], self._most
