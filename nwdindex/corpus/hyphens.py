"""Joining the words that a typesetter divided at the end of a line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from nwdindex.corpus.model import Batch, Chunk, ReadOptions

_DIVISION = re.compile(r"[-\u2010][ \t]*+(?:\r\n?+|\n)[ \t\f]*+")


def dehyphenated(text: str) -> str:
    """Without each hyphen and line break that stand between two small letters."""

    def joined(division: re.Match[str]) -> str:
        start, end = division.span()
        return (
            ""
            if text[start - 1 : start].islower() and text[end : end + 1].islower()
            else division[0]
        )

    return _DIVISION.sub(joined, text)


def as_asked(chunks: Iterable[Chunk], options: ReadOptions) -> Iterator[Chunk]:
    """`chunks`, dehyphenated if the options ask it of every format."""
    return map(_Dehyphenated, chunks) if options.dehyphenate else iter(chunks)


@dataclass(frozen=True)
class _Dehyphenated:
    chunk: Chunk

    @property
    def size(self) -> int:
        return self.chunk.size

    def parse(self) -> Batch:
        batch = self.chunk.parse()
        tables = batch.tokens or [b""] * len(batch.ids)  # a tagger has settled where words end
        for column in (batch.titles, batch.texts):
            column[:] = [
                text if table else dehyphenated(text.decode()).encode()
                for text, table in zip(column, tables, strict=True)
            ]
        return batch
