"""Pictures: the text view, and the animations, played back from their SVG."""

import random
import re
from bisect import bisect_right
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from statesearch import Problem, ProblemError, solve
from statesearch.puzzles import MarbleTilt, PushBox, Sokoban
from statesearch.puzzles._pictures import push_picture

DOCS = Path(__file__).parents[2] / "docs"
SVG = "{http://www.w3.org/2000/svg}"
PUZZLES = [
    PushBox.parse(["T...#", ".#B..", "..S.."]),
    MarbleTilt.parse(["R..#.", "#....", ".#B#O"]),
    Sokoban.parse("#######|#.$@$.#|#######"),
]


def draw(puzzle, title=None, **options):
    return puzzle.svg(solve(puzzle, **options).unwrap(), title)


def board(picture):
    return ElementTree.fromstring(picture).find(f"{SVG}g")


def pieces(picture):
    """The boxes and then the player, or red and then blue."""
    return board(picture).findall(f"{SVG}g")


def numbers(text):
    return tuple(map(float, re.findall(r"[-\d.]+", text)))


def key_times(animation):
    return [float(time) for time in animation.get("keyTimes").split(";")]


def place(piece, moment=None):
    """Its (column, row) at a share of the loop, or in a viewer without animation."""
    animation = piece.find(f"{SVG}animateTransform")
    if moment is None or animation is None:
        return numbers(piece.get("transform"))
    times, values = key_times(animation), animation.get("values").split(";")
    index = min(bisect_right(times, moment), len(times) - 1)
    share = (moment - times[index - 1]) / (times[index] - times[index - 1])
    pairs = zip(numbers(values[index - 1]), numbers(values[index]), strict=True)
    return tuple(a + share * (b - a) for a, b in pairs)


def moments(picture):
    """Each moment at which a piece starts, stops or turns."""
    found = board(picture).iter(f"{SVG}animateTransform")
    return sorted({time for animation in found for time in key_times(animation)})


def places(picture, moment):
    return [tuple(map(round, place(piece, moment))) for piece in pieces(picture)]


def cells(text, symbols):
    rows = enumerate(text.split("\n"))
    return [(x, y) for y, row in rows for x, symbol in enumerate(row) if symbol in symbols]


def painted(path):
    runs = re.findall(r"M(\S+) (\S+?)h(\d+)", path.get("d"))
    return {(float(x) + 0.5 + n, float(y) + 0.5) for x, y, size in runs for n in range(int(size))}


def passes_through(picture, wanted):
    seen = iter([places(picture, moment) for moment in moments(picture)])
    return all(position in seen for position in wanted)


def random_solutions(kind, symbols):
    """Solved boards of 7 by 7 with a wall all round."""
    chance = random.Random(1)
    for _ in range(150):
        inside = [*symbols, *"#" * 3, *"." * (22 - len(symbols))]
        chance.shuffle(inside)
        rows = ["#" + "".join(inside[start : start + 5]) + "#" for start in range(0, 25, 5)]
        puzzle = kind.parse(["#" * 7, *rows, "#" * 7])
        if solution := solve(puzzle):
            yield puzzle, solution


def test_a_rendered_start_is_the_board():
    for kind, text in (PushBox, "T..#\n.BS."), (MarbleTilt, "R.#\nB.O"):
        puzzle = kind.parse(text)
        assert puzzle.render(puzzle.initial_state()) == text


def test_the_text_view_shows_every_step():
    puzzle = MarbleTilt.parse(["R..", "B#O"])
    expected = "Start\nR..\nB#O\n\nStep 1: R\n..R\nB#O\n\nStep 2: D\n...\nB#O"
    assert solve(puzzle).unwrap().render(puzzle) == expected


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_the_text_view_works_for_each_shipped_puzzle(puzzle):
    solution = solve(puzzle).unwrap()
    frames = [frame.split("\n", 1)[1] for frame in solution.render(puzzle).split("\n\n")]
    assert frames == [puzzle.render(state) for state in solution.states]


def test_the_text_view_needs_a_hook_that_gives_text():
    def view(**hooks):
        problem = Problem.from_functions(0, lambda n: [], lambda n: True, **hooks)
        return solve(problem).unwrap().render(problem)

    assert view(render=str) == "Start\n0"
    with pytest.raises(ProblemError, match=r"defines render\(state\)"):
        view()
    with pytest.raises(ProblemError, match="gave None for the state 0"):
        view(render=lambda state: None)


def test_a_push_box_animation_takes_each_step_and_ends_solved():
    steps = {"u": (0, -1), "d": (0, 1), "l": (-1, 0), "r": (1, 0)}
    solved = list(random_solutions(PushBox, "SBT"))
    assert len(solved) > 20
    for puzzle, solution in solved:
        picture, start = puzzle.svg(solution), puzzle.render(solution.states[0])
        [box], [player] = cells(start, "B"), cells(start, "S")
        assert places(picture, None) == places(picture, 0) == [box, player]
        moves = puzzle.moves(solution)
        _, first, *_, last, _ = moments(picture)
        for count, letter in enumerate(moves, 1):
            dx, dy = steps[letter.lower()]
            player = player[0] + dx, player[1] + dy
            box = (box[0] + dx, box[1] + dy) if letter.isupper() else box
            assert places(picture, first + (last - first) * count / len(moves)) == [box, player]
        assert places(picture, 1)[:1] == cells(start, "T")


def test_a_marble_animation_takes_each_tilt_and_drops_red():
    solved = list(random_solutions(MarbleTilt, "RBO"))
    assert len(solved) > 20
    for puzzle, solution in solved:
        picture = puzzle.svg(solution)
        frames = [puzzle.render(state) for state in solution.states]
        wanted = [(cells(text, "R") or cells(text, "O")) + cells(text, "B") for text in frames]
        assert places(picture, None) == wanted[0]
        assert passes_through(picture, wanted)
        assert places(picture, 1) == wanted[-1]
        red, blue = pieces(picture)
        assert red.find(".//*[@type='scale']").get("values").endswith(";0")
        assert blue.find(".//*[@type='scale']") is None
        for moment in moments(picture):
            (a, b), (c, d) = place(red, moment), place(blue, moment)
            assert abs(a - c) + abs(b - d) > 0.9 or [(a, b)] == cells(frames[0], "O")


def test_a_sokoban_animation_ends_with_every_box_on_a_goal_and_green():
    text = "######\n#    #\n# $* #\n#@  .#\n######"
    picture = draw(Sokoban.parse(text))
    assert places(picture, None) == cells(text, "$*") + cells(text, "@")
    assert sorted(places(picture, 1)[:-1]) == sorted(cells(text, ".*"))
    loose, home = (box.find(f"{SVG}g") for box in pieces(picture)[:-1])
    assert loose.get("fill") != home.get("fill")
    assert loose.find(f"{SVG}animate").get("values").endswith(home.get("fill"))


def test_the_outside_is_not_floor_and_decoration_is_drawn():
    text = "  ####\n###@ #  *\n#.$  #\n######"
    picture = push_picture(text.split("\n"), "dlL", None)
    floor, _, walls, *_ = board(picture).findall(f"{SVG}path")
    assert painted(walls) == set(cells(text, "#"))
    assert painted(floor) - painted(walls) == {*cells(text, "@.$*"), (4, 1), (3, 2), (4, 2)}
    assert (8, 1) in places(picture, 1)


def test_a_board_with_no_border_is_given_one_and_any_start_is_drawn():
    puzzle = PushBox.parse("S.B.T")
    assert places(draw(puzzle), None) == [(3, 1), (1, 1)]
    assert places(draw(puzzle, starts=[(3, 1)]), None) == [(4, 1), (2, 1)]


def test_a_solution_with_no_moves_is_a_still_picture():
    for picture in draw(Sokoban.parse("####|#@*#|####")), draw(PUZZLES[0], starts=[(0, 1)]):
        assert len(pieces(picture)) == 2
        assert "<animate" not in picture


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_a_picture_is_plain_drawing_that_a_notebook_shows(puzzle):
    picture = draw(puzzle, "</text><script>a & b</script>")
    assert isinstance(picture, str)
    assert picture._repr_svg_() == picture
    root = ElementTree.fromstring(picture)
    assert root.findtext(f"{SVG}title") == "</text><script>a & b</script>"
    drawing = {"svg", "title", "text", "g", "rect", "circle", "path", "animate", "animateTransform"}
    for element in root.iter():
        assert element.tag.removeprefix(SVG) in drawing
        assert not any(re.match("id|class|style|href|on", name) for name in element.attrib)
        if "keyTimes" in element.attrib:
            times = key_times(element)
            assert (times[0], times[-1], times) == (0, 1, sorted(times))
            assert len(times) == len(element.get("values").split(";"))
    assert len({element.get("dur") for element in root.iterfind(".//*[@dur]")}) == 1


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("<&\0\ud800\uffff\x9b")))
def test_any_title_leaves_the_picture_well_formed(title):
    picture = draw(PUZZLES[0], title)
    assert picture.isascii()
    shown = ElementTree.fromstring(picture).findtext(f"{SVG}title")
    assert not re.search("[\0-\x1f\x7f-\x9f]", shown)
    if title.isprintable() and title.strip():
        assert shown == title.strip()


def test_a_long_solution_stays_small_and_in_step():
    picture = push_picture(["######", "#@ $.#", "#  ###", "####"], "rdlu" * 2500 + "rR", None)
    assert len(picture) < 200_000
    assert len(moments(picture)) > 10_000
    assert places(picture, 1) == [(4, 1), (3, 1)]
    assert len(draw(PushBox.parse("SB" + "." * 2000 + "T"))) < 3000


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="not a solution of this puzzle"):
        PUZZLES[0].svg(solve(PUZZLES[1]).unwrap())
    with pytest.raises(TypeError, match="takes a Solution"):
        PUZZLES[1].svg(solve(PUZZLES[1], max_depth=1))
    with pytest.raises(TypeError, match="title must be a str"):
        draw(PUZZLES[0], 7)


def test_the_picture_in_the_docs_is_of_the_level_beside_it():
    text = (DOCS / "pictures.md").read_text().split('"""')[1].strip("\n")
    picture = (DOCS / "sokoban.svg").read_text()
    assert places(picture, None) == cells(text, "$") + cells(text, "@")
    assert sorted(places(picture, 1)[:-1]) == sorted(cells(text, "."))
