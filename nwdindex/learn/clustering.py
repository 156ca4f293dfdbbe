"""From terms to their quartet tree."""

from collections.abc import Iterable
from dataclasses import replace

from nwdindex.analysis.index import Index
from nwdindex.analysis.scope import Operand, Total, listed
from nwdindex.learn.methods.base import Method
from nwdindex.learn.methods.registry import method_for
from nwdindex.learn.trees.tree import Tree, check_size, quartet_tree
from nwdindex.search.unit import Unit


def cluster(
    index: Index,
    terms: Iterable[Operand],
    *,
    method: str | Method = "nwd",
    unit: str | Unit | None = None,
    n: Total = None,
    seed: int = 0,
) -> Tree:
    """The quartet tree of the distances between `terms`. Unknown terms are left out, and listed."""
    terms = listed(terms)
    check_size(len(terms))
    chosen = method_for(index, method, unit, n)
    chosen.require_distinct(terms)
    tree = quartet_tree(chosen.distances(terms), [str(term) for term in terms], seed=seed)
    return replace(tree, provenance=tree.provenance | chosen.provenance())
