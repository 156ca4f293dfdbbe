"""Reading sources to batches, and writing small dumps, for the tests of the readers."""

import bz2
import gzip
import lzma
from dataclasses import dataclass
from xml.sax.saxutils import escape

import zstandard

from nwdindex.corpus.batches import joined
from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import Batch, ReadOptions
from nwdindex.corpus.plan import Plan

COMPRESSORS = {
    "gz": lambda data: gzip.compress(data, 1),
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": zstandard.ZstdCompressor(write_checksum=True).compress,
}


@dataclass
class Result:
    plan: Plan
    chunks: list
    batch: Batch

    @property
    def documents(self):
        return documents_of(self.batch)

    @property
    def ids(self):
        return [id.decode() for id in self.batch.ids]

    @property
    def texts(self):
        return [text.decode() for text in self.batch.texts]

    @property
    def formats(self):
        return [source.record().format for source in self.plan.sources]


def documents_of(batch):
    columns = zip(batch.ids, batch.titles, batch.texts, strict=True)
    return [tuple(value.decode() for value in document) for document in columns]


def read(sources, *, jobs=1, memory=2 << 30, **options):
    plan = discover(sources, ReadOptions(**options))
    chunks = [
        chunk for source in plan.sources for chunk in source.chunks(jobs, lambda _: None, memory)
    ]
    batch = joined(chunk.parse() for chunk in chunks)
    if batch.ids:
        plan.check_fields(batch.offered)
        plan.report(batch.notes, batch.partners)
    return Result(plan, chunks, batch)


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def revision(text, id=1, year=2020, more=""):
    return (
        f"  <revision>\n<id>{id}</id>\n<timestamp>{year}-01-01T00:00:00Z</timestamp>\n"
        f"<contributor><id>77</id></contributor>{more}\n<text>{escape(text)}</text>\n</revision>\n"
    )


def page(id, title, *revisions, ns=0, more=""):
    namespace = "" if ns is None else f"<ns>{ns}</ns>"
    number = "" if id is None else f"<id>{id}</id>"
    body = "".join(part if "<revision>" in part else revision(part) for part in revisions)
    return f"<page>\n<title>{title}</title>\n{namespace}{number}{more}\n{body}</page>\n"


def dump(*pages, site="<dbname>enwiki</dbname>"):
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"\n xml:lang="en">\n'
        f"<siteinfo>{site}</siteinfo>\n{''.join(pages)}</mediawiki>\n"
    )
