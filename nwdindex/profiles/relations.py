"""How two terms are related: by the offset between their vectors, and by the words between them."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nwdindex.kernels.arrays import F32s, Floats, I64s
from nwdindex.kernels.strings import Strings
from nwdindex.profiles.projection import of_length_one
from nwdindex.profiles.reading import Pattern, between
from nwdindex.profiles.space import Space, joined
from nwdindex.query.expression import Operand
from nwdindex.search.searcher import Searcher

MOST_BETWEEN = 4
_TOPIC_SHARE = 0.5
_QUESTIONS_AT_ONCE = 256
_ADJACENT = ""


Patterns = Counter[Pattern]


class Relations:
    """Words count as they are written here, since an inflection may be the very relation."""

    def __init__(self, searcher: Searcher, vocabulary: int) -> None:
        self._searcher, self._space, self._size = searcher, Space(searcher), vocabulary

    @property
    def vocabulary(self) -> int:
        """How many words can be answers."""
        return min(self._size, self._space.commonest.words.size)

    def vectors(self, terms: Sequence[Operand]) -> Floats:
        space = self._space
        topic, order = space.topic_vectors_as_written(terms), space.order_vectors(terms)
        return joined(topic, order, _TOPIC_SHARE)

    def ranks(self, terms: Sequence[Operand]) -> I64s:
        """Each term's place among the words that can be answers, or -1."""
        ranks = self._space.ranks(terms, self._space.commonest.words)
        return np.where(ranks < self._size, ranks, -1)

    @cached_property
    def _candidates(self) -> F32s:
        views = self._space.topics_of_words, self._space.order.vectors
        both = np.hstack([vectors[: self._size] for vectors in views], dtype=np.float32)
        return of_length_one(both)

    def complete(self, terms: Sequence[Operand], top: int) -> dict[str, float]:
        """The best words other than A, B and C, with their scores, for A : B :: C : ?"""
        vectors, own = self.vectors(terms), self.ranks(terms)
        scores = _three_cos_mul(*self._nearness(vectors)).astype(np.float64).round(5)
        scores[own[own >= 0]] = 0
        best = np.argsort(-scores, kind="stable")[: top if vectors.any(axis=1).all() else 0]
        best = best[scores[best] > 0]
        words = self._space.commonest.known.take(self._space.commonest.words.words[best])
        return dict(zip(words, scores[best].tolist(), strict=True))

    def best_answers(self, questions: I64s) -> I64s:
        """The same for many questions, given and answered as ranks."""
        answers = np.empty(len(questions), np.int64)
        for first in range(0, len(questions), _QUESTIONS_AT_ONCE):
            some = questions[first : first + _QUESTIONS_AT_ONCE]
            distinct, places = np.unique(some, return_inverse=True)
            nearness = self._nearness(self._candidates[distinct])
            for row, own in enumerate(places.reshape(-1, 3)):
                scores = _three_cos_mul(*nearness[own])
                scores[some[row]] = 0
                answers[first + row] = scores.argmax()
        return answers

    def _nearness(self, vectors: F32s | Floats) -> F32s:
        """Cosines with every candidate, moved to between 0 and 1."""
        return np.asarray((1 + vectors.astype(np.float32) @ self._candidates.T) / 2)

    def patterns(self, pairs: Sequence[tuple[Operand, Operand]]) -> list[Patterns]:
        """How often each run of up to `MOST_BETWEEN` words joins each pair, in either order."""
        return between(self._searcher, pairs, MOST_BETWEEN)

    def likeness(
        self, pairs: Sequence[tuple[Operand, Operand]], patterns: Sequence[Patterns]
    ) -> Floats:
        """For each pair but the first, the cosine of their offsets plus that of their patterns."""
        vectors = self.vectors([term for pair in pairs for term in pair])
        offsets = of_length_one(vectors[1::2] - vectors[::2])
        first, *others = map(self._features, patterns)
        shared = [sum(first.get(key, 0) * value for key, value in own.items()) for own in others]
        known = np.asarray(vectors.any(axis=1).reshape(-1, 2).all(axis=1))
        return np.where(known[1:] & known[0], offsets[1:] @ offsets[0] + shared, np.nan).round(6)

    def _features(self, patterns: Patterns) -> dict[tuple[bool, str], float]:
        """The tf-idf of each word between a pair, for each order of the pair, at length 1."""
        counts: Counter[tuple[bool, str]] = Counter()
        for (x_first, words), count in patterns.items():
            counts.update({(x_first, word): count for word in words or [_ADJACENT]})
        tokens = sorted({word for _, word in counts} - {_ADJACENT})
        every = self._searcher.words(Strings.of(list(map(str.encode, tokens)))).occurrences
        rarity = dict(zip(tokens, self._searcher.whole().total_tokens() / every, strict=True))
        weights = {
            key: math.log1p(count) * math.log1p(rarity.get(key[1], 1))
            for key, count in counts.items()
        }
        length = math.hypot(*weights.values())
        return {key: weight / length for key, weight in weights.items()}

    def shown(self, patterns: Patterns, model: Patterns, most: int) -> list[str]:
        """A pair's commonest patterns as text, and before them those that `model` has too."""
        best = sorted(
            patterns, key=lambda one: (-min(patterns[one], model[one]), -patterns[one], one)
        )
        take = self._searcher.spell
        return [
            " ".join(["X", *take(words), "Y"] if x_first else ["Y", *take(words), "X"])
            for x_first, words in best[:most]
        ]


def _three_cos_mul(a: F32s, b: F32s, c: F32s) -> F32s:
    """Levy and Goldberg's score: like B and like C, and unlike A."""
    return b * c / (a + np.float32(0.001))
