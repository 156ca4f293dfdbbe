"""Where a phrase occurs: the rarest token's positions, thinned by each of the others."""

import numpy as np

from nwdindex.kernels import elias_fano
from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import address_of, load32, load64, store32
from nwdindex.segment import layout, lists
from nwdindex.segment.lists import ENTRY_SIZE
from nwdindex.segment.reader import Segment

_PLACE_BITS = 31
# Finding the next rarest token takes a pass over the phrase, so only this many go by rarity.
_BY_RARITY = 64


@inline
def _rank(entries: int, place: int) -> int:
    return load64(entries + ENTRY_SIZE * place, layout.OCCURRENCES) << _PLACE_BITS | place


@helper
def next_rarest(entries: int, length: int, after: int) -> int:
    """The place of the rarest token that is commoner than the one at `after` (-1 for none)."""
    floor, best = _rank(entries, after) if after >= 0 else -1, -1
    for place in range(length):
        if _rank(entries, place) > floor and (
            best < 0 or _rank(entries, place) < _rank(entries, best)
        ):
            best = place
    return best


@helper
def _retain(
    segment: int, start: int, count: int, out: int, size: int, shift: int, present: bool
) -> int:
    encoded = lists.checked_positions(segment, start, count)
    return elias_fano.retain(
        encoded, count, load64(segment, layout.POSITIONS), out, size, shift, present
    )


@helper
def find_phrase(segment: int, entries: int, length: int, out: int) -> int:
    """Write where the phrase starts. `out` has room for the positions of its rarest token."""
    place = next_rarest(entries, length, -1)
    last_start = load64(segment, layout.POSITIONS) - length
    size = 0
    for i in range(lists.decode_positions(segment, entries + ENTRY_SIZE * place, -place, out)):
        start = load32(out, i)  # one before the segment's first position has wrapped around
        store32(out, size, start)
        size += start <= last_start
    for step in range(1, length if length <= _BY_RARITY else _BY_RARITY + length):
        if size == 0:
            return 0
        place = next_rarest(entries, length, place) if step < _BY_RARITY else step - _BY_RARITY
        entry = entries + ENTRY_SIZE * place
        start, count = load64(entry, layout.POSITION_LIST), load64(entry, layout.OCCURRENCES)
        size = _retain(segment, start, count, out, size, place, True)
    # Breaks take no position, so a paragraph that starts inside a match undoes it.
    start, count = load64(segment, layout.PARAGRAPH_LIST), load64(segment, layout.PARAGRAPH_COUNT)
    for place in range(1, length if size else 1):
        size = _retain(segment, start, count, out, size, place, False)
    return size


@kernel
def _find_phrase(segment: int, entries: I64s, out: I32s) -> int:
    return find_phrase(segment, address_of(entries), len(entries), address_of(out))


def phrase_starts(segment: Segment, entries: I64s) -> I32s:
    out = np.empty(entries[:, layout.OCCURRENCES].min(), np.int32)
    return out[: _find_phrase(segment.handle, entries, out)]
