"""The token rules for queries, in plain Python so that a one-off count needs no numba.

`scanner` holds the same rules for documents, and each is the other's test.
"""

import bisect
import functools
import itertools
import re
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from nwdindex.errors import QueryError
from nwdindex.text import characters
from nwdindex.text.normalizer import Normalizer, ignored_characters
from nwdindex.text.rules import (
    RULES,
    RULES_VERSION,
    SOFT_HYPHEN_JOINS_LINES,
    SUFFIX_BEFORE_UNSPACED,
)

GAP = "\ufffc"
MAX_TOKEN_BYTES = 256 << 10

_STAND_INS = {
    characters.LOWER: "a",
    characters.UPPER: "a",
    characters.LETTER: "a",
    characters.DIGIT: "0",
    characters.NUMERAL: "Ⅰ",
    characters.UNSPACED: "中",
    characters.MARK: "´",
    characters.SPACE: " ",
    characters.ZERO_WIDTH_SPACE: "\u200b",
    characters.OBJECT: GAP,
    characters.APOSTROPHE: "'",
    characters.SUPERSCRIPT: "²",
    characters.SUBSCRIPT: "₂",
    characters.MIDDLE_DOT: "·",
    characters.GERSHAYIM: "״",
    characters.WIDE_POINT: "．",
}
_TOKEN = r"""中´*
    | [a-zA-Zא0-9Ⅰ] (?:
        [a-zA-Zא0-9Ⅰ´]+
        | (?<=[0-9]) [.,．] (?=[0-9])
        | (?<=[a-zA-Zא´]) (?:²+|₂+)
        | (?<=[lL]) · (?=[lL])
        | (?<=א) (?: ״(?=א) | "(?=א (?![a-zA-Zא0-9Ⅰ´])) )
      )*+
      (?: (?<=[nN]) '[tT] (?![a-zA-Zא0-9Ⅰ´]) )?
      (?: (?<=[a-zA-Zא´]) (?:\+\+|\#) (?![a-zA-Zא0-9Ⅰ中]) )?"""
_SUFFIX_BEFORE_UNSPACED = r"[a-zA-Zא] (?:\+\+|\#) (?=中) | "
_SOFT_HYPHEN_AND_LINE_BREAK = r"\xad[ \t]*(?>\r\n|\r|\n)[ \t]*(?=[^\x00- ])|"
_BLANK_LINE = re.compile(r"(?>\r\n|\r|\n)[ \t\v\f]*[\r\n]")
_ASCII_LETTERS = frozenset(string.ascii_letters)
_INVISIBLE = " \t\v\f\r\n\u200b"


class _Shapes(dict[int, str]):
    """Leaves ASCII alone and maps the rest to one stand-in per class, for `_TOKEN` to match."""

    def __missing__(self, code: int) -> str:
        shape = chr(code) if code < 128 else _STAND_INS.get(characters.class_of(code), "-")
        return self.setdefault(code, shape)


class _Patterns(NamedTuple):
    shapes: _Shapes
    token: re.Pattern[str]


@functools.cache
def _patterns(version: int) -> _Patterns:
    rules, shapes = RULES[version], _Shapes()
    for kind, members in rules.classes.items():
        shapes |= {ord(member): _STAND_INS[kind] for member in members if not member.isascii()}
    if characters.GERSHAYIM in rules.classes:
        shapes |= dict.fromkeys(range(ord("א"), ord("ת") + 1), "א")
    first = _SUFFIX_BEFORE_UNSPACED if rules.features & SUFFIX_BEFORE_UNSPACED else ""
    return _Patterns(shapes, re.compile(first + _TOKEN, re.VERBOSE))


@functools.cache
def _ignored(version: int) -> re.Pattern[str]:
    joins = RULES[version].features & SOFT_HYPHEN_JOINS_LINES
    return re.compile((_SOFT_HYPHEN_AND_LINE_BREAK if joins else "") + ignored_characters().pattern)


def _spans(text: str, rules: int) -> Iterator[tuple[int, int]]:
    """The span of each position of a text without ignored characters. A gap's is empty."""
    shapes, token = _patterns(rules)
    shape = text if text.isascii() else text.translate(shapes)
    previous = None
    for match in token.finditer(shape):
        if previous is not None:
            between = shape[previous.end() : match.start()]
            unspaced = "中" in (previous[0][0], match[0][0])
            parted = GAP in between or (unspaced and between.strip(_INVISIBLE))
            if parted and not _BLANK_LINE.search(between):
                yield previous.end(), previous.end()
        yield match.span()
        previous = match


def position_spans(text: str, rules: int) -> list[tuple[int, int]]:
    """The characters of `text` that each of its positions stands for."""
    ignored = list(_ignored(rules).finditer(text))
    dropped = [0, *itertools.accumulate(len(match[0]) for match in ignored)]
    places = [match.start() - before for match, before in zip(ignored, dropped, strict=False)]

    def in_text(place: int) -> int:
        return place + dropped[bisect.bisect_right(places, place)]

    spans = _spans(_ignored(rules).sub("", text), rules)
    return [(in_text(start), in_text(end)) for start, end in spans]


def find_tokens(term: str, rules: int) -> list[str]:
    """The tokens and gaps of a term, before normalisation."""
    if term.isascii():
        found = _patterns(rules).token.findall(term)
    else:
        text = _ignored(rules).sub("", term)
        found = [text[start:end] or GAP for start, end in _spans(text, rules)]
    if not found:
        raise QueryError(f"the term {term!r} has no letter or digit to count")
    if len(term) > MAX_TOKEN_BYTES and max(map(len, found)) > MAX_TOKEN_BYTES:
        raise QueryError(f"a token may have at most {MAX_TOKEN_BYTES:,} bytes")
    return found


def analyze(term: str, normalizer: Normalizer) -> list[str]:
    """The tokens and gaps of a term, as counted."""
    if term.replace(" ", "").isalnum() and term.isascii() and normalizer.only_folds_case:
        return term.lower().split()
    return normalizer.normalize("\n".join(find_tokens(term, normalizer.rules))).split("\n")


def prefix_token(prefix: str, rules: int) -> str:
    """The one token of a prefix, before normalisation."""
    token, *more = find_tokens(prefix, rules)
    if more:
        raise QueryError(f"a prefix is the start of one token, and {prefix!r} has {len(more) + 1}")
    return token


def has_token(text: str) -> bool:
    rules = RULES_VERSION
    return text[:1] in _ASCII_LETTERS or any(_spans(_ignored(rules).sub("", text), rules))


def check_without_index(check: Callable[[str, int], object], text: str) -> None:
    """Raise what `check` does under the newest rules, unless older ones take the text."""
    for rules in RULES:
        try:
            check(text, rules)
            return
        except QueryError:
            if rules == RULES_VERSION:
                raise
