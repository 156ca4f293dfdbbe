"""Counting. The peers have their data in memory; nwdindex starts from strings and an open index."""

import array
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pyroaring import BitMap
from scipy import sparse

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, python, same
from nwdindex import Index
from nwdindex.kernels.arrays import I64s

MID_FREQUENCY = slice(100, 20_000)
PAIR_WORDS = 10_000
# A peer that would take far longer than this does a share of the work, and its time is scaled.
_PYROARING_CONTAINER_PAIRS = 5_000_000
_SCIPY_PRODUCTS = 4_000_000_000
_BLAS_DOCUMENTS = 250_000


def counting(corpora: Corpora, timer: Timer, large: bool) -> Iterator[Row]:
    index = corpora.index(large)
    words = index.terms(top=MID_FREQUENCY.stop).terms
    bitmaps = {word: index.documents(word) for word in words}
    rng = np.random.default_rng(0)
    yield _pairs(
        index,
        bitmaps,
        [(words[a], words[b]) for a, b in rng.integers(PAIR_WORDS, size=(100_000, 2))],
        timer,
    )
    middle = [words[MID_FREQUENCY][i] for i in rng.permutation(len(words[MID_FREQUENCY]))]
    yield from _matrix(
        "1,000 × 1,000 matrix, commonest terms", index, bitmaps, words[:1000], 12, timer
    )
    yield from _matrix("1,000 × 1,000, mid-frequency", index, bitmaps, middle[:1000], 4, timer)
    yield from _matrix("10,000 × 10,000, mid-frequency", index, bitmaps, middle[:10_000], 4, timer)
    yield _whole_process(index, timer)


def _pairs(
    index: Index, bitmaps: dict[str, BitMap], pairs: list[tuple[str, str]], timer: Timer
) -> Row:
    index.pair_counts(pairs)
    times, answers, note = timer.interleave(
        {
            "nwdindex": lambda: index.pair_counts(pairs),
            "pyroaring": lambda: [
                bitmaps[x].intersection_cardinality(bitmaps[y]) for x, y in pairs
            ],
        }
    )
    same("pairs", answers["nwdindex"].tolist() == answers["pyroaring"])
    return Row("100,000 pairs", "pyroaring", times["nwdindex"], times["pyroaring"], 2, note=note)


def term_matrix(bitmaps: Sequence[BitMap], documents: int) -> sparse.csr_array:
    """Terms by documents."""
    members = np.concatenate(
        [np.frombuffer(array.array("I", b.to_array()), np.int32) for b in bitmaps]
    )
    bounds = np.cumsum([0, *map(len, bitmaps)], dtype=np.int32)
    return sparse.csr_array((np.ones_like(members), members, bounds), (len(bitmaps), documents))


def _matrix(
    work: str, index: Index, bitmaps: dict[str, BitMap], words: list[str], target: int, timer: Timer
) -> Iterator[Row]:
    lists, documents = [bitmaps[word] for word in words], index.total()
    by_term = term_matrix(lists, documents)
    by_document = by_term.T.tocsr()
    products = int((np.diff(by_document.indptr).astype(np.int64) ** 2).sum())
    steps = {
        "pyroaring": 1
        + len(words) ** 2 // 2 * (1 + documents // 65536) // _PYROARING_CONTAINER_PAIRS,
        "scipy": 1 + products // _SCIPY_PRODUCTS,
    }
    rows = by_term[:: steps["scipy"]]

    def with_pyroaring() -> list[list[int]]:
        # One triangle is enough.
        return [
            list(map(lists[i].intersection_cardinality, lists[: i + 1]))
            for i in range(0, len(lists), steps["pyroaring"])
        ]

    sides = {
        "nwdindex": lambda: index.count_matrix(words),
        "pyroaring": with_pyroaring,
        "scipy": lambda: rows @ by_document,
    }
    if target > 4:
        steps["BLAS"] = 1 + documents // _BLAS_DOCUMENTS
        dense = by_document[:: steps["BLAS"]].astype(np.float32).toarray()
        sides["BLAS"] = lambda: dense.T @ dense
    index.count_matrix(words)
    times, answers, note = timer.interleave(sides)
    ours: I64s = answers["nwdindex"]
    same(work, np.array_equal(ours[:: steps["scipy"]], answers["scipy"].toarray()))
    sampled = zip(ours[:: steps["pyroaring"]], answers["pyroaring"], strict=True)
    same(work, all(row[: len(theirs)].tolist() == theirs for row, theirs in sampled))

    def row(peer: str, target: int) -> Row:
        share = f"{peer} timed on 1/{steps[peer]} of the work" if steps[peer] > 1 else note
        return Row(work, peer, times["nwdindex"], times[peer] * steps[peer], target, note=share)

    yield min(row("pyroaring", target), row("scipy", target), key=lambda row: row.theirs)
    if "BLAS" in sides:
        part = index.select(documents=range(0, documents, steps["BLAS"]))
        same(work, np.array_equal(part.count_matrix(words), answers["BLAS"]))
        yield row("BLAS", 3)


def _whole_process(index: Index, timer: Timer) -> Row:
    command = [Path(sys.executable).with_name("nwdindex"), "count", index.path, "horse", "rider"]
    times, answers, _ = timer.interleave(
        {
            "nwdindex": lambda: subprocess.run(command, capture_output=True, text=True, check=True),
            "import": lambda: python("-c", "import numpy, pyroaring"),
        }
    )
    same("count", str(index.count("horse", "rider")) in answers["nwdindex"].stdout.replace(",", ""))
    work = "`nwdindex count`, the whole process"
    beside = "importing numpy and pyroaring"
    return Row(work, beside, times["nwdindex"], times["import"], 1 / 3, is_bound=True)
