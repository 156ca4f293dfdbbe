"""Coherence, neighbours and passages, on the real corpus."""

import csv
import itertools
from collections.abc import Iterator

import msgspec
import numpy as np
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.queries import MID_FREQUENCY, term_matrix
from benchmarks.speed.timing import Row, Timer, same
from nwdindex import Index
from nwdindex.analysis.base import searcher_of
from nwdindex.machine import cores

GENSIM_ONE_IN = 50
NEIGHBOURS_OF = ("horse", "music", "aristotle", "the")


def analyses(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    index = corpora.index(large=False)
    yield _coherence(corpora, index, timer)
    yield _neighbours(index, timer)
    words = index.terms(top=MID_FREQUENCY.stop).terms
    middle = np.random.default_rng(0).permutation(len(words[MID_FREQUENCY]))[:1000]
    yield _passages("commonest", index, words[:1000], timer)
    yield _passages("mid-frequency", index, [words[MID_FREQUENCY][i] for i in middle], timer)


def _coherence(corpora: Corpora, index: Index, timer: Timer) -> Row:
    with (corpora.data / "eval" / "topics-lau2016.tsv").open() as file:
        topics = [row["topic"].split() for row in csv.DictReader(file, delimiter="\t")]
    with corpora.tokenised.open("rb") as lines:
        texts = [
            msgspec.json.decode(line)["text"].split()
            for line in itertools.islice(lines, 0, None, GENSIM_ONE_IN)
        ]
    dictionary = Dictionary([*texts, *topics])

    def gensim(texts: list[list[str]]) -> object:
        """Only the scan of the corpus: its arithmetic afterwards does not grow with the corpus."""
        model = CoherenceModel(
            topics=topics, texts=texts, dictionary=dictionary, coherence="c_npmi", processes=cores()
        )
        return model.estimate_probabilities()

    index.coherence(topics, measure="npmi")
    times, answers, _ = timer.interleave(
        {
            "nwdindex": lambda: index.coherence(topics, measure="npmi"),
            "gensim": lambda: gensim(texts),
            "gensim's set-up": lambda: gensim(texts[:1]),
        }
    )
    # gensim miscounts the windows that hold a word, so only their number can be compared.
    share = index.select(documents=range(0, index.total(), GENSIM_ONE_IN))
    same("windows", answers["gensim"].num_docs == share.total(unit="window:10"))
    scale = index.total(unit="window:10") / share.total(unit="window:10")
    theirs = (times["gensim"] - times["gensim's set-up"]) * scale
    note = f"gensim's scan timed on every {GENSIM_ONE_IN}th document, less its set-up"
    return Row(f"NPMI of {len(topics)} topics", "gensim", times["nwdindex"], theirs, 100, note=note)


def _neighbours(index: Index, timer: Timer) -> Row:
    words = searcher_of(index).vocabulary.take(range(len(searcher_of(index).vocabulary)))
    matrix = term_matrix([index.documents(word) for word in words], index.total())
    vectors = [matrix[[words.index(word)]].toarray().ravel() for word in NEIGHBOURS_OF]
    index.neighbors(NEIGHBOURS_OF[0], unit="document")
    times, answers, _ = timer.interleave(
        {
            "nwdindex": lambda: [index.neighbors(word, unit="document") for word in NEIGHBOURS_OF],
            "scipy": lambda: [matrix @ vector for vector in vectors],
        }
    )
    for word, found, joint in zip(
        NEIGHBOURS_OF, answers["nwdindex"], answers["scipy"], strict=True
    ):
        same(word, np.array_equal(searcher_of(index).meetings(word, min_count=0).joint, joint))
        same(word, found.joint.tolist() == [joint[words.index(near)] for near in found.terms])
    each = {name: time / len(NEIGHBOURS_OF) for name, time in times.items()}
    return Row(
        "`neighbors` by document", "scipy's matrix × vector", each["nwdindex"], each["scipy"], 1
    )


def _passages(kind: str, index: Index, words: list[str], timer: Timer) -> Row:
    sides = {
        unit: lambda unit=unit: index.count_matrix(words, unit=unit)
        for unit in ("passage:200", "document")
    }
    for warm_up in sides.values():
        warm_up()
    times, _, _ = timer.interleave(sides)
    work = f"`passage:200` matrix, 1,000 {kind} terms"
    beside = "the same by document"
    return Row(work, beside, times["passage:200"], times["document"], 1 / 3, is_bound=True)
