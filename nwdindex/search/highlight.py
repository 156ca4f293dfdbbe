"""The occurrences behind a count, in one document."""

from collections.abc import Iterator, Sequence

import numpy as np

from nwdindex.kernels import edges
from nwdindex.search.evaluate import Occurrences, near_pairs, occurrences, units_with_all
from nwdindex.search.expression import Expression, Near, Not, as_expression, operands_of
from nwdindex.search.grid import Grid
from nwdindex.search.normal_form import Query
from nwdindex.segment.reader import Segment


def _evidence(segment: Segment, query: Expression) -> Iterator[tuple[Occurrences, Occurrences]]:
    """Pairs of occurrences that must lie in one unit. A plain occurrence is paired with itself."""
    if isinstance(query, Near):
        yield from near_pairs(segment, query)
    elif not operands_of(query):
        found = occurrences(segment, query)
        yield found, found
    elif not isinstance(query, Not):
        for operand in operands_of(query):
            yield from _evidence(segment, operand)


class Highlighter:
    """Evaluates the queries once for all the documents of a segment."""

    def __init__(self, grid: Grid, queries: Sequence[Query]) -> None:
        self._grid = grid
        self._units = units_with_all(grid, queries)
        self._pairs = [
            p for query in queries for p in _evidence(grid.segment, as_expression(query))
        ]

    def spans(self, document: int) -> list[tuple[int, int]]:
        """The first and last position of each occurrence, counted from the document's start."""
        bounds = self._grid.segment.document_starts()[document : document + 2]
        units = edges.intersection(self._units, self._grid.first_units[document : document + 2])
        spans = set()
        for earlier, later in self._pairs:
            for i in range(*np.searchsorted(earlier.starts, bounds)):
                held = self._grid.holding(
                    earlier.starts[i : i + 1], later.starts[i : i + 1] + later.length
                )
                if len(edges.intersection(held, units)):
                    for starts, length in (earlier, later):
                        first = int(starts[i] - bounds[0])
                        spans.add((first, first + length - 1))
        return sorted(spans)
