"""The token rules for queries, in plain Python so that a one-off count needs no numba.

`scanner` holds the same rules for documents, and each is the other's test.
"""

import bisect
import re
from collections.abc import Iterator

from nwdindex.errors import QueryError
from nwdindex.text import characters
from nwdindex.text.normalizer import Normalizer, ignored_characters

GAP = "\ufffc"
MAX_TOKEN_BYTES = 256 << 10
RULES_VERSION = 1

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
}
_TOKEN = re.compile(
    r"""中´*
    | [a-zA-Z0-9Ⅰ] (?: [a-zA-Z0-9Ⅰ´]+ | (?<=[0-9])[.,](?=[0-9]) )*+
      (?: (?<=[nN]) '[tT] (?![a-zA-Z0-9Ⅰ´]) )?
      (?: (?<=[a-zA-Z´]) (?:\+\+|\#) (?![a-zA-Z0-9Ⅰ中]) )?""",
    re.VERBOSE,
)
_BLANK_LINE = re.compile(r"(?>\r\n|\r|\n)[ \t\v\f]*[\r\n]")
_INVISIBLE = " \t\v\f\r\n\u200b"


class _Shapes(dict[int, str]):
    """Leaves ASCII alone and maps the rest to one stand-in per class, for `_TOKEN` to match."""

    def __missing__(self, code: int) -> str:
        shape = chr(code) if code < 128 else _STAND_INS.get(characters.class_of(code), "-")
        return self.setdefault(code, shape)


_SHAPES = _Shapes({ord("’"): "'"})


class Token(str):
    """A token from an index's vocabulary. It is not normalised again: stems would shrink twice."""

    __slots__ = ()


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """The span of each position of a text without ignored characters. A gap's is empty."""
    shape = text if text.isascii() else text.translate(_SHAPES)
    previous = None
    for match in _TOKEN.finditer(shape):
        if previous is not None:
            between = shape[previous.end() : match.start()]
            unspaced = "中" in (previous[0][0], match[0][0])
            parted = GAP in between or (unspaced and between.strip(_INVISIBLE))
            if parted and not _BLANK_LINE.search(between):
                yield previous.end(), previous.end()
        yield match.span()
        previous = match


def position_spans(text: str) -> list[tuple[int, int]]:
    """The characters of `text` that each of its positions stands for."""
    dropped = [match.start() - i for i, match in enumerate(ignored_characters().finditer(text))]
    return [
        (start + bisect.bisect_right(dropped, start), end + bisect.bisect_right(dropped, end))
        for start, end in _spans(ignored_characters().sub("", text))
    ]


def find_tokens(term: str) -> list[str]:
    """The tokens and gaps of a term, before normalisation."""
    if term.isascii():
        found = _TOKEN.findall(term)
    else:
        text = ignored_characters().sub("", term)
        found = [text[start:end] or GAP for start, end in _spans(text)]
    if not found:
        raise QueryError(f"the term {term!r} has no letter or digit to count")
    if len(term) > MAX_TOKEN_BYTES and max(map(len, found)) > MAX_TOKEN_BYTES:
        raise QueryError(f"a token may have at most {MAX_TOKEN_BYTES:,} bytes")
    return found


def analyze(term: str, normalizer: Normalizer) -> list[str]:
    """The tokens and gaps of a term, as counted."""
    if type(term) is Token:
        return [term]
    if term.isalnum() and term.isascii() and normalizer.only_folds_case:
        return [term.lower()]
    return normalizer.normalize("\n".join(find_tokens(term))).split("\n")


def prefix_token(prefix: str) -> str:
    """The one token of a prefix, before normalisation."""
    token, *more = find_tokens(prefix)
    if more:
        raise QueryError(f"a prefix is the start of one token, and {prefix!r} has {len(more) + 1}")
    return token
