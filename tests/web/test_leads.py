"""Every number that the page can follow leads to a concordance with that total."""

import itertools
import json
import random

import pytest

import nwdindex
from tests.layers import model
from tests.web.conftest import serving

TERMS = [
    ["united states", "horse"],
    ["war NEAR/3 peace", "hors* OR pony"],
    ["war NOT peace", "mount: horse | the pony"],
    ['mesh:"Hypertension, Renal"', "kind:c2"],
    ['[word="[Ww]ars?"] []', "=horses"],
]
SCOPES = [
    {},
    {"inflections": True, "within": "wars AND pony"},
    {"where": ["year=1905..1934,1950..1972"]},
    {"group": ["journal=Brain, Mind"], "inflections": True},
]
UNITS = ["document", "sentence", "passage:9", "window:6"]


def about_terms(terms, by):
    yield "count", {"terms": terms}
    yield "distance", {"terms": terms}
    yield "show", {"terms": terms}
    yield "matrix", {"terms": terms, "chance": True}
    yield "network", {"terms": terms, "min_count": 1}
    yield "neighbors", {"term": terms[0], "min_count": 1, "top": 5}
    yield "frequency", {"terms": terms, "by": by}
    yield "distance", {"terms": terms, "by": by[:1]}
    for term in terms:
        if not term.startswith("mesh:"):
            yield "collocates", {"term": term, "left": 3, "right": 2, "top": 5}


def about_abstracts():
    yield "terms", {"top": 9, "stop_words": "english"}
    yield "phrases", {"size": "2..3", "top": 6}
    yield "phrases", {"pattern": "the * of"}
    yield "phrases", {"pattern": "kind:c2 *", "top": 5}
    yield "phrases", {"pattern": '[word="[Tt]he"] []{1,2} [word="war"]', "top": 5}
    yield "collocates", {"term": "war", "among": "kind"}
    for among in ({"top": 4}, {"among": "mesh", "top": 2}, {"among": "kind"}):
        yield "terms", among
        yield "neighbors", {"term": "horse", "min_count": 1, **among}
        yield "keywords", {"target": ["year=1910..1960"], **among}
        yield "keywords", {"target_within": "rider", "rarer": True, **among}
        yield "keywords", {"target": ["year=..1930"], "reference": ["year=1920..1970"], **among}
    yield "keywords", {"reference": ["year=1950.."], "top": 3}


def column(answer, key):
    """The numbers that stand under a key, at the top of an answer or in its rows."""
    rows = [own for own in answer.values() if isinstance(own, list) and own]
    rows = [own for own in rows if isinstance(own[0], dict) and key in own[0]]
    return [row[key] for row in rows[0]] if rows else answer[key]


def flat(nested):
    return [*itertools.chain(*map(flat, nested))] if isinstance(nested, list) else [nested]


def follow_all(client, questions):
    """The number of counts above 0 that were found again, by their command and column."""
    followed, totals = {}, {}
    for command, asked in questions:
        answer = client.as_the_page(command, **asked).json
        for key, leads in answer["leads"].items():
            if command == "distance" and key == "occurrences":  # which it does not have
                continue
            for number, lead in zip(flat(column(answer, key)), flat(leads), strict=True):
                if number is not None:
                    if (text := json.dumps(lead)) not in totals:
                        reply = client.as_the_page("concordance", **lead, limit=1)
                        totals[text] = reply.json["total"]
                    assert totals[text] == number, (command, asked, key, lead)
                    followed[command, key] = followed.get((command, key), 0) + bool(number)
    return followed


@pytest.mark.parametrize("turn", range(len(UNITS)))
def test_each_number_is_the_total_of_its_lead(abstracts_client, turn):
    """Each kind of term meets each unit and each scope."""
    questions = [
        (command, {**asked, **SCOPES[(at + turn) % len(SCOPES)], "unit": UNITS[turn]})
        for at, terms in enumerate(TERMS)
        for command, asked in about_terms(terms, ["year:50", "journal"])
    ]
    questions += [
        (command, {**asked, **SCOPES[(at + turn) % len(SCOPES)], "unit": UNITS[turn]})
        for at, (command, asked) in enumerate(about_abstracts())
    ]
    followed = follow_all(abstracts_client, questions)
    assert len(followed) == 23
    assert all(followed.values())


def test_so_is_each_of_the_words_used_alike(abstracts_client):
    questions = [("neighbors", {"term": "war", "top": 6, **scope}) for scope in SCOPES[:2]]
    assert all(follow_all(abstracts_client, questions).values())


def test_so_is_each_in_a_tagged_corpus(tmp_path):
    source = tmp_path / "tagged.vrt"
    source.write_text(model.vertical(model.corpus(random.Random(0), 12)), "utf-8")
    layers = ["word", "pos", "lemma"]
    nwdindex.build(source, tmp_path / "t.nwd", layers=layers, keep_fields="half").close()
    listings = [
        ("terms", {"top": 14}),
        ("terms", {"among": '[pos="N.*" | pos="J"]'}),
        ("collocates", {"term": "a", "among": '[pos="V"]', "top": 4}),
        ("phrases", {"size": 2, "top": 8}),
        ("phrases", {"pattern": '[pos="N.*"] []', "top": 8}),
        ("keywords", {"target": ["half=1"], "top": 4}),
        *about_terms(['[pos="V"] []?', "a"], ["half"]),
    ]
    scopes = [{"unit": "sentence"}, {"layer": "lemma", "unit": "paragraph"}, {"inflections": True}]
    with serving(tmp_path / "t.nwd") as client:
        for scope in scopes:
            questions = [(name, {"unit": "document", **own, **scope}) for name, own in listings]
            assert all(follow_all(client, questions).values())


def test_so_are_the_matches_of_a_pattern_that_could_leave_its_unit(abstracts_client):
    questions = [("count", {"terms": ['[word="war"] []'], "unit": unit}) for unit in UNITS]
    assert all(follow_all(abstracts_client, questions).values())
