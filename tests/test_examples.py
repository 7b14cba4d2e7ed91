import math
import re
import runpy
import subprocess
import sys
from itertools import pairwise, permutations
from pathlib import Path

import naive
import pytest

from statesearch import solve
from statesearch.reachability import BitFlood, CutVertices, FloodFill

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_quickstart_prints_boards_and_shortest_moves_that_replay(run, engine):
    output = run("quickstart.py", engine)
    warehouse, tray = (re.findall(r"(?m)^#.*", part) for part in output.split("\n\n"))
    (pushes, walk), (tilts, letters) = re.findall(r"(\d+) (?:pushes|tilts): (\w+)", output)
    assert naive.replay_pushes(warehouse, walk) == naive.fewest_pushes(warehouse) == int(pushes)
    assert naive.replay_tilts(tray, letters) == naive.fewest_tilts(tray) == int(tilts)
    assert output.count(f"on the {engine} engine") == 2


def test_the_quickstart_needs_no_argument(run):
    assert run("quickstart.py") == run("quickstart.py", "python")


def test_the_cluster_example_counts_every_shuffle(tmp_path):
    command = [sys.executable, EXAMPLES / "on_a_cluster.py", "abcde", tmp_path]
    assert "120 shuffles, by depth: (1, 4, 12, 35, 48, 20)" in subprocess.check_output(
        command, text=True
    )


def test_the_word_ladder(run):
    assert run("word_ladder.py").splitlines() == [
        "cold to warm in 4 steps: cold cord word ward warm",
        "cold to quiz: there is no ladder",
        "boat to farm in 8 steps: boat coat colt cold cord word ward warm farm",
    ]


def test_keys_and_doors(run):
    assert run("keys_and_doors.py").splitlines()[-1] == "3 keys: take a, take c, take d, leave"


@pytest.mark.parametrize("reachability", [BitFlood, CutVertices, FloodFill])
def test_keys_and_doors_takes_any_reachability(reachability):
    maze = runpy.run_path(str(EXAMPLES / "keys_and_doors.py"))["KeysAndDoors"]
    assert solve(maze("bA@ aB>", reachability)).actions == ("take a", "take b", "leave")
    assert not solve(maze("@Aa>", reachability))


def test_rush_hour(run):
    output = run("rush_hour.py")
    assert output.startswith("AA.ED.")
    assert re.findall(r"(?m)^(\d+) moves, (unique|one of)", output) == [
        ("7", "unique"),
        ("17", "one of"),
    ]
    assert "The hardest of 781 starts" in output


def test_the_fifteen_puzzle_is_solved_as_a_plain_heuristic_solves_it(run):
    names = runpy.run_path(str(EXAMPLES / "fifteen_puzzle.py"))

    class Manhattan(names["Fifteen"]):
        def heuristic(self, state):
            places = ((cell, tile - 1) for cell, tile in enumerate(state) if tile)
            return sum(abs(a // 4 - b // 4) + abs(a % 4 - b % 4) for a, b in places)

    state = list(names["SCRAMBLED"])
    slides = run("fifteen_puzzle.py").rpartition(":")[2].split()
    for tile in map(int, slides):
        cell, gap = state.index(tile), state.index(0)
        assert abs(cell // 4 - gap // 4) + abs(cell % 4 - gap % 4) == 1
        state[cell], state[gap] = 0, tile
    assert tuple(state) == names["GOAL"]
    assert len(slides) == solve(Manhattan(names["SCRAMBLED"], []), engine="compiled").depth


def test_mutual_exclusion(run):
    safe, broken, *trace = run("mutual_exclusion.py").splitlines()
    assert (safe.endswith("correct in all 20 states"), broken.endswith("6 steps.")) == (True, True)
    assert [line.split()[2] for line in trace if "wait until" in line] == ["P1", "P0"]


def test_deliveries(run):
    names = runpy.run_path(str(EXAMPLES / "deliveries.py"))
    short, long = names["random_round"](8, slack=100), names["random_round"](40, slack=500)

    def minutes(problem, stops):
        clock = total = 0
        for here, to in pairwise((0, *stops)):
            total, (opens, closes) = total + problem.minutes[here][to], problem.windows[to]
            if (clock := max(clock + problem.minutes[here][to], opens)) > closes and to:
                return math.inf
        return total

    rounds = re.findall(r"(\d+) minutes, (proved|and none).*: (.*)", run("deliveries.py", "0.8"))
    assert [kind for _, kind, _ in rounds] == ["proved", "and none"]
    for problem, (cost, _, text) in zip((short, long), rounds, strict=True):
        stops = list(map(int, text.split()))
        assert sorted(stops) == list(range(len(problem.windows)))
        assert minutes(problem, stops) == int(cost)
    assert int(rounds[0][0]) == min(minutes(short, (*x, 0)) for x in permutations(range(1, 9)))


def test_ice(run):
    assert re.findall(r"(\w+): (\d+) pushes in (\d+)", run("ice.py")) == [
        ("dry", "9", "14"),
        ("icy", "5", "15"),
    ]


def test_the_third_marble(run):
    two, three = run("third_marble.py").splitlines()
    assert (two, three) == ("two marbles: 2 tilts, RD", "three marbles: 5 tilts, DRURD")


@pytest.mark.parametrize(("pins", "value"), [(11, 6), (15, 7), (20, 1)])
def test_kayles_has_its_published_values_and_the_first_player_wins(run, pins, value):
    """OEIS A002186."""
    lines = run("kayles.py", str(pins)).splitlines()
    assert lines[0].endswith(f"has the value {value}.")
    assert lines[-1] == "Player 1 wins."
