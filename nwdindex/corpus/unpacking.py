"""From a stored file, through compressions, archives and encodings, to its format's reader."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from nwdindex.corpus.batches import BatchBuilder
from nwdindex.corpus.containers.archives import members
from nwdindex.corpus.containers.compression import decompressed
from nwdindex.corpus.containers.decoding import UndecodableError, as_utf8
from nwdindex.corpus.containers.stream import ByteStream
from nwdindex.corpus.formats import Format
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.recognition import (
    UnreadableError,
    binary_format,
    format_by_name,
    text_format,
    zipped_format,
)
from nwdindex.errors import InputError, LimitError

_MOST_LAYERS = 8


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
    with ExitStack() as stack:
        try:
            format, content = stack.enter_context(_recognised(file))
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
        file.format = content.format = format.name
        if not format.reader:
            for member in members(content):
                yield from unpack(member, parse, layers + 1)
        elif parse:
            yield from format.read(content)


@contextmanager
def _recognised(file: Input) -> Iterator[tuple[Format, Input]]:
    """A decompressed file's format, and the file as its reader wants it: in UTF-8, or on disk."""
    with ExitStack() as stack:
        if format := binary_format(file):
            if format.seeks or format.member:
                file = replace(file, path=stack.enter_context(file.on_disk()))
            if format.name == "zip" and file.path:
                # A damaged document must not pass for an archive of XML files.
                named = format_by_name(file.label)
                format = zipped_format(file.path) or (named if named and named.member else format)
        else:
            stream = ByteStream(as_utf8(file.stream, file.name, file.options.encoding))
            file = replace(file, stream=stream, path=None)
            format = text_format(file)
        if format.refusal and format.name != file.options.format:
            raise UnreadableError(format.refusal)
        yield format, file
