import math
from decimal import Decimal

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from nwdindex import UsageError, measure_from_counts
from nwdindex.distance.measures import MEASURES


def test_measures_equal_their_definitions_over_sets():
    random = np.random.default_rng(1)
    for _ in range(20):
        x, y = (set(random.integers(200, size=random.integers(60, 150))) for _ in range(2))
        px, py, pxy = len(x) / 200, len(y) / 200, len(x & y) / 200
        table = [[len(x & y), len(x - y)], [len(y - x), 200 - len(x | y)]]
        dice = 2 * len(x & y) / (len(x) + len(y))
        expected = {
            "pmi": math.log2(pxy / px / py),
            "npmi": math.log(pxy / px / py) / -math.log(pxy),
            "jaccard": len(x & y) / len(x | y),
            "dice": dice,
            "logdice": 14 + math.log2(dice),
            "g2": chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic,
            "conditional": pxy / px,
        }
        found = {m: measure_from_counts(m, len(x), len(y), len(x & y), 200) for m in expected}
        assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", MEASURES)
def test_an_unknown_term_has_no_score(name):
    assert np.isnan(measure_from_counts(name, [0, 3, 0], [3, 0, 0], 0, 10)).all()


def test_terms_that_never_meet_get_the_limit():
    found = {name: measure_from_counts(name, 5, 5, 0, 10) for name in MEASURES}
    assert found.pop("g2") == pytest.approx(20 * math.log(2))
    infinite = {"nwd": math.inf, "relative": math.inf, "pmi": -math.inf, "logdice": -math.inf}
    assert found == {**infinite, "npmi": -1, "jaccard": 0, "dice": 0, "conditional": 0, "fisher": 1}


def test_terms_in_every_unit():
    found = {name: measure_from_counts(name, 9, 9, 9, 9) for name in MEASURES}
    ones = dict.fromkeys(["npmi", "jaccard", "dice", "conditional", "relative"], 1)
    assert found == {**ones, "nwd": 0, "pmi": 0, "g2": 0, "logdice": 14, "fisher": 1}


def test_log_likelihood_keeps_its_digits_among_billions_of_windows():
    fx, fy, fxy, n = map(Decimal, (90_000, 110_000, 3, 5_000_000_000))
    cells = [
        (fxy, fx * fy),
        (fx - fxy, fx * (n - fy)),
        (fy - fxy, (n - fx) * fy),
        (n - fx - fy + fxy, (n - fx) * (n - fy)),
    ]
    expected = float(2 * sum(seen * (seen * n / margins).ln() for seen, margins in cells))
    assert measure_from_counts("g2", 90_000, 110_000, 3, 5e9) == pytest.approx(expected, rel=1e-12)


def test_an_unknown_measure_lists_the_known():
    with pytest.raises(UsageError, match="logdice"):
        measure_from_counts("cosine", 1, 1, 1, 2)
