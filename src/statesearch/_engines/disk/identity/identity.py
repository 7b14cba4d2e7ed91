"""The digests by which a folder knows its problem."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

import attrs

ABSENT = ""
"""The digest of a part that is not there."""

_MOST_REMEMBERED = 8


@attrs.frozen
class Identity:
    """Digests, each under the name that a message gives it."""

    version: int
    parts: dict[str, str]
    """As they were before any method ran."""
    varying: dict[str, Any]
    """For a part that the methods themselves change, its digests as the last searches left it."""
    trials: dict[str, str]
    """The starts, and what the methods gave for a few states. Only those in common are compared."""

    def changed_parts(self, parts: dict[str, str], tallies: Container[str]) -> list[str]:
        """The parts of a later problem that are in no state that this one has been seen in.

        A tally that the methods are known to change does not count, since they cannot read it.
        """
        changed = [
            name
            for name in sorted({*self.parts, *parts})
            if parts.get(name, ABSENT) not in self._seen(name)
            and not (name in self.varying and name in tallies)
        ]
        # A part that only one of them has is mostly the result of another change.
        return [name for name in changed if name in self.parts and name in parts] or changed

    def _seen(self, name: str) -> list[str]:
        return [self.parts.get(name, ABSENT), *self.varying.get(name, ())]

    def failed_trials(self, trials: dict[str, str]) -> list[str]:
        """The kinds of trial that came out differently for a later problem."""
        failed = (name for name in trials if self.trials.get(name, trials[name]) != trials[name])
        return sorted({name.partition(":")[0] for name in failed})

    def learning(self, left: dict[str, str]) -> Identity:
        """This identity, knowing that the methods left these parts with these digests."""
        varying = {
            name: [*self.varying.get(name, ()), now][-_MOST_REMEMBERED:]
            for name, now in left.items()
            if now not in self._seen(name)
        }
        return attrs.evolve(self, varying=self.varying | varying)
