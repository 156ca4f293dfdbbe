"""PubMed's XML: the baseline and update files, and what E-utilities returns."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nwdindex.corpus.batches import BadRecordError, BatchBuilder, Deferred, joined
from nwdindex.corpus.containers.stream import count_lines
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import DELETION, PUBMED, Batch, Chunk, PageVersion, ReadOptions
from nwdindex.corpus.readers.records.xml_values import Values, plain_values_at, values_at
from nwdindex.corpus.readers.xml_parser import XmlError
from nwdindex.errors import InputError

_MISC = rb"(?>\s+|<\?.*?\?>|<!--.*?-->)*+"
_OPENING = _MISC + rb"(?:<!DOCTYPE[^<>\[]*>" + _MISC + rb")?<Pubmed(?:Book)?ArticleSet\b[^<>]*>"
_CLOSING = rb"</Pubmed(?:Book)?ArticleSet\s*>"
_START = re.compile(_OPENING, re.DOTALL)
_END = re.compile(_CLOSING + _MISC + rb"\Z", re.DOTALL)
# Scripts often append one answer of E-utilities to another.
_SEAM = re.compile(_CLOSING + _OPENING, re.DOTALL)
_RECORD_END = re.compile(rb"</Pubmed(?:Book)?Article\s{0,64}>")
_RECORD_START = re.compile(rb"(?=<(?:Pubmed(?:Book)?Article|DeleteCitation)[\s>])")
_YEAR = re.compile(r"[0-9]{4}")
_EDGE_BYTES = 1 << 16

_CITATION, _BOOK = "PubmedArticle/MedlineCitation", "PubmedBookArticle/BookDocument"
_ISSUED = f"{_CITATION}/Article/Journal/JournalIssue/PubDate"
_PATHS = {
    "record": ("PubmedArticle", "PubmedBookArticle"),
    "pmid": (f"{_CITATION}/PMID@Version", f"{_BOOK}/PMID@Version"),
    "deleted": ("DeleteCitation/PMID",),
    # A later path outranks an earlier: a chapter has a title of its own, and a whole book has not.
    "title": (
        f"{_CITATION}/Article/ArticleTitle",
        f"{_BOOK}/Book/BookTitle",
        f"{_BOOK}/ArticleTitle",
    ),
    "abstract": (f"{_CITATION}/Article/Abstract/AbstractText", f"{_BOOK}/Abstract/AbstractText"),
    "journal": (f"{_CITATION}/Article/Journal/Title",),
    "date": (
        f"{_ISSUED}/Year",
        f"{_ISSUED}/MedlineDate",
        f"{_BOOK}/Book/PubDate/Year",
        f"{_BOOK}/Book/PubDate/MedlineDate",
    ),
}
_TAG_PATHS = {
    "mesh": (f"{_CITATION}/MeshHeadingList/MeshHeading/DescriptorName@UI",),
    "chemical": (f"{_CITATION}/ChemicalList/Chemical/NameOfSubstance@UI",),
    "keyword": (f"{_CITATION}/KeywordList/Keyword", f"{_BOOK}/KeywordList/Keyword"),
}

_Found = dict[str, list[Values]]


def read(file: Input) -> Iterator[Chunk]:
    start = _START.match(file.stream.peek(_EDGE_BYTES))
    if not start:
        raise InputError(
            f"{file.name}: PubMed's XML starts with <PubmedArticleSet>, after at most a DOCTYPE "
            "that declares nothing of its own"
        )
    line = 1 + count_lines(file.stream.read(start.end()))
    if start[0].endswith(b"/>") and not file.stream.peek(_EDGE_BYTES).strip():
        return
    while True:
        data = file.piece(_RECORD_END, line)
        next_line = line + count_lines(data)
        if not file.stream.fill(1):
            break
        yield Deferred(len(data), _parse, file.name, file.options, data, line)
        line = next_line
    if not (end := _END.search(data)):
        raise InputError(
            f"{file.name}, line {next_line}: the file is truncated: "
            "it does not end with </PubmedArticleSet>"
        )
    yield Deferred(len(data), _parse, file.name, file.options, data[: end.start()], line)


def _parse(name: str, options: ReadOptions, data: bytes, line: int) -> Batch:
    try:
        return _batch_of(name, options, data)
    except (XmlError, BadRecordError):
        return joined(_one_by_one(name, options, data, line))


def _one_by_one(name: str, options: ReadOptions, data: bytes, line: int) -> Iterator[Batch]:
    """To say which record is bad, and to keep the others."""
    rejections = BatchBuilder(name, options)
    for record in _RECORD_START.split(data):
        try:
            yield _batch_of(name, options, record)
        except XmlError as error:
            rejections.reject(f"line {line + error.line - 1}", error)
        except BadRecordError as error:
            rejections.reject(f"line {line}", error)
        line += count_lines(record)
    yield rejections.batch


def _batch_of(file: str, options: ReadOptions, xml: bytes) -> Batch:
    sets = [name for name in _TAG_PATHS if name in options.tags]
    found = _find(xml, _PATHS | {name: _TAG_PATHS[name] for name in sets})
    tags = {name: _tags_by_record(found[name]) for name in sets}
    titles, journals, dates = (_by_record(found[name]) for name in ("title", "journal", "date"))
    abstracts = defaultdict(list)
    for values in found["abstract"]:
        for record, part in zip(values.records, values.texts, strict=True):
            abstracts[record].append(part.strip())
    pmids = {row[0]: row[1:] for values in found["pmid"] for row in zip(*values, strict=True)}
    deleted = defaultdict(list)
    for record, _, pmid in zip(*found["deleted"][0], strict=True):
        deleted[record].append(PageVersion(PUBMED, _number(pmid, "PMID"), 0, DELETION, -1))

    builder = BatchBuilder(file, options)
    batch = builder.batch
    articles = (record for values in found["record"] for record in values.records)
    for record in sorted([*deleted, *articles]):
        if record in deleted:
            batch.pages += deleted[record]
            continue
        if record not in pmids:
            raise BadRecordError("the record has no PMID")
        version, pmid = pmids[record]
        copy = _number(pmid, "PMID"), 0, _number(version or b"1", "version"), len(batch.ids)
        batch.pages.append(PageVersion(PUBMED, *copy))
        year = _YEAR.search(dates.get(record, ""))
        fields = {"year": year and year[0], "journal": journals.get(record)}
        own = {name: tags[name].get(record, b"") for name in sets}
        abstract = b"\n\n".join(abstracts[record])
        builder.add(str(copy[0]), titles.get(record, ""), abstract, fields, own)
    return batch


def _find(xml: bytes, wanted: dict[str, tuple[str, ...]]) -> _Found:
    paths = tuple(path for group in wanted.values() for path in group)
    values = plain_values_at(xml, paths)
    if values is None:
        values = values_at(_SEAM.sub(lambda seam: b"\n" * count_lines(seam[0]), xml), paths)
    return {name: [values[paths.index(path)] for path in wanted[name]] for name in wanted}


def _by_record(found: list[Values]) -> dict[int, str]:
    pairs = (pair for values in found for pair in zip(values.records, values.texts, strict=True))
    return {record: stripped.decode() for record, text in pairs if (stripped := text.strip())}


def _tags_by_record(found: list[Values]) -> dict[int, bytes]:
    """An element with a UI is labelled by its text. Any other is known by its text."""
    tags = {}
    for records, uis, texts in found:
        lines = [
            b"%b\t%b\n" % (ui, text) if ui else (" ".join(text.decode().split()) + "\n").encode()
            for ui, text in zip(uis, texts, strict=True)
        ]
        firsts = np.flatnonzero(np.diff(records, prepend=-1)).tolist()
        for first, end in itertools.pairwise([*firsts, len(lines)]):
            tags[records[first]] = b"".join(lines[first:end])
    return tags


def _number(digits: bytes, what: str) -> int:
    if not digits.strip().isdigit() or len(digits.strip()) > 18:
        raise BadRecordError(f"the {what} {digits.decode()[:40]!r} is not a number")
    return int(digits)
