"""Drafts, the better code that takes over from them, and what the disk cache may serve."""

import gc
import os
import threading

import pytest
from helpers import run_python

from statesearch._compiler import (
    CompilerBug,
    Fixed,
    Monitor,
    Struct,
    Words,
    builds,
    cache,
    compile_program,
    constants_of,
    jit,
    loader,
    prebuilt,
)
from statesearch._compiler.unit import Unit


def triangle(count: int) -> int:
    total = 0
    while count:
        total, count = total + count, count - 1
    return total


class Hurried(Monitor):
    takes_draft = True


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Says, of each file in an empty cache, whether it is a draft."""
    monkeypatch.setenv("STATESEARCH_CACHE", str(tmp_path))
    monkeypatch.setattr(builds, "_recent", {})
    return lambda: [each.is_draft for each in cache.load(cache.key_for([triangle], None))]


def test_better_code_takes_over_from_a_draft(saved):
    draft = compile_program([triangle], monitor=Hurried())
    function = draft.functions["triangle"]
    assert (function(100), saved()) == (5050, [True])
    draft.optimize()
    better = compile_program([triangle]).functions["triangle"]
    assert better.address != function.address
    assert (function(100), better(100), saved()) == (5050, 5050, [False])


def test_a_saved_draft_is_improved_without_translating_again(saved):
    class Untranslated(Monitor):
        def before_translating(self):
            pytest.fail("the cache missed")

    compile_program([triangle], monitor=Hurried())
    builds._recent.clear()
    assert compile_program([triangle], monitor=Untranslated()).functions["triangle"](4) == 10
    assert saved() == [False]


@pytest.mark.parametrize("is_like_the_builder", [True, False])
def test_prebuilt_code_needs_llvm_only_on_another_kind_of_machine(
    saved, is_like_the_builder, tmp_path_factory, monkeypatch
):
    monkeypatch.setattr(prebuilt, "FOLDER", tmp_path_factory.mktemp("kernels"))
    prebuilt.prebuild([triangle], prebuilt.FOLDER, with_code=True)
    monkeypatch.delattr("statesearch._compiler.translation.infer")
    if not is_like_the_builder:
        monkeypatch.setattr(loader, "_COMMON_FEATURES", "")
    assert compile_program([triangle]).functions["triangle"](4) == 10
    assert saved() == ([] if is_like_the_builder else [False])


def test_a_build_goes_on_if_llvm_cannot_start(tmp_path, monkeypatch):
    monkeypatch.setattr(prebuilt, "FOLDER", tmp_path)
    monkeypatch.setattr(jit.client, "_take_idle", lambda: None)
    monkeypatch.setattr(jit.client, "_interpreter", lambda: str(tmp_path / "absent"))
    prebuilt.prebuild([triangle], tmp_path, with_code=True)
    assert prebuilt.load_prebuilt([triangle]).code == b""


@pytest.mark.parametrize("collects", [True, False])
def test_the_collector_is_left_as_it_was(saved, collects):
    try:
        (gc.enable if collects else gc.disable)()
        assert compile_program([triangle], monitor=Hurried()).functions["triangle"](4) == 10
        assert gc.isenabled() == collects
    finally:
        gc.enable()


def test_an_internal_error_is_told_from_a_refusal(saved, compiler_bugs, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Unit, "linked", lambda unit, is_draft: "no text of LLVM's")
        with pytest.raises(CompilerBug, match="LLVM failed"):
            compile_program([triangle])
    assert isinstance(compiler_bugs.pop(), ValueError)
    assert compile_program([triangle]).functions["triangle"](4) == 10


CHANGING = """
import abc, dataclasses, sys
from statesearch import Problem, census

IS_SECOND = sys.argv[1] == "second"

class Marked(frozenset):
    pass

@dataclasses.dataclass(frozen=True)
class Pair:
    a: int = dataclasses.field(default=0, kw_only=IS_SECOND)
    b: int = 0

class Kind(abc.ABC):
    pass

class Thing:
    pass

MARKED, THING = Marked(), Thing()
MARKED.is_on = IS_SECOND
if IS_SECOND:
    Kind.register(Thing)

for moves in (
    lambda n: [(0, 1 + MARKED.is_on)],
    lambda n: [(0, 1 + Pair(1).b)],
    lambda n: [(0, 1 + isinstance(THING, Kind))],
):
    print(*census(Problem.from_functions(0, moves, bool), engine="compiled").farthest)
"""


def test_a_change_between_processes_that_is_not_in_the_code(tmp_path):
    env = os.environ | {"STATESEARCH_CACHE": str(tmp_path)}
    assert run_python(CHANGING, "first", env=env).split() == ["1"] * 3
    assert run_python(CHANGING, "second", env=env).split() == ["2"] * 3


class Terms(Struct):
    count: Fixed[int]
    words: Fixed[Words]
    extra: int


def total(terms: Terms) -> int:
    return sum(terms.words[place] for place in range(terms.count)) + terms.extra


def test_specialized_code_takes_some_fields_for_constants_and_is_saved(saved, monkeypatch):
    def specialized(*, may_make):
        functions = compile_program([total]).specialized(["total"], constants, may_make=may_make)
        return functions and functions["total"]

    constants = constants_of(terms := Terms(count=3, words=Words.of([1, -2, 40])))
    assert constants == {"Terms.count": 3, "Terms.words": (1, -2, 40)}
    assert constants_of(terms, Terms(count=3)) == {"Terms.count": 3}
    assert specialized(may_make=False) is None
    specialized(may_make=True)
    for thread in threading.enumerate():
        if thread.name == "statesearch-llvm":
            thread.join()
    assert specialized(may_make=False)(Terms(extra=100)) == 139
    builds._recent.clear()
    monkeypatch.delattr(jit, "object_code")
    assert specialized(may_make=False)(Terms(extra=1)) == 40
