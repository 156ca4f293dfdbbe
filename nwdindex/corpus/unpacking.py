"""From a stored file, through compressions, archives and encodings, to its format's reader."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace

import xxhash

from nwdindex.corpus.batches import BatchBuilder
from nwdindex.corpus.containers.archives import members
from nwdindex.corpus.containers.compression import decompressed, plain_name
from nwdindex.corpus.containers.decoding import UndecodableError, as_utf8
from nwdindex.corpus.containers.stream import ByteStream
from nwdindex.corpus.field_tables import DESCRIBES, describes_others
from nwdindex.corpus.formats import Format
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.origins import from_file
from nwdindex.corpus.recognition import (
    UnreadableError,
    binary_format,
    check_fit,
    format_by_name,
    text_format,
    zipped_format,
)
from nwdindex.errors import InputError, LimitError

_MOST_LAYERS = 8


Content = tuple[Format, Input] | UndecodableError


def contents(file: Input, to_the_end: bool, layers: int = 0) -> Generator[Content, None, None]:
    """Each file that `file` is or holds, valid until the next is asked for. Sets its format."""
    if layers > _MOST_LAYERS:
        raise LimitError(f"{file.name}: archives are nested more than {_MOST_LAYERS} deep")
    if inner := decompressed(file):
        digest = xxhash.xxh3_128()
        inner.stream = ByteStream(_hashed(inner.stream.blocks(), digest.update))
        yield from contents(inner, to_the_end, layers + 1)
        file.format = inner.format
        if to_the_end:
            for _ in inner.stream.blocks():  # An archive's checksum comes after its last byte.
                pass
            file.unpacked = inner.unpacked or digest.hexdigest()
        return
    with ExitStack() as stack:
        try:
            format, content = _recognised(file, stack)
        except UnreadableError as reason:
            if not file.listed:
                raise InputError(f"{file.name} is {reason}") from None
            file.reading.skip(file.name, str(reason))
            return
        except UndecodableError as error:
            yield error
            return
        file.format = content.format = format.name
        if format.reader:
            yield format, content
        else:
            for member in members(content):
                yield from contents(member, to_the_end, layers + 1)


def _hashed(blocks: Iterator[bytes], update: Callable[[bytes], None]) -> Iterator[bytes]:
    for block in blocks:
        update(block)
        yield block


def unpack(file: Input, meet: Callable[[Format], None], parse: bool) -> Iterator[Chunk]:
    """The chunks of `file`. Without `parse`, only recognise what it holds."""
    with closing(contents(file, to_the_end=parse)) as found:
        for content in found:
            if isinstance(content, UndecodableError):
                builder = BatchBuilder(file.name, file.options)
                builder.reject_message(str(content))
                yield builder.take()
                continue
            format, inner = content
            if describes_others(format, inner):
                file.reading.skip(inner.name, DESCRIBES)
                continue
            meet(format)
            if parse:
                packing = inner.name[len(plain_name(inner.name)) :]
                path = plain_name(inner.label) + packing
                yield from from_file(format.read(inner), file.name, path)


def _recognised(file: Input, stack: ExitStack) -> tuple[Format, Input]:
    """A decompressed file's format, and the file as its reader wants it: in UTF-8, or on disk."""
    if format := binary_format(file):
        if format.seeks or format.member:
            file = replace(file, path=stack.enter_context(file.on_disk()))
        if format.name == "zip" and file.path:
            # A damaged document must not pass for an archive of XML files.
            named = format_by_name(file.label)
            format = zipped_format(file.path) or (named if named and named.member else format)
        check_fit(format, file)
    else:
        reading = file.reading
        stream = ByteStream(as_utf8(file.stream, file.name, reading.options.encoding, reading.note))
        file = Input(file.name, file.label, stream, reading, file.listed, None, file.advance)
        format = text_format(file)
    if format.refusal and format.name != (file.options.format or (file.options.record and "xml")):
        raise UnreadableError(format.refusal)
    return format, file
