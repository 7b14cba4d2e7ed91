"""A search that stays in Python says why."""

import io
import sys

import pytest

from statesearch import Problem, census
from statesearch._engines.auto import compilation, history, notice, supervisor

pytestmark = pytest.mark.skipif(compilation._is_traced(), reason="That is the blocker then.")


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


class Counted(Problem):
    calls = 0

    def initial_state(self):
        return 0

    def successors(self, n):
        self.calls += 1  # A tab:	it is shown as text.
        yield "next", n + 1

    def is_goal(self, n):
        return False


def plain(n):
    yield from (("left", 2 * n + 1), ("right", 2 * n + 2))


@pytest.fixture(autouse=True)
def soon(monkeypatch):
    history.history_of.cache_clear()
    monkeypatch.setattr(notice, "_NOTICE_SECONDS", 0.05)


def until_blocked(problem, **options):
    """The stats of a search that goes on for a while after it has a blocker."""

    class Done(Exception):
        pass

    def progress(stats):
        seen.extend([stats] * bool(stats.blocker))
        if seen[1:]:
            raise Done

    seen = []
    with pytest.raises(Done):
        census(problem, progress=progress, timeout=60, **options)
    return seen[-1]


def test_the_blocker_has_the_line_and_what_to_write():
    for _ in range(2):
        stats = until_blocked(Counted())
        assert stats.engine == "python"
        assert stats.blocker.startswith(f'File "{__file__}", line 30, in successors')
        assert "pass progress" in stats.blocker


def test_there_is_none_without_a_try_or_after_a_move(monkeypatch):
    until_blocked(Counted())
    assert census(Counted(), max_states=9).stats.blocker is None
    assert census(Counted(), max_states=300_000, engine="python").stats.blocker is None
    monkeypatch.setattr(supervisor, "_SUPERVISION_SECONDS", 60)  # A busy machine must not decide.
    problem = Problem.from_functions(0, plain, bool)
    census(problem, max_states=9, engine="compiled")
    stats = census(problem, max_states=3_000_000).stats
    assert (stats.engine, stats.blocker) == ("compiled", None)


def test_a_reason_that_has_no_line_gets_that_of_the_moves(monkeypatch):
    def give_up(self):
        raise supervisor.CompileError(supervisor.SLOWER)

    monkeypatch.setattr(supervisor.Supervisor, "start", give_up)
    blocker = until_blocked(Problem.from_functions(0, plain, bool)).blocker
    assert blocker.startswith(f'File "{__file__}", line 37, in plain')
    assert "slower" in blocker


@pytest.mark.parametrize("kind", [Terminal, Notebook])
def test_the_notice_is_written_once(kind, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream := kind())
    for _ in range(2):
        until_blocked(Counted())
    assert stream.getvalue().count("Counted is searched in Python") == 1
    assert "A tab:\\tit" in stream.getvalue()


def test_a_file_gets_none_and_nor_does_the_python_engine(monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream := Terminal())
    census(Counted(), timeout=0.3, engine="python")
    monkeypatch.setattr(sys, "stderr", file := io.StringIO())
    until_blocked(Counted())
    assert stream.getvalue() == file.getvalue() == ""


def test_a_missing_extra_is_a_blocker(monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    monkeypatch.setattr(sys, "stderr", stream := Terminal())
    assert "statesearch[fast]" in until_blocked(Problem.from_functions(0, plain, bool)).blocker
    assert "statesearch[fast]" in stream.getvalue()


def test_the_bar_shows_the_engine_and_the_memory(capsys):
    census(Problem.from_functions(0, plain, bool), max_states=99, engine="python", progress=True)
    assert "python, " in (shown := capsys.readouterr().err)
    assert " MiB]" in shown


@pytest.mark.skipif(sys.version_info < (3, 12), reason="It has no sys.monitoring.")
def test_a_debugger_that_is_switched_off_traces_nothing():
    monitoring = sys.monitoring
    monitoring.use_tool_id(monitoring.DEBUGGER_ID, "a debugger")
    try:
        assert not compilation._is_traced()
        monitoring.set_events(monitoring.DEBUGGER_ID, monitoring.events.PY_START)
        assert compilation._is_traced()
    finally:
        monitoring.set_events(monitoring.DEBUGGER_ID, 0)
        monitoring.free_tool_id(monitoring.DEBUGGER_ID)


def test_a_reason_from_an_earlier_search_says_so(monkeypatch):
    refuse = compilation.Compilation.refuse
    monkeypatch.setattr(compilation.Compilation, "refuse", lambda x, y, _: refuse(x, y, 60))
    assert "earlier search" not in until_blocked(Counted()).blocker
    later = until_blocked(Counted()).blocker
    assert "self.calls += 1" in later
    assert "An earlier search" in later
