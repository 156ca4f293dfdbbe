"""Patterns in a program: each is matched first, and the evaluator is handed its spans."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from nwdindex.kernels.arrays import I32s, I64s, offsets_of
from nwdindex.patterns.matcher import Matcher
from nwdindex.query.cql import WORD, parse_pattern
from nwdindex.search.grid import Grid
from nwdindex.search.program import GIVEN_SPANS, PATTERN
from nwdindex.segment.layer_stream import LayerStream, among_words
from nwdindex.segment.layers import Layer
from nwdindex.segment.reader import Segment
from nwdindex.text.normalizer import Normalizer

_ATOM = re.compile(rb"%b([^\t\n]+)(?:\t([^\n]+))?\n" % PATTERN.encode())
_PATTERNS_KEPT = 4
_NO_SPANS = np.empty((0, 2), np.int32)

Spell = Callable[[I64s], list[str]]


class Found:
    """The matches of a pattern in a segment, or in one of its layers."""

    def __init__(self, matcher: Matcher, segment: Segment, text: str) -> None:
        pattern = parse_pattern(text)
        self._matcher, self._segment = matcher, segment
        self._tokens, self._words = matcher.in_tokens(pattern), matcher.in_words(pattern)
        self._by_word: dict[str, I32s] | None = None
        self._turn = threading.Lock()

    def __len__(self) -> int:
        return len(self._tokens) + len(self._words)

    @cached_property
    def _placed(self) -> I32s:
        """The matches in the tagged documents, in the segment's own positions."""
        tokens = self._matcher.tokens
        if isinstance(self._segment, Layer) or not tokens:
            return self._tokens
        return among_words(tokens, self._tokens)

    @cached_property
    def spans(self) -> I32s:
        return _in_order([self._placed, self._words])

    def values(self) -> Iterator[tuple[I32s, I32s, Callable[[I32s], I32s], Spell]]:
        """For each kind of document: `spans`, their tokens, the codes of such, and their text."""
        segment, tokens = self._segment, self._matcher.tokens
        if tokens and len(self._tokens):
            layer = segment if isinstance(segment, Layer) else tokens.layer(WORD)
            stream = LayerStream(layer)
            yield self._placed, self._tokens, stream.terms, stream.spell
        if len(self._words):
            spellings = self._matcher.spellings
            yield self._words, self._words, spellings.codes, spellings.spell

    def by_word(self, folding: Normalizer | None) -> dict[str, I32s]:
        """The `spans` of a bracket by their values. Only a layer keeps those as they are."""
        with self._turn:
            if self._by_word is None:
                parts: dict[str, list[I32s]] = {}
                for spans, tokens, codes_of, spell in self.values():
                    codes = codes_of(tokens.ravel())
                    used, counts = np.unique(codes, return_counts=True)
                    words, bounds = spell(used.astype(np.int64)), offsets_of(counts).tolist()
                    if folding:
                        words = folding.fold("\n".join(words)).split("\n")
                    spans = spans[np.argsort(codes, kind="stable")]
                    for word, start, end in zip(words, bounds, bounds[1:], strict=False):
                        parts.setdefault(word, []).append(spans[start:end])
                self._by_word = {word: _in_order(own) for word, own in parts.items() if word}
        return self._by_word


def _in_order(parts: list[I32s]) -> I32s:
    parts = [part for part in parts if len(part)]
    if len(parts) < 2:
        return parts[0] if parts else _NO_SPANS
    spans = np.concatenate(parts)
    return spans[np.lexsort(spans.T[::-1])]


class Patterns:
    """Matches patterns in one segment, and keeps the last few: a distance asks for each twice."""

    def __init__(self, segment: Segment, normalizer: Normalizer) -> None:
        self._segment = segment
        self._folding = None if isinstance(segment, Layer) else normalizer
        self._matcher = Matcher(segment.whole if isinstance(segment, Layer) else segment)
        self._recent: dict[str, Found] = {}

    def found(self, text: str) -> Found:
        if (found := self._recent.get(text)) is None:
            found = Found(self._matcher, self._segment, text)
        others = [item for item in self._recent.items() if item[0] != text][1 - _PATTERNS_KEPT :]
        self._recent = dict([*others, (text, found)])  # replaced whole: other threads read it
        return found

    def layer(self, name: str) -> Layer:
        return self._matcher.values(name).layer

    def by_word(self, text: str) -> dict[str, I32s]:
        return self.found(text).by_word(self._folding)


def resolved(grid: Grid, program: bytes) -> tuple[bytes, list[object]]:
    """A program with spans in place of its patterns, and what has to be kept while it runs."""
    patterns, kept = grid.patterns(), list[object]()

    def with_spans(atom: re.Match[bytes]) -> bytes:
        text = json.loads(atom[1])
        if atom[2]:
            spans = patterns.by_word(text).get(atom[2].decode(), _NO_SPANS)
        else:
            spans = patterns.found(text).spans
        kept.append(spans)
        return GIVEN_SPANS % (spans.ctypes.data, len(spans))

    return _ATOM.sub(with_spans, program), kept
