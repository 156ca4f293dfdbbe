"""Finds every occurrence of every name of a lexicon, in one pass over a text's terms.

The names form a trie. Its first level is the words themselves. Any deeper node is a slot of a hash
table, whose key is its parent and its word, so the table needs no values.
"""

import numpy as np

from nwdindex.kernels.arrays import Bytes, Flags, I32s, I64s, offsets_of
from nwdindex.kernels.jit import inline, kernel
from nwdindex.kernels.memory import address_of, leading_zeros, load32, load64, unsigned_shift
from nwdindex.lexicon.names import MAX_NAME_TOKENS, Lexicon

_MULTIPLIER = 0x2545F4914F6CDD1D
_ENDS, _GOES_ON = 1, 2

Words = tuple[I32s, I32s]
"""The lexicon's word for the gap and for each term of a segment, or -1; and a table of links.

Wildcards let a term fit several words. A number past the last word is then a row of that table,
which has one of them and the number that leads to the others.
"""


@inline
def _slot(table: int, mask: int, key: int) -> int:
    """Where a key is, or else the empty slot for it."""
    slot = unsigned_shift(key * _MULTIPLIER, leading_zeros(mask))
    while load64(table, slot) and load64(table, slot) != key:
        slot = (slot + 1) & mask
    return slot


@inline
def _key(node: int, word: int) -> int:
    return node + 1 << 32 | word


@kernel
def _insert(tokens: I32s, lengths: Bytes, table: I64s, kinds: Bytes, ends: I64s) -> None:
    at, words = 0, len(kinds) - len(table)
    for name in range(len(lengths)):
        node = int(tokens[at])
        for i in range(at + 1, at + lengths[name]):
            key = _key(node, int(tokens[i]))
            slot = _slot(address_of(table), len(table) - 1, key)
            table[slot] = key
            kinds[node] |= _GOES_ON
            node = words + slot
        kinds[node] |= _ENDS
        ends[name] = node
        at += lengths[name]


@kernel
def _find(
    text: I32s,
    word_of: I32s,
    others: I32s,
    paragraphs: I32s,
    table: I64s,
    kinds: Bytes,
    firsts: I32s,
    names: I32s,
    capitals: Flags,
    found: I32s,
    starts: I32s,
) -> int:
    """Returns the number of hits, of which those that fit are written."""
    count, words, stored = 0, len(kinds) - len(table), address_of(text)
    forks = np.empty((MAX_NAME_TOKENS, 4), np.int64)
    for paragraph in range(len(paragraphs) - 1):
        end = np.int64(paragraphs[paragraph + 1] - paragraphs[0])
        for start in range(paragraphs[paragraph] - paragraphs[0], end):
            node, at, in_capitals, open_forks = -1, start, load32(stored, start) & 1, 0
            word = int(word_of[load32(stored, at) >> 1])
            while word >= 0 or open_forks:
                if word < 0:
                    open_forks -= 1
                    node, at, in_capitals, word = forks[open_forks]
                if word >= words:
                    word, other = int(others[word - words, 0]), others[word - words, 1]
                    forks[open_forks] = node, at, in_capitals, np.int64(other)
                    open_forks += other >= 0
                if node >= 0:
                    slot = _slot(address_of(table), len(table) - 1, _key(node, word))
                    word = words + slot if table[slot] else -1
                node, word = word, -1
                if node >= 0 and kinds[node] & _ENDS:
                    for i in range(firsts[node], firsts[node + 1]):
                        if count < len(found):
                            found[count], starts[count] = names[i], start + paragraphs[0]
                        count += in_capitals >= capitals[i]
                at += 1
                if node >= 0 and at < end and kinds[node] & _GOES_ON:
                    word = int(word_of[load32(stored, at) >> 1])
                    in_capitals &= load32(stored, at)
    return count


class Trie:
    def __init__(self, lexicon: Lexicon) -> None:
        deeper = len(lexicon.tokens) - len(lexicon.lengths)
        self._table = np.zeros(2 << (3 * deeper // 4).bit_length(), np.int64)
        self._kinds = np.zeros(len(lexicon.words) + len(self._table), np.uint8)
        ends = np.empty(len(lexicon.lengths), np.int64)
        _insert(lexicon.tokens, lexicon.lengths, self._table, self._kinds, ends)
        keys, names = np.unique(
            ends << 32 | lexicon.concepts << 1 | lexicon.capitals, return_index=True
        )
        self.names: I32s = names.astype(np.int32)
        """Those that are found: the first of any that match alike, and stand for one concept."""
        self._capitals = lexicon.capitals[names]
        sizes = np.bincount(keys >> 32, minlength=len(self._kinds))
        self._firsts = offsets_of(sizes).astype(np.int32)

    def find(self, text: I32s, words: Words, paragraphs: I32s, found: I32s, starts: I32s) -> int:
        """The number of hits. As far as they fit, their names and starts are written, in order.

        `text` is what `Forward.flagged_terms` gives for whole `paragraphs`, of which the last start
        is their end.
        """
        trie = self._table, self._kinds, self._firsts, self.names, self._capitals
        return _find(text, words[0], words[1], paragraphs, *trie, found, starts)
