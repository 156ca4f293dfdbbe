"""Which pairs of a sweep become edges, and the false-discovery rates of them all."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nwdindex.analysis.scope import Ints
from nwdindex.distance import fisher
from nwdindex.distance.measures import MEASURES
from nwdindex.distance.nwd import Floats
from nwdindex.errors import LimitError, option
from nwdindex.kernels.arrays import I32s
from nwdindex.kernels.sparse_rows import Met, best_of_rows
from nwdindex.machine import on_threads, require_memory

_PAIRS_AT_ONCE = 1 << 18


class Tally(NamedTuple):
    codes: Ints
    pairs: Ints


class Tests(NamedTuple):
    """Fisher's test of each distinct 2 × 2 table."""

    tables: "Tables"
    codes: Ints
    log_p: Floats
    q: Floats
    candidates: int

    def places(self, met: Met) -> Ints:
        return np.searchsorted(self.codes, self.tables.codes(met))


class Tables:
    """Tallies pairs by their three counts: q takes every pair's p, and far fewer are distinct."""

    def __init__(self, f: Ints) -> None:
        self._occurring = int(np.count_nonzero(f))
        self._f, self._ranks = np.unique(f, return_inverse=True)
        self._shape = len(self._f), len(self._f), int(f.max(initial=0)) + 1
        if self._shape[0] ** 2 * self._shape[2] >= 1 << 63:
            raise LimitError("these terms are too many and too common for q: take fewer")

    def codes(self, met: Met) -> Ints:
        x, y = self._ranks[met.x], self._ranks[met.y]
        rarer, commoner = np.minimum(x, y), np.maximum(x, y)
        codes: Ints = (rarer * self._shape[1] + commoner) * self._shape[2] + met.joint
        return codes

    def reduce(self, met: Met) -> Tally:
        return Tally(*np.unique(self.codes(met), return_counts=True))

    def merge(self, parts: list[Tally]) -> Tally:
        size = sum(len(part.codes) for part in parts)
        require_memory(64 * size, "The q of so many pairs", "take fewer terms")
        codes, places = np.unique(np.concatenate([p.codes for p in parts]), return_inverse=True)
        pairs = np.zeros(len(codes), np.int64)
        np.add.at(pairs, places, np.concatenate([part.pairs for part in parts]))
        return Tally(codes, pairs)

    def tested(self, tally: Tally, n: float) -> Tests:
        """From the tally of each pair that meets. The others are candidates too, with a p of 1."""

        def tested(start: int) -> Floats:
            x, y, joint = np.unravel_index(tally.codes[start : start + _PAIRS_AT_ONCE], self._shape)
            return MEASURES["fisher"].remoteness(self._f[x], self._f[y], joint, n)

        starts = range(0, len(tally.codes), _PAIRS_AT_ONCE)
        log_p = np.concatenate([[], *on_threads(tested, starts)])
        candidates = self._occurring * (self._occurring - 1) // 2
        repeats = np.append(tally.pairs, candidates - tally.pairs.sum())
        q = np.exp(fisher.log_q(np.append(log_p, 0.0), repeats)[:-1])
        return Tests(self, tally.codes, log_p, q, candidates)


@dataclass(frozen=True)
class Chooser:
    """Keeps the edges of each x that pass, nearest first, and at most `top` of them."""

    f: Ints
    n: float
    measure: str
    top: int | None
    threshold: float | None
    tests: Tests | None
    fdr: float | None

    @cached_property
    def _f(self) -> Floats:
        return self.f.astype(np.float64)

    def reduce(self, met: Met) -> Met:
        measure, passed = MEASURES[self.measure], np.ones(len(met.x), np.bool_)
        if self.tests:
            places = self.tests.places(met)
            passed = passed if self.fdr is None else self.tests.q[places] <= self.fdr
        if self.tests and measure.is_test:
            keys = self.tests.log_p[places]
        else:
            keys = measure.remoteness(self._f.take(met.x), self._f.take(met.y), met.joint, self.n)
        if self.threshold is not None:
            scores = np.exp(keys) if measure.is_test else keys
            passed &= scores <= (self.threshold if measure.is_distance else -self.threshold)
        if not passed.all():
            met, keys = _taken(met, np.flatnonzero(passed)), keys[passed]
        return _taken(met, best_of_rows(met, keys, len(keys) if self.top is None else self.top))

    def merge(self, parts: list[Met]) -> Met:
        size = sum(len(part.x) for part in parts)
        advice = f"narrow it with {option('top')}, {option('threshold')} or {option('min_count')}"
        require_memory(48 * size, f"A network of {size:,} edges or more", advice)
        met = Met(*map(np.concatenate, zip(*parts, strict=True)))
        spans = np.array([(part.x[0], part.x[-1]) for part in parts if len(part.x)]).reshape(-1, 2)
        if (spans[1:, 0] > spans[:-1, 1]).all():
            return met
        met = _taken(met, np.argsort(met.x, kind="stable"))
        ranked = on_threads(lambda cut: self.reduce(_taken(met, cut)), _whole_rows(met.x))
        return Met(*map(np.concatenate, zip(*ranked, strict=True)))


def _taken(met: Met, places: Ints | slice) -> Met:
    return Met(met.x[places], met.y[places], met.joint[places])


def _whole_rows(x: I32s) -> list[slice]:
    starts = np.unique(np.searchsorted(x, x[::_PAIRS_AT_ONCE])).tolist()
    return list(map(slice, starts, [*starts[1:], len(x)]))
