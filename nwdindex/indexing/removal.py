"""Deleting documents, and what else must go with them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pyroaring import BitMap64

from nwdindex.corpus import owners
from nwdindex.indexing import pages
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.contents import Corpus
from nwdindex.indexing.older import Presumptions, page_number
from nwdindex.indexing.titles import having_namings
from nwdindex.segment import ids as shown_ids
from nwdindex.segment.columns import ID, TITLE
from nwdindex.segment.keys import Keys, as_array

DELETED = "deleted"
BYTES_AN_ID = 400

_MOST_NAMED = 10


def deleted(corpus: Corpus, gone: BitMap64, work: Path, budget: Budget, progress: bool) -> Corpus:
    return forgetting(corpus, gone, work, budget).thinned(gone, DELETED, work, budget, progress)


def forgetting(corpus: Corpus, gone: BitMap64, work: Path, budget: Budget) -> Corpus:
    """Without the record of the pages that some documents are, which can then be added again."""
    if not corpus.pages:
        return corpus
    budget.require("deleting this many pages", BYTES_AN_ID * len(gone))
    forgotten: pages.PageSets = defaultdict(BitMap64)
    presumed = Presumptions(corpus)
    for key in corpus.keys.of(as_array(gone)):
        owner, *others = presumed.owners(key)
        if not others and (wiki := owners.wiki_of(owner)) is not None:
            forgotten[pages.known_as(wiki, corpus.pages)].add(page_number(key.id))
    return forgetting_pages(corpus, forgotten, gone, work)


def forgetting_pages(
    corpus: Corpus, forgotten: pages.PageSets, documents: BitMap64, work: Path
) -> Corpus:
    """Without the ids, revisions and titles of some pages, of which these are the documents."""
    if not any(forgotten.values()) and not (documents and corpus.namings):
        return corpus
    own = {
        wiki: forgotten.get(pages.known_as(wiki, forgotten), BitMap64()) for wiki in corpus.pages
    }
    titles = corpus.keys.values(TITLE, as_array(documents)) if corpus.namings else ()
    path = pages.rewritten(
        work, corpus.page_files, forgotten, corpus.namings, set(map(bytes.decode, titles))
    )
    known = {wiki: rest for wiki, seen in corpus.pages.items() if (rest := seen - own[wiki])}
    return replace(corpus, pages=known, page_files=(path,), namings=having_namings([path]))


def unknown_ids(keys: Keys, lengthened: shown_ids.Lengthened, ids: Sequence[bytes]) -> str:
    from rapidfuzz import fuzz, process

    first = ids[0].decode()
    close: Sequence[object] | None = None
    if not first.isdigit():  # any number is a slip away from another
        known = (id.decode() for span in keys.batches() for id in keys.values(ID, np.arange(*span)))
        close = process.extractOne(
            first, known, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=70
        )
    elif lengthened.placed:
        rows = as_array(keys.having(ID, ids[:1]) & lengthened.placed)[:1]
        close = tuple(map(bytes.decode, shown_ids.shown(keys, lengthened, rows)))
    others = ", ".join(f"{id.decode()!r:.60}" for id in ids[1:_MOST_NAMED])
    return (
        f"no document has the id {first!r:.80}"
        + (f" (did you mean {close[0]!r:.80}?)" if close else "")
        + (f", nor {others}" if others else "")
        + (f" and {len(ids) - _MOST_NAMED:,} more" if ids[_MOST_NAMED:] else "")
    )
