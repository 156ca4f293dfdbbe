"""The part of `Index` that answers the commands of a corpus study."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, overload

from nwdindex.analysis.among import Among, candidates
from nwdindex.analysis.base import IndexBase
from nwdindex.analysis.grouped import By, Grouped, for_each_group
from nwdindex.analysis.scope import Operand, Scope, listed, read
from nwdindex.analysis.study.collocates import Collocates, collocates, position_names
from nwdindex.analysis.study.concordance import Concordance, concordance
from nwdindex.analysis.study.frequency import Frequency, frequency
from nwdindex.analysis.study.keywords import Comparison, Criteria, Documents, Keywords, documents_in
from nwdindex.analysis.study.phrases import Phrases, Size, phrases
from nwdindex.analysis.study.stopwords import StopWords, stop_tokens
from nwdindex.errors import UsageError, option
from nwdindex.query.terms import TermReader
from nwdindex.search.unit import DOCUMENT, Unit


class StudyMethods(IndexBase):
    def frequency(
        self,
        *terms: Operand,
        by: By | None = None,
        smooth: int = 0,
        interval: bool = False,
        level: float = 0.95,
        parts: str | None = None,
        unit: str | Unit = "document",
    ) -> Frequency:
        """How often terms occur: in all, per million tokens, and over time or by any kept field."""
        sureness = level if interval else None
        return frequency(Scope(self, unit), listed(terms), by, sureness, smooth, parts)

    def concordance(
        self,
        *terms: Operand,
        context: int = 7,
        sort: str | Sequence[str] | None = None,
        sample: int | None = None,
        seed: int = 0,
        limit: int | None = None,
        show: str | Sequence[str] = (),
        unit: str | Unit | None = None,
    ) -> Concordance:
        """Every hit of a term, on a line with the words before and after it.

        With several terms or a `unit`, there is a line for each unit that holds them all. Any
        `sample` is drawn first, then sorted, and then cut to `limit`.
        """
        shown = show.split(",") if isinstance(show, str) else list(show)
        by_unit = unit is not None or len(terms) > 1
        scope = Scope(self, DOCUMENT if unit is None else unit)
        return concordance(scope, listed(terms), by_unit, context, sort, sample, seed, limit, shown)

    @overload
    def collocates(self, term: Operand, *, by: None = None, **options: Any) -> Collocates: ...
    @overload
    def collocates(self, term: Operand, *, by: By, **options: Any) -> Grouped[Collocates]: ...
    def collocates(  # type: ignore[misc]
        self,
        term: Operand,
        *,
        left: int = 5,
        right: int = 5,
        measure: str = "logdice",
        top: int | None = 20,
        min_count: int | None = None,
        stop_words: StopWords = None,
        among: Among = None,
        by: By | None = None,
        positions: bool = False,
        unit: str | Unit = "document",
    ) -> Collocates | Grouped[Collocates]:
        """The words that stand near a term more often than chance would have it."""
        stopped = stop_tokens(self._searcher, stop_words)
        term, terms = read(term), candidates(self._searcher, among)

        def ask(index: Self) -> Collocates:
            scope, span = Scope(index, unit), (left, right)
            return collocates(scope, term, span, measure, top, min_count, stopped, terms)

        found = ask(self) if by is None else for_each_group(self, by, unit, ask)
        return replace(found, hidden=() if positions else position_names(left, right))

    def keywords(
        self,
        target: Documents | None = None,
        reference: Documents | None = None,
        *,
        target_within: Operand | None = None,
        reference_index: IndexBase | str | os.PathLike[str] | None = None,
        measure: str = "g2",
        top: int | None = 20,
        min_count: int | None = None,
        rarer: bool = False,
        stop_words: StopWords = None,
        among: Among = None,
        by: By | None = None,
        parts: str | None = None,
        min_range: int | None = None,
        constant: float = 1.0,
        unit: str | Unit = "document",
    ) -> Keywords | Grouped[Keywords]:
        """The words that are commoner in some documents than in the rest, or than in another index.

        With `by`, each group is the target in turn.

        In Python a side may also be a `where` mapping, an expression that documents hold, or an
        `Index`.
        """
        if target_within is not None:
            target = documents_in(self, target, "target").select(within=target_within)
        if isinstance(reference_index, str | os.PathLike):
            reference_index = IndexBase(reference_index)
        if reference_index is not None:
            reference = documents_in(reference_index, reference, "reference")
        if (target is None and reference is None and by is None) or (target is not None and by):
            raise UsageError(
                f"keywords need either {option('target')} or {option('by')}, "
                "unless the whole is compared with a reference"
            )
        stopped = stop_tokens(self._searcher, stop_words)
        terms = candidates(self._searcher, among)
        criteria = Criteria(measure, top, min_count, rarer, constant, parts, min_range)
        compare = Comparison(Scope(self, unit), reference, criteria, stopped, terms)
        if by is not None:
            return for_each_group(self, by, unit, compare.keywords)
        return compare.keywords(compare.chosen(self if target is None else target, "target"))

    def phrases(
        self,
        *,
        size: Size | None = None,
        pattern: Operand | None = None,
        query: bool = False,
        cql: bool = False,
        measure: str = "occurrences",
        top: int | None = 20,
        min_count: int | None = None,
        stop_words: StopWords = None,
        unit: str | Unit = "document",
    ) -> Phrases:
        """The commonest phrases, the most cohesive ones, or those that fill a pattern.

        No phrase starts or ends with one of the `stop_words`, and none fills a slot.
        """
        scope, stopped = Scope(self, unit), stop_tokens(self._searcher, stop_words)
        pattern = TermReader(query, cql).read(pattern) if cql else pattern
        return phrases(scope, size, pattern, query, measure, top, min_count, stopped)
