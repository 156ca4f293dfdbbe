"""Text, Markdown and HTML files: a document a file, a line or a paragraph."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nwdindex.corpus.batches import BadRecordError, BatchBuilder
from nwdindex.corpus.containers.decoding import UndecodableError, utf8_text
from nwdindex.corpus.inputs import LINE_END, Input
from nwdindex.corpus.model import CHUNK_BYTES, Batch, Chunk, ReadOptions

_TREE_COST = 36  # a parsed page takes up to this many times the size of its HTML or Markdown
_TAG_COST = 700  # or this many bytes for each tag, where tags are dense
_MAKE_TAGS = {"html": b"<", "markdown": b"<>\n*_`|["}
_BLANK_LINE = re.compile(rb"\n[ \t\r]{0,64}\n|\r[ \t]{0,64}\r(?=[^\n])")
_LINE = re.compile(r"[^\n]+")
_PARAGRAPH = re.compile(r"^[^\S\n]*+\S[^\n]*+(?:\n[^\S\n]*+\S[^\n]*+)*+", re.MULTILINE)


def read(file: Input) -> Iterator[Chunk]:
    split = file.options.split
    pieces = (
        file.pieces(LINE_END if split == "line" else _BLANK_LINE)
        if split and file.format == "text"
        else [(1, file.whole())]
    )
    for line, data in pieces:
        if file.format != "text":
            check_tree(file, data, _MAKE_TAGS[file.format])
        yield _Text(file.name, file.label, file.listed, file.format, file.options, data, line)


def check_tree(file: Input, markup: bytes, make_tags: bytes = b"<") -> None:
    """Refuse markup whose tree will not fit in memory."""
    cost = max(_TREE_COST * len(markup), _TAG_COST * sum(map(markup.count, make_tags)))
    if cost > _TREE_COST * CHUNK_BYTES:
        file.reading.require(cost, f"{file.name}: parsing this much markup")


@dataclass(frozen=True)
class _Text:
    name: str
    label: str
    listed: bool
    format: str
    options: ReadOptions
    data: bytes
    first_line: int

    @property
    def size(self) -> int:
        return len(self.data)

    def parse(self) -> Batch:
        builder = BatchBuilder(self.name, self.options)
        fields = {"file": self.label, "folder": self.label.rpartition("/")[0]}
        data = self.data
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if self.options.split and self.format == "text":
            self._add_parts(builder, data.decode(errors="surrogateescape"), fields)
            return builder.batch
        try:
            title, text = _visible(utf8_text(data, self.name), self.format)
        except UndecodableError as error:
            builder.reject_message(str(error))
            return builder.batch
        except BadRecordError as error:
            builder.reject_message(f"{self.name}: {error}")
            return builder.batch
        if self.options.split:
            self._add_parts(builder, f"{title}\n\n{text}" if title else text, fields)
        else:
            builder.add(self.label, title, data if self.format == "text" else text, fields)
        return builder.batch

    def _add_parts(self, builder: BatchBuilder, text: str, fields: dict[str, str]) -> None:
        line, done = self.first_line, 0
        for part in (_LINE if self.options.split == "line" else _PARAGRAPH).finditer(text):
            line += text.count("\n", done, part.start())
            done = part.start()
            if part[0].isspace():
                continue
            try:
                builder.add(f"{self.label}:{line}" if self.listed else line, None, part[0], fields)
            except BadRecordError as error:
                builder.reject(f"line {line}", error)


def _visible(source: str, format: str) -> tuple[str, str]:
    """A file's title and text."""
    if format == "text":
        return "", source
    from nwdindex.corpus.readers import html, markdown

    return html.render(source) if format == "html" else markdown.render(source)
