"""A p or a q that is too small for a float is not shown to people as 0."""

import pytest

import nwdindex

PAIR = ["salt", "pepper"]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    records = [{"text": text, "year": 2000} for text in ["salt pepper", "oil vinegar"] * 1000]
    return nwdindex.build(records, tmp_path_factory.mktemp("tiny") / "index", keep_fields=["year"])


@pytest.mark.parametrize(
    ("ask", "times"),
    [
        (lambda index: index.distance(*PAIR, measure="fisher"), 1),
        (lambda index: index.distance(*PAIR, measure="all"), 1),
        (lambda index: index.distance(*PAIR, measure="fisher", by="year"), 2),
        (lambda index: index.pairs([PAIR], measure="fisher"), 1),
        (lambda index: index.matrix(PAIR, measure="fisher"), 4),
        (lambda index: index.neighbors("salt", measure="fisher"), 2),
        (lambda index: index.neighbors("salt", unit="document", fdr=0.05, by="year"), 1),
        (lambda index: index.network(PAIR, fdr=0.05), 1),
    ],
)
def test_it_is_shown_as_a_bound(index, ask, times):
    found = ask(index)
    assert "".join([*found.table(), *found.footer()]).count("<1e-300") == times
    assert "<1e-300" not in found.to_json() + "".join(found.delimited())


def test_previews_show_the_bound_and_other_zeros_stay(index):
    assert "<1e-300" in repr(index.neighbors("salt", measure="fisher"))
    assert "&lt;1e-300" in index.network(PAIR, fdr=0.05)._repr_html_()
    assert "<1e-300" not in repr(index.matrix(["salt", "fisher", "pepper"]))
    assert "<1e-300" not in repr(index.matrix(["salt", "oil"], measure="fisher", counts=True))
