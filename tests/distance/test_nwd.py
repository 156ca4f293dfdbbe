import math

import numpy as np
import pytest

from nwdindex import UsageError, nwd_from_counts
from nwdindex.distance.nwd import nwd_of_set


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        # Cilibrasi and Vitányi's horse and rider, at two sizes of the web.
        ((46_700_000, 12_200_000, 2_630_000, 8_058_044_651), 0.443),
        ((23_700_000, 6_270_000, 1_180_000, 4_285_199_774), 0.460),
        # A lecture's watch, mouse, clock and time. f(watch, time) exceeds f(watch).
        ((294e6, 188e6, 28.1e6, 1e11), 0.374),
        ((294e6, 2.12e9, 356e6, 1e11), 0.306),
        ((137e6, 188e6, 7.1e6, 1e11), 0.497),
        ((137e6, 2.12e9, 98.1e6, 1e11), 0.466),
    ],
)
def test_worked_examples(counts, expected):
    distance = nwd_from_counts(*counts)
    assert type(distance) is float
    assert distance == pytest.approx(expected, abs=5e-4)


def test_arrays_broadcast_and_equal_the_formula():
    random = np.random.default_rng(0)
    fx, fy = random.integers(50, 900, (7, 1)), random.integers(50, 900, 5)
    fxy = random.integers(1, 50, (7, 5))
    for (row, column), distance in np.ndenumerate(nwd_from_counts(fx, fy, fxy, 1000)):
        low, high = sorted([math.log(fx[row, 0]), math.log(fy[column])])
        expected = (high - math.log(fxy[row, column])) / (math.log(1000) - low)
        assert distance == pytest.approx(expected)


def test_zero_cases():
    assert math.isnan(nwd_from_counts(0, 5, 0, 10))
    assert math.isnan(nwd_from_counts(0, 0, 0, 0))
    assert nwd_from_counts(5, 3, 0, 10) == math.inf
    assert nwd_from_counts(10, 10, 10, 10) == 0
    assert nwd_from_counts(4, 4, 4, 10) == 0
    assert nwd_from_counts(10, 4, 4, 10) == 1


def test_nothing_is_clipped():
    assert nwd_from_counts(50, 50, 1, 100) > 1
    assert nwd_from_counts(5, 5, 6, 100) < 0


def test_a_set_is_divided_by_its_size_less_one():
    expected = (math.log(40) - math.log(2)) / (math.log(1000) - math.log(10)) / 2
    assert nwd_of_set([20, 40, 10], 2, 1000) == pytest.approx(expected)
    assert nwd_of_set([20], 20, 1000) == 0


@pytest.mark.parametrize(
    "counts",
    [
        (11, 5, 1, 10),
        (5, 5, -1, 10),
        (5, math.nan, 1, 10),
        (5, 5, 1, math.inf),
        ("many", 5, 1, 10),
        ([1, 2], [1, 2, 3], 1, 10),
    ],
)
def test_senseless_counts_are_refused(counts):
    with pytest.raises(UsageError):
        nwd_from_counts(*counts)
