"""Tokens as found to tokens as counted."""

import functools
import itertools
import re
import threading
import unicodedata
from dataclasses import dataclass
from typing import Any

import Stemmer

from nwdindex.errors import UsageError
from nwdindex.text import characters
from nwdindex.text.rules import RULES, RULES_VERSION

# Only the accents of Latin, Greek and Cyrillic: in other scripts a mark is part of the spelling.
_ACCENTS = re.compile("[\u0300-\u036f\u1ab0-\u1ace\u1dc0-\u1dff]")
_MANY_MARKS = re.compile(r"[\W\uff9e\uff9f](?<!\n)(?:[^\w\n]|[\uff9e\uff9f]){63,}+")
"""Inside a token, what `\\w` does not match is a mark. Two half-width letters unfold into marks."""
_stemmers = threading.local()


@functools.cache
def ignored_characters() -> re.Pattern[str]:
    ranges = characters.ranges_of(characters.IGNORED)
    return re.compile("[" + "".join(f"{chr(first)}-{chr(last)}" for first, last in ranges) + "]")


@functools.cache
def _stress_marks(vowels: str) -> re.Pattern[str]:
    return re.compile(f"[\u0300\u0301](?<=[{vowels}].)[\u0300\u0301]*+(?![\u0300-\u036f])")


def _in_canonical_order(marks: re.Match[str]) -> str:
    """`unicodedata` would reach the same order by an insertion sort, in quadratic time."""
    unfolded = "".join([unicodedata.normalize("NFKD", mark) for mark in marks[0]])
    runs = itertools.groupby(unfolded, lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


@dataclass(frozen=True)
class Normalizer:
    """The token options of an index."""

    keep_case: bool = False
    fold_accents: bool = False
    stem: str | None = None
    rules: int = RULES_VERSION

    def __post_init__(self) -> None:
        if self.rules not in RULES:
            raise UsageError(f"this release has token rules 1 to {RULES_VERSION}, not {self.rules}")

    @property
    def only_folds_case(self) -> bool:
        """Whether `str.lower` is all that happens to an ASCII token."""
        return not self.keep_case and self.stem is None

    def normalize(self, lines: str) -> str:
        """Normalise tokens, one to a line. Many at once is much cheaper than each in turn."""
        if self.stem is None:
            return self.fold(lines)
        # A stemmer knows its endings by their accents, so those go last.
        words = self._fold_forms(lines).split("\n")
        return self._fold_accents("\n".join(stemmed(words, self.stem)))

    def fold(self, lines: str) -> str:
        """Everything but stemming, which would spoil a prefix."""
        return self._fold_accents(self._fold_forms(lines))

    def _fold_forms(self, text: str) -> str:
        if text.isascii():
            return text if self.keep_case else text.lower()
        for typed, meant in RULES[self.rules].respelt.items():
            text = text.replace(typed, meant)
        text = unicodedata.normalize("NFKC", _MANY_MARKS.sub(_in_canonical_order, text))
        if not self.keep_case:
            text = unicodedata.normalize("NFKC", text.replace("İ", "i").casefold())
        if ignored_characters().search(text):
            # A presentation form can unfold into a letter and a point, or into points alone.
            lines = text.split("\n")
            text = "\n".join(ignored_characters().sub("", line) or line for line in lines)
        if vowels := RULES[self.rules].stressed:
            text = _stress_marks(vowels).sub("", text)
        return text

    def _fold_accents(self, text: str) -> str:
        if not self.fold_accents or text.isascii():
            return text
        bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
        return unicodedata.normalize("NFC", bare).translate(RULES[self.rules].folded)


def stemmed(words: list[str], language: str) -> list[str]:
    stems = _stemmer(language).stemWords(words)
    return [stem or word for stem, word in zip(stems, words, strict=True)]


def stemmer_version() -> str:
    """The Snowball release in use. Its rules change between releases, so an index records it."""
    from importlib.metadata import version

    return ".".join(version("PyStemmer").split(".")[:2])


def stemming_language(name: str) -> str:
    languages = Stemmer.algorithms()
    if name.lower() not in languages:
        raise UsageError(f"there is no stemmer for {name!r}: choose from {', '.join(languages)}")
    return name.lower()


def _stemmer(language: str) -> Any:
    """A stemmer keeps state, so each thread has its own."""
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(language, 0))
    return getattr(_stemmers, language)
