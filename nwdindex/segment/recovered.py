"""What `forward` gives, for a segment that has no stream: at the cost of reading all its lists."""

from collections.abc import Callable

import numpy as np

from nwdindex.kernels import elias_fano, range_sets
from nwdindex.kernels.arrays import I32s, I64s, offsets_of
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, load32, load64
from nwdindex.segment import columns, dictionary, layout, lists
from nwdindex.segment.forward import Text, stored_texts
from nwdindex.segment.reader import Segment

_PIECE_SHIFT = 25


@kernel
def _place(segment: int, entries: I64s, ordinal: int, piece: I32s, room: I64s, out: I32s) -> None:
    universe = load64(segment, layout.POSITIONS)
    for i in range(len(entries)):
        count = entries[i, layout.OCCURRENCES]
        encoded = lists.checked_positions(segment, entries[i, layout.POSITION_LIST], count)
        found = address_of(room)
        for j in range(
            elias_fano.decode_within(encoded, count, universe, address_of(piece), 1, 1, found)
        ):
            out[load32(found, 2 * j) - piece[0]] = ordinal + i


class Recovered:
    def __init__(
        self, segment: Segment, word_spans: Callable[[str], list[tuple[int, int]]]
    ) -> None:
        """`word_spans` finds the positions in a text, by the token rules of the segment."""
        self._segment = segment
        self._word_spans = word_spans

    def _piece(self, number: int) -> I32s:
        segment = self._segment
        start = number << _PIECE_SHIFT
        end = min(start + (1 << _PIECE_SHIFT), segment.positions)
        terms, ordinal = np.full(end - start, -1, np.int32), 0
        for _, entries in dictionary.read_all(segment):
            room = np.empty(
                min(entries[:, layout.OCCURRENCES].max(initial=0), len(terms)) + 1, np.int64
            )
            _place(segment.handle, entries, ordinal, np.array([start, end], np.int32), room, terms)
            ordinal += len(entries)
        return terms

    def terms(self, ranges: I32s) -> I32s:
        positions = range_sets.members(ranges)
        terms, pieces = np.empty_like(positions), (positions >> _PIECE_SHIFT).astype(np.uint8)
        for number in range((self._segment.positions >> _PIECE_SHIFT) + 1):
            if (here := pieces == number).any():
                terms[here] = self._piece(number)[positions[here] - (number << _PIECE_SHIFT)]
        return terms

    def text(self, ranges: I32s) -> Text:
        """From the column of format version 1. Each range must lie within a document."""
        segment, starts = self._segment, self._segment.document_starts()
        homes = np.searchsorted(starts, ranges[::2], "right") - 1
        documents = np.unique(homes[ranges[::2] < ranges[1::2]])
        titles = segment.values(columns.TITLE, documents)
        pieces, words = [""] * len(homes), [np.empty((0, 2), np.int64)] * len(homes)
        for document, title, body in zip(
            documents, titles, stored_texts(segment, documents, titles), strict=True
        ):
            text = (title + b"\n\n" + body if title else body).decode()
            spans = np.array(self._word_spans(text), np.int64)
            # A position's text reaches to the next word, and a gap has none.
            cuts = np.minimum.accumulate(
                np.where(spans[:, 0] < spans[:, 1], spans[:, 0], len(text))[::-1]
            )[::-1]
            cuts = np.concatenate([[0], cuts[1:], [len(text)]])
            spans = np.maximum(spans, cuts[:-1, None])
            for i in np.flatnonzero(homes == document):
                low, high = ranges[2 * i : 2 * i + 2] - starts[document]
                pieces[i], words[i] = text[cuts[low] : cuts[high]], spans[low:high] - cuts[low]
        bounds = offsets_of(np.array(list(map(len, pieces)), np.int64))
        return Text(
            "".join(pieces),
            bounds,
            np.concatenate([np.empty((0, 2), np.int64), *map(np.add, words, bounds)]),
        )
