"""The commands and their options."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from statesearch._cli.collection import run_sokoban
from statesearch._cli.single_board import run_box, run_marbles
from statesearch._cli.streams import BadInput
from statesearch.puzzles import _PUSH_COSTS

_JUDGES_LIMIT = 10
_MISPLACED = {
    "--fewest": "--fewest is for box and sokoban: marbles counts only tilts",
    "--anytime": "--anytime is for sokoban: box and marbles always prove their answer",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See '{self.prog} --help'")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """The options, among them ``run``: the command, which says whether its input was of use."""
    parser = _Parser(prog="statesearch", description="Solve a puzzle in the fewest moves.")
    commands = parser.add_subparsers(title="commands", required=True)

    def command(
        name: str, run: Callable[[argparse.Namespace], bool], summary: str
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"Print {summary}.")
        added.set_defaults(run=run)
        added.add_argument(
            "--encoding", metavar="NAME", help="that of FILE, such as cp1252 (default: a guess)"
        )
        return added

    box = command("box", run_box, "the fewest pushes of one box, or -1 (LeetCode 1263)")
    marbles = command("marbles", run_marbles, "the fewest tilts, or -1 (Baekjoon 13460)")
    for judged in box, marbles:
        judged.add_argument(
            "file", metavar="FILE", nargs="?", default="-", help="default: standard input"
        )
        judged.add_argument("--moves", action="store_true", help="add a line with the moves")
        judged.add_argument("--svg", metavar="OUT", help="write an animation of the solution")
    # With no default here, argparse sees that "--limit 10 --no-limit" gives both.
    limits = marbles.add_mutually_exclusive_group()
    limits.add_argument(
        "--limit",
        metavar="N",
        type=_whole_number(0),
        default=argparse.SUPPRESS,
        help=f"allow at most N tilts (default: {_JUDGES_LIMIT})",
    )
    limits.add_argument("--no-limit", action="store_true", help="allow any number of tilts")

    sokoban = command("sokoban", run_sokoban, "a solution with the fewest pushes for each level")
    sokoban.add_argument(
        "file",
        metavar="FILE",
        help=".xsb, .txt, .sok, .slc, .json, .csv or .gz; - is standard input",
    )
    sokoban.add_argument(
        "--level", metavar="N", type=_whole_number(1), help="solve only level N, counted from 1"
    )
    sokoban.add_argument(
        "--timeout", metavar="S", type=_seconds, help="seconds for each level (default: no limit)"
    )
    sokoban.add_argument(
        "--anytime",
        action="store_true",
        help="find some solution early, and print the best so far at --timeout or Ctrl-C",
    )
    sokoban.add_argument("--json", action="store_true", help="print one JSON object a line")
    sokoban.add_argument(
        "--svg", metavar="OUT", help="write an animation of the first level solved"
    )

    for pushing in box, sokoban:
        pushing.add_argument(
            "--fewest",
            choices=list(_PUSH_COSTS),
            default="pushes",
            help="what to have the fewest of; a step is a walk or a push (default: pushes)",
        )

    options, unknown = parser.parse_known_args(argv)
    if unknown:
        name = next((word for word in unknown if word.startswith("--")), "").partition("=")[0]
        parser.error(_MISPLACED.get(name, f"unrecognized arguments: {' '.join(unknown)}"))
    if options.run is run_marbles:
        options.limit = None if options.no_limit else getattr(options, "limit", _JUDGES_LIMIT)
    if options.svg is not None:
        _check_picture_name(options.svg, options.file)
    return options


def _whole_number(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        with suppress(ValueError):
            if (number := int(text)) >= least:
                return number
        raise argparse.ArgumentTypeError(f"give a whole number, {least} or more, not {text!r}")

    return convert


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if (seconds := float(text)) >= 0:
            return seconds
    raise argparse.ArgumentTypeError(f"give a number of seconds, 0 or more, not {text!r}")


def _check_picture_name(name: str, source: str) -> None:
    """Catch the likely slips before the search, which may be long."""
    if name in ("", "-") or os.path.isdir(name):
        raise BadInput(f"--svg takes the name of a file to write, not {name!r}")
    if not os.path.isdir(folder := os.path.dirname(name) or "."):
        raise BadInput(f"cannot write {name}: there is no folder {folder}")
    with suppress(OSError):
        if os.path.samefile(name, source):
            raise BadInput(f"--svg {name} would overwrite the input: name another file")
