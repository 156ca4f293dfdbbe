"""Sums of weighted rows of floats, which stay in vector registers until they are complete.

numba has no value of a vector type, and LLVM keeps an array's running sums in memory.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from nwdindex.kernels.arrays import F32s

WIDTH = 64
"""The floats in a row of a tile."""
_CACHE_LINE = 64


def zeros(rows: int) -> F32s:
    """A tile whose rows start at cache lines. numpy's own would take twice the loads."""
    room = np.zeros(rows * WIDTH + _CACHE_LINE, np.float32)
    first = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[first : first + rows * WIDTH].reshape(rows, WIDTH)


def _add_fours(context: Any, total: Any, tile: Any, rows: Any, weights: Any, fours: Any) -> Any:
    row, small = ir.VectorType(ir.FloatType(), WIDTH), ir.IntType(32)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        total, tile, rows, weights = (
            builder.inttoptr(address, kind.as_pointer())
            for address, kind in zip(arguments, (row, row, small, row.element), strict=False)
        )

        def weighted(cell: Any) -> Any:
            number, weight = (builder.load(builder.gep(own, [cell])) for own in (rows, weights))
            first = builder.insert_element(row(None), weight, small(0))
            every = builder.shuffle_vector(first, first, ir.VectorType(small, WIDTH)(None))
            return builder.fmul(every, builder.load(builder.gep(tile, [number]), align=4))

        sums = cgutils.alloca_once_value(builder, builder.load(total, align=4))
        with cgutils.for_range(builder, arguments[-1]) as loop:
            cell = builder.shl(loop.index, loop.index.type(2))
            a, b, c, d = (weighted(builder.add(cell, cell.type(i))) for i in range(4))
            four = builder.fadd(builder.fadd(a, b), builder.fadd(c, d))
            builder.store(builder.fadd(builder.load(sums), four), sums)
        builder.store(builder.load(sums), total, align=4)
        return context.get_dummy_value()

    return types.none(*[types.int64] * 5), generate


add_fours: Callable[[int, int, int, int, int], None] = intrinsic(_add_fours)
"""To the row at an address, add so many fours of a tile's rows, by i32 numbers and f32 weights.

No step is fused or reordered, so the bits are the same on any processor.
"""
