"""The phrases that occur at least so often, counted exactly in a pass for each length.

A phrase is no commoner than its parts, so each pass counts only those whose two longest parts were
kept by the pass before. A phrase's key is the number of its head, which is all but its last word,
and then that word's. Where the keys would not fit in memory, a pass takes a range of them.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nwdindex import machine
from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.kernels.jit import inline, kernel
from nwdindex.search.bounds import breaks_in_blocks
from nwdindex.search.searcher import Searcher
from nwdindex.search.share import Share
from nwdindex.search.stream import Block
from nwdindex.search.unit import Unit
from nwdindex.search.words import Words

KEYS_AT_ONCE = 1 << 24
"""About 1 GB while they are merged."""
_WORD_BITS = 32
_WORD_MASK = (1 << _WORD_BITS) - 1
_NO_KEY = (1 << 63) - 1

Tally = tuple[I64s, I64s]
"""Distinct keys in order, and their counts."""


@dataclass(frozen=True, eq=False)
class Level:
    """The phrases of one length, numbered in the order of their words. Words are the first."""

    shorter: "Level | None"
    keys: I64s
    counts: I64s

    @property
    def size(self) -> int:
        return self.shorter.size + 1 if self.shorter else 1

    def heads(self, phrases: I64s) -> I64s:
        """Each without its last word, by its number in `shorter`."""
        return self.keys[phrases] >> _WORD_BITS

    def tails(self, phrases: I64s) -> I64s:
        """Each without its first word, likewise."""
        lasts = self.keys[phrases] & _WORD_MASK
        if not (self.shorter and self.shorter.shorter):
            return lasts
        middles = self.shorter.tails(self.heads(phrases))
        return np.searchsorted(self.shorter.keys, middles << _WORD_BITS | lasts)

    def words(self, phrases: I64s) -> list[I64s]:
        """A column of the words' numbers for each position."""
        before = self.shorter.words(self.heads(phrases)) if self.shorter else []
        return [*before, self.keys[phrases] & _WORD_MASK]

    def part_counts(self, phrases: I64s) -> Iterator[tuple[I64s, I64s]]:
        """For each way to cut the phrases in two, the counts of the first part and the second."""
        level, heads, tails, firsts, seconds = self, phrases, phrases, [], []
        while level.shorter:
            level, heads, tails = level.shorter, level.heads(heads), level.tails(tails)
            firsts.append(level.counts[heads])
            seconds.append(level.counts[tails])
        return zip(reversed(firsts), seconds, strict=True)

    @functools.cached_property
    def rows(self) -> I64s:
        """Where the keys of each head start, and then where the last one's end."""
        assert self.shorter
        return np.searchsorted(self.keys, np.arange(len(self.shorter.keys) + 1) << _WORD_BITS)


def single_words(searcher: Searcher, words: Words) -> Level:
    return Level(None, np.arange(len(words)), searcher.word_counts(words))


def longer(searcher: Searcher, unit: Unit, words: Words, level: Level, min_count: int) -> Level:
    """The phrases of one more word. `level` must have all its own that reach `min_count`."""
    chain = [level]
    while chain[0].shorter:
        chain.insert(0, chain[0].shorter)
    tables = [(own.keys, own.rows) for own in chain[1:]]
    usable = np.append(np.where(chain[0].counts >= min_count, chain[0].keys, -1), -1).astype("i4")
    kept, low = [(np.empty(0, np.int64),) * 2], 0 if (level.counts >= min_count).any() else _NO_KEY
    while low < _NO_KEY:
        lowest = _Lowest()
        for tally, high in searcher.by_segment(_count_keys, unit, words, usable, tables, low):
            lowest.high = min(lowest.high, high)
            lowest.add(tally)
        (keys, counts), low = lowest.whole(), lowest.high
        kept.append((keys[counts >= min_count], counts[counts >= min_count]))
        size = sum(len(own) for own, _ in kept)
        machine.require_memory(48 * size, "keeping so many phrases", "ask for commoner ones")
    return Level(level, *map(np.concatenate, zip(*kept, strict=True)))


def _count_keys(
    share: Share, unit: Unit, words: Words, usable: I32s, tables: list[Tally], low: int
) -> tuple[Tally, int]:
    """A segment's counts of as many keys from `low` as fit, and where the others start."""
    breaks_in, lowest = breaks_in_blocks(share, unit), _Lowest()

    def tally(block: Block) -> Tally:
        numbers = usable[block.terms]
        # Unlike `numbers`, these are of words that may carry on a phrase.
        following = numbers.copy()
        following[breaks_in(block)] = -1
        for size, (keys, rows) in enumerate(tables, 1):
            _lengthen(numbers, following, size, keys, rows)
        found = np.empty(len(numbers), np.int64)
        found = found[: _list_keys(numbers, following, len(tables) + 1, low, lowest.high, found)]
        found.sort()
        firsts = _run_starts(found)
        return found[firsts], np.diff(firsts, append=len(found))

    blocks = share.view.blocks(words, share.number)
    for own in machine.stream_on_threads(tally, blocks, machine.cores()):
        lowest.add(own)
    return lowest.whole(), lowest.high


class _Lowest:
    """The whole counts of as many keys as fit, which are those below `high`."""

    def __init__(self) -> None:
        self.high = _NO_KEY
        self._most = max(1, min(KEYS_AT_ONCE, machine.free_memory() // 256))
        self._held: list[Tally] = []

    def add(self, tally: Tally) -> None:
        self._held.append(tally)
        if sum(len(keys) for keys, _ in self._held) > self._most + self._most // 2:
            keys, counts = self.whole()
            self.high = int(keys[self._most]) if len(keys) > self._most else self.high
            self._held = [(keys[: self._most], counts[: self._most])]

    def whole(self) -> Tally:
        return _merged(self._held, self.high)


def _merged(tallies: list[Tally], high: int) -> Tally:
    """Of the keys below `high`."""
    cuts = [np.searchsorted(keys, high) for keys, _ in tallies]
    if len(tallies) == 1:
        return tallies[0][0][: cuts[0]], tallies[0][1][: cuts[0]]
    keys, counts = (
        np.concatenate(
            [np.empty(0, np.int64), *(t[i][:c] for t, c in zip(tallies, cuts, strict=True))]
        )
        for i in (0, 1)
    )
    order = np.argsort(keys, kind="stable")  # which merges runs
    keys = keys[order]
    firsts = _run_starts(keys)
    return keys[firsts], np.add.reduceat(counts[order], firsts)


def _run_starts(keys: I64s) -> I64s:
    is_first = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    return np.flatnonzero(is_first)


@inline
def _key_at(numbers: I32s, following: I32s, size: int, at: int) -> int:
    """The key of the phrase that is one longer than `size`, or -1 if it cannot be common enough."""
    if at + size >= len(numbers):
        return -1
    head, word = np.int64(numbers[at]), np.int64(following[at + size])
    return int(head << _WORD_BITS | word | (head | word | numbers[at + 1]) >> 63)


@kernel
def _lengthen(numbers: I32s, following: I32s, size: int, keys: I64s, rows: I64s) -> None:
    """Replace the number of the phrase of `size` words at each position with that of the next."""
    for at in range(len(numbers)):
        key, found = _key_at(numbers, following, size, at), -1
        if key >= 0:
            first = rows[numbers[at]]
            count = rows[numbers[at] + 1] - first
            while count > 1:
                half = count >> 1
                first += half if keys[first + half] <= key else 0
                count -= half
            found = first if count and keys[first] == key else -1
        numbers[at] = found


@kernel
def _list_keys(numbers: I32s, following: I32s, size: int, low: int, high: int, out: I64s) -> int:
    count = 0
    for at in range(len(numbers)):
        key = out[count] = _key_at(numbers, following, size, at)
        count += (low <= key) & (key < high)
    return count
