"""How often terms occur, in all and in groups of documents."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nwdindex import machine
from nwdindex.analysis import grouped
from nwdindex.analysis.base import IndexBase, clustered
from nwdindex.analysis.grouped import By, Series
from nwdindex.analysis.questions import Question, Questions
from nwdindex.analysis.result import Table
from nwdindex.analysis.scope import Ints, Operand, Scope, check_at_least, listed
from nwdindex.analysis.study.dispersion import Parts
from nwdindex.distance.bootstrap import check_level
from nwdindex.distance.nwd import Floats
from nwdindex.errors import UsageError
from nwdindex.kernels.arrays import Flags
from nwdindex.output.formats import Columns
from nwdindex.search.unit import Unit

if TYPE_CHECKING:
    from nwdindex.distance.rates import Moments
    from nwdindex.fields.groups import Groups

_BYTES_A_ROW = 240
_OF_TOKENS: tuple[str, ...] = ("occurrences", "tokens", "per_million", "low", "high")
_OF_TOKENS += ("smoothed", "smoothed_low", "smoothed_high")
_OF_DOCUMENTS: tuple[str, ...] = ("all_documents", "share", "share_low", "share_high")
_OF_DOCUMENTS += ("smoothed_share", "smoothed_share_low", "smoothed_share_high")


class Rates(NamedTuple):
    """Rates or shares, with a row for each term and a column for each group."""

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
    all_documents: Ints
    """Those of each group, as `tokens` has their tokens."""
    shares: Rates
    smoothed_shares: Rates | None
    parts: str | None
    range: Ints
    dp: Floats
    by_share: bool
    """Whether shares are what to draw: a tag counts once in a document, however long that is."""

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """Each group's value in each field."""
        return self.grouping.keys

    @property
    def per_million(self) -> Floats:
        return self.rates.values

    @property
    def share(self) -> Floats:
        """Of each group's documents, those that hold each term."""
        return self.shares.values

    def _questions(self) -> Questions:
        groups = map(self.grouping.conditions, range(len(self.grouping)))
        rows = [([term], {"group": group}) for group in groups for term in self.terms]
        return {
            "occurrences": [Question(terms, "hit", group) for terms, group in rows],
            "documents": [Question(terms, "document", group) for terms, group in rows],
        }

    def _small(self, smooth: int = 0) -> Flags:
        sizes = self.all_documents if self.by_share else self.tokens
        return grouped.too_small(self.grouping, self.all_documents, sizes, smooth)

    def _counts(self) -> Columns:
        pooled = self.smoothed_shares
        return {
            "term": self.terms * len(self.grouping),
            "occurrences": self.occurrences.T.ravel(),
            "documents": self.documents.T.ravel(),
            "tokens": self.tokens.repeat(len(self.terms)),
            **self.rates.columns("per_million", ""),
            **(self.smoothed.columns("smoothed", "smoothed_") if self.smoothed else {}),
            "all_documents": self.all_documents.repeat(len(self.terms)),
            **self.shares.columns("share", "share_"),
            **(pooled.columns("smoothed_share", "smoothed_share_") if pooled else {}),
            "range": self.range.T.ravel(),
            "dp": self.dp.T.ravel(),
        }

    def named_columns(self) -> Columns:
        return grouped.with_labels(self.grouping, len(self.terms), self._counts())

    def _json_columns(self) -> Columns:
        keys = [list(key) for key in self.groups for _ in self.terms]
        return {"group": keys, **self._counts(), "small": self._small().repeat(len(self.terms))}

    def _facts(self) -> dict[str, Any]:
        by = [scale.name for scale in self.grouping.scales]
        asked = {"by": by, "level": self.level, "smooth": self.smooth, "parts": self.parts}
        return {"terms": self.terms, **asked, "trend": "share" if self.by_share else "per_million"}

    def plot(self, ax: Any = None) -> Any:
        """Each term's rate across the groups, on matplotlib axes that it returns."""
        title, plain, pooled = "per million tokens", self.rates, self.smoothed
        if self.by_share:
            title, plain, pooled = "share of documents", self.shares, self.smoothed_shares
        values, bounds = pooled or plain
        if not self.grouping.scales:
            return self._bars(ax, self.terms, values[:, 0], title)
        series = [
            Series(
                self.member_labels.get(term, term),
                values[row],
                None if bounds is None else bounds[:, row],
                plain.values[row] if self.smoothed else None,
            )
            for row, term in enumerate(self.terms)
        ]
        caption = grouped.method_caption(self.smooth, self.level) + self.caption
        return grouped.trend(ax, self.grouping, series, title, caption, self._small, self.smooth)


@clustered
def frequency(
    index: IndexBase,
    *terms: Operand,
    by: By | None = None,
    smooth: int = 0,
    interval: bool = False,
    level: float = 0.95,
    parts: str | None = None,
    unit: str | Unit = "document",
    scheduler: Any = None,
) -> Frequency:
    """How often terms occur: in all, per million tokens, and over time or by any kept field."""
    from nwdindex.analysis.study.group_sums import GroupSums
    from nwdindex.distance.rates import Moments, per_million, rate_interval, share_interval
    from nwdindex.fields.groups import Grouper

    scope, operands, sureness = Scope(index, unit), listed(terms), level if interval else None
    if not operands:
        raise UsageError("name at least one term")
    check_at_least("smooth", smooth, 0)
    if sureness is not None:
        check_level(sureness)
    grouper = Grouper(scope.searcher, by)
    groups = grouper.empty
    windows = groups.windows(smooth) if smooth else None
    rows = len(groups) * len(operands)
    machine.require_memory(_BYTES_A_ROW * rows, f"a table of {rows:,} rows", "take longer steps")
    sums, notes = np.empty((4, len(operands), len(groups))), groups.notes()
    ranges, dp = np.empty(sums.shape[1:], np.int64), np.empty(sums.shape[1:])
    are_tags = [
        not scope.searcher.has_hits(o) and scope.searcher.member(o) is not None for o in operands
    ]
    within = {}
    if parts is not None:
        divided, whole = Parts(scope.searcher, parts), grouper.whole()
        within = {tag: divided.by_group(whole, in_tokens=not tag) for tag in set(are_tags)}
    summed = GroupSums(scope, grouper, with_squares=interval)
    tokens, every = summed.tokens, summed.documents
    for row, (operand, is_tag) in enumerate(zip(operands, are_tags, strict=True)):
        sums[:, row], (ranges[row], dp[row]) = summed.of(operand, is_tag)
        if within:
            ranges[row], dp[row] = within[is_tag](*np.hstack(list(summed.counts(operand, is_tag))))
        if is_tag:
            notes.append(f"{operand} is a tag, so it counts once in each document that has it")
    moments = Moments(tokens.astype(np.float64), summed.squares, *sums[1:])

    def rates(own: "Moments") -> Rates:
        bounds = None if sureness is None else rate_interval(own, sureness)
        return Rates(per_million(own.hits, own.tokens), bounds)

    def shares(held: Floats, every: Ints) -> Rates:
        with np.errstate(invalid="ignore"):
            return Rates(
                held / every, None if sureness is None else share_interval(held, every, sureness)
            )

    found = Frequency(
        terms=list(map(str, operands)),
        grouping=groups,
        occurrences=moments.hits.astype(np.int64),
        documents=sums[0].astype(np.int64),
        tokens=tokens,
        rates=rates(moments),
        level=sureness,
        smooth=smooth,
        smoothed=windows and rates(Moments(*map(windows.sums, moments))),
        all_documents=every,
        shares=shares(sums[0], every),
        smoothed_shares=windows and shares(windows.sums(sums[0]), windows.sums(every)),
        parts=parts,
        range=ranges,
        dp=dp,
        by_share=any(are_tags),
        notes=notes,
        **grouped.provenance(scope, groups, operands),
    )
    # People see the columns that suit their terms. Over documents, the range is `documents`.
    unsuited = _OF_TOKENS * all(are_tags) + _OF_DOCUMENTS * (not any(are_tags))
    return replace(found, hidden=(*unsuited, *["range"] * (parts is None)))
