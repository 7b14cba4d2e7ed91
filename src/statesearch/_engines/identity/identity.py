"""The digests by which stored work knows its problem."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from typing import Any

import attrs

from statesearch._engines.identity.certificate import Certificate

IDENTITY_VERSION = 3

ABSENT = ""
"""The digest of a part that is not there."""

Digests = Mapping[str, Sequence[str]]
"""For each part, the digests that it has had."""

_MOST_REMEMBERED = 8


@attrs.frozen
class Identity:
    """Digests, each under the name that a message gives it."""

    parts: dict[str, list[str]] = attrs.Factory(dict)
    """Each as it was first seen, and then as the methods have lately left it, if they change it."""
    trials: dict[str, str] = attrs.Factory(dict)
    """What the methods gave at the outset. Only those in common are compared."""
    certificates: dict[str, Certificate] = attrs.Factory(dict)
    """For each piece of the work that has one."""

    @classmethod
    def read(cls, stored: dict[str, Any]) -> Identity:
        """The identity that was stored, in this version or an earlier one."""
        parts, trials = stored["parts"], dict(stored.get("trials", {}))
        if stored["version"] == 1:  # Its parts were digested in another way.
            return cls({}, trials)
        if "varying" in stored:  # A folder of version 2
            parts = {
                name: [parts.get(name, ABSENT), *stored["varying"].get(name, ())]
                for name in parts | stored["varying"]
            }
        certificates = {x: Certificate(**c) for x, c in stored.get("certificates", {}).items()}
        return cls({name: list(digests) for name, digests in parts.items()}, trials, certificates)

    def as_stored(self) -> dict[str, Any]:
        """What :meth:`read` takes. It holds only what JSON can."""
        return {"version": IDENTITY_VERSION, **attrs.asdict(self)}

    def changed_parts(self, parts: Digests, ignored: Container[str]) -> list[str]:
        """The parts of a later problem that are in no state that this one has been seen in."""
        changed = [
            name
            for name in sorted({*self.parts, *parts} if self.parts else ())
            if name not in ignored
            and {*self.parts.get(name, [ABSENT])}.isdisjoint(parts.get(name, [ABSENT]))
        ]
        # A part that only one of them has is mostly the result of another change.
        changed = [name for name in changed if name in self.parts and name in parts] or changed
        return [
            name + " (the methods change it, but not to this)" * (len(self.parts.get(name, ())) > 1)
            for name in changed
        ]

    def failed_trials(self, trials: dict[str, str]) -> list[str]:
        """The kinds of trial that came out differently for a later problem."""
        failed = (name for name in trials if self.trials.get(name, trials[name]) != trials[name])
        return sorted({name.partition(":")[0] for name in failed})

    def learning(self, parts: Digests) -> Identity:
        """This identity, knowing that the problem's parts have had these digests too."""
        learnt = dict(self.parts)
        for name, digests in parts.items():
            known = self.parts.get(name, [ABSENT] if self.parts else [])
            first, *later = dict.fromkeys([*known, *digests])
            learnt[name] = [first, *later[-_MOST_REMEMBERED:]]
        return attrs.evolve(self, parts=learnt)

    def certifying(self, work: str, certificate: Certificate | None) -> Identity:
        """This identity with another certificate for that work, or with none."""
        others = {name: each for name, each in self.certificates.items() if name != work}
        return attrs.evolve(
            self, certificates=others | ({work: certificate} if certificate else {})
        )
