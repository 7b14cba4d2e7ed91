"""The guides that lead the anytime search on Sokoban."""

import functools
import itertools
import random

import pytest

from statesearch import Unsolvable, solve
from statesearch.puzzles import Sokoban
from statesearch.puzzles._sokoban.guide import packing
from statesearch.puzzles._sokoban.guide.corrals import has_lost_corral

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


TIGHT = """
##########
#. ..    #
#      $ #
#.# $ ####
# #$ $## #
#   #@# ##
##########
"""


def guides_of(puzzle):
    return puzzle.search_guide(puzzle.initial_state(), lambda size=0: None)


def guide_of(puzzle):
    return guides_of(puzzle)[0]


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


def test_regions_are_counted_as_floods_count_them():
    chance, counts = random.Random(14), set()
    guides = [guide_of(each) for each in (*LEVELS, Sokoban.parse(GOAL_ROOM), Sokoban.parse(TIGHT))]
    for guide in guides * 20:
        cells = [cell for cell, island in enumerate(guide.floor.walls) if not island]
        boxes = chance.sample(cells, chance.randrange(len(cells)))
        regions = {guide.bits.first_cell(cell, boxes) for cell in set(cells) - set(boxes)}
        assert guide.floor.regions_cut_off(boxes) == len(regions) - 1
        counts.add(len(regions))
    assert len(counts) > 8


def others(guide, position):
    key = guide.state_key(position)
    return [child for _, child in guide.successors(position) if guide.state_key(child) != key]


@pytest.mark.parametrize("is_backward", [0, 1])
def test_any_path_of_a_guide_unfolds_into_legal_pushes(is_backward):
    chance, moves = random.Random(is_backward), 0
    for puzzle in [*LEVELS, Sokoban.parse(GOAL_ROOM), Sokoban.parse(TIGHT)] * 4:
        for guide in guides_of(puzzle):
            path = (guide.ends() if is_backward else guide.starts())[:1]
            while 0 < len(path) < 8 and (children := others(guide, path[-1])):
                round_trips = [child for child in children if child[2] == path[-1][2]]
                path.append(chance.choice(round_trips or children))
            if is_backward and path:
                path = [(0, *path[-1][1:]), *reversed(path)]
            states = guide.unfold(path) if path else []
            for state, after in itertools.pairwise(states):
                assert after in [child for _, child in puzzle.successors(state)]
                moves += 1
            assert not path or states[-1][1] == path[-1][2]
    assert moves > 300


def test_a_box_taken_round_to_where_it_was_is_unfolded():
    puzzle = Sokoban.parse(["#########", "####    #", "#.@$    #", "####    #", "#########"])
    guide = guide_of(puzzle)
    [start] = guide.starts()
    back = next(child for child in others(guide, start) if child[2] == start[2])
    states = guide.unfold([start, back])
    assert len(states) > 2
    assert (
        puzzle.state_key(states[-1]) == puzzle.state_key(back[1:3]) != puzzle.state_key(states[0])
    )


def test_only_a_small_level_is_searched_by_single_pushes():
    kinds = [
        [type(each).__name__ for each in guides_of(Sokoban.parse(x))] for x in (TIGHT, GOAL_ROOM)
    ]
    assert kinds == [["TripGuide", "PushGuide"], ["TripGuide", "TripGuide"]]


def test_single_pushes_alone_give_each_engine_the_same_solution():
    class ByPushes(Sokoban):
        def search_guide(self, start, check):
            return super().search_guide(start, check)[1]

        def heuristic(self, state):
            return 0

    puzzle = ByPushes.parse(TIGHT)
    python, compiled = (
        solve(puzzle, strategy="anytime", max_states=600, engine=engine)
        for engine in ("python", "compiled")
    )
    assert python.best.actions == compiled.best.actions
    assert python.stats.states == compiled.stats.states


def test_a_push_goes_on_through_a_tunnel_as_far_as_a_goal():
    puzzle = Sokoban.parse(["###########", "#@$    .  #", "###########"])
    guide = guides_of(puzzle)[1]
    moves = [[child[2] for child in others(guide, x)] for x in (*guide.starts(), *guide.ends())]
    assert moves == [[(18,)], [(19,)], [(13,)]]


def test_a_hotspot_is_a_cell_whose_box_leaves_another_no_way_to_a_target():
    found = 0
    for puzzle in *LEVELS, Sokoban.parse(GOAL_ROOM):
        guide = guide_of(puzzle)
        for plan in guide.plans:
            cells = [
                x for x, is_live in enumerate(plan.is_live) if is_live and x not in plan.targets
            ]
            for other in cells:
                far = packing._distances(guide.floor, plan.way, plan.targets, [other], lambda: None)
                for cell in set(cells) - {other}:
                    run = plan.hotspots[plan.hotspots_at[cell] : plan.hotspots_at[cell + 1]]
                    assert (other in run) == (far[cell] == packing.FAR)
                    found += other in run
    assert found > 100


def test_planning_that_takes_too_long_leaves_the_first_goals_in_no_order(monkeypatch):
    monkeypatch.setattr(packing, "_MOST_STOPS", 1)
    puzzle = Sokoban.parse(["##########", "#####    #", "#... $$$ #", "#####   @#", "##########"])
    assert list(guide_of(puzzle).plans[0].sizes) == [0, 2, 3]


def test_no_position_on_the_way_to_a_solution_is_taken_for_lost():
    room = Sokoban.parse(GOAL_ROOM)
    routes = [(each, solve(each, engine="python")) for each in LEVELS]
    routes.append((room, in_the_goal_room("python").best))
    for puzzle, route in routes:
        guide = guide_of(puzzle)
        for player, boxes in route.states:
            marks = guide.walker.marks(player, boxes)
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
