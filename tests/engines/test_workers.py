"""The pool of threads that the engines share."""

import gc
import os
import threading
import time

import pytest
from helpers import run_python

from statesearch._engines.workers import WorkerPool, borrow_pool, return_pool


def no_check():
    pass


@pytest.fixture
def pool():
    yield (made := WorkerPool(2))
    made.close()


def test_results_come_in_order_from_threads_that_work_together(pool):
    together = threading.Barrier(2, timeout=30)

    def square(n):
        together.wait()
        time.sleep(0.002 * (n % 2 == 0))
        return n * n

    assert list(pool.map(square, range(20), no_check)) == [n * n for n in range(20)]


def test_an_exception_reaches_the_caller_and_the_pool_goes_on(pool):
    with pytest.raises(ZeroDivisionError):
        list(pool.map(lambda n: 1 // n, [1, 0, 2], no_check))
    assert pool.submit(lambda: 7).result(no_check) == 7


def test_a_check_that_raises_interrupts_what_has_begun_and_cancels_the_rest(pool):
    stop, begun, ended = threading.Event(), [], []

    def work(n):
        begun.append(n)
        stop.wait(30)
        ended.append(n)

    def check():
        if len(begun) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(pool.map(work, range(100), check, stop.set))
    assert sorted(begun) == sorted(ended) == [0, 1]


def test_closing_or_dropping_it_ends_its_threads():
    closed, dropped = WorkerPool(1), WorkerPool(1)
    first, second = (x.submit(threading.current_thread).result(no_check) for x in (closed, dropped))
    closed.close()
    del dropped
    gc.collect()
    second.join(30)
    assert [first.is_alive(), second.is_alive()] == [False, False]


def test_where_no_thread_can_start_the_caller_works(pool, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't create new thread at interpreter shutdown")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert list(pool.map(lambda _: threading.get_ident(), "a", no_check)) == [threading.get_ident()]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_starts_threads_of_its_own():
    script = """
        import os
        from statesearch._engines.workers import WorkerPool
        pool = WorkerPool(2)
        list(pool.map(abs, range(9), int))
        if os.fork():
            os.wait()
        else:
            print(list(pool.map(abs, [-1, -2], int)))
        pool.close()
    """
    assert run_python(script) == "[1, 2]"


@pytest.mark.parametrize(
    "start", ["atexit.register(work)", "threading.Thread(target=late).start()"]
)
def test_it_works_after_the_main_thread_has_ended(start):
    script = f"""
        import atexit, threading
        from statesearch._engines.workers import WorkerPool
        def work():
            print(list(WorkerPool(2).map(abs, [-1, -2], int)))
        def late():
            threading.main_thread().join()
            work()
        {start}
    """
    assert run_python(script) == "[1, 2]"


def test_a_returned_pool_is_borrowed_again_with_its_thread():
    def thread_of(pool):
        return pool.submit(threading.get_ident).result(lambda: None)

    first, other = borrow_pool(1), borrow_pool(1)
    thread = thread_of(first)
    assert thread_of(other) != thread
    return_pool(first)
    return_pool(other)
    assert borrow_pool(1) is first
    assert thread_of(first) == thread
