"""Questions to the whole vocabulary: its commonest words, and those nearest to a term."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nwdindex.analysis.ranking import Ranker, smallest
from nwdindex.analysis.result import Table
from nwdindex.analysis.saturation import notes_on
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

    def plot(self, ax: Any = None) -> Any:
        """A bar for each of the commonest words, on matplotlib axes that it returns."""
        from nwdindex.plot.charts import bars

        return bars(ax, self.terms, self.f, "f", self.caption)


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
    log10_p: Floats | None = None
    """Of Fisher's test, if that is the measure or there is an `fdr`. It cannot underflow."""
    q: Floats | None = None
    candidates: int | None = None
    """The number of words tested, over which `q` is taken."""

    @property
    def nwd(self) -> Floats:
        return MEASURES["nwd"](self.term_f, self.f, self.joint, self.n)

    def named_columns(self) -> Columns:
        counts = {"term": self.terms, "f": self.f, "joint": self.joint}
        tests = {} if self.q is None else {"log10_p": self.log10_p, "q": self.q}
        return {**counts, "nwd": self.nwd, self.measure: self.values, **tests}

    def _facts(self) -> dict[str, Any]:
        asked = {"term": self.term, "f": self.term_f, "min_count": self.min_count}
        tested = {} if self.q is None else {"candidates": self.candidates}
        return {**asked, "measure": self.measure, **tested}

    def plot(self, ax: Any = None) -> Any:
        """A bar for each of the nearest words, on matplotlib axes that it returns."""
        from nwdindex.plot.charts import bars

        values, title = (
            self.values,
            MEASURES[self.measure].title if self.measure in MEASURES else self.measure,
        )
        if self.log10_p is not None and self.measure == "fisher":
            values, title = -self.log10_p, "−log₁₀ p"
        return bars(ax, self.terms, values, title, f"nearest to {self.term}, {self.caption}")


def commonest(scope: Scope, top: int | None, min_count: int) -> Terms:
    check_at_least("top", top, 0)
    check_at_least("min_count", min_count, 1)
    indices, f, _ = scope.searcher.vocabulary_counts(unit=scope.unit, min_count=min_count)
    best = smallest(-f, len(f) if top is None else top, f)
    words = scope.searcher.vocabulary.take(indices[best])
    return Terms(terms=words, f=f[best], **scope.provenance())


def nearest(
    scope: Scope,
    operand: Operand,
    measure: Measure,
    top: int,
    min_count: int | None,
    fdr: float | None = None,
) -> Neighbors:
    check_at_least("top", top, 0)
    check_at_least("min_count", min_count, 1)
    searcher, ranker = scope.searcher, Ranker(scope, measure, fdr)
    fx = searcher.count(operand, unit=scope.unit)
    scope.check(operand, fx)
    if min_count is None:
        min_count = 1 if measure.is_test else _enough_evidence(scope, operand, fx)
    least = 0 if ranker.tests else min_count
    indices, f, joint = searcher.vocabulary_counts(operand, unit=scope.unit, min_count=least)
    if len(f) and f.max() > scope.n:
        scope.check(searcher.vocabulary[int(indices[f.argmax()])], int(f.max()))

    own = _own_words(scope, operand)
    if ranker.tests:
        # Every candidate moves the others' q, so the term's own words must go before the ranking.
        candidates = f > 0
        for word in own:
            same_f = f == searcher.count(Term(word), unit=scope.unit)
            alike = np.flatnonzero(
                same_f & (joint == searcher.count(operand, Term(word), unit=scope.unit))
            )
            candidates[alike] &= np.array(
                [w != word for w in searcher.vocabulary.take(indices[alike])], bool
            )
        indices, f, joint = indices[candidates], f[candidates], joint[candidates]
    ranking = ranker.rank(fx, f, joint, top + len(own), min_count)
    words = searcher.vocabulary.take(indices[ranking.places])
    kept = [place for place, word in enumerate(words) if word not in own][:top]
    best = ranking.take(kept)
    return Neighbors(
        term=str(operand),
        term_f=fx,
        min_count=min_count,
        terms=[words[place] for place in kept],
        f=f[best.places],
        joint=joint[best.places],
        measure=measure.name,
        values=best.values,
        log10_p=best.log10_p,
        q=best.q,
        candidates=len(f) if ranker.tests else None,
        notes=notes_on(scope, [operand], [fx]),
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
