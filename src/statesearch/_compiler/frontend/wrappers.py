"""What ``functools.partial`` makes."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from statesearch._compiler.frontend.arguments import Keywords, pack_keywords
from statesearch._compiler.ir import (
    Form,
    Refusal,
    Value,
    class_of,
)
from statesearch._compiler.primitives import (
    Builder,
)
from statesearch._inspect import (
    MISSING,
)

PARTIAL = Form("partial", functools.partial)


def make_partial(
    b: Builder, function: Value, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    """A function, with its first arguments and some keywords."""
    placeholder = getattr(functools, "Placeholder", MISSING)
    if any(class_of(each.type) is type(placeholder) is not object for each in arguments):
        raise Refusal("functools.Placeholder", "Write a lambda.")
    given = b.pack(tuple, list(map(b.shared, arguments)))
    return b.pack(PARTIAL, [function, given, pack_keywords(b, keywords)])
