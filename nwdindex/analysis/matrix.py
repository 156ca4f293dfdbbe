"""Matrices of counts and scores, whole or a block of rows at a time."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NamedTuple, get_args

import numpy as np

from nwdindex.analysis.base import on_cluster, searcher_of
from nwdindex.analysis.chance import Chance, chance_columns
from nwdindex.analysis.questions import Question, Questions
from nwdindex.analysis.result import Result
from nwdindex.analysis.saturation import notes_on
from nwdindex.analysis.scope import Ints, Operand, Scope, listed
from nwdindex.analysis.tabular import PICTURES
from nwdindex.distance.chance import Margins, chance_nwd, strengths
from nwdindex.distance.measures import MEASURES, Measure, title_of
from nwdindex.distance.nwd import Floats
from nwdindex.errors import UsageError, option
from nwdindex.machine import on_threads, require_memory
from nwdindex.output.files import format_of, require_room
from nwdindex.output.formats import delimited_lines, delimited_matrix
from nwdindex.query.terms import read_together

if TYPE_CHECKING:
    from nwdindex.plot.heatmap import HeatMap

Order = Literal["given", "similarity"]

BLOCK_CELLS = 1 << 24
_BYTES_PER_LISTED_CELL = 160
_CACHED_CELLS = 1 << 15
_ADVICE = "write it to a .npy, .tsv or .csv file, which takes a few rows at a time"


class Cells(NamedTuple):
    counts: Ints
    values: Floats
    expected: Floats | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Matrix(Result):
    """`terms` down the side and `columns` along the top. `values` are the measure's scores."""

    terms: list[str]
    columns: list[str]
    f: Ints
    column_f: Ints
    measure: str
    source: "Cells | MatrixPlan"
    """The counts and the scores, or the plan that has yet to count them."""
    of_counts: bool = False
    """Whether tables, files and pictures have the joint counts in place of the scores."""
    order: Order = "given"

    @cached_property
    def _cells(self) -> Cells:
        return self.source.cells() if isinstance(self.source, MatrixPlan) else self.source

    @property
    def counts(self) -> Ints:
        return self._cells.counts

    @property
    def values(self) -> Floats:
        return self._cells.values

    @property
    def expected(self) -> Floats | None:
        """The joint counts that chance would give, if asked for or if the measure needs them."""
        return self._cells.expected

    @property
    def chance(self) -> Floats | None:
        """The NWD that each pair would have with its `expected` joint count."""
        if self.expected is None:
            return None
        return chance_nwd(self.f[:, None], self.column_f, self.expected, self.n)

    @property
    def unknown(self) -> list[str]:
        """The terms that no unit holds."""
        absent = np.append(self.f, self.column_f) == 0
        return list(dict.fromkeys(compress(self.terms + self.columns, absent)))

    def _questions(self) -> Questions:
        pairs = ([[*dict.fromkeys([x, y])] for y in self.columns] for x in self.terms)
        return {"counts": [[Question(pair, "unit") for pair in row] for row in pairs]}

    def _numbers(self) -> Iterable[Ints | Floats]:
        """What is shown, in blocks of rows."""
        if isinstance(self.source, MatrixPlan):
            return self.source.blocks(self.of_counts)
        return [self.counts if self.of_counts else self.values]

    def __len__(self) -> int:
        return len(self.terms)

    def __iter__(self) -> Iterator[Any]:
        return (row for block in self._numbers() for row in block)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.counts if self.of_counts else self.values, dtype, copy=copy or None)

    @property
    def nwd(self) -> Floats:
        if self.measure == "nwd":
            return self.values
        return _scores(MEASURES["nwd"], self.f, self.column_f, self.counts, self.n)

    def header(self) -> list[str]:
        return ["term", *self.columns]

    def rows(self) -> Iterator[Sequence[Any]]:
        return labelled_rows(self.terms, self._numbers())

    def _probabilities(self, header: Sequence[str]) -> list[bool]:
        return [False] + [self.measure == "fisher" and not self.of_counts] * len(self.columns)

    def table(self) -> Iterable[str]:
        self._require_listable("Printing the matrix")
        return super().table()

    def delimited(self, delimiter: str = "\t") -> Iterator[str]:
        yield from delimited_lines([self.header()], delimiter)
        labels = iter(self.terms)
        for block in self._numbers():
            yield from delimited_matrix(labels, block, delimiter)

    def plot(self, ax: Any = None, *, counts: bool = False, order: Order | None = None) -> Any:
        """A heat map of the scores or the joint `counts`, on matplotlib axes that it returns.

        The `order` "similarity" puts related terms side by side.
        """
        return _heat_map(self, counts or self.of_counts, order or self.order).draw(ax)

    def picture(self, format: str) -> bytes:
        from nwdindex.plot.heatmap import check_size

        check_size(len(self.terms), len(self.columns))
        return _heat_map(self, self.of_counts, self.order).render(format)

    @classmethod
    def formats(cls) -> tuple[str, ...]:
        return (*super().formats(), "npy")

    def write(self, path: str | os.PathLike[str]) -> None:
        format = format_of(path, self.formats(), "a matrix file")
        if self.order != "given" and format not in PICTURES:
            raise UsageError(
                f"{option('order')} is for pictures: other files keep the terms' order"
            )
        if format in ("npy", "tsv", "csv"):
            cell_bytes = 8 if format == "npy" else 2 if self.of_counts else 4
            require_room(path, cell_bytes * len(self.terms) * len(self.columns))
        super().write(path)

    def _write(self, out: BinaryIO, format: str) -> None:
        if format == "parquet":
            self._require_listable("The matrix as Parquet")
        if format != "npy":
            super()._write(out, format)
            return
        kind = np.dtype(np.int64 if self.of_counts else np.float64).str
        shape = len(self.terms), len(self.columns)
        header = {"descr": kind, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(out, header)
        out.writelines(np.ascontiguousarray(block).data for block in self._numbers())

    def _require_listable(self, purpose: str) -> None:
        size = _BYTES_PER_LISTED_CELL * len(self.terms) * len(self.columns)
        require_memory(size, purpose, _ADVICE)

    def _frame(self, pandas: Any) -> Any:
        return pandas.DataFrame(np.asarray(self), index=self.terms, columns=self.columns)

    def _content(self) -> dict[str, Any]:
        self._require_listable("The matrix as lists or JSON")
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
        scheduler: Any = None,
    ) -> None:
        scope.check_measure(measure)
        self.scope, self.measure, self._scheduler = scope, measure, scheduler
        self.square = columns is None
        terms, columns = read_together(terms, columns)
        self._rows = listed(terms)
        self._columns = self._rows if columns is None else listed(columns)
        self.terms = [str(term) for term in self._rows]
        self.columns = [str(term) for term in self._columns]
        self.shape = len(self.terms), len(self.columns)
        with self._counting() as counting:
            self.f = counting.frequencies(self._rows)
            self.column_f = self.f if self.square else counting.frequencies(self._columns)

    @contextmanager
    def _counting(self) -> Iterator[Scope]:
        """The scope, on the cluster if there is one. A plan may outlive any one connection."""
        with on_cluster(self.scope.index, self._scheduler) as index:
            scope = copy(self.scope)
            scope.searcher = searcher_of(index)
            yield scope

    def notes(self) -> list[str]:
        with self._counting() as scope:
            return notes_on(scope, self._rows + self._columns, np.append(self.f, self.column_f))

    def pending(self) -> Matrix:
        """The matrix, whose cells are counted whenever they are needed."""
        return Matrix(
            terms=self.terms,
            columns=self.columns,
            f=self.f,
            column_f=self.column_f,
            measure=self.measure.name,
            source=self,
            **self.scope.provenance([*self._rows, *([] if self.square else self._columns)]),
        )

    def whole(self, chance: bool = False) -> Matrix:
        return replace(self.pending(), source=self.cells(chance))

    def cells(self, chance: bool = False) -> Cells:
        """With the expected counts, if `chance` asks for them or the measure is read with them."""
        (height, width), measure = self.shape, self.measure
        chance = chance or measure.needs_expected or measure.needs_independence
        size = (16 + 8 * chance) * height * width
        require_memory(size, f"A {height:,} × {width:,} matrix", _ADVICE)
        ((rows, counts),) = self._counts([slice(0, height)])
        expected = self._expected(rows) if chance else None
        values = _scores(measure, self.f, self.column_f, counts, self.scope.n, expected)
        return Cells(counts, values, expected)

    def blocks(self, counts: bool = False) -> Iterator[Ints | Floats]:
        """The scores, or the joint counts, in blocks of whole rows and of bounded size."""
        for rows, block in self._counts(_row_slices(self.shape, BLOCK_CELLS)):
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

    def _counts(self, slices: list[slice]) -> Iterator[tuple[slice, Ints]]:
        with self._counting() as scope:
            for rows in slices:
                symmetric = self.square and rows.stop - rows.start >= len(self._rows)
                columns = None if symmetric else self._columns
                yield rows, scope.searcher.count_matrix(self._rows[rows], columns, unit=scope.unit)


def _heat_map(matrix: Matrix, counts: bool, order: Order) -> "HeatMap":
    from nwdindex.plot.heatmap import HeatMap

    if order not in get_args(Order):
        raise UsageError(f"{option('order')} is given or similarity, not {order!r}")
    measure = MEASURES.get(matrix.measure, MEASURES["nwd"])  # a method gives distances too
    values: Any = matrix.counts if counts else matrix.values
    legend, low_is_near = (
        "joint count" if counts else title_of(matrix.measure),
        measure.is_distance and not counts,
    )
    fx, fy, joint, sides = matrix.f[:, None], matrix.column_f, matrix.counts, None
    if measure.needs_independence and matrix.expected is not None and not counts:
        values, sides, legend = strengths(measure.name, fx, fy, joint, matrix.n, matrix.expected)
    picture = HeatMap(
        values,
        matrix.terms,
        None if matrix.columns == matrix.terms else matrix.columns,
        title=matrix.caption,
        legend=legend,
        low_is_near=low_is_near,
        apart=(matrix.counts == 0) & (counts or not (matrix.method_unit or sides is not None)),
        sides=sides,
    )
    distances = matrix.values if matrix.method_unit else matrix.nwd
    return picture.ordered(distances) if order == "similarity" else picture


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
