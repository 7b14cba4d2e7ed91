"""Tuples that are changed by way of a list, which compiled code does in one pass where it can."""

from itertools import islice

import pytest

from statesearch import Problem, layers
from statesearch._compiler import format_ir


def swapped(items, i, j):
    after = list(items)
    after[i], after[j] = after[j], after[i]
    return tuple(after)


def counted(items, i, j):
    after = list(items)
    after[i] += 1
    after[j] = (after[j] + after[-1]) % 3
    after[i] %= 3
    return tuple(after)


def used_again(items, i, j):
    after = list(items)
    after[i] = 1
    first = tuple(after)
    after[j] = 2
    return first[:3] + tuple(after)[3:]


def aliased(items, i, j):
    after = list(items)
    both = after, after
    both[0][j] = 0
    after[i] = 2
    return tuple(after)


def copied_from_a_list(items, i, j):
    before = list(items)
    sliced, whole = before[:], list(before)
    before[i] = 2
    sliced[j] = whole[j] = 1
    return tuple(sliced)[:3] + tuple(whole)[3:]


def changes(state):
    for i, j in (0, -1), (state.index(max(state)), 2), (-3, 5), (4, 4):
        yield 0, swapped(state, i, j)
        yield 1, counted(state, i, j)
        yield 2, used_again(state, i, j)
        yield 3, aliased(state, i, j)
        yield 4, copied_from_a_list(state, i, j)


def first_layers(size, engine):
    problem = Problem.from_functions(
        tuple(n * n % 3 for n in range(size)), changes, lambda _: False
    )
    return [list(layer) for layer in islice(layers(problem, engine=engine), 3)]


@pytest.mark.parametrize("size", [17, 20, 32, 33, 70])
def test_the_engines_agree(size):
    assert first_layers(size, "compiled") == first_layers(size, "python")


def test_an_index_out_of_range_is_still_an_error():
    with pytest.raises(IndexError):
        first_layers(5, "compiled")


def entry(n: int) -> int:
    items = tuple(range(n))
    return swapped(items, 1, n)[0] + counted(items, n, 1)[0] + used_again(items, n, 1)[0]


def test_only_a_list_that_is_needed_is_made():
    printed = format_ir([entry])
    made = {name for name in ("swapped", "counted", "used_again") if "new_list" in printed[name]}
    assert made == {"used_again"}


def put(items, i, j, item):
    return items[:i] + (item,) + items[j:]  # noqa: RUF005


def splices(state):
    for i, j in (0, 1), (3, 4), (len(state) - 1, len(state)), (-2, -1), (2, 2), (1, 4), (99, 100):
        yield 0, put(state, i, j, 7)
    yield 1, state[:2] + (8,) + state[3:5] + (9,) + state[6:]  # noqa: RUF005


@pytest.mark.parametrize("size", [17, 20, 33])
def test_an_item_between_two_slices(size):
    problem = Problem.from_functions(tuple(range(size)), splices, lambda _: False)
    ours, pythons = (
        [list(layer) for layer in islice(layers(problem, engine=engine), 3)]
        for engine in ("compiled", "python")
    )
    assert ours == pythons


def putting(n: int) -> int:
    return put(tuple(range(n)), n, n + 1, 3)[0]


def test_two_slices_and_an_item_are_joined_at_once():
    assert "concatenation" not in format_ir([putting])["put"]
