"""Keeping a folder's label true: which problem it is, and which work may be trusted."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from time import perf_counter
from typing import Any, NoReturn

import attrs

from statesearch._core import Rules, SearchError
from statesearch._engines.disk.first_look import VERIFY, FirstLook
from statesearch._engines.disk.folder import Folder, Question
from statesearch._engines.identity import Certificate, FingerprintRecorder, Identity, Sampler
from statesearch._inspect import HeapSnapshot, digest

_log = logging.getLogger("statesearch")

_SAMPLES_A_DOUBLING = 4
_SECONDS_BETWEEN_LABELS = 5.0


class FolderGuard:
    """Stands between one search and its folder. A problem that is refused changes no file."""

    def __init__(
        self, folder: Folder, rules: Rules, tick: Callable[[], None], *, has_callback: bool
    ) -> None:
        self._folder, self._rules, self._tick = folder, rules, tick
        self._has_callback = has_callback
        self.look = FirstLook(rules, tick)
        self.recorder = FingerprintRecorder(self.look.fingerprint)
        self._sampler = Sampler(rules, self.look.text, tick)
        self._is_admitted = False
        self._certified: Question | None = None
        """The question whose certificate this search answers for."""
        self._label_due = perf_counter() + _SECONDS_BETWEEN_LABELS
        self._snapshot: HeapSnapshot | None = None
        self._is_paused = False
        self._is_last_current = True
        """Whether the last fingerprint is of the problem as the snapshot has it."""

    def watch_between_layers(self) -> None:
        """Get ready for :meth:`pause` and :meth:`resume`, before any method runs."""
        self._snapshot = HeapSnapshot.of_fingerprint(self.recorder.last)

    def admit(self) -> None:
        """Refuse the problem if it plainly differs from the folder's. A new folder becomes its."""
        stored = self._folder.identity or Identity()
        if (VERIFY in stored.parts) != (VERIFY in self.recorder.parts) and self._folder.identity:
            self.refuse(["the call (verify() shares a folder with no other)"])
        varying = {name for name, digests in stored.parts.items() if len(digests) > 1}
        counters = varying & self.look.fingerprint.counters
        changes = stored.changed_parts(self.recorder.parts, counters)
        changes += _changed_fields(self._folder.version_1_parts, self._rules.problem)
        if changes and varying:
            self.refuse(changes)  # Before a trial fills the memos in a way that nothing notes.
        try:
            self.look.try_methods()
        finally:  # Even if it was cut short, the trial may have filled a memo.
            if changes := changes + stored.failed_trials(self.look.trials):
                self.refuse(changes)
            self._is_admitted = True
            if self._folder.identity is None:
                self._write_label()

    def refuse(self, changes: list[str]) -> NoReturn:
        """Raise the error for a problem that is not the folder's own."""
        self._is_admitted = False
        more = f", and {len(changes) - 3} more" if len(changes) > 3 else ""
        raise SearchError(
            f"The folder {self._folder.path} belongs to another problem. What has changed: "
            f"{', '.join(changes[:3])}{more}. Undo that to carry on. To start again, "
            "delete the folder or choose another."
        ) from None

    def trusts(self, question: Question) -> bool:
        """Whether the stored work on a question needs no check."""
        certificate = (self._folder.identity or Identity()).certificates.get(question)
        if self._sampler.confirms(certificate, self.recorder.digest):
            return True
        unseen = "; ".join(self.look.fingerprint.unseen)
        _log.info(
            "Disk checks the stored work in full. %s",
            f"It cannot see into {unseen}." if unseen else "It has no certificate for the problem.",
        )
        return False

    def sample(self, depth: int, layer: Iterable[Any]) -> None:
        """Offer a layer that has been expanded. Deep ones are sampled ever more rarely."""
        gap = max(2 ** depth.bit_length() // (2 * _SAMPLES_A_DOUBLING), 1)
        if self.recorder.digest is not None and depth % gap == 0:
            self._sampler.add(islice(layer, 1))

    def certify(self, question: Question) -> None:
        """Say that all the work on a question is right for the problem, or is about to be."""
        self._certified = question
        stored = (self._folder.identity or Identity()).certificates.get(question)
        is_stale = (stored and stored.digest) != self.recorder.digest
        if is_stale or self._folder.version_1_parts or perf_counter() > self._label_due:
            self._write_label()

    def decertify(self, question: Question) -> None:
        """Say that the work on a question is about to be right for no known problem."""
        if (stored := self._folder.identity) and question in stored.certificates:
            self._folder.claim(stored.certifying(question, None))

    def _write_label(self) -> None:
        stored, digest = self._folder.identity or Identity(), self.recorder.digest
        identity = attrs.evolve(stored, trials=self.look.trials | stored.trials)
        if self._certified is not None:
            certificate = Certificate(digest, dict(self._sampler.samples)) if digest else None
            identity = identity.certifying(self._certified, certificate)
        # A folder of version 1 gets its parts from a problem that all its work is right for.
        if stored.parts or self._folder.questions() <= identity.certificates.keys():
            identity = identity.learning(self.recorder.parts)
        self._folder.claim(identity)
        self._label_due = perf_counter() + _SECONDS_BETWEEN_LABELS

    def note_memos(self) -> None:
        """Take in what the methods have changed so far."""
        now = self.look.take_fingerprint(lambda: None)
        self.recorder.after_methods(now, were_alone=not self._has_callback)

    def pause(self) -> None:
        """The caller's code is about to run."""
        if self._snapshot and not self._snapshot.is_current():
            # One fingerprint shows which parts are memos. More would cost too much.
            if is_first := self.recorder.last is self.recorder.first:
                self.note_memos()
            self._snapshot = HeapSnapshot.of_fingerprint(self.recorder.last)
            self._is_last_current = is_first
        self._is_paused = True

    def resume(self) -> bool:
        """Returns whether the caller has changed the rules since :meth:`pause`."""
        was_paused, self._is_paused = self._is_paused, False
        if not (was_paused and self._snapshot) or self._snapshot.is_current():
            return False
        is_changed = self.recorder.after_caller(self.look.take_fingerprint(lambda: None))
        self._snapshot = HeapSnapshot.of_fingerprint(self.recorder.last)
        self._is_last_current = True
        return is_changed

    def close(self) -> None:
        """What the methods changed while they ran must not count against them next time."""
        if not self._is_admitted:
            return
        certified = self.recorder.digest
        self.resume()
        self.recorder.digest = certified  # No work has been done since that.
        if not (self._snapshot and self._is_last_current and self._snapshot.is_current()):
            self.note_memos()
        if self._certified or not self._folder.version_1_parts:
            with suppress(SearchError):
                self._write_label()


def _changed_fields(version_1_parts: dict[str, str], problem: object) -> list[str]:
    """Compare the fields that are numbers. The rest of such a folder is left to the check."""
    changed = []
    for part, stored in version_1_parts.items():
        name = part.removeprefix("the field ")
        if name != part and type(value := getattr(problem, name, None)) in (int, float, bool):
            text = hex(value) if type(value) is int else ascii(value)
            text = text if len(text) < 32 else digest([text])
            changed += [part] * (stored != f"blank {digest([f'blank {text}'])}")
    return changed
