"""Gathers the documents of corpora that have a token on each line."""

from collections.abc import Iterator, Mapping
from io import StringIO

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.files import Content, DocumentBuilder
from nwdindex.corpus.readers.documents.prose import PARAGRAPH


class RunningText:
    """Takes words, what parts them, and where documents start."""

    def __init__(self, file: Input) -> None:
        self.builder = DocumentBuilder.of(file)
        self._reading = file.reading
        self._text = StringIO()
        self._between = " "
        self._documents = 0
        self._id: str | None = None
        self._fields: Mapping[str, object] = {}
        self._line = 1

    def add(self, words: str) -> None:
        self._text.write(self._between + words)
        self._between = " "

    def part(self, between: str) -> None:
        """Put this before the next words, in place of a space."""
        if self._between != PARAGRAPH:
            self._between = between

    def start_document(self, line: int, id: str | None, fields: Mapping[str, object]) -> None:
        self.end_document()
        self._documents += 1
        self._id = id or self.builder.numbered(self._documents)
        self._line, self._fields = line, fields

    def end_document(self) -> None:
        text = self._text.getvalue().strip()
        if text or self._id:
            try:
                self.builder.add_content(Content("", text, self._fields), self._id)
            except BadRecordError as error:
                self.builder.reject(f"the document from line {self._line}", error)
        self._text, self._id, self._fields = StringIO(), None, {}

    def chunks(self, at_end: bool = False) -> Iterator[Chunk]:
        """Call it after each piece of the file."""
        self._reading.check_unfinished(self._text.tell(), f"{self.builder.name}, line {self._line}")
        if at_end:
            self.end_document()
        if at_end or self.builder.full:
            yield self.builder.take()
