"""Which pairs of a sweep become edges, and the false-discovery rates of them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nwdindex.analysis.scope import Ints
from nwdindex.distance import fisher
from nwdindex.distance.chance import Margins
from nwdindex.distance.measures import MEASURES
from nwdindex.distance.nwd import Floats
from nwdindex.errors import option
from nwdindex.kernels.arrays import Flags, I32s
from nwdindex.kernels.sparse_rows import Met, best_of_rows
from nwdindex.machine import on_threads, require_memory

_PAIRS_AT_ONCE = 1 << 16


class Tested(NamedTuple):
    """ln p of some pairs and, if they are kept, the pairs themselves."""

    log_p: Floats
    x: I32s
    y: I32s
    joint: Ints


@dataclass(frozen=True)
class Tester:
    """Keeps the pairs whose p is at most `fdr`: no other has such a q, or bears on one that is.

    Without `fdr` it keeps every p, and no pair.
    """

    margins: Margins
    fdr: float | None

    def reduce(self, met: Met) -> Tested:
        log_p = self.margins.log_p(*met, self.fdr or 1.0)
        kept = np.flatnonzero(log_p <= np.log(self.fdr or 1.0))
        return Tested(log_p[kept], *_taken(met, kept if self.fdr else kept[:0]))

    def merge(self, parts: list[Tested]) -> Tested:
        size = sum(48 * len(part.log_p) + 32 * len(part.x) for part in parts)
        require_memory(
            size, "The q of so many pairs", f"take fewer terms, or a low {option('fdr')}"
        )
        return Tested(*map(np.concatenate, zip(*parts, strict=True)))


class Rates:
    """The q that goes with each p, in a family of `candidates` pairs."""

    def __init__(self, log_p: Floats, candidates: int) -> None:
        self._log_p = np.sort(log_p)
        self._q = np.append(np.exp(fisher.log_q(self._log_p, candidates)), 1.0)

    def q(self, log_p: Floats) -> Floats:
        # A p that is worked out again may differ in its last digit.
        return self._q[np.searchsorted(self._log_p, log_p * (1 + 1e-12))]

    def highest(self, fdr: float) -> float:
        """The highest ln p whose q is at most `fdr`."""
        return float(self._log_p[self._q[:-1] <= fdr].max(initial=-np.inf))


@dataclass(frozen=True)
class Chooser:
    """Keeps the edges of each x that pass, nearest first, and at most `top` of them."""

    margins: Margins
    n: float
    measure: str
    top: int | None
    threshold: float | None
    rows: Flags | None = None
    """The terms whose edges are wanted, if not all."""

    @cached_property
    def _f(self) -> Floats:
        return self.margins.f.astype(np.float64)

    @cached_property
    def _pooled(self) -> Margins:
        return self.margins.pooled(self.n)

    def reduce(self, met: Met) -> Met:
        if self.rows is not None:
            met = _taken(met, np.flatnonzero(self.rows[met.x]))
        measure, fx, fy = MEASURES[self.measure], self._f.take(met.x), self._f.take(met.y)
        expected = self.margins.expected(met.x, met.y) if measure.needs_expected else None
        if measure.is_test:
            keys = self._pooled.log_p(*met)
        else:
            keys = measure.remoteness(fx, fy, met.joint, self.n, expected)
        if self.threshold is not None:
            scores = np.exp(keys) if measure.is_test else keys
            passed = scores <= (self.threshold if measure.is_distance else -self.threshold)
            met, keys = _taken(met, np.flatnonzero(passed)), keys[passed]
        return _taken(met, best_of_rows(met, keys, len(keys) if self.top is None else self.top))

    def among(self, tested: Tested, kept: Flags, both_ways: bool) -> Met:
        """Of some pairs that are in hand, each listed once."""
        x, y, joint = tested.x[kept], tested.y[kept], tested.joint[kept]
        if both_ways:
            x, y, joint = np.append(x, y), np.append(y, x), np.tile(joint, 2)
        return self._ranked(Met(x, y, joint))

    def merge(self, parts: list[Met]) -> Met:
        size = sum(len(part.x) for part in parts)
        advice = f"narrow it with {option('top')}, {option('threshold')} or {option('min_count')}"
        require_memory(48 * size, f"A network of {size:,} edges or more", advice)
        met = Met(*map(np.concatenate, zip(*parts, strict=True)))
        spans = np.array([(part.x[0], part.x[-1]) for part in parts if len(part.x)]).reshape(-1, 2)
        if (spans[1:, 0] > spans[:-1, 1]).all():
            return met
        return self._ranked(met)

    def _ranked(self, met: Met) -> Met:
        met = _taken(met, np.argsort(met.x, kind="stable"))
        ranked = on_threads(lambda cut: self.reduce(_taken(met, cut)), _whole_rows(met.x))
        return Met(*map(np.concatenate, zip(*ranked, strict=True)))


def widespread(
    chooser: Chooser, chosen_by: Callable[[Chooser], Met], is_spread: Callable[[Met], Flags]
) -> Met:
    """What `chooser` would keep of the pairs that meet in enough documents.

    Counting a pair's documents costs more than ranking it. So only each term's nearest few are
    looked at, and then more for the terms that are left with too few.
    """
    terms, parts = len(chooser.margins.counts), []
    deeper = replace(chooser, top=chooser.top and 3 * chooser.top)
    while True:
        met = chosen_by(deeper)
        kept = _taken(met, np.flatnonzero(is_spread(met)))
        if chooser.top is None or deeper.top is None:
            return kept
        was_cut = np.bincount(met.x, minlength=terms) == deeper.top
        is_short = was_cut & (np.bincount(kept.x, minlength=terms) < chooser.top)
        parts.append(_taken(kept, np.flatnonzero(~is_short[kept.x])))
        if not is_short.any():
            return chooser._ranked(Met(*map(np.concatenate, zip(*parts, strict=True))))
        deeper = replace(deeper, top=16 * deeper.top, rows=is_short)


def _taken(met: Met, places: Ints | slice) -> Met:
    return Met(met.x[places], met.y[places], met.joint[places])


def _whole_rows(x: I32s) -> list[slice]:
    starts = np.unique(np.searchsorted(x, x[::_PAIRS_AT_ONCE])).tolist() or [0]
    return list(map(slice, starts, [*starts[1:], len(x)]))
