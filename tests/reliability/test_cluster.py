"""Builds on a real Dask scheduler and two worker processes, all on loopback."""

import bz2
import contextlib
import json
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

import nwdindex
from nwdindex import workers
from nwdindex.corpus.sources import FileSource
from nwdindex.errors import InputError, NwdIndexError, StorageError
from nwdindex.indexing import cluster, compaction, contents, task
from tests.support import corpus, small

distributed = pytest.importorskip("distributed")
pyarrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")

# Dask serves HTTP even without a dashboard, on every interface unless it is given one.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
FILES = {"bytes": None, "segments": None}


@dataclass
class Cluster:
    address: str
    client: object
    scheduler: subprocess.Popen
    workers: list


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The tests that end its processes come last."""
    folder = tmp_path_factory.mktemp("dask")
    card = folder / "scheduler.json"
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler, address = start("scheduler", "--port", "0", "--scheduler-file", card), None
        while not address:
            assert scheduler.poll() is None
            time.sleep(0.05)
            with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
                address = json.loads(card.read_text())["address"]
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", folder]
        started = [start("worker", address, *options) for _ in range(2)]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield Cluster(address, client, scheduler, started)


@pytest.fixture
def sources(tmp_path, monkeypatch):
    """A multistream dump with outdated pages, Parquet row groups, and a folder of files."""
    monkeypatch.setattr(cluster, "SPLIT_BYTES", 1500)
    xml = small.write_wiki(tmp_path / "wiki.xml", 1, [*range(1, 60), 3, 40]).read_bytes()
    streams = (bz2.compress(xml[at : at + 2000]) for at in range(0, len(xml), 2000))
    table = {"text": [document.text for document in small.documents(2, 120)]}
    parquet.write_table(pyarrow.table(table), tmp_path / "rows.parquet", row_group_size=20)
    for document in small.documents(3, 40):
        corpus.write(tmp_path / "folder" / f"{document.id}.txt", document.text)
    corpus.write(tmp_path / "folder" / ".hidden", "left out")
    corpus.write(tmp_path / "folder" / "binary", bytes(range(256)))
    return [
        corpus.write(tmp_path / "wiki.xml.bz2", b"".join(streams)),
        tmp_path / "rows.parquet",
        tmp_path / "folder",
        small.write_wiki(tmp_path / "newer.xml", 4, [7, 70], year=2024),
    ]


def assert_as_local(index, sources):
    local = nwdindex.build(sources, index.path.with_name("local"), force=True)
    assert index.info() | FILES == local.info() | FILES
    small.assert_counts(index, small.stored(local))
    assert not (index.path / "unfinished").exists()


def test_workers_read_the_splits_of_each_kind(dask, sources, tmp_path, monkeypatch):
    submitted, submit = [], dask.client.submit

    def noting(entry, version, folder, function, *arguments, **options):
        submitted.append((function.__name__, arguments[0]))
        return submit(entry, version, folder, function, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(dask.client, "submit", noting)
        # The client itself hashes, indexes, rewrites and merges nothing.
        patch.setattr(FileSource, "_read_all", None)
        patch.setattr(task, "_invert", None)
        patch.setattr(contents, "less", None)
        patch.setattr(compaction, "merged", None)
        patch.setattr(compaction, "FAN_IN", 8)
        index = nwdindex.build(sources, tmp_path / "index", scheduler=dask.client)
    assert [submitted.count(("_index", source)) > 2 for source in range(4)] == [1, 1, 1, 0]
    assert [name for name, _ in submitted].count("_write_on_worker") > 2
    assert dask.client.status == "running"
    assert_as_local(index, sources)


def test_an_address_relative_paths_and_add(dask, sources, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nwdindex.build("rows.parquet", "index", scheduler=dask.address)
    assert_as_local(nwdindex.add("index", "folder", scheduler=dask.address), sources[1:3])


def test_a_link_is_led_through_a_redirect_that_another_worker_read(dask, tmp_path):
    pages = [corpus.page(1, "Barn", "[[owls]]"), corpus.page(2, "Owls", "#REDIRECT [[Owl]]")]
    dumps = [
        corpus.write(tmp_path / f"{n}.xml.bz2", bz2.compress(corpus.dump(page).encode()))
        for n, page in enumerate(pages)
    ]
    index = nwdindex.build(dumps, tmp_path / "index", tags="link", scheduler=dask.client)
    assert index.count(nwdindex.Tag("link", "Owl")) == 1


def test_an_iterable_is_indexed_by_the_client(dask, tmp_path):
    documents = small.documents(1, 20)
    index = nwdindex.build(iter(documents), tmp_path / "index", scheduler=dask.client)
    assert_as_local(index, documents)


def test_bad_input_on_a_worker(dask, tmp_path):
    source = corpus.write(tmp_path / "a.jsonl", '{"text": "good"}\n{"text": bad}\n')
    with pytest.raises(InputError, match=r"a\.jsonl, line 2"):
        nwdindex.build(source, tmp_path / "index", scheduler=dask.client)
    assert not (tmp_path / "index").exists()


def test_a_worker_of_another_version_or_file_system(tmp_path):
    with pytest.raises(NwdIndexError, match=r"the client has 0\.0\.0"):
        workers.on_worker("0.0.0", tmp_path, print)
    with pytest.raises(StorageError, match="shared file system"):
        workers.on_worker(nwdindex.__version__, tmp_path / "not mounted", print)


def test_no_scheduler_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
    with pytest.raises(NwdIndexError, match=f"no Dask scheduler answers at {address}"):
        nwdindex.build(small.documents(1, 1), tmp_path / "index", scheduler=address)
    assert not (tmp_path / "index").exists()


def kill_at_third_rename(dask, worker, victim):
    """By then the worker has finished one task, and has a file of the next under way."""
    script = f"""
import itertools, os
from nwdindex.store import disk
def rename(*paths, calls=itertools.count(), rename=disk.rename):
    if next(calls) == 2:
        os.kill({victim.pid}, {signal.SIGKILL:d})
    rename(*paths)
if os.getpid() == {worker.pid}:
    disk.rename = rename
"""
    dask.client.run(lambda: exec(script, {}))


def test_a_worker_is_killed_midway(dask, sources, tmp_path):
    kill_at_third_rename(dask, dask.workers[0], dask.workers[0])
    index = nwdindex.build(sources, tmp_path / "index", scheduler=dask.address)
    assert dask.workers[0].wait(10) == -signal.SIGKILL
    assert_as_local(index, sources)


def test_the_scheduler_is_killed_midway(dask, sources, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 1)
    kill_at_third_rename(dask, dask.workers[1], dask.scheduler)
    dask.client.close()
    with pytest.raises(NwdIndexError, match="the cluster failed"):
        nwdindex.build(sources, tmp_path / "index", scheduler=dask.address)
    assert list(tmp_path.glob("index/unfinished/*/*.receipt"))
    dask.workers[1].kill()
    dask.workers[1].wait()
    assert_as_local(nwdindex.build(sources, tmp_path / "index"), sources)
