"""Questions to the whole vocabulary: its commonest words, and those nearest to a term."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nwdindex.analysis.result import Table
from nwdindex.analysis.scope import Ints, Operand, Scope, check_at_least
from nwdindex.distance.measures import MEASURES, Measure
from nwdindex.distance.nwd import Floats
from nwdindex.output.formats import Columns
from nwdindex.search.expression import Term, operands_of


@dataclass(frozen=True, kw_only=True, eq=False)
class Terms(Table):
    """Words and their counts, the commonest first."""

    key = "terms"

    terms: list[str]
    f: Ints

    def named_columns(self) -> Columns:
        return {"term": self.terms, "f": self.f}


@dataclass(frozen=True, kw_only=True, eq=False)
class Neighbors(Table):
    """The words nearest to `term`, nearest first. `values` are the scores that rank them."""

    key = "neighbors"

    term: str
    term_f: int
    min_count: int | None
    terms: list[str]
    f: Ints
    joint: Ints
    measure: str
    values: Floats

    @property
    def nwd(self) -> Floats:
        return MEASURES["nwd"](self.term_f, self.f, self.joint, self.n)

    def named_columns(self) -> Columns:
        counts = {"term": self.terms, "f": self.f, "joint": self.joint}
        return {**counts, "nwd": self.nwd, self.measure: self.values}

    def _facts(self) -> dict[str, Any]:
        asked = {"term": self.term, "f": self.term_f, "min_count": self.min_count}
        return {**asked, "measure": self.measure}


def commonest(scope: Scope, top: int | None, min_count: int) -> Terms:
    check_at_least("top", top, 0)
    check_at_least("min_count", min_count, 1)
    indices, f, _ = scope.searcher.vocabulary_counts(unit=scope.unit, min_count=min_count)
    best = _smallest(-f, len(f) if top is None else top, f, indices)
    words = scope.searcher.vocabulary.take(indices[best])
    return Terms(terms=words, f=f[best], **scope.provenance())


def nearest(
    scope: Scope, operand: Operand, measure: Measure, top: int, min_count: int | None
) -> Neighbors:
    check_at_least("top", top, 0)
    check_at_least("min_count", min_count, 1)
    searcher = scope.searcher
    fx = searcher.count(operand, unit=scope.unit)
    scope.check(operand, fx)
    if min_count is None:
        min_count = _enough_evidence(scope, operand, fx)
    indices, f, joint = searcher.vocabulary_counts(operand, unit=scope.unit, min_count=min_count)
    if len(f) and f.max() > scope.n:
        scope.check(searcher.vocabulary[int(indices[f.argmax()])], int(f.max()))

    values = measure(fx, f, joint, scope.n)
    remoteness = values if measure.is_distance else -values
    if measure.name == "g2":  # which is as high for words that avoid the term
        remoteness = np.where(joint < f / scope.n * fx, values, -values)
    own = _own_words(scope, operand)
    best = _smallest(remoteness, top + len(own), joint, indices)
    words = searcher.vocabulary.take(indices[best])
    kept = [place for place, word in enumerate(words) if word not in own][:top]
    best = best[kept]
    return Neighbors(
        term=str(operand),
        term_f=fx,
        min_count=min_count,
        terms=[words[place] for place in kept],
        f=f[best],
        joint=joint[best],
        measure=measure.name,
        values=values[best],
        **scope.provenance(),
    )


def ranked_elsewhere(
    scope: Scope, operand: Operand, method: str, ranked: Sequence[tuple[str, float]]
) -> Neighbors:
    """Words that another method has scored, with their counts."""
    words = [word for word, _ in ranked]
    f = scope.frequencies([operand, *words])
    return Neighbors(
        term=str(operand),
        term_f=int(f[0]),
        min_count=None,
        terms=words,
        f=f[1:],
        joint=scope.searcher.pair_counts([(operand, word) for word in words], unit=scope.unit),
        measure=method,
        values=np.array([score for _, score in ranked]),
        **scope.provenance(),
    )


def _enough_evidence(scope: Scope, operand: Operand, fx: int) -> int:
    """A joint count that a name from one or two documents will seldom reach."""
    wanted = max(3, math.ceil(math.sqrt(fx) / 2))
    if scope.unit.kind == "window":
        # An occurrence lies in many windows, and a meeting in half as many on average.
        occurrences = max(1, scope.searcher.count(operand, unit="sentence"))
        wanted = math.ceil(max(3, math.sqrt(occurrences) / 2) * fx / occurrences / 2)
    return max(1, min(wanted, math.ceil(fx / 2)))


def _own_words(scope: Scope, operand: Operand) -> set[str]:
    """The words that the operand spells out, which would be its trivial neighbours."""
    if isinstance(operand, str | Term):
        return set(scope.searcher.analyze(operand))
    return {word for inner in operands_of(operand) for word in _own_words(scope, inner)}


def _smallest(keys: NDArray[Any], count: int, support: Ints, indices: Ints) -> NDArray[np.intp]:
    """The places of the `count` smallest keys, in order. Ties go by support, then by alphabet."""
    places = np.arange(len(keys))
    if count < len(keys):
        bound = np.partition(keys, count)[count]
        places = np.flatnonzero(~(keys > bound))  # which, unlike <=, survives a nan
    return places[np.lexsort((indices[places], -support[places], keys[places]))[:count]]
