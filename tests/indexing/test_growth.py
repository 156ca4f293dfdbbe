"""`add` and `merge` give what a single build gives, or refuse."""

import gzip
import shutil

import pytest

import nwdindex
from nwdindex.errors import InputError, StorageError, UsageError
from nwdindex.indexing import compaction, copies, operations
from nwdindex.indexing.budget import Budget
from tests.support import small

YEAR = {"keep_fields": ["year"]}


@pytest.fixture
def sources(tmp_path):
    return [
        small.write_jsonl(tmp_path / "a.jsonl", small.documents(1, 110)),
        small.write_jsonl(tmp_path / "b.jsonl", small.documents(2, 30)),
        small.write_wiki(tmp_path / "c.xml", 3, [*range(1, 15), 2, 3]),
        small.write_wiki(tmp_path / "d.xml", 4, range(20, 26)),
    ]


def assert_same(index, single):
    ours, theirs = index.info(), single.info()
    for key in ours.keys() - {"segments", "bytes", "recipe"}:
        assert ours[key] == theirs[key], key
    assert small.stored(index) == small.stored(single)
    small.assert_counts(index, small.stored(single))
    nwdindex.verify(index.path)


def test_adding_gives_a_single_build(sources, tmp_path):
    single = nwdindex.build(sources, tmp_path / "single", **YEAR)
    nwdindex.build(sources[0], tmp_path / "grown", **YEAR)
    for source in sources[1:]:
        grown = nwdindex.add(tmp_path / "grown", source)
    assert_same(grown, single)
    assert grown.select(where={"year": 2019}).total() == 47


def test_merging_gives_a_single_build(sources, tmp_path):
    single = nwdindex.build(sources, tmp_path / "single", **YEAR)
    parts = [
        nwdindex.build(source, tmp_path / source.stem, **YEAR if source.suffix != ".xml" else {})
        for source in sources
    ]
    before = small.contents(parts[0].path)
    merged = nwdindex.merge([part.path for part in parts], tmp_path / "merged")
    assert_same(merged, single)
    assert 1 < merged.info()["segments"] < sum(part.info()["segments"] for part in parts)
    assert small.contents(parts[0].path) == before

    parts[0].close()  # or Windows would keep its old files
    assert_same(nwdindex.merge([part.path for part in parts], parts[0].path), single)
    assert small.contents(parts[0].path) == small.contents(merged.path)


def test_add_keeps_the_settings_of_the_index(tmp_path):
    settings = {"keep_case": True, "fold_accents": True, "text": False}
    both = [nwdindex.Document(1, "Año"), nwdindex.Document(2, "Año año")]
    nwdindex.build(both[:1], tmp_path / "grown", **settings)
    grown = nwdindex.add(tmp_path / "grown", both[1:])
    assert (grown.count("Ano"), grown.count("ano"), grown.has_text) == (2, 1, False)
    assert grown.fingerprint == nwdindex.build(both, tmp_path / "single", **settings).fingerprint


def test_many_adds_leave_few_segments(tmp_path, monkeypatch):
    monkeypatch.setattr(compaction, "MOST_SEGMENTS", 4)
    documents = small.documents(5, 30)
    nwdindex.build(documents, tmp_path / "grown")
    (large,) = (tmp_path / "grown").glob("*.segment")

    def segments_after(text):
        documents.append(nwdindex.Document(len(documents), text))
        grown = nwdindex.add(tmp_path / "grown", documents[-1:])
        assert grown.info()["segments"] == len(list(grown.path.glob("*.segment")))
        return grown.info()["segments"]

    # The large segment is left alone until a quarter as much has come after it.
    assert [segments_after(word) for word in small.WORDS[:9]] == [2, 3, 4] * 3
    assert large.exists()
    assert segments_after("bal " * 300) == 1
    grown = nwdindex.open(tmp_path / "grown")
    assert grown.fingerprint == nwdindex.build(documents, tmp_path / "single").fingerprint
    small.assert_counts(grown, documents)


def recompressed(source):
    copy = source.with_name("copy.jsonl.gz")
    copy.write_bytes(gzip.compress(source.read_bytes()))
    return copy, {}


def grown_file(source):
    more = small.write_jsonl(source.with_name("more.jsonl"), small.documents(9, 3))
    more.write_bytes(source.read_bytes() + more.read_bytes())
    return more, {}


def with_other_options(source):
    return shutil.copy(source, source.with_name("renamed.jsonl")), YEAR


def with_a_new_one(source):
    return [source.with_name("d.xml"), source], {}


@pytest.mark.parametrize("again", [recompressed, grown_file, with_other_options, with_a_new_one])
def test_a_source_that_is_already_in_is_refused(sources, tmp_path, monkeypatch, again):
    monkeypatch.setattr(Budget, "at_once", lambda *_: 17)
    index = nwdindex.build(sources[:2], tmp_path / "index").path
    before = small.contents(index)
    source, options = again(sources[1])
    with pytest.raises(InputError, match="already in"):
        nwdindex.add(index, source, **options)
    other = nwdindex.build(source, tmp_path / "other", **options).path
    with pytest.raises(InputError, match="already in"):
        nwdindex.merge([index, other], tmp_path / "merged")
    assert small.contents(index) == before
    assert not (tmp_path / "merged").exists()


def test_pages_that_are_already_in_are_refused(sources, tmp_path):
    index = nwdindex.build(sources[2], tmp_path / "index").path
    nwdindex.add(index, sources[3])
    before = small.contents(index)
    newer = small.write_wiki(tmp_path / "newer.xml", 8, [14, 15, 20], year=2024)
    with pytest.raises(InputError, match=r"2 of the enwiki pages .* page id 14"):
        nwdindex.add(index, newer)
    with pytest.raises(InputError, match="2 of the enwiki pages"):
        nwdindex.merge([index, nwdindex.build(newer, tmp_path / "other").path], index)
    assert small.contents(index) == before

    newer.write_text(newer.read_text().replace("enwiki", "simplewiki"))
    assert nwdindex.add(index, newer).total() == 14 + 6 + 3


def test_documents_that_are_already_in_count_once(tmp_path):
    documents = small.documents(1, 6)
    first = nwdindex.build(documents[:4], tmp_path / "first").path
    second = nwdindex.build(documents[2:], tmp_path / "second").path
    with pytest.raises(InputError, match=r"2 of the documents in .*second are already in"):
        nwdindex.merge([first, second], tmp_path / "merged")
    grown = nwdindex.add(first, documents[2:])
    assert grown.fingerprint == nwdindex.build(documents, tmp_path / "single").fingerprint
    assert grown.info()["skipped"] == {copies.COPY: 2}


def test_an_input_is_compacted_during_a_merge(sources, tmp_path, monkeypatch):
    grown = nwdindex.build(sources[1], tmp_path / "grown").path
    expected = nwdindex.add(grown, sources[3]).fingerprint
    compact = operations.compact

    def after_another_writer(*arguments):
        monkeypatch.setattr(operations, "compact", compact)
        nwdindex.merge(grown, grown)
        return compact(*arguments)

    monkeypatch.setattr(operations, "compact", after_another_writer)
    assert nwdindex.merge(grown, tmp_path / "merged").fingerprint == expected


def test_merge_refuses_what_does_not_fit_together(sources, tmp_path):
    plain = nwdindex.build(sources[1], tmp_path / "plain").path
    cased = nwdindex.build(sources[3], tmp_path / "cased", keep_case=True).path
    bare = nwdindex.build(sources[3], tmp_path / "bare", text=False).path
    before = small.contents(tmp_path)
    for inputs, output, error, message in [
        ([plain, cased], "out", InputError, "keep_case"),
        ([plain, plain], "out", InputError, "already in"),
        ([plain, bare], "plain", InputError, "would lose its own"),
        ([plain], "bare", StorageError, "force=True"),
        ([plain, tmp_path / "none"], "none", StorageError, "no such index"),
        ([], "out", UsageError, "no index"),
    ]:
        with pytest.raises(error, match=message):
            nwdindex.merge(inputs, tmp_path / output)
    assert small.contents(tmp_path) == before
    assert not nwdindex.merge([plain, bare], tmp_path / "out").has_text
