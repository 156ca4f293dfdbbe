"""Words to their lemmas, without context: by simplemma's dictionaries, or else by Snowball."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from nwdindex.text.languages import BY_RULE, DICTIONARIES
from nwdindex.text.normalizer import Normalizer, stemmed, stemmer_version

_WORTH_UNPACKING = 1 << 15
"""For fewer words a dictionary is searched as it is packed, which is slower but starts sooner."""
_LONGEST_WORD = 100
_MOST_STEPS = 8


@dataclass(frozen=True)
class Lemmatizer:
    language: str
    """As `languages.language_named` gives it."""
    normalizer: Normalizer

    @property
    def name(self) -> str:
        """The library and its version, on which the lemmas depend."""
        return _versioned(self.language in DICTIONARIES)

    def of(self, tokens: list[str]) -> list[str]:
        """A key for each of an index's tokens. Inflections of one word have the same key."""
        if self.language not in DICTIONARIES:
            return stemmed(tokens, self.language.removesuffix(BY_RULE))
        look_up = _dictionary(DICTIONARIES[self.language], len(tokens) < _WORTH_UNPACKING)
        lemmas = [_last_lemma(token, look_up) for token in tokens]
        return self.normalizer.fold("\n".join(lemmas)).split("\n")[: len(tokens)]


@functools.cache
def _versioned(has_dictionary: bool) -> str:
    from importlib.metadata import version

    return (
        f"simplemma {version('simplemma')}" if has_dictionary else f"Snowball {stemmer_version()}"
    )


@functools.cache
def _dictionary(code: str, packed: bool) -> Callable[[str], str | None]:
    from simplemma.strategies import DefaultStrategy

    return functools.partial(DefaultStrategy(low_memory=packed).get_lemma, lang=code)


def _last_lemma(word: str, look_up: Callable[[str], str | None]) -> str:
    """A lemma may have one of its own (buildings, building, build), and all belong together."""
    chain = [word]
    while len(word) <= _LONGEST_WORD and len(chain) <= _MOST_STEPS:
        word = look_up(word) or word
        if word in chain:
            return min(chain[chain.index(word) :])
        chain.append(word)
    return word
