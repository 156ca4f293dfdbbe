"""Answers by group: steps, dates, smoothing, intervals and pictures."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure

import nwdindex
from nwdindex.distance.rates import Moments, rate_interval
from tests.study.test_model import GROUPINGS


def dated(tmp_path, *values):
    documents = [
        nwdindex.Document(f"d{at}", "word", fields={"when": value})
        for at, value in enumerate(values)
    ]
    return nwdindex.build(
        documents, tmp_path / "dated.nwd", keep_fields=["when"], force=True, jobs=1
    )


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("10", {"-1": "-10", "0": "0", "9.9": "0", "1e2": "100", "2020.0": "2020", "": ""}),
        ("0.1", {"0.29": "0.2", "0.3": "0.3"}),
        ("year", {"1999": "1999", "1/2/2020": "2020", "2021-12-31T23:59:00-05:00": "2021"}),
        ("decade", {"March 1999": "1990", "20000229": "2000"}),
        ("quarter", {"2020-06": "2020-04", "2020/7/1": "2020-07", "2020": ""}),
        ("month", {"1/2/2020": "2020-02", "13/3/2020 10:00": "2020-03", "May 2020": "2020-05"}),
        ("month", {"1/2/2020": "2020-01", "3/13/2020": "2020-03"}),
        ("week", {"2021-01-03": "2020-12-28", "4.1.2021": "2021-01-04"}),
        ("day", {"Tue, 3 Mar 2020 23:00:00 +0900": "2020-03-03", "June 2020": ""}),
    ],
)
def test_steps(tmp_path, step, expected):
    found = dated(tmp_path, *expected).frequency("word", by=f"when:{step}")
    labels = list(expected.values())
    assert found.groups == [(label,) for label in dict.fromkeys(labels)]
    assert found.documents[0].tolist() == [labels.count(label) for (label,) in found.groups]


@pytest.mark.parametrize(
    ("step", "value", "problem"),
    [
        ("year", "2020-02-30", "not a date"),
        ("year", "1/2/3", "not a date"),
        ("year", "soon", "not a date"),
        ("month", "1/2/2020", "day or the month first"),
        ("10", "2020-01-01", "steps of dates"),
    ],
)
def test_a_value_without_a_step_is_named(tmp_path, step, value, problem):
    with pytest.raises(nwdindex.InputError, match=f"'d1' has when='{value}'.*{problem}"):
        dated(tmp_path, "1999", value).frequency("word", by=f"when:{step}")


@pytest.mark.parametrize("by", [*GROUPINGS, ["party", "year:5"]])
def test_a_group_is_its_sub_corpus(corpora, by):
    corpus, names = corpora["part"], [by] if isinstance(by, str) else by
    numbers = dict(zip((d.id for d in corpus.documents), corpus.index.documents(), strict=True))
    for ask in (
        lambda index, **by: index.distance("cab", "é", unit="sentence", interval=True, **by),
        lambda index, **by: index.distance("a", "A", "b", "dog", unit="line", n="postings", **by),
        lambda index, **by: index.distance("dog", "rare1", measure="npmi", n=500, **by),
        lambda index, **by: index.neighbors("cab", unit="sentence", **by),
        lambda index, **by: index.collocates("cab", **by),
    ):
        for group in ask(corpus.index, by=by).to_dict()["groups"]:
            members = [
                numbers[d.id]
                for d in corpus.documents
                if all(
                    v in GROUPINGS[n](d.fields) for n, v in zip(names, group["group"], strict=True)
                )
            ]
            alone = ask(corpus.index.select(documents=members)).to_dict()
            assert alone.pop("selection")["digest"] == group["selection"]["digest"]
            alone.pop("notes", None)
            assert repr(alone) == repr({key: group[key] for key in alone})


def test_smoothing_pools_the_counts_of_neighbouring_steps(whole):
    asked = {"by": ["party", "year"], "smooth": 3, "interval": True}
    rates = whole.index.frequency("cab", **asked).to_frame()
    distances = whole.index.distance("cab", "é", unit="sentence", **asked).to_frame()
    for rate, distance in zip(rates.itertuples(), distances.itertuples(), strict=True):
        years = range(int(rate.year) - 3, int(rate.year) + 4)
        pooled = whole.index.select(where={"party": rate.party, "year": years})
        (expected,) = pooled.frequency("cab", interval=True).to_dict()["rows"]
        for name in ("low", "high", "share", "share_low", "share_high"):
            assert getattr(rate, f"smoothed_{name}") == pytest.approx(expected[name])
        assert rate.smoothed == pytest.approx(expected["per_million"])
        alone = pooled.distance("cab", "é", unit="sentence", interval=True)
        assert distance[-3:] == pytest.approx((alone.nwd, *alone.interval[:2]), nan_ok=True)


@pytest.mark.parametrize(("documents", "burst"), [(1, 1000), (10, 1), (100, 0.3)])
def test_a_rate_interval_holds_the_true_rate(documents, burst):
    random, rate = np.random.default_rng(0), 2e-3
    tokens = random.integers(500, 5000, (2000, documents)).astype(float)
    hits = random.poisson(tokens * rate * random.gamma(burst, 1 / burst, tokens.shape))
    parts = (tokens, tokens**2, hits, hits**2, hits * tokens)
    low, high = rate_interval(Moments(*(part.sum(axis=1) for part in parts)), 0.95) / 1e6
    assert 0.92 < ((low <= rate) & (rate <= high)).mean() < 0.98


def drawn(result):
    axes = result.plot(Figure().subplots())
    return [[None if math.isnan(y) else x for x, y in line.get_xydata()] for line in axes.lines]


def test_a_line_breaks_where_there_is_no_evidence(whole, tmp_path):
    years = [1995, None, 1999, 2000, 2001, None, 2004, None, 2021]
    assert drawn(whole.index.frequency("a", "yeti", by="year", smooth=5)) == [years, years]
    found = whole.index.frequency("a", by="year:5")
    assert drawn(found) == [[1995, 2000, None, 2020]]
    assert found.notes == ["no document has its year in 2005 to 2015"]
    texts = ["a b", "a", "a b", "b"]
    documents = [nwdindex.Document(str(y), t, fields={"year": 4 * y}) for y, t in enumerate(texts)]
    index = nwdindex.build(documents, tmp_path / "gaps.nwd", keep_fields=["year"], jobs=1)
    assert drawn(index.distance("a", "b", by="year", measure="npmi")) == [[0, None, 8, None]]


def test_long_questions_show_progress_on_a_terminal_only(whole, capsys, monkeypatch):
    monkeypatch.setattr("nwdindex.progress.PATIENCE", 0)
    for is_terminal in (False, True):
        monkeypatch.setattr("sys.stderr.isatty", lambda answer=is_terminal: answer)
        whole.index.collocates("cab", by="party")
        whole.index.phrases(min_count=2)
        shown = capsys.readouterr().err
        assert ("Counting by group" in shown, "Reading the text" in shown) == (is_terminal,) * 2
