"""What the brackets of a pattern are tested against: a layer's values, or the words' spellings.

A value goes by its code. Code 0 is that of a token without one, which counts as the empty string.
"""

import operator
from collections.abc import Iterable
from functools import cached_property, reduce
from typing import Protocol

import numpy as np

from nwdindex.kernels.arrays import Flags, I32s, I64s
from nwdindex.kernels.strings import Strings
from nwdindex.patterns.strings import Listing
from nwdindex.query.cql import Condition, Test
from nwdindex.query.regular import ACCEPT, Automaton
from nwdindex.segment import dictionary, layout, lists
from nwdindex.segment.forward import Forward
from nwdindex.segment.layers import Layer
from nwdindex.segment.reader import Segment


class Values(Protocol):
    @property
    def size(self) -> int:
        """The number of codes."""

    def fitting(self, test: Test) -> I64s:
        """The codes of the values that fit."""

    def cost(self, codes: I64s) -> float:
        """The number of `positions`, which is infinite if they cannot be listed."""

    def positions(self, codes: I64s) -> I32s:
        """At least those of the tokens that have these values, in any order."""


def _by_automaton(listing: Listing, test: Test) -> I64s:
    automaton = Automaton(test.regex.tree)
    codes = listing.fitting(test, automaton) + 1
    return np.append(0, codes) if automaton.forward[0] & ACCEPT else codes


class LayerValues:
    def __init__(self, layer: Layer) -> None:
        self.layer, self.size = layer, layer.terms + 1
        self.terms, self._entries = dictionary.read_blocks(layer, 0, layer.block_count)
        blanks = np.inf if layer.tokens < layer.positions else 0
        self._costs = np.append(blanks, self._entries[:, layout.OCCURRENCES]).astype(np.float64)

    @cached_property
    def _listing(self) -> Listing:
        starts = np.append(self.terms.starts, self.terms.sizes.sum()).astype(np.uint32)
        return Listing([(self.terms.data, starts)])

    def fitting(self, test: Test) -> I64s:
        if test.regex.literals is None:
            return _by_automaton(self._listing, test)
        found = {_code_of(self.terms, value.encode()) for value in test.regex.literals}
        return np.array(sorted(found - {-1}), np.int64)

    def cost(self, codes: I64s) -> float:
        return float(self._costs[codes].sum())

    def positions(self, codes: I64s) -> I32s:
        return lists.positions_of(self.layer, self._entries[codes[codes > 0] - 1])


def _code_of(terms: Strings, value: bytes) -> int:
    place = terms.find(value)
    return place + 1 if place >= 0 or not value else -1


class Spellings:
    """The symbols of all a segment's sheets in turn, so that one spelling may have many codes."""

    def __init__(self, segment: Segment) -> None:
        self._segment, self._forward = segment, Forward(segment)
        self._symbols = self._forward.symbol_tables()
        self._listing = Listing([(own.text, own.starts) for own in self._symbols])
        self.size = int(self._listing.firsts[-1]) + 1

    def fitting(self, test: Test) -> I64s:
        if test.regex.literals is None:
            return _by_automaton(self._listing, test)
        return self._listing.among(test.regex.literals) + 1

    def codes(self, ranges: I32s) -> I32s:
        """Of the words in some ranges, each within a document."""
        return self._forward.symbols(ranges, self._listing.firsts + 1)

    def spell(self, codes: I64s) -> list[str]:
        return self._listing.take(codes - 1)

    def _entries(self, codes: I64s) -> I64s:
        """Of the terms that are spelt so, among other ways."""
        numbers, firsts = codes[codes > 0] - 1, self._listing.firsts
        shares = np.split(numbers, np.searchsorted(numbers, firsts[1:-1]))
        parts = zip(self._symbols, shares, firsts, strict=False)
        terms = np.unique(
            np.concatenate([own.flagged[at - first] for own, at, first in parts]) >> 1
        )
        return dictionary.read_terms(self._segment, terms[terms > 0] - 1)[1]

    def cost(self, codes: I64s) -> float:
        if 2 * len(codes) > self.size:
            return np.inf
        return float(self._entries(codes)[:, layout.OCCURRENCES].sum())

    def positions(self, codes: I64s) -> I32s:
        return lists.positions_of(self._segment, self._entries(codes))


class Classes:
    """The values of a layer, in classes that fit the same of a pattern's tests."""

    def __init__(self, values: Values, tests: Iterable[Test]) -> None:
        self.values = values
        self._codes = {test: values.fitting(test) for test in tests}
        self.of = np.zeros(values.size, np.uint32)
        """The class of each code. Those of class 0 fit no test."""
        self.count = 1
        for codes in self._codes.values():
            parents, is_parted = self.of[codes], np.zeros(self.count, np.bool_)
            is_parted[parents] = True
            children = is_parted.cumsum() + (self.count - 1)
            self.of[codes], self.count = children[parents], int(children[-1]) + 1

    def fitting(self, condition: Condition) -> Flags:
        """Whether each class fits."""
        if isinstance(condition, Test):
            fits = np.zeros(self.count, np.bool_)
            fits[self.of[self._codes[condition]]] = True
            return fits
        parts = list(map(self.fitting, condition.parts))
        if condition.sign == "!":
            return ~parts[0]
        return reduce(operator.and_ if condition.sign == "&" else operator.or_, parts)

    def codes(self, condition: Condition) -> I64s:
        """Those that fit, ascending."""
        if isinstance(condition, Test):
            return self._codes[condition]
        fits = self.fitting(condition)
        if fits[0]:
            return np.flatnonzero(fits[self.of])
        tested = np.unique(np.concatenate(list(self._codes.values())))
        return tested.compress(fits[self.of[tested]])
