"""What a pattern matched in the selected documents: the words of a bracket, or whole phrases."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from nwdindex import machine
from nwdindex.errors import QueryError
from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import Flags, I32s, I64s
from nwdindex.kernels.strings import Strings
from nwdindex.query.expression import Expression
from nwdindex.query.patterns import Fitting, Pattern
from nwdindex.search.grid import Grid
from nwdindex.search.highlight import held_by
from nwdindex.search.searcher import Searcher
from nwdindex.search.unit import Unit
from nwdindex.search.words import Words

_BYTES_A_TOKEN = 48
_NO_VALUE = "_"

_Table = tuple[I64s, I64s]


def _grids(searcher: Searcher, pattern: Pattern) -> list[Grid]:
    searcher._translator.query(pattern)  # which refuses what the index cannot answer
    return searcher._grids("document")


def fitting_words(searcher: Searcher, bracket: Pattern) -> list[Fitting]:
    """Each word that fits somewhere in the index, in the order of the alphabet."""
    bracket.check_is_bracket()
    grids = _grids(searcher, bracket)
    words = {word for grid in grids for word in grid.patterns().by_word(bracket.text)}
    return [Fitting(word, bracket) for word in sorted(words)]


def matched_phrases(
    searcher: Searcher, pattern: Expression, unit: Unit
) -> tuple[Words, list[_Table]]:
    """The values of the matches' tokens, in the searcher's layer or else as they are spelt.

    For each length there are the distinct rows of their numbers among the words, and the counts.
    """
    if not isinstance(pattern, Pattern):
        raise QueryError(f"a pattern is a string or a Pattern, and {pattern!r:.60} is neither")
    tables: list[_Table] = []
    spelt: list[str] = []
    for grid, units in zip(_grids(searcher, pattern), searcher._grids(unit), strict=True):
        for spans, tokens, codes_of, spell in grid.patterns().found(pattern.text).values():
            tokens = tokens[_selected(units, spans)]
            size = _BYTES_A_TOKEN * range_sets.size(tokens.ravel())
            machine.require_memory(size, "listing these matches", "narrow the pattern")
            for own in _by_length(tokens):
                codes = codes_of(own.ravel()).reshape(len(own), -1).astype(np.int64)
                rows, counts = _distinct(codes, np.ones(len(own), np.int64))
                used, places = np.unique(rows, return_inverse=True)
                tables.append((places.reshape(rows.shape) + len(spelt), counts))
                spelt += (value or _NO_VALUE for value in spell(used))
    terms, numbers = Strings.from_lines("\n".join([*spelt, ""]).encode()).distinct()
    joined = []
    for _, alike in groupby(sorted(tables, key=_length), _length):
        rows, counts = map(np.concatenate, zip(*alike, strict=True))
        joined.append(_distinct(numbers[rows].astype(np.int64), counts))
    return Words(terms, [], list), joined


def spelt_matches(searcher: Searcher, pattern: Pattern, unit: Unit, phrase: str) -> I64s:
    """The start and the end of each match that `matched_phrases` takes for this phrase."""
    found = [np.empty((0, 2), np.int64)]
    grids = _grids(searcher, pattern), searcher._grids(unit), searcher.stream.first_positions
    for grid, units, first in zip(*grids, strict=False):
        for spans, tokens, codes_of, spell in grid.patterns().found(pattern.text).values():
            held = _selected(units, spans)
            spans, tokens = spans[held], tokens[held]
            lengths = tokens[:, 1] - tokens[:, 0]
            for length in np.unique(lengths[lengths <= phrase.count(" ") + 1]).tolist():
                used, places = np.unique(codes_of(tokens[lengths == length].ravel()), False, True)
                values = np.array([v or _NO_VALUE for v in spell(used.astype(np.int64))], object)
                rows, which = np.unique(places.reshape(-1, length), False, True, axis=0)
                fits = np.array([" ".join(row) == phrase for row in values[rows].tolist()])
                found.append(spans[lengths == length][fits[which.ravel()]] + first)
    every = np.concatenate(found)
    return every[np.argsort(every[:, 0], kind="stable")]


def _length(table: _Table) -> int:
    return int(table[0].shape[1])


def _selected(grid: Grid, spans: I32s) -> Flags | slice:
    """Those that lie whole in a unit that counts."""
    if not grid.by_document:
        return held_by(grid, np.ascontiguousarray(spans, np.int32), grid.everything())
    if grid.documents is None:
        return slice(None)
    return grid.documents[np.searchsorted(grid.starts, spans[:, 0], "right") - 1]


def _by_length(spans: I32s) -> Iterator[I32s]:
    lengths = spans[:, 1] - spans[:, 0]
    order = np.argsort(lengths, kind="stable")
    return filter(len, np.split(spans[order], np.flatnonzero(np.diff(lengths[order])) + 1))


def _distinct(rows: I64s, counts: I64s) -> _Table:
    order = np.lexsort(rows.T[::-1])
    firsts = np.flatnonzero(np.diff(rows[order], axis=0, prepend=-2).any(axis=1))
    return rows[order[firsts]], np.add.reduceat(counts[order], firsts)
