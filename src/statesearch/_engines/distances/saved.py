"""What a file holds beside the costs, and checking that against a problem."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import attrs

from statesearch._core import ProblemError, SearchError, Stats
from statesearch._engines.disk import Classes, Text, classes_in, is_storable
from statesearch._engines.distances import file, sections
from statesearch._engines.distances.identity import Identity, fingerprint_of, identity_now
from statesearch._engines.distances.origin import Origin, prepared_rules
from statesearch._engines.reversal import goal_states
from statesearch._engines.tables import Costs
from statesearch._inspect import IDENTITY_VERSION, digest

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


def save(path: Path, table: Saved) -> None:
    """Write the file."""
    origin, text = table.origin, Text(Classes([]))
    try:
        starts = [text.exact(start) for start in origin.starts]
        about, contents = sections.encode(table.costs, text)
    except ProblemError as error:
        raise ProblemError(f"A saved table holds only what Disk can store. {error}") from None
    identity = table.identity or identity_now(origin.rules, origin.is_backward)
    if identity.unseen:
        warnings.warn(
            f"Distances.save() cannot see into {'; or '.join(identity.unseen)}. If the rules come "
            "from there and they change, load() will not notice. To be safe, read such data into "
            "a field before the search.",
            stacklevel=3,
        )
    header = {
        "identity": {"version": IDENTITY_VERSION, "parts": identity.parts},
        "backward": origin.is_backward,
        "starts": starts
        if origin.has_own_starts
        else {"count": len(starts), "digest": _of(starts)},
        "reason": table.reason,
        "stats": attrs.asdict(table.stats),
        "table": about,
    }
    file.write(path, header, sections.compressed(about, contents))


def _of(texts: Iterable[str]) -> str:
    return digest(sorted(texts))


def load(path: Path, problem: object) -> Saved:
    """Read the file, if it is this problem's."""
    header, contents = file.read(path)
    with file.decoding(path):
        if (version := header["identity"]["version"]) != IDENTITY_VERSION:
            raise file.newer(path, f"identity version {version}")
        identity = Identity(dict(header["identity"]["parts"]), [])
        is_backward, stored, reason = header["backward"], header["starts"], header["reason"]
        stats = Stats.__new__(Stats)
        stats.__setstate__(header["stats"])
    text = Text(Classes([]))
    has_own_starts = isinstance(stored, list)
    starts = _read_starts(path, problem, is_backward, stored) if has_own_starts else ()
    origin = Origin(problem, is_backward, starts, has_own_starts)
    try:
        origin.rules = rules = prepared_rules(problem, starts)
    except ValueError as error:
        if not has_own_starts:
            raise
        raise _foreign(path, [f"the starts that it allows ({error})"]) from error
    fingerprint = fingerprint_of(problem, is_backward, rules.starts)
    text.classes.know([*classes_in(rules.starts), *filter(is_storable, fingerprint.classes)])
    changed = identity.differences(rules, fingerprint)
    if not (changed or has_own_starts or (reason and not stored["count"])):
        given = goal_states(rules, "A backward table") if is_backward else rules.starts
        origin.starts = tuple(islice(given, stored["count"] + 1))
        if _of(map(text.exact, origin.starts)) != stored["digest"]:
            changed = ["the goals" if is_backward else "the start"]
    if changed:
        raise _foreign(path, changed)
    with file.decoding(path):
        costs = sections.decode(header["table"], contents, text)
    return Saved(costs, origin, attrs.evolve(identity, unseen=fingerprint.unseen), reason, stats)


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
