"""WikiExtractor's output, as `<doc>` elements or as JSON Lines."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from nwdindex.corpus.batches import BadRecordError, Deferred, as_text
from nwdindex.corpus.fields import RecordBuilder
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Batch, Chunk, ReadOptions
from nwdindex.corpus.readers.records import jsonl

# The output is not XML: older versions escape nothing, not even quotes in a title.
_END = re.compile(rb"</doc>\r?\n")
_START = re.compile(r"^(?=<doc\b)|(?<=</doc>)[ \t]*$", re.MULTILINE)
_DOC = re.compile(r"<doc\b([^\n]*)>[ \t]*\n(.*)</doc>", re.DOTALL)
_ATTRIBUTE = re.compile(r'(\w+)="(.*?)"(?=\s+\w+="|\s*$)')
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|#x27|#39);")
_LINK = re.compile(r'<a href="[^"<>]*">|</a>')


def read(file: Input) -> Iterator[Chunk]:
    options = replace(file.options, html=file.options.html is not False)  # It leaves some tags in.
    file = replace(file, reading=replace(file.reading, options=options))
    if file.stream.peek(256).lstrip().startswith(b"{"):
        return jsonl.read(file, _ExtractBuilder)
    pieces = file.pieces(_END)
    return (Deferred(len(d), _parse_docs, file.name, options, d, line) for line, d in pieces)


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


class _ExtractBuilder(RecordBuilder):
    def add_record(self, record: object, number: int) -> None:
        if isinstance(record, dict) and isinstance(record.get("text"), str):
            title = _unescaped(as_text(record.get("title")))
            text = _LINK.sub("", _unescaped(record["text"])).strip("\n")
            first, _, rest = text.partition("\n")
            if first == title and rest[:1] in ("", "\n"):  # Or the title would count twice.
                text = rest.lstrip("\n")
            record = record | {"title": title, "text": text}
        super().add_record(record, number)


def _parse_docs(name: str, options: ReadOptions, data: bytes, line: int) -> Batch:
    builder = _ExtractBuilder(name, options)
    text = data.decode(errors="surrogateescape").replace("\r\n", "\n")
    for part in _START.split(text):
        start = line + len(part) - len(part.lstrip("\n"))
        try:
            if doc := _DOC.fullmatch(part):
                builder.add_record(dict(_ATTRIBUTE.findall(doc[1]), text=doc[2]), start)
            elif part.strip():
                is_open = part.startswith("<doc")
                raise BadRecordError("<doc> is not closed" if is_open else "text outside <doc>")
        except BadRecordError as error:
            builder.reject(f"line {start}", error)
        line += part.count("\n")
    return builder.batch
