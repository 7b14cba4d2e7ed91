"""Order."""

from collections.abc import Iterator, Sequence

from statesearch._compiler.frontend.inference import TypeInference
from statesearch._compiler.ir import Fault, Function


def order_faults(entries: Sequence[Function], inference: TypeInference) -> Iterator[Fault]:
    yield from ()
