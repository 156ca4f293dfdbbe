import math

import pytest
from scipy import stats

import nwdindex
from tests.support import chance, farm
from tests.support.indexes import index_of


@pytest.mark.parametrize("term", ["cow", "the hay"])
def test_q_is_over_every_other_word(index, term):
    units = farm.units("paragraph")
    words = [word for word in [*farm.WORDS, "hermit"] if word not in term.split()]
    n, f = len(units), farm.count(units, term)
    p = [
        stats.hypergeom.sf(farm.count(units, term, w) - 1, n, f, farm.count(units, w))
        for w in words
    ]
    tails = [chance.log_p(farm.tables(units, term, w), farm.count(units, term, w)) for w in words]
    q = stats.false_discovery_control(list(map(math.exp, tails)))
    p, q = (dict(zip(words, values, strict=True)) for values in (p, q))
    found = index.neighbors(term, unit="paragraph", measure="fisher", min_count=3, top=6)
    assert found.candidates == len(words)
    assert (
        found.terms == sorted((w for w in words if farm.count(units, term, w) >= 3), key=p.get)[:6]
    )
    assert found.values == pytest.approx([p[word] for word in found.terms])
    assert found.to_frame()["q"].tolist() == pytest.approx([q[word] for word in found.terms])

    rate = min(min(q.values()) * 1.0001, 0.999)
    kept = index.neighbors(term, unit="paragraph", measure="pmi", min_count=1, fdr=rate)
    assert set(kept.terms) == {word for word in words if q[word] <= rate} != set(words)


def test_words_whose_p_underflows_keep_their_order(tmp_path):
    texts = ["x loose tight"] * 790 + ["x loose"] * 10 + ["loose"] * 100 + ["other"] * 2000
    found = index_of(tmp_path, texts).neighbors("x", unit="document", measure="fisher")
    assert found.values.tolist() == [0, 0]
    assert found.terms == ["tight", "loose"]
    expected = stats.hypergeom.logsf([789, 799], 2900, 800, [790, 900]) / 2.302585092994046
    assert found.log10_p == pytest.approx(expected)


def test_what_cannot_be_tested_is_refused(index):
    with pytest.raises(nwdindex.UsageError, match="fdr"):
        index.neighbors("cow", fdr=5)
    with pytest.raises(nwdindex.UsageError, match="passage:4"):
        index.distance("cow", "hay", unit="window:4", measure="fisher")
    assert "fisher" not in index.measures("cow", "hay", unit="window:4").scores
