"""What every command gives: rows under a header, which can be printed, written or iterated."""

import os
from abc import ABC, abstractmethod
from collections import namedtuple
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, starmap
from numbers import Real
from typing import Any, BinaryIO

import numpy as np

from nwdindex.errors import UsageError
from nwdindex.output.files import format_of, replacing
from nwdindex.output.formats import Columns, delimited_lines, json_line, plain_lines, table_lines

TABLES = ("tsv", "csv", "json", "parquet")
PICTURES = ("png", "svg")
GRAPHS = ("gexf", "graphml")


class Tabular(ABC):
    """A subclass that has a `plot` can be written as a picture, and with a `graph` as a graph."""

    notes: Sequence[str] = ()
    """What a reader should know before trusting the numbers."""

    @abstractmethod
    def header(self) -> list[str]:
        """The names of the columns of `rows`."""

    @abstractmethod
    def rows(self) -> Iterable[Sequence[Any]]:
        """The rows of `--tsv`."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Plain Python values, under the keys of `--json`."""

    def to_json(self) -> str:
        """The line that `--json` prints."""
        return json_line(self.to_dict())

    def __len__(self) -> int:
        return sum(1 for _ in self.rows())

    def __iter__(self) -> Iterator[Any]:
        """Each row as a named tuple."""
        return starmap(namedtuple("Row", self.header(), rename=True), self.rows())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """The scores, if the result has `values`, and else all its columns of numbers."""
        if (values := getattr(self, "values", None)) is None:
            columns = zip(*self.rows(), strict=True)
            values = np.transpose([c for c in columns if all(isinstance(x, Real) for x in c)])
        return np.array(values, dtype, copy=copy or None)

    # For people

    @property
    def caption(self) -> str:
        """Where the result came from, in a line."""
        return ""

    @property
    def failed(self) -> bool:
        """Whether the command line is to exit with 1."""
        return False

    def table(self) -> Iterable[str]:
        """The lines that show the rows, safe for a terminal."""
        return table_lines(self.header(), self.rows())

    def footer(self) -> list[str]:
        """What people are told below the table, which JSON has under keys of its own."""
        return []

    def asides(self) -> list[str]:
        """What the command line says on standard error, whatever the form of the output."""
        return []

    def text(self) -> Iterator[str]:
        """The lines that the command line prints by default."""
        line = ""
        for line in self.table():
            yield line
        if closing := [*filter(None, [*self.footer(), *self.notes, self.caption])]:
            yield from plain_lines([""] * bool(line) + closing)

    # As files

    def blocks(self) -> Iterator[Columns]:
        """The columns by their names, perhaps some rows at a time. There is at least one block."""
        header = self.header()
        if len(set(header)) < len(header):
            raise UsageError("two columns have the same name, which this format does not allow")
        columns = list(zip(*self.rows(), strict=True)) or [()] * len(header)
        yield dict(zip(header, columns, strict=True))

    def delimited(self, delimiter: str = "\t") -> Iterator[str]:
        """The text of `--tsv`, or with commas of CSV, in pieces."""
        return delimited_lines(chain([self.header()], self.rows()), delimiter)

    def picture(self, format: str) -> bytes:
        """What `plot` draws, as PNG or SVG."""
        from nwdindex.plot.canvas import canvas, render

        with canvas((1, 1)) as figure:
            self.plot(figure)  # type: ignore[attr-defined]
            return render(figure, format)

    @classmethod
    def formats(cls) -> tuple[str, ...]:
        """The endings of the files that `write` makes."""
        return TABLES + PICTURES * hasattr(cls, "plot") + GRAPHS * hasattr(cls, "graph")

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the format that the file's name ends in: one of `formats()`."""
        format = format_of(path, self.formats(), "this result's file")
        with replacing(path) as out:
            self._write(out, format)

    def _write(self, out: BinaryIO, format: str) -> None:
        from nwdindex.output.graphs import WRITERS
        from nwdindex.output.parquet import write_parquet

        if format == "parquet":
            record = getattr(self, "provenance", {})  # a tree's is a dict, and a result's a method
            write_parquet(out, self.blocks(), record() if callable(record) else record)
        elif format in PICTURES:
            out.write(self.picture(format))
        elif format in GRAPHS:
            out.writelines(map(str.encode, WRITERS[format](self.graph())))  # type: ignore[attr-defined]
        elif format == "json":
            out.write(self.to_json().encode())
        else:
            # Without the mark, Excel takes UTF-8 for its local code page.
            mark, delimiter = ("\ufeff", ",") if format == "csv" else ("", "\t")
            out.writelines(map(str.encode, chain([mark], self.delimited(delimiter))))
