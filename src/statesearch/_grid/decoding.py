"""From a user's bytes to text."""

from __future__ import annotations

from statesearch._core import ParseError
from statesearch._grid.sheet import BYTE_ORDER_MARK

# Given more to choose from, chardet misreads small boards.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# One escape in a title, or the Ctrl-Z that ends a DOS file, would make a small file look binary.
_CONTROLS = bytes([*range(1, 9), *range(14, 32)])
_WITHOUT_CONTROLS = bytes.maketrans(_CONTROLS, b"\x7f" * len(_CONTROLS))


def decode(data: bytes, *declared: str) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32, Windows-1252 or an encoding that it declares."""
    import chardet

    # chardet needs ten bytes of UTF-16, and takes a last "é" for UTF-8 that was cut short.
    sample = (data + data[:16]).translate(_WITHOUT_CONTROLS)
    encoding = chardet.detect(
        sample,
        include_encodings=(*_ENCODINGS, *declared),
        max_bytes=len(sample) or 1,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise ParseError("the file is not text in UTF-8, UTF-16 or Windows-1252")
    # A bad byte spoils one letter of a title, but in UTF-16 it may have shifted all that follows.
    is_strict = encoding.startswith(("utf-16", "utf-32"))
    try:
        return data.decode(encoding, "strict" if is_strict else "replace")
    except UnicodeDecodeError as error:
        lines = error.object[: error.start].decode(error.encoding, errors="replace").split("\n")
        message = f"the file is not valid {error.encoding.upper()}: {error.reason}"
        raise ParseError(message, len(lines), len(lines[-1].lstrip(BYTE_ORDER_MARK)) + 1) from None
