"""The exact counts of an index. The kernels are imported by the first call that needs them."""

import array
import functools
import itertools
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from typing import Self

import numpy as np
from pyroaring import BitMap

from nwdindex import machine
from nwdindex.errors import UsageError, option
from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.search.expression import Operand
from nwdindex.search.normal_form import Query, is_word, normalize, token_lines
from nwdindex.search.unit import DOCUMENT, Unit
from nwdindex.search.view import View
from nwdindex.text.analyzer import position_spans

# Loading numba takes as long as some hundreds of look-ups in plain Python, so a process does
# that many before it pays.
_LIGHT_WORDS = 64
_light_calls = itertools.count(-32)
_PADDING = bytes(8)


@functools.cache
def _count_documents() -> Callable[[I64s, bytes, int, bool], int]:
    from nwdindex.search.direct import count_documents

    return count_documents


def _holds_terms(kind: type) -> bool:
    """A string of two letters, numpy's too, would otherwise pass for a pair."""
    return issubclass(kind, Sized) and not issubclass(kind, str)


class Searcher(View):
    """Every method takes terms or expressions, and a `unit` such as "passage:200"."""

    def select(
        self,
        within: Operand | None = None,
        where: Mapping[str, object] | None = None,
        documents: Iterable[int] | None = None,
    ) -> Self:
        """The sub-corpus of the documents that match `within`, fit `where` and are listed."""
        view = self._where(where or {})
        if documents is not None:
            listed = np.zeros(self._snapshot.first_documents[-1], np.bool_)
            listed[self._numbers(documents)] = True
            view = view._narrowed(listed)
        return view if within is None else view._narrowed(view.counts_by_document(within) > 0)

    @property
    def selected(self) -> I64s | None:
        """The numbers of a sub-corpus's documents, ascending; None for the whole index."""
        return None if self._scope is None else np.flatnonzero(self._scope)

    def total(self, *, unit: str | Unit = "document") -> int:
        """The number of units."""
        if Unit.parse(unit) == DOCUMENT:
            scope = self._scope
            return self._snapshot.first_documents[-1] if scope is None else int(scope.sum())
        from nwdindex.kernels import edges

        return sum(edges.size(grid.everything()) for grid in self._grids(unit))

    def postings(self, *, unit: str | Unit = "document") -> int:
        """The sum of f over all tokens."""
        unit = Unit.parse(unit)
        return int(
            self._remembered("postings", unit, lambda: self.vocabulary_counts(unit=unit)[1].sum())
        )

    def _is_plain(self, unit: str | Unit) -> bool:
        return self._scope is None and (unit == "document" or Unit.parse(unit) == DOCUMENT)

    def _is_light(self, queries: Sequence[Query]) -> bool:
        if "numba" in sys.modules or len(queries) > _LIGHT_WORDS:
            return False
        return all(map(is_word, queries)) and next(_light_calls) < 0

    def count(self, *operands: Operand, unit: str | Unit = "document") -> int:
        """The number of units that hold all the operands."""
        snapshot = self._snapshot
        queries = [normalize(operand, snapshot.normalizer) for operand in operands]
        if not queries:
            raise UsageError("there is no term to count")
        terms = [query for query in queries if isinstance(query, str)]
        if len(terms) == len(queries) and self._is_plain(unit):
            if self._is_light(terms):
                return sum(map(len, self._bitmaps(terms)))
            lines = token_lines(terms)
            tokens = lines.count(b"\n")
            if len(terms) in (1, tokens):
                return _count_documents()(
                    snapshot.handles, lines + _PADDING, tokens, tokens > len(terms)
                )
        from nwdindex.kernels import edges

        return sum(map(edges.size, self._units_with(queries, unit)))

    def _bitmaps(self, words: Sequence[Query]) -> list[BitMap]:
        """The documents of each segment that hold all the words, by pyroaring alone."""
        return [
            BitMap.intersection(*(segment.bitmap(str(word).encode()) for word in words))
            for segment in self._snapshot.segments
        ]

    def _units_with(self, queries: Sequence[Query], unit: str | Unit) -> list[I32s]:
        from nwdindex.search.evaluate import units_with_all

        distinct = list(dict.fromkeys(queries))
        return machine.on_threads(lambda grid: units_with_all(grid, distinct), self._grids(unit))

    def frequencies(self, operands: Iterable[Operand], *, unit: str | Unit = "document") -> I64s:
        """f of each operand."""
        queries, segments = self._queries(operands), self._snapshot.segments
        if self._is_plain(unit) and self._is_light(queries):
            entries = ([s.find(str(word).encode()) for s in segments] for word in queries)
            return np.array([sum(e.documents for e in found if e) for found in entries], np.int64)
        from nwdindex.search import batches, unit_lists

        return batches.frequencies(self._grids(unit), unit_lists.Batch(queries))

    def pair_counts(
        self, pairs: Iterable[Sequence[Operand]], *, unit: str | Unit = "document"
    ) -> I64s:
        """The joint count of each pair."""
        from nwdindex.search import batches, unit_lists

        pairs = pairs if isinstance(pairs, list) else list(pairs)
        if not (all(map(_holds_terms, set(map(type, pairs)))) and set(map(len, pairs)) <= {2}):
            odd = next(pair for pair in pairs if not _holds_terms(type(pair)) or len(pair) != 2)
            raise UsageError(f"a pair is two terms, and {odd!r:.60} is not")
        numbers: dict[Operand, int] = defaultdict(itertools.count().__next__)
        members = map(numbers.__getitem__, itertools.chain.from_iterable(pairs))
        places = np.fromiter(members, np.int64, 2 * len(pairs))
        batch = unit_lists.Batch(self._queries(numbers))
        return batches.pair_counts(self._grids(unit), batch, places[::2], places[1::2])

    def count_matrix(
        self,
        terms: Iterable[Operand],
        columns: Iterable[Operand] | None = None,
        *,
        unit: str | Unit = "document",
    ) -> I64s:
        """The joint count of each term with each column, or with each term if there are none."""
        from nwdindex.search import batches, unit_lists

        rows = unit_lists.Batch(self._queries(terms))
        others = None if columns is None else unit_lists.Batch(self._queries(columns))
        width = (others or rows).size
        purpose = f"a matrix of {rows.size:,} by {width:,} counts"
        machine.require_memory(8 * rows.size * width, purpose, "count it in blocks of rows")
        return batches.count_matrix(self._grids(unit), rows, others)

    def unit_ids(self, operand: Operand, *, unit: str | Unit = "document") -> I64s:
        """The units that hold an operand, numbered document by document through the whole index."""
        from nwdindex.kernels import edges

        found = self._units_with(self._queries([operand]), unit)
        machine.require_memory(
            20 * sum(map(edges.size, found)), "listing these units", "count them"
        )
        firsts = itertools.accumulate((grid.units for grid in self._grids(unit)), initial=0)
        parts = zip(found, firsts, strict=False)
        return np.concatenate([edges.members(part) + np.int64(first) for part, first in parts])

    def counts_by_document(self, *operands: Operand, unit: str | Unit = "document") -> I64s:
        """The joint count within each document of the index; with no operand, its units."""
        from nwdindex.kernels import edges

        parts = zip(self._units_with(self._queries(operands), unit), self._grids(unit), strict=True)
        return np.concatenate(
            [np.diff(edges.ranks(part, grid.first_units)) for part, grid in parts]
        )

    def documents(self, *operands: Operand, unit: str | Unit = "document") -> BitMap:
        """The numbers of the documents in which a unit holds all the operands."""
        queries, snapshot = self._queries(operands), self._snapshot
        if queries and self._is_plain(unit) and all(map(is_word, queries)):
            parts = zip(self._bitmaps(queries), snapshot.first_documents, strict=False)
            return BitMap.union(*(bitmap.shift(first) for bitmap, first in parts))
        numbers = np.flatnonzero(self.counts_by_document(*operands, unit=unit))
        return BitMap(array.array("I", numbers.astype(np.uint32).tobytes()))

    def matches(
        self, number: int, *operands: Operand, unit: str | Unit = "document"
    ) -> list[tuple[int, int]]:
        """Where the counted occurrences are in a document's title, a blank line and its text."""
        from nwdindex.search.highlight import Highlighter

        if not self.has_text:
            raise UsageError(f"{self.path} was built with {option('text', False)}")
        segment, local = self._locate(self._numbers([number])[0])
        queries, grid = self._queries(operands), self._grids(unit)[segment]
        marker = self._remembered("matches", (grid, queries), lambda: Highlighter(grid, queries))
        document = self.document(number)
        title = document.title + "\n\n" if document.title else ""
        characters = position_spans(title + document.text)
        return [(characters[first][0], characters[last][1]) for first, last in marker.spans(local)]

    def vocabulary_counts(
        self, operand: Operand | None = None, *, unit: str | Unit = "document", min_count: int = 1
    ) -> tuple[I64s, I64s, I64s]:
        """The index, f and joint count of each token with a joint count of `min_count` or more."""
        query = None if operand is None else self._queries([operand])[0]
        return self.vocabulary.counts(self._grids(unit), query, min_count)
