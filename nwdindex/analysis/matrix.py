"""Matrices of counts and scores, whole or a block of rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from nwdindex.analysis.chance import Chance, chance_columns
from nwdindex.analysis.result import Result
from nwdindex.analysis.saturation import notes_on
from nwdindex.analysis.scope import Ints, Operand, Scope, listed
from nwdindex.distance.chance import Margins, chance_nwd, excess
from nwdindex.distance.measures import MEASURES, Measure
from nwdindex.distance.nwd import Floats
from nwdindex.errors import UsageError, option
from nwdindex.machine import on_threads, require_memory

if TYPE_CHECKING:
    from nwdindex.plot.heatmap import HeatMap

Order = Literal["given", "similarity"]

BLOCK_CELLS = 1 << 24
BYTES_PER_LISTED_CELL = 160
_CACHED_CELLS = 1 << 15
_ADVICE = "write it to a .npy, .tsv or .csv file, which takes a few rows at a time"


@dataclass(frozen=True, kw_only=True, eq=False)
class Matrix(Result):
    """`terms` down the side and `columns` along the top. `values` are the measure's scores."""

    terms: list[str]
    columns: list[str]
    f: Ints
    column_f: Ints
    counts: Ints
    measure: str
    values: Floats
    expected: Floats | None = None
    """The joint counts that chance would give, if they were asked for or the measure needs them."""

    @property
    def chance(self) -> Floats | None:
        """The NWD that each pair would have with its `expected` joint count."""
        if self.expected is None:
            return None
        return chance_nwd(self.f[:, None], self.column_f, self.expected, self.n)

    @property
    def nwd(self) -> Floats:
        if self.measure == "nwd":
            return self.values
        return _scores(MEASURES["nwd"], self.f, self.column_f, self.counts, self.n)

    def header(self) -> list[str]:
        return ["term", *self.columns]

    def rows(self) -> Iterator[Sequence[Any]]:
        return labelled_rows(self.terms, [self.values])

    def plot(self, ax: Any = None, *, counts: bool = False, order: Order = "given") -> Any:
        """A heat map of the scores or the joint `counts`, on matplotlib axes that it returns.

        The `order` "similarity" puts related terms side by side.
        """
        return heat_map(self, counts, order).draw(ax)

    def _frame(self, pandas: Any) -> Any:
        return pandas.DataFrame(self.values, index=self.terms, columns=self.columns)

    def _content(self) -> dict[str, Any]:
        require_memory(
            BYTES_PER_LISTED_CELL * self.counts.size, "The matrix as lists or JSON", _ADVICE
        )
        content = {"terms": self.terms, "columns": self.columns, "measure": self.measure}
        arrays = {"f": self.f, "counts": self.counts, "nwd": self.nwd, self.measure: self.values}
        if self.expected is not None:
            counts = self.f[:, None], self.column_f, self.counts, self.expected
            arrays |= chance_columns(self.measure, *counts, self.n)
        return {**content, **{name: np.asarray(own).tolist() for name, own in arrays.items()}}


class MatrixPlan:
    """A matrix whose terms are checked and counted, and whose cells are still to come."""

    def __init__(
        self,
        scope: Scope,
        terms: Iterable[Operand],
        columns: Iterable[Operand] | None,
        measure: Measure,
    ) -> None:
        scope.check_measure(measure)
        self.scope, self.measure = scope, measure
        self.square = columns is None
        self._rows = listed(terms)
        self._columns = self._rows if columns is None else listed(columns)
        self.terms = [str(term) for term in self._rows]
        self.columns = [str(term) for term in self._columns]
        self.shape = len(self.terms), len(self.columns)
        self.f = scope.frequencies(self._rows)
        self.column_f = self.f if self.square else scope.frequencies(self._columns)

    def notes(self) -> list[str]:
        return notes_on(self.scope, self._rows + self._columns, np.append(self.f, self.column_f))

    def whole(self, chance: bool = False) -> Matrix:
        """With the expected counts, if `chance` asks for them or the measure is read with them."""
        (height, width), measure = self.shape, self.measure
        chance = chance or measure.needs_expected or measure.needs_independence
        size = (16 + 8 * chance) * height * width
        require_memory(size, f"A {height:,} × {width:,} matrix", _ADVICE)
        counts = self._counts(slice(0, height))
        expected = self._expected(slice(0, height)) if chance else None
        return Matrix(
            terms=self.terms,
            columns=self.columns,
            f=self.f,
            column_f=self.column_f,
            counts=counts,
            measure=self.measure.name,
            values=_scores(measure, self.f, self.column_f, counts, self.scope.n, expected),
            expected=expected,
            **self.scope.provenance([*self._rows, *([] if self.square else self._columns)]),
        )

    def blocks(self, counts: bool = False) -> Iterator[Ints | Floats]:
        """The scores, or the joint counts, in blocks of whole rows and of bounded size."""
        for rows in _row_slices(self.shape, BLOCK_CELLS):
            block = self._counts(rows)
            if counts:
                yield block
                continue
            expected = self._expected(rows) if self.measure.needs_expected else None
            yield _scores(self.measure, self.f[rows], self.column_f, block, self.scope.n, expected)

    @cached_property
    def _margins(self) -> Margins:
        """Of the columns, and then of the rows unless they are the same."""
        if self.square:
            return Chance(self.scope).of(self._rows, self.f)
        return Chance(self.scope).of(self._columns + self._rows, np.append(self.column_f, self.f))

    def _expected(self, rows: slice) -> Floats:
        height, width = self.shape
        own = np.arange(height, dtype=np.int32)[rows] + (0 if self.square else width)
        pairs = own.repeat(width), np.tile(np.arange(width, dtype=np.int32), len(own))
        return self._margins.expected(*pairs).reshape(len(own), width)

    def _counts(self, rows: slice) -> Ints:
        symmetric = self.square and rows.stop - rows.start >= len(self._rows)
        columns = None if symmetric else self._columns
        return self.scope.searcher.count_matrix(self._rows[rows], columns, unit=self.scope.unit)


def heat_map(matrix: Matrix, counts: bool, order: Order) -> "HeatMap":
    from nwdindex.plot.heatmap import HeatMap

    if order not in get_args(Order):
        raise UsageError(f"{option('order')} is given or similarity, not {order!r}")
    measure = MEASURES[matrix.measure]
    values: Any = matrix.counts if counts else matrix.values
    legend, low_is_near = ("joint count", False) if counts else (measure.title, measure.is_distance)
    fx, fy, joint, sides = matrix.f[:, None], matrix.column_f, matrix.counts, None
    if measure.needs_independence and matrix.expected is not None and not counts:
        # The score is that of one 2 × 2 table. Where lengths explain it, it has no colour.
        by_table = excess(joint, fx * (fy / matrix.n))
        sides = np.where(excess(joint, matrix.expected) == by_table, by_table, 0)
        if measure.is_test:
            more = measure.remoteness(fx, fy, joint, matrix.n)
            less = measure.remoteness(fx, matrix.n - fy, fx - joint, matrix.n)
            values, legend = np.abs(np.where(by_table < 0, less, more)) / np.log(10), "−log₁₀ p"
    picture = HeatMap(
        values,
        matrix.terms,
        None if matrix.columns == matrix.terms else matrix.columns,
        title=matrix.caption,
        legend=legend,
        low_is_near=low_is_near,
        apart=matrix.counts == 0,
        sides=sides,
    )
    return picture.ordered(matrix.nwd) if order == "similarity" else picture


def labelled_rows(terms: list[str], blocks: Iterable[Ints | Floats]) -> Iterator[list[Any]]:
    rows = (row for block in blocks for row in block)
    return ([term, *row.tolist()] for term, row in zip(terms, rows, strict=True))


def _scores(
    measure: Measure,
    f: Ints,
    column_f: Ints,
    counts: Ints,
    n: float,
    expected: Floats | None = None,
) -> Floats:
    """A few rows at a time, so that a formula's temporary arrays stay in the cache."""
    scores = np.empty(counts.shape)

    def fill(rows: slice) -> None:
        own = None if expected is None else expected[rows]
        scores[rows] = measure(f[rows, None], column_f, counts[rows], n, own)

    on_threads(fill, _row_slices(counts.shape, _CACHED_CELLS))
    return scores


def _row_slices(shape: tuple[int, ...], cells: int) -> list[slice]:
    step = max(1, cells // max(1, shape[1]))
    return [slice(start, start + step) for start in range(0, shape[0], step)]
