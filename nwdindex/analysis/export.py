"""Counts as scipy sparse arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from nwdindex.analysis.base import IndexBase
from nwdindex.analysis.matrix import MatrixPlan
from nwdindex.analysis.scope import Operand, Scope, listed
from nwdindex.distance.measures import MEASURES
from nwdindex.extras import require
from nwdindex.machine import require_memory
from nwdindex.query.expression import Not, Or
from nwdindex.search.unit import Unit


def document_term_matrix(index: IndexBase, terms: Iterable[Operand]) -> Any:
    """A scipy CSR array of documents × terms, with each term's occurrences in each document."""
    scope, operands = Scope(index, "document"), listed(terms)
    scipy = require("scipy.sparse", "frames", "A sparse matrix")
    searcher, numbers = scope.searcher, scope.searcher.numbers()
    size = 48 * int(searcher.frequencies(operands).sum())
    require_memory(size, "The sparse matrix", "take fewer terms")
    found = [searcher.hit_counts(operand, scope.unit) for operand in operands]
    starts = np.cumsum([0, *(len(documents) for documents, _ in found)])
    documents, counts = (
        np.concatenate([np.empty(0, np.int64), *(own[side] for own in found)]) for side in (0, 1)
    )
    cells = counts, np.searchsorted(numbers, documents), starts
    return scipy.csc_array(cells, shape=(len(numbers), len(operands))).tocsr()


def sparse(index: IndexBase, terms: Iterable[Operand], *, unit: str | Unit = "document") -> Any:
    """A scipy CSR array of units × terms, with 1 where the unit holds the term."""
    scope, operands = Scope(index, unit), listed(terms)
    scipy = require("scipy.sparse", "frames", "A sparse matrix")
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
    return scipy.csc_array((ones, units, starts), shape=(scope.n, len(operands))).tocsr()


def sparse_counts(
    index: IndexBase,
    terms: Iterable[Operand],
    columns: Iterable[Operand] | None = None,
    *,
    unit: str | Unit = "document",
) -> Any:
    """`count_matrix` as a scipy CSR array, for many terms that seldom meet."""
    plan = MatrixPlan(Scope(index, unit), terms, columns, MEASURES["nwd"])
    scipy = require("scipy.sparse", "frames", "A sparse matrix")
    blocks = [scipy.csr_array(block) for block in plan.blocks(counts=True)]
    return scipy.vstack(blocks, "csr") if blocks else scipy.csr_array(plan.shape, dtype=np.int64)
