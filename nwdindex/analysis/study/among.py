"""The terms that a listing ranks in place of all words."""

from collections.abc import Iterable, Sequence

import numpy as np

from nwdindex.analysis.scope import Ints, Operand, listed
from nwdindex.search.expression import Expression, is_plain
from nwdindex.search.searcher import Searcher

Among = str | Iterable[Operand] | None
"""The name of a set of tags or concepts, or a list of terms."""

_AT_ONCE = 1 << 12


def candidates(searcher: Searcher, among: Among) -> Sequence[Operand] | None:
    if isinstance(among, str):
        return searcher.members(among).terms
    return None if among is None else list(dict.fromkeys(listed(among)))


def occurrences_of(searcher: Searcher, operands: Sequence[Operand]) -> Ints:
    if any(isinstance(one, Expression) and not is_plain(one) for one in operands):
        return np.array([searcher.occurrences(one) for one in operands], np.int64)
    batches = [operands[at : at + _AT_ONCE] for at in range(0, len(operands), _AT_ONCE)]
    counts = (np.bincount(searcher.hits(own).operands, minlength=len(own)) for own in batches)
    return np.concatenate([np.empty(0, np.int64), *counts])
