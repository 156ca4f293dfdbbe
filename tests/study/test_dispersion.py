"""Range and DP against their definitions, and the trends of tags."""

from collections import Counter

import numpy as np
import pytest

import nwdindex
from nwdindex import parse_query
from nwdindex.analysis.study import stopwords
from nwdindex.fields import field
from nwdindex.search import word_documents
from tests.support import hits as model
from tests.support.indexes import index_of
from tests.support.model import GAP

PARTS = {
    None: lambda document: [document.id],
    "year:5": lambda document: [document.fields["year"] // 5],
    "topics": lambda document: document.fields["topics"] or [""],
}


def dispersion(corpus, query, parts):
    hits, sizes = Counter(), Counter()
    for document, text in zip(corpus.documents, corpus.texts, strict=True):
        for part in PARTS[parts](document):
            hits[part] += len(model.hits(text, query))
            sizes[part] += len(text.tokens) - text.tokens.count(GAP)
    if not hits.total():
        return pytest.approx((0, np.nan), nan_ok=True)
    dp = sum(abs(hits[part] / hits.total() - sizes[part] / sizes.total()) for part in sizes) / 2
    return pytest.approx((len(+hits), dp))


@pytest.mark.parametrize("parts", PARTS)
@pytest.mark.parametrize("stretch", [16, 1 << 18])
def test_of_the_vocabulary(corpus, monkeypatch, parts, stretch):
    monkeypatch.setattr(word_documents, "_STRETCH", stretch)
    monkeypatch.setattr(word_documents, "_DOCUMENTS_AT_ONCE", 4 * stretch)
    found = corpus.index.terms(parts=parts)
    for word, *own in zip(found.terms, found.range, found.dp, strict=True):
        assert own == dispersion(corpus, word, parts)


def test_of_a_long_list_in_a_few_documents(tmp_path, monkeypatch):
    monkeypatch.setattr(word_documents, "_STRETCH", 64)
    index = index_of(tmp_path, ["a " * 300 + "b " * 100, "a b " * 200, "a " * 50, "b " * 400])
    found = index.select(documents=[0, 1, 3]).terms()
    assert (found.terms, found.range.tolist()) == (["b", "a"], [3, 2])
    assert found.dp == pytest.approx([4 / 7 - 1 / 3, 1 / 3])


@pytest.mark.parametrize("parts", PARTS)
@pytest.mark.parametrize("kept", [0, 1 << 24])
def test_of_any_term_in_each_group(corpus, monkeypatch, parts, kept):
    monkeypatch.setattr(field, "MOST_KEPT_DOCUMENTS", kept)
    queries = list(map(parse_query, ['"a b"', "rare3 OR rare4", "cab NEAR/2 dog"]))
    for some in (queries[:2], queries):
        found = corpus.index.terms(among=some, parts=parts)
        for term, *own in zip(found.terms, found.range, found.dp, strict=True):
            assert own == dispersion(corpus, parse_query(term), parts)
    found = corpus.index.frequency(*queries, by="party", parts=parts)
    for column, (party,) in enumerate(found.groups):
        group = corpus.narrowed(lambda fields, party=party: fields["party"] == party)
        for row, query in enumerate(queries):
            own = found.range[row, column], found.dp[row, column]
            assert own == dispersion(group, query, parts)


@pytest.mark.parametrize("parts", PARTS)
@pytest.mark.parametrize("rarer", [False, True])
def test_keywords_can_require_a_range(corpus, parts, rarer):
    side = corpus.narrowed(lambda fields: (fields["party"] == "red") != rarer)
    asked = {"parts": parts, "rarer": rarer, "measure": "simple_maths"}
    every = corpus.index.keywords("party=red", top=None, **asked)
    assert list(every.simple_maths) == sorted(every.simple_maths, reverse=not rarer)
    for word, *own in zip(every.terms, every.range, every.dp, strict=True):
        assert own == dispersion(side, word, parts)
    least = int(every.range.max())
    wide = [word for word, held in zip(every.terms, every.range, strict=True) if held >= least]
    assert corpus.index.keywords("party=red", top=2, min_range=least, **asked).terms == wide[:2]


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    """The tag gains ground while the records grow longer. The last year has five of them."""
    sizes = [(2000, 300, 30, 1), (2001, 300, 60, 10), (2002, 5, 5, 1)]
    made = [
        {"text": "word " * length, "year": year, "tag": ["x"] * (n < tagged)}
        for year, count, tagged, length in sizes
        for n in range(count)
    ]
    path = tmp_path_factory.mktemp("records") / "index"
    return nwdindex.build(made, path, keep_fields=["year"], tag_fields=["tag"], jobs=1)


def test_a_tag_goes_by_the_share_of_documents(records):
    found = records.frequency("tag:x", by="year", interval=True)
    assert found.all_documents.tolist() == [300, 300, 5]
    assert found.share.tolist() == [[0.1, 0.2, 1.0]]
    assert found.shares.bounds[:, 0, 0] == pytest.approx([0.0709, 0.1392], abs=1e-4)  # Wilson's
    assert [row["small"] for row in found.to_dict()["rows"]] == [False, False, True]
    assert records.frequency("tag:x", by="tag").groups == [("x",), ("",)]
    listed = records.terms(among="tag", parts="year")
    assert (listed.range[0], listed.dp[0]) == pytest.approx((3, 300 / 605 - 30 / 95))
    pytest.importorskip("matplotlib")
    axes = found.plot()
    assert axes.lines[0].get_ydata()[:2].tolist() == [0.1, 0.2]
    assert 0.2 < axes.get_ylim()[1] < 0.4


def test_each_stop_list_has_single_words_only(tmp_path):
    index = index_of(tmp_path, ["a"])
    for language, own in stopwords._lists().items():
        assert [word for word in own["words"].split() if len(index.analyze(word)) > 1] == [], (
            language
        )
