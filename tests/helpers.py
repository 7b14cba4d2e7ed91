"""Making problems from source text, and running them on both engines."""

import itertools
import linecache
import subprocess
import sys
import textwrap
from pathlib import Path

from statesearch import CompileError, census, solve

CASES = Path(__file__).parents[1] / "benchmarks/cases"
_CELLS = itertools.count()


def define(source, **names):
    """Run source as a notebook would, and give its names."""
    source, filename = textwrap.dedent(source), f"<cell {next(_CELLS)}>"
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    names["__name__"] = "__main__"
    exec(compile(source, filename, "exec"), names)
    return names


def outcome(problem, engine, **options):
    """Everything that the engines must agree on. An exception counts as its class."""

    def attempt(call, summarise):
        try:
            return summarise(call(problem, engine=engine, **options))
        except CompileError:
            raise
        except Exception as error:
            return type(error)

    def of_result(result):
        fields = ("states", "actions") if result else ("reason", "lower_bound")
        return type(result), [getattr(result, name, None) for name in fields]

    return (
        attempt(census, lambda count: (count.sizes, count.farthest, count.complete)),
        attempt(solve, of_result),
    )


def run_python(source, *arguments, **options):
    """What a script prints in a new interpreter."""
    command = [sys.executable, "-c", textwrap.dedent(source), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
