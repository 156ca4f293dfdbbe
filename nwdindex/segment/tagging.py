"""The tokens of a run, from the tables that readers give to a dictionary for each layer."""

import itertools
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from nwdindex.corpus import tokens
from nwdindex.kernels.arrays import Bytes, Flags, I32s, I64s, offsets_of
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of
from nwdindex.kernels.strings import PADDING, Strings
from nwdindex.segment.invert import invert
from nwdindex.segment.sheet import word_bounds
from nwdindex.segment.slab import Slab
from nwdindex.segment.writer import LayerContents, TokenContents
from nwdindex.store.breaks import (
    ALL_UNITS,
    DOCUMENT,
    GLUED,
    LINE,
    PARAGRAPH,
    SENTENCE,
    VACANT,
    WORDLESS,
)
from nwdindex.text.scan import NEW_LINE, NEW_PARAGRAPH, NEW_SENTENCE, NUMBER_MASK
from nwdindex.text.scanner import Spellings
from nwdindex.text.table import TokenTable, number_of

_ANY_NUMBER = 1 << 27
_AS_IN_A_STREAM = NEW_SENTENCE // SENTENCE
assert (NEW_LINE, NEW_PARAGRAPH) == (_AS_IN_A_STREAM * LINE, _AS_IN_A_STREAM * PARAGRAPH)
_SHARED_WEIGHT = 3


@kernel
def _number_values(tables: bytes, rows: I32s, column: int, table: int, done: int, out: I32s) -> int:
    """Returns how many rows are done, which is all unless the table must grow."""
    for i in range(done, len(rows)):
        start, end = tokens.cell(address_of(tables) + rows[i], column)
        out[i] = number_of(table, start, end - start) if end > start else 0
        if end > start and not out[i]:
            return i
    return len(rows)


class TokenCollector:
    """Follows a scanner through the documents of a run."""

    def __init__(self) -> None:
        self._tables: dict[str, TokenTable] = {}
        self._numbers: dict[str, list[tuple[int, I32s]]] = {}
        """For each layer, stretches of tokens: the first one, and the numbers of their values."""
        self._breaks: list[Bytes] = []
        self._places: list[I32s] = []
        self._untagged: list[I64s] = []
        """The lengths of the documents that have come since the last tagged one."""
        self._tokens = self._words = 0

    @property
    def distinct(self) -> int:
        return sum(map(len, self._tables.values()))

    @property
    def weight(self) -> int:
        """The memory that it takes, in positions of a run."""
        return self._tokens * (len(self._tables) + _SHARED_WEIGHT) // 2

    def add(
        self,
        tables: Sequence[bytes],
        titles: Sequence[bytes],
        texts: Sequence[bytes],
        stream: I32s,
        lengths: I64s,
        spellings: Spellings,
    ) -> None:
        """Take note of documents that have just been scanned. `stream` gets their sentences."""
        if not any(tables):
            self._untagged.append(lengths)
            return
        origins, starts, ends = word_bounds(titles, texts, stream, lengths, spellings)
        firsts, first = offsets_of(lengths), 0
        # A table without tokens gives no text, and is here only for its title or its tags.
        parts = [
            (t if text else b"").partition(b"\n") for t, text in zip(tables, texts, strict=True)
        ]
        for header, alike in itertools.groupby(parts, lambda part: part[0]):
            rows = [part[2] for part in alike]
            own, first = slice(first, first + len(rows)), first + len(rows)
            if not header:
                self._untagged.append(lengths[own])
                continue
            self._add_vacant()
            laid = self._add_values(header, rows)
            words = slice(firsts[own.start], firsts[own.stop])
            homes = np.cumsum(laid.breaks & DOCUMENT != 0) - 1
            spans = laid.spans + origins[own][homes, None]
            places = _aligned(
                np.searchsorted(ends[words], spans[:, 0], "right"),
                np.searchsorted(starts[words], spans[:, 1]),
                laid.breaks,
                homes,
                firsts[own.start : own.stop + 1] - words.start,
                stream[words],
            )
            self._append(laid.breaks, places, words.stop - words.start)

    def _add_values(self, header: bytes, rows: list[bytes]) -> tokens.Laid:
        names, written = tokens.columns_of(header)
        text = tokens.mark(DOCUMENT).encode().join([b"", *rows]) + PADDING * 2
        laid = tokens.lay_out(text, len(text) - 2 * len(PADDING), written)
        for name, column in {name: at for at, name in enumerate(names) if name}.items():
            if name not in self._tables:
                self._tables[name], self._numbers[name] = TokenTable(_ANY_NUMBER), []
            table, numbers = self._tables[name], np.empty(len(laid.rows), np.int32)
            table.reserve(len(text) // 2 + 1)
            state, done = table.state.ctypes.data, 0
            while (done := _number_values(text, laid.rows, column, state, done, numbers)) < len(
                numbers
            ):
                table.grow()
            self._numbers[name].append((self._tokens, numbers))
        return laid

    def _append(self, breaks: Bytes, places: I64s, words: int) -> None:
        self._breaks.append(breaks.copy())
        self._places.append((places + self._words).astype(np.int32))
        self._tokens, self._words = self._tokens + len(breaks), self._words + words

    def _add_vacant(self) -> None:
        if self._untagged:
            bounds = offsets_of(np.concatenate(self._untagged))
            breaks = np.full(len(bounds) - 1, ALL_UNITS | VACANT, np.uint8)
            self._append(breaks, np.column_stack([bounds[:-1], bounds[1:]]), int(bounds[-1]))
            self._untagged = []

    def finish(self) -> TokenContents | None:
        if not self._tables:
            return None
        self._add_vacant()
        breaks = np.concatenate(self._breaks)
        starts = np.append(np.flatnonzero(breaks & DOCUMENT), len(breaks))
        layers = {name: self._layer(name, breaks, np.diff(starts)) for name in self._tables}
        return TokenContents(starts.astype(np.int32), [breaks], self._places, layers)

    def _layer(self, name: str, breaks: Bytes, lengths: I64s) -> LayerContents:
        streams: list[I32s] = []

        def slabs() -> Iterator[Slab]:
            stream = (breaks & (SENTENCE | LINE | PARAGRAPH)).astype(np.int32) * _AS_IN_A_STREAM
            for first, numbers in self._numbers.pop(name):
                stream[first : first + len(numbers)] |= numbers
            values = unicodedata.normalize("NFC", self._tables[name].lines().decode())
            terms, term_of = Strings.from_lines(values.encode()).distinct()
            streams.append(stream)  # in which `invert` replaces the numbers by the terms
            yield from invert([stream], terms, term_of, lengths, [], {}).slabs

        return LayerContents(slabs(), (streams.pop() & NUMBER_MASK for _ in range(1)))


def _aligned(
    firsts: I64s, afters: I64s, breaks: Bytes, homes: I64s, documents: I64s, stream: I32s
) -> I64s:
    """The places of some documents' tokens. Their `breaks` and the `stream` come to agree.

    `firsts` has the first word that ends after each token's start, and `afters` the first that
    starts after its end. `homes` has its document, and `documents` where those start in the stream.
    """
    low, high = documents[homes], documents[homes + 1]
    firsts, afters = np.clip(firsts, low, high), np.clip(afters, low, high)
    has_sentences = np.bincount(homes, breaks & SENTENCE) > 0
    breaks[breaks & DOCUMENT != 0] |= PARAGRAPH
    breaks[breaks & PARAGRAPH != 0] |= SENTENCE | LINE
    breaks[breaks & LINE != 0] &= 0xFF ^ GLUED
    if not has_sentences.all():
        breaks[_scanned_sentences(firsts, afters, breaks, stream) & ~has_sentences[homes]] |= (
            SENTENCE
        )

    is_word = stream[np.minimum(firsts, len(stream) - 1)] & NUMBER_MASK != 0
    breaks[(firsts >= afters) | ~is_word] |= WORDLESS
    openers = np.flatnonzero(breaks & SENTENCE)
    sizes = np.diff(openers, append=len(breaks))
    starts, ends = firsts[openers], afters[openers + sizes - 1]
    has_words = np.minimum.reduceat(breaks & WORDLESS, openers) == 0
    own = has_sentences.repeat(np.diff(documents)) & (stream & NEW_PARAGRAPH == 0)
    stream[own] &= ~NEW_SENTENCE
    stream[starts[has_words]] |= NEW_SENTENCE
    # A sentence of nothing but punctuation stands at the word before it.
    starts = np.where(has_words, starts, np.maximum(ends - 1, low[openers]))
    starts, ends = starts.repeat(sizes), np.where(has_words, ends, starts + 1).repeat(sizes)
    return np.column_stack([np.clip(firsts, starts, ends - 1), np.clip(afters, starts + 1, ends)])


def _scanned_sentences(firsts: I64s, afters: I64s, breaks: Bytes, stream: I32s) -> Flags:
    """The tokens at which the scanner's sentences start, or the quotation marks glued to them."""
    is_marked = stream & (NEW_SENTENCE | NEW_PARAGRAPH) == NEW_SENTENCE
    found = np.unique(np.searchsorted(afters, np.flatnonzero(is_marked), "right"))
    found = found[found < len(breaks)]
    before = found - 1
    opens = (breaks[found] & GLUED > breaks[before] & GLUED) & (firsts[before] >= afters[before])
    starting = np.zeros(len(breaks), np.bool_)
    starting[found - (opens & (found > 0))] = True
    return starting
