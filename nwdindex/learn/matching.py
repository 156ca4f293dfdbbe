"""Pairing the terms of two lists by their distances to terms that are already paired."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nwdindex.analysis.index import Index
from nwdindex.analysis.scope import Operand, Total, listed
from nwdindex.errors import InputError, LimitError
from nwdindex.extras import require
from nwdindex.kernels.arrays import Floats
from nwdindex.learn.methods.base import INDEPENDENT, Learned, Method, Pair
from nwdindex.learn.methods.registry import method_for
from nwdindex.learn.repairs import NoEvidenceError, Repairs, infinite_pairs
from nwdindex.search.unit import Unit

MOST_TERMS = 5_000
_RULE = (
    "A known pair with an unknown term is left out. Any other unknown term is at distance 1 from "
    "everything, so its match is a guess. Terms that never meet are at distance 1."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Matching(Learned):
    """`pairs` is empty if no pairing has a positive correlation. `n` is the left index's."""

    pairs: list[tuple[str, str]]
    correlation: float
    right_n: int | float
    right_fingerprint: str
    right_selection: dict[str, Any] | None
    search: str = "assignment"

    def summary(self) -> str:
        if not self.pairs:
            return "no match: no pairing has a positive correlation"
        return f"correlation {self.correlation:.4f}"

    def header(self) -> list[str]:
        return ["left", "right"]

    def rows(self) -> Iterator[Sequence[Any]]:
        return iter(self.pairs)

    def _content(self) -> dict[str, Any]:
        return {
            "pairs": [list(pair) for pair in self.pairs],
            "correlation": self.correlation,
            "status": "ok" if self.pairs else "no-positive-correlation",
            "search": self.search,
            "right_n": self.right_n,
            "right_fingerprint": self.right_fingerprint,
            "right_selection": self.right_selection,
        }


def match(
    left_index: Index,
    right_index: Index,
    known: Iterable[Pair],
    left: Iterable[Operand],
    right: Iterable[Operand],
    *,
    method: str = "nwd",
    unit: str | Unit | None = None,
    n: Total = None,
) -> Matching:
    """The pairing whose distances to the `known` pairs correlate best. The indexes may be one."""
    a = method_for(left_index, method, unit, n)
    b = a if right_index is left_index else method_for(right_index, method, unit, n)
    return match_by(a, b, list(known), listed(left), listed(right))


def match_by(
    a: Method, b: Method, known: Sequence[Pair], left: Sequence[Operand], right: Sequence[Operand]
) -> Matching:
    if len(left) != len(right) or not left:
        raise InputError(
            f"the two lists must be equally long and not empty: the left has {len(left):,} terms "
            f"and the right has {len(right):,}"
        )
    if len(left) > MOST_TERMS:
        raise LimitError(f"at most {MOST_TERMS:,} terms can be matched, not {len(left):,}")
    sides = [(a, left, [x for x, _ in known]), (b, right, [y for _, y in known])]
    unknown: list[str] = []
    usable = np.ones(len(known), np.bool_)
    for method, terms, basis in sides:
        method.require_distinct(terms)
        occurs = method.knows([*basis, *terms])
        unknown += map(str, itertools.compress([*basis, *terms], ~occurs))
        usable &= occurs[: len(basis)]
    if not usable.any():
        raise NoEvidenceError(
            "no known pair has its first term in the left index and its second in the right"
        )

    apart: list[tuple[str, str]] = []
    matrices = []
    for method, terms, basis in sides:
        columns = list(itertools.compress(basis, usable))
        distances = method.distances(terms, columns)
        apart += infinite_pairs(distances, list(map(str, terms)), list(map(str, columns)))
        matrices.append(np.where(np.isfinite(distances), distances, INDEPENDENT))
    order, correlation = best_pairing(*matrices)
    pairs = [(str(term), str(right[place])) for term, place in zip(left, order, strict=True)]
    return Matching(
        pairs=pairs if correlation > 0 else [],
        correlation=correlation,
        right_n=b.scope.n,
        right_fingerprint=b.index.fingerprint,
        right_selection=b.index.selection,
        repairs=Repairs(_RULE, list(dict.fromkeys(unknown)), apart),
        **a.provenance(),
    )


def best_pairing(left: Floats, right: Floats) -> tuple[list[int], float]:
    """The order of `right`'s rows that correlates best with `left`, and that correlation.

    Reordering rows changes neither a mean nor a variance, so the correlation is a sum of one
    term for each pair of rows, and an assignment finds the same maximum as trying every order.
    """
    rows = np.arange(len(left))
    if not (np.ptp(left) and np.ptp(right)):
        return rows.tolist(), math.nan
    x, y = ((side - side.mean()) / side.std() for side in (left, right))
    gains = (x @ y.T / x.size).round(12)
    solver = require("scipy.optimize", "learn", "Matching").linear_sum_assignment
    _, order = solver(gains, maximize=True)
    return order.tolist(), round(float(gains[rows, order].sum()), 9)
