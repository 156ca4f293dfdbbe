"""Refuses to join corpora that share a source or a wiki page: it would be counted twice."""

import itertools
from functools import partial

from pyroaring import BitMap64

from nwdindex.corpus.plan import FROM_POSTINGS
from nwdindex.corpus.readers.wiki.wikis import may_be_one_wiki
from nwdindex.errors import InputError, option
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.contents import Corpus
from nwdindex.indexing.copies import report_doubts
from nwdindex.indexing.recipe import Recipe
from nwdindex.segment.columns import ID
from nwdindex.segment.keys import BYTES_TO_COMPARE


def refuse_divided(corpus: Corpus, recipe: Recipe, budget: Budget) -> None:
    """Postings of one document in two files would make two documents, whose tags never meet."""
    if FROM_POSTINGS not in recipe.sets.values():
        return
    keys = corpus.keys
    for numbers, _ in keys.repeats(partial(keys.hashes, ID), budget.at_once(BYTES_TO_COMPARE)):
        (id,) = keys.values(ID, numbers[:1])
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
    for source, span in old.spans():
        is_outgrown = copies.originals.range_cardinality(*span) == source["documents"]
        if source["documents"] and is_outgrown and copies.numbers.max() >= old.documents:
            raise InputError(
                f"{new_name} holds every document of {source['name']}, which is already in "
                f"{old_name}: {option('replace', True)} puts a newer version in its place"
            )
    for ours, theirs in itertools.product(sorted(old.pages), sorted(new.pages)):
        if may_be_one_wiki(ours, theirs) and (shared := old.pages[ours] & new.pages[theirs]):
            raise InputError(
                f"{len(shared):,} of the {theirs} pages in {new_name} are already in {old_name}, "
                f"page id {shared.min()} among them: build from all the sources at once, "
                f"which keeps each page's newest revision, or add with {option('replace', True)}"
            )
    first = old.documents
    report_doubts(both.keys, copies, since=first)
    return BitMap64(number - first for number in copies.numbers.iter_equal_or_larger(first))
