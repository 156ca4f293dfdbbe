"""Matrices of counts and scores, whole or a block of rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from nwdindex.analysis.result import Result
from nwdindex.analysis.saturation import notes_on
from nwdindex.analysis.scope import Ints, Operand, Scope, listed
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
        return {**content, **{name: array.tolist() for name, array in arrays.items()}}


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

    def whole(self) -> Matrix:
        height, width = self.shape
        require_memory(16 * height * width, f"A {height:,} × {width:,} matrix", _ADVICE)
        counts = self._counts(slice(0, height))
        return Matrix(
            terms=self.terms,
            columns=self.columns,
            f=self.f,
            column_f=self.column_f,
            counts=counts,
            measure=self.measure.name,
            values=_scores(self.measure, self.f, self.column_f, counts, self.scope.n),
            **self.scope.provenance([*self._rows, *([] if self.square else self._columns)]),
        )

    def blocks(self, counts: bool = False) -> Iterator[Ints | Floats]:
        """The scores, or the joint counts, in blocks of whole rows and of bounded size."""
        for rows in _row_slices(self.shape, BLOCK_CELLS):
            block = self._counts(rows)
            if counts:
                yield block
            else:
                yield _scores(self.measure, self.f[rows], self.column_f, block, self.scope.n)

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
    if measure.is_test and not counts:
        log_p = measure.remoteness(matrix.f[:, None], matrix.column_f, matrix.counts, matrix.n)
        values, legend, low_is_near = np.abs(log_p) / np.log(10), "−log₁₀ p", False
    picture = HeatMap(
        values,
        matrix.terms,
        None if matrix.columns == matrix.terms else matrix.columns,
        title=matrix.caption,
        legend=legend,
        low_is_near=low_is_near,
        apart=matrix.counts == 0,
    )
    return picture.ordered(matrix.nwd) if order == "similarity" else picture


def labelled_rows(terms: list[str], blocks: Iterable[Ints | Floats]) -> Iterator[list[Any]]:
    rows = (row for block in blocks for row in block)
    return ([term, *row.tolist()] for term, row in zip(terms, rows, strict=True))


def _scores(measure: Measure, f: Ints, column_f: Ints, counts: Ints, n: float) -> Floats:
    """A few rows at a time, so that a formula's temporary arrays stay in the cache."""
    scores = np.empty(counts.shape)

    def fill(rows: slice) -> None:
        scores[rows] = measure(f[rows, None], column_f, counts[rows], n)

    on_threads(fill, _row_slices(counts.shape, _CACHED_CELLS))
    return scores


def _row_slices(shape: tuple[int, ...], cells: int) -> list[slice]:
    step = max(1, cells // max(1, shape[1]))
    return [slice(start, start + step) for start in range(0, shape[0], step)]
