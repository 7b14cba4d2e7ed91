"""Random walks. Each choice is a hash of the seed, the walk and the step, on every engine."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import Any, cast

import attrs

from statesearch._core import Rules

__unchecked__ = True

Visit = Callable[[Any, int], object]
"""It takes a state, and the number of moves that led there."""
_WORD = 2**32 - 1


@attrs.define(eq=False)
class Walks:
    """Those of one call, which are numbered from 0."""

    count: float
    salt: int
    """62 bits that stand for the seed."""
    latest: int = 0
    """Once a search has ended with a goal or an exception, the walk that met it."""

    @classmethod
    def seeded(cls, count: float, seed: int) -> Walks:
        """So many walks. Any two seeds give unrelated ones."""
        return cls(count, random.Random(hex(seed)).getrandbits(62))

    def take(self, walk: int, rules: Rules, most_moves: float, visit: Visit) -> bool:
        """Show each state of a walk to ``visit``. Returns whether it has ended at a goal."""
        assert rules.is_goal is not None
        key, step, states = key_of(self.salt, walk), 0, cast("Sequence[Any]", rules.starts)
        while states:
            visit(state := states[choice(key, step, len(states))], step)
            try:
                if rules.is_goal(state):
                    return True
                moves = rules.successors(state) if step < most_moves else ()
                states, step = [child for _, child in moves], step + 1
            except Exception as error:
                rules.explain(error, state)
                raise
        return False


def _mix(word: int) -> int:
    """A permutation of 32-bit words, whose products stay within 63 bits."""
    word &= _WORD
    word = (word ^ word >> 16) * 0x21F0AAAD & _WORD
    word = (word ^ word >> 15) * 0x735A2D97 & _WORD
    return word ^ word >> 15


def key_of(salt: int, walk: int) -> int:
    """What a walk's choices rest on."""
    return _mix(_mix(walk ^ salt) + (walk >> 32)) | _mix(_mix(walk) ^ salt >> 32) >> 2 << 32


def choice(key: int, step: int, options: int) -> int:
    """Which of so many starts or moves a walk takes at this step."""
    return (_mix(_mix(step ^ key >> 32) + (step >> 32) + key) >> 1) * options >> 31
