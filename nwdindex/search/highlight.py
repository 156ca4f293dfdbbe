"""The occurrences behind a count: those that lie whole in a counted unit."""

from collections.abc import Iterator, Sequence

import numpy as np

from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import Flags, I32s
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, keep_alive
from nwdindex.query.expression import And, Expression, Near, Operand, Or, as_expression
from nwdindex.search.evaluate import spans_of, units_with
from nwdindex.search.grid import Grid, spans_to_edges
from nwdindex.search.program import Translator

_NONE = np.empty((0, 2), np.int32)


@kernel
def _flag_held(grid: int, found: I32s, units: I32s, held: Flags) -> None:
    room = np.empty(2, np.int32)
    for i in range(len(found)):
        span, holders = address_of(found) + 8 * i, address_of(room)
        ranges = spans_to_edges(grid, span, 1, 2, span + 4, 0, holders) >> 1
        held[i] = range_sets.intersect(holders, ranges, address_of(units), len(units) >> 1, 0) > 0
    keep_alive(room)


def held_by(grid: Grid, found: I32s, units: I32s) -> Flags:
    """Which spans lie whole in one of some units."""
    flags = np.empty(len(found), np.bool_)
    _flag_held(grid.handle, found, units, flags)
    return flags


def counted_spans(grid: Grid, translator: Translator, operands: Sequence[Operand]) -> list[I32s]:
    """For each part of the operands that a unit has to hold, a row for each of its occurrences."""
    units = units_with(grid, "".join(map(translator.query, operands)))
    counted = grid.within(units)

    def held(expression: Expression) -> I32s:
        found = spans_of(counted, [expression.atoms(translator)])[1]
        return found[held_by(grid, found, units)]

    def parts(expression: Expression) -> Iterator[I32s]:
        if isinstance(expression, And):
            for operand in expression.operands:
                yield from parts(operand)
        elif isinstance(expression, Or):
            yield np.concatenate(
                [_NONE, *(part for one in expression.operands for part in parts(one))]
            )
        elif isinstance(expression, Near):
            starts, ends = held(expression).T
            for side in map(held, (expression.left, expression.right)):
                yield side[np.isin(side[:, 0], starts) | np.isin(side[:, 1], ends)]
        elif expression.placed(translator):
            yield held(expression)

    return [part for operand in operands for part in parts(as_expression(operand))]
