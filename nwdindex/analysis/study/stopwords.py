"""Words to leave out of a listing. They are still counted as tokens."""

import functools
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nwdindex.errors import QueryError, UsageError
from nwdindex.kernels.arrays import Flags

if TYPE_CHECKING:
    from nwdindex.search.searcher import Searcher
    from nwdindex.search.words import Words

StopWords = str | Iterable[str] | None
"""A language's name or code, such as "english" or "en", or the words themselves."""

_CONTRACTION = re.compile(r"[^\W\d]+['’][^\W\d]+")


@functools.cache
def _lists() -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name("stop_words.toml").read_text("utf-8"))


def _list_of(language: str) -> list[str] | None:
    named = (own for name, own in _lists().items() if language.lower() in (name, *own["also"]))
    return next((own["words"].split() for own in named), None)


def has_list(language: str) -> bool:
    return _list_of(language) is not None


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
    if (words := _list_of(name)) is None:
        raise UsageError(
            f"there is no stop list for {name!r:.60}: give the words themselves, "
            f"or one of {', '.join(_lists())}"
        )
    return words


def flagged(words: "Words", tokens: set[str]) -> Flags:
    flags = np.zeros(len(words), np.bool_)
    flags[words.numbers_of(tokens)] = True
    return flags
