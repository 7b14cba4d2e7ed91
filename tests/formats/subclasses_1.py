"""Users' variants of the shipped puzzles, whose searches are stored in ``1``. Change nothing."""

import attrs

from statesearch.puzzles import MarbleTilt, PushBox, Sokoban
from statesearch.reachability import BitFlood, FloodFill

LEVEL = "#######|#-----#|#@$-$.#|#--.--#|#######"
BOARD = [".....", "S.B..", "....T"]


class Plain(Sokoban):
    pass


class NeverLeft(Sokoban):
    def successors(self, state):
        for push, after in super().successors(state):
            if push[1] != "L":
                yield push, after


class OwnKey(NeverLeft):
    def state_key(self, state):
        return state


class NeverUp(PushBox):
    def successors(self, state):
        return [move for move in super().successors(state) if move[0] != "U"]


@attrs.frozen
class Named(MarbleTilt):
    name: str = "mine"


class Climber(BitFlood):
    def region(self, start, blocked):
        return super().region(start, ())


SUBCLASSES = {
    "sokoban_subclass": Plain.parse(LEVEL),
    "sokoban_other_rules": NeverLeft.parse(LEVEL),
    "sokoban_own_key": OwnKey.parse(LEVEL),
    "sokoban_plug_in": Sokoban.parse(LEVEL, Climber),
    "push_box_subclass": NeverUp.parse(BOARD, FloodFill),
    "push_box_bit_flood": PushBox.parse(BOARD, BitFlood),
    "marble_tilt_subclass": Named.parse(["R.#.", "B...", "#.#O"]),
}
