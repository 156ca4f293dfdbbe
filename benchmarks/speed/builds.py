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


def _scaled(note: str, share: int) -> str:
    scaled = f"the peer timed on 1/{share} of the input and scaled" * (share > 1)
    return "; ".join(filter(None, (scaled, note)))


def web_text(
    corpora: Corpora, timer: Timer, megabytes: int = 3200, share: int = 1
) -> Iterator[Row]:
    whole, part = (corpora.web_text(megabytes * 10**6 // n) for n in (1, share))
    ours, theirs = corpora.work / "built.nwd", corpora.work / "built.tantivy"

    def build(source: Path) -> dict:
        return json.loads(python(*_command([source], ours, text=True)))

    build(corpora.web_text(10**7))  # It may compile.
    times, answers, note = timer.interleave(
        {
            "nwdindex": partial(build, whole),
            "tantivy": partial(
                python, "-m", "benchmarks.speed.tantivy_peer", "--text", theirs, part
            ),
        }
    )
    if share > 1:
        build(part)
    index, peer = nwdindex.open(ours), Counter(theirs).searcher
    same("documents", peer.num_docs == index.total() + _wordless(index))
    same("counts", [index.count(w) for w in PROBES] == [peer.doc_freq("text", w) for w in PROBES])
    size = f"{whole.stat().st_size / 1e6:,.0f} MB, {answers['nwdindex']['terms']:,} terms"
    work = f"JSON Lines with a growing vocabulary to index, with text ({size})"
    scaled = times["tantivy"] * whole.stat().st_size / part.stat().st_size
    beside = "tantivy storing the text"
    yield Row(work, beside, times["nwdindex"], scaled, 2, note=_scaled(note, share))


def _wordless(index: nwdindex.Index) -> int:
    return index.info()["skipped"].get("no tokens", 0)


def dumps(corpora: Corpora, timer: Timer, share: int = 1) -> Iterator[Row]:
    for kind in ("single-stream", "multistream"):
        whole, part = (corpora.dump(kind == "multistream", n) for n in (1, share))
        yield from _dump(kind, whole, part, share, corpora.work, timer)


def _dump(kind: str, dump: Path, part: Path, share: int, work: Path, timer: Timer) -> Iterator[Row]:
    ours, theirs, extracted = work / "built.nwd", work / "built.tantivy", work / "extracted"

    def extract_and_index() -> None:
        shutil.rmtree(extracted, ignore_errors=True)
        options = ["--json", "--no-templates", "-q", "-b", "100M", "--processes", cores()]
        python("-m", "wikiextractor.WikiExtractor", *options, "-o", extracted, part)
        python("-m", "benchmarks.speed.tantivy_peer", theirs, *sorted(extracted.glob("*/wiki_*")))

    _build([Path("data/sample.xml")], ours)  # It may compile.
    times, answers, note = timer.interleave(
        {
            "nwdindex": lambda: _build([dump], ours),
            "WikiExtractor": extract_and_index,
            "indexed_bzip2": lambda: int(python("-c", DECOMPRESS, dump, cores())),
        }
    )
    if share > 1:
        _build([part], ours)
    # The extractors differ on purpose: WikiExtractor drops lists and tables, and so empties pages.
    index, peer = nwdindex.open(ours), Counter(theirs).searcher
    pages = sum(file.read_bytes().count(b"\n") for file in extracted.glob("*/wiki_*"))
    same(f"{pages} and {index.total()} pages", pages == index.total())
    same("pages with text", peer.num_docs >= 0.9 * pages)
    same("counts", all(index.count(word) >= peer.doc_freq("text", word) for word in PROBES))
    size = f"{dump.stat().st_size / 1e6:.0f} MB, {answers['indexed_bzip2'] / 1e6:,.0f} MB of XML"
    work_done, mine = f"dump to index, {kind} ({size})", times["nwdindex"]
    scaled = times["WikiExtractor"] * dump.stat().st_size / part.stat().st_size
    yield Row(work_done, "WikiExtractor, then tantivy", mine, scaled, 12, note=_scaled(note, share))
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
    """The README's first commands, with a cache of kernels that starts empty."""
    cache, index = corpora.work / "cache", corpora.work / "first.nwd"

    def command(*words: object, cold: bool = True) -> str:
        environment = {**os.environ, "NWDINDEX_CACHE": str(cache)} if cold else None
        line = [sys.executable, "-m", "nwdindex", *map(str, words)]
        return subprocess.check_output(line, env=environment, text=True, stderr=subprocess.DEVNULL)

    words = ("count", index, "aristotle", "plato")
    phrases = ("distance", index, "abraham lincoln", "civil war")

    def build_and_count(cold: bool = True) -> str:
        shutil.rmtree(cache, ignore_errors=True)
        command("build", "data/sample.xml", "-o", index, "--force", cold=cold)
        return command(*words, cold=cold)

    expected = {"first": build_and_count(cold=False), "phrases": command(*phrases, cold=False)}
    times, answers, _ = timer.interleave(
        {"first": build_and_count, "phrases": partial(command, *phrases)}
    )
    same("answers with an empty and a full cache", answers == expected)
    first = "a new user's first `build` and `count`"
    yield Row(first, "the limit", times["first"], 15, 1, is_bound=True)
    yield Row("the first question with a phrase after that", "the same", times["phrases"], 15, None)
