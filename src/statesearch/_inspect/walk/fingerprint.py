"""What a walk found: the parts, which of them matter, and what could not be seen.

After the parts, the walk goes on to what only decides whether stored work needs checking: caches,
the order of sets, installed names.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping
from typing import Any

import attrs

from statesearch._core import passes_signal_errors
from statesearch._inspect.records import MISSING, own_method
from statesearch._inspect.walk.contents import (
    Opaque,
)
from statesearch._inspect.walk.losses import (
    has_registered,
    left_out,
    shape_of_tally,
)
from statesearch._inspect.walk.origins import (
    Origins,
    is_stable,
)
from statesearch._inspect.walk.parts import FIELD, Walk
from statesearch._inspect.walk.plain import digest
from statesearch._inspect.walk.sets import has_lasting_hashes
from statesearch._inspect.walk.uses import ANY_USE, BY_IDENTITY, Use, Uses

_OPERATORS = [f"__{r}{x}__" for x in ("sub", "and", "or", "xor") for r in ("", "r")]


@attrs.frozen
class Fingerprint:
    """All that some of a problem's methods can read, as it was at one moment."""

    parts: dict[str, str]
    """A digest for each field, method, global and so on, under the name that a message gives it."""
    tallies: frozenset[str]
    """The parts that the methods only count in, or add to. The digest has only their shapes."""
    counters: frozenset[str]
    """Those, and the counters that they may also read. A change to one is no cause to refuse."""
    unreached: frozenset[str]
    """The parts that no code names, though it may compare an object that has them."""
    constants: frozenset[str]
    """The parts that the methods plainly do not change."""
    digest: str
    """One digest of all that was seen and that the methods can read."""
    unseen: list[str]
    """What they can read that could not be seen into."""
    classes: list[type]
    """The classes that were met, in order."""
    filenames: dict[str, dict[str, Any]]
    """The files of the user's functions that were met, each with its module's globals."""
    roots: list[object]
    bindings: list[tuple[Mapping[str, Any], str]]
    """The objects that the walk began from, and each name that it looked up in a namespace."""


@passes_signal_errors
def take_fingerprint(
    problem: object,
    methods: Mapping[str, object],
    data: Mapping[str, object],
    tick: Callable[[], None],
) -> Fingerprint:
    """Walk from a problem's fields, and from some methods and data, each under its part's name.

    ``tick`` is called often, and may raise.
    """
    uses, origins = Uses({"": ANY_USE}), Origins([type(problem), *methods.values()])
    while True:
        walk = _FullWalk(problem, origins, uses, tick)
        walk.run({**methods, **data})
        if walk.is_consistent():
            return walk.result()


class _FullWalk(Walk):
    """A walk that goes on past the parts, and then sums up."""

    def result(self) -> Fingerprint:
        parts, classes = self.digests(), list(self._classes)
        uses = self._uses_of_parts()
        written = {part for part, each in uses.items() if all(x and not x.is_read for x in each)}
        written -= self.shared | self._intercepted
        shapes = {x: shape for x in written if (shape := self._shape(x))}
        tallies = frozenset(x for x in shapes if not self._is_read_by_its_record(x))
        counters = frozenset([*shapes, *filter(self._is_counter, self._names)])
        unnamed = {part for part, each in uses.items() if not any(each)}
        unreached = self._with_insides(unnamed)
        # Code that has a whole object may compare or print attributes that it never names.
        spare = {x for x in unnamed if x.startswith(FIELD) and x[len(FIELD) :].isidentifier()}
        is_all_read = self._is_problem_used_whole or self._is_shipped
        ignored = self._with_insides(set() if is_all_read else spare)
        harmless = tallies if self._is_shipped else tallies | unreached
        self._go_further(harmless)
        self._note_losses()
        if not (self.is_consistent() and uses.items() <= self._uses_of_parts().items()):
            self._unseen["a default or a hook", "reads the problem's data"] = None
        texts = self.digests() | {part: shapes[part] for part in tallies}
        has_lists = not self.with_unnamed_lists.isdisjoint(self._names)
        unseen = [x for x in self._unseen if x[1] != BY_IDENTITY or has_lists]
        held = {x for x, why in unseen if why[:5] == "holds" and self._is_read_by_its_record(x)}
        return Fingerprint(
            parts,
            tallies,
            counters,
            frozenset(unreached),
            frozenset(part for part in self._names if self._is_constant(part)),
            digest(f"{x} {text}" for x, text in sorted(texts.items()) if x not in ignored),
            [
                f"{part}, which {why}"
                for part, why in unseen
                if part not in harmless or part in held
            ],
            classes,
            self._filenames,
            self._roots,
            [*self._globals, *self._members.bindings()],
        )

    def _uses_of_parts(self) -> dict[str, set[Use | None]]:
        return {part: set(map(self._uses.of, names)) for part, names in self._names.items()}

    def _shape(self, part: str) -> str | None:
        shapes = [shape_of_tally(x, self._uses.depths[name]) for name, x in self._values[part]]
        return " ".join(map(str, shapes)) if all(shapes) else None

    def _is_read_by_its_record(self, part: str) -> bool:
        """Comparing, printing or copying a record reads fields that no code names."""
        return any(
            each is not self._problem or self._is_problem_used_whole or self._is_shipped
            for field, records in self._records.items()
            if part == field or part.startswith(f"{field}[")
            for each in records
        )

    def _is_counter(self, part: str) -> bool:
        counted = self._uses.counted
        return all(name in counted and type(x) in (int, float) for name, x in self._values[part])

    def _note_losses(self) -> None:
        """Whatever the code can read, and the descriptions leave out, is unseen."""
        names = self._uses.names
        for cls, parts in self._kinds.items():
            for name in left_out(cls):
                if f".{name}" in names:
                    self._unseen |= {(x, f"has a {cls.__name__}'s {name}"): None for x in parts}
        for part, attribute in self._outputs:
            self.part = part
            if self._is_used_as(attribute, self._uses.consulted):
                self._note_unseen("holds a logger or a stream that is not only written to")
        if ".type" in names:
            self._unseen |= {(x, "reads the types of fields"): None for x in self._field_readers}
        for cls in self._classes:
            self.part = f"the class {cls.__name__}"
            if self._members.can_call(cls) and has_registered(cls, self._classes):
                self._note_unseen("has registered subclasses")
        for cls in filter(self._is_more_than_the_problem, type(self._problem).__mro__):
            self.part = f"the class {cls.__name__}"
            if own_method(cls, "__repr__") and "__repr__" in vars(cls):
                self._note_unseen("has a __repr__ that the methods may call")

    def _is_constant(self, part: str) -> bool:
        uses = self._uses
        return all(x in uses.names and x and x not in uses.changed for x in self._names[part])

    def _with_insides(self, parts: set[str]) -> set[str]:
        """These parts and those within them, unless another part refers to them."""
        inside = tuple(part + mark for part in parts - self.shared for mark in ".[")
        return (parts | {part for part in self._names if part.startswith(inside)}) - self.shared

    def _go_further(self, harmless: frozenset[str]) -> None:
        uses = self._uses
        has_operators = any(
            not is_stable(cls) and any(name in vars(cls) for name in _OPERATORS)
            for cls in self._classes
        )
        in_order = uses.in_order | (uses.combined if has_operators else set())
        for (part, attribute), sets in self._sets.items():
            self.part = part
            is_start = part == "the starts"  # Equal states have the same moves.
            is_list = all(type(x) in (list, tuple) for _, x in self._values[part]) and not attribute
            shown = in_order if is_list else in_order | uses.looped
            if not (part in harmless or is_start) and self._is_used_as(attribute, shown):
                if all(map(has_lasting_hashes, sets)):
                    self.write(*(digest([ascii(list(members))]) for members in sets))
                else:
                    self._note_unseen("holds a set whose order differs between processes")
        self._followed.clear()
        while self._further:
            self.part, get = self._further.popleft()
            try:
                if self.part not in harmless and (value := get()) is not MISSING:
                    self.write(self.text(value))
            except Opaque:
                self.write(secrets.token_hex())  # So that it is not recognised later.
                self._note_unseen("has a large cache")
            self._finish()

    def _is_used_as(self, attribute: str, used: set[str]) -> bool:
        """Whether code can find the current part, or that attribute in it, by such a name."""
        uses, names = self._uses, {attribute} if attribute else self._names.get(self.part, {""})
        if self.part in self.shared and not attribute:
            return True
        return any(not x or x in used or (uses.is_wild and x[0] == ".") for x in names)
