"""How often terms occur, in all and in groups of documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nwdindex import machine
from nwdindex.analysis import grouped
from nwdindex.analysis.grouped import By, Series
from nwdindex.analysis.result import Table
from nwdindex.analysis.scope import Ints, Operand, Scope, check_at_least
from nwdindex.distance.bootstrap import check_level
from nwdindex.distance.nwd import Floats
from nwdindex.errors import UsageError
from nwdindex.output.formats import Columns

if TYPE_CHECKING:
    from nwdindex.distance.rates import Moments
    from nwdindex.search.groups import Groups

_BYTES_A_ROW = 160


class Rates(NamedTuple):
    """Per million tokens, with a row for each term and a column for each group."""

    values: Floats
    bounds: Floats | None
    """The lows, and the highs."""

    def columns(self, name: str, prefix: str) -> Columns:
        ends = {} if self.bounds is None else dict(zip(("low", "high"), self.bounds, strict=True))
        named = {name: self.values} | {prefix + end: values for end, values in ends.items()}
        return {name: values.T.ravel() for name, values in named.items()}


@dataclass(frozen=True, kw_only=True, eq=False)
class Frequency(Table):
    """Arrays have a row for each term and a column for each group; `tokens` has only columns."""

    key = "rows"

    terms: list[str]
    grouping: "Groups"
    occurrences: Ints
    documents: Ints
    tokens: Ints
    rates: Rates
    level: float | None
    smooth: int
    smoothed: Rates | None
    """Those of each group together with its neighbours, up to `smooth` steps either side."""

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """Each group's value in each field."""
        return self.grouping.keys

    @property
    def per_million(self) -> Floats:
        return self.rates.values

    def _counts(self) -> Columns:
        return {
            "term": self.terms * len(self.grouping),
            "occurrences": self.occurrences.T.ravel(),
            "documents": self.documents.T.ravel(),
            "tokens": self.tokens.repeat(len(self.terms)),
            **self.rates.columns("per_million", ""),
            **(self.smoothed.columns("smoothed", "smoothed_") if self.smoothed else {}),
        }

    def named_columns(self) -> Columns:
        return grouped.with_labels(self.grouping, len(self.terms), self._counts())

    def _json_columns(self) -> Columns:
        return {"group": [list(key) for key in self.groups for _ in self.terms], **self._counts()}

    def _facts(self) -> dict[str, Any]:
        by = [scale.name for scale in self.grouping.scales]
        return {"terms": self.terms, "by": by, "level": self.level, "smooth": self.smooth}

    def plot(self, ax: Any = None) -> Any:
        """Each term's rate across the groups, on matplotlib axes that it returns."""
        title, (values, bounds) = "per million tokens", self.smoothed or self.rates
        if not self.grouping.scales:
            from nwdindex.plot.charts import bars

            return bars(ax, [*map(self.labelled, self.terms)], values[:, 0], title, self.caption)
        series = [
            Series(
                self.member_labels.get(term, term),
                values[row],
                None if bounds is None else bounds[:, row],
                self.per_million[row] if self.smoothed else None,
            )
            for row, term in enumerate(self.terms)
        ]
        caption = grouped.method_caption(self.smooth, self.level) + self.caption
        return grouped.trend(ax, self.grouping, series, title, caption)


def frequency(
    scope: Scope, operands: Sequence[Operand], by: By | None, level: float | None, smooth: int
) -> Frequency:
    from nwdindex.distance.rates import Moments, per_million, rate_interval

    if not operands:
        raise UsageError("name at least one term")
    check_at_least("smooth", smooth, 0)
    if level is not None:
        check_level(level)
    groups = grouped.groups_of(scope, by)
    windows = groups.windows(smooth) if smooth else None
    rows = len(groups) * len(operands)
    machine.require_memory(_BYTES_A_ROW * rows, f"a table of {rows:,} rows", "take longer steps")
    lengths, notes = scope.searcher.stream.document_tokens, groups.notes()
    sums = np.empty((4, len(operands), len(groups)))
    for row, operand in enumerate(operands):
        if scope.searcher.has_hits(operand) or scope.searcher.member(operand) is None:
            documents, counts = scope.searcher.hit_counts(operand, scope.unit)
        else:
            documents = np.flatnonzero(scope.searcher.counts_by_document(operand))
            counts = np.ones_like(documents)
            notes.append(f"{operand} is a tag, so it counts once in each document that has it")
        places, homes = groups.of(documents)
        hits, sizes = counts[places].astype(np.float64), lengths[documents[places]]
        for total, values in zip(sums, (None, hits, hits**2, hits * sizes), strict=True):
            total[row] = np.bincount(homes, values, len(groups))
    tokens = groups.sums(lengths).astype(np.float64)
    squares = np.zeros(len(groups))  # only intervals need them
    if level is not None:
        squares += groups.sums(lengths, squared=True)
    moments = Moments(tokens, squares, *sums[1:])

    def rates(own: "Moments") -> Rates:
        bounds = None if level is None else rate_interval(own, level)
        return Rates(per_million(own.hits, own.tokens), bounds)

    return Frequency(
        terms=list(map(str, operands)),
        grouping=groups,
        occurrences=moments.hits.astype(np.int64),
        documents=sums[0].astype(np.int64),
        tokens=moments.tokens.astype(np.int64),
        rates=rates(moments),
        level=level,
        smooth=smooth,
        smoothed=windows and rates(Moments(*map(windows.sums, moments))),
        notes=notes,
        **grouped.provenance(scope, groups, operands),
    )
