"""The ids of the documents behind each of many joint counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nwdindex.analysis.scope import Ints, Operand, Scope, check_at_least
from nwdindex.kernels.arrays import offsets_of
from nwdindex.machine import require_memory
from nwdindex.search.program import Query

EvidenceIds = list[list[str]]
"""For each row, the ids of the first documents in which a unit holds both of its terms."""

_BYTES_PER_ID = 48


def with_first(joint: Ints) -> tuple[Ints, Ints, Ints]:
    """The `pairs` of the first term with each of the others."""
    return np.zeros_like(joint), np.arange(len(joint)) + 1, joint


def evidence_ids(
    scope: Scope, terms: Sequence[Operand], f: Ints, pairs: Sequence[Any], most: int
) -> EvidenceIds | None:
    """Up to `most` a pair, unless that is 0. `pairs` are arrays: x, y, and the joint count.

    An x or a y is a place among the terms.
    """
    return evidence_ids_of(scope, scope.searcher._queries(terms if most else ()), f, pairs, most)


def evidence_ids_of(
    scope: Scope, queries: Sequence[Query], f: Ints, pairs: Sequence[Any], most: int
) -> EvidenceIds | None:
    check_at_least("evidence", most, 0)
    if not most:
        return None
    from nwdindex.kernels.sparse_rows import Met
    from nwdindex.search.sweep import first_documents

    met, most = Met(*pairs), int(min(most, 1 << 32))
    size = int(np.minimum(met.joint, most).sum()) + 2 * len(met.x)
    require_memory(_BYTES_PER_ID * size, "So much evidence", "ask for fewer ids or fewer rows")
    owners, documents = first_documents(scope.searcher, scope.unit, queries, f, met, most)
    distinct, places = np.unique(documents, return_inverse=True)
    ids = np.array(scope.searcher.ids(distinct), object)[places].tolist()
    bounds = offsets_of(np.bincount(owners, minlength=len(met.x))).tolist()
    return list(map(ids.__getitem__, map(slice, bounds, bounds[1:])))
