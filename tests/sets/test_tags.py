import gzip
import json
import random
from collections import defaultdict

import pandas as pd
import pytest

import nwdindex
from nwdindex import InputError, QueryError, Tag, parse_query
from nwdindex.corpus.readers.records import postings
from nwdindex.search.searcher import Searcher
from tests.sets.conftest import RECORDS
from tests.support import small
from tests.support.indexes import light


@pytest.mark.parametrize("plain", [True, False])
def test_every_spelling_of_a_member(news, monkeypatch, plain):
    monkeypatch.setattr(Searcher, "_is_light", light(plain))
    spellings = ["topic:UN agencies", 'topic:"UN agencies"', Tag("topic", "UN agencies")]
    for term in [
        *spellings,
        parse_query('topic:"UN agencies"'),
        parse_query('"topic:UN agencies"'),
    ]:
        assert news.document_ids(term) == ["a"]
        assert news.count(term, "flu") == news.frequencies([term])[0] == 1
    assert news.document_ids('topic:"Heroes"') == ["c"]
    quoted = Tag("topic", '"Heroes"') & "lung"
    assert parse_query(str(quoted)) == quoted
    assert news.count("topic:Health") == news.count("health") == news.count("topic:a\nb") == 0


def test_without_the_set_a_colon_is_punctuation(tmp_path):
    index = nwdindex.build(RECORDS, tmp_path / "plain.nwd")
    assert index.document_ids("topic:sport") == ["c"]
    with pytest.raises(QueryError, match="no set 'topic'"):
        index.count(Tag("topic", "sport"))


def test_slips_get_suggestions(news):
    with pytest.raises(QueryError, match="no set 'topics': did you mean 'topic'"):
        news.count(Tag("topics", "sport"))
    assert news.suggest("topic:helth") == news.suggest("Topic:health") == ["topic:health"]
    with pytest.raises(QueryError, match="topic:health is a tag"):
        news.count(parse_query("topic:health NEAR/2 flu"))
    with pytest.raises(InputError, match=r"'topics' that `tag_fields=`.*'topic'"):
        nwdindex.build(RECORDS, news.path.with_name("other"), tag_fields="topics")
    with pytest.raises(InputError, match="no tags called 'mesh'"):
        nwdindex.build(RECORDS, news.path.with_name("other"), tags="mesh")


def test_tags_are_in_the_fingerprint_whatever_their_order(news, tmp_path):
    def fingerprint(first, **options):
        records = [{**RECORDS[0], "topic": first}, *RECORDS[1:]]
        path = tmp_path / "other.nwd"
        return nwdindex.build(records, path, keep_fields="year", force=True, **options).fingerprint

    assert fingerprint(["UN agencies", "health", "health"], tag_fields="topic") == news.fingerprint
    assert fingerprint(["health"], tag_fields="topic") != news.fingerprint
    news.concepts(remove="topic")
    assert news.fingerprint == fingerprint(None)
    assert news.count("topic:health") == 0


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_list_as_pandas_saves_it(tmp_path, suffix):
    tags = [["a b", "it's"], [], ["a b", ",", 'x"y']]
    frame, path = (
        pd.DataFrame({"text": ["one", "two", "three"], "t": tags}),
        tmp_path / f"f.{suffix}",
    )
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{suffix}")(path, index=False)
    index = nwdindex.build(path, tmp_path / "index", tag_fields="t", keep_fields="t")
    for id in ("a b", "it's", ",", 'x"y'):
        expected = [number for number, own in enumerate(tags) if id in own]
        assert list(index.documents(Tag("t", id))) == expected
        assert list(index.select(where={"t": id}).documents(~Tag("t", "none"))) == expected


def test_a_set_selects_and_groups(news):
    assert news.select(where={"topic": ["sport", "UN agencies"]}).total() == 2
    assert news.select(within="topic:health").count("flu", unit="sentence") == 2
    assert news.select(where={"year": 2020}).field_values("topic") == [
        '"Heroes"',
        "health",
        "sport",
    ]


def test_records_of_tags_alone_are_told_apart(tmp_path):
    for name in "ab":
        lines = (json.dumps({"t": [name, str(number)]}) for number in range(3))
        (tmp_path / f"{name}.jsonl").write_text("\n".join(lines))
    index = nwdindex.build(sorted(tmp_path.iterdir()), tmp_path / "index", tag_fields="t")
    assert (index.total(), index.info()["tokens"], index.count("t:1"), index.count("a")) == (
        6,
        0,
        2,
        0,
    )
    assert index.terms().terms == []


@pytest.mark.parametrize("grouped_bytes", [60, 1 << 20])
def test_postings_in_any_order(tmp_path, monkeypatch, grouped_bytes):
    small.shrink(monkeypatch, chunk=1024)
    monkeypatch.setattr(postings, "_GROUPED_BYTES", grouped_bytes)
    rng, holders = random.Random(0), defaultdict(set)
    lines = ["id\tdocument", *(f"C {rng.randrange(9)}\t{rng.randrange(150)}" for _ in range(500))]
    for id, document in (line.split("\t") for line in lines[1:]):
        holders[id].add(document)
    path = tmp_path / "postings.tsv.gz"
    path.write_bytes(gzip.compress("\r\n".join(lines).encode("utf-8-sig")))
    index = nwdindex.build(path, tmp_path / "index", format="postings")
    assert index.total() == len(set().union(*holders.values()))
    assert {id: set(index.document_ids(Tag("tag", id))) for id in holders} == holders
    assert index.distance("tag:C 1", "tag:C 2", n=10**6).joint == len(
        holders["C 1"] & holders["C 2"]
    )


def test_postings_that_cannot_be_counted(tmp_path):
    first, second, bad = (tmp_path / name for name in "abc")
    first.write_text("x\t1\nx\t2\n")
    second.write_text("y\t2\ny\t3\n")
    bad.write_text("x\t1\nx 2\n")
    with pytest.raises(InputError, match="'2' is in more than one file"):
        nwdindex.build([first, second], tmp_path / "index", format="postings")
    nwdindex.build(first, tmp_path / "index", format="postings", tags="m")
    with pytest.raises(InputError, match="'2' is in more than one file"):
        nwdindex.add(tmp_path / "index", second, format="postings")
    with pytest.raises(InputError, match="line 2: expected an id, a tab"):
        nwdindex.build(bad, tmp_path / "other", format="postings")


def test_postings_keep_the_size_of_their_corpus(tmp_path):
    first, second, path = (tmp_path / name for name in ("a", "b", "index"))
    first.write_text("x\t1\nx\t2\ny\t2\ny\t3\nz\t4\n")
    second.write_text("z\t5\n")
    with pytest.raises(InputError, match="name 4 documents"):
        nwdindex.build(first, path, format="postings", corpus_size=3)
    index = nwdindex.build(first, path, format="postings", corpus_size=100)
    found = index.distance("tag:x", "tag:y")
    assert (found.n, found.expected, found.chance) == pytest.approx((100, 0.04, 1))
    assert index.network(among="tag", fdr=1).q == pytest.approx(3 * (1 - 98 * 97 / 9900))
    assert index.frequency("tag:x").share[0, 0] == 0.02
    assert index.terms(among="tag").dp[0] == index.frequency("tag:x").dp[0, 0] == 0.98
    parts = index.select(within="tag:z"), index.select(within=~Tag("tag", "z"))
    assert [part.counts("tag:x").n for part in parts] == [1, 99]
    with pytest.raises(nwdindex.UsageError, match="96 documents that no posting names"):
        index.count(~Tag("tag", "z"))
    index.delete(["4"])
    assert nwdindex.add(path, second).counts("tag:x").n == 99
    first.write_text("x\t9\n")
    other = nwdindex.build(first, tmp_path / "other", format="postings")
    with pytest.raises(InputError, match="cannot be merged"):
        nwdindex.merge([path, other.path], tmp_path / "both")
    second.write_text("z\t6\n")
    assert nwdindex.add(path, second, corpus_size=100).counts("tag:x").n == 100
