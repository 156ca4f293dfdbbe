"""Getting counts out: matrices as files, and occurrences as scipy sparse arrays."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nwdindex.analysis.matrix import MatrixPlan, Order, heat_map
from nwdindex.analysis.scope import Operand, Scope
from nwdindex.errors import LimitError, UsageError, option
from nwdindex.extras import require
from nwdindex.machine import format_size, require_memory
from nwdindex.output.files import format_of, replacing
from nwdindex.output.formats import delimited_lines, delimited_matrix
from nwdindex.query.expression import Not, Or

FORMATS = ("tsv", "csv", "npy", "png", "svg")


def write_matrix(
    plan: MatrixPlan, path: str | os.PathLike[str], counts: bool, order: Order = "given"
) -> None:
    format = format_of(path, FORMATS, "a matrix file")
    if order != "given" and format not in ("png", "svg"):
        raise UsageError(f"{option('order')} is for pictures: other files keep the terms' order")
    with replacing(path) as stream:
        if format in ("png", "svg"):
            stream.write(_picture(plan, format, counts, order))
        elif format == "npy":
            _require_room(path, plan.shape, 8)
            kind = np.dtype(np.int64 if counts else np.float64).str
            header = {"descr": kind, "fortran_order": False, "shape": plan.shape}
            np.lib.format.write_array_header_1_0(stream, header)
            for block in plan.blocks(counts):
                stream.write(np.ascontiguousarray(block).data)
        else:
            _require_room(path, plan.shape, 2 if counts else 4)
            if format == "csv":
                stream.write("\ufeff".encode())  # or Excel takes UTF-8 for its local code page
            lines = matrix_lines(plan, counts, "," if format == "csv" else "\t")
            stream.writelines(line.encode() for line in lines)


def _require_room(path: str | os.PathLike[str], shape: tuple[int, int], cell_bytes: int) -> None:
    from shutil import disk_usage

    size, free = shape[0] * shape[1] * cell_bytes, disk_usage(Path(path).resolve().parent).free
    if size > free and not Path(path).is_fifo():
        raise LimitError(
            f"{os.fspath(path)} would take {format_size(size)} or more, "
            f"and its disk has {format_size(free)} free"
        )


def matrix_lines(plan: MatrixPlan, counts: bool, delimiter: str = "\t") -> Iterator[str]:
    yield from delimited_lines([["term", *plan.columns]], delimiter)
    labels = iter(plan.terms)
    for block in plan.blocks(counts):
        yield from delimited_matrix(labels, block, delimiter)


def _picture(plan: MatrixPlan, format: str, counts: bool, order: Order) -> bytes:
    from nwdindex.plot.heatmap import check_size

    check_size(*plan.shape)
    return heat_map(plan.whole(), counts, order).render(format)


def incidence(scope: Scope, operands: list[Operand]) -> Any:
    """Units × terms, with 1 where the unit holds the term."""
    sparse = require("scipy.sparse", "frames", "A sparse matrix")
    searcher = scope.searcher
    starts = np.concatenate(([0], np.cumsum(scope.frequencies(operands))))
    size = 32 * int(starts[-1]) + 16 * int(scope.n)
    require_memory(size, "The sparse matrix", "take fewer terms or a larger unit")
    units = np.empty(starts[-1], np.int64)
    for place, operand in enumerate(operands):
        units[starts[place] : starts[place + 1]] = searcher.unit_ids(operand, unit=scope.unit)

    documents = searcher.documents()
    if len(units) and documents.max() >= len(documents):
        # A sub-corpus leaves holes in the numbering. Its own units become the rows.
        everything = Or(operands[0], Not(operands[0]))
        units = np.searchsorted(searcher.unit_ids(everything, unit=scope.unit), units)
    # Not a narrower type: X.T @ X would overflow in it.
    ones = np.ones(len(units), np.int64)
    return sparse.csc_array((ones, units, starts), shape=(scope.n, len(operands))).tocsr()


def sparse_counts(plan: MatrixPlan) -> Any:
    sparse = require("scipy.sparse", "frames", "A sparse matrix")
    blocks = [sparse.csr_array(block) for block in plan.blocks(counts=True)]
    return sparse.vstack(blocks, "csr") if blocks else sparse.csr_array(plan.shape, dtype=np.int64)
