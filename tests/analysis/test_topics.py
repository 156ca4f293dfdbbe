import math
import statistics

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from nwdindex.search.searcher import Searcher
from tests.support import farm
from tests.support.indexes import index_of

TOPICS = [["horse", "rider", "saddle", "moon"], ["hay", "the horse", "hermit"], ["cow", "horse"]]


def by_definition(measure, topic, units):
    def p(*words):
        return farm.count(units, *words) / len(units)

    def uci(a, b):
        return math.log((p(a, b) + 1e-12) / (p(a) * p(b)))

    def npmi(a, b):
        return uci(a, b) / -math.log(p(a, b) + 1e-12)

    def umass(a, b):
        return math.log((p(a, b) + 1e-12) / p(b))

    def c_p(a, b):
        others = [unit for unit in units if not farm.count([unit], b)]
        given, without = p(a, b) / p(b), farm.count(others, a) / len(others)
        return (given - without) / (given + without)

    if measure == "c_v":
        vectors = [[npmi(a, b) for b in topic] for a in topic]
        total = np.sum(vectors, axis=0)
        return statistics.mean(
            np.dot(vector, total) / math.hypot(*vector) / math.hypot(*total) for vector in vectors
        )
    score = {"uci": uci, "npmi": npmi, "umass": umass, "c_p": c_p}[measure]
    return statistics.mean(score(a, b) for rank, a in enumerate(topic) for b in topic[:rank])


@pytest.mark.parametrize(
    ("measure", "unit"),
    [
        ("npmi", "window:10"),
        ("uci", "window:10"),
        ("umass", "document"),
        ("c_v", "window:110"),
        ("c_p", "window:70"),
    ],
)
def test_scores_equal_their_definitions(index, measure, unit):
    for asked, used in ((None, unit), ("window:4", "window:4")):
        expected = [by_definition(measure, topic, farm.units(used)) for topic in TOPICS]
        found = index.coherence(TOPICS, measure, unit=asked)
        assert found.unit == used
        assert found.scores.tolist() == pytest.approx(expected)
        assert found.mean == pytest.approx(statistics.mean(expected))


def test_umass_equals_gensim(index):
    topics = [farm.WORDS[:5], farm.WORDS[:8:-1], ["hermit", "fox", "horse", "egg", "the"]]
    texts = [document.text.split() for document in farm.DOCUMENTS]
    model = CoherenceModel(
        topics=topics, texts=texts, dictionary=Dictionary(texts), coherence="u_mass"
    )
    expected = model.get_coherence_per_topic()
    assert index.coherence(topics, "u_mass").scores.tolist() == pytest.approx(expected, rel=1e-12)


def test_unknown_words_are_reported_and_their_pairs_score_lowest(index):
    found = index.coherence([["horse", "unicorn", "rider"], ["yeti", "hay", "—"], []])
    assert found.unknown == ["unicorn", "yeti", "—"]
    real = index.coherence([["horse", "rider"]]).mean
    assert found.scores[:2].tolist() == pytest.approx([(real - 2) / 3, -1])
    assert np.isnan(found.scores[2])
    assert np.isnan(index.coherence([]).mean)


@pytest.mark.parametrize("measure", ["npmi", "uci", "umass", "c_v", "c_p"])
def test_unknown_words_never_raise_a_score(index, measure):
    topic = ["horse", "hermit", "rider", "moon"]
    spoilt = [[*topic[:place], "yeti", *topic[place + 1 :]] for place in range(4)]
    junk = [f"junk{number}" for number in range(8)]
    scores = index.coherence([topic, *spoilt, [*topic, "yeti"], [*junk, "the", "horse"]], measure)
    assert (scores.scores[1:] <= scores.scores[0] + 1e-12).all()
    assert index.coherence([topic, junk], measure).mean < scores.scores[0]


def test_topics_as_topic_models_give_them(index):
    weighted = [[("the_horse", 0.5), ("", 0.0), ("hay", 0.2), ("cow", 0.1)]]
    assert index.coherence(weighted, top=2).mean == index.coherence([["the horse", "hay"]]).mean


def test_words_in_every_unit(index):
    view = index.select(within="horse").select(within="rider")
    scores = [
        view.coherence([["horse", "rider"]], m, unit="document").mean for m in ("npmi", "c_p")
    ]
    assert scores == [1, 0]


def test_each_pair_is_counted_once_in_one_batch(index, monkeypatch):
    batches = []
    original = Searcher.pair_counts
    monkeypatch.setattr(
        Searcher, "pair_counts", lambda *a, **k: batches.append(a[1]) or original(*a, **k)
    )
    index.coherence([["horse", "rider", "hay"], ["rider", "horse"]])
    assert [len(batch) for batch in batches] == [3]


def test_one_warning_does_for_all_the_words_with_a_star(index):
    with pytest.warns(UserWarning, match=r"'\*hay' is taken literally") as caught:
        found = index.coherence([["*hay", "cow*"], ["*yeti", "hay"]])
    assert (len(caught), found.unknown) == (1, ["*yeti"])
    assert found.scores[0] == index.coherence([["hay", "cow"]]).mean


def test_pairs_that_never_meet_are_counted_and_may_score_0(tmp_path):
    index = index_of(tmp_path, ["a b", "a b", "c", "a"])
    topics, asked = [["a", "b", "c", "absent"], ["a", "b"]], {"unit": "document"}
    plain = index.coherence(topics, **asked)
    assert plain.never_together == pytest.approx([5 / 6, 0])
    met = math.log(0.5 / (0.75 * 0.5)) / -math.log(0.5)
    assert index.coherence(topics, unmet="zero", **asked).scores == pytest.approx([met / 6, met])
    assert plain.scores[0] < -0.7
    with pytest.raises(ValueError, match="best that umass"):
        index.coherence(topics, "umass", unmet="zero")
