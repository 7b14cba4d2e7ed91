"""Printing and logging cost nothing until they happen, and then happen just as in Python."""

import logging
import sys
import warnings

import pytest

from statesearch import CompileError, Disk, Problem, census, layers, solve
from statesearch._engines.auto import compilation, history

log = logging.getLogger("tests.output")
adapter = logging.LoggerAdapter(log)


def ring(size, loud):
    def moves(n):
        if n == loud:
            print("at", n, f"{n / 3:.1f}", file=sys.stdout)
        if n == -2:
            warnings.warn("never", stacklevel=1)
            sys.exit(3)
        yield 0, (n + 1) % size
        yield 1, n * 7 % size

    return Problem.from_functions(0, moves, lambda n: False)


def logged(n):
    log.debug("at %s", n, extra=None)
    adapter.info(f"at {n}")
    logging.getLogger("tests.output.inner").log(5, "at %d of %d", *(n, 9))
    if log.isEnabledFor(logging.DEBUG):
        log.warning("never")
    yield 0, (n + 1) % 9


def test_a_print_that_is_never_reached_costs_nothing(capsys):
    assert census(ring(1000, -1), engine="compiled").total == 1000
    assert not capsys.readouterr().out


def test_one_that_is_reached_is_refused_with_the_others_and_not_run(capsys):
    with pytest.raises(CompileError, match=r"(?s)2 things.*print\(\).*warn\(\)"):
        census(ring(1000, 500), engine="compiled")
    assert not capsys.readouterr().out


@pytest.mark.skipif(compilation._is_traced(), reason="A traced search stays in Python.")
@pytest.mark.parametrize("loud", [-1, 1, 299_999])
def test_the_plain_call_prints_just_what_python_does(loud, capsys):
    census(ring(10, -1), engine="compiled")
    history.history_of.cache_clear()
    count = census(ring(300_000, loud))
    assert (count.total, count.stats.engine) == (300_000, "compiled" if loud < 0 else "python")
    assert capsys.readouterr().out == (f"at {loud} {loud / 3:.1f}\n" if loud > 0 else "")


def test_an_overflow_does_not_have_python_print_early(capsys):
    def moves(n):
        if n * 2**2046 % 5 == 2:
            print(n)
        yield 0, n + 1

    with pytest.raises(CompileError, match="64 bits"):
        census(Problem.from_functions(3, moves, bool), engine="compiled")
    assert not capsys.readouterr().out


def test_sys_exit_is_pythons_own():
    problem = Problem.from_functions(0, lambda n: [(0, sys.exit(n) if n == 7 else n + 1)], bool)
    with pytest.raises(SystemExit, match="7"):
        census(problem, engine="compiled")


def test_a_log_call_compiles_to_nothing_only_while_it_is_turned_off(caplog):
    problem = Problem.from_functions(0, logged, lambda n: n == 8)
    for _ in range(2):
        assert solve(problem, engine="compiled").depth == 8
        turned_on = caplog.at_level(logging.INFO, "tests.output")
        with turned_on, pytest.raises(CompileError, match="log call that is turned on"):
            solve(problem, engine="compiled")
    assert not caplog.records


def test_a_logger_that_is_turned_on_between_layers_is_noticed(caplog):
    found = layers(Problem.from_functions(0, logged, bool), engine="compiled")
    next(found), next(found)
    with caplog.at_level(logging.DEBUG, "tests.output"), pytest.raises(Exception, match="changed"):
        next(found)


def test_the_root_logger_gets_its_first_handler_from_python(monkeypatch):
    def moves(n):
        logging.debug("at %d", n)
        yield 0, (n + 1) % 9

    problem = Problem.from_functions(0, moves, bool)
    assert census(problem, engine="compiled").total == 9
    monkeypatch.setattr(logging.root, "handlers", [])
    with pytest.raises(CompileError, match="log call"):
        census(problem, engine="compiled")


def test_disk_runs_methods_that_may_print_in_python(tmp_path, capsys):
    assert census(ring(50, 7), engine=Disk(tmp_path)).total == 50
    assert "at 7" in capsys.readouterr().out
