"""`*` and `?` in the names of concepts: any part of one word, and any one character."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from fnmatch import translate

from nwdindex.segment.reader import Segment
from nwdindex.text import characters
from nwdindex.text.analyzer import find_tokens, has_token
from nwdindex.text.normalizer import Normalizer

WILDCARD = re.compile(r"(?<!\\)[*?]")
_AS_LETTERS = {"*": "ʘ", "?": "ǂ"}
"""Letters without case or accent, which carry wildcards through the rules for tokens."""
_FROM_LETTERS = str.maketrans({letter: sign for sign, letter in _AS_LETTERS.items()})


def wild_tokens(name: str, normalizer: Normalizer) -> list[str] | None:
    """The tokens of a name that has a wildcard. Those that hold one are not stemmed."""
    if ("*" not in name and "?" not in name) or not has_token(name):
        return None
    marked = WILDCARD.sub(_marked, name)
    if not any(letter in marked for letter in _AS_LETTERS.values()):
        return None
    tokens = (token.translate(_FROM_LETTERS) for token in find_tokens(marked, normalizer.rules))
    return [(normalizer.fold if WILDCARD.search(t) else normalizer.normalize)(t) for t in tokens]


def _marked(sign: re.Match[str]) -> str:
    name, before, after = sign.string, sign.string[: sign.start()], sign.string[sign.end() :]
    if sign[0] == "?":
        is_title = " " in name and not (name.islower() or name.isupper())
        return "?" if is_title and not after.lstrip("?*")[:1].isalnum() else _AS_LETTERS["?"]
    # No token goes on after n't, or in a script that has a token for each character.
    beside = map(characters.class_of, map(ord, before[-1:] + after[:1]))
    is_idle = before.lower().endswith(("n't", "n’t")) or characters.UNSPACED in beside
    return "" if is_idle else _AS_LETTERS["*"]


def fitting(words: list[str], patterns: Iterable[str]) -> Iterator[list[int]]:
    """For each token with wildcards, the places of the words that fit it."""
    order = sorted(range(len(words)), key=words.__getitem__)
    for pattern in patterns:
        head = WILDCARD.split(pattern)[0]
        first, end = (bisect_left(order, w, key=words.__getitem__) for w in _bounds(head))
        if pattern == head + "*" or first == end:
            yield order[first:end]
        else:
            fits = re.compile(translate(pattern)).match
            yield [place for place in order[first:end] if fits(words[place])]


def _bounds(head: str) -> tuple[str, str]:
    return head, head + "\U0010ffff"


def words_fitting(segments: Iterable[Segment], pattern: str) -> list[str]:
    from nwdindex.segment import dictionary

    low, high = map(str.encode, _bounds(WILDCARD.split(pattern)[0]))
    found: set[str] = set()
    for segment in segments:
        slabs = [dictionary.read_range(segment, low, high)] if low else dictionary.read_all(segment)
        for words in (terms.decode() for terms, _ in slabs):
            found.update(words[place] for place in next(fitting(words, [pattern])))
    return sorted(found)
