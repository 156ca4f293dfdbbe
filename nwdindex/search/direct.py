"""One count by document in one kernel call, from the look-ups to the sum over segments.

A query is its tokens, each followed by a line feed, and then `PADDING`.
"""

import numpy as np

from nwdindex.kernels import intersect, roaring
from nwdindex.kernels.arrays import I64s
from nwdindex.kernels.jit import helper, kernel
from nwdindex.kernels.memory import address_of, keep_alive, load8, load32, load64, store64
from nwdindex.search.phrase import find_phrase, next_rarest
from nwdindex.segment import dictionary, layout, lists
from nwdindex.segment.lists import ENTRY_SIZE
from nwdindex.store.trust import trust


@helper
def _find_all(segment: int, query: int, tokens: int, entries: int) -> bool:
    for token in range(tokens):
        size = 0
        while load8(query, size) != 10:
            size += 1
        dictionary.find(segment, query, size, entries + ENTRY_SIZE * token)
        if load64(entries + ENTRY_SIZE * token, layout.OCCURRENCES) == 0:
            return False
        query += size + 1
    return True


@helper
def _count_words(segment: int, entries: int, words: int) -> int:
    if words == 1:
        return load64(entries, layout.DOCUMENT_COUNT)
    short_size = 8 + 10 * load64(segment, layout.SHORT_LIMIT)
    memory = np.empty(words * (8 + short_size) + 2 * intersect.SCRATCH_BYTES, np.uint8)
    bitmaps = address_of(memory)
    room = bitmaps + 8 * words
    place = -1
    for rank in range(words):
        place = next_rarest(entries, words, place)
        entry = entries + ENTRY_SIZE * place
        bitmap = lists.document_list(segment, entry)
        if lists.is_short(segment, entry):
            size = roaring.encode(bitmap, load64(entry, layout.DOCUMENT_COUNT), room)
            bitmap, room = room, room + size
        store64(bitmaps, rank, bitmap)
    total = intersect.and_count(bitmaps, words, room)
    keep_alive(memory)
    return total


@helper
def _count_phrase(segment: int, entries: int, length: int) -> int:
    rarest = entries + ENTRY_SIZE * next_rarest(entries, length, -1)
    memory = np.empty(4 * load64(rarest, layout.OCCURRENCES), np.uint8)
    matches = address_of(memory)
    starts, documents = load64(segment, layout.DOCUMENT_STARTS), load64(segment, layout.DOCUMENTS)
    total = following = end = 0  # `end` is where document `following` starts
    for i in range(find_phrase(segment, entries, length, matches)):
        position = load32(matches, i)
        if position < end:
            continue
        if total == 0:
            trust(segment, starts, 4 * documents + 4)
        step = 1
        while following + step < documents and load32(starts, following + step) <= position:
            following += step
            step *= 2
        while step > 1:
            step >>= 1
            passed = load32(starts, min(following + step, documents)) <= position
            following += step if passed else 0
        following += 1
        total, end = total + 1, load32(starts, following)
    keep_alive(memory)
    return total


@kernel
def count_documents(segments: I64s, query: bytes, tokens: int, is_phrase: bool) -> int:
    """The documents that hold all the tokens: anywhere, or as a phrase."""
    memory = np.empty(ENTRY_SIZE * tokens, np.uint8)
    entries = address_of(memory)
    total = 0
    for segment in segments:
        if _find_all(segment, address_of(query), tokens, entries):
            if is_phrase:
                total += _count_phrase(segment, entries, tokens)
            else:
                total += _count_words(segment, entries, tokens)
    keep_alive(memory)
    return total
