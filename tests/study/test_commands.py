import json
from pathlib import Path

import pytest

import nwdindex
from nwdindex.experiments.schema import read_experiment
from tests.support.shared import REPOSITORY


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    texts = {
        "The WHO agreed. Who agreed with the United Nations? They're agreeing.": ["health", "law"],
        "The UN and the World Health Organization agree. =cmd \x1b[31m 中国，人": ["health"],
    }
    documents = [
        nwdindex.Document(f"d{at}", text, fields={"year": 2020 + at, "left": at, "topic": topics})
        for at, (text, topics) in enumerate(texts.items())
    ]
    path = tmp_path_factory.mktemp("news") / "news.nwd"
    options = {"keep_fields": ["year", "left"], "tag_fields": ["topic"], "stem": "english"}
    names = {"who": ["World Health Organization", "WHO"], "un": ["United Nations", "UN"]}
    nwdindex.build(documents, path, jobs=1, **options).concepts(names, "org")
    return path


def test_what_is_printed_counts_the_same_when_typed(cli, news):
    for words in (
        ["phrases", news, "--size", "1..3"],
        ["phrases", news, "--pattern", "org:who *"],
        ["phrases", news, "--query", "--pattern", '(the OR "the who agreed") *'],
        ["collocates", news, "the"],
        ["collocates", news, "agree", "--among", "org"],
    ):
        rows = cli(*words, "--all", "--json").json[words[0]]
        terms = [row["term"] for row in rows]
        assert len(set(terms)) == len(terms) > 0
        counted = cli("frequency", news, *terms, "--json").json["rows"]
        assert [row["occurrences"] for row in rows] == [row["occurrences"] for row in counted]


def test_tags_and_concepts(cli, news):
    found = cli("frequency", news, "org:who", "topic:law", "--by", "topic", "--json").json
    assert [(*row["group"], row["occurrences"]) for row in found["rows"]] == [
        ("health", 2),
        ("health", 1),
        ("law", 1),
        ("law", 1),
    ]
    assert list(found["concepts"]) == ["org"]
    lines = cli("concordance", news, "org:un", "--json").json["hits"]
    assert [line["match"] for line in lines] == ["United Nations", "UN"]
    assert cli("count", news, "--query", "topic:law", "the AND topic:law", "--json").json[
        "occurrences"
    ] == [None, 2]
    rows = cli("keywords", news, "--target", "year=2020", "--among", "topic", "--tsv").rows
    assert [row[:3] for row in rows[1:]] == [["topic:law", "1", "0"], ["topic:health", "1", "1"]]
    groups = cli("keywords", news, "--by", "topic", "--among", "org", "--json").json
    assert [len(group["keywords"]) for group in groups["groups"]] == [0, 2]
    assert "topic=health" in groups["notes"][0]


def test_a_listing_that_is_cut_short_says_so(cli, news):
    words, note = ["concordance", news, "the", "--limit", 1], "1 of 4 hits"
    assert note in cli(*words).out
    assert note in cli(*words, "--json").json["notes"][0]
    header, row = cli(*words, "--tsv").rows
    assert (header[-3:], row[-1]) == (["field:left", "year", "total"], "4")
    assert note in cli(*words, "-o", "lines.csv").err
    assert Path("lines.csv").read_text("utf-8-sig").endswith(",4\n")
    assert "total" not in cli(*words[:3], "--tsv").rows[0]
    assert "1 of 2 documents" in cli("show", news, "the", "--limit", 1, "--tsv").err


def test_text_stays_text(cli, news):
    for output in ([], ["--tsv"], ["--json"]):
        assert "\x1b" not in cli("concordance", news, "cmd", *output).out
    (row,) = cli("concordance", news, "organization agree", "--tsv").rows[1:]
    assert row[5].startswith(". =cmd")
    (row,) = cli("concordance", news, "31m", "--context", 1, "--tsv").rows[1:]
    assert row[3:6] == ["cmd \\x1b[", "31m", "中"]


def test_stop_words(cli, news):
    def listed(*more):
        return {row[0] for row in cli("collocates", news, "agree", "--all", "--tsv", *more).rows}

    Path("stop.txt").write_text("Nation\nworld health\n", "utf-16")
    assert listed() - listed("--stop-words", "stop.txt") == {"nations"}
    assert listed() - listed("--stop-words", "English") == {
        "the",
        "who",
        "with",
        "they",
        "re",
        "and",
    }


def test_files(cli, news):
    for words in (
        ["frequency", news, "the", "--by", "year", "--by", "topic", "--interval"],
        ["distance", news, "the", "agree", "--by", "topic"],
        ["keywords", news, "--target", "year=2020"],
    ):
        assert [cli(*words, "-o", name).out for name in ("a.tsv", "a.json", "a.svg")] == [""] * 3
        assert Path("a.tsv").read_text("utf-8") == cli(*words, "--tsv").out
        assert json.loads(Path("a.json").read_bytes()) == cli(*words, "--json").json
        assert b"<svg" in Path("a.svg").read_bytes()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("frequency the --by decade:10", 2, "no field 'decade'"),
        ("frequency the --by year:eon", 2, "'eon' is not a step"),
        ("frequency the --by topic --smooth 1", 2, "numbers or dates"),
        ("frequency the -o a.pdf", 2, "ends in one of"),
        ("concordance topic:law", 2, "topic:law has no hits"),
        ("concordance the --sort R0", 2, "sorted by 'R0'"),
        ("collocates the --left 0 --right 0", 2, "both be 0"),
        ("collocates the --left 5000", 1, "at most 1,000"),
        ("collocates the --stop-words klingon", 2, "'klingon'"),
        ("keywords --target year=1066", 1, "target is empty: no document fits year=1066"),
        ("keywords --target topic=health", 1, "reference is empty"),
        ("phrases --size 4..2", 2, "'4..2'"),
        ("phrases --pattern *", 2, "needs a word"),
        ("distance the who --unit window:5 --measure g2", 2, "use collocates"),
        ("pairs PAIRS --unit window:5 --measure g2", 2, "use collocates"),
        ("matrix PAIRS --unit window:5 --measure g2", 2, "use collocates"),
        ("neighbors the --unit window:5 --measure g2", 2, "use collocates"),
    ],
)
def test_refusals(cli, news, line, status, message):
    Path("PAIRS").write_text("the,who\nthe,un\n")
    command, *words = line.split()
    outcome = cli(command, news, *words)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


def test_indexes_that_spell_words_differently_are_not_compared(news, whole):
    with pytest.raises(nwdindex.InputError, match="differ in `stem="):
        whole.index.keywords(reference=nwdindex.open(news))


def test_steps_are_the_methods(news, tmp_path):
    (tmp_path / "study.toml").write_text(
        'title = "t"\nseed = 2\nstep = ['
        '{kind = "concordance", title = "a", terms = ["th* OR un"], query = true, sample = 2},'
        '{kind = "keywords", title = "b", target_within = "cmd", rarer = true, top = 2},'
        '{kind = "neighbors", title = "c", term = "the", by = "year", top = 2}]'
    )
    index = nwdindex.open(news)
    results = nwdindex.run_experiment(tmp_path / "study.toml", index, tmp_path)
    lines, keywords, groups = (step["findings"][0]["result"] for step in results["steps"])
    expected = index.concordance(nwdindex.parse_query("th* OR un"), sample=2, seed=2)
    assert lines["hits"] == expected.to_dict()["hits"]
    expected = index.keywords("year=2021", rarer=True, top=2)
    assert [row["term"] for row in keywords["keywords"]] == expected.terms
    assert [group["value"] for group in groups["groups"]] == ["2020", "2021"]
    assert read_experiment(REPOSITORY / "data" / "study" / "state-of-the-union.toml").steps
