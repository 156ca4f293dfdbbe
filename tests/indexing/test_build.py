"""What a build indexes, and that its files depend on nothing else."""

import bz2
import hashlib
import random
import threading

import pytest
import zstandard

import nwdindex
from nwdindex.corpus.sources import FileSource
from nwdindex.errors import InputError
from nwdindex.indexing import ingest, local, pages, run, task
from tests.support import corpus, small


def test_files_do_not_depend_on_jobs_memory_or_place(tmp_path):
    built = []
    for place, (jobs, memory) in enumerate([(1, "2G"), (2, "2G"), (5, "8G"), (2, "512M")]):
        folder = tmp_path / str(place)
        sources = [
            small.write_jsonl(folder / "a.jsonl", small.documents(1, 200)),
            small.write_wiki(folder / "b.xml", 2, [*range(1, 20), 4, 1]),
        ]
        index = nwdindex.build(sources, folder / "index", jobs=jobs, memory=memory)
        built.append(small.contents(index.path))
    assert index.info()["segments"] > 2
    assert all(files == built[0] for files in built)


def test_fingerprint_and_counts_do_not_depend_on_the_cuts(tmp_path, monkeypatch):
    documents = small.documents(1, 150)
    in_pieces = nwdindex.build(documents, tmp_path / "pieces")
    monkeypatch.setattr(task, "TASK_BYTES", 8000)
    monkeypatch.setattr(run, "_MAX_DOCUMENTS", 10)
    several_runs_a_task = nwdindex.build(documents, tmp_path / "runs")
    monkeypatch.undo()
    whole = nwdindex.build(documents, tmp_path / "whole")
    assert whole.info()["segments"] == 1 < in_pieces.info()["segments"]
    for index in (in_pieces, several_runs_a_task):
        assert index.fingerprint == whole.fingerprint
        small.assert_counts(index, documents)


def test_equal_tasks_each_count(tmp_path):
    index = nwdindex.build([nwdindex.Document(1, "bal ban " * 250)] * 30, tmp_path / "index")
    assert index.count("bal ban") == index.total() == 30
    nwdindex.verify(index.path)


@pytest.mark.parametrize("seed", range(3))
def test_each_page_counts_once_in_its_newest_revision(tmp_path, monkeypatch, seed):
    """Copies lie in several files and tasks, and the newest may be a redirect or hold no token."""
    monkeypatch.setattr(pages, "_ROWS_AT_ONCE", 30)
    chance = random.Random(seed)
    sources, copies = [], []
    for number, wiki in enumerate(["enwiki", "enwiki", "simplewiki", "enwiki"]):
        written = []
        for _ in range(25):
            id, year = chance.randint(1, 30), chance.randint(2020, 2023)
            kind = chance.choice(["article"] * 4 + ["redirect", "blank"])
            text = " ".join(chance.choices(small.WORDS, k=20))
            revision = corpus.revision("" if kind == "blank" else text, year, year)
            more = '<redirect title="Other"/>' if kind == "redirect" else ""
            written.append(corpus.page(id, "!" if kind == "blank" else "T", revision, more=more))
            copies.append(((wiki, id), year, kind, text, number))
        content = corpus.dump(*written, site=f"<dbname>{wiki}</dbname>")
        sources.append(corpus.write(tmp_path / f"{number}.xml", content))
    newest = [
        copy
        for copy in copies
        if copy is max((c for c in copies if c[0] == copy[0]), key=lambda c: c[1])
    ]
    expected = [copy for copy in newest if copy[2] == "article"]

    index = nwdindex.build(sources, tmp_path / "index", jobs=2)
    documents, info = small.stored(index), index.info()
    assert [(d.id, d.text) for d in documents] == [(str(c[0][1]), c[3]) for c in expected]
    assert [s["documents"] for s in info["sources"]] == [
        sum(copy[4] == number for copy in expected) for number in range(4)
    ]
    assert info["documents"] + sum(info["skipped"].values()) == len(copies)
    small.assert_counts(index, documents)
    assert list(nwdindex.extract(sources)) == documents
    assert nwdindex.build(documents, tmp_path / "again").fingerprint == index.fingerprint


def test_extract_gives_what_is_indexed(tmp_path):
    empty = [nwdindex.Document("empty", "?!", fields={"year": "1999"})]
    sources = [
        small.write_jsonl(tmp_path / "a.jsonl", empty + small.documents(1, 20) + empty),
        small.write_wiki(tmp_path / "b.xml", 2, range(1, 9)),
        small.write_jsonl(tmp_path / "c.jsonl", small.documents(3, 20)),
        small.write_wiki(tmp_path / "d.xml", 4, range(5, 12), year=2021),
    ]
    index = nwdindex.build(sources, tmp_path / "index", keep_fields="year")
    assert index.total() == 20 + 11 + 20
    assert list(nwdindex.extract(sources, keep_fields="year")) == small.stored(index)


def test_bad_records_past_the_limit_are_counted(tmp_path, monkeypatch):
    for module in (task, ingest):
        monkeypatch.setattr(module, "LISTED_BAD_RECORDS", 5)
    source = corpus.write(tmp_path / "a.jsonl", '{"text": "bal"}\n{"text": \n' * 200)
    info = nwdindex.build(source, tmp_path / "index", skip_bad=True).info()
    assert [f"line {2 * n}:" in problem for n, problem in enumerate(info["bad_records"], 1)] == [
        True
    ] * 5
    assert (info["documents"], info["skipped"]) == (200, {ingest.UNLISTED: 195})


def test_files_are_read_side_by_side_and_the_first_fault_is_named(tmp_path, monkeypatch):
    good = small.write_jsonl(tmp_path / "a.jsonl", small.documents(1, 60))
    good.write_text(good.read_text() + "{late\n")
    sources = [good, corpus.write(tmp_path / "b.jsonl", "{early\n")]
    meeting, chunks = threading.Barrier(2, timeout=60), FileSource.chunks

    def once_both_are_open(*arguments):
        meeting.wait()
        return chunks(*arguments)

    monkeypatch.setattr(FileSource, "chunks", once_both_are_open)
    with pytest.raises(InputError, match=r"a\.jsonl, line 61"):
        nwdindex.build(sources, tmp_path / "index", jobs=2)


def test_a_source_that_needs_more_than_one_readers_share(tmp_path):
    packer = zstandard.ZstdCompressor(
        compression_params=zstandard.ZstdCompressionParameters(
            window_log=30, hash_log=10, chain_log=10
        )
    ).compressobj()
    wide = corpus.write(tmp_path / "a.txt.zst", packer.compress(b"hay") + packer.flush())
    sources = [wide, corpus.write(tmp_path / "b.txt", "barn")]
    assert nwdindex.build(sources, tmp_path / "index", jobs=2).total() == 2


@pytest.mark.parametrize("dumps", [1, 2])
def test_a_multistream_dump_is_read_in_parts(tmp_path, monkeypatch, dumps):
    monkeypatch.setattr(local, "LANE_BYTES", 1500)
    xml = small.write_wiki(tmp_path / "a.xml", 1, [*range(1, 40), 3]).read_bytes()
    xml += xml.replace(b"enwiki", b"dewiki") * (dumps - 1)
    streams = b"".join(bz2.compress(xml[at : at + 2000]) for at in range(0, len(xml), 2000))
    plain, packed = (
        corpus.write(tmp_path / n, c) for n, c in {"a.xml": xml, "a.bz2": streams}.items()
    )
    expected = nwdindex.build(plain, tmp_path / "plain")
    if dumps == 1:
        monkeypatch.setattr(FileSource, "chunks", None)
    one, two = (nwdindex.build(packed, tmp_path / f"{jobs}", jobs=jobs) for jobs in (1, 2))
    assert (one.fingerprint, one.total()) == (expected.fingerprint, 39 * dumps)
    assert one.info()["sources"][0]["sha256"] == hashlib.sha256(streams).hexdigest()
    assert small.contents(one.path) == small.contents(two.path)
