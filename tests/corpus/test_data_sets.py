"""Workbooks, Arrow folders and partitioned Parquet."""

import datetime
import io
import json
import random
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nwdindex.errors import InputError, NwdIndexError
from tests.support.corpus import read, write

TABLE = pa.table(
    {"text": ["Owls hunt", None, "Bats &amp; moths"], "year": [2001, None, 2003]}
    | {"tags": [["a", "b"], [], None]}
)
TEXTS = ["Owls hunt", "", "Bats & moths"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def arrow(table, writer=pa.ipc.new_stream):
    with writer(data := io.BytesIO(), table.schema) as out:
        out.write_table(table, max_chunksize=2)
    return data.getvalue()


@pytest.mark.parametrize("name", ["c.xlsx", "c.ods"])
def test_a_sheet_is_a_table(tmp_path, name):
    day = datetime.datetime(2020, 1, 2)
    frame = pd.DataFrame({"ID": [7, 8], "Text": ["Owls\nhunt", 1984], "day": [day, None]})
    frame.to_excel(str(tmp_path / name), index=False, startrow=2, startcol=1)
    nameless = write(tmp_path / "nameless", (tmp_path / name).read_bytes())
    for path in (tmp_path / name, nameless):
        result = read(path, keep_fields=("day",))
        assert result.documents == [("7", "", "Owls\nhunt"), ("8", "", "1984")]
        assert [value[:10] for value in result.batch.fields["day"]] == [b"2020-01-02", b""]


def test_every_visible_sheet_with_a_text_is_read(tmp_path):
    saved = workbook(
        notes=[["Made in 2020"]],
        owls=[
            ["My owls"],
            [],
            ["title", "text"],
            ["A", "one"],
            [],
            ["title", "text"],
            ["B", "two"],
        ],
        old=[["text"], ["draft"]],
        bats=[["text"], ["three"]],
    )
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.writestr("c.xlsx", saved)
    result = read(tmp_path / "c.zip", keep_fields=("sheet",))
    assert result.documents == [("1", "A", "one"), ("2", "B", "two"), ("3", "", "three")]
    assert result.batch.fields["sheet"] == [b"owls", b"owls", b"bats"]
    assert result.plan.skipped_files == [
        ("c.zip/c.xlsx, sheet 'notes'", "no column of text"),
        ("c.zip/c.xlsx, sheet 'old'", "hidden"),
    ]


def test_a_sheet_without_a_header(tmp_path):
    path = write(tmp_path / "c.xlsx", workbook(one=[[None, "Owls hunt", 1], [None, "Bats nap", 0]]))
    with pytest.raises(InputError, match="not clear which column"):
        read(path)
    assert read(path, text_field="2").texts == ["Owls hunt", "Bats nap"]


def test_a_hugging_face_folder(tmp_path):
    write(tmp_path / "dataset_dict.json", '{"splits": ["train"]}')
    write(tmp_path / "train" / "data-00000-of-00001.arrow", arrow(TABLE))
    write(tmp_path / "train" / "cache-0123456789abcdef.arrow", arrow(TABLE.slice(2)))
    write(tmp_path / "train" / "dataset_info.json", '{"citation": "", "features": {}}')
    write(
        tmp_path / "train" / "state.json", json.dumps({"_data_files": [{"filename": 1}]}, indent=2)
    )
    result = read(tmp_path, keep_fields=("year", "tags"))
    assert (result.texts, len(result.plan.skipped_files)) == (TEXTS, 4)
    assert result.batch.fields == {
        "year": [b"2001", b"", b"2003"],
        "tags": [b'["a","b"]', b"[]", b""],
    }


@pytest.mark.parametrize("writer", [pa.ipc.new_stream, pa.ipc.new_file])
@pytest.mark.parametrize("kind", [pa.large_string(), pa.string_view(), pa.binary(), "dictionary"])
def test_arrow_is_known_by_its_bytes(tmp_path, writer, kind):
    text = TABLE["text"].dictionary_encode() if kind == "dictionary" else TABLE["text"].cast(kind)
    assert read(write(tmp_path / "c", arrow(pa.table({"text": text}), writer))).texts == TEXTS


def test_a_value_that_is_not_utf8_costs_one_row(tmp_path):
    text = pa.array([b"fine", b"caf\xe9"]).view(pa.string())
    result = read(write(tmp_path / "c.arrow", arrow(pa.table({"text": text}))), skip_bad=True)
    assert result.texts == ["fine"]
    assert result.batch.bad[0].startswith("c.arrow, row 2: byte 0xE9")


@pytest.mark.parametrize("name", ["c.arrow", "c.feather", "c.xlsx"])
def test_a_cut_file_is_never_whole(tmp_path, name):
    saved = {
        "c.arrow": arrow(TABLE),
        "c.feather": arrow(TABLE, pa.ipc.new_file),
        "c.xlsx": workbook(one=[["text"], ["a"]]),
    }[name]
    for size in range(8, len(saved), 8 if name == "c.arrow" else 97):
        with pytest.raises(InputError, match=rf"{name}: .* damaged or truncated"):
            read(write(tmp_path / name, saved[:size]), skip_bad=True)


def test_a_damaged_arrow_file_is_read_or_named(tmp_path):
    rng, saved, refused = random.Random(1), arrow(TABLE), 0
    for _ in range(200):
        damaged = bytearray(saved)
        damaged[rng.randrange(len(saved))] = rng.choice([0, 255, 100])
        try:
            read(write(tmp_path / "c.arrow", bytes(damaged)), keep_fields=("tags",))
        except NwdIndexError as error:
            assert "c.arrow" in str(error)
            refused += 1
    assert refused > 20


def test_hive_partitions_are_fields(tmp_path):
    table = TABLE.append_column("place", pa.array(["a/b c", "a/b c", "d=e"]))
    pq.write_to_dataset(table, tmp_path, ["year", "place"])
    write(tmp_path / "_common_metadata", b"PAR1\0")
    for sources in (tmp_path, f"{tmp_path}/*/*/*.parquet"):
        result = read(sources, keep_fields=("year", "place"))
        assert sorted(zip(result.texts, *result.batch.fields.values(), strict=True)) == [
            ("", b"", b"a/b c"),
            ("Bats & moths", b"2003", b"d=e"),
            ("Owls hunt", b"2001", b"a/b c"),
        ]
