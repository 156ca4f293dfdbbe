"""Some or all of the tokens of an index, numbered in the order of their UTF-8 bytes."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.kernels.strings import Strings
from nwdindex.segment import dictionary, layout
from nwdindex.segment.reader import Segment

Spell = Callable[[list[str]], list[str]]
"""From tokens to terms that count as those tokens when they are typed."""
Members = tuple[I64s, I64s, I64s]
"""The tokens that one segment has: their entries, their ordinals there, and their numbers."""


class Words:
    def __init__(self, terms: Strings, members: Sequence[Members], spell: Spell) -> None:
        self.terms = terms
        self.members = members
        self._spell = spell
        self.occurrences = self.summed(entries[:, layout.OCCURRENCES] for entries, _, _ in members)
        self.occurrences.flags.writeable = False

    @classmethod
    def at(cls, segments: Sequence[Segment], ordinals: Sequence[I64s], spell: Spell) -> "Words":
        """The tokens at some places of each segment's dictionary."""
        read = map(dictionary.read_terms, segments, ordinals)
        terms = Strings.concatenate([terms for terms, _ in read])
        order, runs = terms.sort()
        return cls.named(segments, terms.take(order[runs[:-1]]), spell)

    @classmethod
    def named(cls, segments: Sequence[Segment], terms: Strings, spell: Spell) -> "Words":
        """Tokens that are distinct and in order."""
        members = []
        for segment in segments:
            entries, ordinals = dictionary.locate(segment, terms)
            numbers = np.flatnonzero(ordinals >= 0)
            members.append((entries[numbers], ordinals[numbers], numbers))
        return cls(terms, members, spell)

    def __len__(self) -> int:
        return len(self.terms)

    def __getitem__(self, number: int) -> str:
        return self.take([number])[0]

    def take(self, numbers: Iterable[int]) -> list[str]:
        """Tokens as they are shown, and can be asked for: a stem as its commonest word."""
        return self._spell(self.tokens(numbers))

    def tokens(self, numbers: Iterable[int]) -> list[str]:
        """Tokens as the dictionary has them."""
        chosen = numbers if isinstance(numbers, np.ndarray) else np.fromiter(numbers, np.int64)
        return self.terms.take(chosen).decode()

    def numbers_of(self, tokens: Iterable[str]) -> list[int]:
        """Of those tokens that are among these."""
        places = ((self.terms.bisect(token), token) for token in map(str.encode, tokens))
        return [at for at, token in places if at < len(self) and self.terms[at] == token]

    def summed(self, by_segment: Iterable[I64s]) -> I64s:
        """For each token, the sum of a value that each segment gives for its `members`."""
        total = np.zeros(len(self), np.int64)
        for values, (_, _, numbers) in zip(by_segment, self.members, strict=True):
            total[numbers] += values
        return total

    def numbering(self, segment: int, size: int) -> I32s:
        """The number of each of a segment's `size` ordinals, or -1; the gap's -1 comes last."""
        _, ordinals, numbers = self.members[segment]
        table = np.full(size + 1, -1, np.int32)
        table[ordinals] = numbers
        return table
