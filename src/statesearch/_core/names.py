"""Showing the public classes and functions under the names that users import."""

from __future__ import annotations

import sys
from collections.abc import Container
from typing import ForwardRef

DEFINED_IN: dict[type, str] = {}
"""The private module of each public class, where its source is."""


def publish(module: str, *, but: Container[type] = ()) -> None:
    """Make tracebacks, reprs and pickles give ``module`` as the home of all in its ``__all__``.

    Python finds a class's source through its module, so leave out those that people extend.
    """
    namespace = vars(sys.modules[module])
    for name in namespace["__all__"]:
        if (public := namespace[name]) in but:
            continue
        if isinstance(public, type) and public not in DEFINED_IN:
            DEFINED_IN[public] = home = public.__module__
            # typing.get_type_hints() would look for the names in these in the class's new module.
            hints = public.__annotations__
            for field, hint in hints.items():
                if isinstance(hint, str):
                    hints[field] = ForwardRef(hint, module=home, is_class=True)
        public.__module__ = module
