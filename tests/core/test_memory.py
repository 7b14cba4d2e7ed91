"""Memory and cores: with fakes for containers and other systems, and psutil only when needed."""

import gc
import os
import sys
from types import SimpleNamespace

import psutil
import pytest
from helpers import run_python

from statesearch._core import cgroups, memory, request, thread_count

MIB = 2**20
MARGIN = 48
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="is about Linux")


@pytest.fixture
def write_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(cgroups, "_CGROUPS", tmp_path)
    monkeypatch.setattr(cgroups, "_groups", cgroups._groups.__wrapped__)

    def write(files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(f"{text}\n")

    return write


@pytest.fixture
def spare(write_groups, monkeypatch):
    """The spare MiB on a machine with 900 of 960 available, and these control groups."""
    machine = SimpleNamespace(available=900 * MIB, total=960 * MIB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)

    def measure(files):
        write_groups(files)
        return memory.spare_memory() / MIB

    return measure


def stat(**rows):
    return "\n".join(f"{name} {size * MIB}" for name, size in rows.items())


def version_2(limit):
    return {
        "cgroup": "0::/box/job",
        "box/job/memory.max": "max",
        "box/job/memory.current": 10 * MIB,
        "box/memory.max": limit,
        "box/memory.current": 490 * MIB,
        "box/memory.stat": stat(anon=90, file=400, shmem=70, active_file=300, inactive_file=30),
    }


def version_1(limit):
    """The container's own group is mounted as the root, so its name leads nowhere."""
    totals = stat(total_cache=400, total_shmem=70, total_active_file=300, total_inactive_file=30)
    return {
        "cgroup": "5:cpu,cpuacct:/other\n4:memory:/docker/box\n0::/",
        "memory/memory.limit_in_bytes": limit,
        "memory/memory.usage_in_bytes": 490 * MIB,
        "memory/memory.stat": f"{stat(active_file=1, inactive_file=2)}\n{totals}",
    }


@linux_only
@pytest.mark.parametrize("container", [version_1, version_2])
def test_a_containers_page_cache_is_spare_and_its_tmpfs_is_not(spare, container):
    assert spare(container(500 * MIB)) == 500 - (90 + 70) - MARGIN


@pytest.mark.parametrize(
    "files", [{}, version_1(2**63 - 4096), version_2("max"), version_2(4000 * MIB)]
)
def test_the_machine_counts_where_no_container_is_smaller(spare, files):
    assert spare(files) == 900 - MARGIN


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_other_systems_give_present_use_and_what_is_available(spare, monkeypatch, platform):
    sizes = iter([700, 200])
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(rss=next(sizes)))
    monkeypatch.setattr(memory, "sys", SimpleNamespace(platform=platform))
    assert (memory.resident_memory(), memory.resident_memory()) == (700, 200)
    assert spare(version_2(500 * MIB)) == 900 - MARGIN


def quota_1(quota):
    files = {"cpu/cpu.cfs_quota_us": quota, "cpu/cpu.cfs_period_us": 50_000}
    return {"cgroup": "6:cpuset:/\n5:cpu,cpuacct:/docker/box\n0::/", **files}


def quota_2(outer, inner):
    files = {"box/cpu.max": f"{outer} 100000", "box/job/cpu.max": f"{inner} 100000"}
    return {"cgroup": "0::/box/job", **files}


@pytest.mark.parametrize(
    ("files", "chosen", "threads"),
    [
        ({}, "", 8),
        (quota_1(-1), "", 8),
        (quota_1(150_000), "", 3),
        (quota_2("max", "max"), "", 8),
        (quota_2(150_000, "max"), "", 2),
        (quota_2(400_000, 10_000), "", 1),
        (quota_2(6_400_000, "max"), "", 8),
        (quota_2(200_000, "max"), "12", 12),
        *((quota_2(200_000, "max"), chosen, 2) for chosen in ("default", "0", "-1")),
    ],
)
def test_the_default_threads_on_eight_cores(write_groups, monkeypatch, files, chosen, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(request, "cpu_quota", cgroups.cpu_quota.__wrapped__)
    monkeypatch.setenv("PYTHON_CPU_COUNT", chosen)
    write_groups(files)
    assert (thread_count(), thread_count(5)) == (threads, 5)


def test_the_interpreters_cpu_count_option_overrides_the_variable(monkeypatch):
    monkeypatch.setenv("PYTHON_CPU_COUNT", "3")
    monkeypatch.setitem(sys._xoptions, "cpu_count", "7")
    assert thread_count() == 7


@linux_only
def test_a_forked_child_reads_its_own_present_use():
    script = """
        import os
        from statesearch._core import resident_memory
        before = resident_memory()
        if os.fork() == 0:
            block = b"x" * 2**26
            print(round((resident_memory() - before) / 2**26))
            del block
            print(round((resident_memory() - before) / 2**26))
        else:
            os.wait()
    """
    assert run_python(script).split() == ["1", "0"]


def test_a_small_search_does_not_pay_for_psutil():
    script = """
        import sys
        from statesearch import Problem, solve
        from statesearch._core import limits

        limits.perf_counter = lambda: now
        now = 0.0

        def moves(n):
            global now
            now += 0.001
            yield "on", n + 1

        def walk(length, **options):
            problem = Problem.from_functions(0, moves, lambda n: n == length)
            print(solve(problem, engine="python", **options).depth, "psutil" in sys.modules)

        walk(20, timeout=0.03)
        walk(20, max_memory=2**19)  # The import takes more than that.
    """
    assert run_python(script).splitlines() == ["20 False", "20 True"]


def test_collection_resumes_if_one_pause_ends_just_as_another_begins(monkeypatch):
    other = memory.without_collection()
    other.__enter__()

    def is_enabled():
        other.__exit__(None, None, None)
        return False

    try:
        with monkeypatch.context() as patch:
            patch.setattr(gc, "isenabled", is_enabled)
            with memory.without_collection():
                pass
        assert gc.isenabled()
    finally:
        gc.enable()


FORKING = """
import gc, os, threading, warnings
from statesearch._core import without_collection

def collects_in_a_child():
    if (child := os.fork()) == 0:
        os._exit(gc.isenabled())
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

def pause():
    with without_collection(), without_collection():
        meeting.wait()
        meeting.wait()

warnings.simplefilter("ignore", DeprecationWarning)
meeting = threading.Barrier(2)
(thread := threading.Thread(target=pause)).start()
meeting.wait()
during = collects_in_a_child()
meeting.wait()
thread.join()
gc.disable()
assert (during, collects_in_a_child()) == (1, 0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_during_another_threads_pause_collects():
    run_python(FORKING)
