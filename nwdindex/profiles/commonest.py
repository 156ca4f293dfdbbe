"""The commonest words and stem groups of some text, which are the anchors of its profiles."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.profiles.counting import ORDER, SETTING, TOPIC, Anchors, Places, Window, places_in
from nwdindex.search.words import Words

TOPIC_ANCHORS, ORDER_ANCHORS = 25_000, 5_000
MOST_HITS = 5_000
"""A profile is made of so many of a term's hits. More of them add next to nothing."""

_WORDS, _GROUPS = 50_000, 35_000
# A word that occurs once says nothing of two others, unless the text has little else.
_ENOUGH_REPEATED = 1_000


class Ranking(NamedTuple):
    """The commonest entries, each a word or a stem group, by falling number of occurrences."""

    rank_of: I32s
    """For each known word, and last for any other and for a gap, the rank of its entry or -1."""
    occurrences: I64s
    words: I64s
    """The commonest word of each entry."""

    @classmethod
    def of(cls, entry_of: I64s, occurrences: I64s, most: int) -> "Ranking":
        present = np.flatnonzero(occurrences)
        present = present[np.argsort(-occurrences[present], kind="stable")]
        _, firsts, entries = np.unique(entry_of[present], return_index=True, return_inverse=True)
        totals = np.bincount(entries, occurrences[present]).astype(np.int64)
        repeated = int((totals > 1).sum())
        best = np.lexsort((firsts, -totals))[: repeated if repeated >= _ENOUGH_REPEATED else None]
        best = best[:most]
        ranks = np.full(len(totals), -1, np.int32)
        ranks[best] = np.arange(len(best))
        rank_of = np.full(len(entry_of) + 1, -1, np.int32)
        rank_of[present] = ranks[entries]
        return cls(rank_of, totals[best], present[firsts[best]])

    def among(self, numbers: I64s) -> "Ranking":
        """The same for some ascending words alone, which include all that have a rank."""
        rank_of = self.rank_of[np.append(numbers, -1)]
        return Ranking(rank_of, self.occurrences, np.searchsorted(numbers, self.words))

    @property
    def size(self) -> int:
        return len(self.occurrences)

    def anchors(self, window: Window, most: int) -> Anchors:
        size = min(most, self.size)
        columns = np.where((self.rank_of < 0) | (self.rank_of >= size), size, self.rank_of)
        return Anchors(window, columns.astype(np.uint16), self.occurrences[:size])

    def places(self, text: I32s) -> Places:
        """Where each entry is in the text that was counted."""
        return places_in(text, self.rank_of, self.occurrences, MOST_HITS)


@dataclass(frozen=True)
class Commonest:
    known: Words
    """The words that have a rank, or whose group has. Text is read as their numbers."""
    words: Ranking
    groups: Ranking

    @classmethod
    def of(cls, text: I32s, every: Words, group_of: I64s) -> Self:
        """`text` has the numbers of `every` word in it."""
        occurrences = np.zeros(len(every) + 1, np.int64)
        np.add.at(occurrences, text, 1)  # gaps come last
        words = Ranking.of(np.arange(len(every)), occurrences[:-1], _WORDS)
        groups = Ranking.of(group_of, occurrences[:-1], _GROUPS)
        ranked = np.maximum(words.rank_of, groups.rank_of)[:-1] >= 0
        numbers = np.flatnonzero(ranked)
        return cls(every.only(ranked), words.among(numbers), groups.among(numbers))

    @cached_property
    def topic(self) -> Anchors:
        """Stem groups within nine words, the nearer the weightier: what a term is about."""
        return self.groups.anchors(TOPIC, TOPIC_ANCHORS)

    @cached_property
    def setting(self) -> Anchors:
        """The same groups within a long paragraph: where even a term with one hit belongs."""
        return replace(self.topic, window=SETTING)

    @cached_property
    def order(self) -> Anchors:
        """Words as written, at each of the four nearest places: what kind of thing a term is."""
        return self.words.anchors(ORDER, ORDER_ANCHORS)
