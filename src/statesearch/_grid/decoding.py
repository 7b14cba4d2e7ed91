"""From a user's bytes to text."""

from __future__ import annotations

import re

from statesearch._core import ParseError
from statesearch._grid.sheet import BYTE_ORDER_MARK, place_in

# Given more to choose from, chardet misreads small boards.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# chardet obeys an XML declaration. But a file that claims ISO-8859-1 is often in Windows-1252.
_DECLARED = re.compile(rb"""(?i)\s*+<\?xml[^>]*encoding=["'](?!utf|us|latin-?1|iso-8859-1\b)""")
# One escape in a title, or the Ctrl-Z that ends a DOS file, would make a small file look binary.
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1f]")


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32, Windows-1252 or an encoding that it declares."""
    import chardet

    # chardet needs ten bytes of UTF-16, and takes a last "é" for UTF-8 that was cut short.
    sample = _CONTROL.sub(b"\x7f", data + data[:16])
    choice, size = None if _DECLARED.match(data) else _ENCODINGS, len(sample) or 1
    encoding = chardet.detect(sample, include_encodings=choice, max_bytes=size)["encoding"]
    if encoding is None:
        raise ParseError("the file is not text in UTF-8, UTF-16 or Windows-1252")
    # A bad byte spoils one letter of a title, but in UTF-16 it may have shifted all that follows.
    is_strict = encoding.lower().startswith(("utf-16", "utf-32"))
    try:
        return data.decode(encoding, "strict" if is_strict else "replace")
    except UnicodeDecodeError as error:
        read = error.object[: error.start].decode(error.encoding).lstrip(BYTE_ORDER_MARK)
        message = f"the file is not valid {error.encoding.upper()}: {error.reason}"
        raise ParseError(message, *place_in(read, len(read))) from None
