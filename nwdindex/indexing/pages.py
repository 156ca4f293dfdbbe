"""Wiki pages: which copy of each counts, and which pages and titles an index has seen."""

import io
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np
import zstandard
from pyroaring import BitMap64

from nwdindex.corpus.model import DELETION, PUBMED, Naming, PageVersion
from nwdindex.corpus.readers.wiki.wikis import fullest_names
from nwdindex.indexing.versions import Versions
from nwdindex.kernels.arrays import I64s
from nwdindex.store.manifest import PAGES_SUFFIX, Manifest
from nwdindex.store.paged import PagedFile, paged_writer

OLDER_COPY = "older copy of a page"
NAMINGS = "<titles>"
"""Beside a section for each wiki, a file may have this one: zstd frames of JSON Lines."""

PageTables = Mapping[str, I64s]
"""For each wiki, a row for each copy: page, timestamp, revision, and document number or -1."""
PageSets = dict[str, BitMap64]

_PAGE, _TIMESTAMP, _REVISION, _DOCUMENT = range(4)
_ROWS_AT_ONCE = 1 << 19
_NAMINGS_AT_ONCE = 1 << 16


def tabulate(pages: Sequence[PageVersion], first_document: int) -> PageTables:
    rows = defaultdict(list)
    for page in pages:
        rows[page.wiki].append(page[1:])
    return renumbered({wiki: np.array(rows[wiki], np.int64) for wiki in rows}, first_document)


def renumbered(tables: PageTables, first_document: int) -> PageTables:
    shift = np.array([0, 0, 0, first_document])
    return {wiki: rows + shift * (rows[:, [_DOCUMENT]] >= 0) for wiki, rows in tables.items()}


def find_stale(tables: Callable[[], Iterator[PageTables]]) -> tuple[BitMap64, PageSets]:
    """The documents that a newer copy outdates, and all the pages seen.

    `tables` is called for each pass over the copies. Of equally new copies the first counts, and
    in PubMed the last.
    """
    names = fullest_names({wiki for batch in tables() for wiki in batch})

    def each_table() -> Iterator[tuple[str, I64s]]:
        return ((names[wiki], table) for batch in tables() for wiki, table in batch.items())

    seen: PageSets = defaultdict(BitMap64)
    repeated: PageSets = defaultdict(BitMap64)
    repeats = 0
    for wiki, table in each_table():
        pages, copies = np.unique(table[:, _PAGE], return_counts=True)
        present, known = BitMap64(pages.tolist()), len(seen[wiki])
        repeated[wiki] |= (seen[wiki] & present) | BitMap64(pages[copies > 1].tolist())
        seen[wiki] |= present
        repeats += len(table) - (len(seen[wiki]) - known)

    stale = BitMap64()
    passes = -(-2 * repeats // _ROWS_AT_ONCE)
    for share in range(passes):
        rivals = defaultdict(list)
        for wiki, table in each_table():
            table = table[table[:, _PAGE] % passes == share]
            contested = repeated[wiki] & BitMap64(table[:, _PAGE].tolist())
            rivals[wiki].append(table[np.isin(table[:, _PAGE], list(contested))])
        for wiki, parts in rivals.items():
            rows = np.concatenate(parts)
            stale.update(_losers(_in_pubmed_order(rows) if wiki == PUBMED else rows).tolist())
    return stale, dict(seen)


def find_versions(tables: Iterable[PageTables]) -> Versions:
    copies = (batch[PUBMED] for batch in tables if PUBMED in batch)
    unusual = (rows[rows[:, _REVISION] != 1][:, [_PAGE, _REVISION]].tolist() for rows in copies)
    return Versions.of(itertools.chain.from_iterable(unusual))


def _in_pubmed_order(copies: I64s) -> I64s:
    """Last read first, and with the number of deletions so far in place of the time."""
    copies = copies[np.argsort(copies[:, _PAGE], kind="stable")]
    copies[:, _TIMESTAMP] = np.cumsum(copies[:, _REVISION] == DELETION)
    return copies[::-1]


def _losers(copies: I64s) -> I64s:
    copies = copies[np.lexsort((-copies[:, _REVISION], -copies[:, _TIMESTAMP], copies[:, _PAGE]))]
    documents: I64s = copies[1:, _DOCUMENT][copies[1:, _PAGE] == copies[:-1, _PAGE]]
    return documents[documents >= 0]


def packed(namings: list[Naming]) -> bytes:
    return zstandard.compress(msgspec.json.Encoder().encode_lines(namings), 1) if namings else b""


def write_namings(folder: Path, namings: Iterator[Naming]) -> Path:
    with paged_writer(folder) as out:
        with out.section(NAMINGS):
            while some := list(itertools.islice(namings, _NAMINGS_AT_ONCE)):
                out.append(packed(some))
        return out.finish({}, PAGES_SUFFIX, durable=False)


def namings_in(files: Iterable[Path]) -> Iterator[Naming]:
    decode = msgspec.json.Decoder(Naming).decode
    for path in files:
        frames = PagedFile(path).section(NAMINGS)
        reader = zstandard.ZstdDecompressor().stream_reader(frames, read_across_frames=True)
        yield from map(decode, io.BufferedReader(reader))


def having_namings(files: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(path for path in files if NAMINGS in PagedFile(path).sections)


def wikis_in(file: PagedFile) -> list[str]:
    return [name for name in file.sections if name != NAMINGS]


def write_pages(folder: Path, pages: PageSets, namings: Sequence[Path], versions: Versions) -> Path:
    with paged_writer(folder) as out:
        for wiki in sorted(pages):
            out.add(wiki, BitMap64(iter(pages[wiki])).serialize())
        if namings:
            with out.section(NAMINGS):
                for path in namings:
                    out.append(PagedFile(path).section(NAMINGS))
        raised = sorted(versions.raised.items())
        return out.finish({"versions": raised} if raised else {}, PAGES_SUFFIX)


def read_versions(index: Path, manifest: Manifest) -> Versions:
    meta = PagedFile(index / manifest["pages"]).meta if manifest["pages"] else {}
    return Versions(dict(meta.get("versions", ())))


def read_pages(index: Path, manifest: Manifest) -> PageSets:
    if manifest["pages"] is None:
        return {}
    file = PagedFile(index / manifest["pages"])
    return {wiki: BitMap64.deserialize(bytes(file.section(wiki))) for wiki in wikis_in(file)}
