"""Breadth-first search, a layer at a time."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import islice, repeat
from operator import length_hint
from typing import Any

from statesearch._core import Rules, Watch
from statesearch._engines.python.base import Keyed, Moves, PythonBase, explain, keys_of
from statesearch._engines.python.paths import ROOT, path_to
from statesearch._engines.search import sample

_KEYS_AT_ONCE = 1024


class PythonSearch(PythonBase):
    """Keeps each key's parent in a dict, and the states of the last layer in a list."""

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(watch)
        self.sizes: list[int] = []
        self.path: list[Any] | None = None
        self.exhausted = False
        self._rules = rules
        self._parents: dict[Hashable, Hashable] = {}
        self._tables.append(self._parents)
        self._layer: list[Any] = []
        self._waiting = iter(self._layer)  # the states of that layer still to be expanded
        self._in_whole_layers = 0
        self._room = 0  # the size of the dict at which `_make_room` is next needed

    @property
    def expanded(self) -> int:
        return self._in_whole_layers - length_hint(self._waiting)

    @property
    def depth(self) -> int:
        return max(len(self.sizes) - 1, 0)

    def grow(self, max_depth: float) -> None:
        rules = self._rules
        if not self.sizes:
            last_move = self._add_layer([(ROOT, ROOT)], lambda _: zip(repeat(None), rules.starts))
        else:
            if rules.forgets:
                self._forget()
            keys = self._layer if rules.state_key is None else self.last_keys()
            layer = zip(self._waiting, keys)  # noqa: B905  # A keyword takes time.
            last_move = self._add_layer(layer, self._moves(rules))
        if last_move is not None:
            (parent, goal), check = last_move, self._watch.check_after_grace(self)
            path = path_to(parent, self._parents, rules, check)
            path.append(goal)
            self.path = path

    def resume(self, sizes: list[int], keys: Iterable[Hashable], layer: Iterable[Any]) -> None:
        """Go on from another search, given the keys that it still needs and its last layer."""
        self._parents.clear()
        self._parents.update(zip(keys, repeat(None)))
        self._layer = list(layer)
        self.sizes, self._waiting, self._in_whole_layers = sizes[:], iter(self._layer), sum(sizes)
        self._forgotten = sum(sizes) - len(self._parents)

    def _add_layer(
        self, layer: Iterable[tuple[Any, Hashable]], successors: Moves
    ) -> tuple[Any, Any] | None:
        """Expand some states, each with its key. Gives the first goal after its parent, if any."""
        parents, room = self._parents, self._room
        is_goal, state_key = self._rules.is_goal, self._rules.state_key
        keyed = None if state_key is None else Keyed(parents, state_key)
        seen = keyed or parents
        found: list[Any] = []
        state = child = None
        try:
            for state, key in layer:
                for _, child in successors(state):
                    if child not in seen:
                        if len(parents) >= room:
                            room = self._room = self._make_room(parents)
                        parents[child if keyed is None else keyed.key] = key
                        found.append(child)
                        if is_goal is not None and is_goal(child):
                            return state, child
        except Exception as error:
            explain(self._rules, error, state, child, child if keyed is None else keyed.key)
            raise
        if found:
            self._layer, self._waiting = found, iter(found)
            self.sizes.append(len(found))
            self._in_whole_layers += len(found)
        else:
            self.exhausted = True
        return None

    def _forget(self) -> None:
        """Keep the keys of the last two layers only: no move leads further back."""
        old, wanted = self._parents, sum(self.sizes[-2:])
        if len(old) - wanted < max(wanted // 4, _KEYS_AT_ONCE // 16):
            return
        self._watch.reserve(8 * wanted)
        keys = list(islice(old, len(old) - wanted, None))
        self._forgotten += len(old)
        old.clear()
        for start in range(0, wanted, _KEYS_AT_ONCE):
            self._check_when_due()
            some = keys[start : start + _KEYS_AT_ONCE]
            old.update(zip(some, repeat(None)))
            self._forgotten -= len(some)
        self._room = 0

    def last_keys(self) -> list[Hashable]:
        """The keys of the last layer, between two calls of :meth:`grow`."""
        return keys_of(self._layer, self._parents, self._rules)

    def last_layer(self, most: int | None = None) -> list[Any]:
        layer = self._layer
        return layer if most is None else [layer[place] for place in sample(len(layer), most)]

    def close(self) -> None:
        self._layer, self._waiting = [], iter(())
        super().close()
