"""Sub-corpora: what chooses them, and how results record them."""

import pickle
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas
import pytest

import nwdindex
from nwdindex import Between, Document
from nwdindex.fields.conditions import parse_where

ROWS = [
    ("Washington, D.C.", datetime(2020, 1, 2, 10, 30), "2.50", True),
    ("Washington", "2020-01-02 10:30:00", 2.5, "TRUE"),
    ("D.C.", date(2020, 1, 2), 0.1, False),
    ("Paris", "2020-01-03T08:00:00Z", float("nan"), False),
    ("and so on..", datetime(2020, 1, 2, 23), 7, False),
]


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    names = ["place", "when", "price", "paid"]
    rows = [dict(zip(names, row, strict=True)) for row in ROWS]
    documents = [Document(i, "text", None, row) for i, row in enumerate(rows)]
    return nwdindex.build(documents, tmp_path_factory.mktemp("typed") / "i.nwd", keep_fields=names)


@pytest.mark.parametrize(
    ("where", "numbers"),
    [
        ("place=Washington, D.C.", [0]),
        ("place=Washington,D.C.", [1, 2]),
        ("place=Paris, Washington, D.C.", [0, 3]),
        ("place=and so on..", [4]),
        ("when=2020-01-02 10:00..2020-01-02 11:00", [0, 1]),
        ({"place": b"Paris"}, [3]),
        ({"place": iter(["Paris", "D.C."])}, [2, 3]),
        ({"when": datetime(2020, 1, 2, 10, 30)}, [0, 1]),
        ({"when": pandas.Timestamp("2020-01-02 10:30")}, [0, 1]),
        ({"when": np.array(["2020-01-02T10:30"], "datetime64[ns]")}, [0, 1]),
        ({"when": pandas.Timestamp("2020-01-02")}, [2]),
        ({"when": date(2020, 1, 2)}, [0, 1, 2, 4]),
        ({"when": datetime(2020, 1, 3, 8, tzinfo=UTC)}, [3]),
        ({"when": datetime(2020, 1, 3, 9, tzinfo=timezone(timedelta(hours=1)))}, [3]),
        ({"when": Between(datetime(2020, 1, 2, 10, 30), date(2020, 1, 2))}, [0, 1, 4]),
        ({"price": Decimal("2.5")}, [0, 1]),
        ({"price": np.float32(0.1)}, [2]),
        ({"price": float("nan")}, [3]),
        ({"paid": np.True_}, [0, 1]),
    ],
)
def test_a_value_selects_the_documents_that_have_it(typed, where, numbers):
    where = parse_where([where]) if isinstance(where, str) else where
    assert list(typed.select(where=where).documents()) == numbers


def test_a_value_that_no_document_has(typed):
    for slip in ("paris", ["D.C.", "Pariss"]):
        with pytest.raises(nwdindex.UsageError, match="did you mean 'Paris'"):
            typed.select(where={"place": slip})
    with pytest.raises(nwdindex.UsageError, match="neither a value nor a list"):
        typed.select(where=parse_where(["place=Paris, Texas"]))
    with pytest.warns(UserWarning, match="no document has price=8") as caught:
        assert typed.select(where={"price": 8}).total() == 0
    assert caught[0].filename == __file__


def test_closing_a_view_leaves_its_parent_open(typed):
    for arguments in ({}, {"where": {}}, {"within": "text"}):
        with typed.select(**arguments) as view:
            assert view.total() == 5
        assert typed.count("text") == 5


def test_results_tell_sub_corpora_of_one_size_apart(index):
    assert index.counts("horse").selection is index.select(where={}).selection is None
    first, second = (index.select(where={"year": year}).counts("horse") for year in (2018, 2019))
    assert (first.n, first.fingerprint) == (second.n, second.fingerprint)
    assert first.selection["digest"] != second.selection["digest"]
    assert first.selection["conditions"] == ["year=2018"]
    listed = index.select(documents=range(0, 80, 3))
    assert listed.selection["digest"] == first.selection["digest"]


def test_every_result_records_its_sub_corpus(index):
    view = pickle.loads(pickle.dumps(index.select(where={"year": range(2018, 2020)}).select("the")))
    assert view.selection["conditions"] == ["year=2018..2019", "within the"]
    terms = ["horse", "rider", "hay", "cow"]
    for result in (
        view.counts("horse"),
        view.distance_by("year", "horse", "hay"),
        view.measures("horse", "hay"),
        view.pairs([terms[:2]]),
        view.matrix(terms),
        view.show("horse"),
        view.coherence([terms]),
        view.terms(),
        view.neighbors("horse", unit="document"),
        nwdindex.orientation(view, terms[:1], terms[1:2], terms[2:]),
    ):
        for record in (result.to_dict(), result.to_frame().attrs):
            assert record["selection"] == view.selection
            assert record["version"] == nwdindex.__version__
        assert view.selection["digest"][:12] in result.caption
        assert "year=2018..2019; within the" in result.caption
