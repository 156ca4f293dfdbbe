import math

import numpy as np
import pytest

from benchmarks.interval_coverage import NWD, coverage, population
from nwdindex import UsageError
from nwdindex.distance.bootstrap import bootstrap


@pytest.fixture(scope="module")
def counts():
    return population(200_000, np.random.default_rng(0), passages=True, rates=(0.5, 0.3))


def interval(counts, **options):
    units, fx, fy, joint = counts
    return bootstrap(units, [fx, fy], joint, NWD, units.sum(), **options)


def test_intervals_cover_the_true_distance(counts):
    share, _ = coverage(counts, 300, 120, np.random.default_rng(1))
    assert 0.87 <= share < 1


def test_pooling_gives_the_interval_of_a_plain_bootstrap(counts):
    corpus = counts[:, :15_000]
    random = np.random.default_rng(2)
    drawn = (corpus[:, random.integers(15_000, size=15_000)].sum(axis=1) for _ in range(1500))
    low, high = np.quantile([NWD(fx, fy, fxy, n) for n, fx, fy, fxy in drawn], [0.025, 0.975])
    assert interval(corpus)[:2] == pytest.approx((low, high), abs=0.08 * (high - low))


def test_the_seed_alone_decides(counts):
    corpus = counts[:, :200]
    assert interval(corpus, seed=4) == interval(corpus, seed=4)
    assert interval(corpus, seed=4).low != interval(corpus, seed=5).low


def test_documents_outside_the_sample_change_nothing(counts):
    corpus = counts[:, :200]
    assert interval(np.insert(corpus, [0, 7, 7, 200], 0, axis=1)) == interval(corpus)


def test_repeating_each_unit_does_not_narrow_the_interval(counts):
    corpus = counts[:, :200]
    assert interval(corpus * 50) == pytest.approx(interval(corpus))


def test_a_single_meeting_leaves_the_far_end_open():
    corpus = np.array([[1] * 50, [1] + [0] * 49, [1] * 5 + [0] * 45, [1] + [0] * 49])
    found = interval(corpus)
    assert math.isfinite(found.low)
    assert (found.high, found.documents) == (math.inf, 1)


def test_terms_that_never_meet_have_no_interval():
    found = interval(np.array([[1, 1], [1, 0], [0, 1], [0, 0]]))
    assert np.isnan(found[:2]).all()


@pytest.mark.parametrize("options", [{"level": 95}, {"seed": -1}])
def test_bad_options(counts, options):
    with pytest.raises(UsageError):
        interval(counts, **options)
