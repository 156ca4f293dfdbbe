import pytest

from nwdindex import Document, build, measure_from_counts, parse_query
from nwdindex.distance.measures import MEASURES
from tests.support import chance, farm

VOCABULARY = [*farm.WORDS, "hermit"]


@pytest.mark.parametrize("unit", farm.UNITS)
def test_terms_come_commonest_first(index, unit):
    units = farm.units(unit)
    expected = sorted((-farm.count(units, word), word) for word in VOCABULARY)
    tokens = " ".join(document.text for document in farm.DOCUMENTS).split()
    expected = [(word, -count, tokens.count(word)) for count, word in expected]
    assert list(index.terms(unit=unit, dispersion=False).rows()) == expected
    assert list(index.terms(unit=unit, dispersion=False, top=5).rows()) == expected[:5]
    assert list(index.terms(unit=unit, dispersion=False, min_count=2).rows()) == expected[:-1]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(("term", "unit"), [("hay", "document"), ("the horse", "window:4")])
def test_neighbors_equal_a_ranking_of_every_word(index, term, unit, measure):
    unit = "passage:7" if measure in ("fisher", "g2") and unit == "window:4" else unit
    units = farm.units(unit)
    fx, ranking = farm.count(units, term), []
    for word in set(VOCABULARY) - set(term.split()):
        f, joint = farm.count(units, word), farm.count(units, term, word)
        level = chance.expected(farm.tables(units, term, word))
        score = measure_from_counts(measure, fx, f, joint, len(units), level)
        low_is_near = measure in ("nwd", "fisher", "relative") or (
            measure == "g2" and joint * len(units) < fx * f
        )
        if joint >= 2:
            ranking.append((score if low_is_near else -score, -joint, word, f))
    expected = [(word, f, -joint) for _, joint, word, f in sorted(ranking)]
    for top in (3, 99):
        found = index.neighbors(term, top=top, min_count=2, unit=unit, measure=measure)
        assert [row[:3] for row in found.rows()] == expected[:top]


def test_an_expression_is_not_its_own_neighbor(index):
    found = index.neighbors(parse_query("Cow OR hen"), min_count=1)
    assert set(found.terms) == set(farm.WORDS) - {"cow", "hen"}


@pytest.mark.parametrize("unit", ["document", "window:10"])
def test_by_default_a_one_off_name_is_no_neighbor(tmp_path, unit):
    texts = ["violin bow"] * 30 + ["violin Zanetto", "bow"] + ["hay"] * 60
    padding = " the" * 12
    documents = [Document(n, f"{padding} {text} {padding}") for n, text in enumerate(texts)]
    with build(documents, tmp_path / "music.nwd") as music:
        assert (
            music.neighbors("violin", measure="pmi", unit=unit, min_count=1).terms[0] == "zanetto"
        )
        assert music.neighbors("violin", measure="pmi", unit=unit).terms == ["bow", "the"]


def test_an_unknown_term_has_no_neighbors(index):
    found = index.neighbors("unicorn")
    assert (found.term_f, found.terms) == (0, [])
