"""The distances of a batch of pairs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nwdindex.analysis.result import Result, score_names
from nwdindex.analysis.scope import Ints, Operand, Scope, listed
from nwdindex.distance.measures import MEASURES, Measure
from nwdindex.distance.nwd import Floats, status
from nwdindex.errors import UsageError


@dataclass(frozen=True, kw_only=True, eq=False)
class Pairs(Result):
    """One item a pair in each column. `values` are the scores of the chosen measure."""

    x: list[str]
    y: list[str]
    fx: Ints
    fy: Ints
    fxy: Ints
    nwd: Floats
    measure: str
    values: Floats

    @property
    def status(self) -> list[str]:
        return list(map(status, np.minimum(self.fx, self.fy).tolist(), self.fxy.tolist()))

    @property
    def unknown(self) -> list[str]:
        """The terms that no unit holds."""
        f = zip(self.x + self.y, self.fx.tolist() + self.fy.tolist(), strict=True)
        return list(dict.fromkeys(term for term, count in f if not count))

    def header(self) -> list[str]:
        return ["x", "y", "fx", "fy", "fxy", *score_names(self.measure), "status"]

    def rows(self) -> Iterator[Sequence[Any]]:
        scores = [self.nwd, self.values][: len(score_names(self.measure))]
        numbers = (column.tolist() for column in (self.fx, self.fy, self.fxy, *scores))
        return zip(self.x, self.y, *numbers, self.status, strict=True)

    def _content(self) -> dict[str, Any]:
        return {"measure": self.measure, "pairs": self._records()}


def score_pairs(scope: Scope, pairs: Iterable[Sequence[Operand]], measure: Measure) -> Pairs:
    batch = [_pair(pair) for pair in pairs]
    places: dict[Operand, int] = {}
    flat = [places.setdefault(operand, len(places)) for pair in batch for operand in pair]
    f = scope.frequencies(list(places))[np.array(flat, np.int64)]
    fx, fy, fxy = f[::2], f[1::2], scope.searcher.pair_counts(batch, unit=scope.unit)
    return Pairs(
        x=[str(x) for x, _ in batch],
        y=[str(y) for _, y in batch],
        fx=fx,
        fy=fy,
        fxy=fxy,
        nwd=MEASURES["nwd"](fx, fy, fxy, scope.n),
        measure=measure.name,
        values=measure(fx, fy, fxy, scope.n),
        **scope.provenance(),
    )


def _pair(pair: Sequence[Operand]) -> tuple[Operand, Operand]:
    terms = listed(pair)
    if len(terms) != 2:
        raise UsageError(f"a pair has two terms, and {pair!r} has {len(terms)}")
    return terms[0], terms[1]
