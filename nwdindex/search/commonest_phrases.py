"""The commonest phrases of some lengths, in two passes over the text whatever the lengths are.

The first pass adds each phrase to a cell of a table, by its hash. No phrase is commoner than its
cell, so the second pass has to count only those in the highest cells, which it does exactly.
"""

import queue
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from nwdindex import machine
from nwdindex.kernels.arrays import Bytes, Flags, I32s, I64s
from nwdindex.kernels.jit import inline, kernel
from nwdindex.kernels.memory import address_of, load8, load32, store32, unsigned_shift
from nwdindex.search.bounds import breaks_in_blocks
from nwdindex.search.searcher import Searcher
from nwdindex.search.share import Share
from nwdindex.search.stream import Block
from nwdindex.search.unit import Unit
from nwdindex.search.words import Words

R = TypeVar("R")

MOST_CELL_BITS = 24
_MOST_WORDS_HELD = 1 << 25
_MULTIPLIER = 0x2545F4914F6CDD1D
_BREAKS, _STOPS = 1, 2

Counted = tuple[I32s, I64s]
"""A row of word numbers for each distinct phrase of one length, and the counts."""


class _Question(NamedTuple):
    unit: Unit
    words: Words
    stop: Flags
    sizes: range
    bits: int


def commonest(
    searcher: Searcher, unit: Unit, words: Words, stop: Flags, sizes: range, top: int, bar: int
) -> list[Counted] | None:
    """Of the phrases that reach `bar` and neither start nor end with a `stop`, the first `top`.

    Those that tie with the last are among them, and each length's are in the order of their words.
    It is None if the bar is too low for any table.
    """
    phrases = searcher.total_tokens() * len(sizes)
    if 2 * phrases >> MOST_CELL_BITS > bar:
        return None
    # A cell gets a quarter of the bar by chance. Below one phrase, it would gain nothing.
    bits = min(max((4 * phrases // max(bar, 4)).bit_length(), 1), MOST_CELL_BITS)
    question = _Question(unit, words, stop, sizes, bits)
    tables = searcher.by_segment(_fill_cells, question)
    cells: Any = next(tables).astype(np.int32 if phrases < 1 << 31 else np.int64, copy=False)
    for own in tables:
        cells += own
    high = np.sort(cells[cells >= bar])
    least = int(high[-min(2 * top + 50, len(high))]) if len(high) else 0
    while least:
        chosen = cells >= least
        expected = int(np.count_nonzero(chosen) * (1 + phrases / len(cells)))
        if expected * sizes[-1] > _MOST_WORDS_HELD:
            return None
        parts = zip(*searcher.by_segment(_count_chosen, question, chosen, expected), strict=True)
        found = list(map(_summed, parts, sizes))
        counts = np.sort(np.concatenate([counts for _, counts in found]))
        reached = max(int(counts[-top]) if len(counts) >= top else 0, bar)
        if reached >= least or high[0] >= least:
            return [_in_order(rows[f >= reached], f[f >= reached]) for rows, f in found]
        least = reached
    return []


def _over_blocks(share: Share, question: _Question, work: Callable[..., R]) -> Iterator[R]:
    """`work` takes the numbers of a block's words, and the marks of each."""
    breaks_in = breaks_in_blocks(share, question.unit)
    stops = np.append(question.stop, False).astype(np.uint8) * np.uint8(_STOPS)

    def marked(block: Block) -> R:
        marks = stops[block.terms] if question.stop.any() else np.zeros(len(block.terms), "u1")
        marks[breaks_in(block)] |= _BREAKS
        return work(block.terms, marks)

    blocks = share.view.blocks(question.words, share.number)
    return machine.stream_on_threads(marked, blocks, machine.cores())


def _fill_cells(share: Share, question: _Question) -> I32s:
    tables = np.zeros((machine.cores(), 1 << question.bits), np.int32)
    idle, used = queue.LifoQueue[int](), {0}
    for number in reversed(range(len(tables))):
        idle.put(number)

    def fill(text: I32s, marks: Bytes) -> None:
        used.add(number := idle.get())
        for size in question.sizes:
            _add_to_cells(text, marks, size, question.bits, tables[number])
        idle.put(number)

    list(_over_blocks(share, question, fill))
    for number in used - {0}:
        tables[0] += tables[number]
    first: I32s = tables[0]
    return first


def _count_chosen(share: Share, question: _Question, chosen: Flags, expected: int) -> list[Counted]:
    def count_size(text: I32s, marks: Bytes, size: int) -> Counted:
        room = min(expected, len(text))
        while True:
            slots, found = np.zeros(2 << room.bit_length(), np.int32), np.empty((2, room), np.int32)
            count = _count(text, marks, size, question.bits, chosen, slots, found)
            if count >= 0:
                starts, counts = found[:, :count].astype(np.int64)
                return text[np.add.outer(starts, np.arange(size))], counts
            room *= 4

    def count(text: I32s, marks: Bytes) -> list[Counted]:
        return [count_size(text, marks, size) for size in question.sizes]

    parts = list(_over_blocks(share, question, count))
    return [_summed([own[i] for own in parts], size) for i, size in enumerate(question.sizes)]


def _summed(parts: Sequence[Counted], size: int) -> Counted:
    if len(parts) == 1:
        return parts[0]
    none = np.empty((0, size), np.int32), np.empty(0, np.int64)
    rows, counts = _in_order(*map(np.concatenate, zip(none, *parts, strict=True)))
    firsts = np.flatnonzero(np.diff(rows, axis=0, prepend=-1).any(axis=1))
    return rows[firsts], np.add.reduceat(counts, firsts)


def _in_order(rows: I32s, counts: I64s) -> Counted:
    order = np.lexsort(rows.T[::-1])
    return rows[order], counts[order]


@inline
def _power(size: int) -> int:
    power = 1
    for _ in range(size):
        power *= _MULTIPLIER
    return power


@inline
def _advance(
    text: int, marks: int, size: int, power: int, at: int, window: int, run: int
) -> tuple[int, int, bool]:
    """The hash of the `size` words up to one more, the run that it ends, and if they are a phrase.

    It takes no branch, so that many cells are fetched at once.
    """
    word, dropped = load32(text, at), load32(text, max(at - size, 0)) * (at >= size)
    window = (window + word - dropped * power) * _MULTIPLIER
    run = (run * (~load8(marks, at) & _BREAKS) + 1) * (1 - (word >> 31))
    stopped = (load8(marks, at) | load8(marks, max(at + 1 - size, 0))) & _STOPS
    return window, run, (run >= size) & (stopped == 0)


@inline
def _mixed(window: int) -> int:
    return (window ^ unsigned_shift(window, 32)) * _MULTIPLIER


@kernel
def _add_to_cells(text: I32s, marks: Bytes, size: int, bits: int, cells: I32s) -> None:
    words, flags, table = address_of(text), address_of(marks), address_of(cells)
    power, window, run = _power(size), 0, 0
    for at in range(len(text)):
        window, run, is_phrase = _advance(words, flags, size, power, at, window, run)
        cell = unsigned_shift(_mixed(window), 64 - bits) * is_phrase
        store32(table, cell, load32(table, cell) + is_phrase)


@kernel
def _count(
    text: I32s, marks: Bytes, size: int, bits: int, chosen: Flags, slots: I32s, found: I32s
) -> int:
    """`found` gets a start and a count for each phrase. Returns how many, or -1 if it is full."""
    words, flags, wanted = address_of(text), address_of(marks), address_of(chosen)
    power, window, run, count = _power(size), 0, 0, 0
    for at in range(len(text)):
        window, run, is_phrase = _advance(words, flags, size, power, at, window, run)
        if not is_phrase & load8(wanted, unsigned_shift(_mixed(window), 64 - bits) * is_phrase):
            continue
        start, slot = at + 1 - size, _mixed(window) >> 16 & len(slots) - 1
        while slots[slot] and not _are_equal(words, start, found[0, slots[slot] - 1], size):
            slot = slot + 1 & len(slots) - 1
        if not slots[slot]:
            if count == found.shape[1]:
                return -1
            found[0, count], found[1, count] = start, 0
            slots[slot] = count = count + 1
        found[1, slots[slot] - 1] += 1
    return count


@inline
def _are_equal(words: int, first: int, second: int, size: int) -> bool:
    difference = 0
    for i in range(size):
        difference |= load32(words, first + i) ^ load32(words, second + i)
    return difference == 0
