"""Keeping the record of steps, and the list of sources, true as documents go."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from pyroaring import BitMap64

from nwdindex.corpus.sources import run_record
from nwdindex.segment.keys import as_array, as_bitmap
from nwdindex.store.manifest import SourceEntry
from nwdindex.store.steps import RUN, File, Step, files_in, with_files

_SOME_FILES = "some files"


def as_ranges(places: BitMap64) -> str:
    numbers = as_array(places)
    runs = np.flatnonzero(np.diff(numbers) > 1)
    firsts, lasts = numbers[np.r_[0, runs + 1]].tolist(), numbers[np.r_[runs, -1]].tolist()
    return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))


def from_ranges(text: str, most: int, offset: int = 0) -> BitMap64:
    places = BitMap64()
    for part in filter(None, text.split(",")):
        first, _, last = part.partition("-")
        if not 1 <= int(first) <= int(last or first) <= most:
            raise ValueError(f"{part:.40} is not among {most:,} documents")
        places.add_range(offset + int(first), offset + int(last or first) + 1)
    return places


def places_gone(file: File) -> BitMap64:
    return from_ranges(",".join((file.removed or {}).values()), file.read)


def less(steps: Sequence[Step], gone: BitMap64, reason: str) -> list[Step]:
    """The steps, with each file knowing which of its documents are `gone`."""
    numbers, first = as_array(gone), 0

    def thinned(file: File) -> File:
        nonlocal first
        start, first = first, first + file.documents
        if not gone.range_cardinality(start, first):
            return file
        removed = file.removed or {}
        left = as_array(BitMap64(range(1, file.read + 1)) - places_gone(file))
        own = numbers[slice(*numbers.searchsorted([start, first]))] - start
        places = as_bitmap(left[own]) | from_ranges(removed.get(reason, ""), file.read)
        removed = dict(sorted({**removed, reason: as_ranges(places)}.items()))
        return replace(file, documents=file.documents - len(own), removed=removed)

    return with_files(steps, thinned)


def forgetting(before: Sequence[Step], after: Sequence[Step]) -> tuple[list[Step], set[str]]:
    """Without the files that have just lost their last document, whose names are returned too.

    A file's name may be its document's id, and its checksum tells what a short one said.
    """
    earlier, names = files_in(before), set()

    def forgotten(file: File) -> File | None:
        if next(earlier).documents == file.documents:
            return file
        if file.documents:  # an older index does not know which files of a run are left
            return replace(file, name=_SOME_FILES) if file.format == RUN else file
        if file.describes:
            return file
        names.add(file.name)
        return replace(file, name="") if file.redirects else None

    return with_files(after, forgotten), names


def sources_left(
    before: Sequence[SourceEntry], after: Sequence[SourceEntry], steps: Sequence[Step]
) -> Iterator[SourceEntry]:
    """The sources, described by nothing but the files that they still have documents of."""
    files = (file for file in files_in(steps) if file.documents)
    for old, source in zip(before, after, strict=True):
        own, wanted = [], source["documents"]
        while wanted > 0:
            own.append(next(files))
            wanted -= own[-1].documents
        if old == source or (own and source["format"] != RUN):
            yield source
        elif own:
            record = run_record(own)
            yield source | {"name": record.name, "bytes": record.bytes, "sha256": record.sha256}
