import csv
import io
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import Document, ReadOptions
from nwdindex.errors import InputError, UsageError
from tests.support.corpus import read, write

PIECES = [
    "word",
    " ",
    "\n",
    "\n\n",
    '"',
    ",",
    ";",
    "\t",
    "é",
    "😊",
    "\\",
    "{",
    "]",
    "\u2028",
    "\x85",
]


def records(seed, count=40):
    rng = random.Random(seed)
    return [
        {
            "title": f"T{n}",
            "text": "a" + "".join(rng.choices(PIECES, k=rng.randrange(30))),
            "year": 2000 + n,
        }
        for n in range(count)
    ]


def table(rows, delimiter):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def parquet(rows):
    data = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), data, row_group_size=7)
    return data.getvalue()


WRITERS = {
    "c.jsonl": lambda rows: "\n \n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    "cr.jsonl": lambda rows: "\r".join(map(json.dumps, rows)),
    "lines.json": lambda rows: "\r\n".join(map(json.dumps, rows)),
    "array.json": json.dumps,
    "indented": lambda rows: json.dumps(rows, indent=1),
    "objects.json": lambda rows: "\n".join(json.dumps(row, indent=1) for row in rows),
    "wrapped.json": lambda rows: json.dumps({"count": len(rows), "data": rows}),
    "c.csv": lambda rows: table(rows, ","),
    "semicolons.csv": lambda rows: "sep=;\nMy corpus, 2024;;\n;;\n" + table(rows, ";"),
    "c.tsv": lambda rows: table(rows, "\t"),
    "sheet.txt": lambda rows: table(rows, "\t").encode("utf-16"),
    "no-suffix": lambda rows: table(rows, ","),
    "c.parquet": parquet,
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_documents(tmp_path, small_chunks, name, seed):
    rows = records(seed)
    result = read(write(tmp_path / name, WRITERS[name](rows)), keep_fields=("year",))
    assert result.documents == [(str(n), r["title"], r["text"]) for n, r in enumerate(rows, 1)]
    assert result.batch.fields == {"year": [b"%d" % row["year"] for row in rows]}


def test_an_array_is_read_across_blocks(tmp_path):
    rows = [{"text": "é" * size, "n": 1.5e10, "ok": True} for size in (10, 1 << 20, 3, 1 << 21)] * 2
    path = write(tmp_path / "c.json", json.dumps(rows, ensure_ascii=False))
    assert read(path).texts == [row["text"] for row in rows]


@pytest.mark.parametrize("name", ["c.jsonl", "array.json", "c.csv", "c.parquet"])
def test_choosing_fields(tmp_path, name):
    path = write(tmp_path / name, WRITERS[name]([{"Key": "k", "Head": "h", "Story": "s"}]))
    chosen = read(path, text_field="story", title_field="head", id_field="Key")
    assert chosen.documents == [("k", "h", "s")]
    for options in ({}, {"text_field": "tale"}, {"text_field": "story", "title_field": "nope"}):
        with pytest.raises(InputError, match=rf"{name}: .*'Key', 'Head', 'Story'"):
            read(path, skip_bad=True, **options)


def test_two_likely_text_columns_are_unclear(tmp_path):
    with pytest.raises(InputError, match="not clear which column"):
        read(write(tmp_path / "c.csv", "body,content\na,b\n"))


def test_a_cell_that_says_text_is_no_header(tmp_path):
    with pytest.raises(InputError, match="'n', 'kind', 'story'"):
        read(write(tmp_path / "c.csv", "n,kind,story\n1,text,owls\n2,image,larks\n"))


def test_records_of_several_shapes(tmp_path):
    lines = [
        '{"text": "a", "x": 1}',
        '{"text": "b", "Title": "T"}',
        '"c"',
        '{"id": 0, "text": null}',
    ]
    result = read(write(tmp_path / "c.jsonl", "\n".join(lines)))
    assert result.documents == [("1", "", "a"), ("2", "T", "b"), ("3", "", "c"), ("0", "", "")]
    lines = [f'{{"id": {id}, "text": "a"}}' for id in ("null", "0", '""', "7.0")]
    assert read(write(tmp_path / "c.jsonl", "\n".join(lines))).ids == ["1", "0", "3", "7"]


def test_values_become_text(tmp_path):
    values = ["2020", "2020.0", "true", "null", "NaN", '["a", 1]', '"x"', "2.5"]
    lines = [f'{{"id": 7, "text": ["a b", "c d"], "meta": {{"v": {value}}}}}\n' for value in values]
    result = read(write(tmp_path / "c.jsonl", "".join(lines)), keep_fields=("meta.v",))
    expected = [b"2020", b"2020", b"true", b"", b"", b'["a",1]', b"x", b"2.5"]
    assert result.batch.fields["meta.v"] == expected
    assert set(result.documents) == {("7", "", "a b\n\nc d")}


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"text": "open', "malformed JSON"),
        ('{"text": ' + "[" * 900 + "]" * 900 + "}", "(no text|nested too deeply)"),
        ('{"id": 1}', "no field 'text'"),
        ('{"text": {"a": 1}}', "no text"),
        ("17", "JSON object"),
        ('{"text": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize("before", [0, 50])
def test_a_bad_line(tmp_path, small_chunks, bad, cause, before):
    good = '{"text": "fine", "unused": "\\udc00"}\n\n'
    path = write(tmp_path / "c.jsonl", good * before + bad + "\n" + good * 30)
    place = f"c.jsonl, line {2 * before + 1}: "
    with pytest.raises(InputError, match=place + ".*" + cause):
        read(path)
    result = read(path, skip_bad=True)
    assert result.texts == ["fine"] * (before + 30)
    assert [message.startswith(place) for message in result.batch.bad] == [True]


def test_a_cut_array_is_never_whole(tmp_path):
    text = json.dumps([{"text": "one"}, {"text": "two"}], indent=1)
    for size in range(1, len(text)):
        with pytest.raises(InputError, match=r"c.json, line \d"):
            read(write(tmp_path / "c.json", text[:size]), skip_bad=True)


@pytest.mark.parametrize("bad", ['3,"open', "3,too,many", "alone", '3,"a"b'])
def test_a_bad_row_costs_one_row(tmp_path, bad):
    path = write(tmp_path / "c.csv", f'id,text\n1,"two\nlines"\n{bad}\n4,next\n5,"a, b"\n')
    with pytest.raises(InputError, match=r"c.csv, line 4"):
        read(path)
    assert read(path, skip_bad=True).ids == ["1", "4", "5"]


def test_tsv_that_quotes_nothing(tmp_path):
    texts = ['"Hello" she said', '"It opens', "middle", 'and closes"', '"never closed', "5'11\""]
    path = write(tmp_path / "c.tsv", "id\ttext\n" + "".join(f"9\t{text}\n" for text in texts))
    assert read(path).texts == texts


def test_tsv_that_can_be_read_both_ways(tmp_path):
    path = write(tmp_path / "c.tsv", 'title\ttext\nA\t"one\nB\ttwo"\n')
    with pytest.raises(InputError, match=r"line 2: .*format='csv'"):
        read(path)
    assert read(path, format="csv").texts == ["one\nB\ttwo"]
    assert read(path, format="tsv").texts == ['"one', 'two"']


def test_one_column_keeps_its_commas(tmp_path):
    path = write(tmp_path / "c.csv", 'Text\nsalt, pepper\n"a ""b"", c"\n')
    assert read(path).texts == ["salt, pepper", 'a "b", c']


def test_a_cell_longer_than_the_csv_module_allows(tmp_path):
    assert read(write(tmp_path / "c.csv", f'id,text\n1,"{"a" * 200_000}"\n')).texts == [
        "a" * 200_000
    ]


def test_a_truncated_parquet_file(tmp_path):
    with pytest.raises(InputError, match=r"c.parquet: .*truncated"):
        read(write(tmp_path / "c.parquet", parquet(records(0))[:-20]))


def test_documents_are_consumed_lazily_and_once(small_chunks):
    documents = (Document(n, f"text {n}", fields={"year": 2020}) for n in range(100))
    source = discover(documents, ReadOptions(keep_fields=("year",))).sources[0]
    batch = next(source.chunks(1, lambda _: None, 1 << 30)).parse()
    assert (batch.ids[0], batch.texts[0], batch.fields["year"][0]) == (b"0", b"text 0", b"2020")
    assert next(documents).id == len(batch.ids)


def test_bad_documents():
    with pytest.raises(InputError, match="item 2: its text is a NoneType"):
        read([Document(1, "a"), Document(2, None)])
    with pytest.raises(InputError, match="surrogate"):
        read([Document(1, "\ud800")])
    with pytest.raises(UsageError, match="paths or"):
        read([Document(1, "a"), "b.txt"])
    with pytest.raises(UsageError, match="paths or"):
        read([{"text": "a"}, "b.txt"])
