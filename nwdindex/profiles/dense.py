"""Dense linear algebra that gives the same bits with any processor and number of threads.

A BLAS library adds in an order of its own, and the rounding would reach every fitted distance.
Sums of whole numbers below 2**53 have no rounding, so the operands are first made such.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nwdindex.kernels.arrays import F32s, Floats

_BITS = 26
"""Of a vector's length. By Cauchy and Schwarz, no part of a dot product then passes 53 bits."""
_ROWS_AT_ONCE = 2048
_NOISE = 1e-10
"""The share of a square below which single precision cannot tell it from 0."""


def product(tall: F32s, matrix: Floats) -> F32s:
    out = np.empty((len(tall), matrix.shape[1]), np.float32)
    right, right_steps = _whole(matrix, axis=0)
    for first in range(0, len(tall), _ROWS_AT_ONCE):
        left, left_steps = _whole(tall[first : first + _ROWS_AT_ONCE], axis=1)
        out[first : first + _ROWS_AT_ONCE] = left @ right * right_steps * left_steps
    return out


def gram(tall: F32s) -> Floats:
    """The dot products of the columns."""
    total = np.zeros((tall.shape[1],) * 2)
    for first in range(0, len(tall), _ROWS_AT_ONCE):
        block, steps = _whole(tall[first : first + _ROWS_AT_ONCE], axis=0)
        total += block.T @ block * steps * steps.T
    return total


def _whole(matrix: NDArray[Any], axis: int) -> tuple[Floats, Floats]:
    """Whole numbers, and for each vector along `axis` the power of two that they are steps of."""
    precise = matrix.astype(np.float64)
    steps = np.ldexp(1.0, np.frexp(np.linalg.norm(precise, axis=axis, keepdims=True))[1] - _BITS)
    precise /= steps
    return np.rint(precise, out=precise), steps


def orthonormal(tall: F32s) -> F32s:
    """Columns with the same span, by Gram and Schmidt. One that adds nothing is left out."""
    squares, size = gram(tall), tall.shape[1]
    work, kept = np.hstack([squares, np.eye(size)]), []
    for i in range(size):
        if work[i, i] > _NOISE * squares[i, i]:
            row = work[i, i : size + i + 1]
            row /= np.sqrt(row[0])
            work[i + 1 :, i : size + i + 1] -= np.outer(row[1 : size - i], row)
            kept.append(i)
    return product(tall, work[kept, size:].T)


def flattening(tall: F32s) -> Floats:
    """The symmetric matrix that takes each of its singular values to its square root.

    LAPACK's eigenvectors vary between processors, but this function of them does so only near
    the fourteenth digit, which is rounded away.
    """
    squares, axes = np.linalg.eigh(gram(tall))
    real = squares > _NOISE * squares.max(initial=0)
    matrix = axes[:, real] * squares[real] ** -0.25 @ axes[:, real].T
    step = np.ldexp(1.0, np.frexp(matrix.max(initial=0))[1] - 18)
    return np.asarray(np.rint(matrix / step) * step)
