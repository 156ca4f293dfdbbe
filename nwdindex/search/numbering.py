"""Pairs of operands as pairs of numbers, which is most of the cost of counting small lists."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized

import numpy as np

from nwdindex.errors import UsageError
from nwdindex.kernels.arrays import I64s
from nwdindex.query.expression import Operand


def _holds_terms(kind: type) -> bool:
    """A string of two letters, numpy's too, would otherwise pass for a pair."""
    return issubclass(kind, Sized) and not issubclass(kind, str)


def numbered(pairs: Iterable[Sequence[Operand]]) -> tuple[list[Operand], I64s]:
    """The distinct operands, and a row for each pair with the places of its two."""
    pairs = pairs if isinstance(pairs, list) else list(pairs)
    if not (all(map(_holds_terms, set(map(type, pairs)))) and set(map(len, pairs)) <= {2}):
        odd = next(pair for pair in pairs if not _holds_terms(type(pair)) or len(pair) != 2)
        raise UsageError(f"a pair is two terms, and {odd!r:.60} is not")
    known: dict[Operand, int] = defaultdict(itertools.count().__next__)
    flat = map(known.__getitem__, itertools.chain.from_iterable(pairs))
    places = np.fromiter(flat, np.int64, 2 * len(pairs)).reshape(-1, 2)
    return list(known), places
