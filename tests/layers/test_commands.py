"""Patterns and layers through the commands."""

import re
from collections import Counter
from pathlib import Path

import pytest

import nwdindex
from nwdindex import Pattern
from nwdindex.query.terms import TermReader
from tests.support.corpus import write

ROWS = """<text id="a" side="x">
<s> States/N/state state/V/state that/C/that mice/N/mouse saw/V/see a/D/a saw/N/saw ./P/. </s>
<s> We/R/we do/V/do n't/A/not see/V/see old/J/old ,/P/, old/J/old states/N/state ./P/. </s>
</text> <text id="b" side="y">
<s> A/D/a mouse/N/mouse sees/V/see the/D/the US/N/US ./P/. </s> </text>
"""


@pytest.fixture
def index(build):
    rows = (row.replace("/", "\t") if "<" not in row else row for row in _items(ROWS))
    return build("a.vrt", "\n".join(rows), layers=["word", "pos", "lemma"], keep_fields="side")


def _items(text):
    return re.findall(r"<[^>]*>|\S+", text)


def listing(result, column="occurrences"):
    return dict(zip(result.terms, getattr(result, column).tolist(), strict=True))


def test_terms_and_neighbours_in_a_layer_are_those_of_the_model(tagged, documents):
    lemmas = tagged.in_layer("lemma")
    tokens = [(n, token) for n, own in enumerate(documents) for token in own]
    assert listing(lemmas.terms()) == Counter(token.lemma for _, token in tokens)
    nouns = Counter(token.lemma for _, token in tokens if token.pos == "N")
    assert listing(lemmas.terms(among='[pos="N"]')) == nouns
    sentences = {(n, token.s) for n, token in tokens if token.lemma == "7"}
    met = {(n, t.s, t.lemma) for n, t in tokens if (n, t.s) in sentences and t.lemma != "7"}
    found = lemmas.neighbors("7", unit="sentence", min_count=1, top=99)
    assert listing(found, "joint") == Counter(lemma for _, _, lemma in met)
    tags = tagged.in_layer("pos").select(where={"half": 1}).terms()
    assert listing(tags) == Counter(token.pos for n, token in tokens if n % 2 and token.pos)


def test_collocates_keywords_and_phrases_in_a_layer(index):
    lemmas = index.in_layer("lemma")
    assert listing(lemmas.collocates("see", left=1, right=0), "total") == {"mouse": 2, "not": 1}
    nouns = lemmas.collocates("that", left=2, right=4, among=Pattern('[pos="N"]'))
    assert listing(nouns, "total") == {"state": 1, "mouse": 1, "saw": 1}
    assert lemmas.keywords("side=x", among='[pos="N"]', min_count=1, top=1).terms == ["state"]
    assert listing(lemmas.phrases(size=2, top=1)) == {"mouse see": 2}
    assert listing(index.terms(among='[lemma="state" & pos="N"]')) == {"states": 2}
    found = lemmas.neighbors("mouse", among='[pos="N"]', unit="sentence")
    assert sorted(found.terms) == ["US", "saw", "state"]
    with pytest.raises(nwdindex.QueryError, match="one bracket"):
        lemmas.terms(among='[pos="J"] [pos="N"]')


def test_phrases_lists_what_a_pattern_matched(cli, index, build):
    command = ["phrases", index.path, "--cql", "--pattern", '[pos="N"] [pos="V"]', "--tsv"]
    assert [row[0] for row in cli(*command).rows[1:]] == ["States state", "mice saw", "mouse sees"]
    assert cli(*command, "--layer", "lemma").rows[1][:2] == ["mouse see", "2"]
    assert len(cli(*command, "--where", "side=y").rows) == 2
    untagged = build("b.txt", "Kindness, and kindness: the US tells us of kindness.")
    found = untagged.phrases(pattern='".*ness" | "[A-Z]+" []', cql=True)
    assert listing(found) == {"kindness": 2, "Kindness": 1, "US tells": 1}


def test_a_concordance_shows_and_sorts_by_a_layer(index):
    lines = index.concordance(Pattern('"n\'t" | ","'), context=1)
    assert [*zip(lines.left, lines.match, lines.right, strict=True)] == [
        ("do", "n't", "see"),
        ("old", ",", "old"),
    ]
    lines = index.concordance("saw", context=1, show="pos,lemma", sort="pos:match")
    assert (lines.match, lines.right) == (["saw/N/saw", "saw/V/see"], ["./P/.", "a/D/a"])
    assert index.concordance("don't", show=["lemma"]).match == ["do/do n't/not"]
    by_tag = index.in_layer("lemma").concordance("see", sort=["pos:R1", "word:R1"])
    assert by_tag.match == ["saw", "sees", "see"]
    assert index.concordance("we", "old", unit="sentence", show="pos").match[0].startswith("We/R")


def test_inflections_go_by_the_lemmas_of_the_index(index):
    terms = ["see", "sees", "saw", "mice see", "old old state", "don't", "riding"]
    found = index.inflected().frequency(*terms)
    assert found.occurrences.ravel().tolist() == [3, 3, 1, 2, 1, 1, 0]
    assert found.lemmatizer.startswith("the index's lemmas, then simplemma 2")
    by_rule = index.in_language("english:snowball").inflected().frequency("see")
    assert (by_rule.occurrences.item(), by_rule.lemmatizer[:8]) == (2, "Snowball")


def test_options_of_the_shell(cli, index):
    found = cli("count", index.path, "--cql", '[lemma="mouse"]', '"US"', "--json").json
    assert (found["joint"], found["layer"]) == (1, None)
    found = cli("distance", index.path, "mouse", "US", "--layer", "lemma", "--json").json
    assert (found["joint"], found["layer"]) == (1, "lemma")
    within = cli("count", index.path, "a", "--within", '[lemma="US"]', "--json")
    assert within.json["joint"] == 1
    assert "give --cql" in cli("count", index.path, '[lemma="mouse"]').err
    assert "it has word, lemma, pos" in cli("terms", index.path, "--layer", "upos").err
    assert "word, lemma, pos" in cli("info", index.path).out
    assert cli("terms", index.path, "--among", '[pos="J"]', "--tsv").rows[1][0] == "old"


def test_files_of_patterns(cli, index):
    Path("terms.txt").write_text('"US"\nrodents: [lemma="mouse" | lemma="rat"]\n[]{2,3} "saw"\n')
    found = cli("matrix", index.path, "terms.txt", "--cql", "--json").json
    assert found["terms"] == ['"US"', "rodents", '[]{2,3} "saw"']
    assert found["counts"][1] == [1, 2, 1]
    Path("pairs.tsv").write_text('"US"\t[lemma="mouse"]\n"a" "saw"\t"US"\n')
    pairs = cli("pairs", index.path, "pairs.tsv", "--cql", "--json").json["pairs"]
    assert [pair["fxy"] for pair in pairs] == [1, 0]


def test_patterns_in_expressions_and_in_a_search_box(index):
    query = nwdindex.parse_query('([pos="J"]{1,2} ("," | "AND") within s) AND NOT [lemma="US"]')
    assert query == Pattern('[pos="J"]{1,2} ("," | "AND") within s') & ~Pattern('[lemma="US"]')
    assert nwdindex.parse_query(str(query)) == query
    typed = 'mice, "," [pos="J"]{1,2}, [pos="N"] NEAR/2 saw'
    line = [term for _, term in TermReader().line(typed)]
    assert line == ["mice", Pattern('"," [pos="J"]{1,2}'), Pattern('[pos="N"]').near("saw", 2)]


def test_a_unit_bounds_patterns_and_layers(index):
    across = Pattern('"saw" [] "We"')
    units = "document", "sentence"
    assert [index.phrases(pattern=across, unit=unit).total for unit in units] == [1, 0]
    assert index.concordance("old", unit="sentence", show="pos").left == ["We/R do/V n't/A see/V"]


@pytest.mark.parametrize("line", ["seeing: {} | the US\nold: {}", "seeing\t{}\tthe US\nold\t{}"])
def test_patterns_as_the_names_of_concepts(index, tmp_path, line):
    names = '[lemma="see" | pos="X"] ("a" | "the")?', '(?longest) [pos="J"] ("," [pos="J"])*'
    nwdindex.concepts(index.path, write(tmp_path / "a.txt", line.format(*names)), "c").close()
    more = "<text id='c'>\nseen\tV\tsee\n</text>\n"
    grown = nwdindex.add(index.path, write(tmp_path / "b.vrt", more))
    assert grown.frequency("c:seeing", "c:old").occurrences.ravel().tolist() == [5, 1]
    assert grown.concordance("c:old").match == ["old , old"]
    unstored = nwdindex.Concept("seeing", [names[0], "the US"])
    for unit in ("document", "sentence", "window:2"):
        counts = grown.frequencies(["c:seeing", unstored, f"x: {names[0]} | the US"], unit=unit)
        assert len(set(counts.tolist())) == 1
    with pytest.raises(nwdindex.InputError, match=r"a pattern in the set 'd'.*no layer 'upos'"):
        grown.concepts({"x": ['[upos="N"]']}, "d")
