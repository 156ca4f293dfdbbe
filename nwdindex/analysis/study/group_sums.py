"""What groups of documents hold, added up a segment at a time."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from nwdindex.analysis.scope import Ints, Operand, Scope
from nwdindex.analysis.study.dispersion import Dispersion
from nwdindex.distance.nwd import Floats
from nwdindex.fields import field
from nwdindex.fields.groups import Grouper, Groups
from nwdindex.kernels.arrays import I32s
from nwdindex.search.hits import counts_in


class _Holders(NamedTuple):
    """For each membership of a document that has a term: its group, its hits and its tokens."""

    homes: I32s
    hits: I32s
    tokens: I32s


class GroupSums:
    def __init__(self, scope: Scope, grouper: Grouper, with_squares: bool) -> None:
        self._scope, self._spans, self._size = scope, scope.searcher.spans, len(grouper.empty)

        def read(number: int) -> tuple[Groups, I32s]:
            return grouper.within(self._spans[number]), scope.searcher.stream.tokens_in(number)

        self._read = cache(read) if self._spans[-1].stop <= field.MOST_KEPT_DOCUMENTS else read
        self.documents, self.tokens = np.zeros((2, self._size), np.int64)
        self.squares = np.zeros(self._size)
        """The sums of the documents' squared lengths, if they were asked for."""
        for groups, lengths in map(self._read, range(len(self._spans))):
            self.documents += np.bincount(groups.homes, minlength=self._size)
            self.tokens += groups.sums(lengths)
            if with_squares:
                self.squares += groups.sums(lengths, squared=True)
        self.documents += 0 if grouper.empty.scales else scope.searcher.unlisted

    def counts(self, operand: Operand, is_tag: bool) -> Iterator[Ints]:
        """Two rows for each segment: the documents that have a term, and how often."""
        searcher = self._scope.searcher
        if not is_tag:
            yield from searcher.by_segment(counts_in, *searcher._placed(operand, self._scope.unit))
            return
        tagged = searcher.documents(operand)
        for span in self._spans:
            own = tagged & type(tagged)(range(span.start, span.stop))
            yield np.array([own.to_array(), np.ones(len(own), np.int64)], np.int64)

    def _holders(self, operand: Operand, is_tag: bool) -> Iterator[_Holders]:
        for number, (documents, counts) in enumerate(self.counts(operand, is_tag)):
            if len(documents):
                (groups, lengths), own = self._read(number), documents - self._spans[number].start
                places, homes = groups.of(own)
                yield _Holders(homes, counts[places].astype(np.int32), lengths[own[places]])

    def of(self, operand: Operand, is_tag: bool) -> tuple[Floats, Dispersion]:
        """The sums over a term's documents of 1, hits, hits squared and hits times tokens.

        Its dispersion over documents rests on those sums, and so takes a second pass.
        """
        sums, kept, seen = np.zeros((4, self._size)), list[_Holders](), 0
        for own in self._holders(operand, is_tag):
            hits = own.hits.astype(np.float64)
            for total, weights in zip(sums, (None, hits, hits**2, hits * own.tokens), strict=True):
                total += np.bincount(own.homes, weights, self._size)
            seen += len(hits)
            kept = [*kept, own] if seen <= field.MOST_KEPT_DOCUMENTS else []
        f, totals = sums[1], (self.documents if is_tag else self.tokens).astype(np.float64)
        # DP is the excess in those documents that have more than their share.
        excess = np.zeros((2, self._size))
        for homes, counts, tokens in kept or (self._holders(operand, is_tag) if seen else ()):
            sizes = np.ones_like(tokens) if is_tag else tokens
            is_over = counts * totals[homes] > sizes * f[homes]
            excess += [np.bincount(homes, one * is_over, self._size) for one in (counts, sizes)]
        with np.errstate(invalid="ignore"):
            return sums, Dispersion(sums[0].astype(np.int64), excess[0] / f - excess[1] / totals)
