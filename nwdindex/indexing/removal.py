"""Which of an index's documents go, by their ids, and what else must go with them."""

import array
import itertools
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pyroaring import BitMap64

from nwdindex.corpus.model import PUBMED
from nwdindex.corpus.readers.wiki.wikis import may_be_one_wiki
from nwdindex.errors import InputError, option
from nwdindex.indexing import pages
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.contents import Corpus
from nwdindex.kernels.arrays import I64s
from nwdindex.segment import columns
from nwdindex.segment.reader import Segment

DELETED, REPLACED = "deleted", "replaced by a later copy"

_BYTES_AN_ID = 200
_LONGEST_PAGE_ID = 19
_MOST_NAMED = 10


def as_bitmap(numbers: I64s) -> BitMap64:
    return BitMap64(array.array("Q", numbers.astype(np.int64).tobytes()))


def all_ids(corpus: Corpus) -> Iterator[bytes]:
    return itertools.chain.from_iterable(Segment(p.path).column(columns.ID) for p in corpus.parts)


def with_ids(corpus: Corpus, ids: Container[bytes]) -> BitMap64:
    return BitMap64(itertools.compress(itertools.count(), map(ids.__contains__, all_ids(corpus))))


def values_of(corpus: Corpus, column: str, documents: BitMap64) -> Iterator[bytes]:
    for number, own in corpus.shares(documents).items():
        yield from Segment(corpus.parts[number].path).column(column).take(own)


def _page_ids(ids: Iterable[bytes]) -> BitMap64:
    return BitMap64(int(id) for id in ids if id.isdigit() and len(id) <= _LONGEST_PAGE_ID)


def deleted(corpus: Corpus, gone: BitMap64, work: Path, budget: Budget, progress: bool) -> Corpus:
    """Less some documents, and the record of their pages, which can then be added again."""
    left = corpus.thinned(gone, DELETED, work, budget, progress)
    if corpus.pages:
        forgotten = _page_ids(values_of(corpus, columns.ID, gone))
        if len(corpus.pages) > 1:  # two wikis may each have a page of one id
            forgotten -= _page_ids(all_ids(left))
        known = {wiki: rest for wiki, own in corpus.pages.items() if (rest := own - forgotten)}
        left = replace(left, pages=known, versions=corpus.versions.without(forgotten))
    if corpus.namings:
        budget.require("deleting this many pages", _BYTES_AN_ID * len(gone))
        titles = {title.decode() for title in values_of(corpus, columns.TITLE, gone)}
        kept = (n for n in pages.namings_in(corpus.namings) if n.target or n.title not in titles)
        left = replace(left, namings=(pages.write_namings(work, kept),))
    return left


def outdated(old: Corpus, new: Corpus, budget: Budget) -> tuple[BitMap64, BitMap64]:
    """The documents of each that a later one of the same id replaces.

    A wiki's page, or a PubMed record, is outdated too by a copy that is no document, such as a
    redirect or a deletion. It is never outdated by a page of another wiki, nor a record by a
    lower version.
    """
    if new.numbered:
        raise InputError(
            "some records of the input have no id, and their numbers would replace other "
            f"documents: name the field with {option('id_field')}"
        )
    new_pages = BitMap64.union(BitMap64(), *new.pages.values())
    budget.require("replacing this many documents", _BYTES_AN_ID * (new.documents + len(new_pages)))
    last: dict[bytes, int] = {}
    repeated = BitMap64()
    for number, id in enumerate(all_ids(new)):
        if not (new_pages and _page_ids([id]) & new_pages):
            if id in last:
                repeated.add(last[id])
            last[id] = number

    revised = BitMap64()
    for wiki, own in new.pages.items():
        same = [known for name, known in old.pages.items() if may_be_one_wiki(name, wiki)]
        others = BitMap64.union(BitMap64(), *old.pages.values()) - BitMap64.union(BitMap64(), *same)
        revised |= own - others
    outranked = BitMap64(old.versions.outranking(new.versions)) & new.pages.get(PUBMED, BitMap64())
    if outranked:
        repeated |= with_ids(new, {b"%d" % pmid for pmid in outranked})
    page_ids = {b"%d" % page for page in revised - outranked}
    gone = with_ids(old, page_ids | last.keys())
    found = Counter(values_of(old, columns.ID, gone)) if page_ids else Counter()
    for id in (id for id, count in found.items() if count > 1 and id in page_ids):
        raise InputError(
            f"{found[id]} documents of the index have the id {id.decode()}, so it is not clear "
            "which is the page to replace: build from all the sources at once"
        )
    return gone, repeated


def find(corpus: Corpus, ids: Sequence[bytes], budget: Budget) -> tuple[BitMap64, list[bytes]]:
    """The documents with some ids, and the ids that none has."""
    budget.require("this list of ids", _BYTES_AN_ID * len(ids))
    missing = dict.fromkeys(ids)
    found = with_ids(corpus, missing)
    for id in values_of(corpus, columns.ID, found):
        missing.pop(id, None)
    return found, list(missing)


def unknown_ids(corpus: Corpus, ids: Sequence[bytes]) -> str:
    from rapidfuzz import fuzz, process

    first, close = ids[0].decode(), None
    if not first.isdigit():  # any number is a slip away from another
        known = map(bytes.decode, all_ids(corpus))
        close = process.extractOne(
            first, known, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=70
        )
    others = ", ".join(f"{id.decode()!r:.60}" for id in ids[1:_MOST_NAMED])
    return (
        f"no document has the id {first!r:.80}"
        + (f" (did you mean {close[0]!r:.80}?)" if close else "")
        + (f", nor {others}" if others else "")
        + (f" and {len(ids) - _MOST_NAMED:,} more" if ids[_MOST_NAMED:] else "")
    )
