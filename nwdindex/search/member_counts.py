"""In how many of some documents the members of a set are, with no object for each member."""

from collections.abc import Sequence

import numpy as np

from nwdindex.kernels.arrays import Flags, I64s, even_cuts, offsets_of
from nwdindex.kernels.strings import Strings
from nwdindex.search.sets import Members
from nwdindex.segment import dictionary, layout, lists
from nwdindex.segment.member_shelf import member_entries
from nwdindex.segment.reader import Dictionary

_POSTINGS_AT_ONCE = 1 << 21


class MemberCounts:
    def __init__(self, members: Members, chosen: Flags | None, firsts: Sequence[int]) -> None:
        """The documents are those `chosen`, or all. `firsts` are the first of each segment."""
        self._is_concepts = members.digest is not None
        shares = [None] * len(firsts) if chosen is None else np.split(chosen, firsts[1:-1])
        self._parts = [
            (held, own)
            for held, own in zip(members.dictionaries, shares, strict=False)
            if held and (own is None or own.any())
        ]

    def of(self, ids: Strings) -> I64s:
        total = np.zeros(len(ids), np.int64)
        for held, own in self._parts:
            for cut in even_cuts(np.ones(len(ids), np.int8), _POSTINGS_AT_ONCE >> 4):
                total[cut] += _counts(held, dictionary.look_up(held, ids.take(cut)), own)
        return total

    def shortlist(self, least: int, top: int | None = None) -> Strings:
        """Ids in order, among which are all with the `least` count, or else the `top` of those."""
        if top is not None:
            least = max([least, *(self._count_at(held, own, top) for held, own in self._parts)])
        sizes = [held.documents if own is None else int(own.sum()) for held, own in self._parts]
        found = [Strings.of([])]
        for (held, own), size in zip(self._parts, sizes, strict=True):
            # A member that has enough in all has, in some segment, that segment's share of it.
            share = -(-least * size // sum(sizes))
            for _, ids, entries in member_entries(held, self._is_concepts):
                places = np.flatnonzero(entries[:, layout.DOCUMENT_COUNT] >= share)
                places = places[_counts(held, entries[places], own) >= share]
                found.append(Strings.from_lines(ids.take(places).lines()))
        ids = Strings.concatenate(found)
        return ids.distinct()[0] if len(self._parts) > 1 else ids

    def _count_at(self, held: Dictionary, own: Flags | None, rank: int) -> int:
        """That of the member with some rank in one segment, or 0."""
        best = np.zeros(0, np.int64)
        for _, _, entries in member_entries(held, self._is_concepts):
            best = np.sort(np.append(best, _counts(held, entries, own)))[::-1][:rank]
        return int(best[-1]) if 0 < rank == len(best) else 0


def _counts(held: Dictionary, entries: I64s, chosen: Flags | None) -> I64s:
    sizes = entries[:, layout.DOCUMENT_COUNT]
    if chosen is None:
        return sizes
    counts = np.empty(len(entries), np.int64)
    for cut in even_cuts(sizes, _POSTINGS_AT_ONCE):
        hits = np.flatnonzero(chosen.take(lists.documents_of(held, entries[cut])))
        counts[cut] = np.diff(np.searchsorted(hits, offsets_of(sizes[cut])))
    return counts
