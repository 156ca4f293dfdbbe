import itertools

import numpy as np
import pytest

import nwdindex
from nwdindex.learn import matching
from tests.support import topics
from tests.support.topics import TOPICS, translated, words

KNOWN = [(word, translated(word)) for topic in TOPICS for word in words(topic)[::5]]


def test_the_assignment_has_the_best_correlation_of_all_orders():
    for seed in range(5):
        left, right = np.random.default_rng(seed).random((2, 5, 3))
        correlations = {
            order: np.corrcoef(left.ravel(), right[list(order)].ravel())[0, 1]
            for order in itertools.permutations(range(5))
        }
        order, correlation = matching.best_pairing(left, right)
        assert tuple(order) == max(correlations, key=correlations.get)
        assert correlation == pytest.approx(max(correlations.values()))


@pytest.mark.parametrize(("method", "step"), [("nwd", 30), ("profile", 10), (None, 10)])
def test_translations_are_found_across_two_indexes(index, foreign, method, step):
    left = [word for topic in TOPICS for word in words(topic)[2::step]]
    right = sorted(map(translated, left), reverse=True)
    result = nwdindex.match(index, foreign, [*KNOWN, ("the", "ghost")], left, right, method=method)
    assert result.pairs == [(word, translated(word)) for word in left]
    assert result.repairs.unknown == ["ghost"]


def test_words_spelt_alike_need_no_known_pairs(index, tmp_path):
    alike = {word: word.replace("a", "á") for word, _ in KNOWN}
    lines = (" ".join(alike.get(w, translated(w)) for w in x.split()) for x in topics.texts(1))
    other = topics.build(tmp_path / "other.nwd", lines)
    left = [word for topic in TOPICS for word in words(topic)[2::10]]
    right = sorted(map(translated, left), reverse=True)
    result = nwdindex.match(index, other, None, left, right)
    assert result.pairs == [(word, translated(word)) for word in left]
    assert result.anchors == len(KNOWN)
    assert nwdindex.match(index, other, [("sea1", "elsea1")], left, right).anchors == len(KNOWN) + 1


def test_terms_with_no_context_are_not_paired_by_chance(index):
    left = ["sea1", "sky1", "ghost", "phantom"]
    found = nwdindex.match(index, index, None, left, ["farm1", "sky2", "city1", "sea2"])
    assert found.pairs == [("sea1", "sea2"), ("sky1", "sky2")]
    found = nwdindex.match(index, index, None, left[:3], ["farm1", "sky2", "sea2"])
    assert (found.pairs[2], found.repairs.unknown) == (("ghost", "farm1"), ["ghost"])


def test_no_positive_correlation_is_a_failure(index):
    crossed = [("sea1", "farm1"), ("farm1", "sea1")]
    result = nwdindex.match(index, index, crossed, ["sea2", "sea3"], ["sea4", "sea0"], method="nwd")
    assert result.correlation < 0
    assert (result.pairs, result.to_dict()["status"]) == ([], "no-positive-correlation")
    assert nwdindex.match(index, index, crossed, ["ghost"], ["phantom"]).pairs == []


def test_lists_that_cannot_be_matched_are_refused(index, foreign):
    with pytest.raises(nwdindex.InputError, match="equally long"):
        nwdindex.match(index, foreign, KNOWN, ["sea1"], ["elsea1", "elsea2"])
    with pytest.raises(nwdindex.InputError, match="no known pair"):
        nwdindex.match(foreign, index, KNOWN, ["elsea1"], ["sea1"])
    with pytest.raises(nwdindex.UsageError, match="needs `known=`"):
        nwdindex.match(index, index, None, ["sea1"], ["sea1"], method="nwd")
