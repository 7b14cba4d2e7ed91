"""Objects."""

from statesearch._compiler.ir import Value
from statesearch._compiler.primitives.builder import Builder


def fields_of(b: Builder, value: Value) -> list[Value]:
    return b.parts(value)


def check_unshared(b: Builder, value: Value) -> None:
    pass
