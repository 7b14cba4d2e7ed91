"""The guide that leads the anytime search on Sokoban."""

import functools
import random

import pytest

from statesearch import Unsolvable, solve
from statesearch.puzzles import Sokoban
from statesearch.puzzles._sokoban.guide.dead_ends import has_lost_corral, is_walled_off

GOAL_ROOM = """
###############
#######   #   #
#...  # $   $ #
#...  ## #$#  #
#...     $  $ #
#...  ## # $# #
#######  $ $  #
###### $ # $ ##
###### $  $ @##
######   #   ##
###############
"""


def guide_of(puzzle):
    return puzzle.search_guide(puzzle.initial_state(), lambda size=0: None)


def small_levels(count):
    chance = random.Random(14)
    while count:
        cells = list("@$$$..." + "#" * 3 + " " * 20)
        chance.shuffle(cells)
        rows = ["#" + "".join(cells[at : at + 6]) + "#" for at in range(0, 30, 6)]
        puzzle = Sokoban.parse(["#" * 8, *rows, "#" * 8])
        if solve(puzzle, engine="python"):
            count -= 1
            yield puzzle


LEVELS = list(small_levels(8))


@functools.cache
def in_the_goal_room(engine):
    return solve(Sokoban.parse(GOAL_ROOM), strategy="anytime", max_states=15_000, engine=engine)


def test_a_goal_room_is_filled_before_a_star_is_done():
    puzzle = Sokoban.parse(GOAL_ROOM)
    python, compiled = in_the_goal_room("python"), in_the_goal_room("compiled")
    assert python.best.actions == compiled.best.actions
    assert python.lower_bound <= python.best.cost == puzzle.replay(puzzle.moves(python.best))


@pytest.mark.parametrize("fewest", ["pushes", "steps", "pushes-then-steps"])
def test_a_proof_has_the_cost_that_a_star_finds(fewest):
    for level in LEVELS:
        puzzle = Sokoban.parse(level.render(level.initial_state()), fewest=fewest)
        anytime = solve(puzzle, strategy="anytime", engine="python").unwrap()
        assert anytime.cost == solve(puzzle, engine="python").unwrap().cost


def test_a_box_goes_just_where_single_pushes_of_it_lead():
    for puzzle in LEVELS:
        guide, (player, boxes) = guide_of(puzzle), puzzle.initial_state()
        floor, marks = guide.floor, guide.walker.marks(player, boxes)
        for box in boxes:
            found, states = {box}, [(player, boxes)]
            for state in states:
                for (pushed, _), after in puzzle.successors(state):
                    if (pushed == box or pushed not in boxes) and after not in states:
                        states.append(after)
                        found |= set(after[1]) - set(boxes)
            sides = sum(1 << n for n, step in enumerate(floor.steps) if marks[box + step] == 0)
            stops = floor.trips(floor.pieces(boxes), len(boxes), box, sides, -1, [1] * len(marks))
            assert {stop[0] for stop in stops} == found


def test_no_position_on_the_way_to_a_solution_is_taken_for_lost():
    room = Sokoban.parse(GOAL_ROOM)
    routes = [(each, solve(each, engine="python")) for each in LEVELS]
    routes.append((room, in_the_goal_room("python").best))
    for puzzle, route in routes:
        guide = guide_of(puzzle)
        for player, boxes in route.states:
            marks = guide.walker.marks(player, boxes)
            assert not is_walled_off(guide.floor, guide.plans[0], marks, boxes)
            assert not has_lost_corral(guide.tables, guide.walker, marks, player)


def test_a_fence_that_can_only_be_pushed_into_a_corner_is_lost():
    puzzle = Sokoban.parse(["#######", "#  $@ #", "#$$   #", "#  ...#", "#     #", "#######"])
    guide, (player, boxes) = guide_of(puzzle), puzzle.initial_state()
    assert has_lost_corral(guide.tables, guide.walker, guide.walker.marks(player, boxes), player)


def test_the_far_end_of_a_passage_is_packed_first():
    puzzle = Sokoban.parse(["##########", "#####    #", "#... $$$ #", "#####   @#", "##########"])
    plan = guide_of(puzzle).plans[0]
    rows = [list(plan.stages[4 * goal : 4 * goal + 4]) for goal in puzzle.goals]
    assert rows == [[0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 1]]


def test_a_subclass_with_other_rules_has_no_guide():
    class AnyBoxHome(Sokoban):
        def is_goal(self, state):
            return any(box in self.goals for box in state[1])

    assert "search_guide" in AnyBoxHome.parse(GOAL_ROOM).search_ignored_hooks()


def test_a_box_and_a_goal_out_of_reach():
    puzzle = Sokoban.parse(["#####$", "#@$.#", "#####."])
    assert isinstance(solve(puzzle, strategy="anytime", engine="python"), Unsolvable)
