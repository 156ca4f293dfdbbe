"""Every token of an index: a bounded range at a time, or all at once if that is the answer."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from nwdindex import machine
from nwdindex.kernels.strings import Strings
from nwdindex.search.words import BYTES_AN_ENTRY, Held, Spell, Words
from nwdindex.segment import dictionary, layout
from nwdindex.segment.reader import Segment
from nwdindex.segment.union import TermRange

_ENTRIES_AT_ONCE = 1 << 19


def ranges_of(segments: Sequence[Segment]) -> list[TermRange]:
    """They cover every term. One segment's words are a fair sample of where the others' lie."""
    largest = max(segments, key=lambda segment: segment.terms)
    count = sum(segment.terms for segment in segments) // _ENTRIES_AT_ONCE + 1
    blocks = {n * largest.block_count // count for n in range(count)} - {0}
    lows = [b"", *map(largest.first_term, sorted(blocks))]
    return list(itertools.zip_longest(lows, lows[1:]))


def read_span(segment: Segment, span: TermRange) -> tuple[Strings, Held]:
    """A segment's terms in a range. They are numbered from 0."""
    terms, entries = dictionary.read_range(segment, *span)
    numbers = np.arange(len(terms))
    first = dictionary.locate(segment, terms.take(slice(1)))[1]
    return terms, Held(entries, numbers + first.sum(), numbers)


def words_between(segments: Sequence[Segment], span: TermRange, spell: Spell) -> Words:
    read = [read_span(segment, span) for segment in segments]
    terms, numbers = read[0][0], read[0][1].numbers
    if len(segments) > 1:
        terms, places = Strings.concatenate([terms for terms, _ in read]).distinct()
        numbers = places.astype(np.int64)
    shares = np.split(numbers, np.cumsum([len(own) for own, _ in read])[:-1])
    held = (own._replace(numbers=share) for (_, own), share in zip(read, shares, strict=True))
    return Words(terms, segments, spell, dict(zip(segments, held, strict=True)))


def in_ranges(segments: Sequence[Segment], spell: Spell) -> Iterator[Words]:
    return machine.stream_on_threads(
        lambda span: words_between(segments, span, spell), ranges_of(segments), machine.cores()
    )


def whole(segments: Sequence[Segment], spell: Spell) -> Words:
    size = BYTES_AN_ENTRY * sum(segment.terms for segment in segments)
    machine.require_memory(size, "the vocabulary of this index", "ask for its commoner words")
    if len(segments) == 1:
        return words_between(segments, (b"", None), spell)
    parts = list(in_ranges(segments, spell))
    firsts, held = list(itertools.accumulate(map(len, parts), initial=0)), {}
    for segment in segments:
        own = [part.held_by(segment) for part in parts]
        entries = np.concatenate([one.entries for one in own]).reshape(-1, layout.ENTRY_FIELDS)
        numbers = np.concatenate([one.numbers + at for one, at in zip(own, firsts, strict=False)])
        held[segment] = Held(entries, np.arange(len(numbers)), numbers)
    return Words(Strings.concatenate([part.terms for part in parts]), segments, spell, held)
