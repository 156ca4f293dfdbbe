"""From the places where terms occur to their positive PMI with the words around them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nwdindex.kernels.arrays import F32s, I32s, I64s, U16s, even_cuts, offsets_of
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import (
    LANES,
    address_of,
    clear,
    equal32,
    load16,
    load32,
    store32,
    trailing_zeros,
)
from nwdindex.machine import cores, stream_on_threads
from nwdindex.profiles.sparse import Rows

REACH = 9
"""No context of the two views is further than this from its term."""
SETTING_REACH = 60

_TASK_CELLS = 1 << 18
_HITS_AT_ONCE = 256


class Places(NamedTuple):
    """Term i stands in `text` at `centres[bounds[i] : bounds[i + 1]]`.

    The text has the numbers of the known words. Every place that a window reaches from a centre is
    in the text, and holds -1 if it has another word or is outside the centre's document.
    """

    text: I32s
    centres: I32s
    bounds: I64s


class Anchored(NamedTuple):
    """The same with anchors' numbers for a text, which takes half the memory."""

    text: U16s
    centres: I32s
    bounds: I64s


class Window(NamedTuple):
    """Where contexts are looked for, what each weighs there, and in which block of columns."""

    offsets: tuple[int, ...]
    weights: tuple[int, ...]
    blocks: tuple[int, ...]
    flattening: float
    """PMI overrates rare anchors. Raising their occurrences to this power takes that back."""


def _tapering(reach: int) -> Window:
    offsets = tuple(offset for offset in range(-reach, reach + 1) if offset)
    weights = tuple(reach + 1 - abs(offset) for offset in offsets)
    return Window(offsets, weights, (0,) * len(offsets), 0.9)


TOPIC, SETTING = _tapering(REACH), _tapering(SETTING_REACH)
ORDER = Window((-2, -1, 1, 2), (1, 1, 1, 1), (0, 1, 2, 3), 0.75)


@kernel
def _tally(
    text: U16s, centres: I32s, bounds: I64s, window: I64s, row: I32s, out: tuple[I64s, I32s, F32s]
) -> int:
    """`text` has anchors' numbers. `row` is all 0, with `LANES` spare cells after each block."""
    ends, columns, counts = out
    size, anchors, cells = 0, row.shape[1] - LANES, address_of(row)
    for term in range(len(bounds) - 1):
        # Reading one offset of many hits lets the processor wait for their text all at once.
        for first in range(bounds[term], bounds[term + 1], _HITS_AT_ONCE):
            for i in range(len(window)):
                shifted, weight = address_of(text) + 2 * window[i, 0], window[i, 1]
                block = cells + 4 * row.shape[1] * window[i, 2]
                for hit in range(first, min(first + _HITS_AT_ONCE, bounds[term + 1])):
                    anchor = load16(shifted, load32(address_of(centres), hit))
                    store32(block, anchor, load32(block, anchor) + weight)
        for number in range(len(row)):
            block = cells + 4 * row.shape[1] * number
            for first in range(0, anchors, LANES):
                met = ~equal32(block + 4 * first, 0) & (1 << min(anchors - first, LANES)) - 1
                while met:
                    anchor = first + trailing_zeros(met)
                    columns[size], counts[size] = number * anchors + anchor, load32(block, anchor)
                    size, met = size + 1, met & met - 1
        clear(cells, row.nbytes)
        ends[term + 1] = size
    return size


@kernel
def _translate(text: I32s, table: U16s, out: U16s) -> None:
    """Unlike numpy, this makes no copy of the text in 64 bits."""
    for position in range(len(text)):
        out[position] = table[text[position]]


@dataclass(frozen=True)
class Anchors:
    """The words whose company is counted. Several words may be one anchor."""

    window: Window
    column_of: U16s
    """For each word, and last for a gap, its anchor, or else the number of anchors."""
    occurrences: I64s

    @property
    def width(self) -> int:
        return len(self.occurrences) * (max(self.window.blocks) + 1)

    def counts(self, places: Places) -> Rows:
        """How often each anchor is around each term, by the window's weights."""
        return self._in_parts(places, lambda counts: counts)

    def ppmi(self, places: Places | Anchored) -> Rows:
        """Each term's positive PMI with the anchors, as a row of length 1 or an empty one."""
        return self._in_parts(places, lambda counts: self.weighed(counts).of_length_one())

    def weighed(self, counts: Rows) -> Rows:
        ratios = counts.values * self._rarities[counts.columns]
        ratios /= counts.sums().repeat(counts.sizes)
        cells = np.flatnonzero(ratios > 1)
        kept = counts.only(cells)
        # An anchor that was met once or twice has a high PMI by chance.
        trust = kept.values / (kept.values + max(self.window.weights))
        return replace(
            kept, values=np.log(ratios[cells], dtype=np.float64).astype(np.float32) * trust
        )

    @cached_property
    def _rarities(self) -> F32s:
        shares = np.resize(self.occurrences**self.window.flattening, self.width)
        return np.asarray(shares.sum() / shares, np.float32)

    def anchored(self, places: Places) -> Anchored:
        text = np.empty(len(places.text), np.uint16)
        _translate(places.text, self.column_of, text)
        return Anchored(text, places.centres, places.bounds)

    def _in_parts(self, given: Places | Anchored, finish: Callable[[Rows], Rows]) -> Rows:
        window = np.array(self.window[:3], np.int64).T.copy()
        places = given if isinstance(given, Anchored) else self.anchored(given)
        hits = np.diff(places.bounds)
        room = np.minimum(hits * len(window), self.width)

        def part(cut: slice) -> Rows:
            bounds = places.bounds[cut.start : cut.stop + 1]
            row = np.zeros((window[:, 2].max() + 1, len(self.occurrences) + LANES), np.int32)
            cells = int(room[cut].sum()) + 1
            out = np.zeros_like(bounds), np.empty(cells, np.int32), np.empty(cells, np.float32)
            size = _tally(places.text, places.centres, bounds, window, row, out)
            return finish(Rows(out[0], out[1][:size], out[2][:size], self.width))

        cuts = even_cuts(room + 1, _TASK_CELLS) or [slice(0, 0)]
        return Rows.stacked(stream_on_threads(part, cuts, min(cores(), len(cuts))))


@kernel
def _gather(text: I32s, term_of: I32s, occurrences: I64s, bounds: I64s, centres: I32s) -> None:
    cursors, credit = bounds[:-1].copy(), np.zeros(len(occurrences), np.int64)
    for position in range(len(text)):
        term = term_of[text[position]]
        if term >= 0:
            credit[term] += bounds[term + 1] - bounds[term]
            if credit[term] >= occurrences[term]:
                credit[term] -= occurrences[term]
                centres[cursors[term]] = position
                cursors[term] += 1


def places_in(text: I32s, term_of: I32s, occurrences: I64s, most: int) -> Places:
    """Up to `most` evenly spread places of each term, whose `occurrences` in the text are known.

    `term_of` has for each word, and last for a gap, its term or -1.
    """
    bounds = offsets_of(np.minimum(occurrences, most))
    centres = np.empty(bounds[-1], np.int32)
    _gather(text, term_of, occurrences, bounds, centres)
    return Places(text, centres, bounds)
