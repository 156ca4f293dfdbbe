"""A segment's share of a set, read as a field is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nwdindex.fields.survey import surveyed
from nwdindex.fields.types import Survey
from nwdindex.kernels.arrays import Flags, I32s, I64s, offsets_of
from nwdindex.kernels.grouping import grouped
from nwdindex.kernels.strings import Strings
from nwdindex.segment import dictionary, layout, lists
from nwdindex.segment.reader import Dictionary


def member_entries(held: Dictionary, is_concepts: bool) -> Iterator[tuple[I64s, Strings, I64s]]:
    """The ordinals, ids and entries of a set's members, a bounded number at a time."""
    first = 0
    for ids, entries in dictionary.read_all(held):
        ordinals, first = np.arange(first, first + len(ids)), first + len(ids)
        if is_concepts:  # Their dictionary also has a term for each length of a name.
            kept = (ids.sizes < 3) | (ids.data[ids.starts + ids.sizes - 2] != layout.LENGTH_MARK)
            ordinals, ids, entries = ordinals[kept], ids.take(kept), entries[kept]
        yield ordinals, ids, entries


@dataclass(frozen=True, eq=False)
class MemberShelf:
    """See `fields.field.Shelf`.

    A member's code is its ordinal plus 1. Code 0 is the empty value, of documents with no member.
    """

    held: Dictionary | None
    documents: int
    is_concepts: bool

    @cached_property
    def survey(self) -> Survey:
        return surveyed(self.items(), self.values)

    def find(self, values: Sequence[bytes]) -> I64s:
        keys = Strings.of(values)
        ordinals = dictionary.locate(self.held, keys)[1] if self.held else np.full(len(keys), -1)
        return np.where(keys.sizes == 0, 0, ordinals + (ordinals >= 0))

    def items(self) -> I64s:
        if self.held and self.is_concepts:
            parts = (ordinals + 1 for ordinals, _, _ in member_entries(self.held, True))
            return np.concatenate([[0], *parts])
        return np.arange(1 + (self.held.terms if self.held else 0))

    def values(self, codes: I64s) -> Strings:
        parts = [Strings.of([b""] * (0 in codes[:1]))]
        if self.held:
            parts.append(dictionary.read_terms(self.held, codes[codes > 0] - 1)[0])
        return Strings.concatenate(parts)

    def _postings(self, codes: I64s) -> tuple[I32s, I64s]:
        """The documents of some members end to end, and how many each has."""
        if not self.held:
            return np.empty(0, np.int32), np.empty(0, np.int64)
        entries = dictionary.read_terms(self.held, codes - 1)[1]
        return lists.documents_of(self.held, entries), entries[:, layout.DOCUMENT_COUNT]

    def holders(self, codes: I64s) -> Flags:
        flags = np.full(self.documents, 0 in codes)
        if 0 in codes:
            flags[self._postings(self.items()[1:])[0]] = False
        flags[self._postings(codes[codes > 0])[0]] = True
        return flags

    def memberships(self) -> tuple[I64s, I32s]:
        members = self.items()[1:]
        documents, counts = self._postings(members)
        sizes, own = grouped(documents, members.astype(np.int32).repeat(counts), self.documents)
        codes = np.insert(own, offsets_of(sizes)[:-1][sizes == 0], 0)
        return np.arange(self.documents).repeat(np.maximum(sizes, 1)), codes
