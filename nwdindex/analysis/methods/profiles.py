"""Profiles: a term described by the company it keeps, so terms that never meet have a distance."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from nwdindex.analysis.base import IndexBase
from nwdindex.analysis.likeness import UNITS, alike
from nwdindex.analysis.methods.base import Ledger, Method, Nwd, Pair, VectorMethod
from nwdindex.analysis.methods.resampling import Resampling
from nwdindex.analysis.repairs import NoEvidenceError
from nwdindex.analysis.scope import Operand, Total, listed
from nwdindex.kernels.arrays import Flags, Floats, I64s
from nwdindex.profiles.counting import SETTING_REACH, Anchors
from nwdindex.profiles.reading import Contexts
from nwdindex.profiles.similarity import blended, cosine_distance
from nwdindex.profiles.space import TOPIC_SHARE, Space, joined
from nwdindex.profiles.sparse import Rows
from nwdindex.profiles.spelling import character_runs
from nwdindex.search.unit import Unit

_ROWS_AT_ONCE = 1_000


class _FromText(Method):
    """A method that reads the words around a term, rather than counts by a unit."""

    default_unit, takes_unit = UNITS["profile"], False

    @cached_property
    def space(self) -> Space:
        if not self.scope.searcher.total():
            raise NoEvidenceError("there are no documents to learn from")
        return Space(self.scope.searcher)

    def __getstate__(self) -> dict[str, object]:
        """Another process finds the fit in the cache, which is quicker than to be sent it."""
        return {name: value for name, value in vars(self).items() if name != "space"}

    def provenance(self) -> dict[str, Any]:
        lemmatizer = self.scope.searcher.by_stems().lemmatizer
        return super().provenance() | {"inflections": self.index.language, "lemmatizer": lemmatizer}

    def _note(self, terms: Sequence[Operand]) -> None:
        if self.ledger:
            self.ledger.bulk(self.scope, self.space.commonest.groups.occurrences)
            self._frequencies(self.scope, terms)


def _resampled(
    batches: Iterator[Contexts], anchors: Anchors, resampling: Resampling
) -> Iterator[tuple[Rows, I64s]]:
    """Each resample's rows of PMI, and its number of hits of each term."""
    found = Contexts.joined(batches)
    for drawn in map(found.repeated, resampling.copies(found.documents)):
        yield anchors.ppmi(drawn.places), drawn.sizes


class Profiles(_FromText, VectorMethod):
    """The topic view and the order view side by side."""

    name = "profile"

    def vectors(self, terms: Sequence[Operand]) -> Floats:
        terms = listed(terms)
        self._note(terms)
        return _nan_if_zero(self.space.profiles(terms))

    def neighbors(
        self, term: Operand, *, top: int = 20, min_count: int | None = None
    ) -> list[tuple[str, float]]:
        """The nearest of the commonest words that occur in `min_count` units or more."""
        return alike(self.scope, term, self.name, top, min_count)

    def resampled(self, terms: Sequence[Operand], resampling: Resampling) -> Iterator[Floats]:
        vectors = map(_nan_if_zero, self._resampled_profiles(terms, resampling))
        return (cosine_distance(rows @ rows.T) for rows in vectors)

    def _resampled_profiles(
        self, terms: Sequence[Operand], resampling: Resampling
    ) -> Iterator[Floats]:
        space = self.space
        topics = _resampled(space.contexts(terms), space.commonest.topic, resampling)
        orders = _resampled(
            space.contexts(terms, inflected=False), space.commonest.order, resampling
        )
        both = zip(topics, orders, strict=True)
        # A projection has a high fixed cost, so several resamples share one.
        while some := list(islice(both, _ROWS_AT_ONCE // len(terms) + 1)):
            topic = space.topic.project(Rows.stacked([rows for (rows, _), _ in some]))
            hits = np.concatenate([hits for (_, hits), _ in some])
            order = space.order.project(Rows.stacked([rows for _, (rows, _) in some]))
            topic = space.backed_off(topic, [*terms] * len(some), hits)
            yield from np.split(joined(topic, order, TOPIC_SHARE), len(some))


class ClassifierProfiles(Profiles):
    """What kind of thing a term is shows as much in word order as in topic, and in its spelling."""

    _RUNS, _COLUMNS, _SPELLING = range(2, 5), 2048, 0.4

    def vectors(self, terms: Sequence[Operand]) -> Floats:
        space, terms = self.space, listed(terms)
        self._note(terms)
        views = space.profiles(terms, topic_share=0.5)
        words = [" ".join(space.searcher.words_in(term)) for term in terms]
        spelling = character_runs(words, self._RUNS, self._COLUMNS).dense()
        vectors = np.hstack([views, np.sqrt(self._SPELLING) * spelling])
        return _nan_if_zero(vectors * views.any(axis=1, keepdims=True))


class Context(_FromText):
    """1 minus the cosine of two terms' PMI in the topic view, with no SVD and so no fit."""

    name = "context"

    def rows(self, terms: Sequence[Operand]) -> Rows:
        terms = listed(terms)
        self._note(terms)
        return self.space.ppmi(terms)

    def distances(
        self, terms: Sequence[Operand], columns: Sequence[Operand] | None = None
    ) -> Floats:
        rows = self.rows(terms)
        return cosine_distance(_cosines(rows, rows if columns is None else self.rows(columns)))

    def pair_distances(self, pairs: Sequence[Pair]) -> Floats:
        terms = list(dict.fromkeys(term for pair in pairs for term in pair))
        rows, places = self.rows(terms), {term: place for place, term in enumerate(terms)}
        x, y = (
            rows.take(np.array([places[pair[side]] for pair in pairs], np.int64)) for side in (0, 1)
        )
        cosines = x.times(y).sums().astype(np.float64)
        return cosine_distance(np.where((x.sizes > 0) & (y.sizes > 0), cosines, np.nan))

    def knows(self, terms: Sequence[Operand]) -> Flags:
        return self.rows(terms).sizes > 0

    def resampled(self, terms: Sequence[Operand], resampling: Resampling) -> Iterator[Floats]:
        batches = self.space.contexts(terms)
        for rows, _ in _resampled(batches, self.space.commonest.topic, resampling):
            yield cosine_distance(_cosines(rows, rows))


class TreeProfiles(Profiles):
    """A profile beside the term's setting, which is its PMI in a wide window with no SVD.

    What a rare name is shows in one word, such as a painter's name. That may stand a few sentences
    away, and an SVD would drop it. A profile weighs as much once a term has many hits.
    """

    _FEW_HITS = 30

    def distances(
        self, terms: Sequence[Operand], columns: Sequence[Operand] | None = None
    ) -> Floats:
        both = [*terms, *(columns or [])]
        self._note(both)
        found = Contexts.joined(self._settings(both))
        rows = self.space.commonest.setting.ppmi(found.places)
        square = self._mixed(self.space.profiles(both), rows, found.sizes)
        return square if columns is None else square[: len(terms), len(terms) :]

    def resampled(self, terms: Sequence[Operand], resampling: Resampling) -> Iterator[Floats]:
        settings = _resampled(self._settings(terms), self.space.commonest.setting, resampling)
        both = zip(self._resampled_profiles(terms, resampling), settings, strict=True)
        return (self._mixed(profiles, *setting) for profiles, setting in both)

    def _settings(self, terms: Sequence[Operand]) -> Iterator[Contexts]:
        return self.space.contexts(terms, SETTING_REACH)

    def _mixed(self, profiles: Floats, settings: Rows, hits: I64s) -> Floats:
        weights = (hits + self._FEW_HITS) / (hits + 2 * self._FEW_HITS)
        weighed = profiles * np.sqrt(weights)[:, None]
        products = settings.products(settings) + weighed @ weighed.T
        lengths = np.sqrt(products.diagonal())
        with np.errstate(invalid="ignore"):
            return cosine_distance(products / np.outer(lengths, lengths))


class Blend(Method):
    """A weighted mean of the profile distance and of NWD with inflections. The unit is NWD's.

    The first finds terms that are alike, the second terms that go together.
    """

    name, default_unit = "blend", UNITS["blend"]

    def __init__(
        self,
        index: IndexBase,
        unit: str | Unit | None = None,
        n: Total = None,
        ledger: Ledger | None = None,
    ) -> None:
        super().__init__(index, unit, n, ledger)
        inflected = index._over(self.scope.searcher.by_stems().inflected(), [])
        self._nwd = Nwd(inflected, self.scope.unit, n, ledger)
        self._profiles = Profiles(index, ledger=ledger)

    def distances(
        self, terms: Sequence[Operand], columns: Sequence[Operand] | None = None
    ) -> Floats:
        found, profile = self._nwd.matrix(terms, columns), self._profiles.distances(terms, columns)
        return blended(profile, found.f[:, None], found.column_f, found.counts, found.n)

    def pair_distances(self, pairs: Sequence[Pair]) -> Floats:
        found = self._nwd.pairs(pairs)
        return blended(self._profiles.pair_distances(pairs), found.fx, found.fy, found.fxy, found.n)

    def provenance(self) -> dict[str, Any]:
        return {**self._nwd.provenance(), "method": self.name}

    def knows(self, terms: Sequence[Operand]) -> Flags:
        return self._nwd.knows(terms)

    def resampled(self, terms: Sequence[Operand], resampling: Resampling) -> Iterator[Floats]:
        counts = self._nwd.resampled_counts(terms, resampling)
        profiles = self._profiles.resampled(terms, resampling)
        for (joint, n), profile in zip(counts, profiles, strict=True):
            yield blended(profile, joint.diagonal()[:, None], joint.diagonal(), joint, n)


def _cosines(rows: Rows, columns: Rows) -> Floats:
    known = np.outer(rows.sizes > 0, columns.sizes > 0)
    return np.where(known, rows.products(columns).astype(np.float64), np.nan)


def _nan_if_zero(vectors: Floats) -> Floats:
    """At least one column, for the `nan` to stand in."""
    vectors = vectors if vectors.shape[1] else np.zeros((len(vectors), 1))
    return np.where(vectors.any(axis=1, keepdims=True), vectors, np.nan)
