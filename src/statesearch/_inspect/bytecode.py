"""Walking code objects, and deciding whether two were made from the same source."""

from __future__ import annotations

import ast
import dis
from collections.abc import Iterator
from types import CodeType


def nested(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def moved(code: CodeType, lines: int) -> CodeType:
    """The code as it would be if its source stood that many lines further down."""
    constants = (moved(c, lines) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=tuple(constants))


def is_same_code(running: CodeType, fresh: CodeType, node: ast.AST) -> bool:
    """Whether ``running`` does what ``fresh`` does, which has just been compiled from ``node``."""
    if (running.co_name, running.co_firstlineno) != (fresh.co_name, fresh.co_firstlineno):
        return False
    # A cached file may have been compiled without columns, or this process may keep none.
    if running == fresh or _without_positions(running) == _without_positions(fresh):
        return True
    if any("@pytest_ar" in code.co_names for code in nested(running)):
        return _is_same_but_for_asserts(running, fresh, node)
    return False


def _without_positions(code: CodeType) -> CodeType:
    constants = (_without_positions(c) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_linetable=b"", co_consts=tuple(constants))


def _is_same_but_for_asserts(running: CodeType, fresh: CodeType, node: ast.AST) -> bool:
    """pytest rewrites the asserts of a test module, which shifts every jump and index.

    So this is weaker than equality: the same operands and operators on every other line, and in
    the asserts no name or constant that the running code lacks.
    """
    asserts = {
        line
        for each in ast.walk(node)
        if isinstance(each, ast.Assert)
        for line in range(each.lineno, (each.end_lineno or each.lineno) + 1)
    }
    ours, theirs = (
        {(line, word) for line, word in _operands(code) if line not in asserts}
        for code in (running, fresh)
    )
    return ours == theirs and _vocabulary(fresh) <= _vocabulary(running)


_WITH_OPERAND = {*dis.hasconst, *dis.hasname, *dis.haslocal, *dis.hasfree}
_OPERATORS = {"BINARY_OP", "COMPARE_OP", "CONTAINS_OP", "IS_OP", "LOAD_SMALL_INT"}


def _operands(code: CodeType) -> Iterator[tuple[int, object]]:
    """The names, constants and operators that it uses, each with its line."""
    for each in nested(code):
        for instruction in dis.get_instructions(each):
            line, value = instruction.positions and instruction.positions.lineno, instruction.argval
            if not line or value is None or isinstance(value, CodeType):
                continue
            if instruction.opname in _OPERATORS:
                yield line, (instruction.opname, value)
            elif instruction.opcode in _WITH_OPERAND:
                # From 3.13, one instruction may name two variables.
                is_pair = instruction.opcode in dis.haslocal and isinstance(value, tuple)
                yield from ((line, word) for word in (value if is_pair else [value]))


def _vocabulary(code: CodeType) -> set[object]:
    return {
        word
        for each in nested(code)
        for word in (*each.co_names, *each.co_varnames, *each.co_consts)
        if isinstance(word, str | int)
    }
