"""A module's text for one entry alone, with constants in place of some fields of structs.

Loops over a row then have a known length, which makes it worth inlining and unrolling more.
"""

from __future__ import annotations

import re

from statesearch._compiler.backend.code import signed
from statesearch._compiler.backend.module import CALL
from statesearch._compiler.memory import LANES, Constants

_HEADING = "; specialized\n"
_NO_WIDER_VECTORS = '"prefer-vector-width"="256" "min-legal-vector-width"="256"'
_MOST_LINES = 10_000
_FUNCTION = re.compile(r"^define [^@]*@([\w.]+)(.*?)^}", re.MULTILINE | re.DOTALL)
_FIELD_LOAD = re.compile(r"= load i64, .* ; field (\S+)$", re.MULTILINE)


def specialized(text: str, entry: str, constants: Constants) -> str:
    """The text of an entry that is right only for structs with these fields."""
    words, lines = dict[str, object](), []
    for name, value in constants.items():
        if isinstance(value, tuple):
            items = [f"i64 {signed(int(word))}" for word in (*value, *[0] * LANES)]
            lines.append(f"@{name} = private constant [{len(items)} x i64] [{', '.join(items)}]")
        words[name] = f"ptrtoint (ptr @{name} to i64)" if isinstance(value, tuple) else int(value)
    text = _FIELD_LOAD.sub(lambda x: f"= add i64 {words[x[1]]}, 0" if x[1] in words else x[0], text)
    text = re.sub(rf"define (?=i64 @entry\.(?!{entry}\())", "define internal ", text)
    # Unrolled, two vectors may be loaded as one, which stalls if they have just been stored.
    text = text.replace("= { nounwind", f"= {{ nounwind {_NO_WIDER_VECTORS}")
    if _lines_if_inlined(text) <= _MOST_LINES:
        text = text.replace(" inlinehint #0", " alwaysinline #0")
    return _HEADING + "\n".join([*lines, text])


def _lines_if_inlined(text: str) -> int:
    """Those of the longest function. Callees come first."""
    sizes: dict[str, int] = {}
    for name, body in _FUNCTION.findall(text):
        sizes[name] = body.count("\n") + sum(sizes.get(each, 0) for each in CALL.findall(body))
    return max(sizes.values())


def is_specialized(text: str) -> bool:
    """Whether :func:`specialized` gave this text."""
    return text.startswith(_HEADING)
