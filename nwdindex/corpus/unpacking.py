"""From a stored file, through compressions, archives and encodings, to its format's reader."""

import importlib
from collections.abc import Iterator
from dataclasses import replace

from nwdindex.corpus.batches import BatchBuilder
from nwdindex.corpus.containers.archives import members
from nwdindex.corpus.containers.compression import decompressed
from nwdindex.corpus.containers.decoding import UndecodableError, as_utf8
from nwdindex.corpus.containers.stream import ByteStream
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.recognition import UnreadableError, binary_format, text_format
from nwdindex.errors import InputError, LimitError

_MOST_LAYERS = 8
_READERS = {
    "mediawiki": "mediawiki",
    "cirrus": "cirrus",
    "enterprise": "enterprise",
    "wikiextractor": "wikiextractor",
    "jsonl": "jsonl",
    "json": "json_values",
    "csv": "tables",
    "tsv": "tables",
    "parquet": "parquet",
    "text": "text",
    "markdown": "text",
    "html": "text",
    "wet": "wet",
    "zim": "zim",
}
"""Modules of `readers`, imported when their format is met."""


def unpack(file: Input, parse: bool = True, layers: int = 0) -> Iterator[Chunk]:
    """The chunks of `file`, setting its format. Without `parse`, only recognise what it holds."""
    if layers > _MOST_LAYERS:
        raise LimitError(f"{file.name}: archives are nested more than {_MOST_LAYERS} deep")
    if inner := decompressed(file):
        yield from unpack(inner, parse, layers + 1)
        file.format = inner.format
        if parse:
            for _ in inner.stream.blocks():  # An archive's checksum comes after its last byte.
                pass
        return
    try:
        content = recognised(file)
    except UnreadableError as reason:
        if not file.listed:
            raise InputError(f"{file.name} is {reason}") from None
        file.reading.skip(file.name, str(reason))
        return
    except UndecodableError as error:
        builder = BatchBuilder(file.name, file.options)
        builder.reject_message(str(error))
        yield builder.take()
        return
    file.format = content.format
    if content.format in ("zip", "tar"):
        for member in members(content):
            yield from unpack(member, parse, layers + 1)
    elif parse:
        reader = importlib.import_module(f"nwdindex.corpus.readers.{_READERS[content.format]}")
        yield from reader.read(content)


def recognised(file: Input) -> Input:
    """A decompressed file with its format set and, if that is a text format, in UTF-8."""
    if format := binary_format(file):
        return replace(file, format=format)
    stream = ByteStream(as_utf8(file.stream, file.name, file.options.encoding))
    text = replace(file, stream=stream, path=None)
    text.format = text_format(text)
    return text
