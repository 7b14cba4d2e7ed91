"""Methods that look meant as hooks, but that no search would call."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterator
from difflib import get_close_matches
from types import CodeType

from statesearch._core import HOOKS, Problem

# Lets through a letter wrong in eight, but not "renderer" for "render".
_LIKENESS = 0.86
_COSTS = "movecost", "actioncost", "pathcost", "edgecost"
"""What other libraries and textbooks call ``step_cost``."""


def missed_hooks(problem: object) -> Iterator[str]:
    """What to say of each method that is a misspelt hook, or a hook on a plain object."""
    owner, is_plain = type(problem).__name__, not isinstance(problem, Problem)
    subclass = f" Hooks need a subclass of Problem: write class {owner}(Problem)." * is_plain
    for name in dir(problem):
        if name.startswith("_") or not (hook := _hook_like(name)):
            continue
        if name == hook:
            if is_plain and _is_method(problem, name):
                yield f"{owner} has {name}(), which searches ignore on a plain object.{subclass}"
        elif _is_method(problem, name) and not _is_helper(problem, name, hook):
            yield (
                f"{owner} has {name}(), which no search calls. If it is meant as the hook, name it "
                f"{hook}. If not, start its name with an underscore.{subclass}"
            )


def _hook_like(name: str) -> str | None:
    """The hook that has this name or nearly, whatever the case and the underscores."""
    hooks = {hook.replace("_", ""): hook for hook in HOOKS}
    hooks |= dict.fromkeys(_COSTS, "step_cost")
    letters = name.lower().replace("_", "").removeprefix("get")
    shuffled = [each for each in hooks if sorted(each) == sorted(letters)]
    close = shuffled or get_close_matches(letters, hooks, 1, _LIKENESS)
    return hooks[close[0]] if close else None


def _is_method(problem: object, name: str) -> bool:
    member = inspect.getattr_static(problem, name, None)
    is_computed = isinstance(member, property | functools.cached_property)
    return not is_computed and callable(getattr(problem, name, None))


def _is_helper(problem: object, name: str, hook: str) -> bool:
    """Whether the real hook stands beside the method or overrides it, or another method uses it."""
    classes = [cls for cls in type(problem).__mro__ if cls is not Problem]
    spaces = [*map(vars, classes)]
    for space in [getattr(problem, "__dict__", {}), *spaces]:
        if hook in space:
            return True
        if name in space:
            break
    others = (member for space in spaces for other, member in space.items() if other != name)
    return any(_mentions(_code_of(member), name) for member in others)


def _code_of(member: object) -> object:
    if isinstance(member, property):
        member = member.fget
    elif isinstance(member, functools.cached_property):
        member = member.func
    elif isinstance(member, classmethod):
        member = member.__func__
    return getattr(inspect.unwrap(member), "__code__", None) if callable(member) else None


def _mentions(code: object, name: str) -> bool:
    return isinstance(code, CodeType) and (
        name in code.co_names or any(_mentions(inner, name) for inner in code.co_consts)
    )
