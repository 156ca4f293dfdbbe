"""Some or all of the tokens of an index, numbered in the order of their UTF-8 bytes."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nwdindex import machine
from nwdindex.kernels.arrays import Flags, I32s, I64s
from nwdindex.kernels.strings import Strings
from nwdindex.segment import dictionary, layout
from nwdindex.segment.reader import Segment

Spell = Callable[[list[str]], list[str]]
"""From tokens to terms that count as those tokens when they are typed."""

BYTES_AN_ENTRY = 140
_MOST_KEPT_ENTRIES = 1 << 21
_MOST_UNMERGED = 1 << 22


class Held(NamedTuple):
    """Those of some words that one segment has."""

    entries: I64s
    ordinals: I64s
    numbers: I64s


def _require_room(entries: int) -> None:
    machine.require_memory(BYTES_AN_ENTRY * entries, "listing these words", "ask for commoner ones")


class Words:
    def __init__(
        self,
        terms: Strings,
        segments: Sequence[Segment],
        spell: Spell,
        held: dict[Segment, Held] | None = None,
    ) -> None:
        """The terms are distinct and in order. They are looked up only when that is needed."""
        self.terms, self._segments, self._spell, self._held = terms, segments, spell, held or {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the tokens alone, to look up in its own segments."""
        return Words, (Strings.from_lines(self.terms.lines()), [], list)

    @classmethod
    def at(
        cls, segments: Sequence[Segment], ordinals: Sequence[I64s], spell: Spell
    ) -> tuple["Words", list[I32s]]:
        """The tokens at some ascending places of each segment's dictionary, and their numbers."""
        size = sum(map(len, ordinals))
        _require_room(size)
        if len(segments) == 1:
            terms, entries = dictionary.read_terms(segments[0], ordinals[0])
            held = {segments[0]: Held(entries, ordinals[0], np.arange(size))}
            return cls(terms, segments, spell, held), [np.arange(size, dtype=np.int32)]
        read = (
            Strings.from_lines(dictionary.read_terms(segment, own)[0].lines())
            for segment, own in zip(segments, ordinals, strict=True)
        )
        terms, numbers = Strings.concatenate(list(read)).distinct()
        cuts = np.cumsum([len(own) for own in ordinals])[:-1]
        return cls(terms, segments, spell), np.split(numbers, cuts)

    @classmethod
    def among(cls, segments: Sequence[Segment], ordinals: Iterable[I64s], spell: Spell) -> "Words":
        """The words of `at`. Repeats are dropped on the way, so memory follows the distinct."""
        if len(segments) == 1:
            return cls.at(segments, list(ordinals), spell)[0]
        parts: list[Strings] = []
        merged = waiting = 0
        for segment, own in zip(segments, ordinals, strict=True):
            if waiting > max(merged, _MOST_UNMERGED):
                parts = [Strings.from_lines(Strings.concatenate(parts).distinct()[0].lines())]
                merged, waiting = len(parts[0]), 0
            waiting += len(own)
            _require_room(merged + waiting)
            parts.append(Strings.from_lines(dictionary.read_terms(segment, own)[0].lines()))
        return cls(Strings.concatenate(parts).distinct()[0], segments, spell)

    def held_by(self, segment: Segment) -> Held:
        if segment in self._held:
            return self._held[segment]
        entries, ordinals = dictionary.locate(segment, self.terms)
        numbers = np.flatnonzero(ordinals >= 0)
        held = Held(entries[numbers], ordinals[numbers], numbers)
        if len(self) * len(self._segments) <= _MOST_KEPT_ENTRIES:
            self._held[segment] = held
        return held

    def only(self, kept: Flags) -> "Words":
        words, numbers = (
            Words(self.terms.take(kept), self._segments, self._spell),
            kept.cumsum() - 1,
        )
        for segment, held in list(self._held.items()):
            own = kept[held.numbers]
            words._held[segment] = Held(
                held.entries[own], held.ordinals[own], numbers[held.numbers[own]]
            )
        if "occurrences" in vars(self):
            words.occurrences = self.occurrences[kept]
        return words

    @cached_property
    def occurrences(self) -> I64s:
        """In the whole index."""
        total = self.summed(lambda _, held: held.entries[:, layout.OCCURRENCES])
        total.flags.writeable = False
        return total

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
        return [at for token in tokens if (at := self.terms.find(token.encode())) >= 0]

    def summed(self, values: Callable[[int, Held], I64s]) -> I64s:
        """For each token, the sum of a value that each segment, by its number, has for it."""
        total = np.zeros(len(self), np.int64)
        for number, held in enumerate(map(self.held_by, self._segments)):
            total[held.numbers] += values(number, held)
        return total

    def numbering(self, segment: Segment) -> I32s:
        """The number of each of a segment's ordinals, or -1; the gap's -1 comes last."""
        held, table = self.held_by(segment), np.full(segment.terms + 1, -1, np.int32)
        table[held.ordinals] = held.numbers
        return table
