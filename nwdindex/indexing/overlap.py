"""Refuses to join corpora that share a source or a wiki page: it would be counted twice."""

import itertools

import numpy as np
from pyroaring import BitMap64

from nwdindex.corpus.plan import FROM_POSTINGS
from nwdindex.corpus.readers.wiki.wikis import may_be_one_wiki
from nwdindex.errors import InputError, option
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.contents import Corpus
from nwdindex.indexing.recipe import Recipe
from nwdindex.indexing.removal import values_of
from nwdindex.segment import columns


def refuse_divided(corpus: Corpus, recipe: Recipe, budget: Budget) -> None:
    """Postings of one document in two files would make two documents, whose tags never meet."""
    if FROM_POSTINGS not in recipe.sets.values():
        return
    budget.require("comparing the documents' ids", 24 * corpus.documents)
    keys = corpus.ids(0, corpus.documents)
    order = np.argsort(keys)
    for number in order[np.flatnonzero(np.diff(keys[order]) == 0)][:1]:
        (id,) = values_of(corpus, columns.ID, BitMap64([int(number)]))
        raise InputError(
            f"the document {id.decode()!r:.80} is in more than one file, and its postings must all "
            "be in one: join the files, and build from that"
        )


def refuse_overlap(
    old: Corpus, old_name: str, new: Corpus, new_name: str, budget: Budget
) -> BitMap64:
    """Returns the lesser overlap that is left: the documents of `new` that `old` has too."""
    both = old + new
    copies = both.copies(budget)
    hashes = {source["sha256"] for source in old.sources if source["documents"]}
    for source, span in itertools.islice(both.spans(), len(old.sources), None):
        is_copy = copies.numbers.range_cardinality(*span) == source["documents"]
        if source["documents"] and (is_copy or source["sha256"] in hashes):
            raise InputError(f"{source['name']} of {new_name} is already in {old_name}")
    for earlier, later in copies.outgrown:
        if earlier < len(old.sources) <= later:
            raise InputError(
                f"{new_name} holds every document of {old.sources[earlier]['name']}, "
                f"which is already in {old_name}"
            )
    for ours, theirs in itertools.product(sorted(old.pages), sorted(new.pages)):
        if may_be_one_wiki(ours, theirs) and (shared := old.pages[ours] & new.pages[theirs]):
            raise InputError(
                f"{len(shared):,} of the {theirs} pages in {new_name} are already in {old_name}, "
                f"page id {shared.min()} among them: build from all the sources at once, "
                f"which keeps each page's newest revision, or add with {option('replace', True)}"
            )
    first = old.documents
    return BitMap64(number - first for number in copies.numbers.iter_equal_or_larger(first))
