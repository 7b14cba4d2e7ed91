"""Bytes become the text that was written, however small or long the file."""

import gzip

import chardet
import numpy as np
import pytest

from statesearch import Grid, ParseError
from statesearch._grid.decoding import decode

ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
TEXTS = {
    "empty": "",
    "tiny": "SBT",
    "accent first": "Étage\nSB.T\n",
    "accent last": "5#|#@$.#|5#\nAuthor: José",
    "non-breaking spaces": "S\xa0B\xa0T\r\n",
    "escape": "; \x1b[1mBold\x07\n5#|#@$.#|5#",
    "ctrl-z": "#SB.T#\r\n\x1a",
    "late accent": "#.\n" * 100_000 + "Zoë\n",
    "late and last": "#.\n" * 100_000 + "José",
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", TEXTS)
def test_text_comes_back(name, encoding):
    assert decode(TEXTS[name].encode(encoding)) == TEXTS[name]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("title", ["Łódź", "Женя", "예제 입력 1"])
def test_a_title_in_another_script_needs_no_byte_order_mark(title, encoding):
    text = f"{title}\n#SB.T#\n######"
    assert decode(text.encode(encoding)) == text


def test_a_byte_that_windows_1252_lacks_spoils_only_itself():
    assert decode(b"Caf\xe9 \x81\nSB.T") == "Café \ufffd\nSB.T"


def test_a_binary_file_is_refused():
    with pytest.raises(ParseError, match="not text in UTF-8"):
        decode(gzip.compress(b"SB.T", mtime=0))


def test_an_array_of_bytes_is_not_decoded_cell_by_cell(monkeypatch):
    calls, detect = [], chardet.detect
    monkeypatch.setattr(chardet, "detect", lambda *a, **k: calls.append(a) or detect(*a, **k))
    assert Grid.parse(np.array([list(".#" * 10)] * 20, dtype="S1")).width == 20
    assert len(calls) == 2
