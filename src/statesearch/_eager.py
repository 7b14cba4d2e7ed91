"""Keeping this library's own imports eager under Python 3.15's ``-X lazy_imports=all``.

Its modules fill tables as they load, and its packages give a module's name to a function. It
already puts off each import that is slow.
"""

import sys
from typing import Any


def keep_imports_eager() -> None:
    """Add to the program's filter of lazy imports, if all of them are lazy."""
    system: Any = sys
    if not hasattr(sys, "get_lazy_imports") or system.get_lazy_imports() != "all":
        return
    theirs = system.get_lazy_imports_filter()

    def may_be_lazy(importer: object, *more: object) -> bool:
        is_ours = str(importer).partition(".")[0] == "statesearch"
        return not is_ours and (theirs is None or bool(theirs(importer, *more)))

    system.set_lazy_imports_filter(may_be_lazy)
