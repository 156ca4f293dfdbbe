"""Whatever is done to a file, reading it gives documents or a message, never a traceback."""

import json
import random
from contextlib import suppress

import pytest

from nwdindex.errors import NwdIndexError
from nwdindex.lists import files as lists
from nwdindex.lists.matrices import read_matrix
from nwdindex.lists.topics import read_topics
from tests.support.corpus import dump, page, read, revision, write

ENTERPRISE = {
    "name": "A",
    "identifier": 1,
    "url": "https://en.wikipedia.org/wiki/A",
    "namespace": {"identifier": 0},
    "version": {"identifier": 2},
    "date_modified": "2020-01-01T00:00:00Z",
    "article_body": {"html": "<p>a</p>"},
}
CIRRUS = {"title": "A", "text": "a", "namespace": 0, "version": 3, "timestamp": "2020-01-01"}
CORPORA = {
    "w.xml": dump(page(1, "A", revision("a"), revision("b", 2)), page(2, "B", "#b", ns=None)),
    "e.ndjson": 2 * (json.dumps(ENTERPRISE) + "\n"),
    "c.json": 2 * ('{"index": {"_id": "1"}}\n' + json.dumps(CIRRUS) + "\n"),
    "c.jsonl": 2 * '{"id": 1, "title": "A", "text": "a", "year": 2}\n',
    "a.json": '[{"id": 1, "text": "a"},\n {"title": 2, "text": ["b"]}]',
    "c.csv": 'Title\n\nid,text\n1,"a\nb"\n2,c\n',
    "c.tsv": 'id\ttext\n1\t"a\nb"\n2\tc\n',
    "wiki_00": 2 * '<doc id="1" url="u" title="A">\nA\n\na\n</doc>\n',
    "p.html": '<title>A</title><div id="mw-content-text"><p class="a"><a href="b">c</a></div>',
    "p.md": "---\ntitle: A\n---\n# a\n[b](c)[^1]\n",
    "c.wet": 2 * "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 1\r\n\r\na\r\n\r\n",
}
TABLES = [
    "a\nb c\n",
    "Title\n\nx,y,score\na,b,1\nc,d,2\n",
    ",a,b\na,0,1\nb,1,0\n",
    "0\t1\ta b c\n1\t1\td e f\n",
    '"a";b\n"c";d\n',
    "a 0 1\nb 1 0",
]
SPLICES = [
    *'"\n\r\t,;:#<>&[]{}\\ 0-\0\ufeff\udcff\u3000',
    *("", "", "", '""', "null", "[]", "{}", "1e999", "9" * 30, "\\ud800", "term", "\n\n"),
]


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(SPLICES) + text[at + rng.choice([0, 1, 1, 3, 12]) :]
    return text.encode(errors="surrogateescape")


@pytest.mark.parametrize("name", CORPORA)
def test_corpora(tmp_path, name, rounds=150):
    rng = random.Random(name)
    kept = (
        {
            "w.xml": "wiki",
            "e.ndjson": "wiki",
            "c.wet": "url",
            "c.csv": "id",
            "c.tsv": "id",
            "p.html": "file",
            "p.md": "file",
            "c.jsonl": "year",
        }.get(name, "title"),
    )
    assert read(write(tmp_path / name, CORPORA[name])).ids
    for _ in range(rounds):
        path = write(tmp_path / name, damaged(CORPORA[name], rng))
        try:
            batch = read(path, skip_bad=rng.random() < 0.5, keep_fields=kept).batch
        except NwdIndexError as error:
            assert name in str(error)
        else:
            columns = (batch.ids, batch.titles, batch.texts, batch.fields.get(kept[0], []))
            assert len({len([value.decode() for value in column]) for column in columns}) == 1


@pytest.mark.parametrize("key", ENTERPRISE | CIRRUS)
@pytest.mark.parametrize("value", [..., None, True, 1.5, "x", [1], {"a": 1}], ids=repr)
def test_wiki_records_with_a_field_missing_or_of_another_type(tmp_path, key, value):
    for format, record in (("enterprise", ENTERPRISE), ("cirrus", CIRRUS)):
        changed = {name: v for name, v in (record | {key: value}).items() if v is not ...}
        batch = read(write(tmp_path / "c", json.dumps(changed)), format=format, skip_bad=True).batch
        assert len(batch.ids) + len(batch.bad) + batch.skipped.total() == 1


def _pairs(path):
    return lists.read_pair_table(path)[0]


@pytest.mark.parametrize("kind", ["terms", "pairs", "labelled", "rated", "topics", "matrix"])
def test_lists(tmp_path, kind, rounds=300):
    rng = random.Random(kind)
    reader = {"topics": read_topics, "matrix": read_matrix, "pairs": _pairs}.get(kind)
    for _ in range(rounds):
        path = write(tmp_path / rng.choice(["l.txt", "l.csv"]), damaged(rng.choice(TABLES), rng))
        with suppress(NwdIndexError):
            assert all(len(entry) for entry in (reader or getattr(lists, f"read_{kind}"))(path))
