"""The words of a vocabulary that share a lemma, and terms rewritten to stand for them all."""

import operator
from collections.abc import Iterable
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from nwdindex.kernels.arrays import I64s, offsets_of
from nwdindex.kernels.strings import Strings
from nwdindex.progress import waiting
from nwdindex.search import vocabulary
from nwdindex.search.cache import Arrays, grown, remembered
from nwdindex.search.program import Translator
from nwdindex.search.view import View
from nwdindex.segment.reader import Segment
from nwdindex.text.languages import NO_LANGUAGE
from nwdindex.text.lemmas import Lemmatizer


class Stems:
    """The vocabulary in groups. With no `language`, each word is a group."""

    def __init__(self, view: View, language: str | None) -> None:
        self.language = None if language == NO_LANGUAGE else language
        self._lemmatizer = Lemmatizer(self.language, view.normalizer) if self.language else None
        self.source = self._lemmatizer.name if self._lemmatizer else None
        """What tells the inflections, with its version."""
        self.settings = [self.language, self.source, Path(__file__)]
        """All that the groups depend on, for the keys of what is derived from them."""
        self._view = view

    def of(self, tokens: list[str]) -> list[str]:
        return self._lemmatizer.of(tokens) if self._lemmatizer else tokens

    def forms(self, token: str) -> list[str]:
        """The words that have this token's lemma, in order."""
        if (row := self._listed.find(token.encode())) >= 0:
            return self._members(int(self._table["groups"][row]))
        if self._is_known(token):  # which spares loading a dictionary
            return [token]
        hashes, (lemma,) = self._table["hashes"], self.of([token])
        (key,) = _hashed([lemma])
        group = int(np.searchsorted(hashes, key))
        if group < len(hashes) and hashes[group] == key:
            return self._members(group)
        return [lemma] if self._is_known(lemma) and self._listed.find(lemma.encode()) < 0 else []

    def groups_of(self, words: Strings) -> I64s:
        """For each of some distinct words, a number that only its inflections share."""
        rows, groups = self._listed.find_all(words), np.arange(len(words))
        groups[rows >= 0] = len(words) + self._table["groups"][rows[rows >= 0]]
        return groups

    def _is_known(self, token: str) -> bool:
        return any(segment.find(token.encode()) for segment in self._view._snapshot.segments)

    def _members(self, group: int) -> list[str]:
        first, end = self._table["bounds"][group : group + 2]
        return self._listed.take(self._table["members"][first:end]).decode()

    @cached_property
    def _listed(self) -> Strings:
        """The words that are not their own lemma, with their lemmas. Any other word is alone."""
        return _unpacked("listed", self._table)

    @cached_property
    def _table(self) -> Arrays:
        return remembered(self._view, "stems", self.settings, self._group)

    def _inflected(self, older: Arrays | None, segments: list[Segment]) -> Arrays:
        """The words that are not their own lemma, in order, with those lemmas and their hashes."""
        known = _unpacked("words", older) if older else Strings.of([])
        parts = [(Strings.of([]), Strings.of([]), _hashed([]))]
        if older:
            parts.append((known, _unpacked("lemmas", older), older["hashes"]))
        with waiting("Grouping inflections", sum(s.terms for s in segments)) as advance:
            for words in vocabulary.in_ranges(segments, list) if segments else ():
                new = words.terms.take(known.find_all(words.terms) < 0)
                lemmas = self.of(tokens := new.decode())
                differ = np.fromiter(map(operator.ne, tokens, lemmas), np.bool_)
                lemmas = list(compress(lemmas, differ.tolist()))
                inflected = Strings.from_lines(new.take(differ).lines())
                parts.append((inflected, Strings.of([*map(str.encode, lemmas)]), _hashed(lemmas)))
                advance(sum(len(words.held_by(segment).numbers) for segment in segments))
        found, theirs, hashes = zip(*parts, strict=True)
        order = (every := Strings.concatenate(found)).sort()[0]
        return {
            **_packed("words", every.take(order)),
            **_packed("lemmas", Strings.concatenate(theirs).take(order)),
            "hashes": np.concatenate(hashes)[order],
        }

    def _group(self) -> Arrays:
        if self._lemmatizer:
            found = grown(self._view, "lemmas", [self._lemmatizer, *self.settings], self._inflected)
        else:
            found = self._inflected(None, [])
        inflected, hashes = _unpacked("words", found), found["hashes"]
        heads, places = _unpacked("lemmas", found).distinct()
        head_hashes = np.empty(len(heads), np.uint64)
        head_hashes[places] = hashes
        joins = (self._view.words(heads).occurrences > 0) & (inflected.find_all(heads) < 0)
        listed = Strings.concatenate([inflected, heads.take(joins)])
        order = listed.sort()[0]
        listed = Strings.from_lines(listed.take(order).lines())
        hashes = np.append(hashes, head_hashes[joins])[order]
        distinct, groups, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
        return {
            **_packed("listed", listed),
            "hashes": distinct,
            "groups": groups,
            "members": np.argsort(groups, kind="stable"),
            "bounds": offsets_of(sizes),
        }


def _packed(name: str, own: Strings) -> Arrays:
    return {name: own.data, f"{name} starts": own.starts, f"{name} sizes": own.sizes}


def _unpacked(name: str, arrays: Arrays) -> Strings:
    return Strings(arrays[name], arrays[f"{name} starts"], arrays[f"{name} sizes"])


def _hashed(stems: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter((xxh3_64_intdigest(stem.encode()) for stem in stems), np.uint64)


class InflectingTranslator(Translator):
    """Takes each word of a term for any word with its lemma."""

    _is_literal = False

    def __init__(self, plain: Translator, stems: Stems) -> None:
        vars(self).update(vars(plain))
        self._plain, self._stems = plain, stems

    def uninflected(self) -> Translator:
        return self._plain

    def _leaves(self, token: str) -> str:
        return "".join(map(super()._leaves, self._stems.forms(token) or [token]))
