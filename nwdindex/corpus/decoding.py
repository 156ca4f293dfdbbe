"""Text in any encoding, as UTF-8.

UTF-8 passes through untouched, and whoever parses it finds a damaged byte and knows its record.
For anything else charset-normalizer names the encoding.
"""

import codecs
import logging
import re
from collections.abc import Iterator
from itertools import chain

from nwdindex.corpus.stream import BLOCK_BYTES, ByteStream, count_lines
from nwdindex.errors import InputError, UsageError

# Without a byte order mark the library takes short Windows-1252 texts for UTF-16, and it cannot
# tell the other code pages apart reliably.
_ENCODINGS = ["utf_16", "utf_32", "cp1252"]
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_SAMPLE_BYTES = 2 * BLOCK_BYTES

_UTF8_LATIN = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80[\x90-\xa6]")
"""Accented letters, quotes and dashes in UTF-8, which spell nothing in Windows-1252."""

logger = logging.getLogger("nwdindex")


class UndecodableError(InputError):
    """Bytes that are not text in the encoding at hand."""


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise UsageError(
            f"{encoding!r} is not an encoding: write it like utf-8, cp1251 or shift_jis"
        ) from None


def decode(data: bytes, name: str, encoding: str | None) -> str:
    """A whole file as text."""
    if encoding is not None:
        check_encoding(encoding)
    return utf8_text(b"".join(as_utf8(ByteStream([data]), name, encoding)), name)


def utf8_text(data: bytes, name: str, line: int = 1) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise _undecodable(name, line, error, "UTF-8") from None


def as_utf8(stream: ByteStream, name: str, encoding: str | None) -> Iterator[bytes]:
    """The stream's text, without a byte order mark."""
    blocks = iter(lambda: stream.read(BLOCK_BYTES), b"")
    line, guessed = 1, encoding is None
    if encoding is None:
        # ASCII reads the same in UTF-8 and Windows-1252, so the choice waits for another byte.
        for block in blocks:
            if not block.isascii():
                stream.unread(block)
                break
            yield block
            line += count_lines(block)
        else:
            return
        encoding = _encoding_of(stream.peek(_SAMPLE_BYTES), name)
    if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        if stream.peek(3) == codecs.BOM_UTF8:
            stream.read(3)
        yield from stream.blocks()
        return
    decoder = codecs.getincrementaldecoder(encoding)()
    for number, block in enumerate(chain(blocks, [b""])):
        if guessed and encoding == "cp1252" and _UTF8_LATIN.search(block):
            raise UndecodableError(
                f"{name}, from line {line}: the file mixes UTF-8 with bytes that are not UTF-8. "
                "Repair it, or name its encoding with --encoding"
            )
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            raise _undecodable(name, line, error, encoding) from None
        data = (text if number else text.removeprefix("\ufeff")).encode(errors="surrogatepass")
        yield data
        line += count_lines(data)


def _encoding_of(sample: bytes, name: str) -> str:
    is_whole = len(sample) < _SAMPLE_BYTES
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample, final=is_whole)
    damaged = "\ufffd" in text and text.count("\ufffd") - sample.count("\ufffd".encode())
    if not damaged:
        return "utf-8"
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import any_specified_encoding

    declared = any_specified_encoding(sample)
    if declared in (None, "ascii", "latin_1", "utf_8", *_ENCODINGS):
        declared = None
        sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
        if not sample.startswith(WIDE_MARKS) and (sound >= damaged or _UTF8_LATIN.search(sample)):
            return "utf-8"  # Damaged, which is an error. As Windows-1252 it would be mojibake.
    # A sample must not end inside a character.
    while not is_whole and any(0xD8 <= byte <= 0xDB for byte in sample[-2:]):
        sample = sample[:-4]
    candidates = [declared] if declared else _ENCODINGS
    match = from_bytes(sample, cp_isolation=candidates).best()
    if match is None:
        raise UndecodableError(
            f"{name} is not UTF-8, UTF-16 or Windows-1252 text: name its encoding with --encoding"
        )
    if not match.bom and not declared:
        logger.warning("%s is not UTF-8: reading it as Windows-1252 (see --encoding)", name)
    return match.encoding


def _undecodable(name: str, line: int, error: UnicodeError, encoding: str) -> UndecodableError:
    cause = str(error)
    if isinstance(error, UnicodeDecodeError):
        line += count_lines(error.object[: error.start].replace(b"\0", b""))
        cause = f"byte 0x{error.object[error.start]:02X} is not {encoding}"
    return UndecodableError(
        f"{name}, line {line}: {cause}. Repair the file, or name its encoding with --encoding"
    )
