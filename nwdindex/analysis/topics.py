"""The coherence of a topic model's topics."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nwdindex.analysis.base import IndexBase
from nwdindex.analysis.frames import File, topic_lists
from nwdindex.analysis.result import Result
from nwdindex.analysis.scope import Ints, Operand, Scope, check_at_least, listed, read
from nwdindex.distance.coherence import coherence_named, unmet_share
from nwdindex.distance.nwd import Floats
from nwdindex.errors import LiteralTermWarning, QueryError, warn
from nwdindex.machine import require_memory
from nwdindex.output.formats import for_people, table_lines
from nwdindex.output.text import shorten
from nwdindex.query.expression import Term, looks_like_query
from nwdindex.search.unit import Unit

Topic = Iterable[Operand] | Iterable[tuple[str, float]]

_BYTES_PER_PAIR = 250


@dataclass(frozen=True, kw_only=True, eq=False)
class Coherence(Result):
    """A score for each topic; `nan` if it has fewer than two words."""

    measure: str
    topics: list[list[str]]
    scores: Floats
    unknown: list[str]
    """The words that no unit holds, whose pairs get the measure's lowest score."""
    never_together: Floats
    """The share of each topic's pairs that no unit holds, those of unknown words included."""
    unmet: str
    """What such a pair scores: the formula's "penalty", or "zero"."""

    @property
    def mean(self) -> float:
        """Over the topics that have a score."""
        return _mean(self.scores)

    def header(self) -> list[str]:
        return ["topic", self.measure, "words", "unknown", "never_together"]

    def rows(self) -> Iterator[Sequence[Any]]:
        unknown = set(self.unknown)
        rows = zip(self.topics, self.scores.tolist(), self.never_together.tolist(), strict=True)
        for place, (topic, score, share) in enumerate(rows):
            missing = (word for word in topic if word in unknown)
            yield [place + 1, score, ", ".join(topic), ", ".join(missing), share]

    @property
    def values(self) -> Floats:
        return self.scores

    def table(self) -> Iterable[str]:
        brief = ([*row[:2], row[4], shorten(row[2], 70)] for row in self.rows())
        return table_lines(["topic", self.measure, "never_together", "words"], brief)

    def footer(self) -> list[str]:
        share, scored = _mean(self.never_together), "0" if self.unmet == "zero" else "a penalty"
        unmet = f"{share:.1%} of a topic's pairs never meet, on average, and score {scored}"
        return [f"mean {self.measure} = {for_people(self.mean)}", *[unmet] * (share > 0)]

    def asides(self) -> list[str]:
        aside = "each pair with a word that does not occur has the lowest score"
        return [aside] * (any(self.unknown) and self.unmet != "zero")

    def _content(self) -> dict[str, Any]:
        scores = {"measure": self.measure, "scores": self.scores.tolist(), "mean": self.mean}
        scores |= {"never_together": self.never_together.tolist(), "unmet": self.unmet}
        return {**scores, "unknown": self.unknown, "topics": self.topics}

    def plot(self, ax: Any = None) -> Any:
        """A bar for each of the first topics, on matplotlib axes that it returns."""
        names = [", ".join(topic[:4]) for topic in self.topics]
        return self._bars(ax, names, self.scores, self.measure)


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def coherence(
    index: IndexBase,
    topics: Iterable[Topic] | File,
    measure: str = "npmi",
    *,
    unit: str | Unit | None = None,
    top: int | None = None,
    unmet: str = "penalty",
) -> Coherence:
    """Score the topics of a topic model by how often their words occur together."""
    chosen = coherence_named(measure).treating(unmet)
    scope, given_topics = Scope(index, unit or chosen.unit), read(topic_lists(topics))
    check_at_least("top", top, 2)
    ranked = [_words(topic)[:top] for topic in given_topics]
    places: dict[Operand, int] = {}
    numbered = [[places.setdefault(word, len(places)) for word in topic] for topic in ranked]
    given = list(places)
    words = _as_terms(given)
    countable = [place for place, word in enumerate(words) if _has_token(scope, word)]
    f = np.zeros(len(words), np.int64)
    f[countable] = scope.frequencies([words[place] for place in countable])
    known = [np.array([word for word in topic if f[word]], np.int64) for topic in numbered]
    matrices = list(zip(_count_matrices(scope, words, f, known), ranked, strict=True))
    scores = [chosen.score(counts / scope.n, len(topic)) for counts, topic in matrices]
    return Coherence(
        measure=chosen.name,
        topics=[[str(word) for word in topic] for topic in ranked],
        scores=np.array(scores),
        never_together=np.array([unmet_share(own, len(topic)) for own, topic in matrices]),
        unmet=chosen.unmet,
        unknown=[str(given[place]) for place in np.flatnonzero(f == 0)],
        **scope.provenance(),
    )


def _words(topic: Topic) -> list[Operand]:
    """Topic models give (word, weight) pairs, and BERTopic pads a short topic with empty words."""
    items: list[Any] = listed(topic)  # type: ignore[arg-type]
    words = (item[0] if isinstance(item, tuple | list) else item for item in items)
    return [word for word in words if word != ""]


def _as_terms(words: list[Operand]) -> list[Operand]:
    """A model's vocabulary can hold many words such as `*list`, for which one warning is enough."""
    odd = [word for word in words if isinstance(word, str) and looks_like_query(word)]
    if odd:
        warn(LiteralTermWarning(odd[0]))
    terms: dict[Operand, Operand] = {word: Term(word) for word in odd}
    return [terms.get(word, word) for word in words]


def _has_token(scope: Scope, word: Operand) -> bool:
    """A model's own tokeniser may have kept a dash as a word, which must not stop the scoring."""
    try:
        scope.searcher.analyze(word)
    except QueryError:
        if not isinstance(word, str | Term):
            raise
        return False
    return True


def _count_matrices(scope: Scope, words: list[Operand], f: Ints, topics: list[Ints]) -> list[Ints]:
    """Each topic's count matrix. One batch counts every pair, once however many topics share it."""
    if not topics:
        return []
    pairs = sum(len(topic) ** 2 for topic in topics) // 2
    require_memory(_BYTES_PER_PAIR * pairs, "Scoring the topics", "keep only their top words")
    keys = [np.minimum.outer(t, t) * len(words) + np.maximum.outer(t, t) for t in topics]
    distinct, places = np.unique(np.concatenate([key.ravel() for key in keys]), return_inverse=True)
    first, second = np.divmod(distinct, max(1, len(words)))
    counts, mixed = f[first], first != second
    batch = zip(first[mixed].tolist(), second[mixed].tolist(), strict=True)
    counts[mixed] = scope.searcher.pair_counts(
        [(words[a], words[b]) for a, b in batch], unit=scope.unit
    )
    cells = np.split(counts[places], np.cumsum([key.size for key in keys])[:-1])
    return [flat.reshape(key.shape) for flat, key in zip(cells, keys, strict=True)]
