import math

import pytest

import nwdindex
from tests.support import topics

TEXTS = [text.split() for text in topics.texts(0)]


def hits(xs, ys=None, reach=math.inf):
    def places(text, wanted):
        return [place for place, word in enumerate(text) if word in wanted]

    return sum(
        any(
            ys is None or 0 < abs(x - y) <= reach
            for x in places(t, xs)
            for y in places(t, ys or xs)
        )
        for t in TEXTS
    )


@pytest.mark.parametrize(("score", "reach"), [("and", math.inf), ("near", 3)])
def test_the_scores_are_shares_of_hits(index, score, reach):
    choices = ["farm9", "sea10", "the", "sea30"]
    result = nwdindex.choose(index, [("sea9", choices, "sea10")], score=score, reach=3)
    expected = [hits(["sea9"], [choice], reach) / hits([choice]) for choice in choices]
    assert result.answers[0].scores == pytest.approx(expected)
    assert (result.answers[0].choice, result.accuracy) == ("sea10", 1)

    good, bad = ["sea1", "sea20"], ["sky1", "sky20"]
    values = nwdindex.orientation(index, ["the", "ship"], good, bad, score=score, reach=3).values
    for term, value in zip(["the", "ship"], values, strict=True):
        odds = hits([term], good, reach) / (hits([term], bad, reach) or 0.01)
        assert value == pytest.approx(math.log2(odds * hits(bad) / hits(good)))


def test_without_evidence_there_is_no_answer(index):
    questions = [("ship", ["boat", "ghost"], "boat"), ("ship", ["sea1", "Sea1"])]
    result = nwdindex.choose(index, questions)
    assert ([answer.choice for answer in result.answers], result.accuracy) == ([None, None], 0)
    assert (result.repairs.unknown, result.repairs.never_together) == (
        ["ghost"],
        [("ship", "boat")],
    )
    found = nwdindex.orientation(index, ["ship", "ghost"], ["boat"], ["wooden", "phantom"])
    assert all(map(math.isnan, found.values))
    assert found.repairs.unknown == ["ghost", "phantom"]
    with pytest.raises(nwdindex.InputError, match="negative anchors"):
        nwdindex.orientation(index, ["ship"], ["boat"], ["ghost"])
