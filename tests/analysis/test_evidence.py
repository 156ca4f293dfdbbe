import pytest
from hypothesis import given
from hypothesis import strategies as st

import nwdindex
from nwdindex import Document, Not, Term
from nwdindex.analysis.snippet import excerpt
from tests.support import farm

FILLER = " filler" * 40


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    documents = [
        Document("far", f"A horse{FILLER}. The Rider's HORSE bolted{FILLER}", "Stables"),
        Document("apart", f"Horse{FILLER} rider{FILLER}"),
        Document("odd", "中國 \x1b[2J café\r\nau lait\x07\n\nend"),
        Document("edge", f"Owl{FILLER} bat\n\nowl{FILLER} bat"),
    ]
    with nwdindex.build(documents, tmp_path_factory.mktemp("stories") / "s.nwd") as built:
        yield built


@pytest.mark.parametrize("unit", farm.UNITS)
def test_hits_are_the_documents_behind_the_count(index, unit):
    terms = "the horse", "rider"
    expected = [d.id for d in farm.DOCUMENTS if farm.count(farm.units(unit, [d]), *terms)]
    found = index.show(*terms, unit=unit, limit=5, context=4)
    assert (found.joint, found.documents) == (farm.count(farm.units(unit), *terms), len(expected))
    assert [hit.id for hit in found.hits] == expected[:5]
    for hit in found.hits:
        assert {hit.text[start:end] for start, end in hit.spans} == set(terms)


def test_a_snippet_shows_the_closest_matches(stories):
    close, apart = (hit.snippet for hit in stories.show("horse", "rider", context=9).hits)
    assert close == "… The «Rider»'s «HORSE» bolted …"
    assert apart == "«Horse» filler … filler «rider» filler …"


def test_a_snippet_stays_inside_one_unit(stories):
    (hit,) = stories.show("owl", "bat", unit="paragraph", context=0).hits
    assert hit.snippet == "«Owl» … «bat» …"


def test_a_snippet_is_one_safe_line(stories):
    (hit,) = stories.show("café au").hits
    assert hit.snippet == r"中國 \x1b[2J «café au» lait\x07 ¶ end"


def test_without_a_match_to_mark_the_text_begins_after_the_title(stories):
    hit = stories.show(Not(Term("owl")), context=18).hits[0]
    assert (hit.title, hit.snippet) == ("Stables", "A horse filler …")


def test_without_stored_text_the_documents_are_still_listed(tmp_path, caplog):
    with farm.build(tmp_path / "bare.nwd", text=False) as bare:
        assert [(hit.id, hit.snippet) for hit in bare.show("hermit").hits] == [("last", "")]
    assert "text=False" in caplog.text


@given(st.lists(st.sampled_from(["x", "yy", " ", "\n\n", "\x1b", "中"]), max_size=60), st.data())
def test_an_excerpt_marks_matches_and_nothing_else(pieces, data):
    text = "".join(pieces) + "x"
    matches = [(at, at + 1) for at, character in enumerate(text) if character == "x"]
    around = sorted(data.draw(st.sets(st.sampled_from(matches), min_size=1, max_size=3)))
    line, spans = excerpt(text, around, matches, data.draw(st.integers(0, 30)))
    assert line.isprintable()
    marked = "".join(line[start:end] for start, end in spans)
    assert marked == "x" * line.replace("\\x1b", "").count("x")
    assert len(marked) >= len(around)
