"""Chance levels against the model, and tests that find nothing in shuffled text."""

import itertools
import math
import random
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import nwdindex
from nwdindex.search.searcher import Searcher
from tests.support import chance, small
from tests.support.indexes import index_of, light
from tests.support.model import Model

TERMS = ["bal", "ban", "kon", "bal ban", "teya"]
UNITS = [*small.UNITS, "passage:1", "window:40"]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Three segments, from which some documents were deleted."""
    draw, path = random.Random(3), tmp_path_factory.mktemp("chance") / "index"
    texts = [small.prose(draw, draw.choice([2, 9, 10, 11, 30, 33, 200])) for _ in range(70)]
    documents = [
        nwdindex.Document(str(n), text, fields={"year": 2000 + n % 4})
        for n, text in enumerate([*texts, "bal"])
    ]
    nwdindex.build(documents[:40], path, keep_fields=["year"])
    nwdindex.add(path, documents[40:70])
    index = nwdindex.add(path, documents[70:])
    index.delete(["3", "17", "50"])
    kept = [one for one in documents if one.id not in ("3", "17", "50")]
    return index, Model(kept), [one.fields["year"] for one in kept]


def expected(model, terms, unit, documents=None):
    held = (model.holding(term, unit=unit, documents=documents) for term in terms)
    return chance.expected(chance.tables(chance.lengths(model, unit, documents), *held))


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("documents", [None, range(1, 68, 2), range(5, 30)])
def test_every_call_has_the_models_chance_level(world, unit, documents):
    index, model, _ = world
    index = index if documents is None else index.select(documents=documents)
    pairs = list(itertools.product(TERMS, repeat=2))
    wanted = [expected(model, pair, unit, documents) for pair in pairs]
    found = index.pairs(pairs, unit=unit, measure="relative")
    assert found.expected == pytest.approx(wanted)
    chances = nwdindex.nwd_from_counts(found.fx, found.fy, wanted, found.n)
    assert found.chance == pytest.approx(chances, nan_ok=True)
    met = (found.fxy > 0) & (found.chance > 0)
    assert found.values[met] == pytest.approx(found.nwd[met] / found.chance[met])
    matrix = index.matrix(TERMS[1:], TERMS, unit=unit, measure="relative")
    np.testing.assert_array_equal(matrix.values.ravel(), found.values[len(TERMS) :])
    assert index.distance(*pairs[1], unit=unit).expected == found.expected[1]
    three = index.distance(*TERMS[:3], unit=unit)
    assert three.expected == pytest.approx(expected(model, TERMS[:3], unit, documents))
    near = index.neighbors("ban", unit=unit, min_count=1, top=4)
    wanted = [expected(model, ["ban", word], unit, documents) for word in near.terms]
    assert near.expected == pytest.approx(wanted)


@pytest.mark.parametrize("unit", ["document", "sentence", "window:40"])
def test_each_group_has_its_own_chance_level(world, unit):
    index, model, years = world
    found = index.distance("bal", "kon", by="year", unit=unit, smooth=1, measure="relative")
    for row, (year, own) in enumerate(found.groups.items()):
        documents = [n for n, one in enumerate(years) if one == int(year)]
        assert own.expected == pytest.approx(expected(model, own.terms, unit, documents))
        assert own.value == pytest.approx(own.nwd / own.chance)
        pooled = index.select(where={"year": range(int(year) - 1, int(year) + 2)})
        alone = pooled.distance("bal", "kon", unit=unit, measure="relative")
        assert found.smoothed.values[row] == pytest.approx(alone.value)


def test_plain_python_gives_the_same_level(world, monkeypatch):
    monkeypatch.setattr(Searcher, "_is_light", light(True))
    index, model, _ = world
    found = index.distance("bal", "kon").expected
    assert found == pytest.approx(expected(model, ["bal", "kon"], "document"))


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_index_works_its_strata_out(tmp_path, version):
    frozen = Path(__file__).parents[1] / "frozen" / f"version-{version}.nwd"
    old = nwdindex.open(frozen)
    new = nwdindex.merge([frozen], tmp_path / "new")
    pairs = list(itertools.combinations(old.terms(top=6).terms, 2))
    for unit in small.UNITS:
        levels = old.pairs(pairs, unit=unit).expected
        assert levels.all() and levels.tolist() == new.pairs(pairs, unit=unit).expected.tolist()


def test_with_one_stratum_chance_is_1_and_p_is_fishers(tmp_path):
    index = index_of(tmp_path, ["a b"] * 300 + ["a c"] * 200 + ["b c"] * 100 + ["c d"] * 400)
    assert index.distance("a", "b").chance == pytest.approx(1)
    tested = index.network(["a", "b"], fdr=1)
    assert 10**tested.log10_p == pytest.approx(index.distance("a", "b", measure="fisher").value)


def test_relative_does_not_depend_on_n(world):
    values = [world[0].distance("bal", "kon", measure="relative", n=n).value for n in (None, 1e9)]
    assert values[0] == values[1]


def test_an_interval_of_relative_holds_its_value(world):
    found = world[0].distance("bal", "ban", unit="sentence", measure="relative", interval=True)
    assert 0.5 < found.interval.low < found.value < found.interval.high < 2


def test_long_documents_alone_make_no_discovery(tmp_path):
    draw, words = random.Random(1), [f"w{rank}" for rank in range(600)]
    weights = [1 / (rank + 1) for rank in range(600)]
    lengths = [int(math.exp(draw.uniform(2, 7))) for _ in range(400)]
    texts = [" ".join(draw.choices(words, weights, k=length)) for length in lengths]
    texts = [text + " horse rider" * (n % 20 == 0) for n, text in enumerate(texts)]
    index, terms = index_of(tmp_path, texts), [*words[20::15], "horse", "rider"]
    assert len(index.network(terms, measure="fisher", threshold=1e-4).x) > 100
    found = index.network(terms, fdr=0.05)
    assert (found.x, found.y) == (["horse"], ["rider"])
    assert index.neighbors("horse", fdr=0.05).terms == ["rider"]


def test_g2_says_on_which_side_of_chance_a_pair_is(tmp_path):
    index = index_of(tmp_path, ["hot sun"] * 30 + ["cold ice"] * 30 + ["hot ice"])
    pairs = index.pairs([("hot", "sun"), ("hot", "ice")], measure="g2")
    assert pairs.named_columns()["meets"] == ["more", "less"]
    assert index.distance("hot", "ice", measure="fisher").to_dict()["meets"] == "less"
    pytest.importorskip("matplotlib")
    for measure in ("g2", "fisher"):
        matrix = index.matrix(["hot"], ["sun", "ice"], measure=measure)
        ((attracted, avoided),) = matrix.plot().images[0].get_array()
        assert avoided < -10 and attracted > 10


@pytest.mark.parametrize("unit", ["document", "window:10"])
def test_by_default_an_edge_needs_three_meetings(tmp_path, unit):
    texts = [f"{'x ' * 10}{pair}{' x' * 10}" for pair in ["a b"] * 3 + ["c d"] * 2]
    index = index_of(tmp_path, texts)
    assert index.network(list("abcd"), unit=unit).x == ["a", "b"]
    assert index.network(list("abcd"), unit=unit, top=1, min_count=1).x == list("abcd")


def separately(text, x, y, unit):
    """How many units hold a mention of each."""
    spans = [text.occurrences(term) for term in (x, y)]
    xs, ys = (
        [s for s in own if not any(o != s and o[0] <= s[0] and s[1] <= o[1] for o in others)]
        for own, others in (spans, spans[::-1])
    )
    apart = [(*a, *b) for a in xs for b in ys if a[1] <= b[0] or b[1] <= a[0]]
    return sum(
        any(low <= min(e) and max(e) <= high for e in apart) for low, high in text.units(unit)
    )


@pytest.mark.parametrize("unit", ["document", "sentence", "passage:5", "window:4"])
def test_separate_mentions(world, unit):
    index, model, _ = world
    texts = ["bal", '"bal ban"', '"ban bal"', '"bal bal"', 'kon OR "bara bal"', "ko*"]
    pairs = list(itertools.combinations_with_replacement(map(nwdindex.parse_query, texts), 2))
    found = index.select(documents=range(30, 44)).pairs(pairs, unit=unit, separate=True, evidence=2)
    for pair, joint, ids in zip(pairs, found.fxy, found.evidence, strict=True):
        counts = {n: separately(model.texts[n], *pair, unit) for n in range(30, 44)}
        assert joint == sum(counts.values()), pair
        assert ids == index.ids([n for n, count in counts.items() if count][:2])


def test_a_name_inside_another_is_no_mention(tmp_path):
    index = index_of(tmp_path, ["Mexico City, Mexico City", "Mexico City is in Mexico"])
    pair = [("Mexico City", "Mexico")]
    assert [index.pairs(pair, separate=flag).fxy[0] for flag in (False, True)] == [2, 1]
    with pytest.raises(nwdindex.UsageError, match="separate"):
        index.pairs([(nwdindex.And("mexico", "city"), "mexico")], separate=True)


@pytest.fixture(scope="module")
def fickle(tmp_path_factory):
    """Two words that go together in one year, and avoid each other in the next."""
    years = {2000: ["salt pepper", "oil jam"], 2001: ["salt oil", "pepper jam"]}
    records = [{"text": text, "year": year} for year, own in years.items() for text in own * 20]
    records.append({"text": "salt pepper", "year": 2001})
    return nwdindex.build(records, tmp_path_factory.mktemp("fickle") / "i", keep_fields=["year"])


@pytest.mark.parametrize("measure", ["g2", "fisher"])
def test_a_trend_lies_below_zero_where_terms_avoid_each_other(fickle, measure):
    axes = Figure().subplots()
    fickle.distance("salt", "pepper", by="year", measure=measure).plot(axes)
    together, apart = axes.lines[0].get_ydata()
    assert together > 5
    assert axes.get_ylim()[0] <= apart < -5


def test_bars_of_p_grow_with_the_evidence_and_an_unknown_term_has_no_side(fickle):
    pairs = [("salt", "oil"), ("salt", "jam"), ("salt", "ghost")]
    found = fickle.select(where={"year": 2001}).pairs(pairs, measure="fisher")
    assert found.named_columns()["meets"] == ["more", "less", None]
    more, less, unknown = (bar.get_width() for bar in found.plot(Figure().subplots()).patches)
    assert (more > 5, less > 5, unknown) == (True, True, 0)
