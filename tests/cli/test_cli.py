"""The command line: in this process where that will do, and as a real one for pipes and signals."""

import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import run_python

from statesearch import Stats, Stopped, solve
from statesearch._cli import collection, main, single_board
from statesearch.puzzles import Sokoban

COMMAND = [sys.executable, "-m", "statesearch"]
BOX = "T...#\n.#B..\n..S..\n"
MARBLES = "3 5\nR..#.\n#....\n.#B#O\n"
NUDGE = "; Nudge\n######\n#@ $.#\n######\n\n"
STUCK = "; Stuck\n#####\n#$@.#\n#####\n\n"
BROKEN = "; Broken\n######\n#$@$.#\n######\n\n"
DONE = "; Done\n####\n#@*#\n####\n\n"
DETOUR = "#######\n##-.--#\n#--$--#\n#@.$--#\n#######\n"
STOPPED = Stopped("max_memory", 3, Stats(1234, 1, 2, 0.5, "python"))

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, a shell or a terminal")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


@pytest.fixture
def run(capsys, monkeypatch):
    def run(arguments, given=""):
        data = given.encode() if isinstance(given, str) else given
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return main(shlex.split(arguments)), *capsys.readouterr()

    return run


def staircase(tilts):
    """A marble board that takes this many tilts, right and down in turn."""
    rows = [["#"] * 8 for _ in range(8)]
    for step in range(tilts + 1):
        rows[step // 2][(step + 1) // 2] = "R" if step == 0 else "O" if step == tilts else "."
    rows[7][0] = "B"
    return "\n".join(map("".join, rows))


def title_of(name):
    return ElementTree.parse(name).findtext("{*}title")


@pytest.mark.parametrize(
    ("arguments", "given", "printed"),
    [
        ("box", BOX, "3\n"),
        ("box -", 'Input: grid = [["S","B",".","T"]]', "2\n"),
        ("box --moves", BOX, "3\nUruLL\n"),
        ("box --moves", "B.S.T", "-1\n"),
        ("marbles", MARBLES, "4\n"),
        ("marbles --moves", MARBLES, "4\nRDRD\n"),
        ("marbles --limit 4", MARBLES, "4\n"),
        ("marbles --limit 3 --moves", MARBLES, "-1\n"),
        ("marbles --limit 0", MARBLES, "-1\n"),
        ("marbles", staircase(10), "10\n"),
        ("marbles", staircase(11), "-1\n"),
        ("marbles --limit 11", staircase(11), "11\n"),
        ("marbles --no-limit", staircase(11), "11\n"),
        ("marbles --no-limit", "RBO", "-1\n"),
    ],
)
def test_it_prints_what_the_judges_expect(run, arguments, given, printed):
    assert run(arguments, given) == (0, printed, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    ("command", "text", "printed"),
    [
        ("box", BOX, "3\n"),
        ("marbles", MARBLES, "4\n"),
        ("sokoban", NUDGE, "level 1 (Nudge): solved in 1 push: rR\n"),
    ],
)
def test_files_and_standard_input_come_in_any_encoding(run, command, text, printed, encoding):
    data = text.replace("\n", "\r\n").encode(encoding)
    Path("board").write_bytes(data)
    assert run(f"{command} board") == run(f"{command} -", data) == (0, printed, "")


@pytest.mark.parametrize(
    ("command", "text", "printed"),
    [
        ("box", BOX, "3\n"),
        ("marbles", MARBLES, "4\n"),
        ("sokoban", NUDGE, "level 1 (Nudge): solved in 1 push: rR\n"),
    ],
)
def test_every_command_takes_an_encoding(run, command, text, printed):
    Path("board").write_bytes(data := text.encode("cp037"))  # No guess gives EBCDIC.
    for file in "board", "-":
        assert run(f"{command} {file} --encoding cp037", data) == (0, printed, "")
    for name, cause in ("utf-8", "not valid UTF-8"), ("cp-nine", "unknown encoding 'cp-nine'"):
        status, out, err = run(f"{command} - --encoding {name}", b"Caf\xe9\n")
        assert (status, out) == (2, "")
        assert cause in err


def test_a_collection_goes_on_past_a_broken_level(run):
    status, out, err = run("sokoban -", STUCK + BROKEN + NUDGE + DONE)
    assert status == 0
    assert out.splitlines() == [
        "level 1 (Stuck): unsolvable",
        "level 2 (Broken): invalid",
        "level 3 (Nudge): solved in 1 push: rR",
        "level 4 (Done): solved in 0 pushes",
    ]
    assert re.fullmatch("statesearch: standard input: level 2: .*2 boxes.*\n", err)


def test_json_is_one_object_a_line_with_the_same_keys(run):
    _, out, _ = run("sokoban - --json", STUCK + BROKEN + NUDGE + DONE.removeprefix("; Done"))
    keys = "level", "title", "status", "pushes", "moves", "lower_bound"
    assert [json.loads(line) for line in out.splitlines()] == [
        dict(zip(keys, values, strict=True))
        for values in [
            (1, "Stuck", "unsolvable", None, None, None),
            (2, "Broken", "invalid", None, None, None),
            (3, "Nudge", "solved", 1, "rR", 1),
            (4, None, "solved", 0, "", 0),
        ]
    ]


def test_one_level_keeps_its_number(run):
    printed = "level 2 (Nudge): solved in 1 push: rR\n"
    assert run("sokoban - --level 2", BROKEN + NUDGE + STUCK) == (0, printed, "")


def test_asking_only_for_a_broken_level_is_bad_input(run):
    status, out, err = run("sokoban - --level 1 --json", BROKEN + NUDGE)
    assert (status, json.loads(out)["status"], err.count("\n")) == (2, "invalid", 1)


def test_a_timeout_stops_each_level_with_a_bound(run):
    level = "########\n#@$   .#\n########\n\n"
    status, out, _ = run("sokoban - --timeout 0 --json", level * 2)
    assert (status, out.count("\n")) == (0, 2)
    for found in map(json.loads, out.splitlines()):
        assert (found["status"], found["pushes"], found["moves"]) == ("stopped", None, None)
        assert type(found["lower_bound"]) is int
        assert 0 <= found["lower_bound"] <= 4


@pytest.mark.parametrize("anytime", ["", "--anytime"])
@pytest.mark.parametrize(
    ("fewest", "pushes", "steps", "bound"), [("steps", 4, 8, 8), ("pushes-then-steps", 2, 9, 2)]
)
def test_fewest_says_what_is_counted(run, anytime, fewest, pushes, steps, bound):
    command = f"sokoban - --fewest {fewest} {anytime}"
    found = json.loads(run(f"{command} --json", DETOUR)[1])
    assert (found["status"], found["pushes"], found["lower_bound"]) == ("solved", pushes, bound)
    assert len(found["moves"]) == steps
    line = f"level 1: solved in {pushes} pushes and {steps} steps: {found['moves']}\n"
    assert run(command, DETOUR) == (0, line, "")


@pytest.mark.parametrize(("fewest", "number"), [("steps", 5), ("pushes-then-steps", 3)])
def test_box_prints_the_count_that_comes_first(run, fewest, number):
    assert run(f"box --fewest {fewest} --moves", BOX) == (0, f"{number}\nUruLL\n", "")
    assert run(f"box --fewest {fewest}", "B.S.T") == (0, "-1\n", "")


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_anytime_prints_and_draws_the_best_found(run, monkeypatch, is_interrupted):
    def stop(puzzle, strategy, **_):
        assert strategy == "anytime"
        best = solve(Sokoban.parse(DETOUR, fewest="steps"))
        if is_interrupted:
            interrupt = KeyboardInterrupt()
            interrupt.best, interrupt.lower_bound = best, 2
            raise interrupt
        return Stopped("timeout", 2, STOPPED.stats, best)

    monkeypatch.setattr(collection, "solve", stop)
    status, out, err = run("sokoban - --anytime --timeout 1 --json --svg out.svg", DETOUR)
    found = json.loads(out)
    assert (status, err) == (130 * is_interrupted, "")
    assert (found["status"], found["pushes"], found["lower_bound"]) == ("stopped", 4, 2)
    assert Sokoban.parse(DETOUR).replay(found["moves"]) == 4
    assert "<animateTransform" in Path("out.svg").read_text()
    line = f"level 1: stopped, needs at least 2 pushes, best found has 4 pushes: {found['moves']}\n"
    assert run("sokoban - --anytime", DETOUR)[1] == line


def test_running_out_of_memory_is_never_an_answer(run, monkeypatch):
    for module in collection, single_board:
        monkeypatch.setattr(module, "solve", lambda *_, **__: STOPPED)
    assert run("sokoban -", NUDGE) == (0, "level 1 (Nudge): stopped, needs at least 3 pushes\n", "")
    status, out, err = run("box", BOX)
    assert (status, out) == (1, "")
    assert re.fullmatch("statesearch: memory ran out.*\n", err)


@pytest.mark.parametrize(
    ("command", "given", "title"),
    [
        ("box", BOX, "3 pushes in 5 steps"),
        ("marbles", MARBLES, "4 tilts: R D R D"),
        ("sokoban", STUCK + BROKEN + NUDGE + DONE, "Nudge"),
    ],
)
def test_svg_draws_the_first_solution_and_changes_no_output(run, command, given, title):
    assert run(f"{command} - --svg out.svg", given) == run(f"{command} -", given)
    assert title_of("out.svg") == title
    assert "<animateTransform" in Path("out.svg").read_text()
    assert "script" not in Path("out.svg").read_text()


@pytest.mark.parametrize(("command", "given"), [("box", "B.S.T"), ("sokoban", STUCK)])
def test_with_no_solution_no_picture_is_written(run, command, given):
    status, _, err = run(f"{command} - --svg out.svg", given)
    assert (status, err) == (0, "statesearch: no solution to draw, so out.svg was not written\n")
    assert not Path("out.svg").exists()


@pytest.mark.parametrize(
    ("arguments", "given", "cause"),
    [
        ("", "", "required"),
        ("chess", "", "invalid choice"),
        ("box --limit 3", BOX, "unrecognized"),
        ("box", "", "no board"),
        ("box", "S.B.?", "line 1, column 5"),
        ("box", bytes(range(256)), "standard input"),
        ("box missing.txt", "", "cannot read missing.txt"),
        ("box 'two\nlines\x1b[2J'", "", "cannot read two lines"),
        ("box .", "", "cannot read ."),
        ("box --svg nowhere/out.svg", BOX, "no folder nowhere"),
        ("box --svg .", BOX, "name of a file"),
        ("marbles", "2 2\nRBO", "2 by 2"),
        ("marbles --limit -1", MARBLES, "0 or more"),
        ("marbles --limit ten", MARBLES, "whole number"),
        ("marbles --limit 10 --no-limit", MARBLES, "not allowed with"),
        ("marbles --fewest steps", MARBLES, "counts only tilts"),
        ("box --anytime", BOX, "--anytime is for sokoban"),
        ("box --fewest moves", BOX, "pushes-then-steps"),
        ("sokoban", "", "FILE"),
        ("sokoban -", "Only prose.", "no levels"),
        ("sokoban - --level 0", NUDGE, "1 or more"),
        ("sokoban - --level 2", NUDGE, "has 1 level"),
        ("sokoban - --timeout -1", NUDGE, "seconds"),
        ("sokoban - --timeout nan", NUDGE, "seconds"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, arguments, given, cause):
    status, out, err = run(arguments, given)
    assert (status, out) == (2, "")
    assert re.fullmatch("statesearch: [^\0-\x1f]+\n", err)
    assert cause in err


def test_a_picture_that_cannot_be_written_is_bad_input(run):
    Path("board").write_text(BOX)
    for name, cause in ("./board", "would overwrite"), ("x" * 300, "cannot write"):
        status, _, err = run(f"box board --svg {name}")
        assert (status, err.count("\n")) == (2, 1)
        assert cause in err
    assert Path("board").read_text() == BOX


@pytest.mark.parametrize("command", ["", "box", "marbles", "sokoban"])
def test_help(run, command):
    status, out, _ = run(f"{command} --help")
    assert status == 0
    assert f"statesearch {command}" in out


def test_a_title_stays_text(run):
    given = NUDGE.replace("Nudge", "Caf\xe9 \x1b[31m<b>\x07\x9b\u202eend")
    _, out, _ = run("sokoban - --svg out.svg", given)
    _, as_json, _ = run("sokoban - --json", given)
    for text in out, title_of("out.svg"), as_json:
        assert re.fullmatch("[^\0-\x1f\x7f-\x9f\u202e]*<b>[^\0-\x1f\x7f-\x9f\u202e]*\n?", text)
    assert "Caf\xe9" in out
    assert json.loads(as_json)["title"].startswith("Caf\xe9")


def test_a_terminal_that_lacks_a_character_gets_a_question_mark():
    given = NUDGE.replace("Nudge", "Caf\xe9").encode("utf-16")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.check_output([*COMMAND, "sokoban", "-"], input=given, env=environment)
    assert out.startswith(b"level 1 (Caf?): solved")


def test_each_result_is_out_before_the_next_search_and_ctrl_c_keeps_it(monkeypatch):
    written, seen = io.BytesIO(), []

    def solve_once(puzzle, **options):
        seen.append(written.getvalue().count(b"\n"))
        if len(seen) == 2:
            raise KeyboardInterrupt
        return solve(puzzle, **options)

    Path("levels").write_text(NUDGE * 3)
    monkeypatch.setattr(collection, "solve", solve_once)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written))
    assert (main(["sokoban", "levels"]), seen) == (130, [0, 1])


@posix
def test_a_terminal_gets_a_bar_that_is_wiped_and_small_puzzles_load_no_extra():
    script = """
        import os, sys
        from statesearch._cli import main
        sys.stderr = open(int(sys.argv[1]), "w")
        for arguments in "box box", "marbles marbles", "sokoban levels":
            assert main(arguments.split()) == 0
        print([name for name in ("numpy", "llvmlite", "tqdm") if name in sys.modules])
    """
    for name, text in ("box", BOX), ("marbles", MARBLES), ("levels", NUDGE + STUCK):
        Path(name).write_text(text)
    screen, terminal = os.openpty()
    out = run_python(script, terminal, pass_fds=[terminal])
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as file, suppress(OSError):
        while chunk := file.read(4096):
            shown += chunk
    assert out.endswith("level 2 (Stuck): unsolvable\n[]")
    assert b"[##########..........] 1/2  level 2" in shown
    assert re.search(rb"\r {30,}\r\Z", shown)


def test_the_bar_counts_states(run, monkeypatch):
    def report_and_stop(puzzle, timeout, progress):
        progress(STOPPED.stats)
        return STOPPED

    monkeypatch.setattr(collection, "solve", report_and_stop)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/1  level 1: 1,234 states, 0.5 s" in run("sokoban -", NUDGE)[2]


def start_a_long_run():
    """A process that has printed a result, and has more to print than a pipe holds."""
    Path("levels").write_text(NUDGE.replace("Nudge", "Nudge again " * 10) * 1500)
    process = subprocess.Popen(
        [*COMMAND, "sokoban", "levels"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background would pass on its own deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert b"solved" in process.stdout.readline()
    return process


@posix
def test_ctrl_c_prints_nothing():
    with start_a_long_run() as process:
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


@posix
def test_a_pipe_that_closes_prints_nothing():
    with start_a_long_run() as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix
@pytest.mark.parametrize("argument", ["box", "--help"])
def test_a_pipe_that_was_never_open_prints_nothing(argument):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, argument], input=BOX.encode(), stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.stderr, done.returncode) == (b"", 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*COMMAND, "box"], input=BOX, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert re.fullmatch("statesearch: cannot write standard output: .*\n", done.stderr)


@posix
def test_the_manual_shows_what_the_commands_print():
    page = (Path(__file__).parents[2] / "docs/cli.md").read_text()
    examples = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", page, re.MULTILINE)
    assert len(examples) == page.count("\n$ ") > 0
    for line, printed in examples:
        script = f'statesearch() {{ {shlex.join(COMMAND)} "$@" 2>&1; }}; {line}'
        assert subprocess.run(script, shell=True, capture_output=True, text=True).stdout == printed
