"""Kayles, a game: knock down one pin or two that stand side by side. Who takes the last pin wins.

python examples/kayles.py [pins]
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from statesearch import evaluate

Rows = tuple[int, ...]
"""The lengths of the unbroken rows of pins, sorted."""
Shot = tuple[int, int, int]
"""The length of a row, how many of its pins stay to the left, and how many fall."""


@dataclass
class Kayles:
    pins: int

    def initial_state(self) -> Rows:
        return (self.pins,)

    def successors(self, rows: Rows) -> Iterator[tuple[Shot, Rows]]:
        for place, length in enumerate(rows):
            others = rows[:place] + rows[place + 1 :]
            for fallen in 1, 2:
                for left in range((length - fallen) // 2 + 1):
                    pieces = [n for n in (left, length - fallen - left) if n]
                    yield (length, left, fallen), tuple(sorted([*others, *pieces]))


def grundy(rows: Rows, moves: Sequence[tuple[Shot, Rows, int]]) -> int:
    """The least number that no move leads to. The player to move loses if it is 0."""
    reached = {value for _, _, value in moves}
    return min(n for n in range(len(reached) + 1) if n not in reached)


def main() -> None:
    game = Kayles(int(sys.argv[1]) if sys.argv[1:] else 20)
    values = evaluate(game, grundy).unwrap()
    rows, player = game.initial_state(), 1
    print(f"{len(values):,} positions. The row of {game.pins} has the value {values[rows]}.")
    while rows:
        # A move to a 0 wins. With none, any move will do.
        (length, left, fallen), rows = min(game.successors(rows), key=lambda x: values[x[1]] != 0)
        print(f"Player {player}: {fallen} down in a row of {length}, after {left}; left {rows}")
        player = 3 - player
    print(f"Player {3 - player} wins.")


if __name__ == "__main__":
    main()
