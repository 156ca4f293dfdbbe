"""An open index keeps its view, whatever writers do."""

import contextlib
import multiprocessing
import os
import pickle
import subprocess
import sys
import time

import pytest

import nwdindex
from nwdindex.errors import IndexLockedError, StorageError
from nwdindex.store import manifest as manifests
from tests.support import small
from tests.support.systems import posix_only

OLD, MORE = small.documents(1, 30), small.documents(2, 30)


@pytest.fixture
def index(tmp_path):
    return nwdindex.build(OLD, tmp_path / "index")


def test_a_reader_outlives_add_merge_and_force(index):
    nwdindex.add(index.path, MORE)
    grown = nwdindex.open(index.path)
    nwdindex.merge(index.path, index.path)
    nwdindex.build(MORE, index.path, force=True)
    small.assert_counts(index, OLD)
    small.assert_counts(grown, OLD + MORE)
    assert [document.text for document in small.stored(index)] == [d.text for d in OLD]


def test_another_process_gets_the_same_view(index):
    nwdindex.add(index.path, MORE)
    script = (
        "import pickle, sys; i = pickle.load(sys.stdin.buffer); print(i.total(), i.count('ban'))"
    )
    sent = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(index), capture_output=True, check=True
    )
    assert list(map(int, sent.stdout.split())) == [len(OLD), small.Model(OLD).count("ban")]


@posix_only
def test_a_view_whose_files_are_gone_is_sent_whole_or_not_at_all(index):
    old, grown = pickle.dumps(index), pickle.dumps(nwdindex.add(index.path, MORE))
    nwdindex.merge(index.path, index.path)
    small.assert_counts(pickle.loads(grown), OLD + MORE)
    with pytest.raises(StorageError, match="replaced"):
        pickle.loads(old)


@pytest.mark.parametrize(
    "fingerprint_of",
    [lambda path: nwdindex.open(path).fingerprint, lambda p: nwdindex.verify(p)["fingerprint"]],
    ids=["open", "verify"],
)
def test_a_commit_between_manifest_and_segments(index, monkeypatch, fingerprint_of):
    read, written = manifests.read, []
    index.close()  # or Windows would keep its files

    def read_then_commit(path):
        monkeypatch.setattr(manifests, "read", read)
        manifest = read(path)
        written.append(nwdindex.build(MORE, path, force=True))
        return manifest

    monkeypatch.setattr(manifests, "read", read_then_commit)
    assert fingerprint_of(index.path) == written[0].fingerprint != index.fingerprint


def test_a_second_writer_in_the_same_process_is_refused(tmp_path):
    def documents():
        yield from OLD
        with pytest.raises(IndexLockedError):
            nwdindex.build(MORE, tmp_path / "index")
        yield from MORE

    assert nwdindex.build(documents(), tmp_path / "index").total() == len(OLD + MORE)


def keep_adding(path, writer):
    for number in range(12):
        while True:
            with contextlib.suppress(IndexLockedError):
                if number % 4:
                    nwdindex.add(path, [nwdindex.Document(f"{writer}-{number}", "added")])
                else:
                    nwdindex.merge(path, path)
                break
            time.sleep(0.002)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@posix_only
def test_racing_writers_lose_nothing(index):
    fork = multiprocessing.get_context("fork")
    writers = [fork.Process(target=keep_adding, args=(index.path, name)) for name in "abc"]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        now = nwdindex.open(index.path)
        assert now.count("added") == now.total() - len(OLD)
        time.sleep(0.01)
    assert [writer.exitcode for writer in writers] == [0, 0, 0]
    assert nwdindex.open(index.path).count("added") == 3 * 9


def test_an_index_works_moved_and_without_its_sources(tmp_path):
    source = small.write_jsonl(tmp_path / "a.jsonl", OLD)
    nwdindex.build(source, tmp_path / "index").close()
    source.unlink()
    moved = (tmp_path / "index").rename(tmp_path / "moved [1] ü")
    assert not any(os.fsencode(tmp_path) in content for content in small.contents(moved).values())
    small.assert_counts(nwdindex.open(moved), OLD)
    small.assert_counts(nwdindex.add(moved, MORE), OLD + MORE)
