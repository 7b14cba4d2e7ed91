"""Following a problem through a call.

Its methods may fill memos and caches, which changes its fingerprint and not its moves. So the
process remembers which fingerprint each such one grew from. A change by anybody else makes another
problem.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable

from statesearch._engines.identity.identity import ABSENT
from statesearch._inspect import Fingerprint

_MOST_REMEMBERED = 4096

_at_first: OrderedDict[Hashable, str] = OrderedDict()
"""For a digest that methods have led to, the one before any ran. A part's goes with its name."""


def _remember(later: Hashable, first: str) -> None:
    _at_first[later] = first
    if len(_at_first) > _MOST_REMEMBERED:
        _at_first.popitem(last=False)


class FingerprintRecorder:
    """A problem's fingerprints during one call."""

    def __init__(self, first: Fingerprint) -> None:
        self.first = self.last = first
        self.digest = None if first.unseen else _at_first.get(first.digest, first.digest)
        """The problem's, for a certificate. ``None`` if it has unseen parts or has been changed."""
        self.own_digests = {first.digest}
        """Those that it has had before anybody changed it."""
        self.parts = {x: self._with_first(x, digest) for x, digest in first.parts.items()}
        """The digests that each part has had, but for those that the caller gave it."""
        self._memos: set[str] = set()

    @staticmethod
    def _with_first(name: str, digest: str) -> list[str]:
        return list(dict.fromkeys([_at_first.get((name, digest), digest), digest]))

    def after_methods(self, now: Fingerprint, *, were_alone: bool = True) -> None:
        """Take the next fingerprint. Unless the methods ``were_alone``, a callback also ran."""
        self._memos.update(changed := self._changed(now))
        were_alone &= self.last.constants.isdisjoint(changed)  # Or else another thread ran.
        if were_alone:
            self.own_digests.add(now.digest)
            if self.digest and self.digest != now.digest:
                _remember(now.digest, self.digest)
        self._advance(now, is_same=were_alone)

    def after_caller(self, now: Fingerprint) -> bool:
        """Take the next, after the caller's code. Returns whether more than memos has changed."""
        changed = set(self._changed(now)) - now.tallies
        is_changed = now.digest != self.last.digest and not (changed and changed <= self._memos)
        self._advance(now, is_same=False)
        return is_changed

    def _changed(self, now: Fingerprint) -> list[str]:
        last = self.last.parts
        return [x for x in sorted({*last, *now.parts}) if last.get(x) != now.parts.get(x)]

    def _advance(self, now: Fingerprint, *, is_same: bool) -> None:
        for name in self._memos.intersection(self._changed(now)):
            known, digest = self.parts.get(name, [ABSENT]), now.parts.get(name, ABSENT)
            self.parts[name] = list(dict.fromkeys([*known[:2], digest]))
            _remember((name, digest), known[0])
        if not is_same and now.digest != self.last.digest:
            self.digest = None
        self.last = now
