"""Gathers the documents of tagged corpora, as tables of tokens."""

import re
from collections.abc import Iterator, Mapping, Sequence

from nwdindex.corpus import tokens
from nwdindex.corpus.batches import BadRecordError, utf8
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk, ReadOptions
from nwdindex.corpus.readers.documents.files import DocumentBuilder
from nwdindex.errors import UsageError, option
from nwdindex.store.breaks import LINE, PARAGRAPH, SENTENCE

WORD = "word"
SENTENCE_LINE = SENTENCE | LINE
"""Where a file has no layout of its own, each sentence is written on a line."""
LEFT_OUT = "_"

_NAME = re.compile(r"[^\W\d][\w.-]*")
_CUTS = {None: 0, "line": LINE | PARAGRAPH, "paragraph": PARAGRAPH}

Fields = Mapping[str, object]
_Piece = tuple[int, Fields, list[str]]


def named_columns(options: ReadOptions) -> list[str]:
    """The layers that the user gave for a file's columns. One that is left out has no name."""
    names = [name for name in options.layers if name != LEFT_OUT]
    if WORD not in names or len(set(names)) < len(names) or not all(map(_NAME.fullmatch, names)):
        raise UsageError(
            f"{option('layers')} gives each column its own name, or {LEFT_OUT} to leave it out, "
            f"and one of them is {WORD}: for example word,pos,lemma"
        )
    return ["" if name == LEFT_OUT else name for name in options.layers]


def chosen_layers(offered: Sequence[str], options: ReadOptions) -> list[str]:
    """Where a file names its layers, the user may choose among them. The others lose their name."""
    is_kept = (WORD, *options.layers).__contains__ if options.layers else bool
    return [name if is_kept(name) else "" for name in offered]


class TokenWriter:
    """Takes a document's rows and what parts them. It cuts them into pieces as `split` asks."""

    def __init__(self, split: str | None) -> None:
        self.local_fields: Fields = {}
        """Those of the part of the document that the next rows are in."""
        self.size = 0
        self._cut = _CUTS[split]
        self._pieces: list[_Piece] = []
        self._flags = 0
        self._line = 1

    def part(self, flags: int) -> None:
        """Say what lies before the next token, in the flags of `store.breaks`."""
        self._flags |= flags

    def add(self, rows: str, line: int = 0) -> None:
        """A piece is named for this line of the file, or else for its line in the text."""
        flags, self._flags = self._flags, 0
        if line:
            self._line = line
        elif self._pieces and flags & (LINE | PARAGRAPH):
            self._line += 2 if flags & PARAGRAPH else 1
        if not self._pieces or flags & self._cut:
            self._pieces.append((self._line, self.local_fields, []))
            flags &= SENTENCE
        self._pieces[-1][2].append(tokens.mark(flags) + rows if flags else rows)
        self.size += len(rows)

    def table(self, header: str) -> bytes:
        """Of a document that is not cut."""
        return utf8("".join([header, *(self._pieces[0][2] if self._pieces else ())]))

    def add_to(
        self, builder: DocumentBuilder, header: str, id: str | None, title: str, fields: Fields
    ) -> None:
        if not self._cut:
            table = self.table(header)
            builder.add(id or builder.label, title, tokens.text_of(table), fields, tokens=table)
            return
        heading: list[_Piece] = [(0, {}, [tokens.row([word]) for word in title.split()])]
        for line, own, rows in (heading if title else []) + self._pieces:
            table = utf8("".join([header, *rows]))
            text = tokens.text_of(table)
            builder.add(builder.piece(id, line), None, text, {**fields, **own}, tokens=table)


class TaggedFile:
    """A file whose documents all have the same columns."""

    def __init__(self, file: Input, layers: Sequence[str], written: int) -> None:
        self.builder = DocumentBuilder.of(file)
        self.writer = TokenWriter(file.options.split)
        """Of the current document."""
        self._reading = file.reading
        self._header = tokens.header(layers, written)
        self._documents = 0
        self._id: str | None = None
        self._fields: Fields = {}
        self._line = 1

    def restate(self, own: Fields) -> None:
        """A field that its sentences disagree on, such as the speaker, is not the document's."""
        self.writer.local_fields = own
        self._fields = {k: v for k, v in self._fields.items() if own.get(k, v) == v}

    def start_document(self, line: int, id: str | None, fields: Fields) -> None:
        self.end_document()
        self._documents += 1
        self._id = id or self.builder.numbered(self._documents)
        self._line, self._fields = line, fields

    def end_document(self) -> None:
        if self.writer.size or self._id:
            try:
                self.writer.add_to(self.builder, self._header, self._id, "", self._fields)
            except BadRecordError as error:
                self.builder.reject(f"the document from line {self._line}", error)
        self.writer = TokenWriter(self.builder.options.split)
        self._id, self._fields = None, {}

    def chunks(self, at_end: bool = False) -> Iterator[Chunk]:
        """Call it after each piece of the file."""
        self._reading.check_unfinished(self.writer.size, f"{self.builder.name}, line {self._line}")
        if at_end:
            self.end_document()
        if at_end or self.builder.full:
            yield self.builder.take()
