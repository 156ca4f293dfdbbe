import itertools
import math
import pickle

import numpy as np
import pytest

import nwdindex
from nwdindex import Term, UsageError, measure_from_counts
from nwdindex.distance.measures import MEASURES
from nwdindex.output.formats import given
from tests.support import chance, farm

TERMS = ["horse", "rider", "the horse", "fox", "hermit", "unicorn"]
PAIRS = list(itertools.product(TERMS, repeat=2))


@pytest.mark.parametrize("unit", farm.UNITS)
def test_single_pairs_batches_and_matrices_equal_brute_force(index, unit):
    units = farm.units(unit)
    expected = pytest.approx([farm.nwd(units, *pair) for pair in PAIRS], nan_ok=True)
    assert [index.nwd(*pair, unit=unit) for pair in PAIRS] == expected
    assert index.pairs(PAIRS, unit=unit).nwd.tolist() == expected
    assert index.nwd_matrix(TERMS, unit=unit).ravel().tolist() == expected
    assert index.nwd_matrix(TERMS, iter(TERMS), unit=unit).ravel().tolist() == expected


def test_statuses(index):
    pairs = [("horse", "rider"), ("horse", "hermit"), ("horse", "unicorn")]
    expected = ["ok", "never-together", "unknown-term"]
    assert [index.distance(*pair).status for pair in pairs] == expected
    assert index.pairs(pairs).status == expected
    assert index.pairs(pairs).unknown == ["unicorn"]


def test_a_set_counts_each_distinct_term_once(index):
    expected = farm.nwd(farm.units(), "horse", "rider", "hay")
    assert index.nwd("horse", "rider", "hay") == pytest.approx(expected)
    assert index.nwd("horse", "rider", "HORSE!", "hay") == pytest.approx(expected)
    assert index.nwd("horse", Term("Horse"), "rider") == index.nwd("horse", "rider")
    assert index.nwd("the horse", Term("the horse"), "rider") == index.nwd("the horse", "rider")


def test_choices_of_n(index):
    units = farm.units("paragraph")
    postings = sum(len(set(unit.split())) for unit in units)
    for n, number in (("postings", postings), (1e9, 1e9)):
        found = index.distance("horse", "rider", unit="paragraph", n=n)
        assert found.n == number
        assert found.nwd == pytest.approx(farm.nwd(units, "horse", "rider", n=number))


@pytest.mark.parametrize("n", [3, 0, -1, math.nan, math.inf, "many"])
def test_a_bad_n_is_refused_everywhere(index, n):
    for call, question in (
        (index.nwd, ["horse", "rider"]),
        (index.pairs, [[("horse", "rider")]]),
        (index.nwd_matrix, [["hermit"], ["horse"]]),
        (index.neighbors, ["horse"]),
    ):
        with pytest.raises(UsageError, match="N "):
            call(*question, n=n)


@pytest.mark.parametrize("name", MEASURES)
def test_every_call_gives_the_same_measure(index, name):
    units = farm.units()
    counts = farm.count(units, "hay"), farm.count(units, "horse"), farm.count(units, "hay", "horse")
    level = chance.expected(farm.tables(units, "hay", "horse"))
    expected = pytest.approx(measure_from_counts(name, *counts, len(units), level))
    assert index.distance("hay", "horse", measure=name).value == expected
    assert index.measures("hay", "horse").scores[name] == expected
    assert index.pairs([("hay", "horse")], measure=name).values[0] == expected
    assert index.matrix(["hay", "horse"], measure=name).values[0, 1] == expected


def test_each_value_of_a_field_has_its_own_n(index):
    groups = index.distance_by("year", "horse", "rider", unit="paragraph").groups
    assert list(groups) == ["2018", "2019", "2020", "2021"]
    for year, found in groups.items():
        units = farm.units(
            "paragraph", [d for d in farm.DOCUMENTS if d.fields["year"] == int(year)]
        )
        assert found.n == len(units)
        assert found.nwd == pytest.approx(farm.nwd(units, "horse", "rider"), nan_ok=True)


@pytest.mark.parametrize(
    ("terms", "measure"),
    [
        (("horse", "rider"), "nwd"),
        (("hay", "the"), "conditional"),
        (("the", "horse", "hay"), "nwd"),
    ],
)
def test_an_interval_holds_its_estimate(index, terms, measure):
    found = index.distance(*terms, unit="passage:7", measure=measure, interval=True)
    assert found.interval.low < found.value < found.interval.high
    assert found.interval.documents == sum(
        farm.count(farm.units("passage:7", [document]), *terms) > 0 for document in farm.DOCUMENTS
    )


def test_results_carry_their_provenance(index):
    blank = {
        "layer": None,
        "lemmatizer": None,
        "selection": None,
        "concepts": {},
        "inflections": None,
        "version": nwdindex.__version__,
    }
    unit = {"unit": "window:4"}
    expected = {**unit, "n": len(farm.units("window:4")), "fingerprint": index.fingerprint}
    for result in (
        index.counts("horse", **unit),
        index.distance("horse", "rider", "hay", interval=True, **unit),
        index.distance_by("year", "horse", "rider", **unit),
        index.measures("horse", "rider", **unit),
        index.pairs(PAIRS, measure="pmi", **unit),
        index.matrix(TERMS, **unit),
        index.neighbors("horse", measure="dice", **unit),
        index.show("horse", **unit),
        index.coherence([TERMS], **unit),
        index.terms(**unit),
    ):
        assert expected.items() <= result.to_dict().items()
        frame = pickle.loads(pickle.dumps(result)).to_frame()
        assert frame.attrs == expected | blank | given(method=result.method)
        assert len(frame) == len(list(result.rows())) > 0


def test_nothing_asked_gives_empty_answers(index):
    assert index.nwd_matrix([]).shape == (0, 0)
    assert index.nwd_matrix(["horse"], []).shape == (1, 0)
    assert index.pairs([]).to_dict()["pairs"] == []
    assert np.isnan(index.select(within="unicorn").nwd("horse", "rider"))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda index: index.nwd("horse"),
        lambda index: index.nwd_matrix("horse"),
        lambda index: index.pairs(("ox", "is")),
        lambda index: index.pairs([("horse", "rider", "hay")]),
        lambda index: index.distance("horse", "rider", "hay", measure="pmi"),
        lambda index: index.neighbors("horse", top=-1),
        lambda index: index.coherence(["horse", "rider"]),
    ],
)
def test_mistaken_calls(index, mistake):
    with pytest.raises(UsageError):
        mistake(index)
