"""Words to leave out of a listing. They are still counted as tokens."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from nwdindex.errors import QueryError, UsageError
from nwdindex.kernels.arrays import Flags

if TYPE_CHECKING:
    from nwdindex.search.searcher import Searcher
    from nwdindex.search.words import Words

StopWords = str | Iterable[str] | None
"""A language's name or code, such as "english" or "en", or the words themselves."""

_CONTRACTION = re.compile(r"[^\W\d]+['’][^\W\d]+")


def has_list(language: str) -> bool:
    import stopwords

    return language.lower() in (*stopwords.LANGUAGE_MAPPING, *stopwords.languages())


def stop_tokens(searcher: "Searcher", stop: StopWords) -> set[str]:
    """As the index counts them, with and without a capital, in case it tells the two apart."""
    tokens: set[str] = set()
    for word in _of_language(stop) if isinstance(stop, str) else stop or ():
        if not isinstance(word, str):
            raise UsageError(f"a stop word is a string, and {word!r:.60} is not")
        with suppress(QueryError):  # lists hold punctuation too
            for own in map(searcher.tokens, (word, word.capitalize())):
                # "we'll" is two tokens, and of "let's" only the second is sure to be a stop word.
                tokens.update(own[-1:] if len(own) == 1 or _CONTRACTION.fullmatch(word) else ())
    return tokens


def _of_language(name: str) -> list[str]:
    import stopwords

    if not has_list(name):
        raise UsageError(
            f"there is no stop list for {name!r:.60}: give the words themselves, "
            f"or one of {', '.join(sorted(stopwords.languages()))}"
        )
    return list(stopwords.get_stopwords(name.lower()))


def flagged(words: "Words", tokens: set[str]) -> Flags:
    flags = np.zeros(len(words), np.bool_)
    flags[words.numbers_of(tokens)] = True
    return flags
