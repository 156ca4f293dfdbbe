import numpy as np
import pytest

import nwdindex
from nwdindex.learn.methods import cache, vectors
from nwdindex.learn.methods.registry import method_for
from tests.support import topics

BOAT = "big old wooden sailing boat"
TERMS = ["sea1", "sea2", "farm1", "ship", "the", "sky40"]


def incidence(units, terms):
    return np.array([[term in unit for term in terms] for unit in units], float)


def cosine_distances(rows):
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return 1 - rows @ rows.T


def test_a_profile_is_smoothed_positive_pmi_over_windows(index):
    texts = [text.split() for text in topics.texts(0)]
    windows = [text[start : start + 5] for text in texts for start in range(len(text) - 4)]
    profiles = nwdindex.Profiles(index, "window:5")
    anchors = incidence(windows, profiles.anchors)
    shares = anchors.sum(axis=0) ** 0.75
    shares *= anchors.mean(axis=0).sum() / shares.sum()
    rows = np.log(np.maximum(anchors.T @ anchors / anchors.sum(axis=0)[:, None] / shares, 1))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    left, values, _ = np.linalg.svd(rows)
    chosen = left[[profiles.anchors.index(term) for term in TERMS]]
    assert profiles.distances(TERMS) == pytest.approx(
        cosine_distances(chosen * values**0.5), abs=1e-6
    )
    for_classifiers = method_for(index, "profile", "window:5", classifying=True)
    assert for_classifiers.distances(TERMS) == pytest.approx(
        cosine_distances(chosen * values), abs=1e-6
    )


def test_lsa_equals_the_svd_of_the_term_document_matrix(index, monkeypatch):
    monkeypatch.setattr(vectors, "DIMENSIONS", 4)
    lsa = nwdindex.Lsa(index, "document")
    matrix = incidence([text.split() for text in topics.texts(0)], lsa.anchors)
    matrix *= np.log(len(matrix) / matrix.sum(axis=0))
    _, values, directions = np.linalg.svd(matrix, full_matrices=False)
    terms = [term for term in TERMS if term != "the"]  # whose idf is 0
    rows = (directions[:4].T * values[:4])[[lsa.anchors.index(term) for term in terms]]
    assert lsa.distances(terms) == pytest.approx(cosine_distances(rows), abs=0.01)


def test_terms_that_never_meet_are_near_by_profile(index):
    assert index.nwd("ship", BOAT) == np.inf
    distances = nwdindex.Profiles(index).distances([BOAT], ["ship", *topics.words("farm")])[0]
    assert distances[0] < distances[1:].min() - 0.1


@pytest.mark.parametrize("name", ["nwd", "profile", "lsa", "blend"])
def test_a_distance_does_not_depend_on_how_it_is_asked_for(index, name, monkeypatch):
    monkeypatch.setattr(vectors, "ANCHORS", 60)  # so that most terms are not anchors
    monkeypatch.setattr(vectors, "_BLOCK_ROWS", 25)
    terms = ["sea3", BOAT, "nowhere", nwdindex.Or("sky1", "sky2"), "farm7", "sea3"]
    matrix = method_for(index, name).distances(terms)
    pairs = [(x, y) for x in terms for y in terms]
    method = method_for(index, name)
    np.testing.assert_allclose(method.pair_distances(pairs), matrix.ravel(), atol=1e-8)
    np.testing.assert_allclose(method.distances(terms[3:4], terms[:2]), matrix[3:4, :2], atol=1e-8)
    assert np.isnan(matrix[0]).tolist() == [False, False, True, False, False, False]
    assert matrix[0, 5] == 0


def test_neighbours_are_the_nearest_of_all_words(index):
    profiles = nwdindex.Profiles(index)
    others = [word for word in index.terms().terms if word != "sea20"]
    distances = profiles.distances(["sea20"], others)[0]
    found = dict(profiles.neighbors("Sea20", top=5))
    assert list(found) == [others[place] for place in distances.argsort()[:5]]
    assert list(found.values()) == pytest.approx(np.sort(distances)[:5], abs=1e-6)
    assert [word for word, _ in profiles.neighbors("sea20", min_count=4000)] == ["the"]
    assert profiles.neighbors("nowhere") == []


def test_fitted_vectors_are_kept_for_their_own_documents_only(tmp_path, monkeypatch):
    # Stemming `agre` again would give `agr`: a stored anchor must stay the token that it was.
    lines = [text.replace("sea1 ", "agreed ") for text in topics.texts(2, 200)]
    index = topics.build(tmp_path / "stemmed.nwd", lines, stem="english")
    half = index.select(documents=range(100))
    expected = [nwdindex.Profiles(view).distances(TERMS[1:]) for view in (index, half)]
    monkeypatch.setattr(cache, "folder", lambda: tmp_path / "kept")
    monkeypatch.setattr(cache, "SMALLEST_BYTES", 0)

    def check():
        for view, distances in zip((index, half), expected, strict=True):
            np.testing.assert_array_equal(nwdindex.Profiles(view).distances(TERMS[1:]), distances)

    check()
    with monkeypatch.context() as patch:
        patch.delattr(index.__class__, "terms")  # which fitting again would need
        check()
    first, second = (tmp_path / "kept").iterdir()
    first.write_bytes(first.read_bytes()[:500])
    data = second.read_bytes()
    second.write_bytes(data[:-9000] + bytes(8) + data[-8992:])
    check()
    monkeypatch.setattr(cache, "MOST_FILES", 2)
    nwdindex.Lsa(index).distances(TERMS)
    assert len(list((tmp_path / "kept").iterdir())) == 2


def test_bad_choices_are_refused(index):
    with pytest.raises(nwdindex.UsageError, match="not a method"):
        method_for(index, "word2vec")
    with pytest.raises(nwdindex.UsageError, match="N belongs"):
        method_for(index, "profile", n=10**9)
    with pytest.raises(nwdindex.InputError, match="no documents"):
        nwdindex.Profiles(index.select(within="nowhere")).vectors(["sea1"])
