"""The words that share units with a query: from those units' text, if that is less to read."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nwdindex import machine
from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import I32s, I64s, even_cuts
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, load32, load64, store64
from nwdindex.search import batches
from nwdindex.search.evaluate import units_with
from nwdindex.search.grid import Grid, Grids
from nwdindex.search.program import Query, word_query
from nwdindex.search.snapshot import Snapshot
from nwdindex.search.unit_lists import Queries
from nwdindex.search.words import Words
from nwdindex.segment import layout
from nwdindex.segment.layer_stream import stream_of

# The share of a corpus whose text can be read in the time of a pass over all its lists.
_SHARE_BY_DOCUMENT, _SHARE_BY_POSITION = 1 / 24, 1 / 2
_POSITIONS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Meetings:
    """Words, by their `numbers`, with their joint counts. An f is from `least` to `most`."""

    words: Words
    numbers: I64s
    joint: I64s
    least: I64s
    most: I64s
    _count: Callable[[list[str]], I64s] | None = None

    def f(self, places: I64s) -> I64s:
        """The exact f of the words at some places. Where it is not known, it costs their lists."""
        f = self.least[places]
        unknown = np.flatnonzero(f < self.most[places])
        if self._count and len(unknown):
            f[unknown] = self._count(self.words.tokens(self.numbers[places[unknown]]))
        return f


def meetings(snapshot: Snapshot, grids: Grids, query: Query, min_count: int) -> Meetings:
    """Of the words that are in `min_count` units with a query. The empty query is in all."""
    targets = [units_with(grid, query) for grid in grids]
    if not min_count or not _is_little(grids, targets):
        numbers, f, joint = snapshot.vocabulary.counts(grids, targets, min_count)
        return Meetings(snapshot.vocabulary, numbers, joint, f, f)
    # A word that has enough in all has its share of that in some segment.
    share = -(-min_count // max(sum(len(target) > 0 for target in targets), 1))
    tallies = _tallies(grids, targets, share)
    words = Words.at(snapshot.segments, [enough for _, enough in tallies], snapshot.speller.spell)
    joint = _summed(words, tallies)
    stored = [grid.stored_counts(own[0]) for grid, own in zip(grids, words.members, strict=True)]
    selected = [grid.everything() for grid in grids]
    if all(counts is not None for counts in stored):
        least = most = words.summed(counts for counts in stored if counts is not None)
    elif _is_little(grids, selected):
        least = most = _summed(words, _tallies(grids, selected, share)) if query else joint
    else:
        least, most = joint, words.occurrences * max(max(grid.window for grid in grids), 1)
        if grids[0].documents is None:
            held = words.summed(own[0][:, layout.DOCUMENT_COUNT] for own in words.members)
            least = np.maximum(joint, held)
        most = np.minimum(most, sum(map(range_sets.size, selected)))
    numbers = np.flatnonzero(joint >= min_count)

    def count(tokens: list[str]) -> I64s:
        return batches.frequencies(grids, Queries(list(map(word_query, tokens))))

    return Meetings(words, numbers, joint[numbers], least[numbers], most[numbers], count)


def _is_little(grids: Grids, targets: list[I32s]) -> bool:
    if not all(grid.segment.has_stream for grid in grids):
        return False
    covered = sum(
        range_sets.size(target) + grid.window * len(target) // 2
        if grid.window
        else range_sets.size(grid.starts[target])
        for grid, target in zip(grids, targets, strict=True)
    )
    share = _SHARE_BY_DOCUMENT if grids[0].by_document else _SHARE_BY_POSITION
    return covered <= max(share * sum(grid.segment.positions for grid in grids), _POSITIONS_AT_ONCE)


def _summed(words: Words, tallies: list[tuple[I32s, I64s]]) -> I64s:
    return words.summed(
        counts[own[1]].astype(np.int64)
        for (counts, _), own in zip(tallies, words.members, strict=True)
    )


def _tallies(grids: Grids, targets: list[I32s], enough: int) -> list[tuple[I32s, I64s]]:
    return machine.on_threads(lambda i: _tally(grids[i], targets[i], enough), range(len(grids)))


def _tally(grid: Grid, target: I32s, enough: int) -> tuple[I32s, I64s]:
    """In how many of the target's units each of a segment's terms is, and those with `enough`."""
    if grid.window:
        units = range_sets.intersection(target, grid.first_units.repeat(2)[1:-1]).reshape(-1, 2)
        document = np.searchsorted(grid.first_units, units[:, 0], "right") - 1
        ranges = units + (grid.starts[document] - grid.first_units[document])[:, None]
        ranges[:, 1] = np.minimum(
            ranges[:, 1] + np.int64(grid.window - 1), grid.starts[document + 1]
        )
    else:
        units = np.add.outer(range_sets.members(target), np.array([0, 1], np.int32))
        ranges = grid.starts[units]
    state = np.zeros((grid.segment.terms + 1, 2), np.int32)
    found, size, forward = np.empty(len(state) + 1, np.int64), 0, stream_of(grid.segment)
    for cut in even_cuts(ranges[:, 1] - ranges[:, 0], _POSITIONS_AT_ONCE):
        terms, width = forward.terms(ranges[cut].ravel()), grid.window or grid.segment.positions
        size = _add(terms, ranges[cut], units[cut], width, enough, state, found, size)
    return state[1:, 0], found[:size][found[:size] >= 0]


@kernel
def _add(
    terms: I32s,
    ranges: I32s,
    units: I32s,
    width: int,
    enough: int,
    state: I32s,
    found: I64s,
    size: int,
) -> int:
    """Each range is the positions of some consecutive `units`, which are `width` long at most.

    A row of `state` is a term's count, and the unit after the last that it was counted in.
    """
    at = address_of(terms)
    for i in range(len(ranges)):
        first, end, length = units[i, 0], units[i, 1], ranges[i, 1] - ranges[i, 0]
        for j in range(length):
            row = load32(at, j) + 1 & 0xFFFFFFFF  # the gap's is the first
            before = load64(address_of(state), row)
            count, high = before & 0xFFFFFFFF, min(first + j + 1, end)
            total = count + high - max(first + max(j + 1 - width, 0), before >> 32)
            store64(address_of(state), row, high << 32 | total)
            store64(address_of(found), size, row - 1)
            size += (count < enough) & (enough <= total)
        at += 4 * length
    return size
