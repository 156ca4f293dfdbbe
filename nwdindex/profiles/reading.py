"""What profiles are made of: a bounded sample of a corpus, or the words around some terms."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nwdindex.errors import UsageError, option
from nwdindex.kernels.arrays import I32s, I64s, even_cuts, offsets_of
from nwdindex.profiles.commonest import MOST_HITS
from nwdindex.profiles.counting import REACH, Places
from nwdindex.query.expression import (
    Operand,
    Or,
    alternatives,
    as_expression,
)
from nwdindex.search.searcher import Searcher
from nwdindex.search.share import Share
from nwdindex.search.words import Words

MOST_POSITIONS = 100_000_000
"""A fit reads so many, of documents that are spread evenly over a larger corpus."""

Pattern = tuple[bool, tuple[str, ...]]
"""Whether x comes before y, and the tokens between them."""

_POSITIONS_AT_ONCE = 1 << 24
_DOCUMENTS_AT_ONCE = 1 << 19
_MOST_JOINING_DOCUMENTS = 20_000


class Sample:
    def __init__(self, searcher: Searcher) -> None:
        documents = searcher.total()
        size = REACH * documents + sum(searcher.by_segment(_positions))
        if size > MOST_POSITIONS:
            kept = _spread(documents, max(1, documents * MOST_POSITIONS // size))
            searcher = searcher.select(documents=searcher.numbers_at(kept))
        self._searcher, self._size = searcher, min(size, MOST_POSITIONS)

    def words(self) -> Words:
        """All that it holds, and perhaps some others."""
        return self._searcher.tallies.candidates(1)

    def text(self, words: Words) -> I32s:
        """As the numbers of some words, with `REACH` gaps around each document."""
        text, filled = np.full(self._size + 2 * REACH, -1, np.int32), REACH
        for block in self._searcher.blocks(words):
            parted = np.insert(block.terms, block.starts[1:].repeat(REACH), -1)
            parted = parted[: len(text) - REACH - filled]
            text[filled : filled + len(parted)] = parted
            filled += len(parted)
        return text[: filled + REACH]


def _positions(share: Share) -> int:
    lengths = np.diff(share.segment.document_starts())
    return int((lengths if share.selected is None else lengths[share.selected]).sum())


def _spread(total: int, most: int) -> I64s:
    """Up to `most` of so many places, at even steps."""
    return np.arange(min(total, most)) * total // max(1, min(total, most))


class Contexts(NamedTuple):
    """The words around the hits of some terms, and the document of each hit."""

    places: Places
    documents: I64s

    @classmethod
    def joined(cls, batches: Iterable["Contexts"]) -> "Contexts":
        parts = list(batches)
        texts, centres, _ = zip(*(part.places for part in parts), strict=True)
        firsts = offsets_of(np.array(list(map(len, texts)))).tolist()
        places = Places(
            np.concatenate(texts),
            np.concatenate([own + first for own, first in zip(centres, firsts, strict=False)]),
            offsets_of(np.concatenate([part.sizes for part in parts])),
        )
        return cls(places, np.concatenate([part.documents for part in parts]))

    @property
    def sizes(self) -> I64s:
        return np.diff(self.places.bounds)

    def repeated(self, copies: I64s) -> "Contexts":
        """With each hit so many times."""
        text, centres, bounds = self.places
        places = Places(text, centres.repeat(copies), offsets_of(copies)[bounds])
        return Contexts(places, self.documents.repeat(copies))


def contexts(
    searcher: Searcher, known: Words, terms: Sequence[Operand], reach: int = REACH
) -> Iterator[Contexts]:
    """Those of up to `MOST_HITS` hits of each term, for a run of the terms at a time.

    A longer `reach` gets fewer hits. A phrase is like one word. There is always one batch at least.
    """
    most, width = MOST_HITS * REACH // reach, 2 * reach + 1
    hits = [own[:, _spread(own.shape[1], most)] for own in _hits(searcher, terms, most)]
    sizes = np.array([own.shape[1] for own in hits], np.int64)
    for cut in even_cuts(sizes * width + 1, _POSITIONS_AT_ONCE) or [slice(0, 0)]:
        starts, ends, documents = np.hstack([np.empty((3, 0), np.int64), *hits[cut]])
        rows, words = searcher.stream.around(starts, ends, reach, reach)
        rows = np.append(known.terms.find_all(words.terms), -1).astype(np.int32)[rows]
        text = np.insert(rows, reach, -1, axis=1).ravel()
        centres = np.arange(reach, len(text), width, dtype=np.int32)
        yield Contexts(Places(text, centres, offsets_of(sizes[cut])), documents)


def _hits(searcher: Searcher, terms: Sequence[Operand], most_documents: int) -> Iterator[I64s]:
    """For each term the starts, ends and documents of its hits in up to so many documents."""
    f = searcher.frequencies(terms)
    for cut in even_cuts(f + 1, _DOCUMENTS_AT_ONCE):
        own = list(map(as_expression, terms[cut]))
        plain = [
            size <= most_documents and searcher.placed_parts(term) == list(alternatives(term))
            for term, size in zip(own, f[cut], strict=True)
        ]
        found = searcher.hits(itertools.compress(own, plain))
        bounds = np.searchsorted(found.operands, np.arange(1, sum(plain)))
        shares = iter(np.split(np.array(found[1:]), bounds, axis=1))
        for term, is_plain in zip(own, plain, strict=True):
            yield next(shares) if is_plain else _hits_within(searcher, term, [term], most_documents)


def _hits_within(
    searcher: Searcher, term: Operand, conditions: Sequence[Operand], most_documents: int
) -> I64s:
    """The hits of a term's words in up to so many of the documents that hold the conditions."""
    documents = np.array(searcher.documents(*conditions).to_array(), np.int64)
    narrowed = searcher.select(documents=documents[_spread(len(documents), most_documents)])
    located = searcher.placed_parts(term)
    if not located:
        raise UsageError(
            f"{term} has no place in the text, and so no context: it can be compared by "
            f"{option('method', 'nwd')} alone"
        )
    return np.array(narrowed.hits([Or(*located)])[1:])


def between(
    searcher: Searcher, pairs: Sequence[tuple[Operand, Operand]], most: int
) -> list[Counter[Pattern]]:
    """For each pair, how often each pattern of up to `most` words joins it."""
    runs, owners = [np.empty((2, 0), np.int64)], []
    for number, pair in enumerate(pairs):
        x, y = (_hits_within(searcher, term, pair, _MOST_JOINING_DOCUMENTS) for term in pair)
        for x_first, (first, second) in ((True, (x, y)), (False, (y, x))):
            runs.append(_runs_between(first, second, most))
            owners += [(number, x_first)] * runs[-1].shape[1]
    starts, ends = np.hstack(runs)
    numbers, met = searcher.stream.terms(starts, ends)
    words = np.array([*met.terms.decode(), None], object)[numbers].tolist()
    found: list[Counter[Pattern]] = [Counter() for _ in pairs]
    cuts = itertools.pairwise(offsets_of(ends - starts).tolist())
    for (number, x_first), (start, end) in zip(owners, cuts, strict=True):
        if None not in words[start:end]:
            found[number][x_first, tuple(words[start:end])] += 1
    return found


def _runs_between(first: I64s, second: I64s, most: int) -> I64s:
    """From the end of each hit of one term to the next hit of another, if that is near."""
    following = np.searchsorted(second[0], first[1])
    followed = following < second.shape[1]
    (_, starts, documents), (ends, _, theirs) = first[:, followed], second[:, following[followed]]
    return np.array([starts, ends])[:, (ends - starts <= most) & (documents == theirs)]
