"""What a file is, by its name and its first bytes."""

import re
from contextlib import suppress

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.compression import plain_name
from nwdindex.corpus.containers.decoding import WIDE_MARKS, UndecodableError
from nwdindex.corpus.fields import text_route
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.readers.jsonl import parse_line

HEAD_BYTES = 1 << 16
_LONGEST_FIRST_LINE = 8 << 20

_BY_SUFFIX = {
    suffix: format
    for format, suffixes in {
        "jsonl": ".jsonl .ndjson .jsonlines .ldjson",
        "json": ".json",
        "csv": ".csv",
        "tsv": ".tsv .tab",
        "markdown": ".md .markdown .mdown .mkd",
        "html": ".html .htm .xhtml",
        "text": ".txt .text",
        "mediawiki": ".xml",
        "parquet": ".parquet .pq",
        "wet": ".wet .warc",
        "zim": ".zim",
        "zip": ".zip",
        "tar": ".tar .tgz .tbz2 .txz .tzst",
    }.items()
    for suffix in suffixes.split()
}
_UNREAD_SUFFIXES = {
    suffix: reason
    for reason, suffixes in {
        "an office or PDF file: save it as text, HTML or CSV": (
            ".pdf .doc .docx .odt .rtf .xls .xlsx .ods .ppt .pptx .odp .epub .ps"
        ),
        "an archive of a kind that is not read: unpack it": ".7z .rar .lz4 .br .lzma",
        "not text": ".png .jpg .jpeg .gif .webp .svg .ico .mp3 .mp4 .wav .css .js .sql .npy .pyc",
        "an unfinished download": ".part .crdownload",
    }.items()
    for suffix in suffixes.split()
}
_DUMP_METADATA = re.compile(
    r"(.*[-.])?(sha256|sha1|md5)sums?(\.txt)?|.*\.(sha256|sha1|md5)|_SUCCESS|dumpstatus\.json"
    r"|.*multistream\d*-index\d*\.txt(-p\d+p\d+)?|.*-rss\.xml|.*-siteinfo-namespaces\.json",
    re.IGNORECASE,
)
_CONTAINER = re.compile(
    rb"(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<parquet>PAR1[\x00-\x1f])|(?P<zim>ZIM\x04)"
    rb"|(?P<wet>WARC/\d\.\d+\r?\n)|(?P<tar>.{257}ustar(?:\x00|  \x00))",
    re.DOTALL,
)
_MARKUP = re.compile(
    rb"(?>\s+|<\?.*?\?>|<!--.*?-->)*+"
    rb"(?:(?P<mediawiki><(?:!DOCTYPE\s+)?mediawiki\b)|(?P<wikiextractor><doc id=\")"
    rb"|(?P<html><(?:!DOCTYPE\s+)?html\b)|(?P<xml><[!\w]))",
    re.DOTALL | re.IGNORECASE,
)
_JSON_START = re.compile(rb'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_WIKIEXTRACTOR_FIELDS = {"id", "url", "title", "text"}


class UnreadableError(Exception):
    """A file of a kind that holds no documents. The message is the reason."""


def format_by_name(name: str) -> str | None:
    return _BY_SUFFIX.get(_suffix(name))


def _suffix(name: str) -> str:
    return "." + plain_name(name).rpartition(".")[2].lower() if "." in name else ""


def is_dump_metadata(name: str) -> bool:
    return _DUMP_METADATA.fullmatch(plain_name(name)) is not None


def is_unfinished_dump(name: str) -> bool:
    return re.search(r"\.xml(-p\d+p\d+)?\.bz2\.part$", name) is not None


def reason_to_skip(path: str) -> str | None:
    """Why a file in a folder or an archive is left out unopened."""
    parts = path.split("/")
    if any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in parts):
        return "hidden"
    if is_dump_metadata(parts[-1]):
        return "a dump's index, checksum or status file"
    return _UNREAD_SUFFIXES.get(_suffix(path))


def binary_format(file: Input) -> str | None:
    """The format of a decompressed file, if it is not one of the text formats."""
    head, chosen = file.stream.peek(HEAD_BYTES), file.options.format
    if (reason := _UNREAD_SUFFIXES.get(_suffix(file.label))) and not chosen:
        raise UnreadableError(reason)
    if match := _CONTAINER.match(head):
        return match.lastgroup
    named = format_by_name(file.label)
    for format in (named, chosen):
        if format in ("zip", "tar", "parquet", "zim", "wet"):
            return format
    if head.startswith(b"%PDF-"):
        raise UnreadableError(_UNREAD_SUFFIXES[".pdf"])
    if b"\0" in head and not head.startswith(WIDE_MARKS):
        if not named and not chosen and not (file.options.encoding and not file.listed):
            raise UnreadableError("not text")
        if 50 * head.count(0) > len(head) and not file.options.encoding:
            raise UndecodableError(
                f"{file.name} is full of zero bytes: it is binary, or UTF-16 without a byte "
                "order mark (then pass --encoding utf-16-le)"
            )
    return None


def text_format(file: Input) -> str:
    """The format of a file whose stream is UTF-8."""
    if file.options.format:
        return file.options.format
    named = format_by_name(file.label)
    if named in ("csv", "tsv", "markdown", "html"):
        return named
    head = file.stream.peek(HEAD_BYTES)
    markup = match.lastgroup if (match := _MARKUP.match(head)) else None
    if markup and markup != "xml":
        return markup
    if named == "mediawiki" and not b"<mediawiki".startswith(head.strip()):
        raise UnreadableError("XML, but no MediaWiki dump: --format html reads any markup's text")
    if named == "mediawiki":
        return named
    if named in ("json", "jsonl") or _JSON_START.match(head):
        return _json_format(file, named)
    if named != "text" or file.options.text_field or not file.listed or b"\t" in head[:200]:
        from nwdindex.corpus.readers.tables import table_format

        return table_format(head, file.options) or "text"
    return "text"


def _format_of_long_line(start: bytes, named: str | None) -> str:
    if b'"article_body":' in start:
        return "enterprise"
    return "json" if named == "json" else "jsonl"


def _json_format(file: Input, named: str | None) -> str:
    # The first line tells, and whether there is a second.
    size = HEAD_BYTES
    while len(lines := file.stream.peek(size).lstrip().splitlines()) < 2:
        if len(file.stream.buffer) < size or b"".join(lines).startswith(b"["):
            break
        if size >= min(_LONGEST_FIRST_LINE, file.reading.largest_record // 4):
            return _format_of_long_line(b"".join(lines), named)
        size *= 2
    if not lines:
        return "jsonl"
    first = None
    if lines[0].startswith(b"{"):
        with suppress(BadRecordError):
            first = parse_line(lines[0])
    if not isinstance(first, dict):
        # After a bad first record comes another; a value that spans lines is indented.
        spans_lines = lines[0].startswith(b"[") or lines[0].strip() == b"{"
        if spans_lines or (named == "json" and not b"".join(lines[1:2]).startswith(b"{")):
            return "json"
        return "text" if named == "text" else "jsonl"
    if list(first) == ["index"] and isinstance(first["index"], dict):
        return "cirrus"
    if "name" in first and isinstance(first.get("article_body"), dict):
        return "enterprise"
    if "?curid=" in str(first.get("url")) and set(first) - {"revid"} == _WIKIEXTRACTOR_FIELDS:
        return "wikiextractor"
    if text_route(list(first), file.options):
        return "jsonl"
    if named == "text":
        return "text"
    return "json" if named == "json" and len(lines) == 1 else "jsonl"
