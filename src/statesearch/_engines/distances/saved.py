"""What a file holds beside the costs, and checking that against a problem."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import attrs

from statesearch._core import ProblemError, Rules, SearchError, Stats
from statesearch._engines.disk import Classes, Text, classes_in, is_storable
from statesearch._engines.distances import file, sections
from statesearch._engines.distances.observer import TABLE, fingerprint_of, identity_of, named_parts
from statesearch._engines.distances.origin import Origin, prepared_rules
from statesearch._engines.distances.recheck import rechecked
from statesearch._engines.identity import IDENTITY_VERSION, FingerprintRecorder, Identity, Sampler
from statesearch._engines.reversal import goal_states
from statesearch._engines.tables import Costs
from statesearch._inspect import Fingerprint, digest

_log = logging.getLogger("statesearch")

_MOST_NAMED = 5


@attrs.frozen
class Saved:
    """All that a table is made of."""

    costs: Costs
    origin: Origin
    identity: Identity | None
    """``None`` if the fingerprint has yet to be taken."""
    reason: str | None
    stats: Stats


def save(path: Path, table: Saved, samples: Iterable[Any]) -> None:
    """Write the file. The ``samples`` are some of the table's states."""
    origin, text = table.origin, Text(Classes([]))
    try:
        starts = [text.exact(start) for start in origin.starts]
        about, contents = sections.encode(table.costs, text)
    except ProblemError as error:
        raise ProblemError(f"A saved table holds only what Disk can store. {error}") from None
    header = {
        "identity": _identity_to_save(table, text, samples).as_stored(),
        "backward": origin.is_backward,
        "starts": starts
        if origin.has_own_starts
        else {"count": len(starts), "digest": _of(starts)},
        "reason": table.reason,
        "reach": origin.reach if isinstance(origin.reach, int | None) else float(origin.reach),
        "stats": attrs.asdict(table.stats),
        "table": about,
    }
    file.write(path, header, sections.compressed(about, contents))


def _identity_to_save(table: Saved, text: Text, states: Iterable[Any]) -> Identity:
    """The caller may have changed the problem since the table was made."""
    origin, known = table.origin, table.identity or Identity()
    recorder = FingerprintRecorder(_fingerprint(origin))
    certificate = known.certificates.get(TABLE)
    if not _covers_starts(recorder.first, origin):
        recorder.digest, known = None, known.certifying(TABLE, None)
    if recorder.digest is None:  # Every load will check it.
        return known
    if certificate is not None and certificate.digest != recorder.digest:
        # Keys are worked out as they are saved, and so perhaps by another rule.
        return known.certifying(TABLE, None) if origin.rules.state_key else known
    if certificate is None and rechecked(table.costs, origin, table.reason, table.stats) is None:
        return known
    sampler = _sampler(origin, text)
    sampler.samples |= certificate.samples if certificate else {}
    sampler.add(() if sampler.samples else states)
    recorder.after_methods(_fingerprint(origin))
    own = identity_of(recorder, sampler.samples)
    return own.learning(known.parts) if certificate else own


def _fingerprint(origin: Origin) -> Fingerprint:
    return fingerprint_of(origin.problem, origin.is_backward, origin.rules.starts)


def _covers_starts(fingerprint: Fingerprint, origin: Origin) -> bool:
    """Whether it has the classes of all the starts, and not only those of the first."""
    return {*classes_in(origin.starts)} <= {*fingerprint.classes}


def _sampler(origin: Origin, text: Text) -> Sampler:
    return Sampler(origin.facing(backward=origin.is_backward), text, lambda: None)


def _of(texts: Iterable[str]) -> str:
    return digest(sorted(texts))


def load(path: Path, problem: object) -> Saved:
    """Read the file, if it is this problem's."""
    header, contents = file.read(path)
    with file.decoding(path):
        if (version := header["identity"]["version"]) > IDENTITY_VERSION:
            raise file.newer(path, f"identity version {version}")
        identity = Identity.read(header["identity"])
        is_backward, stored, reason = header["backward"], header["starts"], header["reason"]
        stats = Stats.__new__(Stats)
        stats.__setstate__(header["stats"])
    text = Text(Classes([]))
    has_own_starts = isinstance(stored, list)
    starts = _read_starts(path, problem, is_backward, stored) if has_own_starts else ()
    origin = Origin(problem, is_backward, starts, has_own_starts, reach=header.get("reach"))
    try:
        origin.rules = rules = prepared_rules(problem, starts)
    except ValueError as error:
        if not has_own_starts:
            raise
        raise _foreign(path, [f"the starts that it allows ({error})"]) from error
    recorder = FingerprintRecorder(fingerprint := _fingerprint(origin))
    text.classes.know([*classes_in(rules.starts), *filter(is_storable, fingerprint.classes)])
    if changed := identity.changed_parts(named_parts(recorder), fingerprint.counters):
        raise _foreign(path, changed)
    try:
        if has_own_starts or not reason or stored["count"]:
            origin.starts = _checked_starts(path, origin, rules, stored, text)
        with file.decoding(path):
            costs = sections.decode(header["table"], contents, text)
        if not costs and reason:
            return Saved(costs, origin, identity, reason, stats)
        sampler = _sampler(origin, text)
        if not sampler.confirms(identity.certificates.get(TABLE), recorder.digest):
            costs = _checked_costs(path, Saved(costs, origin, identity, reason, stats), fingerprint)
    finally:
        recorder.after_methods(_fingerprint(origin))
    return Saved(costs, origin, identity_of(recorder, sampler.samples), reason, stats)


def _checked_starts(path: Path, origin: Origin, rules: Rules, stored: Any, text: Text) -> Any:
    """The problem's starts or goals, which must be the table's."""
    starts = origin.starts
    if not origin.has_own_starts:
        given = goal_states(rules, "A backward table") if origin.is_backward else rules.starts
        starts = tuple(islice(given, stored["count"] + 1))
        if _of(map(text.exact, starts)) != stored["digest"]:
            raise _foreign(path, ["the goals" if origin.is_backward else "the start"])
    if origin.is_backward:
        own = Rules.read(
            origin.problem, rules.starts if origin.has_own_starts else None, goals=True
        )
        assert own.is_goal is not None
        if not all(map(own.is_goal, starts)):
            raise _foreign(path, ["the method is_goal, which is false for one of the goals"])
    return starts


def _checked_costs(path: Path, table: Saved, fingerprint: Fingerprint) -> Costs:
    unseen = "; ".join(fingerprint.unseen)
    _log.info(
        "Distances.load() checks the table in full. %s",
        f"It cannot see into {unseen}." if unseen else "It has no certificate for the problem.",
    )
    if (costs := rechecked(table.costs, table.origin, table.reason, table.stats)) is None:
        raise _foreign(path, ["the states or their costs", *fingerprint.unseen])
    return costs


def _read_starts(path: Path, problem: object, is_backward: bool, texts: list[str]) -> Any:
    known: list[type] = []
    if any("{" in each for each in texts):  # Several loaded classes may have one name.
        known = fingerprint_of(problem, is_backward, ()).classes
    with file.decoding(path):
        return tuple(Text(Classes(filter(is_storable, known))).read(texts))


def _foreign(path: Path, changed: list[str]) -> SearchError:
    more = len(changed) - _MOST_NAMED
    names = "; ".join(changed[:_MOST_NAMED]) + (f"; and {more} more" if more > 0 else "")
    return SearchError(
        f"The file {path} holds the table of another problem, which differs in: {names}. Pass the "
        "problem that it was made for, or make the table again with distances()."
    )
