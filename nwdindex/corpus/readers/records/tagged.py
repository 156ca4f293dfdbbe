"""RIS, PubMed's tagged text and Web of Science's plain text.

rispy parses one record at a time. Given a whole file it would hold it all, and drop a last record
that is cut short.
"""

import re
from collections.abc import Callable, Iterator
from itertools import product
from string import ascii_uppercase, digits
from typing import Any, cast

from rispy import RisParser, WokParser

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.files import text_pieces
from nwdindex.corpus.readers.records.bibliography import (
    WEB_OF_SCIENCE,
    Dialect,
    Record,
    read_references,
)

_RIS = Dialect.of(
    "AU A1 A2 A3 A4 KW AD UR N1",
    id="ID AN DO",
    title="TI T1 CT",
    text="AB N2",
    year="PY Y1 DA",
    journal="JF JO T2 JA",
    authors="AU A1",
    keywords="KW",
    doi="DO",
)
_MEDLINE = Dialect.of(
    "AU FAU AD AID LID MH OT PT RN GR IS PHST",
    id="PMID",
    title="TI BTI",
    text="AB OAB",
    year="DP",
    journal="JT TA",
    authors="FAU AU",
    keywords="OT",
    mesh="MH",
)
_TWO_LETTERS = frozenset(map("".join, product(ascii_uppercase, ascii_uppercase + digits)))
_LOOSE_TAG = re.compile(r"^([A-Z][A-Z0-9])[ \t\xa0]++-(?:[ \t\xa0]|$)", re.MULTILINE)
_END = re.compile(r"\nER(?:  -[^\n]*|[ \t]*)(?=\n|\Z)")
_FOLD = re.compile(r"\n[ \t]++")
_TAGGED_LINE = re.compile(r"^(?:[A-Z][A-Z0-9]  -|(?:TI|AB|AU|UT) |[A-Z]{2,4} *- )", re.MULTILINE)


class _OwnNames(dict[str, str]):
    """Keeps each tag under its own name."""

    def __missing__(self, tag: str) -> str:
        return tag


class _MedlineParser(RisParser):  # type: ignore[misc]
    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str, str]:
        tag, dash, value = line.partition("-")
        if not dash or len(tag) > 4:
            raise BadRecordError(f"the line {line[:40]!r} has no tag")
        return tag.rstrip(), value.strip()


def read_ris(file: Input) -> Iterator[Chunk]:
    def lines(record: str) -> list[str]:
        if not record.startswith("TY  -"):
            record = _LOOSE_TAG.sub(r"\1  - ", record)
        return _ended(record)

    return _read(file, _RIS, RisParser, r"TY[ \t]+-", lines)


def read_wos(file: Input) -> Iterator[Chunk]:
    return _read(file, WEB_OF_SCIENCE, WokParser, "PT ", _ended)


def read_medline(file: Input) -> Iterator[Chunk]:
    def lines(record: str) -> list[str]:
        record = record.replace("\n      ", " ")  # The usual fold, at a fraction of the cost.
        return [*_FOLD.sub(" ", record).split("\n"), "ER-"]

    return _read(file, _MEDLINE, _MedlineParser, "PMID ?-", lines)


def _ended(record: str) -> list[str]:
    end = _END.search(record)
    if not end:
        raise BadRecordError("the record is truncated: it has no ER line")
    if _TAGGED_LINE.search(record, end.end()):
        raise BadRecordError("the record after this one lacks its first line")
    return record[: end.end()].split("\n")


def _read(
    file: Input, dialect: Dialect, parser_type: Any, start: str, lines: Callable[[str], list[str]]
) -> Iterator[Chunk]:
    parser = parser_type(
        mapping=_OwnNames(),
        list_tags=dialect.lists if parser_type is _MedlineParser else _TWO_LETTERS,
        delimiter_tags_mapping={},
        enforce_list_tags=False,
    )

    def parsed(text: str) -> Record | BadRecordError:
        try:
            (record,) = parser.parse_lines(filter(None, lines(text)))
        except BadRecordError as error:
            return error
        except (AttributeError, TypeError, ValueError):
            return BadRecordError("the record is malformed")
        for tag, value in record.items():
            if tag not in dialect.lists and type(value) is list:
                record[tag] = " ".join(value)
        return cast(Record, record)

    def records() -> Iterator[tuple[int, Record | BadRecordError]]:
        # A byte order mark is left wherever two exports were joined.
        starts = re.compile(f"\n[\ufeff]?(?={start})")
        for line, piece in text_pieces(file, re.compile(f"[\r\n](?={start})".encode())):
            above, *texts = starts.split(f"\n{piece}")
            if _TAGGED_LINE.search(above) or (above.strip() and not texts and "EF" not in above):
                yield line, BadRecordError(f"a record must start with {parser.START_TAG}")
            line += above.count("\n")
            for text in texts:
                yield line, parsed(text)
                line += text.count("\n") + 1

    return read_references(file, dialect, records())
