import math
import random

import numpy as np
import pytest

from nwdindex.distance import stratified
from nwdindex.distance.chance import Margins
from tests.support import chance


def found(tables, joint, highest=1.0):
    sizes, *counts = np.array(tables).T
    margins = Margins(np.array(counts, np.int32), sizes.astype(float))
    x, y = np.array([0, 1]), np.array([1, 0])
    one, other = margins.log_p(x, y, np.array([joint] * 2), highest)
    assert one == other
    return one


def drawn(draw, strata, sizes, most):
    sizes = draw.choices(sizes, k=strata)
    return [[n, *(draw.randint(0, min(n, own)) for own in most)] for n in sizes]


def possible(tables):
    least = sum(max(0, a + b - n) for n, a, b in tables)
    return range(least, sum(min(a, b) for _, a, b in tables) + 1)


@pytest.mark.parametrize("seed", range(40))
def test_small_counts_get_the_exact_tail(seed):
    draw = random.Random(seed)
    tables = drawn(draw, draw.randint(1, 7), [1, 2, 5, 12, 300, 10**9], (6, 40))
    for joint in possible(tables):
        assert found(tables, joint) == pytest.approx(chance.log_p(tables, joint), abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_large_counts_are_near_it_far_into_the_tail(seed):
    draw = random.Random(seed)
    sizes, most = [([3, 30, 80], (60, 60)), ([50, 10**5], (40, 90))][seed % 2]
    tables = drawn(draw, 14, sizes, most)
    counts, mean = possible(tables), math.ceil(chance.expected(tables))
    assert len(counts) ** 2 > stratified._EXACT_STEPS
    for joint in (mean - 4, mean, mean + 1, mean + 6, mean + 20, counts[-30], counts[-1]):
        exact = chance.log_p(tables, joint)
        assert found(tables, joint) == pytest.approx(exact, abs=0.02, rel=0.002)


def test_a_p_is_never_given_up_if_it_could_pass():
    draw, skipped = random.Random(0), 0
    for _ in range(60):
        tables = drawn(draw, 3, [2, 5, 12], (12, 12))
        for joint in possible(tables):
            rough, exact = found(tables, joint, 0.49), found(tables, joint)
            assert rough == exact or (rough == 0 and exact >= math.log(0.5) - 1e-12)
            skipped += rough != exact
    assert skipped
