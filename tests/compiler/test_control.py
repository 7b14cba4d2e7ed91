"""``try``, ``match``, ``import`` and recursion agree with Python, and blockers are all listed."""

import re
import textwrap

import pytest
from helpers import define

from statesearch import CompileError, solve
from statesearch._compiler import (
    FIRST_FAULT,
    Context,
    RowType,
    Words,
    compile_program,
    format_ir,
    write_row,
)
from statesearch._state import flatten, grown

ANSWER = RowType("answer", is_compared=False)
ARENA_WORDS = 2**18
HEADER = """
import contextlib, dataclasses, enum
from typing import NamedTuple
import numpy as np

T, D, ARRAY = [5, 6, 7], {0: 1, 1: 0, 2: 5}, np.array([0, 1, 2])

class Blocked(Exception): pass
class Wall(Blocked, KeyError): pass
class Lost(Exception):
    def __init__(self, at):
        super().__init__(f"lost at {at}")
        self.item = T[at]

class Point(NamedTuple):
    x: int
    y: int

@dataclasses.dataclass(frozen=True)
class Push:
    box: int
    far: bool = False

def risky(n):
    if n == 1:
        raise Blocked(f"at {n}")
    if n == 2:
        raise Wall
    assert n != -1, "minus one"
    return T[n] + D[n % 4]
"""


def evaluate(function: object, context: Context, n: int, row: Words, sizes: Words) -> int:
    return write_row(ANSWER, row, sizes, function(n))


def function_of(body):
    return define(f"{HEADER}\ndef f(n):\n{textwrap.indent(textwrap.dedent(body), '    ')}")["f"]


def compare(body, numbers=range(-4, 5)):
    """What compiled code cannot take, for each number for which only it gives no answer."""
    function, faults = function_of(body), {}
    program = compile_program([evaluate], function)
    arena = Words.of((), ARENA_WORDS)
    end = (arena + ARENA_WORDS).address
    context = Context(
        inputs=program.inputs, cancel=Words.of([0]), arena=arena.address, arena_end=end
    )
    for n in numbers:
        try:
            expected = [function(n)]
        except Exception:
            expected = []
        shape = grown(program.shapes[ANSWER], expected)
        row = Words.of((), shape.width + 8)
        status = program.functions["evaluate"](context, n, row, Words.of(shape.sizes))
        if not expected:
            assert status <= FIRST_FAULT, n
        elif status <= FIRST_FAULT:
            faults[n] = program.fault(status).reason.what
        else:
            assert status == 1, n
            assert row.read(shape.width) == flatten(expected[0], shape, program.symbols), n
    return faults


AGREE = {
    "classes, bases and tuples": """
        try:
            x = risky(n)
        except Wall:
            x = -1
        except (Blocked, AssertionError) as error:
            x = -2
        except LookupError:
            x = -3
        else:
            x += T[n + 3]
        return x
    """,
    "variables are as they were at the fault": """
        a, b, seen = 0, None, []
        for i in n, n + 1:
            try:
                a += 1
                seen.append(T[i])
                a, b = a * 10, (a, i)
                c = D[i]
                a += c
            except:
                seen.append(a)
        return a, b, tuple(seen), c
    """,
    "finally on every way out": """
        log = []
        def run():
            for i in range(4):
                try:
                    try:
                        if i == n:
                            continue
                        if i == -n:
                            break
                        if i + n == 5:
                            return len(log)
                        log.append(T[i])
                    finally:
                        log.append(100 + i)
                        for _ in range(3):
                            break
                finally:
                    log.append(200)
                    if n == 1 and i == 3:
                        return -7
        try:
            result = run()
        except IndexError:
            result = -1
        return result, tuple(log)
    """,
    "raising again, and raising in a handler": """
        def inner():
            try:
                return risky(n)
            except Wall as error:
                try:
                    T[9]
                except IndexError:
                    pass
                raise error
            except Blocked:
                raise
            except IndexError as error:
                raise ValueError("no", D[n - 2]) from error
        try:
            return inner()
        except Wall:
            return -1
        except Blocked:
            return -2
        except KeyError:
            return -3
        except ValueError:
            return -4
    """,
    "the name after as is unbound afterwards": """
        error = 3
        try:
            T[n]
        except IndexError as error:
            pass
        try:
            return error + 1
        except NameError:
            return -1
    """,
    "an exception's own __init__ runs": """
        try:
            raise Lost(n)
        except Lost:
            return 1
        except IndexError:
            return 2
    """,
    "generators": """
        def safe():
            for i in range(n, n + 3):
                try:
                    yield risky(i)
                    yield T[i + 1]
                except (Blocked, IndexError):
                    yield -1
        total = count = 0
        try:
            for x in safe():
                count += 1
                total = total * 3 + x
        except Exception:
            total = -total
        def guarded():
            try:
                yield n
            except IndexError:
                yield -1
            finally:
                pass
        try:
            for x in guarded():
                total += T[x]
        except IndexError:
            total += 1000
        try:
            first = next(x for x in T if x > n + 4)
        except StopIteration:
            first = None
        return total, count, first
    """,
    "suppress, and None as an operand": """
        x = 0
        with contextlib.suppress(KeyError, TypeError):
            x = 1
            x = D.get(n) + 1
            x = D[x + 1]
        return x
    """,
    "catching restores the depth of recursion": """
        def down(k):
            return down(k - 1) if k else T[n]
        total = 0
        for _ in range(20):
            try:
                total += down(200)
            except IndexError:
                total += 1
        return total
    """,
    "class patterns": """
        thing = (Point(n, 0), Push(n, n > 0), n, "a", None, Point(1, n))[n % 6]
        match thing:
            case Point(x, 0) | Push(x, far=True):
                return x, 0
            case Point(y=y) if y < 0:
                return thing.x, y
            case int(k):
                return k, 2
            case str() | Push(colour=1):
                return 0, 3
            case Push():
                return thing.box, 4
    """,
    "star and mapping patterns": """
        match tuple(range(n)):
            case []:
                a = 0
            case [x] | [_, x]:
                a = x + 1
            case [first, *_, 2]:
                a = first + 10
            case [_, *middle, last]:
                a = sum(middle) * last
        match {n: 1, 2: n, 3: 4} if n else None:
            case {1: one, **rest}:
                return a, one + len(rest)
            case {2: -1 | -2 as two, 3: _}:
                return a, two
            case {}:
                return a, 9
        return a, -1
    """,
    "imports": """
        import math, os.path
        import operator as op
        from itertools import chain as joined
        return math.gcd(n, 6), op.neg(n), sum(joined(T, T)), os.SEEK_END
    """,
    "recursion": """
        seen = set()
        def fill(r, c):
            if (r, c) in seen or not (0 <= r < 5 + n and 0 <= c < 6) or (r, c) == (1, 1):
                return 0
            seen.add((r, c))
            return 1 + sum(fill(r + a, c + b) for a, b in ((0, 1), (1, 0), (0, -1), (-1, 0)))
        def even(k):
            return k == 0 or odd(k - 1)
        def odd(k):
            return k != 0 and even(k - 1)
        def digits(k):
            return digits(k // 3) + (k % 3,) if k else ()
        def subsets(items):
            if not items:
                yield ()
                return
            for rest in subsets(items[1:]):
                yield rest
                yield (items[0], *rest)
        def deep(k):
            return deep(k - 1) + 1 if k else 0
        return fill(0, 0), even(n + 4), digits(n + 40), tuple(subsets((n, 1, 2))), deep(800)
    """,
}


@pytest.mark.filterwarnings("ignore:.return. in a .finally. block:SyntaxWarning")
@pytest.mark.parametrize("body", AGREE.values(), ids=AGREE)
def test_pythons_answer_or_its_exception(body):
    assert compare(body) == {}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_no_handler_catches_what_python_may_not_raise():
    faults = compare(
        """
        def stops():
            yield next(x for x in T if x < 0)
        def late(k):
            yield k
            yield from late(T[k])
        def endless(k):
            return endless(k + 1) + 1
        try:
            try:
                if n == 0:
                    return (2**62 + n) * 4 // 2**60
                if n == 1:
                    return int(ARRAY[1] // ARRAY[0])
                if n == 2:
                    return sum(stops())
                if n == 3:
                    raise OSError(2, "becomes FileNotFoundError")
                if n == 4:
                    return any(k > 5 for k in late(1))
                return endless(n)
            finally:
                n = 9
        except StopIteration:
            return -1
        except:
            return -2
        """,
        range(6),
    )
    words = "64 bits", "division", "StopIteration", "OSError", "recursive generator", "calls deep"
    assert [word in faults[n] for n, word in enumerate(words)] == [True] * 6


def test_recursion_with_large_frames_faults_before_the_stack_ends():
    row = ", ".join(f"t[{i}] + k" for i in range(300))
    body = f"""
        def down(k):
            if not k:
                return {"n, " * 300}
            t = down(k - 1)
            return {row}
        return down(n)[7]
    """
    assert compare(body, [3, 900]) == {900: "recursion this deep with values this large"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("try:\n T[n]\nexcept IndexError as e:\n return len(e.args)", "exception that was caught"),
        ("try:\n T[n]\nexcept RecursionError:\n pass", "catching RecursionError"),
        ("with open('x'):\n pass", "`with`"),
        ("import no_such_module", "has not been loaded"),
        ("match Point(n, n):\n case Point(a, b, c): pass", "__match_args__ of Point"),
        (
            """
            def moves(path):
                try:
                    yield n
                finally:
                    path.append(n)
            path = [0]
            return any(moves(path)), len(path)
            """,
            "`yield` under `finally`",
        ),
    ],
)
def test_refusals(body, message):
    with pytest.raises(CompileError, match=re.escape(message)):
        format_ir([evaluate], function_of(body))


def test_the_arguments_of_raise_are_not_compiled_unless_something_catches():
    function = function_of("if n:\n raise ValueError(risky(n), open('x'))\nreturn n")
    assert "risky" not in format_ir([evaluate], function)


BLOCKED = """
import random
from statesearch import Problem

def helper(n, m):
    print(n)  # blocker
    return m + id(m)  # blocker

class Walk(Problem):
    def initial_state(self):
        return 0

    def is_goal(self, state):
        return state == random.randrange(9)  # blocker

    def successors(self, state):
        noise = random.random()  # blocker
        steps = [noise * k for k in range(3)]
        self.last = noise  # blocker
        def scaled(k):
            return k * noise + id(k)  # blocker
        if noise > 0.5 and len(steps) > 1:
            with open("log") as log:  # blocker
                log.write(input())  # blocker
        for step in sorted(steps):
            for k in 1, True, 2:
                yield step, helper(step, k) + scaled(k)

    def step_cost(self, state, action, child):
        print(child)  # blocker
        return 1
"""


def test_every_blocker_is_listed_once_in_the_order_of_the_source():
    with pytest.raises(CompileError) as caught:
        solve(define(BLOCKED)["Walk"](), engine="compiled")
    marked = [n for n, line in enumerate(BLOCKED.splitlines(), 1) if line.endswith("# blocker")]
    message = str(caught.value)
    assert message.startswith(f"{len(marked)} things stop this from compiling.\n\nFile")
    assert list(map(int, re.findall(r"line (\d+),", message))) == marked
