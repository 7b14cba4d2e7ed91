import copy
import dataclasses
import pickle
import random
import runpy
from pathlib import Path

import attrs
import naive
import pytest

from statesearch import ProblemError, solve
from statesearch.puzzles import MarbleTilt, PushBox, Sokoban
from statesearch.reachability import FloodFill

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ICE, MARBLES = (runpy.run_path(str(EXAMPLES / name)) for name in ("ice.py", "third_marble.py"))

BOARDS = {
    PushBox: ["....", ".B..", "S.T.", "...."],
    Sokoban: "######|#----#|#-$--#|#@-.-#|#----#|######",
    MarbleTilt: ["R..#B", "...##", "..O##"],
}


def subclass(base, kind):
    """One that may not begin with the letter ``banned``."""

    class Mine(base):
        __annotations__ = {"banned": str}

        def successors(self, state):
            for action, after in base.successors(self, state):
                if action[-1] != self.banned or state != self.initial_state():
                    yield action, after

    def own(self, banned):
        base.__init__(self)
        self.banned, self.width = banned, self.grid.width

    def handing_on(self, *args, banned, **kwargs):
        base.__init__(self, *args, **kwargs)
        self.banned = banned

    if kind in ("own", "handing_on"):
        Mine.__init__ = locals()[kind]
    cls = DECORATORS.get(kind, lambda cls: cls)(Mine)
    cls.__qualname__ = f"{base.__name__}_{kind}"
    globals()[cls.__qualname__] = cls
    return cls


DECORATORS = {
    "dataclass": dataclasses.dataclass,
    "frozen_dataclass": dataclasses.dataclass(frozen=True, slots=True),
    "attrs": attrs.define,
    "frozen_attrs": attrs.frozen,
}
KINDS = ["own", "handing_on", *DECORATORS]
CLASSES = {(base, kind): subclass(base, kind) for base in BOARDS for kind in KINDS}


def first_letter(puzzle, engine="python"):
    solution = solve(puzzle, engine=engine).unwrap()
    assert (solution.depth, solution.stats.engine) == (2, engine)
    return solution.actions[0][-1]


@pytest.mark.parametrize(("base", "kind"), CLASSES)
def test_a_repr_names_the_subclass(base, kind):
    puzzle = CLASSES[base, kind].parse(BOARDS[base], banned="D")
    assert repr(puzzle).startswith(("Mine", f"{base.__name__}_{kind}"))
    assert repr(base.parse(BOARDS[base])).startswith((f"{base.__name__}(", f"{base.__name__}."))


@pytest.mark.parametrize(("base", "kind"), CLASSES)
def test_a_subclass_has_its_field_and_its_rule(base, kind):
    for banned, left in "DR", "RD":
        puzzle = CLASSES[base, kind].parse(BOARDS[base], banned=banned)
        assert first_letter(puzzle) == left
        for twin in pickle.loads(pickle.dumps(puzzle)), copy.copy(puzzle):
            assert (twin.banned, twin.grid, first_letter(twin)) == (banned, puzzle.grid, left)
    with pytest.raises(TypeError, match="banned"):
        CLASSES[base, kind].parse(BOARDS[base])


@pytest.mark.parametrize(
    ("base", "kind"), [(PushBox, "dataclass"), (MarbleTilt, "own"), (Sokoban, "frozen_attrs")]
)
def test_it_compiles(base, kind):
    for banned, left in "DR", "RD":
        puzzle = CLASSES[base, kind].parse(BOARDS[base], banned=banned)
        assert first_letter(puzzle, "compiled") == left


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("base", [PushBox, Sokoban])
def test_it_takes_a_reachability_and_fewest(base, kind):
    made = []

    def walker(grid):
        made.append(grid)
        return FloodFill(grid)

    puzzle = CLASSES[base, kind].parse(BOARDS[base], walker, fewest="steps", banned="R")
    solution = solve(puzzle, engine="python")
    assert (puzzle.moves(solution), solution.cost, len(made)) == ("uurDldR", 7, 1)


def test_the_public_names():
    box, level, tray = (base.parse(board) for base, board in BOARDS.items())
    assert (box.target, level.goals, tray.hole) == (10, (21,), 12)
    assert (box.grid.find("B"), level.grid.width, tray.grid.find("O")) == ((5,), 6, (12,))
    with pytest.raises(AttributeError):
        box.target = 3


@pytest.mark.parametrize("base", BOARDS)
def test_mistakes_say_what_to_write(base):
    with pytest.raises(TypeError, match=r"parse\(\) got an unexpected keyword argument 'fewst'"):
        base.parse(BOARDS[base], fewst="steps")
    for cls, argument in (base, BOARDS[base]), (CLASSES[base, "own"], "R"):
        with pytest.raises(TypeError, match=r"Make this puzzle with \w+\.parse"):
            cls(argument)


def test_an_init_may_name_the_bases_arguments():
    class Named(Sokoban):
        def __init__(self, level, walker=None):
            super().__init__(level, walker)
            self.count = len(self.goals)

    assert Named.parse(BOARDS[Sokoban]).count == 1


def test_a_subclass_may_have_its_own_attribute_of_a_public_name():
    class Labelled(Sokoban):
        def __init__(self):
            self.goals = dict.fromkeys(self.goals, "home")

    puzzle = Labelled.parse(BOARDS[Sokoban])
    assert (puzzle.goals, solve(puzzle).depth) == ({21: "home"}, 2)


def test_the_steps_of_a_move_that_is_no_push_are_not_guessed():
    class Kick(PushBox):
        def successors(self, state):
            return [(push, (box, state[1])) for push, (box, _) in super().successors(state)]

    with pytest.raises(ProblemError, match="override step_cost"):
        solve(Kick.parse("SBT", fewest="steps"))


def test_moves_follows_a_box_that_slides():
    class Far(PushBox):
        def successors(self, state):
            for push, (box, player) in super().successors(state):
                yield push, (2 * box - player, player)

    puzzle = Far.parse("S..B.T")
    assert puzzle.moves(solve(puzzle)) == "rrR"


@pytest.mark.parametrize("fewest", ["pushes", "steps"])
def test_ice_matches_a_search_of_single_steps(engine, fewest):
    rows = ["#######", "#@    #", "# $  .#", "# $ . #", "#     #", "#######"]
    pieces, costs = naive.read_level(rows), set()
    for seed in range(6):
        ice = random.Random(seed).sample(sorted(pieces[0]), 6)
        best = naive.best_by_single_steps(*pieces, fewest, ice)
        result = solve(ICE["IcySokoban"].parse(rows, fewest=fewest, ice=ice), engine=engine)
        assert (result.cost if result else None) == (best and best[fewest == "steps"])
        costs.add(best)
    assert len(costs) > 2


def test_a_third_marble_matches_marbles_that_are_nudged(engine):
    rows = MARBLES["BOARD"].split()
    floor, red, blue, hole = naive.read(rows, "RBO")
    for green in sorted(floor - {red, blue, hole}):
        layer, seen, tilts = {(red, blue, green)}, set(), 0
        while layer and all(marbles[0] for marbles in layer):
            seen |= layer
            tilted = {naive.tilt(floor, hole, each, x) for each in layer for x in naive.STEPS}
            layer, tilts = {each for each in tilted if all(each[1:])} - seen, tilts + 1
        result = solve(MARBLES["ThreeMarbles"].parse(rows, green=green), engine=engine)
        assert (result.depth if result else None) == (tilts if layer else None)


@pytest.mark.parametrize("base", [PushBox, MarbleTilt])
@pytest.mark.parametrize("slots", [False, True])
def test_variants_of_one_board_are_equal_only_if_their_fields_are(base, slots):
    @dataclasses.dataclass(frozen=True, eq=False, slots=slots)
    class Variant(base):
        banned: str

    one, same, other = (Variant.parse(BOARDS[base], banned=letter) for letter in "UUD")
    assert one == same != other
    assert len({one, same, other}) == 2
