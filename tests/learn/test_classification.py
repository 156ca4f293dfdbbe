import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import nwdindex
from nwdindex.learn.svm import train_rbf
from tests.support import topics
from tests.support.topics import SIZE, TOPICS, words

TRAIN = [(word, topic) for topic in TOPICS[:3] for word in words(topic)[::3]]
TEST = [(word, topic) for topic in TOPICS[:3] for word in words(topic)[1::6]]
ANCHORS = [f"{topic}{number}" for topic in TOPICS[:3] for number in range(2, SIZE, 9)]


@pytest.mark.parametrize(
    ("method", "anchors"), [("nwd", ANCHORS), ("nwd", None), ("profile", None), ("blend", ANCHORS)]
)
def test_three_classes_are_learnt(index, method, anchors):
    result = nwdindex.classify(index, TRAIN, TEST, anchors=anchors, method=method)
    assert result.accuracy >= 0.9
    assert result.accuracy == np.mean(
        [x == y for x, (_, y) in zip(result.labels, TEST, strict=True)]
    )
    assert not set(result.anchors) & set(dict(TRAIN))


def test_the_default_is_profile_unless_an_option_says_how_to_count(index):
    for options in ({"anchors": ANCHORS}, {"unit": "document"}, {"n": 5000}):
        assert nwdindex.classify(index, TRAIN[::3], TEST, **options).method == "nwd"
    few = [(word, "sea") for word in words("sea")[:2]]
    many = [(word, "other") for topic in TOPICS[1:] for word in words(topic)[::3]]
    result = nwdindex.classify(index, few + many, ["sea2", "sky1", "ghost"])
    assert (result.method, result.labels) == ("profile", ["sea", "other", None])


def test_the_test_terms_and_their_labels_teach_nothing(index):
    first = nwdindex.classify(index, TRAIN, TEST)
    bare = nwdindex.classify(index, dict(TRAIN), [term for term, _ in TEST[:5]])
    assert (bare.labels, bare.anchors, bare.accuracy) == (first.labels[:5], first.anchors, None)
    assert bare.to_dict()["svm"] == first.to_dict()["svm"]


def test_cross_validation_finds_a_narrow_kernel_where_one_is_needed():
    points = np.random.default_rng(0).uniform(0, 4, (200, 1))
    svm = train_rbf(points, points[:, 0].astype(int) % 2, seed=0)
    assert svm.model.predict([[0.5], [1.5], [2.5], [3.5]]).tolist() == [0, 1, 0, 1]
    assert svm.gamma * points.var() >= 1


def test_validation_on_random_labels_is_no_better_than_chance(tmp_path):
    chance = np.random.default_rng(0)
    lines = (" ".join(f"w{n}" for n in chance.integers(900, size=60)) for _ in range(300))
    noise = topics.build(tmp_path / "noise.nwd", lines)
    accuracies = []
    for first in range(0, 200, 40):
        train = {f"w{first + n}": n % 2 for n in range(30)}
        result = nwdindex.classify(noise, train, ["w899"], method="nwd")
        assert result.svm.folds == 5
        accuracies.append(result.svm.validation_accuracy)
    assert np.mean(accuracies) < 0.7  # 0.5 with a standard error of 0.05; a leak gives 0.95


def test_missing_evidence_is_listed_and_never_guessed_at(index):
    result = nwdindex.classify(
        index,
        [*TRAIN, ("ghost", "sea")],
        [("phantom", "sea"), ("ship", "sea")],
        anchors=[*ANCHORS, "spectre", "boat"],
    )
    assert (result.labels, result.accuracy) == ([None, "sea"], 0.5)
    assert result.repairs.unknown == ["ghost", "spectre", "phantom"]
    assert ("ship", "boat") in result.repairs.never_together


@pytest.mark.parametrize(
    ("train", "anchors", "message"),
    [
        (TRAIN[:5], None, "two different labels"),
        ([*TRAIN, ("sky1", "sky"), ("ghost", "sky")], None, "'sky' needs at least 2"),
        ([*TRAIN, ("SEA0", "farm")], None, "listed twice, once as 'sea0'"),
        ([*TRAIN, "sky1"], None, "has no label"),
        (TRAIN, ["ghost"], "none of the anchors"),
    ],
)
def test_what_cannot_be_learnt_is_refused(index, train, anchors, message):
    with pytest.raises(nwdindex.InputError, match=message):
        nwdindex.classify(index, train, TEST, anchors=anchors)


def test_the_transformer_gives_nwd_to_the_anchors(index):
    vectorizer = nwdindex.TermVectorizer(index.path, ["sea1", "boat"], unit="passage:9")
    with pytest.raises(NotFittedError):
        vectorizer.transform(["sea2"])
    frame = pd.DataFrame({"term": ["sea2", "ship", "ghost"]})
    found = vectorizer.set_output(transform="pandas").fit_transform(frame)
    assert list(found.columns) == ["sea1", "boat"]
    assert found["sea1"][0] == pytest.approx(index.nwd("sea2", "sea1", unit="passage:9"))
    assert (found["boat"][1], *found.iloc[2]) == (1, 1, 1)
    with pytest.raises(nwdindex.UsageError, match="one column"):
        vectorizer.transform("sea2")


def test_the_transformer_is_cloned_and_sent_to_other_processes(index):
    terms, labels = zip(*TRAIN, strict=True)
    for method, jobs in (("nwd", 2), ("profile", 1)):
        pipeline = make_pipeline(nwdindex.TermVectorizer(index, method=method), SVC())
        scores = cross_val_score(clone(pipeline), terms, labels, cv=2, n_jobs=jobs)
        assert scores.tolist() == cross_val_score(pipeline, terms, labels, cv=2).tolist()
        assert scores.mean() > 0.6
