"""Pairing the terms of two lists by how they stand to words that are already paired."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import INDEPENDENT, Learned, Method, Pair
from nwdindex.analysis.methods.profiles import Context
from nwdindex.analysis.methods.registry import MATCHING, method_for
from nwdindex.analysis.repairs import NoEvidenceError, Repairs, infinite_pairs
from nwdindex.analysis.scope import Operand, Total, listed
from nwdindex.errors import InputError, LimitError, UsageError, option
from nwdindex.extras import require
from nwdindex.kernels.arrays import Floats
from nwdindex.machine import require_memory
from nwdindex.profiles.translation import bridge, rows_over
from nwdindex.query.terms import read_together
from nwdindex.search.unit import Unit

MOST_TERMS = 5_000
_RULE = (
    "A known pair with an unknown term is left out. Any other unknown term is at distance 1 from "
    "everything, so its match is a guess. Terms that never meet are at distance 1."
)
_CONTEXT_RULE = (
    "A known pair with an unknown term is left out. Any other term with no context is left "
    "unmatched, unless just one partner remains for it."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Matching(Learned):
    """`pairs` is empty if no pairing has a positive correlation. `n` is the left index's."""

    pairs: list[tuple[str, str]]
    correlation: float
    right_n: int | float
    right_fingerprint: str
    right_selection: dict[str, Any] | None
    anchors: int
    """How many pairs of words the two sides were compared on."""
    search: str = "assignment"

    def summary(self) -> str:
        if not self.pairs:
            return "no match: no pairing has a positive correlation"
        over = f" over {self.anchors:,} pairs of anchors" if self.method == Context.name else ""
        return f"correlation {self.correlation:.4f}{over}"

    @property
    def failed(self) -> bool:
        return not self.pairs

    def asides(self) -> list[str]:
        return super().asides() + [self.summary()] * self.failed

    def header(self) -> list[str]:
        return ["left", "right"]

    def rows(self) -> Iterator[Sequence[Any]]:
        return iter(self.pairs)

    def _content(self) -> dict[str, Any]:
        return {
            "pairs": [list(pair) for pair in self.pairs],
            "correlation": self.correlation,
            "status": "ok" if self.pairs else "no-positive-correlation",
            "anchors": self.anchors,
            "search": self.search,
            "right_n": self.right_n,
            "right_fingerprint": self.right_fingerprint,
            "right_selection": self.right_selection,
        }


def match(
    left_index: Index,
    right_index: Index,
    known: Iterable[Pair] | None,
    left: Iterable[Operand],
    right: Iterable[Operand],
    *,
    method: str | None = None,
    unit: str | Unit | None = None,
    n: Total = None,
) -> Matching:
    """Pair the terms of two lists, such as words and their translations.

    The method is context, which compares the two sides on the words that both indexes spell alike
    and on any `known` pairs. It is nwd if `unit` or `n` is given. The two indexes may be one.
    """
    left, right, known = read_together(left, right, known)
    left, right = listed(left), listed(right)
    a = method_for(left_index, method, unit, n, job=MATCHING, terms=left)
    b = a if right_index is left_index else method_for(right_index, a.name, unit, n, job=MATCHING)
    return match_by(a, b, known or [], left, right)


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
    if not (known or isinstance(a, Context)):
        raise UsageError(
            f"the {a.name} method needs {option('known')} pairs; "
            f"{option('method', 'context')} does not"
        )
    sides = [(a, left, [x for x, _ in known]), (b, right, [y for _, y in known])]
    unknown: list[str] = []
    usable = np.ones(len(known), np.bool_)
    for method, terms, basis in sides:
        method.require_distinct(terms)
        occurs = method.knows([*basis, *terms])
        unknown += map(str, itertools.compress([*basis, *terms], ~occurs))
        usable &= occurs[: len(basis)]
    usable_pairs = list(itertools.compress(known, usable))
    apart: list[tuple[str, str]] = []
    if isinstance(a, Context) and isinstance(b, Context):
        rule, matrices = _CONTEXT_RULE, _shared_contexts(a, b, usable_pairs, left, right)
    else:
        rule, (matrices, apart) = _RULE, _distances_to_known(a, b, usable_pairs, left, right)
    order, correlation = best_pairing(*matrices)
    pairs = [(str(term), str(right[place])) for term, place in zip(left, order, strict=True)]
    blank = np.asarray(~(matrices[0].any(axis=1) & matrices[1][order].any(axis=1)))
    if isinstance(a, Context) and blank.sum() > 1:  # one such pair is settled by all the others
        pairs = list(itertools.compress(pairs, ~blank))
    return Matching(
        pairs=pairs if correlation > 0 else [],
        correlation=correlation,
        anchors=matrices[0].shape[1],
        right_n=b.scope.n,
        right_fingerprint=b.index.fingerprint,
        right_selection=b.index.selection,
        repairs=Repairs(rule, list(dict.fromkeys(unknown)), apart),
        **a.provenance(),
    )


def _shared_contexts(
    a: Context, b: Context, known: list[Pair], left: Sequence[Operand], right: Sequence[Operand]
) -> list[Floats]:
    anchors = bridge(a.space, b.space, known)
    if not len(anchors):
        raise NoEvidenceError(
            "the two indexes spell no word alike, and no known pair has its first term in the left "
            "index and its second in the right"
        )
    require_memory(64 * len(left) * len(anchors), "Matching", "match fewer terms at once")
    return [rows_over(a.rows(left), anchors[:, 0]), rows_over(b.rows(right), anchors[:, 1])]


def _distances_to_known(
    a: Method, b: Method, known: list[Pair], left: Sequence[Operand], right: Sequence[Operand]
) -> tuple[list[Floats], list[tuple[str, str]]]:
    """The two matrices, and the pairs in them that never meet."""
    if not known:
        raise NoEvidenceError(
            "no known pair has its first term in the left index and its second in the right"
        )
    matrices, apart = [], []
    for method, terms, columns in zip((a, b), (left, right), zip(*known, strict=True), strict=True):
        distances = method.distances(terms, columns)
        apart += infinite_pairs(distances, list(map(str, terms)), list(map(str, columns)))
        matrices.append(np.where(np.isfinite(distances), distances, INDEPENDENT))
    return matrices, apart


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
