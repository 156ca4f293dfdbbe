"""Refuses to join corpora that share a source or a wiki page: it would be counted twice."""

import array
import logging
from collections.abc import Iterator

import numpy as np
from pyroaring import BitMap64

from nwdindex.errors import InputError
from nwdindex.indexing.ingest import Corpus
from nwdindex.kernels.arrays import I64s
from nwdindex.store.manifest import SourceEntry
from nwdindex.store.paged import PagedFile

DIGESTS_AT_ONCE = 1 << 20


def refuse_overlap(old: Corpus, old_name: str, new: Corpus, new_name: str) -> None:
    # By the file's hash, which sees through a new name and other options, and by documents,
    # which sees through recompression and a file that grew.
    hashes = {source["sha256"] for source in old.sources if source["documents"]}
    same_file = [s for s in new.sources if s["documents"] and s["sha256"] in hashes]
    in_old, in_new = _shared_documents(old, new)
    for source in (*same_file, *_sources_within(new, in_new)):
        raise InputError(f"{source['name']} of {new_name} is already in {old_name}")
    for source in _sources_within(old, in_old):
        raise InputError(
            f"{new_name} holds every document of {source['name']}, which is already in {old_name}"
        )
    for wiki in sorted(old.pages.keys() & new.pages.keys()):
        if shared := old.pages[wiki] & new.pages[wiki]:
            raise InputError(
                f"{len(shared):,} of the {wiki} pages in {new_name} are already in {old_name}, "
                f"page id {shared.min()} among them: build from all the sources at once, "
                "which keeps each page's newest revision"
            )
    if in_new:
        logging.getLogger("nwdindex").warning(
            "%s of the documents in %s have the id, title and text of one in %s. Both count.",
            f"{len(in_new):,}",
            new_name,
            old_name,
        )


def _sorted_digests(corpus: Corpus) -> Iterator[tuple[I64s, I64s]]:
    """The first halves of the digests, in sorted batches, each with its document's number."""
    batch, used, first = np.empty(DIGESTS_AT_ONCE, np.int64), 0, 0
    total = sum(part.documents for part in corpus.parts)
    for part in corpus.parts:
        rest = PagedFile(part.path).array("digests", np.int64)[::2]
        while len(rest):
            taken, rest = rest[: len(batch) - used], rest[len(batch) - used :]
            batch[used : used + len(taken)] = taken
            used += len(taken)
            if used == len(batch) or first + used == total:
                order = np.argsort(batch[:used])
                yield batch[order], order + first
                first, used = first + used, 0


def _shared_documents(old: Corpus, new: Corpus) -> tuple[BitMap64, BitMap64]:
    """The numbers, in each corpus, of the documents that the other has too."""
    in_old, in_new = BitMap64(), BitMap64()
    for old_digests, old_numbers in _sorted_digests(old):
        for new_digests, new_numbers in _sorted_digests(new):
            in_old |= _found(old_digests, old_numbers, new_digests)
            in_new |= _found(new_digests, new_numbers, old_digests)
    return in_old, in_new


def _found(digests: I64s, numbers: I64s, among: I64s) -> BitMap64:
    nearest = among.take(np.searchsorted(among, digests), mode="clip")
    return BitMap64(array.array("Q", numbers[nearest == digests].tobytes()))


def _sources_within(corpus: Corpus, shared: BitMap64) -> Iterator[SourceEntry]:
    """The sources all of whose documents are shared."""
    first = 0
    for source in corpus.sources:
        end = first + source["documents"]
        if end > first and shared.range_cardinality(first, end) == end - first:
            yield source
        first = end
