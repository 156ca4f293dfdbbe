"""Single counts by document beside tantivy: the words of each query, joined by each operator."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same
from benchmarks.speed.typed import searched
from nwdindex import Near, Not, Or, Prefix

Words = Sequence[str]
NEAR_DISTANCE = 5
PREFIX_LETTERS = 4


def expressions(corpora: Corpora, timer: Timer, large: bool) -> Iterator[Row]:
    index, peer = corpora.index(large), corpora.tantivy(large)
    asked = searched(corpora)
    # Each phrase with a word of the next query.
    mixed = [
        [" ".join(own), other[-1]] for own, other in zip(asked, asked[1:] + asked, strict=False)
    ]
    phrases = [[" ".join(words)] for words in asked]
    prefixes = [[word[:PREFIX_LETTERS]] for *_, word in asked if len(word) >= PREFIX_LETTERS]
    kinds = {
        "AND": (asked, index.count, peer.all_of),
        "phrase": (phrases, index.count, peer.phrase),
        "OR": (asked, lambda *words: index.count(Or(*words)), peer.any_of),
        "NOT": (asked, lambda *words: index.count(words[0], Not(words[-1])), peer.first_not_last),
        f"NEAR/{NEAR_DISTANCE}": (
            asked,
            lambda *words: index.count(Near(words[0], words[-1], NEAR_DISTANCE)),
            lambda *words: peer.sloppy(words[0], words[-1], NEAR_DISTANCE - 1),
        ),
        "prefix": (prefixes, lambda prefix: index.count(Prefix(prefix)), peer.prefix),
        "phrase AND word": (mixed, index.count, peer.phrase_and),
    }
    for kind, (queries, ours, theirs) in kinds.items():
        mine, others = (np.array([side(*query) for query in queries]) for side in (ours, theirs))
        # A sloppy phrase reaches less far backwards than NEAR does, so it may find less.
        close = (others <= mine).all() and 2 * others.sum() > mine.sum()
        same(kind, close if kind.startswith("NEAR") else (others == mine).all())
        rounds = [[_each(side, queries) for side in (ours, theirs)] for _ in range(timer.runs)]
        yield from _rows(f"one {kind} count", rounds, 2)


def _rows(work: str, rounds: list[list[list[float]]], target: float) -> Iterator[Row]:
    mine, others = np.median(rounds, axis=0)
    for average in (statistics.median, statistics.mean):
        yield Row(f"{work}, {average.__name__}", "tantivy", average(mine), average(others), target)


def _each(count: Callable[..., int], queries: Sequence[Words]) -> list[float]:
    times = []
    for query in queries:
        started = time.perf_counter()
        count(*query)
        times.append(time.perf_counter() - started)
    return times
