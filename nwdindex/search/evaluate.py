"""A query to the units of one segment that hold it."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nwdindex.kernels import edges
from nwdindex.kernels.arrays import I32s
from nwdindex.kernels.strings import Strings
from nwdindex.search.expression import And, Expression, Near, Not, Or, Prefix, Term, alternatives
from nwdindex.search.grid import Grid
from nwdindex.search.normal_form import token_lines
from nwdindex.search.phrase import phrase_starts
from nwdindex.segment import dictionary, layout, lists
from nwdindex.segment.reader import Segment


class Occurrences(NamedTuple):
    starts: I32s
    length: int


def occurrences(segment: Segment, leaf: Expression) -> Occurrences:
    if isinstance(leaf, Prefix):
        prefix = leaf.text.encode()
        _, entries = dictionary.read_range(segment, prefix, prefix + b"\xff")
        return Occurrences(np.sort(lists.positions_of(segment, entries)), 1)
    assert isinstance(leaf, Term)
    entries = dictionary.look_up(segment, Strings.from_lines(token_lines([leaf.text])))
    return Occurrences(phrase_starts(segment, entries), len(entries))


def _by_length(segment: Segment, side: Expression) -> list[Occurrences]:
    groups = defaultdict(list)
    for leaf in alternatives(side):
        starts, length = occurrences(segment, leaf)
        groups[length].append(starts)
    return [
        Occurrences(np.sort(np.concatenate(parts)) if parts[1:] else parts[0], length)
        for length, parts in groups.items()
    ]


def near_pairs(segment: Segment, near: Near) -> Iterator[tuple[Occurrences, Occurrences]]:
    """Occurrences that are near enough, side by side: each earlier one with the first after it.

    A unit that holds any pair holds one of these.
    """
    distance = min(near.distance, layout.MAX_POSITIONS)
    rights = _by_length(segment, near.right)
    for left in _by_length(segment, near.left):
        for right in rights:
            for earlier, later in ((left, right), (right, left)):
                following = np.searchsorted(later.starts, earlier.starts + earlier.length)
                seconds = later.starts[following[following < len(later.starts)]]
                firsts = earlier.starts[: len(seconds)]
                close = seconds - firsts - earlier.length < distance
                yield earlier._replace(starts=firsts[close]), later._replace(starts=seconds[close])


def units_with(grid: Grid, query: str | Expression) -> I32s:
    """The edges of the units that hold a query in normal form."""
    match query:
        case str():
            return units_with(grid, Term(query))
        case And(operands):
            return units_with_all(grid, operands)
        case Or(operands):
            return edges.union([units_with(grid, operand) for operand in operands], grid.units)
        case Not(operand):
            others = edges.complement(units_with(grid, operand), grid.units)
            return edges.intersection(others, grid.everything())
        case Near():
            pairs = near_pairs(grid.segment, query)
            spans = [grid.holding(a.starts, b.starts + b.length) for a, b in pairs]
            return edges.union(spans, grid.units)
    return grid.holding(*occurrences(grid.segment, query))


def units_with_all(grid: Grid, queries: Iterable[str | Expression]) -> I32s:
    sets = (units_with(grid, query) for query in queries)
    first = next(sets, None)
    return grid.everything() if first is None else functools.reduce(edges.intersection, sets, first)
