"""Patterns against the model."""

import pickle
import random
import re

import numpy as np
import pytest

import nwdindex
from nwdindex import Pattern
from nwdindex.analysis.base import searcher_of
from nwdindex.patterns import matcher, strings
from tests.layers import model
from tests.layers.conftest import LAYERS
from tests.support.corpus import write


def hits(index, pattern):
    """Those of each document, by its own positions."""
    searcher = searcher_of(index)
    _, starts, ends, homes = searcher.hits_of(Pattern(pattern))
    spans = np.column_stack([starts, ends]) - searcher.stream.bounds(homes)[0][:, None]
    return [list(map(tuple, spans[homes == n].tolist())) for n in range(index.total())]


@pytest.fixture(params=[0, 1], ids=["scanned", "anchored"])
def chance(request, monkeypatch):
    monkeypatch.setattr(matcher, "_SCAN_SHARE", 10 * request.param)
    return random.Random(request.param)


def test_random_patterns_in_tagged_text(tagged, documents, chance):
    tokens, matched = tagged.in_layer("word"), 0
    for _ in range(200):
        text, matches = model.pattern(chance, LAYERS)
        expected = list(map(matches, documents))
        assert hits(tokens, text) == expected, text
        assert searcher_of(tagged).occurrences(Pattern(text)) == sum(map(len, expected)), text
        for unit, key in (("sentence", "s"), ("paragraph", "p")):
            units = {
                (number, getattr(own[start], key))
                for number, (own, spans) in enumerate(zip(documents, expected, strict=True))
                for start, end in spans
                if getattr(own[start], key) == getattr(own[end - 1], key)
            }
            counts = [index.count(Pattern(text), unit=unit) for index in (tagged, tokens)]
            assert counts == [len(units)] * 2, text
            inside = searcher_of(tagged).hits_of(Pattern(text), unit).starts
            assert searcher_of(tagged).occurrences(Pattern(text), unit) == len(inside), text
        matched += any(expected)
    assert matched > 100


def test_random_patterns_in_untagged_text(tmp_path, chance, monkeypatch):
    monkeypatch.setattr(matcher, "_POSITIONS_AT_ONCE", 60)
    documents = model.corpus(chance, 9, punctuation=False)
    records = [{"id": n, "text": model.plain(own)} for n, own in enumerate(documents)]
    nwdindex.build(records[:4], tmp_path / "a.nwd").close()
    nwdindex.add(tmp_path / "a.nwd", records[4:]).close()
    index = nwdindex.merge([tmp_path / "a.nwd"], tmp_path / "b.nwd")  # with two sheets
    for _ in range(200):
        text, matches = model.pattern(chance, ["word"])
        assert hits(index, text) == list(map(matches, documents)), text


def test_random_regular_expressions(build):
    chance = random.Random(0)
    values = sorted(
        {"".join(chance.choices("abÉé中😀.", k=chance.randint(1, 6))) for _ in range(500)}
    )
    index = build("a.vrt", "<s>\n" + "\n".join(values) + "\n</s>\n").in_layer("word")

    def regex(depth):
        kind = chance.random() if depth else 1
        if kind < 0.45:
            return "({})".format(chance.choice(["|", "", ""]).join(regex(depth - 1) for _ in "xy"))
        if kind < 0.7:
            return f"({regex(depth - 1)}){chance.choice(['*', '+', '?', '{2}', '{1,3}', '*?'])}"
        return chance.choice([*"abé中😀.", r"\.", "[^a]", "[a-é]", r"\w", r"\W", ""])

    for _ in range(300):
        text, flag = regex(4), chance.choice(["", "%c"])
        fits = re.compile(text, re.IGNORECASE if flag else 0).fullmatch
        expected = [(at, at + 1) for at, value in enumerate(values) if fits(value)]
        assert hits(index, f'"{text}"{flag}') == [expected], text


@pytest.mark.parametrize("unit", ["document", "sentence", "passage:5", "window:3"])
def test_a_pattern_stands_wherever_a_term_can(tagged, unit):
    def table(x, y):
        terms = [x, y, x | "c", x & y, x & ~y, x.near(y, 2), (x | y).near("7", 1), "abc"]
        index = tagged.select(where={"half": 1})
        return [own.count_matrix(terms, unit=unit).tolist() for own in (tagged, index)]

    expected = table(nwdindex.Term("a"), nwdindex.Term("ab") | "cab")
    assert table(Pattern('"a"%c'), Pattern('"[Aa]b|cab"')) == expected
    assert expected[0][0][-1] > 0


def test_a_view_in_a_layer_can_be_pickled(tagged):
    lemmas = pickle.loads(pickle.dumps(tagged.in_layer("lemma")))
    assert lemmas.count(",", Pattern('[pos="N"]')) == tagged.count(Pattern('","'))


def test_layers_survive_adding_deleting_and_merging(tmp_path):
    chance, path = random.Random(3), tmp_path / "a.nwd"
    documents = model.corpus(chance, 12)
    documents[4][0].lemma = "unique"
    files = [
        write(tmp_path / f"{at}.vrt", model.vertical(documents[at : at + 4], at))
        for at in (0, 4, 8)
    ]
    nwdindex.build(files[0], path, layers=LAYERS).close()
    nwdindex.add(path, [{"id": "plain", "text": "a b ab"}]).close()
    nwdindex.add(path, files[1:], layers=LAYERS).close()
    with nwdindex.merge([path], tmp_path / "b.nwd") as mixed:
        everywhere = sum(token.word == "ab" for own in documents for token in own) + 1
        assert searcher_of(mixed).occurrences(Pattern('"ab"')) == everywhere
        with pytest.raises(nwdindex.UsageError, match="1 of the index's 13 documents"):
            mixed.count(Pattern('[pos="N"]'))
    nwdindex.delete(tmp_path / "b.nwd", ids=["plain", "d0", "d4", "d5", "d11"])
    left = [own for at, own in enumerate(documents) if at not in (0, 4, 5, 11)]
    index = nwdindex.open(tmp_path / "b.nwd")
    kept = "".join(model.vertical([own], documents.index(own)) for own in left)
    fresh = nwdindex.build(write(tmp_path / "c.vrt", kept), tmp_path / "c.nwd", layers=LAYERS)
    assert index.fingerprint == fresh.fingerprint
    for layer in LAYERS:
        for unit in ("document", "sentence", "passage:200"):
            tables = [own.in_layer(layer).terms(unit=unit).to_dict() for own in (index, fresh)]
            assert tables[0] == tables[1]
    for _ in range(30):
        text, matches = model.pattern(chance, LAYERS)
        assert hits(index.in_layer("pos"), text) == list(map(matches, left)), text
        assert hits(index, text) == hits(fresh, text), text


def test_layers_are_part_of_the_fingerprint(build):
    tags = (build(f"{tag}.vrt", f'<text id="x">\nrun\t{tag}\n</text>\n') for tag in "NV")
    assert len({index.fingerprint for index in tags}) == 2


def test_nothing_is_stored_for_layers_once_no_document_has_any(build, tmp_path):
    path = build("a.vrt", '<text id="x">\nrun\tV\n</text>\n').path
    nwdindex.add(path, [{"id": "y", "text": "Plain words"}]).close()
    nwdindex.merge([path], tmp_path / "b.nwd").close()
    nwdindex.delete(tmp_path / "b.nwd", ids=["x"])
    (segment,) = searcher_of(nwdindex.open(tmp_path / "b.nwd"))._snapshot.segments
    assert not [name for name in segment.file.sections if name.startswith(("tokens", "layer"))]


def test_what_would_run_away_is_bounded_or_refused(build, monkeypatch):
    monkeypatch.setattr(strings, "FREE_STEPS", 10_000)
    index = build("a.vrt", "<s>\n" + "a\n" * 30_000 + "a" * 3000 + "\nb\n</s>\n")
    for text, count in {'"(a*)*b"': 1, '"(a|aa)+c"': 0, '[]* "b"': 1, '"a" ([]*)* "c"': 0}.items():
        assert searcher_of(index).occurrences(Pattern(text)) == count
    for text in ('".*a.{0,2000}b.*"', '"a" []{0,2000} "a" []{500}'):
        with pytest.raises(nwdindex.LimitError, match="too many ways"):
            index.count(Pattern(text))
