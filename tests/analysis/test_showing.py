"""Results in a notebook, their pictures, and the notes that they carry."""

import json

import lxml.html
import numpy as np
import pandas
import pytest
from matplotlib.figure import Figure

import nwdindex
from nwdindex.distance.measures import MEASURES
from tests.support import farm
from tests.support.indexes import index_of

HOSTILE = "<script>$\\horse$\x1b"


@pytest.fixture(scope="module")
def results(index):
    view = index.select(within=nwdindex.Not(HOSTILE))
    terms = [HOSTILE, *(f"{a} {b}" for a in farm.WORDS[:5] for b in farm.WORDS[:5])]
    return [
        view.distance_by("year", HOSTILE, "hay", interval=True),
        view.pairs([(term, "hay") for term in terms]),
        view.matrix(terms),
        view.neighbors("hay", unit="document", measure="fisher"),
        view.coherence([terms[:3]]),
        view.terms(),
        view.counts(HOSTILE),
        view.show("hay"),
        view,
    ]


def test_reprs_are_short_and_text_stays_text(results):
    for result in results:
        lines = repr(result).split("\n")
        assert len(lines) <= 10
        assert all(line.isprintable() and len(line) < 250 for line in lines)
        page = lxml.html.fromstring(result._repr_html_())
        assert not page.xpath("//script")
        assert "<script>" in page.text_content()
        assert len(page.xpath("//tr")) <= 22


def test_json_has_what_the_dict_has(results):
    for result in results[3], results[5]:
        assert json.loads(result.to_json()) == result.to_dict()


def test_plots_draw_on_given_axes_with_text_as_text(results):
    for result in results[:6]:
        axes = Figure().subplots()
        assert result.plot(ax=axes) is axes
        assert axes.has_data()
        axes.figure.draw_without_rendering()  # which fails on `$\horse$` as a formula


@pytest.mark.parametrize("measure", MEASURES)
def test_terms_that_never_meet_are_grey(index, measure):
    matrix = index.matrix(["horse", "hay", "hermit"], measure=measure)
    (image,) = matrix.plot(Figure().subplots()).images
    if MEASURES[measure].needs_independence:  # there they are the farthest below chance
        assert (image.get_array()[matrix.counts == 0] <= 0).all()
        return
    assert np.array_equal(np.ma.getmaskarray(image.get_array()), matrix.counts == 0)


def test_a_heat_map_by_similarity(tmp_path):
    index = index_of(tmp_path, ["a b c", "x y z", "a b", "y z", "none"])
    for columns in (None, list("zbyc")):
        axes = index.matrix(list("axbycz"), columns).plot(Figure().subplots(), order="similarity")
        down, across = (
            [t.get_text() for t in a.get_ticklabels()] for a in (axes.yaxis, axes.xaxis)
        )
        assert set(down[:3]) in ({*"abc"}, {*"xyz"})
        assert np.array_equal(axes.images[0].get_array().data, index.nwd_matrix(down, across))


def test_pairs_from_a_frame(index):
    rows = [("horse", "hay", 1.0), ("cow", "milk", 2.0)]
    expected = index.pairs([row[:2] for row in rows])
    frame = pandas.DataFrame(rows, columns=["word 1", "word 2", "rating"])
    for given in (frame, frame.iloc[:, :2], expected.to_frame()):
        assert index.pairs(given).to_frame()[expected.header()].equals(expected.to_frame())
    with pytest.raises(nwdindex.UsageError, match="which two columns"):
        index.pairs(frame.assign(note="text"))
    with pytest.raises(nwdindex.UsageError, match=r"'word 2' has .* at position 1"):
        index.pairs(frame.replace("milk", None))


def test_terms_in_most_documents_get_a_note_with_a_unit_that_serves(tmp_path):
    index = index_of(tmp_path, ["war and peace " + "so on " * 400] * 3 + ["rare thing"])
    terms = ["war", "peace"]
    for result in (
        index.distance(*terms),
        index.measures(*terms),
        index.pairs([terms]),
        index.matrix(["rare"], terms),
    ):
        (note,) = result.to_dict()["notes"]
        assert note.startswith("'war', 'peace' are in most documents")
        unit = note.split()[-3]
        assert index.count("war", unit=unit) <= index.total(unit=unit) / 3
        assert note in repr(result)
    assert index.distance(*terms, unit="passage:200").notes == []
    assert "passage:200" in index.distance("war and", "peace").notes[0]
    assert index.distance("rare", "thing").notes == []
    assert "no smaller unit" in index.distance("so", "war").notes[0]
