"""Describing objects that refer to each other, so that equal descriptions mean equal objects.

A small immutable value is written out where it stands. Anything else is a *node*: it gets a name
when it is first met, and is described once, in its turn. So cycles end, depth costs no recursion,
and two references to one object differ from references to two that look alike.

Descriptions go into *parts*, each with a name that the user would know, such as "the field size".
A node belongs to the part in which it was first met.
"""

from __future__ import annotations

import enum
import hashlib
import numbers
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from functools import partial
from types import FunctionType
from typing import Any

import attrs

from statesearch._inspect.reads import READS
from statesearch._inspect.records import is_value, parts
from statesearch._inspect.syntax import text_of
from statesearch._inspect.walk.contents import attributes
from statesearch._inspect.walk.origins import is_impostor, is_stable
from statesearch._inspect.walk.plain import ATOMS, atom_text, chunks, digest, plain_texts, shortened

_NESTING = 8
_LONGEST_VALUE = 32
_UNNAMED = "\0"
_EMPTY_FACTORIES = list, set, dict, tuple, frozenset, int, float, bool, str


class Turn(enum.IntEnum):
    """When something is described."""

    CODE = 0
    """First, since it says what matters in the data."""
    DATA = 1
    TABLES = 2
    """After the rest, which may lead to more code that uses them."""
    UNORDERED = 3
    """Last, so that most members have names by which to sort them."""


@attrs.frozen(eq=False)
class LookedUp:
    """A dict as it is seen by code that only looks keys up in it, ``levels`` deep."""

    table: dict[Any, Any]
    levels: int
    keyless_levels: int
    """This deep, code cannot tell a ``defaultdict``'s missing key from one with the default."""

    @staticmethod
    def of(value: Any, levels: int, keyless_levels: int) -> Any:
        """The view of a dict. Any other value is seen whole."""
        is_table = levels > 0 and type(value) in (dict, defaultdict, Counter)
        return LookedUp(value, min(levels, _NESTING), keyless_levels) if is_table else value

    def items(self) -> Iterable[tuple[Any, Any]]:
        items: Iterable[tuple[Any, Any]] = self.table.items()
        factory = getattr(self.table, "default_factory", None)
        if self.keyless_levels > 0 and factory and factory in _EMPTY_FACTORIES:
            blank = ascii(factory())
            items = ((k, v) for k, v in items if type(v) is not factory or v or ascii(v) != blank)
        if self.levels == 1:
            return items
        return ((k, self.of(v, self.levels - 1, self.keyless_levels - 1)) for k, v in items)


class Graph(ABC):
    """The parts so far, and what is still to be described."""

    def __init__(self, tick: Callable[[], None]) -> None:
        self.tick = tick
        self.part = ""
        """The part that is being written."""
        self.shared: set[str] = set()
        """The parts with a node to which another part refers."""
        self.with_unnamed_lists: set[str] = set()
        """The parts that write out a list or a dict, and so hide which of two equal ones it is."""
        self._hashers: dict[str, Any] = defaultdict(partial(hashlib.blake2b, digest_size=12))
        self._nodes: dict[int, tuple[str, int, object]] = {}
        self._shared_values: dict[tuple[int, int, str], tuple[str, object]] = {}
        self._counts: Counter[str] = Counter()
        self._waiting: list[deque[tuple[str, Callable[[], None]]]] = [deque() for _ in Turn]

    @abstractmethod
    def describe(self, value: Any, nesting: int) -> str:
        """The description of anything but an atom or a built-in container."""

    @abstractmethod
    def known_as(self, value: Any) -> str | None:
        """The text of something that is not described where it stands, nor in the current part."""

    @abstractmethod
    def meet_set(self, members: set[Any] | frozenset[Any]) -> None:
        """Take note of a set, whose description leaves out its order."""

    def digests(self) -> dict[str, str]:
        return {part: hasher.hexdigest() for part, hasher in self._hashers.items()}

    def write(self, *texts: str) -> None:
        """Add a line to the current part."""
        self._hashers[self.part].update(" ".join(texts).encode(errors="surrogatepass") + b"\n")

    def later(self, turn: Turn, part: str, work: Callable[[], None]) -> None:
        self._waiting[turn].append((part, work))

    def step(self, latest: Turn) -> bool:
        """Do the most urgent piece of work, if any is due by that turn."""
        for queue in self._waiting[: latest + 1]:
            if queue:
                self.tick()
                self.part, work = queue.popleft()
                work()
                return True
        return False

    def name(self, value: object, part: str | None = None) -> tuple[str, bool]:
        """The name of a node, and whether it is new. A new one belongs to ``part``, if given."""
        node = self._nodes.get(id(value))
        if is_new := node is None:
            home = part or self.part
            self._counts[home] += 1
            node = self._nodes[id(value)] = home, self._counts[home], value
        assert node is not None
        if node[0] != self.part:
            self.shared.add(node[0])
        return f"<{node[0]}#{node[1]}>", is_new

    def text(self, value: Any, nesting: int = _NESTING) -> str:
        """What stands for a value in the description of whatever holds it."""
        if type(value) in ATOMS:
            return atom_text(value)
        if type(value) in (set, frozenset):
            self.meet_set(value)
        is_small_set = type(value) is frozenset and len(value) <= _LONGEST_VALUE
        if is_small_set and (texts := plain_texts(list(value))) is not None:
            return shortened(f"{{{','.join(sorted(texts))}}}")
        if nesting and self._is_written_out(value):
            return self._written_out(value, nesting)
        if (known := self.known_as(value)) is not None:
            return known
        name, is_new = self.name(value)
        if is_new:
            is_unordered = type(value) in (set, frozenset, LookedUp)
            turn = Turn.CODE if is_code(value) else Turn.UNORDERED if is_unordered else Turn.DATA
            self.later(turn, self.part, lambda: self.write(name, self._description(value)))
        return name

    def _written_out(self, value: Any, nesting: int) -> str:
        """Values deep inside others may be shared, and must not be worked out for each path."""
        key = id(value), nesting, self.part
        if (known := self._shared_values.get(key)) is None:
            known = shortened(self._description(value, nesting - 1)), value
            if nesting < _NESTING - 2:
                self._shared_values[key] = known
        return known[0]

    def _is_written_out(self, value: Any) -> bool:
        cls = type(value)
        if is_impostor(value):
            return False
        if cls is frozenset:
            return len(value) <= _LONGEST_VALUE and _UNNAMED not in self._sort_key(value)
        if isinstance(value, tuple):
            return tuple.__len__(value) <= _LONGEST_VALUE
        is_record = cls.__hash__ is not None and is_value(cls) and id(value) not in self._nodes
        return is_record or isinstance(value, enum.Enum | numbers.Number)

    def _description(self, value: Any, nesting: int = _NESTING) -> str:
        cls = type(value)
        if cls is tuple or cls is list or cls is dict:
            return cls.__name__ + self._in_order(value.items() if cls is dict else value, nesting)
        if cls is set or cls is frozenset:
            return cls.__name__ + self._in_any_order(value, nesting, self._sort_key)
        if cls is LookedUp:
            kind = type(value.table), getattr(value.table, "default_factory", None)
            items = self._in_any_order(value.items(), nesting, lambda x: self._sort_key(x[0]))
            return f"looked up {self.text(kind)}{items}"
        return self.describe(value, nesting)

    def _plain_texts(self, values: list[Any]) -> list[str] | None:
        if (texts := plain_texts(values)) and self.part not in self.with_unnamed_lists:
            text = "".join(texts)
            self.with_unnamed_lists |= {self.part} if "[" in text or "{" in text else set()
        return texts

    def _in_order(self, items: Iterable[Any], nesting: int) -> str:
        texts = []
        for chunk in chunks(items):
            self.tick()
            inside = self._plain_texts(chunk) or [self.text(item, nesting) for item in chunk]
            texts.append(shortened(",".join(inside)))
        return f"({','.join(texts)})"

    def _in_any_order(self, items: Iterable[Any], nesting: int, key: Callable[[Any], str]) -> str:
        """Members that the key leaves tied keep their order, which another process may not have."""
        total, others = 0, []
        for chunk in chunks(items):
            self.tick()
            if (texts := self._plain_texts(chunk)) is None:
                texts = []
                for item in chunk:
                    if alone := self._plain_texts([item]):
                        texts += alone
                    else:
                        others.append((key(item), item))
            total += sum(int(digest([text]), 16) for text in texts)
        others.sort(key=lambda pair: pair[0])
        return f"{total:x}{self._in_order((item for _, item in others), nesting)}"

    def _sort_key(self, value: Any, nodes: int = 2, nesting: int = _NESTING) -> str:
        """A rough text that names no new node. It has ``_UNNAMED`` in it if it meets one."""
        cls = type(value)
        if cls in ATOMS:
            return atom_text(value)
        if is_impostor(value):
            return _UNNAMED
        if isinstance(value, type | enum.Enum):
            return f"{getattr(value, '__name__', cls.__name__)}.{getattr(value, '_name_', '')}"
        if node := self._nodes.get(id(value)):
            return f"<{node[0]}#{node[1]}>"
        is_immutable = isinstance(value, tuple | frozenset) or is_value(cls)
        mark = cls.__name__ if is_immutable else _UNNAMED + cls.__name__
        if not nesting or not (nodes or is_immutable):
            return _UNNAMED + mark
        self.tick()
        nodes -= not is_immutable and not isinstance(value, list | set | dict)
        keys = [self._sort_key(each, nodes, nesting - 1) for each in _inside(value)]
        text = ",".join(sorted(keys) if isinstance(value, set | frozenset) else keys)
        return f"{mark}({shortened(text)}{_UNNAMED * (_UNNAMED in text)})"


def is_code(value: object) -> bool:
    """Whether it is a function, a method or the like."""
    return callable(value) or hasattr(type(value), "__get__")


def _inside(value: Any) -> Collection[Any]:
    if type(value) in (list, set, dict):
        return parts(value) if len(value) <= _LONGEST_VALUE else [len(value)]
    if type(value) is frozenset or isinstance(value, tuple):
        return parts(value)
    if isinstance(value, FunctionType):
        held = [READS["cell"](value, name) for name in value.__code__.co_freevars]
        return [text_of(value), value.__defaults__, *held]
    found = sorted(attributes(value).items())
    is_simple = isinstance(value, str | int | float) or is_stable(type(value))
    return [each for _, each in found] + [str(value)] * (is_simple and " at 0x" not in str(value))
