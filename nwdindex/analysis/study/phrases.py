"""The commonest and the most cohesive phrases, and those that fill a pattern."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nwdindex import machine
from nwdindex.analysis.among import occurrences_of
from nwdindex.analysis.base import IndexBase, clustered, searcher_of
from nwdindex.analysis.questions import Question, Questions
from nwdindex.analysis.ranking import smallest
from nwdindex.analysis.result import Table
from nwdindex.analysis.scope import Ints, Operand, Scope, check_at_least
from nwdindex.analysis.study.stopwords import StopWords, flagged, stop_tokens
from nwdindex.distance.measures import MEASURES, Measure
from nwdindex.distance.nwd import Floats
from nwdindex.errors import LimitError, UsageError, option
from nwdindex.kernels.arrays import Flags
from nwdindex.output.formats import Columns
from nwdindex.query.expression import Exact, Expression, has_bracket
from nwdindex.query.terms import TermReader
from nwdindex.search.unit import Unit

if TYPE_CHECKING:
    from nwdindex.search.ngrams import Level
    from nwdindex.search.words import Words

Size = int | str | Sequence[int]
"""A number of words, or the least and the most: 3, "2..4", (2, 4) or `range(2, 5)`."""

OCCURRENCES = "occurrences"
COHESIONS = ("pmi", "npmi", "logdice", "g2", "nwd")
LONGEST = 12
_LEAST_FOR_COHESION = 5
_BYTES_A_PHRASE = 200


@dataclass(frozen=True, kw_only=True, eq=False)
class Phrases(Table):
    """Phrases with their counts. `values` are their cohesion, if that ranks them."""

    key = "phrases"

    pattern: str | None
    total: int | None
    """The occurrences of all the phrases that fit the pattern."""
    min_count: int
    measure: str
    terms: list[str]
    sizes: Ints
    occurrences: Ints
    values: Floats | None

    def _questions(self) -> Questions:
        if self.pattern and has_bracket(self.pattern):
            asked = [Question([self.pattern], "hit", {"spelt": term}) for term in self.terms]
        else:
            asked = [Question([Exact(term)], "hit") for term in self.terms]
        return {"occurrences": asked}

    def named_columns(self) -> Columns:
        scores = {} if self.values is None else {self.measure: self.values}
        return {"term": self.terms, "occurrences": self.occurrences, "size": self.sizes, **scores}

    def _facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("pattern", "total", "min_count", "measure")}

    def footer(self) -> list[str]:
        lines = [f"occurrences from {self.min_count:,} up"] * (self.min_count > 1)
        if self.total is not None:
            lines += [f"these are {self.occurrences.sum():,} of the pattern's {self.total:,} hits"]
        return lines

    def plot(self, ax: Any = None) -> Any:
        """A bar for each of the first phrases, on matplotlib axes that it returns."""
        if self.values is None:
            return self._bars(ax, self.terms, self.occurrences, OCCURRENCES)
        return self._bars(ax, self.terms, self.values, MEASURES[self.measure].title)


class _Found(NamedTuple):
    """Phrases of one length, in the order of their words."""

    words: "Words"
    columns: list[Ints]
    counts: Ints
    keys: Floats | Ints
    """The lowest rank first."""
    values: Floats | None = None


@clustered
def phrases(
    index: IndexBase,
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
    scheduler: Any = None,
) -> Phrases:
    """The commonest phrases, the most cohesive ones, or those that fill a pattern.

    No phrase starts or ends with one of the `stop_words`, and none fills a slot.
    """
    scope, stopped = Scope(index, unit), stop_tokens(searcher_of(index), stop_words)
    pattern = TermReader(query, cql).read(pattern) if cql else pattern
    check_at_least("top", top, 0)
    check_at_least("min_count", min_count, 1)
    measure, total = str(measure).lower(), None
    if measure not in (OCCURRENCES, *COHESIONS):
        choices = ", ".join((OCCURRENCES, *COHESIONS))
        raise UsageError(f"{measure!r} is not a measure of phrases: choose {choices}")
    cohesion = MEASURES.get(measure)
    min_count = min_count or (_LEAST_FOR_COHESION if cohesion else 1)
    if pattern is not None:
        if size is not None or cohesion:
            raise UsageError(
                f"a pattern's phrases are as long as it is, and go by their occurrences: "
                f"leave out {option('size' if size is not None else 'measure')}"
            )
        found, total = (
            _fitting(scope, pattern, query, min_count, stopped)
            if isinstance(pattern, str)
            else _matched(scope, pattern, min_count, stopped)
        )
    else:
        sizes = _sizes("2..4" if size is None else size)
        if cohesion and sizes[0] < 2:
            raise UsageError("a single word has no cohesion: take sizes from 2 up")
        found = _ngrams(scope, sizes, cohesion, top, min_count, stopped)

    counts, keys = (
        np.concatenate([np.empty(0, np.int64), *(getattr(own, name) for own in found)])
        for name in ("counts", "keys")
    )
    listed = len(keys) if top is None else min(top, len(keys))
    advice = f"give {option('top')} or {option('min_count')}"
    machine.require_memory(_BYTES_A_PHRASE * listed, f"listing {listed:,} phrases", advice)
    best = smallest(keys, listed, counts)
    terms, lengths, first = np.empty(listed, object), np.empty(listed, np.int64), 0
    for own in found:
        rows = np.flatnonzero((first <= best) & (best < first + len(own.counts)))
        terms[rows] = _spelt(own.words, [column[best[rows] - first] for column in own.columns])
        lengths[rows], first = len(own.columns), first + len(own.counts)
    values = [own.values for own in found if own.values is not None]
    return Phrases(
        pattern=None if pattern is None else str(pattern),
        total=total,
        min_count=min_count,
        measure=measure,
        terms=terms.tolist(),
        sizes=lengths,
        occurrences=counts[best],
        values=np.concatenate([[], *values])[best] if cohesion else None,
        **scope.provenance(),
    )


def _sizes(size: Size) -> range:
    ends: Sequence[object] = [size]
    if isinstance(size, str) and (
        typed := re.fullmatch(r" *(\d{1,9})(?:(?:\.\.|-)(\d{1,9}))? *", size)
    ):
        ends = [int(typed[1]), int(typed[2] or typed[1])]
    elif isinstance(size, range) and size.step == 1:
        ends = [size.start, size.stop - 1]
    elif isinstance(size, list | tuple) and 0 < len(size) <= 2:
        ends = size
    least, most = ends[0], ends[-1]
    if not (
        isinstance(least, Integral) and isinstance(most, Integral) and 0 < int(least) <= int(most)
    ):
        raise UsageError(f"a size is a number of words or a range such as 2..4, not {size!r:.60}")
    if int(most) > LONGEST:
        raise LimitError(f"a listed phrase has at most {LONGEST} words")
    return range(int(least), int(most) + 1)


def _ngrams(
    scope: Scope,
    sizes: range,
    cohesion: Measure | None,
    top: int | None,
    min_count: int,
    stopped: set[str],
) -> list[_Found]:
    searcher, unit = scope.searcher, scope.unit
    sizes = range(sizes.start, min(sizes.stop, (unit.size or LONGEST) + 1))
    if top == 0 or not sizes:
        return []
    if cohesion or top is None:
        return _by_length(scope, sizes, cohesion, 0, min_count, stopped)
    # The higher the bar, the less there is to count. So it starts high, and comes down if need be.
    bar = max(min_count, searcher.total_tokens() // (1000 * (top + 10)))
    while True:
        found = _by_hash(scope, sizes, top, bar, stopped)
        found = _by_length(scope, sizes, None, top, bar, stopped) if found is None else found
        if bar == min_count or sum(len(own.counts) for own in found) >= top:
            return found
        bar = max(min_count, bar // 16)


def _by_hash(
    scope: Scope, sizes: range, top: int, bar: int, stopped: set[str]
) -> list[_Found] | None:
    from nwdindex.search.commonest_phrases import commonest

    if sizes[-1] == 1:
        return None
    words = scope.searcher.tallies.at_least(bar)
    tables = commonest(scope.searcher, scope.unit, words, flagged(words, stopped), sizes, top, bar)
    return None if tables is None else [_Found(words, list(r.T), f, -f) for r, f in tables]


def _by_length(
    scope: Scope, sizes: range, cohesion: Measure | None, top: int, bar: int, stopped: set[str]
) -> list[_Found]:
    """Those that reach the bar, which rises once there are a `top` of them."""
    from nwdindex.search import ngrams

    searcher = scope.searcher
    words, tokens = searcher.tallies.at_least(bar), searcher.total_tokens()
    level, stop, found = ngrams.single_words(searcher, words), flagged(words, stopped), []
    for size in range(1, sizes.stop):
        level = level if size == 1 else ngrams.longer(searcher, scope.unit, words, level, bar)
        if size in sizes:
            found.append(_scored(words, level, bar, stop, cohesion, tokens))
        if top and sum(len(own.counts) for own in found) >= top:
            bar = int(np.partition(np.concatenate([own.counts for own in found]), -top)[-top])
    return found


def _scored(
    words: "Words", level: "Level", bar: int, stop: Flags, cohesion: Measure | None, tokens: int
) -> _Found:
    numbers = np.flatnonzero(level.counts >= bar)
    columns = level.words(numbers)
    if stop.any():
        kept = ~(stop[columns[0]] | stop[columns[-1]])
        numbers, columns = numbers[kept], [column[kept] for column in columns]
    counts = level.counts[numbers]
    if not cohesion:
        return _Found(words, columns, counts, -counts)
    # A phrase holds together as well as it does where it is weakest.
    parts = np.array(list(level.part_counts(numbers)))
    keys = cohesion.remoteness(parts[:, 0], parts[:, 1], counts, tokens)
    weakest = np.take_along_axis(parts, keys.argmax(axis=0)[None, None], 0)[0]
    values = cohesion(weakest[0], weakest[1], counts, tokens)
    return _Found(words, columns, counts, keys.max(axis=0), values)


def _fitting(
    scope: Scope, pattern: str, query: bool, min_count: int, stopped: set[str]
) -> tuple[list[_Found], int]:
    from nwdindex.search import slots as slotted

    searcher = scope.searcher
    found, total, parts = [], 0, slotted.parse(pattern, query)
    seen: set[str] = set()
    for words, rows, counts, slots in slotted.fillings(searcher, parts, scope.unit):
        if not slotted.is_literal(searcher, parts):
            # A concept or an OR may pass over some of a phrase's hits, or find it in two ways.
            terms = _spelt(words, list(rows.T)).tolist()
            is_new = np.array([term not in seen for term in terms], np.bool_)
            counts = occurrences_of(searcher, list(map(Exact, terms)), scope.unit) * is_new
            seen.update(terms)
        total += int(counts.sum())
        kept = (counts >= min_count) & ~flagged(words, stopped)[rows[:, slots]].any(axis=1)
        found.append(_Found(words, list(rows[kept].T), counts[kept], -counts[kept]))
    return found, total


def _matched(
    scope: Scope, pattern: Expression, min_count: int, stopped: set[str]
) -> tuple[list[_Found], int]:
    from nwdindex.search.layers.matched import matched_phrases

    words, tables = matched_phrases(scope.searcher, pattern, scope.unit)
    stop, found = flagged(words, stopped), []
    for rows, counts in tables:
        kept = (counts >= min_count) & ~(stop[rows[:, 0]] | stop[rows[:, -1]])
        found.append(_Found(words, list(rows[kept].T), counts[kept], -counts[kept]))
    return found, sum(int(counts.sum()) for _, counts in tables)


def _spelt(words: "Words", columns: list[Ints]) -> Any:
    """An array of the phrases as text. Each distinct word is spelt once."""
    used = np.zeros(len(words), np.bool_)
    for column in columns:
        used[column] = True
    names, places = np.array(words.take(np.flatnonzero(used)), object), np.cumsum(used) - 1
    text, spaced = names[places[columns[0]]], " " + names
    for column in columns[1:]:
        text += spaced[places[column]]
    return text
