import numpy as np
import pytest

import nwdindex
from nwdindex.analysis.methods import units
from nwdindex.analysis.methods.registry import method_for
from nwdindex.search import cache
from nwdindex.store import derived
from tests.support import topics

BOAT = "big old wooden sailing boat"
TERMS = ["sea1", "sea2", "farm1", "ship", "the", "sky40"]


def incidence(units, terms):
    return np.array([[term in unit for term in terms] for unit in units], float)


def cosine_distances(rows):
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return 1 - rows @ rows.T


def test_lsa_equals_the_svd_of_the_term_document_matrix(index, monkeypatch):
    monkeypatch.setattr(units, "DIMENSIONS", 4)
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


@pytest.mark.parametrize("name", ["nwd", "profile", "context", "lsa", "blend"])
def test_a_distance_does_not_depend_on_how_it_is_asked_for(index, name, monkeypatch):
    monkeypatch.setattr(units, "ANCHORS", 60)  # so that most terms are not anchors
    monkeypatch.setattr(units, "_BLOCK_ROWS", 25)
    terms = ["sea3", BOAT, "nowhere", nwdindex.Or("sky1", "sky2"), "farm7", "sea3"]
    matrix = method_for(index, name).distances(terms)
    pairs = [(x, y) for x in terms for y in terms]
    method = method_for(index, name)
    np.testing.assert_allclose(method.pair_distances(pairs), matrix.ravel(), atol=2e-6)
    np.testing.assert_allclose(method.distances(terms[3:4], terms[:2]), matrix[3:4, :2], atol=2e-6)
    assert np.isnan(matrix[0]).tolist() == [False, False, True, False, False, False]
    assert matrix[0, 5] == 0


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """The folder of a cache that keeps the smallest fit, and keeps nothing in memory."""

    class Forgetful(dict):
        def setdefault(self, key, default):
            return default

    monkeypatch.setattr(derived, "folder", lambda: tmp_path / "kept")
    monkeypatch.setattr(cache, "SMALLEST_BYTES", 0)
    monkeypatch.setattr(cache, "_in_memory", Forgetful())
    return tmp_path / "kept"


@pytest.mark.parametrize("method", [nwdindex.Profiles, nwdindex.Lsa])
def test_a_kept_fit_serves_only_what_it_was_made_for(tmp_path, monkeypatch, kept, method):
    # Stemming `agre` again would give `agr`: a stored anchor must stay the token that it was.
    lines = [text.replace("sea1 ", "agreed ") for text in topics.texts(2, 100)]
    stemmed = topics.build(tmp_path / "stemmed.nwd", lines, stem="english")
    plain = topics.build(tmp_path / "plain.nwd", [x.replace("sea3 ", "agreeing ") for x in lines])
    half = stemmed.select(documents=range(50))
    asked = [(stemmed, 1e10), (stemmed, None), (half, None), (plain.in_language("none"), None)]
    asked += [(plain, None), (plain.inflected(), None)]

    def answers():
        return [method(view, n=n).distances(TERMS[1:]) for view, n in asked]

    with monkeypatch.context() as patch:
        patch.setattr(cache, "SMALLEST_BYTES", 1 << 40)
        expected = answers()
    np.testing.assert_array_equal(answers(), expected)
    with monkeypatch.context() as patch:
        patch.delattr(cache, "_save")  # which fitting again would need
        np.testing.assert_array_equal(answers(), expected)
    for number, path in enumerate(kept.iterdir()):
        data = path.read_bytes()
        middle = len(data) // 2
        path.write_bytes(data[:middle] + (b"damaged!" + data[middle + 8 :]) * (number % 2))
    np.testing.assert_array_equal(answers(), expected)
    monkeypatch.setattr(cache, "MOST_BYTES", 1)
    nwdindex.Lsa(plain, "document").distances(TERMS)
    assert len(list(kept.iterdir())) == 1


@pytest.mark.parametrize("method", [nwdindex.Profiles, nwdindex.Lsa])
def test_a_huge_token_does_not_swell_the_cache(tmp_path, kept, method):
    index = topics.build(
        tmp_path / "a.nwd", [*topics.texts(2, 50), "sea1 sea2 " * 9 + "x" * 100_000]
    )
    assert method(index).knows(["sea1"]).all()
    assert sum(path.stat().st_size for path in kept.iterdir()) < 2_000_000


def test_bad_choices_are_refused(index):
    with pytest.raises(nwdindex.UsageError, match="not a method"):
        method_for(index, "word2vec")
    with pytest.raises(nwdindex.UsageError, match="N belongs"):
        method_for(index, "profile", n=10**9)
    for name in ("context", "profile"):
        with pytest.raises(nwdindex.UsageError, match="takes no"):
            method_for(index, name, "sentence")
    with pytest.raises(nwdindex.InputError, match="no documents"):
        nwdindex.Profiles(index.select(within="nowhere")).vectors(["sea1"])
