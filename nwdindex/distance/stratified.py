"""The one-sided test of a joint count, given both terms' counts in every stratum.

By chance, a stratum's joint count is hypergeometric, and the pair's is their sum. Small counts get
the exact tail of that sum, and the others Skovgaard's (1987) double saddle point.
"""

import math

import numpy as np

from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.kernels.jit import helper, inline, kernel

_EXACT_STEPS = 2048
"""About the most multiplications that a convolution may take."""
_SMALL_CORPUS = 8192
"""Below so many units it may take more in proportion: small strata suit a saddle point least."""
_EXACT_COUNT = 128
"""Up to this joint count and this mean, a stratum's terms cannot overflow."""
_SMALLEST_EXACT = 1e-280
_NEGLIGIBLE = 1e-13
_CENTRE = 0.05
"""Within so many deviations of the mean, the saddle point's formula is nearly 0/0."""
_LONGEST_STRIDE = 8.0
# The rows of a pair's tables, which have a column for each stratum.
_X, _Y, _SIZE, _FITTED, _ROOT = range(5)


@kernel
def expected_counts(counts: I64s, sizes: Floats, x: I64s, y: I64s, out: Floats) -> None:
    """Of the pairs of some rows of `counts`, which has each term's count in every stratum."""
    for pair in range(len(out)):
        one, other, total = x[pair], y[pair], 0.0
        for s in range(len(sizes)):
            total += float(counts[one, s]) * counts[other, s] / sizes[s]
        out[pair] = total


@kernel
def log_tails(
    counts: I64s, sizes: Floats, x: I64s, y: I64s, joint: I64s, rough: bool, out: Floats
) -> None:
    """ln p of each pair. If `rough`, a p that is sure to be a half or more is given as 1.

    With one stratum the test is Fisher's, which is never approximated: all but the small, exact
    tails are left as `nan`.
    """
    tables, room = np.empty((5, len(sizes))), np.empty((3, _EXACT_COUNT + 2))
    shared, units = np.empty(len(sizes) + 1, np.uint64), 1.0
    for size in sizes:
        units += size
    steps = _EXACT_STEPS * max(1.0, _SMALL_CORPUS / units)
    for pair in range(len(out)):
        one, other, wanted = x[pair], y[pair], float(joint[pair])
        strata, mean, most, reach = 0, 0.0, 0.0, 0.0
        held = 0
        for s in range(len(sizes) if wanted else 0):  # without a branch, which could not be guessed
            shared[held] = s
            held += min(counts[one, s], counts[other, s]) > 0
        for at in range(held):
            s = shared[at]
            a, b, size = float(counts[one, s]), float(counts[other, s]), sizes[s]
            if a + b > size:  # so many meetings are forced: count the units that hold neither
                wanted, a, b = wanted - (a + b - size), size - a, size - b
            a, b = min(a, b), max(a, b)
            tables[_X, strata], tables[_Y, strata], tables[_SIZE, strata] = a, b, size
            mean, most, reach = mean + a * b / size, most + a, reach + min(a, joint[pair])
            strata += a > 0
        # The sum is that of independent coins, whose median is at least its mean rounded down.
        if wanted <= 0 or (rough and wanted <= mean):
            out[pair] = 0.0 if rough or len(sizes) > 1 else math.nan
            continue
        p = 0.0
        if wanted == 1 and most <= _EXACT_COUNT:
            p = _at_least_one(tables, strata)
        elif max(wanted, mean) <= _EXACT_COUNT and (
            min(wanted, most - wanted + 1) * reach <= steps
        ):
            p = _convolved(tables, strata, int(wanted), int(most), room)
        if len(sizes) == 1 and not _SMALLEST_EXACT < p < 0.9:
            out[pair] = math.nan
        elif p > _SMALLEST_EXACT:
            out[pair] = min(math.log(p), 0.0)
        else:
            out[pair] = _saddle_point(tables, strata, wanted - 0.5, mean, most)


@inline
def _at_least_one(tables: Floats, strata: int) -> float:
    """The commonest case by far: each unit of the rarer term in turn may be the first to meet."""
    p = 0.0
    for s in range(strata):
        for drawn in range(int(tables[_X, s])):
            p += (1 - p) * (tables[_Y, s] / (tables[_SIZE, s] - drawn))
    return p


@inline
def _convolved(tables: Floats, strata: int, wanted: int, most: int, room: Floats) -> float:
    """`room` has, by count: a stratum's odds, their sums from there up, and the tail so far."""
    reached = 0
    for s in range(strata):
        a, b = tables[_X, s], tables[_Y, s]
        neither, top = tables[_SIZE, s] - a - b, min(int(a), wanted)
        room[0, 0] = term = 1.0
        for j in range(top):
            term *= (a - j) * (b - j) / ((j + 1) * (neither + j + 1))
            room[0, j + 1] = term
        total, j = 0.0, top
        while term > _NEGLIGIBLE * total:
            total += term
            term *= (a - j) * (b - j) / ((j + 1) * (neither + j + 1))
            j += 1
        for j in range(top, 0, -1):
            room[1, j] = total
            total += room[0, j - 1]
        most -= int(a)
        # The counts from which the other strata could not make up `wanted` are left out.
        for count in range(min(reached + top, wanted), max(wanted - most, 1) - 1, -1):
            tail = room[1, count] if count <= top else 0.0
            for j in range(max(count - reached, 0), min(count, top + 1)):
                tail += room[0, j] * room[2, count - j]
            room[2, count] = tail / total
        reached = min(reached + top, wanted)
    return float(room[2, wanted])


@inline
def _fit(tables: Floats, strata: int, odds: float) -> tuple[float, float]:
    """Give every table this odds ratio. Returns the sum of their joint counts, and its variance."""
    for s in range(strata):
        a, b, size = tables[_X, s], tables[_Y, s], tables[_SIZE, s]
        neither, apart = size - a - b, odds * (b - a)
        root = math.sqrt(neither**2 + 2 * odds * (a * (size - a) + b * (size - b)) + apart**2)
        tables[_FITTED, s], tables[_ROOT, s] = (
            2 * odds * a * b / (neither + odds * (a + b) + root),
            root,
        )
    total = variance = 0.0
    for s in range(strata):
        both = tables[_FITTED, s]
        total += both
        variance += (tables[_X, s] - both) * (tables[_Y, s] - both) / tables[_ROOT, s]
    return total, odds * variance


@helper
def _saddle_point(tables: Floats, strata: int, wanted: float, mean: float, most: float) -> float:
    total, variance = _fit(tables, strata, 1.0)
    if abs(wanted - mean) < _CENTRE * math.sqrt(variance):
        return _log_normal_tail((wanted - mean) / math.sqrt(variance))
    # Newton's method finds the log odds ratio that gives `wanted`. The total's logit is nearly
    # straight in it.
    tilt, low, high, goal = 0.0, -math.inf, math.inf, math.log(wanted / (most - wanted))
    for _ in range(100):
        if abs(total - wanted) < 1e-4 * math.sqrt(variance):
            break
        low, high = (tilt, high) if total < wanted else (low, tilt)
        slope = variance * most / (total * (most - total))
        stride = (goal - math.log(total / (most - total))) / slope
        tilt += max(-_LONGEST_STRIDE, min(stride, _LONGEST_STRIDE))
        tilt = tilt if low < tilt < high else (low + high) / 2
        total, variance = _fit(tables, strata, math.exp(tilt))

    deviance, information, log_information = wanted * tilt, variance, 0.0
    for s in range(strata):
        a, b, size, both = tables[_X, s], tables[_Y, s], tables[_SIZE, s], tables[_FITTED, s]
        # Three cells, each as a multiple of what it would be by chance.
        only_x = (a - both) * size / (a * (size - b))
        only_y = (b - both) * size / (b * (size - a))
        neither = (size - a - b + both) * size / ((size - a) * (size - b))
        deviance += a * math.log(only_x) + b * math.log(only_y)
        deviance += (size - a - b) * math.log(neither)
        information *= only_x * only_y * tables[_ROOT, s] / size
        if not 1e-200 < information < 1e200:
            information, log_information = 1.0, log_information + math.log(information)
    root = math.sqrt(2 * deviance)
    correction = math.log(2 * math.sinh(abs(tilt) / 2) / root)
    correction += (log_information + math.log(information)) / 2
    return _log_normal_tail(math.copysign(1.0, tilt) * (root + correction / root))


@helper
def _log_normal_tail(z: float) -> float:
    if z < 30:
        return math.log(math.erfc(z / math.sqrt(2)) / 2)
    return -z * z / 2 - math.log((z + 1 / z) * math.sqrt(2 * math.pi))
