import math
import os
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import nwdindex
from nwdindex.analysis.base import searcher_of
from nwdindex.analysis.methods.registry import method_for
from nwdindex.profiles import commonest, dense, reading, sparse
from nwdindex.profiles.space import Space
from nwdindex.profiles.spelling import Lookalikes
from tests.support import topics
from tests.support.shared import REPOSITORY

BOAT = "big old wooden sailing boat"
TOPIC = {offset: (0, 10 - abs(offset)) for offset in range(-9, 10) if offset}
ORDER = {offset: (offset, 1) for offset in (-2, -1, 1, 2)}


def model_pmi(texts, term, window):
    """The definition: each context's weight, by its place (0 for any) and its word."""
    size, counts = len(term.split()), Counter()
    for text in texts:
        for start in (at for at in range(len(text)) if text[at : at + size] == term.split()):
            for offset, (place, weight) in window.items():
                if 0 <= (at := start + offset + (size - 1) * (offset > 0)) < len(text):
                    counts[place, text[at]] += weight
    power = 0.9 if window is TOPIC else 0.75
    shares = {word: f**power for word, f in Counter(w for text in texts for w in text).items()}
    whole = sum(shares.values()) * len({place for place, _ in window.values()})
    one = max(weight for _, weight in window.values())
    pmi = {key: math.log(c / counts.total() * whole / shares[key[1]]) for key, c in counts.items()}
    return {key: pmi[key] * c / (c + one) for key, c in counts.items() if pmi[key] > 0}


@pytest.mark.parametrize(("x", "y"), [("sea3", "sea9"), ("ship", BOAT), ("the", "farm1")])
def test_attributes_are_the_pmi_of_the_definition(index, x, y):
    texts = [text.split() for text in topics.texts(0)]
    found = index.attributes(x, y, top=10_000)
    layouts = {0: "{}", -2: "{} * X", -1: "{} X", 1: "X {}", 2: "X * {}"}
    for view, window in (("topic", TOPIC), ("order", ORDER)):
        a, b = model_pmi(texts, x, window), model_pmi(texts, y, window)
        lengths = math.hypot(*a.values()) * math.hypot(*b.values())
        expected = {
            layouts[key[0]].format(key[1]): [a[key], b[key], a[key] * b[key] / lengths]
            for key in a.keys() & b.keys()
        }
        rows = {context: numbers for own, context, *numbers in found.rows() if own == view}
        assert rows == {key: pytest.approx(own, abs=1e-5) for key, own in expected.items()}
        shares = [share for *_, share in rows.values()]
        assert shares == sorted(shares, reverse=True)
        assert found.cosines[view] == pytest.approx(sum(shares), abs=1e-3)
    distance = method_for(index, "context").pair_distances([(x, y)])[0]
    assert distance == pytest.approx(1 - found.cosines["topic"], abs=1e-5)


def test_sparse_products_and_directions_are_numpys():
    chance = np.random.default_rng(0)
    factors = chance.random((90, 5)) * (chance.random((90, 5)) < 0.4)
    matrix = (factors @ (chance.random((5, 70)) < 0.3)).astype(np.float32)
    owners, columns = np.nonzero(matrix)
    bounds = np.searchsorted(owners, np.arange(91))
    rows = sparse.Rows(bounds, columns.astype(np.int32), matrix[owners, columns], 70)
    other = chance.random((70, 100))
    np.testing.assert_allclose(rows @ other, matrix @ other, rtol=1e-5)
    np.testing.assert_allclose(rows.products(rows), matrix @ matrix.T, rtol=1e-5)
    np.testing.assert_array_equal(rows.transposed().dense(), matrix.T)
    inside = rows @ sparse.leading_subspace(rows, 20, lambda: None)
    flattened = dense.product(inside, dense.flattening(inside))
    values = np.linalg.svd(flattened)[1] ** 2
    np.testing.assert_allclose(values, np.linalg.svd(matrix)[1][:5], rtol=1e-4)


def test_a_fit_has_the_same_bits_with_other_threads_and_instructions():
    program = """
import hashlib, numpy as np
from nwdindex.profiles import projection, sparse
chance = np.random.RandomState(0)
owners, columns = np.nonzero(chance.rand(3000, 2000) < 0.05)
bounds, values = np.searchsorted(owners, np.arange(3001)), chance.rand(len(owners)).astype("f4")
rows = sparse.Rows(bounds, columns.astype(np.int32), values, 2000)
print(hashlib.sha256(b"".join(projection.Projection.fit(rows, 200, int))).hexdigest())"""
    other = {"OMP_NUM_THREADS": "1", "OPENBLAS_CORETYPE": "Nehalem"}
    here, there = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | variables)
        for variables in ({}, other)
    )
    assert here == there


def test_a_fitted_vector_is_the_one_that_reading_gives(index):
    words = ["sea3", "the", "ship"]
    expressions = [nwdindex.Or(word, "nowhere") for word in words]
    profiles = nwdindex.Profiles(index)
    np.testing.assert_allclose(profiles.vectors(words), profiles.vectors(expressions), atol=2e-3)


def test_an_expression_has_the_contexts_of_its_words_where_it_holds(index):
    space = Space(searcher_of(index))
    both = nwdindex.parse_query("the AND NOT ship")
    (found,) = space.contexts([both, "nowhere"], inflected=False)
    assert found.documents.tolist() == list(index.documents(both))
    assert found.sizes.tolist() == [index.count(both), 0]
    assert index.neighbors(~nwdindex.Term("ship")).measure == "nwd"
    with pytest.raises(nwdindex.UsageError, match="no context"):
        index.neighbors(~nwdindex.Term("ship"), method="profile")


def test_a_large_corpus_is_read_within_bounds(index, monkeypatch):
    monkeypatch.setattr(reading, "MOST_POSITIONS", 10_000)
    monkeypatch.setattr(reading, "MOST_HITS", 50)
    monkeypatch.setattr(commonest, "MOST_HITS", 50)
    view = index.select(documents=range(1, 1500))
    space = Space(searcher_of(view))
    text = reading.Sample(space.searcher).text(space.commonest.known)
    assert 9_000 < len(text) <= 10_018
    for places in (
        space.commonest.words.places(text),
        next(space.contexts(["the"])).places,
    ):
        assert np.diff(places.bounds).max() == 50
    assert next(space.contexts(["the"])).documents.max() > 1400
    assert all(word.startswith("sky") for word in view.neighbors("sky5", top=5).terms)


def test_a_sub_corpus_has_the_profiles_of_its_documents_alone(index, tmp_path):
    alone = topics.build(tmp_path / "part.nwd", list(topics.texts(0))[::3], text=False)
    terms = ["sea1", "sea2", BOAT, "sky7"]
    whole = nwdindex.Profiles(index).distances(terms)
    part = nwdindex.Profiles(index.select(documents=range(0, 1500, 3))).distances(terms)
    np.testing.assert_allclose(part, nwdindex.Profiles(alone).distances(terms), atol=1e-5)
    assert np.abs(part - whole).max() > 0.01


@pytest.mark.parametrize("method", ["profile", "blend"])
def test_neighbours_are_the_nearest_of_all_words(index, method):
    others = [word for word in index.terms().terms if word != "sea20"]
    distances = nwdindex.Profiles(index).distances(["sea20"], others)[0]
    if method == "blend":
        vectors = Space(searcher_of(index)).profiles(["sea20", *others], topic_share=0.5)
        counts = index.matrix(["sea20"], others, unit="passage:200")
        expected = counts.f * counts.column_f / counts.n
        joint = expected * (counts.counts[0] + 0.5) / (expected + 0.5)
        nwd = nwdindex.nwd_from_counts(counts.f, counts.column_f, joint, counts.n).clip(0, 1)
        distances = (2 * (1 - vectors[1:] @ vectors[0]) + nwd) / 3
    found = index.neighbors("Sea20", top=5, method=method)
    assert found.terms == [others[place] for place in distances.argsort()[:5]]
    assert found.values == pytest.approx(np.sort(distances)[:5], abs=2e-6)
    joint = [index.count("sea20", word, unit=found.unit) for word in found.terms]
    assert found.joint.tolist() == joint
    assert index.neighbors("sea20", method=method, min_count=1500).terms[:1] != found.terms[:1]
    assert index.neighbors("nowhere", method=method).terms == []


def test_any_option_of_counting_means_nwd(cli, index):
    assert cli("neighbors", index.path, "sea1", "--json").json["measure"] == "blend"
    released = cli("neighbors", index.path, "sea1", "--method", "nwd", "--json").json
    assert (released["measure"], released["unit"]) == ("nwd", "document")
    for flag in ("--unit document", "--measure nwd", "--n 1500"):
        assert cli("neighbors", index.path, "sea1", *flag.split(), "--json").json == released
    for flags in ("--method blend --measure pmi", "--method profile --unit line"):
        assert cli("neighbors", index.path, "sea1", *flags.split()).status == 2


@pytest.mark.parametrize("options", [{}, {"stem": "english"}, {"keep_case": True}])
def test_inflections_are_one_neighbour_and_never_a_terms_own(tmp_path, options):
    chance = random.Random(0)
    forms = {"sea1": ["agreed", "agreeing"], "sea2": ["Horse", "Horses", "Horses"]}
    lines = (
        " ".join(chance.choice(forms.get(word, [word])) for word in text.split())
        for text in topics.texts(0, 500)
    )
    index = topics.build(tmp_path / "a.nwd", lines, **options)
    found = index.neighbors("agreeing", top=15)
    assert [word for word in found.terms if not word.startswith(("sea", "ship"))][:1] == [
        "Horses" if "keep_case" in options else "horses"
    ]
    assert not {"agreed", "horse", "Horse"} & set(found.terms)
    assert found.f.tolist() == index.frequencies(found.terms, unit=found.unit).tolist()


@pytest.mark.parametrize("lines", [["a"], ["a", "b"], ["a a a"], ["a b"], ["a b c", "a d c", "!"]])
def test_the_smallest_corpora_give_an_answer(tmp_path, lines):
    index = topics.build(tmp_path / "a.nwd", lines)
    assert set(index.neighbors("a").terms) <= set("bcd")
    assert index.attributes("a", "b").f == [index.count(t, unit="document") for t in "ab"]
    assert set(index.analogy("a", "b", "a").terms) <= set("cd")
    assert nwdindex.evaluate(index, [("a", "a", 1), ("a", "z", 0)]).covered == 1


def test_an_index_of_version_1_has_profiles():
    with nwdindex.open(REPOSITORY / "tests/frozen/version-1.nwd") as index:
        words = index.terms(top=40).terms[20:24]
        assert len(index.neighbors(words[0], top=3).terms) == 3
        assert nwdindex.cluster(index, words, resamples=2).support is not None


def test_lookalikes_are_spelt_alike():
    words = ["geologist", "geology", "horse", "geological", "x" * 100_000]
    found = [places.tolist() for places, _ in Lookalikes(words).of(["geology", "cat", "é"])]
    assert found == [[0, 3], [], []]
