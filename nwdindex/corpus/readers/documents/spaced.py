"""Text whose tokens stand between spaces: `segmented` as it is, and `tagged` as word_TAG."""

import re
from collections.abc import Iterator

from nwdindex.corpus import signatures, tokens
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.annotated import (
    WORD,
    TaggedFile,
    named_columns,
)
from nwdindex.corpus.readers.documents.files import text_pieces
from nwdindex.errors import InputError, option
from nwdindex.store.breaks import LINE, PARAGRAPH

_MARKUP = re.compile(r"</?[A-Za-z][\w.:-]*+(?: [^<>\n]*+)?/?>(?![_/|])")


def read(file: Input) -> Iterator[Chunk]:
    layers, sign = _columns(file) if file.format == "tagged" else ([WORD], "")
    text = TaggedFile(file, layers, layers.index(WORD))
    for first, piece in text_pieces(file):
        for number, line in enumerate(tokens.as_rows(piece).removesuffix("\n").split("\n"), first):
            words = (_MARKUP.sub(" ", line) if sign and "<" in line else line).split()
            if sign:
                words = ["\t".join(_cells(word, sign, len(layers))) for word in words]
            if words:
                text.writer.add("\n".join([*words, ""]), number)
            text.writer.part(LINE if line.strip() else PARAGRAPH)
        yield from text.chunks()
    yield from text.chunks(at_end=True)


def _cells(token: str, sign: str, count: int) -> list[str]:
    """The word may hold the sign too, as in 1/2/CD. A token without tags is a word alone."""
    cells = token.rsplit(sign, count - 1)
    return cells if cells[0] else [token]


def _columns(file: Input) -> tuple[list[str], str]:
    head = file.stream.peek(1 << 16)
    words = _MARKUP.sub(" ", head.decode(errors="replace")).split()
    sign = max(signatures.TAG_SIGNS, key=lambda sign: sum(sign in word[1:] for word in words))
    counts = sorted(word[1:].count(sign) for word in words)
    width = counts[len(counts) // 2] + 1 if counts else 2
    if width == 1:
        raise InputError(
            f"{file.name}: most of its words have no tag, as in word_TAG, word/TAG or word|TAG. "
            f"Text that is only cut into words takes {option('format', 'segmented')}"
        )
    if not file.options.layers:
        more = ["pos"] if width == 2 else [f"column{at + 1}" for at in range(1, width)]
        return [WORD, *more], sign
    layers = named_columns(file.options)
    if counts and len(layers) > width:
        raise InputError(
            f"{file.name}: a token has {width} parts, and {option('layers')} names {len(layers)}"
        )
    return layers + [""] * (width - len(layers)), sign
