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
    "accent first": "Étage\nSB.T\n",
    "accent last": "5#|#@$.#|5#\nAuthor: José",
    "non-breaking spaces": "S\xa0B\xa0T\r\n",
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", TEXTS)
def test_text_comes_back(name, encoding):
    assert decode(TEXTS[name].encode(encoding)) == TEXTS[name]


def test_the_whole_file_counts():
    text = "#.\n" * 100_000 + "Zoë\n"
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("title", ["Łódź", "Женя", "예제 입력 1"])
def test_a_title_in_another_script_needs_no_byte_order_mark(title, encoding):
    text = f"{title}\n#SB.T#\n######"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Mały magazyn w Łodzi", "cp1250"),
        ("Маленький склад", "cp1251"),
        ("小さな倉庫の入口", "shift_jis"),
        ("小仓库的入口", "gbk"),
        ("小倉庫的入口", "big5"),
        ("예제 입력 1", "euc-kr"),
    ],
)
def test_a_title_in_a_code_page(title, encoding):
    text = f"{title}\n#SB.T#\n######"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["cp1252", "koi8-r", "utf-16-le"])
def test_a_named_encoding_needs_no_guess(encoding, monkeypatch):
    monkeypatch.delattr(chardet, "detect")
    assert decode("©\x1a".encode(encoding), encoding) == "©\x1a"


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (b"SB.T\nCaf\xe9\n", "utf-8", "line 2, column 4: .* not valid UTF-8: .* 0xe9"),
        (b"\xef\xbb\xbfSB.T\nCaf\xe9\n", "utf-8-sig", "line 2, column 4: .* 0xe9"),
        (b"SB\x81", "cp1252", "line 1, column 3: .* not valid CP1252: .* 0x81"),
        (gzip.compress(b"SB.T", mtime=0), None, "not look like text.* name its encoding"),
    ],
)
def test_bytes_that_do_not_fit_are_refused(data, encoding, message):
    with pytest.raises(ParseError, match=message):
        decode(data, encoding)


@pytest.mark.parametrize("name", ["cp-nine", "", "hex"])
def test_an_unknown_encoding_is_named(name):
    with pytest.raises(ParseError, match=f"unknown encoding '{name}'") as caught:
        decode(b"SB.T", name)
    assert isinstance(caught.value, LookupError)


def test_an_array_of_bytes_is_not_decoded_cell_by_cell(monkeypatch):
    calls, detect = [], chardet.detect
    monkeypatch.setattr(chardet, "detect", lambda *a, **k: calls.append(a) or detect(*a, **k))
    assert Grid.parse(np.array([list(".#" * 10)] * 20, dtype="S1")).width == 20
    assert len(calls) == 2
