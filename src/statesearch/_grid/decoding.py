"""From a user's bytes to text."""

from __future__ import annotations

from statesearch._core import ParseError, brief, passes_signal_errors, without_forks
from statesearch._grid.sheet import BYTE_ORDER_MARK, place_in

# Given more to choose from, chardet misreads small boards.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "big5", "cp949"),
    # It obeys an XML declaration only if that names one of its choices.
    *("iso8859-1", "iso8859-15", "shift_jis_2004", "euc_kr"),
)


class UnknownEncodingError(ParseError, LookupError):
    """Python has no text encoding of that name."""


@passes_signal_errors
def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a file, in ``encoding`` or else in the one that chardet finds."""
    if encoding is None:
        with without_forks:
            import chardet

        encoding = chardet.detect(
            data, include_encodings=_ENCODINGS, prefer_superset=True, max_bytes=len(data) or 1
        )["encoding"]
    if encoding is None:
        raise ParseError("the file does not look like text. If it is, name its encoding")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        end = len(data) - len(error.object) + error.start  # The codec may have dropped a mark.
        read = data[:end].decode(encoding, "replace").lstrip(BYTE_ORDER_MARK)
        message = (
            f"the file is not valid {encoding.upper()}: {error.reason} at byte "
            f"{data[end]:#04x}. Name the encoding that it was saved in"
        )
        raise ParseError(message, *place_in(read, len(read))) from None
    except (LookupError, ValueError):
        message = f"unknown encoding {brief(encoding)}. Give a name such as 'utf-8' or 'cp1252'"
        raise UnknownEncodingError(message) from None
