"""Lines of `id TAB document`, in any order. Each document that they name has tags, and no text."""

import itertools
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import xxhash

from nwdindex.corpus.batches import BatchBuilder
from nwdindex.corpus.containers.decoding import utf8_text
from nwdindex.corpus.inputs import LINE_END, Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.tags import tag_lines
from nwdindex.errors import InputError, option

_CELL = rb'[^\s"](?:[^\t\r\n]*[^\s"])?'
_PLAIN = re.compile(rb"(?:%b\t%b\n)*+" % (_CELL, _CELL))
_HEADER = re.compile(
    rb'"?(?:id|tag|concept|term)\w*"?\t"?(?:doc|document|pmid|article)s?(?:[ _]?id)?"?\s*', re.I
)
_GROUPED_BYTES = 4 << 20
"""So much is grouped in memory. More is first dealt into shares by a hash of the document."""
_SHARE_BITS = 6
_HASH_BITS = 64


def read(file: Input) -> Iterator[Chunk]:
    if len(file.options.tags) != 1:
        raise InputError(f"{file.name}: postings fill one set, which {option('tags')} names")
    builder = BatchBuilder(file.name, file.options)
    pieces = (_cleaned(builder, line, data) for line, data in file.pieces(LINE_END))
    for document, ids in _grouped(pieces, 0):
        builder.add(document, None, b"", {}, {file.options.tags[0]: tag_lines(ids)})
        if builder.full:
            yield builder.take()
    yield builder.take()


def _cleaned(builder: BatchBuilder, first_line: int, data: bytes) -> bytes:
    """The postings, with nothing but a tab within each and a line feed after it."""
    utf8_text(data, builder.name, first_line)
    data = data.replace(b"\r\n", b"\n")
    if first_line > 1 and _PLAIN.fullmatch(data):
        return data
    postings = []
    for number, line in enumerate(data.splitlines(), first_line):
        cells = [_unquoted(cell.strip()) for cell in line.rstrip().split(b"\t")]
        if not any(cells) or line.startswith(b"# ") or (number == 1 and _HEADER.fullmatch(line)):
            continue
        if len(cells) == 2 and all(cells):
            postings.append(b"%b\t%b\n" % tuple(cells))
        else:
            builder.reject(f"line {number}", "expected an id, a tab and a document")
    return b"".join(postings)


def _unquoted(cell: bytes) -> bytes:
    is_quoted = re.fullmatch(rb'"(?:[^"]|"")*"', cell) if cell.startswith(b'"') else None
    return cell[1:-1].replace(b'""', b'"') if is_quoted else cell


def _cells(data: bytes) -> tuple[list[bytes], list[bytes]]:
    cells = data.replace(b"\t", b"\n").split(b"\n")
    return cells[:-1:2], cells[1::2]


def _grouped(pieces: Iterable[bytes], shift: int) -> Iterator[tuple[bytes, list[bytes]]]:
    """Each document with its ids, in an order that depends on the postings alone."""
    held, size, pieces = [], 0, iter(pieces)
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size > _GROUPED_BYTES and shift < _HASH_BITS:
            yield from _dealt(itertools.chain(held, pieces), shift)
            return
    found = defaultdict(list)
    for piece in held:
        for id, document in zip(*_cells(piece), strict=True):
            found[document].append(id)
    yield from found.items()


def _dealt(pieces: Iterable[bytes], shift: int) -> Iterator[tuple[bytes, list[bytes]]]:
    shares: list[list[tuple[int, int]]] = [[] for _ in range(1 << _SHARE_BITS)]
    with tempfile.TemporaryFile() as spool:
        for piece in pieces:
            hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, _cells(piece)[1]), np.uint64)
            homes = (hashes >> np.uint64(shift)).astype(np.uint8) % len(shares)
            lines = np.array(piece.splitlines(keepends=True), object)
            for home in np.unique(homes):
                shares[home].append((spool.tell(), spool.write(b"".join(lines[homes == home]))))

        def stored(place: tuple[int, int]) -> bytes:
            spool.seek(place[0])
            return spool.read(place[1])

        for share in shares:
            yield from _grouped(map(stored, share), shift + _SHARE_BITS)
