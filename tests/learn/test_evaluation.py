import math
import random

import pytest
from scipy.stats import spearmanr

import nwdindex
from tests.support.topics import words


def test_pairs_without_evidence_rank_last_and_are_not_dropped(index):
    chance = random.Random(0)
    pairs = [chance.sample(words("sea") + words("sky"), 2) for _ in range(40)]
    pairs += [("ship", "boat"), ("ghost", "sea1"), ("sea1", "phantom"), ("sea1", "sea1")]
    rated = [(x, y, chance.randrange(5)) for x, y in pairs]
    distances = [index.nwd(x, y, unit="passage:8") for x, y in pairs]
    ranked = [200 if math.isnan(d) else min(d, 100) for d in distances]
    result = nwdindex.evaluate(index, rated, unit="passage:8")
    assert result.spearman == pytest.approx(-spearmanr(ranked, [r for *_, r in rated])[0])
    assert (result.pairs, result.covered) == (44, 42)
    assert result.repairs.unknown == ["ghost", "phantom"]
    assert len(result.repairs.never_together) == distances.count(math.inf) > 0


def test_no_correlation_is_made_up(index):
    assert math.isnan(nwdindex.evaluate(index, [("x", "y", 1), ("y", "z", 2)]).spearman)
    with pytest.raises(nwdindex.InputError, match="two of them different"):
        nwdindex.evaluate(index, [("sea1", "sea2", 1), ("sea1", "sky1", 1)])
