"""Joining the words that a typesetter divided at the end of a line."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import repeat

from nwdindex.corpus.batches import Deferred
from nwdindex.corpus.model import Batch, Chunk, ReadOptions

_DIVISION = re.compile(r"[-\u2010][ \t]*+(?:\r\n?+|\n)[ \t\f]*+(?=([^\W\d_]++))")
_LAST_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]++\Z")
_PUNCTUATION = string.punctuation + "“”„‘’«»…"
_COMPOUND = re.compile(r"(?<![^\W\d_])([^\W\d_]++)-(?=([^\W\d_]++))")
_LONGEST_HALF = 40


def dehyphenated(text: str) -> str:
    """Without each hyphen and line break that stand between two small letters.

    A compound keeps them if the text has it elsewhere, at least as often with a hyphen as without.
    """
    if not _DIVISION.search(text):
        return text
    spelt = text.lower().replace("\u2010", "-").replace("\u2011", "-").split()
    compounds = Counter(_COMPOUND.findall(" ".join([word for word in spelt if "-" in word])))
    words = Counter(map(str.strip, spelt, repeat(_PUNCTUATION)))

    def joined(division: re.Match[str]) -> str:
        start = division.start()
        before = _LAST_WORD.search(text[max(start - _LONGEST_HALF, 0) : start])
        if not (before and before[0][-1].islower() and division[1][0].islower()):
            return division[0]
        halves = before[0].lower(), division[1].lower()
        return division[0] if compounds[halves] >= max(words["".join(halves)], 1) else ""

    return _DIVISION.sub(joined, text)


def as_asked(chunks: Iterable[Chunk], options: ReadOptions) -> Iterator[Chunk]:
    """`chunks`, dehyphenated if the options ask it of every format."""
    if not options.dehyphenate:
        return iter(chunks)
    return map(lambda chunk: Deferred(chunk.size, _parse, chunk), chunks)  # noqa: C417


def _parse(chunk: Chunk) -> Batch:
    batch = chunk.parse()
    tables = batch.tokens or [b""] * len(batch.ids)  # a tagger has settled where words end
    for column in (batch.titles, batch.texts):
        column[:] = [
            text if table else dehyphenated(text.decode()).encode()
            for text, table in zip(column, tables, strict=True)
        ]
    return batch
