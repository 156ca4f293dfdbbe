import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from nwdindex import measure_from_counts
from nwdindex.distance.fisher import log_p, log_q


def exact(x, y, xy, n):
    ways = sum(math.comb(y, k) * math.comb(n - y, x - k) for k in range(xy, min(x, y) + 1))
    return Fraction(ways, math.comb(n, x))


def test_every_small_table():
    tables = [
        (x, y, xy, n)
        for n in (1, 2, 7, 23)
        for x in range(1, n + 1)
        for y in range(1, n + 1)
        for xy in range(max(0, x + y - n), min(x, y) + 1)
    ]
    found = measure_from_counts("fisher", *np.array(tables).T)
    assert found == pytest.approx([float(exact(*table)) for table in tables], rel=1e-12, abs=0)


def test_large_tables_equal_scipy():
    chance = np.random.default_rng(0)
    n = (10 ** chance.uniform(3, 6, 200)).astype(int)
    x, y = (n ** chance.uniform(0.2, 0.98, (2, 200))).astype(int)
    xy = x * y / n + chance.normal(0, 6, 200) * np.sqrt(x * y / n + 1)
    xy = np.clip(xy.astype(int), np.maximum(0, x + y - n), np.minimum(x, y))
    expected = stats.hypergeom.sf(xy - 1, n, x, y)
    assert measure_from_counts("fisher", x, y, xy, n) == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    "table", [(400, 500, 390, 10**6), (50, 900, 3, 10**12), (300, 300, 300, 10**10)]
)
def test_the_logarithm_is_exact_past_underflow_and_with_a_huge_n(table):
    p = exact(*table)
    expected = math.log(p.numerator) - math.log(p.denominator)
    assert log_p(*np.array(table, float)) == pytest.approx(expected, rel=1e-12)


def test_counts_that_make_no_table():
    assert np.isnan(measure_from_counts("fisher", [0, 8, 3], [5, 8, 3], [0, 1, 4], 10)).all()


def test_q_equals_scipy():
    p = np.append(np.random.default_rng(0).random(300) ** 5, [1, 1, 0.01, 0.01])
    assert np.exp(log_q(np.log(p))) == pytest.approx(stats.false_discovery_control(p), rel=1e-12)
