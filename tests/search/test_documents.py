"""Sub-corpora by field, stored documents, marked matches and suggestions."""

import numpy as np
import pytest

import nwdindex
from nwdindex import Between, Document, parse_query
from nwdindex.analysis.base import searcher_of
from nwdindex.fields.conditions import parse_where
from tests.support.indexes import index_of

ROWS = [
    (999, "2020-01-31"),
    (2000, "2020-06-30"),
    (2010, "2020-07-01"),
    ("n/a", "Smith, J."),
    (None, None),
]


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    documents = [
        Document(i, f"text {i}", f"Title {i}", {"year": year, "note": note})
        for i, (year, note) in enumerate(ROWS)
    ]
    path = tmp_path_factory.mktemp("fields") / "index.nwd"
    nwdindex.build(documents[:2], path, keep_fields=["year", "note"])
    return nwdindex.add(path, documents[2:])


@pytest.mark.parametrize(
    ("where", "numbers"),
    [
        ({"year": 2000}, [1]),
        ({"year": np.float32(2000)}, [1]),
        ({"year": [999, "2010"]}, [0, 2]),
        ({"year": range(2000, 2010)}, [1]),
        ({"year": Between(1000, None)}, [1, 2]),
        (parse_where(["year=..2000"]), [0, 1]),
        (parse_where(["year=999, 2005..2015"]), [0, 2]),
        (parse_where(["note=2020-01..2020-06", "year=0.."]), [0, 1]),
        (parse_where(["note=Smith, J."]), [3]),
        (parse_where(["year="]), [4]),
        (parse_where(["year=2000..", "note=..2020-06"]), [1]),
    ],
)
def test_where(dated, where, numbers):
    view = dated.select(where=where)
    assert list(view.documents()) == numbers
    assert view.count("text") == view.total() == len(numbers)


def test_fields_and_documents_read_back(dated):
    assert dated.field_values("year") == ["999", "2000", "2010", "n/a", ""]
    assert dated.select("1").field_values("year") == ["2000"]
    assert dated.document(2) == Document(
        "2", "text 2", "Title 2", {"year": "2010", "note": "2020-07-01"}
    )
    assert dated.ids([4, 0, 4]) == ["4", "0", "4"]
    with pytest.raises(nwdindex.UsageError, match="no field 'month'"):
        dated.select(where={"month": 1})


@pytest.mark.parametrize(
    ("query", "unit", "marked"),
    [
        ("horse AND rider", "document", ["HOR\xadSE", "rider", "horse", "horse"]),
        ("horse AND rider", "sentence", ["HOR\xadSE", "rider"]),
        ('"a horse" AND NOT cow', "paragraph", ["a horse"]),
        ("horse NEAR/1 ran", "document", ["horse", "ran"]),
        ("中國 OR rid*", "line", ["rider", "中國"]),
    ],
)
def test_matches_are_the_occurrences_that_counted(tmp_path, query, unit, marked):
    text = "\u200eThe HOR\xadSE’s rider. Then a horse ran\n\n中。國 中國 a horse cow"
    index = index_of(tmp_path, ["first"], ["horse", text])
    searcher = searcher_of(index)
    found = np.concatenate(searcher.counted_spans([parse_query(query)], unit, [2]))
    passages = searcher.stream.passages(*np.unique(found, axis=0).T)
    assert [text[words[0, 0] : words[-1, 1]] for text, words in passages] == marked


def test_suggestions(tmp_path):
    index = index_of(tmp_path, ["aristotle wrote", "abraham lincoln", "el árbol", "философия"])
    asked = ["aristotel", "ristotle", "abraham lincon", "arbol", "филасофия", "wrote", "zzzzzz"]
    meant = [["aristotle"], ["aristotle"], ["abraham lincoln"], ["árbol"], ["философия"], [], []]
    assert [index.suggest(term) for term in asked] == meant


@pytest.mark.parametrize("documents", [np.arange(5) > 2, [True], ["3"], [1.5], [[1, 2]]])
def test_flags_and_ids_do_not_pass_for_document_numbers(dated, documents):
    for call in (
        lambda: dated.select(documents=documents),
        lambda: dated.ids(documents),
        lambda: dated.document(documents[0]),
        lambda: searcher_of(dated).counted_spans(["text"], "document", documents),
    ):
        with pytest.raises(nwdindex.UsageError, match="whole numbers"):
            call()


def test_arguments_of_the_wrong_shape(dated):
    for pairs in (np.array(["ab", "cd"]), [1, 2]):
        with pytest.raises(nwdindex.UsageError, match="a pair is two terms"):
            dated.pair_counts(pairs)
    with pytest.raises(nwdindex.UsageError, match="mapping"):
        dated.select(where="year=2000")


@pytest.mark.parametrize("length", [63, 64, 65, 130])
def test_every_token_of_a_long_phrase_must_match(tmp_path, length):
    words = [f"w{place}" for place in range(length)]
    spoilt = [[*words[:place], "other", *words[place + 1 :]] for place in range(length)]
    index = index_of(tmp_path, [" ".join(text) for text in (words, *spoilt)])
    assert index.count(" ".join(words)) == index.count(" ".join(words), unit="line") == 1


def test_a_whole_number_is_one_value_with_or_without_its_point(tmp_path):
    years = ["2020.0", "2020", "2020.5", "2021.0", ""]
    documents = [Document(i, "text", None, {"year": year}) for i, year in enumerate(years)]
    index = nwdindex.build(documents, tmp_path / "index.nwd", keep_fields=["year"])
    assert index.field_values("year") == ["2020", "2020.5", "2021", ""]
    for where in ({"year": 2020}, parse_where(["year=2020"]), parse_where(["year=2020.0"])):
        assert list(index.select(where=where).documents()) == [0, 1]
