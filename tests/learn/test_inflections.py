import random
from pathlib import Path

import pytest

import nwdindex
from tests.support import topics

WORDS = "horse horses horsed ride rides riding die dying the of and is universe university red"
TERMS = ["horse", "Riding horses", "dies", "the universities of", "ghosts"]


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """The same text, as it is and stemmed."""
    chance = random.Random(0)
    lines = [" ".join(chance.choices(WORDS.split(), k=chance.randrange(12))) for _ in range(400)]
    folder = tmp_path_factory.mktemp("twins")
    return topics.build(folder / "a.nwd", lines), topics.build(
        folder / "b.nwd", lines, stem="english"
    )


@pytest.mark.parametrize("unit", ["document", "passage:4", "window:3"])
def test_inflections_count_as_a_stemmed_index_does(twins, unit):
    plain, stemmed = twins
    queries = ["horse NEAR/2 ride", "rides AND NOT dying", '"ride horse" OR red', "hors*"]
    terms = [*TERMS, *map(nwdindex.parse_query, queries)]
    expected = stemmed.count_matrix(terms, unit=unit).tolist()
    assert plain.inflected().count_matrix(terms, unit=unit).tolist() == expected
    assert stemmed.inflected().count_matrix(terms, unit=unit).tolist() == expected
    assert plain.inflected().count(*terms[:2], unit=unit) == expected[0][1] > 0
    assert plain.count(terms[0], unit=unit) < expected[0][0]


@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("count horse rides", "joint"),
        ("count horse --within rides", "joint"),
        ("distance horse rides", "nwd"),
        ("pairs pairs.tsv", "pairs"),
        ("matrix terms.txt", "counts"),
        ("coherence pairs.tsv", "scores"),
        ("frequency horse", "rows"),
        ("concordance horse", "hits"),
        ("show horse dies", "documents"),
        ("choose horse rides red", "answers"),
        ("cluster terms.txt --method nwd --resamples 3", "branches"),
    ],
)
def test_every_command_takes_inflections(cli, twins, command, key):
    Path("terms.txt").write_text("\n".join(TERMS))
    Path("pairs.tsv").write_text("horse\trides\ndies\tred\n")
    name, *rest = command.split()
    found = cli(name, twins[0].path, *rest, "--inflections", "--json").json
    assert found[key] == cli(name, twins[1].path, *rest, "--json").json[key]
    assert found["inflections"] == "english"


def test_a_terms_own_forms_are_not_its_neighbours(twins):
    found = twins[0].inflected().neighbors("horse", method="nwd")
    assert found.term_f == twins[1].count("horse")
    assert len(found.terms) == len(WORDS.split()) - 3


def test_the_language_is_that_of_the_text_unless_it_is_named(cli, tmp_path):
    lines = [
        "el gato y los perros en una casa",
        "cantan los gatos del rey",
        "the king of Spain is tall and cantaba",
    ]
    index = topics.build(tmp_path / "a.nwd", lines)
    assert (index.language, index.inflected().count("cantar")) == ("spanish", 2)
    assert [index.select(documents=[n]).language for n in (1, 2)] == ["spanish", "english"]
    command = ["count", index.path, "gato", "--inflections", "--json", "--language"]
    counts = [cli(*command, name).json["joint"] for name in ("Spanish", "none")]
    assert counts == [2, 1]
    assert "no stemmer for 'klingon'" in cli(*command, "klingon").err


def test_a_dictionary_knows_what_rules_do_not(tmp_path):
    lines = ["mice", "mouse", "general", "generally", "buildings", "building", "built"]
    index = topics.build(tmp_path / "a.nwd", lines)
    terms = ["mouse", "general", "building"]
    assert index.inflected().frequencies(terms).tolist() == [2, 1, 2]
    by_rule = index.in_language("english:snowball").inflected()
    assert by_rule.frequencies(terms).tolist() == [1, 2, 2]


@pytest.mark.parametrize(
    ("language", "lines", "term"),
    [
        ("spanish", ["el sol y los del una mujer", "mujeres"], "mujer"),
        ("ukrainian", ["і в не на що з рік", "року"], "рік"),
        ("tamil", ["ஒரு மற்றும் இது என்று வீடு", "வீடுகள்"], "வீடு"),  # which only Snowball has
    ],
)
def test_other_languages(tmp_path, language, lines, term):
    index = topics.build(tmp_path / "a.nwd", lines)
    assert (index.language, index.inflected().count(term)) == (language, 2)
