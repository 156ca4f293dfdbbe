"""Frames, strings and dicts as sources."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from nwdindex.corpus.model import Document
from nwdindex.errors import InputError, NwdIndexWarning, UsageError
from tests.support.corpus import read, write

TEXTS = ["Owls hunt voles.", "Bats sleep."]
COLUMNS = {"Title": ["A", None], "text": TEXTS, "year": [2001, None], "tags": [["a"], []]}


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes().set_axis([7, 3]),
        lambda columns: pd.DataFrame(columns | {"tags": [np.array(["a"]), np.array([])]}),
        lambda columns: pd.DataFrame(columns).convert_dtypes().to_dict("records"),
        lambda columns: iter(pl.DataFrame(columns).to_dicts()),
        pl.DataFrame,
        pl.LazyFrame,
        dict,
    ],
)
def test_tables(make):
    result = read(make(COLUMNS), keep_fields=("year", "tags"))
    assert result.documents == [("1", "A", TEXTS[0]), ("2", "", TEXTS[1])]
    assert result.batch.fields == {"year": [b"2001", b""], "tags": [b'["a"]', b"[]"]}


def test_a_long_frame_with_missing_texts_and_dates():
    days = pd.to_datetime(["2020-01-02", None] * 300)
    result = read(pd.DataFrame({"body": ["a", None] * 300, "day": days}), keep_fields=("day",))
    assert (result.ids, result.texts) == ([str(n) for n in range(1, 601)], ["a", ""] * 300)
    assert result.batch.fields["day"] == [b"2020-01-02T00:00:00", b""] * 300


def test_the_text_column_must_be_clear():
    for source in (pd.DataFrame({"story": TEXTS, 0: 1}), [{"story": TEXTS[0], 0: 1}]):
        with pytest.raises(InputError, match=r"text_field.*'story', '0'"):
            read(source)
        assert read(source, text_field="story").texts[0] == TEXTS[0]


def test_labels_are_ids():
    labelled = dict(zip("ab", TEXTS, strict=True))
    for source in (labelled, pd.Series(labelled), pd.Series(labelled).to_frame("text")):
        assert read(source).documents == [("a", "", TEXTS[0]), ("b", "", TEXTS[1])]


@pytest.mark.parametrize("make", [list, tuple, iter, np.array, pd.Series, pl.Series])
@pytest.mark.parametrize(
    "texts",
    [TEXTS, ["One line\nand another"], ["the owl hunts at dusk", "bats", "a b"], ["猫头鹰捕食。"]],
)
def test_strings(make, texts):
    assert read(make(texts)).texts == texts


def test_a_series_of_single_words():
    assert read(pd.Series(["owl", None, "bat"])).texts == ["owl", "", "bat"]


@pytest.mark.parametrize(
    "paths",
    [
        ["corpsu"],
        ["my corpus"],
        ["one", "two"],
        ["my first file.txt", "my second file.txt"],
        ["Old Data/part one", "Old Data/part two"],
        [r"C:\My Data\one", r"C:\My Data\two"],
        ["Owls hunt voles.", "notes.txt"],
        ["real folder", "mistyped folder"],
        [Path("part one"), "part two"],
        "Owls hunt voles.",
        pd.Series(["a.txt", "b.txt"]),
    ],
    ids=str,
)
def test_a_mistyped_path_is_never_a_text(tmp_path, monkeypatch, paths):
    monkeypatch.chdir(write(tmp_path / "real folder" / "a", "a").parent.parent)
    with pytest.raises(InputError, match="cannot read"):
        read(paths)


def test_strings_that_could_be_folders_are_not_taken_silently():
    with pytest.warns(NwdIndexWarning, match="no file or folder is named 'owls hunt'"):
        assert read(["owls hunt", "bats sleep"]).texts == ["owls hunt", "bats sleep"]


def test_kinds_do_not_mix():
    with pytest.raises(UsageError, match="item 3 of the sources is a dict"):
        read([*TEXTS, {"text": "a"}])


def test_the_fields_of_documents_are_kept_unless_some_are_chosen():
    documents = [Document(1, "a", fields={"year": 2001}), Document(2, "b", fields={"party": "W"})]
    assert read(documents).batch.fields == {"year": [b"2001", b""], "party": [b"", b"W"]}
    assert read(documents, keep_fields=("party",)).batch.fields == {"party": [b"", b"W"]}
    with pytest.warns(NwdIndexWarning, match="Fields left out: 'party'"):
        assert read(iter(documents)).batch.fields == {"year": [b"2001", b""]}
