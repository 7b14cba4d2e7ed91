import itertools
import math
import pickle
import random

import attrs
import numpy as np
import pytest

from statesearch import (
    ParseError,
    Problem,
    ProblemError,
    Stopped,
    Unsolvable,
    check_problem,
    distances,
    shortest_solutions,
    solve,
)
from statesearch.puzzles import Sokoban, read_levels
from statesearch.puzzles._sokoban import rules, tables
from statesearch.puzzles._sokoban.matching import FAR, least_matching
from statesearch.reachability import BitFlood, CutVertices, FloodFill

STEPS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}


def squares(rows, symbols):
    return frozenset(
        (r, c) for r, row in enumerate(rows) for c, x in enumerate(row) if x in symbols
    )


def naive(rows):
    """The fewest pushes and the number of ways, with nothing pruned or merged, or else None."""
    bits = {cell: 1 << n for n, cell in enumerate(squares(rows, " .$*@+"))}
    ahead = {bit: [] for bit in bits.values()}
    for (r, c), (dr, dc) in itertools.product(bits, STEPS.values()):
        if near := bits.get((r + dr, c + dc)):
            ahead[bits[r, c]].append((near, bits.get((r + 2 * dr, c + 2 * dc))))
    start, boxes, goals = (sum(map(bits.get, squares(rows, x))) for x in ("@+", "$*", ".*+"))
    layer, seen = {(start, boxes): 1}, set()
    for depth in itertools.count():
        if ways := sum(count for (_, boxes), count in layer.items() if boxes == goals):
            return depth, ways
        if not layer:
            return None
        seen.update(layer)
        earlier, layer = layer, {}
        for (player, boxes), count in earlier.items():
            region, met = [player], player | boxes
            for cell in region:
                for near, far in ahead[cell]:
                    if not near & met:
                        met |= near
                        region.append(near)
                    elif near & boxes and far and not far & boxes:
                        state = near, boxes - near + far
                        if state not in seen:
                            layer[state] = layer.get(state, 0) + count


def pushes_of(rows, lurd):
    """Plays the steps, and checks that just the pushes are in upper case."""
    [(r, c)], boxes, walls = squares(rows, "@+"), squares(rows, "$*"), squares(rows, "#")
    for letter in lurd:
        dr, dc = STEPS[letter.lower()]
        r, c = r + dr, c + dc
        assert (r, c) not in walls
        assert letter.isupper() == ((r, c) in boxes)
        if letter.isupper():
            assert (r + dr, c + dc) not in walls | boxes
            boxes ^= {(r, c), (r + dr, c + dc)}
    assert boxes == squares(rows, ".*+")
    return sum(map(str.isupper, lurd))


def random_level(seed):
    """Most are made by pulling boxes off their goals. A third have a mirror's symmetry."""
    chance = random.Random(seed)
    height, width = chance.randint(4, 5), chance.randint(4, 5)
    cells = list(itertools.product(range(1, height + 1), range(1, width + 1)))

    def some(pool, count):
        chosen = set(chance.sample(sorted(pool), count))
        return chosen | {(r, width + 1 - c) for r, c in chosen if seed % 3 == 0}

    floor = set(cells) - some(cells, chance.randint(0, len(cells) // 7))
    goals = some(floor, chance.randint(*(1, 2) if seed % 3 == 0 else (2, 3)))
    boxes = set(goals) if seed % 5 else set(chance.sample(sorted(floor), len(goals)))
    r, c = chance.choice(sorted(floor - boxes))
    for _ in range(25):
        region, pulls = [(r, c)], []
        for y, x in region:
            for dr, dc in STEPS.values():
                if (near := (y + dr, x + dc)) in floor - boxes:
                    region += [near] * (near not in region)
                    pulls += [(near, (y, x), (y - dr, x - dc))] * ((y - dr, x - dc) in boxes)
        if pulls:
            (r, c), *ends = chance.choice([p for p in pulls if p[1] not in goals] or pulls)
            boxes ^= set(ends)

    def symbol(cell):
        marks = "$*" if cell in boxes else "@+" if cell == (r, c) else " ."
        return marks[cell in goals] if cell in floor else "#"

    return ["".join(symbol((y, x)) for x in range(width + 2)) for y in range(height + 2)]


@pytest.fixture(scope="module")
def levels():
    made = [(rows, naive(rows)) for rows in map(random_level, range(3, 243))]
    assert sum(answer is None for _, answer in made) > 10
    assert sum(answer is not None and answer[0] > 5 for _, answer in made) > 30
    return made


@pytest.fixture
def finest_tables(monkeypatch):
    """Small levels get the symmetries and the distances by side too."""
    monkeypatch.setattr(tables, "_EASY", 0)


def depth(result):
    return None if isinstance(result, Unsolvable) else result.depth


@pytest.mark.usefixtures("finest_tables")
@pytest.mark.parametrize("alone", ["state_key", "heuristic", "freezing", "corrals"])
def test_each_pruning_keeps_the_fewest_pushes(levels, alone, monkeypatch):
    def every_push(_, marks, boxes):
        moves = puzzle.successors((marks.index(rules.REACHED), boxes))
        return [4 * box + "UDLR".index(letter) for (box, letter), _ in moves]

    if alone == "freezing":
        monkeypatch.setattr(rules, "urgent_pushes", every_push)
    if alone == "corrals":
        monkeypatch.setattr(rules, "freezes", lambda *_: False)
    hook, saved = alone if hasattr(Problem, alone) else "search_successors", 0
    for rows, answer in levels:
        puzzle = Sokoban.parse(rows)
        plain = puzzle.initial_state(), puzzle.successors, puzzle.is_goal
        result = solve(Problem.from_functions(*plain, **{hook: getattr(puzzle, hook)}))
        assert depth(result) == (answer and answer[0]), rows
        unpruned = solve(Problem.from_functions(*plain), max_states=result.stats.states)
        saved += isinstance(unpruned, Stopped)
    assert saved > 50


@pytest.mark.parametrize("limits", [{}, {"_EASY": 0}, {"_EASY": 0, "_MOST_GOALS": 0}], ids=str)
def test_all_together_on_both_engines(levels, limits, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(tables, name, value)
    for rows, answer in levels:
        puzzle = Sokoban.parse(rows)
        slow, fast = (solve(puzzle, engine=engine) for engine in ("python", "compiled"))
        assert depth(slow) == depth(fast) == (answer and answer[0]), rows
        if answer:
            assert slow.states == fast.states
            assert (
                pushes_of(rows, puzzle.moves(fast))
                == puzzle.replay(puzzle.moves(fast))
                == answer[0]
            )


@pytest.mark.usefixtures("finest_tables")
def test_the_other_questions(levels, engine):
    for rows, answer in levels[:30]:
        puzzle, best = Sokoban.parse(rows), answer and answer[0]
        ways = shortest_solutions(puzzle, engine=engine)
        assert ((ways.depth, ways.count) if ways else None) == answer, rows
        assert depth(solve(puzzle, strategy="bidirectional", engine=engine)) == best
        assert distances(puzzle, True, engine=engine).get(puzzle.initial_state()) == best
        if engine == "python":
            assert depth(solve(puzzle, strategy="bfs")) == best
            assert check_problem(puzzle, max_states=60) == []


def test_the_matching_is_the_cheapest_whatever_the_prices():
    chance = random.Random(0)
    for size in [*range(7)] * 30:
        costs = [chance.choice([*range(9), FAR]) for _ in range(size * size)]
        lines, prices = list(range(0, size * size, size or 1)), chance.choices(range(6), k=size)
        best = min(
            sum(costs[line + goal] for line, goal in zip(lines, order, strict=True))
            for order in itertools.permutations(range(size))
        )
        assert min(least_matching(costs, lines, prices), FAR) == min(best, FAR)


@pytest.mark.parametrize(
    ("level", "pushes"),
    [
        ("#####|#@*-#|#####", 0),
        ("####|#@-#|####", 0),
        ("######|#----#|#+-$-#|######", 2),
        ("#########|#@$.#-*-#|#########", 1),
        ("#########|#@-.#-$-#|#########", None),
        ("#########|#@$-#-.-#|#########", None),
        ("#####|*@$.#|#####", 1),
        ("72#|#@$67-.#|72#", 68),
    ],
)
def test_odd_levels(level, pushes, engine):
    puzzle = Sokoban.parse(level)
    result = solve(puzzle, engine=engine)
    assert depth(result) == pushes
    assert pushes is None or puzzle.replay(puzzle.moves(result)) == pushes
    assert pickle.loads(pickle.dumps(puzzle)).initial_state() == puzzle.initial_state()


def test_pushes_count_and_not_steps():
    puzzle = Sokoban.parse("#######|#-----#|#@$-$.#|#--.--#|#######")
    solution = solve(puzzle).unwrap()
    assert solution.depth == 3
    assert puzzle.render(solution.states[0]) == "#######\n#     #\n#@$ $.#\n#  .  #\n#######"
    assert puzzle.render(solution.states[-1]).count("*") == 2


def test_the_largest_level():
    rows = ["#" * 255, "#@" + " " * 252 + "#", *["# $ ." + " " * 249 + "#"] * 10]
    rows += ["#" + " " * 253 + "#"] * 242 + ["#" * 255]
    assert solve(Sokoban.parse(rows), engine="compiled").depth == 20


@pytest.mark.parametrize(
    ("lurd", "message"),
    [
        ("U", "step 1, 'U', is illegal: it walks into a wall"),
        ("rRRR", "step 4, 'R', is illegal: it pushes a box into a wall"),
        ("rdrR", "step 4, 'R', is illegal: it pushes a box into another"),
        ("rR", "left unsolved: 2 of its 3 boxes are not"),
        ("", "left unsolved"),
        ("rx", "x"),
    ],
)
def test_replay_names_what_is_wrong(lurd, message):
    with pytest.raises(ValueError, match=message):
        Sokoban.parse("#######|#@-$.-#|#---$$#|#--..-#|#######").replay(lurd)


def test_replay_takes_saved_solutions():
    puzzle = Sokoban.parse("#########|#@--$--.#|#########")
    assert [puzzle.replay(each) for each in ("rrRRR", "5r", "2r\n 3R\r\n", "2(rl)5R")] == [3] * 4


def test_a_solution_of_another_level_is_refused():
    with pytest.raises(ValueError, match="not a solution of this puzzle"):
        Sokoban.parse("######|#@$-.#|######").moves(solve(Sokoban.parse("#####|#@$.#|#####")))


def test_unequal_numbers():
    with pytest.raises(ParseError, match="2 boxes"):
        Sokoban.parse("######|#.$@$#|######")
    with pytest.raises(ValueError, match="as many boxes"):
        solve(Sokoban.parse("#####|#@$.#|#####"), starts=[(6, ())], engine="compiled")


class Teleport:
    def __init__(self, grid):
        self.cells = grid.height * grid.width

    def region(self, start, blocked):
        return range(self.cells)


class OneStep(FloodFill):
    def region(self, start, blocked):
        return {start, *self._grid.neighbours(start)} - set(blocked)


def test_a_plug_in_alone_decides_where_the_player_may_stand(engine):
    rooms = "##########|#@$.#-$-.#|##########"
    assert not solve(Sokoban.parse(rooms), engine=engine)
    puzzle = Sokoban.parse(rooms, reachability=Teleport)
    solution = solve(puzzle, engine=engine)
    assert solution.depth == 3
    with pytest.raises(ValueError, match="no ordinary walk"):
        puzzle.moves(solution)
    with pytest.raises(ProblemError, match="searches backward"):
        solve(puzzle, strategy="bidirectional", engine=engine)
    assert check_problem(puzzle) == []


def test_a_step_limit_keeps_the_players_true_cell():
    assert solve(Sokoban.parse("#######|#.$@$.#|#######", reachability=OneStep)).depth == 2
    far = "#########|#.-$@$-.#|#########"
    assert not solve(Sokoban.parse(far, reachability=OneStep))
    for usual in BitFlood, CutVertices, FloodFill, lambda grid: BitFlood(grid):
        assert solve(Sokoban.parse(far, reachability=usual)).depth == 4


def test_a_plug_in_that_walks_as_usual_gives_the_usual_answers(levels):
    class Mine(BitFlood):
        pass

    for rows, answer in levels[:80]:
        if answer:
            assert solve(Sokoban.parse(rows, reachability=Mine)).depth == answer[0]


def test_a_subclass_may_change_the_rules():
    class Dear(Sokoban):
        def step_cost(self, state, action, after):
            return 5 if action[1] == "R" else 1

    assert solve(Dear.parse("#######|#-----#|#.$@-.#|#---$-#|#-----#|#######")).cost == 7


def test_a_subclass_inherits_no_pruning_that_its_rules_spoil(engine):
    class IntoTheCorner(Sokoban):
        def is_goal(self, state):
            return state[1] == (7,)

    assert solve(IntoTheCorner.parse("######|#-$@.#|######"), engine=engine).depth == 1


@pytest.mark.usefixtures("finest_tables")
def test_mirror_images_leave_distances_from_the_start_true(levels):
    for rows, _ in levels[:120:3]:
        puzzle = Sokoban.parse(rows)
        plain = Problem.from_functions(puzzle.initial_state(), puzzle.successors, puzzle.is_goal)
        table, least = distances(puzzle, engine="python"), {}
        for (player, boxes), cost in distances(plain).items():
            least.setdefault((min(FloodFill(puzzle._grid).region(player, boxes)), boxes), cost)
        assert {state: table[state] for state in least} == least


@pytest.mark.parametrize("start", [(9, (10, 10)), (9, (9, 11)), (0, (10, 11)), (9, (11, 10)), 9])
def test_an_impossible_start_is_refused(start):
    puzzle = Sokoban.parse("########|#@$.$-.#|########")
    with pytest.raises(ValueError, match="not a position of this level"):
        solve(puzzle, starts=[start])


def test_a_level_with_a_walled_in_box_takes_its_own_start():
    puzzle = Sokoban.parse("#######|#@-.#$#|#######")
    for strategy in "astar", "anytime":
        assert depth(solve(puzzle, starts=[puzzle.initial_state()], strategy=strategy)) is None
    with pytest.raises(ValueError, match="not a position"):
        solve(puzzle, starts=[(12, (9,))])


def test_levels_of_every_size_have_tables_of_the_same_types(levels):
    """Machine code is kept by the types of the data, so all levels then share it."""

    def types(level):
        made = attrs.astuple(Sokoban.parse(level)._level.tables, recurse=False)
        return [getattr(x, "typecode", None) or (type(x), np.shape(x)) for x in made]

    wide, bare = "80#|#@77-#|#-12($.-)41-#|#78-#|80#", "####|#@-#|####"
    expected = [(int, ()), (tuple, (4,)), *"q" * 9]
    assert all(types(level) == expected for level in (wide, bare, levels[0][0]))


def test_a_plain_subclass_searches_as_sokoban_does(levels):
    class Mine(Sokoban):
        pass

    for rows, _ in levels[:30]:
        ours, theirs = (solve(cls.parse(rows), engine="python") for cls in (Sokoban, Mine))
        assert (depth(ours), ours.stats.states) == (depth(theirs), theirs.stats.states)
    with pytest.raises(ValueError, match="not a position"):
        solve(Mine.parse("#####|#@$.#|#####"), starts=[(6, ())])


def test_a_subclass_with_other_states_may_start_from_them():
    class Fuelled(Sokoban):
        def successors(self, state):
            position, fuel = state
            for push, after in super().successors(position) if fuel else ():
                yield push, (after, fuel - 1)

        def is_goal(self, state):
            return super().is_goal(state[0])

    puzzle = Fuelled.parse("######|#@$-.#|######")
    found = [depth(solve(puzzle, starts=[(puzzle.initial_state(), fuel)])) for fuel in (1, 2)]
    assert found == [None, 2]


def test_a_dead_end_is_infinitely_far():
    puzzle = Sokoban.parse("#####|#$-.#|#-@-#|#####")
    assert puzzle.heuristic(puzzle.initial_state()) == math.inf


@pytest.mark.parametrize(
    ("name", "stride"), [("microban", 1), ("microban2", 1), ("boxoban_hard_000", 5)]
)
def test_published_push_counts(shared, name, stride):
    folder = shared / "cases/sokoban"
    lines = (folder / f"{name}.pushes.tsv").read_text().splitlines()[1::stride]
    levels, solved = read_levels(folder / f"{name}.txt"), 0
    for number, pushes in (map(int, line.split()) for line in lines):
        level = levels[number - 1]
        puzzle = level.puzzle()
        if result := solve(puzzle, max_states=60_000, engine="compiled"):
            assert pushes_of(level.rows, puzzle.moves(result)) == result.depth == pushes
            solved += 1
        else:
            assert result.lower_bound <= pushes
    assert solved > 0.85 * len(lines)
