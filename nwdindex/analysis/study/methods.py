"""The part of `Index` that answers the commands of a corpus study."""

from collections.abc import Sequence
from typing import Any, Self, overload

from nwdindex.analysis.among import Among, candidates
from nwdindex.analysis.base import IndexBase
from nwdindex.analysis.grouped import By, Grouped, for_each_group
from nwdindex.analysis.scope import Operand, Scope
from nwdindex.analysis.study.collocates import Collocates, collocates
from nwdindex.analysis.study.concordance import Concordance, concordance
from nwdindex.analysis.study.frequency import Frequency, frequency
from nwdindex.analysis.study.keywords import Comparison, Documents, Keywords
from nwdindex.analysis.study.phrases import Phrases, Size, phrases
from nwdindex.analysis.study.stopwords import StopWords, stop_tokens
from nwdindex.errors import UsageError, option
from nwdindex.search.unit import DOCUMENT, Unit


class StudyMethods(IndexBase):
    def frequency(
        self,
        *terms: Operand,
        by: By | None = None,
        smooth: int = 0,
        interval: bool = False,
        level: float = 0.95,
        unit: str | Unit = "document",
    ) -> Frequency:
        """Each term's occurrences, its documents, and its rate per million tokens.

        `by` is a kept field, perhaps in steps ("year:10", "date:month"), or a list of two.
        `smooth` adds the rate of each step pooled with so many either side. AND, NOT and NEAR look
        within a `unit`.
        """
        return frequency(Scope(self, unit), terms, by, level if interval else None, smooth)

    def concordance(
        self,
        *terms: Operand,
        context: int = 7,
        sort: str | Sequence[str] | None = None,
        sample: int | None = None,
        seed: int = 0,
        limit: int | None = None,
        unit: str | Unit | None = None,
    ) -> Concordance:
        """A line for each hit of a term, with `context` tokens either side.

        With several terms or a `unit`, it is a line for each unit that holds them all. A `sample`
        is drawn, then sorted by keys such as "R1,L1", "match" or a field, then cut to `limit`.
        """
        by_unit = unit is not None or len(terms) > 1
        scope = Scope(self, DOCUMENT if unit is None else unit)
        return concordance(scope, terms, by_unit, context, sort, sample, seed, limit)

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
        unit: str | Unit = "document",
    ) -> Collocates | Grouped[Collocates]:
        """The words within `left` and `right` positions of a term's hits.

        `measure` is logdice, mi, tscore or g2. `stop_words` is a language or a list, and `among`
        a set or a list to rank in place of all words. `by` gives a listing for each group.
        """
        stopped = stop_tokens(self._searcher, stop_words)
        terms = candidates(self._searcher, among)

        def ask(index: Self) -> Collocates:
            scope, span = Scope(index, unit), (left, right)
            return collocates(scope, term, span, measure, top, min_count, stopped, terms)

        return ask(self) if by is None else for_each_group(self, by, unit, ask)

    def keywords(
        self,
        target: Documents | None = None,
        reference: Documents | None = None,
        *,
        measure: str = "g2",
        top: int | None = 20,
        min_count: int | None = None,
        rarer: bool = False,
        stop_words: StopWords = None,
        among: Among = None,
        by: By | None = None,
    ) -> Keywords | Grouped[Keywords]:
        """The words that are commoner in the `target` than in the `reference`, or else `rarer`.

        Each is conditions ("party=Whig", or a `where` mapping), an expression that documents hold,
        or an `Index`. The reference is by default the rest, and may be another corpus. `by` takes
        each group as the target in turn. `measure` is g2 or log_ratio.
        """
        if (target is None and reference is None and by is None) or (target is not None and by):
            raise UsageError(
                f"keywords need either {option('target')} or {option('by')}, "
                "unless the whole is compared with a reference"
            )
        stopped = stop_tokens(self._searcher, stop_words)
        terms = candidates(self._searcher, among)
        scope = Scope(self, DOCUMENT)
        compare = Comparison(scope, reference, measure, top, min_count, rarer, stopped, terms)
        if by is not None:
            return for_each_group(self, by, DOCUMENT, compare.keywords)
        return compare.keywords(compare.chosen(self if target is None else target, "target"))

    def phrases(
        self,
        *,
        size: Size | None = None,
        pattern: str | None = None,
        query: bool = False,
        measure: str = "occurrences",
        top: int | None = 20,
        min_count: int | None = None,
        stop_words: StopWords = None,
    ) -> Phrases:
        """The commonest phrases of a `size`, 2..4 by default, or those that fit a `pattern`.

        In a pattern, `*` is any word and `free*` a prefix; with `query`, what stands between its
        slots is an expression. The measures pmi, npmi, logdice, g2 and nwd rank by cohesion.
        No phrase starts or ends with one of the `stop_words`, and none fills a slot.
        """
        scope, stopped = Scope(self, DOCUMENT), stop_tokens(self._searcher, stop_words)
        return phrases(scope, size, pattern, query, measure, top, min_count, stopped)
