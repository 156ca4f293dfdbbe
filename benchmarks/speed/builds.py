"""Building: whole processes, with reading and parsing on both sides."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import psutil

import nwdindex
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.tantivy_peer import Counter
from benchmarks.speed.timing import Row, Timer, python, same
from nwdindex.machine import cores

# Plain words, which both tokenisers find alike.
PROBES = ("aristotle", "giraffe", "parliament", "volcano")
DECOMPRESS = """
import sys, indexed_bzip2
with indexed_bzip2.open(sys.argv[1], parallelization=int(sys.argv[2])) as file:
    buffer = bytearray(4 << 20)
    print(sum(iter(lambda: file.readinto(buffer), 0)))
"""


def _command(sources: Sequence[Path], output: Path, text: bool = False) -> list[object]:
    shutil.rmtree(output, ignore_errors=True)
    return [
        "-m",
        "nwdindex",
        "build",
        *sources,
        "-o",
        output,
        "--json",
        *([] if text else ["--no-text"]),
    ]


def _build(sources: Sequence[Path], output: Path, pinned: Sequence[int] | None = None) -> dict:
    return json.loads(python(*_command(sources, output), cores=pinned))


def _size(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e6


def json_lines(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    files, ours, theirs = (
        corpora.json_lines,
        corpora.work / "built.nwd",
        corpora.work / "built.tantivy",
    )
    available = sorted(os.sched_getaffinity(0))
    info = _build(files, ours)
    times, _, note = timer.interleave(
        {
            "nwdindex": lambda: _build(files, ours),
            "tantivy": lambda: python("-m", "benchmarks.speed.tantivy_peer", theirs, *files),
            "one": lambda: _build(files, ours, available[:1]),
            **({"two": lambda: _build(files, ours, available[:2])} if cores() > 2 else {}),
        }
    )
    index, peer = nwdindex.open(ours), Counter(theirs).searcher
    same("documents", peer.num_docs == info["documents"])
    same("counts", [index.count(w) for w in PROBES] == [peer.doc_freq("text", w) for w in PROBES])
    yield Row("JSON Lines to index", "tantivy", times["nwdindex"], times["tantivy"], 2.5, note=note)
    yield Row(
        "the same on two cores", "one core", times.get("two", times["nwdindex"]), times["one"], 1.6
    )
    yield Row("index size", "tantivy", _size(ours), _size(theirs), 1 / 1.25, "MB", is_bound=True)
    times, _, note = timer.interleave(
        {
            "nwdindex": lambda: python(*_command(files, ours, text=True)),
            "tantivy": lambda: python(
                "-m", "benchmarks.speed.tantivy_peer", "--text", theirs, *files
            ),
        }
    )
    beside = "tantivy storing the text"
    yield Row(
        "JSON Lines to index, with text", beside, times["nwdindex"], times["tantivy"], 2, note=note
    )
    yield Row("index size, with text", beside, _size(ours), _size(theirs), None, "MB")


def dumps(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    for kind in ("single-stream", "multistream"):
        yield from _dump(kind, corpora.dump(kind == "multistream"), corpora.work, timer)


def _dump(kind: str, dump: Path, work: Path, timer: Timer) -> Iterator[Row]:
    ours, theirs, extracted = work / "built.nwd", work / "built.tantivy", work / "extracted"

    def extract_and_index() -> None:
        shutil.rmtree(extracted, ignore_errors=True)
        options = ["--json", "--no-templates", "-q", "-b", "100M", "--processes", cores()]
        python("-m", "wikiextractor.WikiExtractor", *options, "-o", extracted, dump)
        python("-m", "benchmarks.speed.tantivy_peer", theirs, *sorted(extracted.glob("*/wiki_*")))

    times, answers, note = timer.interleave(
        {
            "nwdindex": lambda: _build([dump], ours),
            "WikiExtractor": extract_and_index,
            "indexed_bzip2": lambda: int(python("-c", DECOMPRESS, dump, cores())),
        }
    )
    # The extractors differ on purpose: WikiExtractor drops lists and tables, and so some pages.
    index, peer = nwdindex.open(ours), Counter(theirs).searcher
    same("documents", 0.95 * index.total() <= peer.num_docs <= index.total())
    same("counts", all(index.count(word) >= peer.doc_freq("text", word) for word in PROBES))
    size = f"{dump.stat().st_size / 1e6:.0f} MB, {answers['indexed_bzip2'] / 1e6:,.0f} MB of XML"
    work_done, mine = f"dump to index, {kind} ({size})", times["nwdindex"]
    yield Row(work_done, "WikiExtractor, then tantivy", mine, times["WikiExtractor"], 12, note=note)
    yield Row(work_done, "indexed_bzip2 alone", mine, times["indexed_bzip2"], 1 / 3, is_bound=True)


def _peak_memory(command: Sequence[object]) -> int:
    """The peak of a process's anonymous resident memory."""
    peak = 0
    with subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL) as child:
        process = psutil.Process(child.pid)
        while child.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.02)
    same("the build failed", child.returncode == 0)
    return peak


def growth(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    whole, tenth = corpora.work / "whole.nwd", corpora.work / "tenth.nwd"
    files = corpora.large
    peaks = []
    times, _, note = timer.interleave(
        {
            "whole": lambda: peaks.append(_peak_memory(_command(files, whole))),
            "tenth": lambda: _peak_memory(_command(files[: len(files) // 10], tenth)),
        }
    )
    print(
        {key: value for key, value in nwdindex.open(whole).info().items() if isinstance(value, int)}
    )
    bound = partial(Row, is_bound=True)
    yield bound(
        "building all of it", "a tenth of it", times["whole"], times["tenth"], 1 / 11, note=note
    )
    yield bound("peak memory of that", "`--memory 2G`", max(peaks) / 1e6, 2**31 / 1e6, 1, "MB")


def first_run(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    cache, index = corpora.work / "cache", corpora.work / "first.nwd"
    demo = [
        ["build", corpora.data / "dumps" / "enwiki-2016.xml.bz2", "-o", index, "--force"],
        ["count", index, "aristotle", "plato"],
        ["distance", index, "abraham lincoln", "civil war"],
        ["matrix", index, "data/terms.txt", "--unit", "passage:200"],
        ["neighbors", index, "moon", "--unit", "passage:200", "--top", "5"],
    ]

    def notices(cold: bool) -> int:
        if cold:
            shutil.rmtree(cache, ignore_errors=True)
        environment = {**os.environ, "NWDINDEX_CACHE": str(cache)}
        run = partial(subprocess.run, env=environment, check=True, capture_output=True, text=True)
        said = (run([sys.executable, "-m", "nwdindex", *words]).stderr for words in demo)
        return sum(text.count("Compiling") for text in said)

    times, said, _ = timer.interleave(
        {"cold": lambda: notices(True), "warm": lambda: notices(False)}
    )
    same("only the first command compiles", said == {"cold": 1, "warm": 0})
    compiling = times["cold"] - times["warm"]
    yield Row("all the compiling of the demo", "the limit", compiling, 25, 1, is_bound=True)
