"""Refuses to join corpora that share a source or a wiki page: it would be counted twice."""

from collections.abc import Iterator

import numpy as np
from pyroaring import BitMap64

from nwdindex.errors import InputError
from nwdindex.indexing.ingest import Corpus
from nwdindex.store.manifest import SourceEntry
from nwdindex.store.paged import PagedFile

_DIGESTS_AT_ONCE = 1 << 21


def refuse_overlap(old: Corpus, old_name: str, new: Corpus, new_name: str) -> None:
    # By documents, not by the file's hash, to see through recompression and a file that grew.
    for source in _sources_within(new, old):
        raise InputError(f"{source['name']} of {new_name} is already in {old_name}")
    for source in _sources_within(old, new):
        raise InputError(
            f"{new_name} holds every document of {source['name']}, which is already in {old_name}"
        )
    for wiki in old.pages.keys() & new.pages.keys():
        if shared := old.pages[wiki] & new.pages[wiki]:
            raise InputError(
                f"{len(shared):,} of the {wiki} pages in {new_name} are already in {old_name}, "
                f"page id {shared.min()} among them: build from all the sources at once, "
                "which keeps each page's newest revision"
            )


def _digests(corpus: Corpus) -> Iterator[tuple[int, np.ndarray]]:
    """The first halves of the digests, in slices, each with its first document's number."""
    first = 0
    for part in corpus.parts:
        halves = PagedFile(part.path).array("digests", np.int64)[::2]
        for start in range(0, len(halves), _DIGESTS_AT_ONCE):
            yield first + start, halves[start : start + _DIGESTS_AT_ONCE]
        first += len(halves)


def _sources_within(corpus: Corpus, other: Corpus) -> Iterator[SourceEntry]:
    """The sources of `corpus` all of whose documents `other` has too."""
    shared = BitMap64()
    for _, theirs in _digests(other):
        known = np.sort(theirs)
        for first, ours in _digests(corpus):
            nearest = known[np.minimum(np.searchsorted(known, ours), len(known) - 1)]
            shared.update((first + np.flatnonzero(nearest == ours)).tolist())
    first = 0
    for source in corpus.sources:
        end = first + source["documents"]
        if end > first and shared.range_cardinality(first, end) == end - first:
            yield source
        first = end
