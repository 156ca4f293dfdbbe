"""Exports of bibliographic databases: a reference is a document, and its abstract the text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import unescape

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.fields import check_names
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import PUBMED, Chunk, PageVersion
from nwdindex.corpus.readers.documents.files import DocumentBuilder, text_pieces
from nwdindex.corpus.readers.documents.prose import LEVEL, LOWERED, PARAGRAPH, RAISED, finished

Record = dict[str, str | list[str]]
"""A string for each tag, or a list for the tags that hold several items."""

_PMID = re.compile(r"[0-9]{1,18}")
_YEAR = re.compile(r"\d{4}")
_MARKUP = re.compile(
    r"<(/?)((?:[a-z]++:)?[a-z][\w-]*+)(?: [^<>=]*+=[^<>]*+)? ?/?>|&#?\w+;", re.IGNORECASE
)
_BLOCKS = re.compile(r"p|br|div|h\d|li|[ou]l|sec|title|list(?:-item)?|abstract(?:text)?")
_STYLES = frozenset(
    "a b i u em strong span font small tt italic bold sc scp underline".split()  # noqa: SIM905
)
_LEVELS = {"sup": RAISED, "sub": LOWERED, "inf": LOWERED}


@dataclass(frozen=True)
class Dialect:
    names: Mapping[str, tuple[str, ...]]
    """The tags that may hold each common field, best first."""
    lists: frozenset[str]
    """The tags with an item on each line."""

    @classmethod
    def of(cls, lists: str, **names: str) -> "Dialect":
        return cls(
            {name: tuple(tags.split()) for name, tags in names.items()}, frozenset(lists.split())
        )


WEB_OF_SCIENCE = Dialect.of(
    "AU AF BA BF BE C1 CR",
    id="UT",
    title="TI",
    text="AB",
    year="PY",
    journal="SO",
    authors="AF AU",
    keywords="DE",
    doi="DI",
)


def read_references(
    file: Input, dialect: Dialect, records: Iterable[tuple[int, Record | BadRecordError]]
) -> Iterator[Chunk]:
    """`records` come with the numbers of their first lines."""
    builder, options = DocumentBuilder.of(file), file.options
    chosen = {"id": options.id_field, "title": options.title_field, "text": options.text_field}
    id, title, text = (_spelling(name or part, dialect) for part, name in chosen.items())
    kept = {name: _spelling(name, dialect) for name in options.keep_fields}
    used = {id, title, text, *kept.values()}
    needed = {name: tags for name, tags in dialect.names.items() if name in used}
    seen: set[str] = set()
    for number, (line, record) in enumerate(records, 1):
        try:
            if isinstance(record, BadRecordError):
                raise record
            # The first record of a batch has them all, so that the summary can offer them.
            _add_common_names(record, needed if builder.size else dialect.names)
            seen.update(record)
            record |= builder.file_fields
            for name, tag in kept.items():
                if tag in record:
                    record[name] = record[tag]
            heading, body = _prose(record.get(title, "")), _prose(record.get(text, ""))
            is_repeated = heading == body  # as when the title is chosen for the text
            label = record.get(id) or builder.numbered(number)
            builder.add(label, "" if is_repeated else heading, body, record)
            if "PMID" in record and (pmid := _PMID.fullmatch(str(record["PMID"]))):
                place = len(builder.batch.ids) - 1
                builder.batch.pages.append(PageVersion(PUBMED, int(pmid[0]), 0, 1, place))
        except BadRecordError as error:
            builder.reject(f"line {line}", error)
        if builder.full:
            yield builder.take()
    if seen and any(chosen.values()):
        check_names(file.name, [sorted(seen | {"text"})], options, "tag")
    yield builder.take()


def _spelling(name: str, dialect: Dialect) -> str:
    """Tags are in capitals and common names are not, but the user may write either way."""
    if name == "ID":
        return name
    return name.lower() if name.lower() in (*dialect.names, "file", "folder") else name.upper()


def _add_common_names(record: Record, names: Mapping[str, tuple[str, ...]]) -> None:
    for name, tags in names.items():
        for tag in tags:
            if value := record.get(tag):
                record[name] = value
                break
    if "year" in record and (year := _YEAR.search(str(record.pop("year")))):
        record["year"] = year[0]
    if isinstance(keywords := record.get("keywords"), str):
        record["keywords"] = keywords.split("; ")


def _prose(value: str | list[str]) -> str:
    """Publishers leave their markup in titles and abstracts."""
    text = value if isinstance(value, str) else "\n\n".join(value)
    if "<" not in text and "&" not in text:
        return text
    closed = {mark[2].lower() for mark in _MARKUP.finditer(text) if mark[1]}

    def shown(mark: re.Match[str]) -> str:
        if not mark[2]:
            return unescape(mark[0])
        prefix, _, name = mark[2].lower().rpartition(":")
        if name in _LEVELS:
            return LEVEL if mark[1] else _LEVELS[name]
        if _BLOCKS.fullmatch(name):
            return PARAGRAPH
        # Any other word in angle brackets, such as <x> for a mean, is a word.
        is_tag = prefix or name in _STYLES or mark[2].lower() in closed or mark[0].endswith("/>")
        return "" if is_tag else mark[0]

    return finished(_MARKUP.sub(shown, text), notes=False)


def read_table(file: Input) -> Iterator[Chunk]:
    """Web of Science's tab-delimited export, which quotes nothing."""
    return read_references(file, WEB_OF_SCIENCE, _rows(file))


def _rows(file: Input) -> Iterator[tuple[int, Record | BadRecordError]]:
    tags: list[str] = []
    for first, piece in text_pieces(file):
        for line, row in enumerate(piece.split("\n"), first):
            cells = row.split("\t")
            if not row.strip():
                continue
            if (
                cells[0].strip('\ufeff" ') == "PT" or not tags
            ):  # Exports are joined, header and all.
                tags = [cell.strip('\ufeff" ') for cell in row.rstrip().split("\t")]
            elif len(cells) < len(tags) or "".join(cells[len(tags) :]).strip():
                yield (
                    line,
                    BadRecordError(f"the row has {len(cells)} cells, the header {len(tags)}"),
                )
            else:
                record: Record = {tag: cell for tag, cell in zip(tags, cells, strict=False) if cell}
                for tag in ("AU", "AF", "CR"):
                    if isinstance(items := record.get(tag), str):
                        record[tag] = items.split("; ")
                yield line, record
