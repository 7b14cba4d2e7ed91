"""Whole NumPy arrays, as locals and as states, give NumPy's answer or a fault."""

import ast
import copy
import functools
import random
import textwrap
import warnings

import numpy as np
import pytest
from compiler.test_numbers import evaluate
from helpers import define

from statesearch import CompileError, Disk, Problem, census, layers, solve
from statesearch._compiler import FIRST_FAULT, Context, Words, compile_program
from statesearch._state import flatten, grown

COUNT = 40
_rng = np.random.default_rng(0)
COLUMNS = {
    "i": list(_rng.integers(-3, 4, (COUNT, 3, 4))),
    "u": [x.T[::-1] for x in _rng.integers(0, 9, (COUNT, 4, 3)).astype(np.uint8)],
    "m": list(_rng.random((COUNT, 3, 4)) < 0.3),
    "h": list(_rng.integers(-8, 9, (COUNT, 4)) / 4 * _rng.choice([1, -1], (COUNT, 4))),
    "x": list(_rng.normal(size=(COUNT, 4))),
    "n": [place % 9 - 4 for place in range(COUNT)],
}


def seen(value):
    """All that can be told of an array or a number, as compiled code and Python both give it."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes(), classes(value.flatten()[0]) if value.size else -1
    return np.array([value]).tobytes(), classes(value)


def classes(x):
    small = isinstance(x, np.uint8) + 2 * isinstance(x, np.bool_) + 4 * isinstance(x, np.uint64)
    return small + 8 * isinstance(x, np.int64) + 16 * isinstance(x, np.float64)


def compare(body):
    """Check each case, and give the share of those that NumPy answers which have no fault."""
    used = "".join(f"    {name} = {name}_all[place]\n" for name in COLUMNS)
    tree = ast.parse(body if "return" in body else f"return {body}")
    for each in ast.walk(tree):
        if isinstance(each, ast.Return):
            values = each.value.elts if isinstance(each.value, ast.Tuple) else [each.value]
            each.value = ast.Tuple([ast.Call(ast.Name("seen"), [value], []) for value in values])
    source = f"def f(place):\n{used}" + textwrap.indent(ast.unparse(tree), "    ")
    columns = {f"{name}_all": column for name, column in COLUMNS.items()}
    function = define(source, np=np, copy=copy, seen=seen, **columns)["f"]
    program = compile_program([evaluate], function)
    [empty], arena, answered = program.shapes.values(), Words.of((), 2**15), []
    for place in range(COUNT):
        try:
            with warnings.catch_warnings(action="error"):
                expected = function(place)
        except (ArithmeticError, ValueError, IndexError, RuntimeWarning) as error:
            expected = error
        end, shape = (arena + 2**15).address, grown(empty, [expected])
        context = Context(
            inputs=program.inputs, cancel=Words.of([0]), arena=arena.address, arena_end=end
        )
        row = Words.of((), shape.width + 8)
        status = program.functions["evaluate"](context, place, row, Words.of(shape.sizes))
        reason = program.fault(status).reason if status <= FIRST_FAULT else None
        if isinstance(expected, Exception):
            assert reason, place
            assert reason.raises in (None, type(expected)), place
            continue
        answered.append(reason is None)
        if reason:
            assert reason.raises is None, place
        else:
            assert status == 1, place
            assert row.read(shape.width) == flatten(expected, shape, program.symbols), place
    return sum(answered) / len(answered)


@pytest.mark.parametrize(
    "body",
    [
        "i + u, u * 2, 3 - i, i // 2, i % 3, -i, u ^ u[0], ~m, m & (i > 0)",
        "i / 3, x * i[:, :1], 0.5 - u, x**2, abs(x), x // 0.3, x + (1, 2, 3, 4)",
        "i == u, x < 0, [0, 1, 2, n] != i, u >= n, np.array_equal(i[0], i[n % 2])",
        "i[:, n], u[n:, ::-2], i.copy()[n, 1:], (x + 1)[n], i.T, i.copy()[:, 1][::-1]",
        "np.array([n, 0.5]), np.array([(n, 1), (2, 3)]), np.array([i[0], i[1]]), np.array([n > 0])",
        "np.array(range(n + 5), dtype=np.uint8), x.astype(int), i.astype(bool), np.array(u, float)",
        "np.zeros((2, n + 3)), np.ones(2, 'uint8'), np.full(3, n), np.zeros_like(m)",
        "np.arange(n), np.arange(5, n, -2), np.arange(0, 1.1, (n + 5) / 10)",
        "m[0].any(), np.all(u), u.sum(), m.sum(), h.sum(), h[:1].sum(), np.count_nonzero(i)",
        "i.min(), x.max(), np.argmin(u), m.argmax(), np.linalg.norm(h), np.linalg.norm(i)",
        "np.where(i == n)[0], m.nonzero()[1], np.argwhere(m)",
        "np.sqrt(u.astype(int)), np.sqrt(n + 3), np.abs(n)",
        "a, b = (i + 1).tolist()[1][:2]\nc, d = (x + 1)[1:3]\nreturn a, b, c, d, sum(i * 2)",
        "i.sum(axis=0), m.any(n % 2), np.max(u, axis=-1), i.argmin(1), (h * i).sum(axis=1)",
        "i.reshape(2, -1), u.reshape((12,)), (x + 1)[::-1].reshape(2, 2), i[m], x[x > 0]",
        "a = i.flatten()\nnp.asarray(a).reshape(4, 3)[1] = n\na[a < 0] = 9\nreturn a",
        "a = i.copy()\nb = a[1]\nb[n] = 7\na[:, 0] += 2\nb *= 2\nreturn a, b",
        "a = x.copy()\nb, c = a, copy.copy(a)\na[1:] = a[:-1]\nb -= a[::-1]\nreturn a, c",
        "a = copy.deepcopy(i)\na[0], a[1] = a[1], a[0]\na[2, 1:] = 2.7\na.T[0] = 1, 2, n\nreturn a",
        "np.subtract((n, 1), (2, 3)), np.multiply(n, x), np.isfinite(x), np.isinf(x[0]), x.ravel()",
        "x[np.array([n % 4, 0])], i.copy()[u[0] % 3], np.shape(i)[1]",
        "a = np.array([x, h])\nb = a.ravel()\nb[5] = n\nreturn a, a.reshape(4, -1)",
        "a, t = i[0].copy(), 0\nfor v in a:\n    a[-1] += 1\n    t += int(v)\nreturn t",
    ],
)
def test_numpys_answer(body):
    assert compare(body) == 1


@pytest.mark.parametrize(
    "body",
    [
        "np.cos(n), np.sin(x), np.arctan2(x[0], n + 0.5), np.hypot(*x[:2]), np.deg2rad(n * 30.0)",
        "x.sum(), np.linalg.norm(x), np.linalg.norm(x - h, ord=1), x.mean(), np.dot(x, h), x**3",
        "i @ x",
        "np.array([[n, 0.5], [1, 2]]) @ (x[0], 1), x[::-1].sum()",
        "np.where(m, 1, 2), np.clip(i, -1, n + 5), np.minimum(n, 2), np.sign(n), np.round(x, 1)",
        "np.roll(u, n, axis=1), np.sort(x), np.concatenate((i[0], i[1])), np.vstack([x, h])",
        "np.rot90(i, n), np.flip(u), np.fliplr(i + 1), np.diag(i), i.swapaxes(0, 1), i.item(1, 2)",
        "a = i.copy()\nb = np.rot90(a)\nb[0, 0] = 9\na[2] = n\nreturn a, b",
        "a = i[:, :3].copy()\na[:] = np.rot90(a, -1)\nreturn a, np.logical_and(a > 0, n > 0)",
        "r, c = np.unravel_index(i.argmax(), i.shape)\nreturn r, c, np.allclose(x, h)",
    ],
)
def test_numpy_itself_answers_the_rest(body):
    assert compare(body) == 1


@pytest.mark.parametrize(
    "body",
    [
        *("u[0, :1] - 3", "i[0] // n", "u[:0] + 100 * n", "i[:, : n + 4] + x"),
        *(
            "np.array([[1, 2], [3] * n])",
            "np.array([(1, 0.5)[n % 2]])",
            "h.max()",
            "i.sum(n)",
            "i.reshape(n, -1)",
        ),
        *("(i * x).T.sum(axis=0)", "(i / 3)[::-1].sum()", "(i.T / 3 * x[0]).sum()"),
        *("np.log(x[0])", "np.dot(x[: n + 4], h)", "np.squeeze(i[: n + 4])", "np.mean(x[:n])"),
        "a = m[0].copy()\na[a[::-1] if n else m[1]] = False\nreturn a",
        "try:\n    return np.array([n * 99], np.uint8)[n]\nexcept IndexError:\n    return u[0, 0]",
    ],
)
def test_numpys_answer_or_a_fault(body):
    assert compare(body) > 0


@pytest.mark.parametrize(
    "body",
    [
        *("1 if i + 1 else 0", "i.copy()[True]", "np.empty_like(i)", "np.ravel(i.copy())"),
        *("np.add(i, 1, i.copy())", "np.fill_diagonal(i.copy(), 1)", "np.sin(u)", "x.sort()"),
        *("np.array({n, 1})", "np.array(list({n, 1}))", "np.zeros(2, np.float32)", "m - m"),
        *("x in [x + 1]", "copy.deepcopy([x + 1])[0]"),
        "i.copy().reshape(12)",
        "i.reshape(12)[0] = 1\nreturn i",
        "i += 1\nreturn i",
        "np.flip(i)[0] = 1\nreturn i",
        "np.diag(i.copy())[0] = 1\nreturn i",
        "i[:, 0][0] = 1\nreturn i",
        "a = i.copy()\na /= 2\nreturn a",
        "a = [1]\na += x + 1\nreturn len(a)",
        "a = np.zeros(2)\nfor k in {n, 1}:\n    a[0] = k\nreturn a",
    ],
)
def test_what_could_differ_is_refused(body):
    with pytest.raises(CompileError):
        compare(body)


def slides(board):
    [(r, c)] = np.argwhere(board == 0)
    for to in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
        if 0 <= to[0] < board.shape[0] and 0 <= to[1] < board.shape[1]:
            child = board.copy()
            child[r, c], child[to] = child[to], child[r, c]
            yield to, child


def tiles(dtype, moves=slides):
    goal = np.arange(6).reshape(2, 3).astype(dtype)
    start = np.asfortranarray(goal[::-1, ::-1])
    return Problem.from_functions(
        start, moves, lambda x: (x == goal).all(), state_key=lambda x: x.tobytes()
    )


def exactly(states):
    return sorted((x.dtype.name, x.shape, x.tobytes()) for x in states)


@pytest.mark.parametrize("dtype", [np.int8, np.float64])
def test_arrays_come_back_from_states_as_they_were(dtype):
    ours, pythons = (
        [exactly(layer) for layer in layers(tiles(dtype), engine=engine)]
        for engine in ("compiled", "python")
    )
    assert ours == pythons
    assert sum(map(len, ours)) == 360


def test_an_array_in_a_state_may_grow_or_be_missing():
    def moves(state):
        if state is None:
            yield 0, np.array([True])
        elif len(state) < 5:
            yield 0, np.array([*state, False])
            yield 1, ~state

    problem = Problem.from_functions(
        None, moves, lambda _: False, state_key=lambda x: b"" if x is None else x.tobytes()
    )
    assert census(problem, engine="compiled").sizes == census(problem, engine="python").sizes


def changes_its_state(board):
    board[0, 0] = 1
    yield 0, board


def changes_its_child(board):
    child = board.copy()
    yield 0, child
    child[0, 0] = 1


def changes_dtype(board):
    yield 0, board.astype(np.int16)


@functools.cache
def blank():
    return np.zeros((2, 3), np.int8)


def changes_a_cached_array(board):
    blank()[0, 0] += 1
    yield 0, blank()


@pytest.mark.parametrize(
    "moves", [changes_its_state, changes_its_child, changes_dtype, changes_a_cached_array]
)
def test_what_rows_cannot_follow_is_refused(moves):
    with pytest.raises(CompileError):
        solve(tiles(np.int8, moves), engine="compiled")


def test_cached_code_tells_numpys_functions_apart():
    def problem(function):
        return Problem.from_functions(
            1, lambda n: [(0, int(function([n, 2])))] if n < 9 else [], lambda _: False
        )

    assert [census(problem(f), engine="compiled").total for f in (np.sum, np.max)] == [5, 2]


def drift():
    steps = np.array([[0.5, -0.0], [-0.25, 0.5]])
    return Problem.from_functions(
        tuple(np.zeros(2)),
        lambda at: [(0, tuple(at + step)) for step in steps if max(at) < 2],
        lambda _: False,
    )


def test_float64_keeps_its_class_in_a_state():
    ours, pythons = (
        [sorted(map(repr, layer)) for layer in layers(drift(), engine=engine)]
        for engine in ("compiled", "python")
    )
    assert ours == pythons


def test_a_disk_leaves_float64_to_python(tmp_path):
    assert census(drift(), engine=Disk(tmp_path)).sizes == census(drift(), engine="python").sizes
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b'"kind":"text"' in stored
    assert b'"kind":"packed"' not in stored


def test_a_key_may_spell_short_floats():
    rng = random.Random(0)
    numbers = [0.0, -0.0, 1e-4, *(rng.randint(-(10**8), 10**8) / 10 ** (n % 9) for n in range(99))]

    def problem(numbers):
        texts = list(map(str, numbers))
        return Problem.from_functions(
            0,
            lambda n: [(0, n + 1)] if str(numbers[n]) == texts[n] else [],
            lambda n: n == len(numbers) - 1,
            state_key=lambda n: f"{numbers[n]}",
        )

    assert solve(problem(np.array(numbers)), engine="compiled").depth == len(numbers) - 1
    for number in 0.1 + 0.2, 1e-5, 1e16:  # Python spells these.
        assert solve(problem([number, 1.0]), engine="compiled").depth == 1
