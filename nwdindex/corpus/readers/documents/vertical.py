"""Vertical files, as CWB, Sketch Engine and taggers write them: a token a line, among tags."""

import re
from collections.abc import Iterator
from html import unescape

from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.annotated import RunningText
from nwdindex.corpus.readers.documents.files import text_pieces, with_line_feeds
from nwdindex.corpus.readers.documents.prose import PARAGRAPH
from nwdindex.errors import InputError, option

_STRUCTURE = re.compile(
    r"\n(?:<(/?)([A-Za-z_][\w.:-]*+)((?: [^\n]*)?/?)>|<[!?][^\n]*>|(-DOCSTART-)[^\n]*+"
    r"|# [^\t\n]*+|)[ \t]*+(?=\n)"
)
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]++)=(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_DOCUMENT_START = re.compile(r"^<(doc|text|document|article)[ >]", re.MULTILINE)
_WORD_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_HEAD_BYTES = 1 << 16
_PARAGRAPHS = frozenset({"p", "head", "title", "div", "u", "sp", "paragraph", "section", "lg"})
_LINES = frozenset({"s", "sentence", "l"})


def read(file: Input) -> Iterator[Chunk]:
    head = _head(file)
    found = _DOCUMENT_START.search(head)
    record = file.options.record or (found[1] if found else None)
    rows = [row for row in _STRUCTURE.sub("", head).split("\n") if row]
    separator = _separator(rows)
    column = _column(file, [row.split(separator) for row in rows])
    cell = re.compile(rf"\n(?:[^{separator}\n]*+{separator}){{{column - 1}}}([^{separator}\n]*+)")
    text, opened, met = RunningText(file), None, False
    for line, piece in text_pieces(file):
        piece, done, counted = "\n" + piece.removesuffix("\n") + "\n", 0, 1
        for mark in _STRUCTURE.finditer(piece):
            if mark.start() > done:
                text.add(_words(cell, piece, done, mark.start(), file))
            done, name = mark.end(), mark[2]
            if name is None and not mark[4]:
                text.part("\n")
            elif name == record and mark[1]:
                text.end_document()
                opened = None
            elif name == record or mark[4]:
                line += piece.count("\n", counted, done)
                counted, opened, met = done, name and line, True
                fields = {a[1]: unescape(a[a.lastindex or 0]) for a in _ATTRIBUTE.finditer(mark[0])}
                text.start_document(line, fields.get(file.options.id_field or "id"), fields)
            elif name in _LINES:
                text.part("\n")
            elif name in _PARAGRAPHS:
                text.part(PARAGRAPH)
            elif name == "g":
                text.part("")
        if len(piece) - 1 > done:
            text.add(_words(cell, piece, done, len(piece) - 1, file))
        yield from text.chunks()
    if opened:
        raise InputError(
            f"{file.name}, line {opened}: the file is truncated: <{record}> never ends"
        )
    if file.options.record and not met:
        raise InputError(f"{file.name} has no <{record}>, which {option('record')} names")
    yield from text.chunks(at_end=True)


def _head(file: Input) -> str:
    """The first whole lines, with a line feed on either side of each."""
    start = file.stream.peek(_HEAD_BYTES)
    lines = with_line_feeds(start).decode(errors="replace").split("\n")
    if len(start) >= _HEAD_BYTES:
        lines.pop()
    return "\n".join(["", *lines, ""])


def _separator(rows: list[str]) -> str:
    """A token may hold a space, so spaces part columns only if nearly every row has some."""
    if any("\t" in row for row in rows):
        return "\t"
    return " " if sum(" " in row.strip() for row in rows) >= 0.95 * len(rows) > 0 else "\t"


def _column(file: Input, rows: list[list[str]]) -> int:
    """Which column holds the words, from 1."""
    if (chosen := file.options.text_field) is None:
        is_numbered = rows and all(len(row) > 1 and _WORD_NUMBER.fullmatch(row[0]) for row in rows)
        return 2 if is_numbered else 1
    if not chosen.isdecimal() or not 0 < int(chosen) < 1000:
        raise InputError(
            f"{file.name}: the columns of a vertical file have no names, "
            f"so {option('text_field')} takes a number, from 1"
        )
    return int(chosen)


def _words(cell: re.Pattern[str], piece: str, start: int, end: int, file: Input) -> str:
    words = cell.findall(piece, start, end)
    if len(words) != piece.count("\n", start, end):
        short = next(
            row for row in piece[start + 1 : end].split("\n") if not cell.match(f"\n{row}")
        )
        raise InputError(f"{file.name}: the line {short[:60]!r} lacks the column of words")
    return unescape(" ".join(words))
