"""Fitting profiles on the real corpus: beside training word2vec, and as a whole command."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from unittest import mock

import numpy as np
from gensim.models import Word2Vec

import nwdindex
from benchmarks.costs import cost
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same
from nwdindex.analysis.base import searcher_of
from nwdindex.machine import cores
from nwdindex.store import derived

SCORES = {"wordsim353": 0.7495, "mturk287": 0.6839}
GENSIM_ONE_IN = 20
DIMENSIONS, EPOCHS = 300, 5
_LONGEST_SENTENCE = 10_000  # gensim drops the rest of a longer one


def profiles(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    index = corpora.index(large=False)
    share = index.select(documents=range(0, index.total(), GENSIM_ONE_IN))
    path = corpora.work / "word2vec.txt"
    path.write_text("".join(_sentences(share)), encoding="utf-8")

    def fit() -> object:
        """From a newly opened index and an empty cache. The kernels are loaded by then."""
        with (
            tempfile.TemporaryDirectory(dir=corpora.work) as folder,
            mock.patch.dict(os.environ, NWDINDEX_CACHE=folder),
            nwdindex.open(index.path) as fresh,
        ):
            return nwdindex.Profiles(fresh).vectors(["horse"])

    def train() -> object:
        options = {"vector_size": DIMENSIONS, "epochs": EPOCHS, "workers": cores()}
        return Word2Vec(corpus_file=str(path), **options)

    nwdindex.Profiles(index.select(documents=range(100))).vectors(["the"])
    times, _, _ = timer.interleave({"nwdindex": fit, "gensim": train})
    scale = index.total(unit="window:1") / share.total(unit="window:1")
    note = (
        f"CBOW, {DIMENSIONS} dimensions, {EPOCHS} epochs; "
        f"timed on every {GENSIM_ONE_IN}th document and scaled"
    )
    theirs = times["gensim"] * scale
    yield Row("fitting profiles", "gensim's word2vec", times["nwdindex"], theirs, 10, note=note)


def first_neighbors(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    """A whole process that finds compiled kernels, and no fitted vectors."""
    path = corpora.work / "rated.nwd"
    sources = corpora.json_lines[::-1]  # The scores are those of this order.
    with nwdindex.build(sources, path, force=True) as index:
        costs = []
        for _ in range(timer.runs + 1):  # The first may compile.
            derived.forget(index.info()["fingerprint"])
            costs.append(cost("-m", "nwdindex", "neighbors", path, "horse"))
        print(costs, flush=True)
        for name, expected in SCORES.items():
            score = nwdindex.evaluate(index, corpora.data / "eval" / f"{name}.txt").spearman
            same(f"{name} scores {score:.4f}, not {expected}", round(score, 4) >= expected)
    cpu, _, memory, *_ = map(statistics.median, zip(*costs[1:], strict=True))
    work = "the first `neighbors` on 58 million tokens"
    yield Row(f"{work}, in CPU seconds", "the limit", cpu, 15, 1, is_bound=True)
    yield Row("peak memory of that", "the limit", memory, 1000, 1, "MB", is_bound=True)


def _sentences(index: nwdindex.Index) -> Iterator[str]:
    searcher = searcher_of(index)
    words = np.array(searcher.vocabulary.tokens(range(len(searcher.vocabulary))), object)
    for block in searcher.blocks():
        for terms in np.split(block.terms, block.starts[1:-1]):
            terms = terms[terms >= 0]
            for first in range(0, len(terms), _LONGEST_SENTENCE):
                yield " ".join(words[terms[first : first + _LONGEST_SENTENCE]]) + "\n"
