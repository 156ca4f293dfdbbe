"""Text in any encoding, as UTF-8.

chardet names the encoding. UTF-8 passes through untouched, and whoever parses it finds a damaged
byte and knows its record.
"""

import codecs
import logging
import re
from collections.abc import Iterator
from itertools import chain

from nwdindex.corpus.containers.stream import BLOCK_BYTES, ByteStream, count_lines
from nwdindex.errors import InputError, UsageError

_USUAL = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# A few accents cannot tell Windows-1252 from these, so they are candidates only given enough.
_OTHERS = (
    *("iso8859-2", "cp1250", "cp1251", "koi8-r", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("shift_jis", "cp932", "euc-jp", "gb18030", "big5", "euc-kr", "cp949"),
)
_ENOUGH = 16
_CERTAIN = 0.9  # a byte order mark or a declaration
_ASCII = bytes(range(1, 128))
_CONTEXT_BYTES = 1 << 12
_SAMPLE_BYTES = 1 << 16
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)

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
            if not block.isascii() or b"\0" in block:
                stream.unread(block)
                break
            yield block
            line += count_lines(block)
        else:
            return
        encoding = _encoding_of(stream.peek(BLOCK_BYTES + _SAMPLE_BYTES), name)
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


def _encoding_of(data: bytes, name: str) -> str:
    import chardet

    plain = len(data) - len(data.lstrip(_ASCII))
    sample = data[max(plain - _CONTEXT_BYTES, 0) :][:_SAMPLE_BYTES]
    evidence = len(sample.translate(None, _ASCII))
    guess = chardet.detect(sample, include_encodings=_USUAL + _OTHERS * (evidence >= _ENOUGH))
    encoding = codecs.lookup(guess["encoding"] or "utf-8").name
    if encoding.startswith("utf") or guess["confidence"] >= _CERTAIN:
        return encoding
    if 3 * (len(sample) - len(sample.decode(errors="ignore").encode())) <= evidence:
        return "utf-8"  # Damaged, so the reader refuses the record and names its line.
    if encoding != "cp1252":
        raise UndecodableError(
            f"{name} is not UTF-8, UTF-16 or Windows-1252 text: name its encoding, "
            f"which may be {encoding}, with --encoding"
        )
    logger.warning("%s is not UTF-8: reading it as Windows-1252 (see --encoding)", name)
    return encoding


def _undecodable(name: str, line: int, error: UnicodeError, encoding: str) -> UndecodableError:
    cause = str(error)
    if isinstance(error, UnicodeDecodeError):
        line += count_lines(error.object[: error.start].replace(b"\0", b""))
        cause = f"byte 0x{error.object[error.start]:02X} is not {encoding}"
    return UndecodableError(
        f"{name}, line {line}: {cause}. Repair the file, or name its encoding with --encoding"
    )
