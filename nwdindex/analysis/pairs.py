"""The distances of a batch of pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nwdindex.analysis.result import Table
from nwdindex.analysis.scope import Ints, Operand, Scope, listed
from nwdindex.distance.measures import MEASURES, Measure
from nwdindex.distance.nwd import Floats, status
from nwdindex.errors import UsageError
from nwdindex.output.formats import Columns


@dataclass(frozen=True, kw_only=True, eq=False)
class Pairs(Table):
    """One item a pair in each column. `values` are the scores of the chosen measure."""

    key = "pairs"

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

    def named_columns(self) -> Columns:
        counts = {"x": self.x, "y": self.y, "fx": self.fx, "fy": self.fy, "fxy": self.fxy}
        return {**counts, "nwd": self.nwd, self.measure: self.values, "status": self.status}

    def _facts(self) -> dict[str, Any]:
        return {"measure": self.measure}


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
