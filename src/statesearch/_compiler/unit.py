"""A program in LLVM's text, with the choices left open that make a draft, or final or special code.

The text refers to things that it does not define: the groups of attributes, each entry's
successor, and the *specialization constants*. Linking adds a definition for each.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statesearch._compiler.memory import Constants
from statesearch._compiler.operations import LANES

EVERY_FUNCTION, INLINED_IF_FINAL, INLINED_IF_SPECIAL = "#0", "#1", "#2"
"""The groups of attributes."""

_MOST_LINES = 10_000
# Unrolled, two vectors may be loaded as one, which stalls if they have just been stored.
_NO_WIDER_VECTORS = '"prefer-vector-width"="256" "min-legal-vector-width"="256"'


class Unit(NamedTuple):
    """It is made of strings, numbers and containers, so that it can be cached."""

    functions: str
    entries: dict[str, str]
    """The text of each, by its name."""
    constants: list[str]
    """The names of its specialization constants."""
    most_lines: int
    """Those of its longest function, if all were inlined."""
    values: Constants | None = None
    """Those that some of the constants have been given. Loops over them are worth unrolling."""

    def specialized(self, entries: Sequence[str], constants: Constants) -> Unit:
        """The unit of only these entries, which is right only for structs with these fields."""
        values = {name: constants[name] for name in self.constants if name in constants}
        return self._replace(entries={name: self.entries[name] for name in entries}, values=values)

    def linked(self, *, is_draft: bool) -> str:
        """A whole module. Better code can take over from a draft's entries."""
        is_special = bool(self.values)
        slot = "global" if is_draft else "private constant"
        groups = {
            EVERY_FUNCTION: f'nounwind "tune-cpu"="generic" {_NO_WIDER_VECTORS * is_special}',
            INLINED_IF_FINAL: "nounwind" if is_draft else "alwaysinline",
            INLINED_IF_SPECIAL: (
                "alwaysinline" if is_special and self.most_lines <= _MOST_LINES else "inlinehint"
            ),
        }
        return "\n".join(
            [
                *self._constants(),
                *(f"@successor.{name} = {slot} ptr null" for name in self.entries),
                self.functions,
                *self.entries.values(),
                *(f"attributes {name} = {{ {group} }}" for name, group in groups.items()),
            ]
        )

    def _constants(self) -> Iterator[str]:
        """Each is a function, which takes the field's word and may ignore it."""
        for name in self.constants:
            value: object = (self.values or {}).get(name, "%word")
            if isinstance(value, tuple):
                items = [f"i64 {word}" for word in (*value, *[0] * LANES)]
                yield f"@{name} = private constant [{len(items)} x i64] [{', '.join(items)}]"
                value = f"ptrtoint (ptr @{name} to i64)"
            head = f"define internal i64 @constant.{name}(i64 %word) alwaysinline {EVERY_FUNCTION}"
            yield f"{head} {{ ret i64 {value} }}"
