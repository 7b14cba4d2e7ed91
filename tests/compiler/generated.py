"""Seeded random problems, as source, on which the compiled engine must agree with Python.

    python tests/compiler/generated.py FIRST LAST [--jobs N] [--refusals]

runs the seeds from FIRST to LAST, and prints each that differs with its source. With ``--show`` it
only prints their source. `generated_source` writes the problems.
"""

import argparse
import collections
import faulthandler
import json
import linecache
import os
import re
import subprocess
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from generated_source import VARIANTS, source_of_seed

from statesearch import CompileError, census, solve
from statesearch._compiler import Monitor

BATCH = 25 * VARIANTS
ONE_CALL = bool(os.environ.get("ONE_CALL"))
"""Each problem gets ``census`` or ``solve`` and not both, which halves the compiling."""
SECONDS_A_SEED = 120
"""After this long a seed counts as hung."""


def problem_of(seed):
    """Run the seed's source as a notebook would, so that the compiler can find it."""
    source, filename = source_of_seed(seed), f"<rules {seed // VARIANTS}>"
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    names = {"__name__": "__main__"}
    exec(compile(source, filename, "exec"), names)
    return names["problem"]


def summary(call, problem, **options):
    """All that the engines must agree on. An exception counts as its class.

    It is text, so that no problem's own ``__eq__`` decides, and ``True`` is not ``1``.
    """
    has_costs = call is solve and "step_cost" in vars(type(problem))
    limits = {"max_states": 500} | ({} if has_costs else {"max_depth": 12})
    try:
        result = call(problem, **limits, **options)
    except CompileError:
        raise
    except Exception as error:
        return f"raises {type(error).__name__}"
    if call is census:
        return repr((result.sizes, result.complete, result.farthest))
    fields = ("cost", "states", "actions") if result else ("reason", "lower_bound")
    return repr((type(result).__name__, *(getattr(result, name, None) for name in fields)))


def compare(seed):
    """One of "same", "refused" and "different", and the details."""
    # Both tiers of machine code are tried, and mostly the one that is quicker to make.
    with mock.patch.object(Monitor, "takes_draft", seed // VARIANTS % 4 > 0):
        return compare_engines(seed)


def compare_engines(seed):
    problem, refusal = problem_of(seed), None
    for call in [(census, solve)[seed // VARIANTS // 4 % 2]] if ONE_CALL else [census, solve]:
        python = summary(call, problem, engine="python")
        try:
            compiled = summary(call, problem, engine="compiled", threads=1 + seed % 2)
        except CompileError as error:
            if any(word in str(error) for word in ("disagree", "has a bug")):  # It was caught.
                return "different", f"{call.__name__}: {error}"
            refusal = str(error)
            continue
        if compiled != python:
            return "different", f"{call.__name__}:\n  python:   {python}\n  compiled: {compiled}"
    return ("same", "") if refusal is None else ("refused", refusal)


def work(seeds):
    """The child's side: a line for each seed, so that the parent can tell which one crashed."""
    faulthandler.enable()
    for seed in seeds:
        faulthandler.dump_traceback_later(SECONDS_A_SEED, exit=True)
        try:
            verdict = compare(seed)
        except Exception:
            verdict = "different", traceback.format_exc()
        print(json.dumps([seed, *verdict]), flush=True)


def run_batch(seeds):
    """``(seed, verdict, details)`` for a range of seeds, in as many processes as it takes."""
    results = []
    while left := seeds[len(results) :]:
        with tempfile.TemporaryDirectory() as cache:
            done = subprocess.run(
                [sys.executable, __file__, str(left[0]), str(left[-1]), "--here"],
                capture_output=True,
                text=True,
                env=os.environ | {"STATESEARCH_CACHE": cache},
            )
        results += map(json.loads, done.stdout.splitlines())
        if len(results) < len(seeds):
            details = f"The process ended with status {done.returncode}:\n{done.stderr[-3000:]}"
            results.append((seeds[len(results)], "different", details))
    return results


def reason_in(refusal):
    """A CompileError's message without its place or its numbers."""
    lines = (line for line in refusal.splitlines() if not line.startswith(("File ", " ")))
    return re.sub(r"\d+", "N", next(lines, refusal))


def run(seeds, jobs, list_refusals):
    totals, refusals = collections.Counter(), collections.defaultdict(list)
    batches = (seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH))
    with ThreadPoolExecutor(jobs) as pool:
        for results in pool.map(run_batch, batches):
            for seed, verdict, details in results:
                totals[verdict] += 1
                if verdict == "different":
                    print(f"=== Seed {seed} differs. {details}\n{source_of_seed(seed)}", flush=True)
                elif verdict == "refused":
                    refusals[reason_in(details)].append(seed)
            print(f"{totals.total()} of {len(seeds)}", end="\r", file=sys.stderr)
    if list_refusals:
        for reason, refused in sorted(refusals.items(), key=lambda each: -len(each[1])):
            print(f"{len(refused):5}, as seed {refused[0]}: {reason}")
    print(", ".join(f"{totals[name]} {name}" for name in ("same", "refused", "different")))
    return totals["different"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    parser.add_argument("--jobs", type=int, default=1, help="how many processes run at once")
    parser.add_argument("--refusals", action="store_true", help="count each reason for refusing")
    parser.add_argument("--show", action="store_true", help="print the source, and run nothing")
    parser.add_argument("--here", action="store_true", help="run in this process, printing JSON")
    options = parser.parse_args()
    seeds = range(options.first, options.last + 1)
    if options.show:
        print(*map(source_of_seed, seeds), sep="\n")
    elif options.here:
        work(seeds)
    else:
        sys.exit(bool(run(seeds, options.jobs, options.refusals)))


if __name__ == "__main__":
    main()
