"""Which of many strings fit a regular expression."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from nwdindex.errors import LimitError
from nwdindex.kernels import automata
from nwdindex.kernels.arrays import Bytes, I64s, U32s, offsets_of
from nwdindex.kernels.strings import Strings
from nwdindex.query.cql import Test
from nwdindex.query.regexes import ANY, Regex, members_of
from nwdindex.query.regular import ACCEPT, Automaton
from nwdindex.text.normalizer import Normalizer

FREE_STEPS = 1 << 29
STEPS_AN_ITEM = 256
"""An automaton may take so many steps for each byte or token, after the free ones."""

_CODE_POINTS = 0x110000
_WITHOUT_ACCENTS = Normalizer(keep_case=True, fold_accents=True)


def _caseless(character: str) -> str:
    folded = character.casefold()
    return folded if len(folded) == 1 else character.lower()[:1]


def _bare(character: str) -> str:
    """Empty for an accent by itself."""
    if character.isascii() or unicodedata.category(character)[0] not in "LM":
        return character
    bare = _WITHOUT_ACCENTS.fold(character)
    return bare if len(bare) <= 1 else character


def _folding(regex: Regex) -> Callable[[str], str]:
    if regex.ignores_accents:
        return (lambda sign: _caseless(_bare(sign))) if regex.ignores_case else _bare
    return _caseless if regex.ignores_case else str


class Listing:
    """Strings in some parts, each of their text and of where they start in it, and then end."""

    def __init__(self, parts: Sequence[tuple[Bytes, U32s]]) -> None:
        self._parts = parts
        self.firsts = offsets_of(np.array([len(starts) - 1 for _, starts in parts], np.int64))
        self._folded: dict[tuple[bool, bool], dict[str, list[int]]] = {}

    @cached_property
    def _alphabet(self) -> tuple[str, U32s]:
        """The characters that occur, and the place of each code point among them."""
        seen = np.zeros(_CODE_POINTS, np.bool_)
        for text, starts in self._parts:
            automata.mark_characters(text.ctypes.data, int(starts[-1]), seen)
        codes = np.flatnonzero(seen)
        places = np.zeros(codes.max(initial=0) + 1, np.uint32)
        places[codes] = np.arange(len(codes))
        return "".join(map(chr, codes.tolist())), places

    def _places_by_form(self, regex: Regex) -> dict[str, list[int]]:
        flags = regex.ignores_case, regex.ignores_accents
        if flags not in self._folded:
            forms = defaultdict(list)
            for place, form in enumerate(map(_folding(regex), self._alphabet[0])):
                forms[form].append(place)
            self._folded[flags] = dict(forms)
        return self._folded[flags]

    def _states_by_character(self, regex: Regex, automaton: Automaton) -> list[int]:
        forms, fold = self._places_by_form(regex), _folding(regex)
        anything = sum(states for leaf, states in automaton.states.items() if leaf.item == ANY)
        rows = [anything] * len(self._alphabet[0])
        for (item, _), states in automaton.states.items():
            if len(item) > 1:
                typed = "".join(map(_bare, item)) if regex.ignores_accents else item
                members = members_of(typed, regex.ignores_case)("".join(forms))
            else:
                members = [fold(item)] if item else []
            for form in members:
                for place in forms.get(form, ()):
                    rows[place] |= states
        for place in forms.get("", ()):
            rows[place] = ACCEPT  # which has it passed over
        return rows

    def take(self, numbers: I64s) -> list[str]:
        homes = np.searchsorted(self.firsts, numbers, "right") - 1
        found = []
        for home, at in zip(homes.tolist(), (numbers - self.firsts[homes]).tolist(), strict=True):
            text, starts = self._parts[home]
            found.append(text[starts[at] : starts[at + 1]].tobytes().decode().removesuffix(" "))
        return found

    def among(self, literals: Sequence[str]) -> I64s:
        """The numbers of the strings that are one of some, through all the parts."""
        lines = "".join(f"{literal}\n" for literal in literals if literal and "\n" not in literal)
        wanted = Strings.from_lines(lines.encode()).distinct()[0]
        found = [np.empty(0, np.int64)]
        for (text, starts), first in zip(self._parts, self.firsts.tolist(), strict=False):
            fits = np.empty(len(starts) - 1, np.bool_)
            strings = text.ctypes.data, starts.ctypes.data, len(fits)
            automata.listed_strings(strings, wanted.data, wanted.starts, wanted.sizes, fits)
            found.append(np.flatnonzero(fits) + first)
        return np.concatenate(found)

    def fitting(self, test: Test, automaton: Automaton) -> I64s:
        """The numbers of the strings that fit, through all the parts."""
        rows, width = self._states_by_character(test.regex, automaton), automaton.width
        # Most strings fail at once from the end that is pickier, as `.*ness` is at its last.
        ends = automaton.backward[0], automaton.forward[0]
        from_last, from_first = (sum([1 for row in rows if row & end]) for end in ends)
        backward = from_last < from_first
        links = automata.rows_of(automaton.backward if backward else automaton.forward, width)
        classes = automata.rows_of(rows, width)
        tables = links.ctypes.data, self._alphabet[1].ctypes.data, classes.ctypes.data
        budget, found = FREE_STEPS, [np.empty(0, np.int64)]
        for (text, starts), first in zip(self._parts, self.firsts.tolist(), strict=False):
            fits = np.empty(len(starts) - 1, np.bool_)
            strings = text.ctypes.data, starts.ctypes.data, len(fits)
            budget += STEPS_AN_ITEM * len(text)
            budget = automata.fitting_strings(strings, tables, width, backward, budget, fits)
            if budget < 0:
                raise LimitError(
                    f"the regular expression {test.text:.60} has too many ways to match at once: "
                    "repeat less, or less that is optional"
                )
            found.append(np.flatnonzero(fits) + first)
        return np.concatenate(found)
