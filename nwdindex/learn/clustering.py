"""From terms to their quartet tree."""

from collections.abc import Iterable
from dataclasses import replace

from nwdindex.analysis.frames import File
from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Method
from nwdindex.analysis.methods.registry import CLUSTERING, method_for
from nwdindex.analysis.methods.resampling import Resampling
from nwdindex.analysis.scope import Operand, Total, check_at_least, listed
from nwdindex.errors import InputError, UsageError, option
from nwdindex.learn.trees.support import branch_support
from nwdindex.learn.trees.tree import Tree, check_size, quartet_tree
from nwdindex.lists.matrices import read_matrix
from nwdindex.progress import waited_for
from nwdindex.search.unit import Unit

RESAMPLES = 100


def cluster(
    index: Index | None = None,
    terms: Iterable[Operand] | None = None,
    *,
    distances: File | None = None,
    encoding: str | None = None,
    method: str | Method | None = None,
    unit: str | Unit | None = None,
    n: Total = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Tree:
    """Arrange terms, or the rows of any distance matrix, in the tree of least quartet cost.

    The method is profile, or nwd if `unit` or `n` is given. Unknown terms are left out, and listed.
    """
    if distances is not None:
        if any(
            (index, terms, unit, n, method not in (None, "nwd"), resamples not in (0, RESAMPLES))
        ):
            raise UsageError(
                f"{option('distances')} takes no index, and no option that says how to count"
            )
        labels, matrix = read_matrix(distances, encoding)
        try:
            return quartet_tree(matrix, labels, seed=seed)
        except InputError as error:
            raise InputError(f"{distances}: {error}") from error
    if index is None or terms is None:
        raise UsageError(f"give an index and terms, or {option('distances')}")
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
        steps = zip(waited_for("Resampling", range(resamples)), resampled, strict=True)
        support = branch_support(tree.links, (matrix for _, matrix in steps), seed)
    provenance = {**tree.provenance, "resamples": resamples, **chosen.provenance()}
    return replace(tree, support=support, provenance=provenance)
