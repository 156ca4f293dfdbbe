"""The words of a vocabulary that share a lemma, and terms rewritten to stand for them all."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from nwdindex.kernels.arrays import I32s, offsets_of
from nwdindex.search.cache import Arrays, remembered
from nwdindex.search.program import Translator
from nwdindex.search.view import View
from nwdindex.text.languages import NO_LANGUAGE
from nwdindex.text.lemmas import Lemmatizer

_WORDS_AT_ONCE = 1 << 17


class Stems:
    """The vocabulary in numbered groups. With no `language`, each word is a group."""

    def __init__(self, view: View, language: str | None) -> None:
        self.language = None if language == NO_LANGUAGE else language
        self._lemmatizer = Lemmatizer(self.language, view.normalizer) if self.language else None
        self.source = self._lemmatizer.name if self._lemmatizer else None
        """What tells the inflections, with its version."""
        self.settings = [self.language, self.source, Path(__file__)]
        """All that the groups depend on, for the keys of what is derived from them."""
        self._view, self._vocabulary = view, view.vocabulary

    @property
    def group_of(self) -> I32s:
        return self._table["group_of"]

    def of(self, tokens: list[str]) -> list[str]:
        return self._lemmatizer.of(tokens) if self._lemmatizer else tokens

    def forms(self, token: str) -> dict[str, int]:
        """The words that have this token's lemma, each with its number in the vocabulary."""
        hashes, bounds = self._table["hashes"], self._table["bounds"]
        if known := self._vocabulary.numbers_of([token]):  # which spares loading a dictionary
            group = int(self.group_of[known[0]])
        else:
            (key,) = _hashed(self.of([token]))
            group = int(np.searchsorted(hashes, key))
            if group == len(hashes) or hashes[group] != key:
                return {}
        numbers = self._table["members"][bounds[group] : bounds[group + 1]]
        return dict(zip(self._vocabulary.tokens(numbers), numbers.tolist(), strict=True))

    @cached_property
    def _table(self) -> Arrays:
        return remembered(self._view, "stems", self.settings, self._group)

    def _group(self) -> Arrays:
        """Lemmas go by their hashes: the strings of a large vocabulary would take gigabytes."""
        hashes = np.empty(len(self._vocabulary), np.uint64)
        for first in range(0, len(hashes), _WORDS_AT_ONCE):
            numbers = np.arange(first, min(first + _WORDS_AT_ONCE, len(hashes)))
            hashes[numbers] = _hashed(self.of(self._vocabulary.tokens(numbers)))
        distinct, group_of, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
        return {
            "hashes": distinct,
            "group_of": group_of.astype(np.int32),
            "members": np.argsort(group_of, kind="stable").astype(np.int32),
            "bounds": offsets_of(sizes),
        }


def _hashed(stems: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter((xxh3_64_intdigest(stem.encode()) for stem in stems), np.uint64)


class InflectingTranslator(Translator):
    """Takes each word of a term for any word with its lemma."""

    def __init__(self, plain: Translator, stems: Stems) -> None:
        vars(self).update(vars(plain))
        self._plain, self._stems = plain, stems

    def uninflected(self) -> Translator:
        return self._plain

    def _leaves(self, token: str) -> str:
        return "".join(map(super()._leaves, self._stems.forms(token) or [token]))
