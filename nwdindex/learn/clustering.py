"""From terms to their quartet tree."""

from collections.abc import Iterable
from dataclasses import replace

from tqdm import tqdm

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Method
from nwdindex.analysis.methods.registry import CLUSTERING, method_for
from nwdindex.analysis.methods.resampling import Resampling
from nwdindex.analysis.scope import Operand, Total, check_at_least, listed
from nwdindex.learn.trees.support import branch_support
from nwdindex.learn.trees.tree import Tree, check_size, quartet_tree
from nwdindex.search.unit import Unit

RESAMPLES = 100


def cluster(
    index: Index,
    terms: Iterable[Operand],
    *,
    method: str | Method | None = None,
    unit: str | Unit | None = None,
    n: Total = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Tree:
    """The quartet tree of the distances between `terms`. Unknown terms are left out, and listed.

    The method is profile, or nwd if there is a `unit` or an `n`. Each branch's support comes from
    so many `resamples` of the documents, and 0 leaves it out.
    """
    terms = listed(terms)
    check_size(len(terms))
    check_at_least("resamples", resamples, 0)
    chosen = method_for(index, method, unit, n, job=CLUSTERING, terms=terms)
    chosen.require_distinct(terms)
    tree = quartet_tree(chosen.distances(terms), [str(term) for term in terms], seed=seed)
    support = None
    if index.total() < 2:  # one document is all of every resample, which would prove nothing
        resamples = 0
    if resamples:
        leaves = [term for term in terms if str(term) in tree.labels]
        resampled = chosen.resampled(leaves, Resampling(index, resamples, seed))
        shown = tqdm(resampled, "resamples", resamples, leave=False, disable=None, delay=1)
        support = branch_support(tree.links, shown, seed)
    provenance = {**tree.provenance, "resamples": resamples, **chosen.provenance()}
    return replace(tree, support=support, provenance=provenance)
