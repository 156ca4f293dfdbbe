"""What every command and every result has in common."""

import json
from pathlib import Path

import numpy as np
import pandas
import pyarrow.parquet
import pytest

import nwdindex
from tests.support import farm

TABLES = [
    "count horse hay",
    "distance horse hay",
    "pairs pairs.tsv",
    "matrix terms.txt",
    "show horse",
    "coherence pairs.tsv",
    "attributes horse cow",
    "analogy horse rider cow",
    "choose horse rider cow",
    "orientation terms.txt --positive horse --negative cow",
    "evaluate pairs.tsv --method nwd",
    "cluster terms.txt --method nwd --resamples 0",
    "terms",
    "info",
]
RATED = [("horse", "rider", 3.0), ("cow", "milk", 2.0), ("hen", "moon", 1.0)]


@pytest.fixture
def index(farm_path, cli):
    Path("terms.txt").write_text("horse\nrider\ncow\nmilk\nhen\n")
    Path("pairs.tsv").write_text("".join(f"{x}\t{y}\t{rating}\n" for x, y, rating in RATED))
    return nwdindex.open(farm_path)


@pytest.mark.parametrize("line", TABLES)
def test_every_table_is_written_in_the_same_formats(cli, index, line):
    name, *words = line.split()
    asked = name, index.path, *words
    written = cli(*asked, "-o", "a.tsv", "-o", "a.csv", "-o", "a.json", "-o", "a.parquet")
    assert (written.status, written.out) == (0, "")
    header, *rows = cli(*asked, "--tsv").rows
    assert Path("a.tsv").read_text("utf-8") == cli(*asked, "--tsv").out
    assert json.loads(Path("a.json").read_bytes()) == cli(*asked, "--json").json
    for frame in (pandas.read_csv("a.csv"), pyarrow.parquet.read_table("a.parquet").to_pandas()):
        assert (list(frame.columns), len(frame)) == (header, len(rows))


@pytest.mark.parametrize(
    "line",
    [
        "neighbors horse",
        "neighbors horse --method nwd",
        "terms",
        "attributes horse cow",
        "analogy horse rider cow",
        "network terms.txt",
    ],
)
def test_every_ranking_has_top_and_all(cli, index, line):
    name, *words = line.split()
    first, every = (
        cli(name, index.path, *words, "--tsv", *m).rows for m in (["--top=1"], ["--all"])
    )
    assert len(every) > len(first) > 1
    assert first[1][:2] in [row[:2] for row in every] or name == "network"


def test_help_leads_with_eight_commands(cli):
    first = cli("--help").out.split("\n\n")[2].splitlines()
    assert (first[0], len(first[1:])) == ("Everyday commands:", 8)


@pytest.mark.parametrize(
    "option",
    [{"evidence": 1}, {"min_count": 1}, {"fdr": 1.0}, {"top": 50}, {"among": farm.WORDS}],
    ids=lambda option: next(iter(option)),
)
@pytest.mark.parametrize("method", [None, "profile"])
def test_an_option_that_filters_or_adds_keeps_the_method(index, option, method):
    plain = index.neighbors("horse", method=method)
    if method and "fdr" in option:
        with pytest.raises(nwdindex.UsageError, match="windows overlap"):
            index.neighbors("horse", method=method, **option)
        return
    found = index.neighbors("horse", method=method, **option)
    assert (found.measure, found.unit) == (plain.measure, plain.unit)
    assert found.to_dict()["method"] == (method or "blend")
    shared = [word for word in found.terms if word in plain.terms]
    assert len(shared) > 5
    assert shared == [word for word in plain.terms if word in shared]
    scores = [dict(zip(own.terms, own.values, strict=True)) for own in (plain, found)]
    assert [scores[1][word] for word in shared] == pytest.approx([scores[0][w] for w in shared])


def test_filters_and_evidence_hold_under_blend(index):
    tested = index.neighbors("horse", unit="passage:200", fdr=1.0, min_count=1, top=None)
    bound = float(np.median(tested.q))
    kept = index.neighbors("horse", fdr=bound, evidence=2, top=None)
    q = dict(zip(tested.terms, tested.q, strict=True))
    assert set(kept.terms) == {word for word in q if q[word] <= bound}
    assert kept.q.tolist() == [q[word] for word in kept.terms]
    for word, ids in zip(kept.terms, kept.evidence, strict=True):
        assert ids == index.document_ids("horse", word, unit="passage:200")[:2]
    assert {own.method for own in index.neighbors("horse", by="year").results} == {"blend"}


@pytest.mark.parametrize("method", ["blend", "profile", "context", "lsa"])
def test_a_method_is_listed_beside_nwd(cli, index, method):
    expected = nwdindex.evaluate(index, RATED, method=method).distances.tolist()
    nwd = [farm.nwd(farm.units(), x, y) for x, y, _ in RATED]
    chosen = "--method", method, "--json"
    found = cli("pairs", index.path, "pairs.tsv", *chosen).json
    assert found["method"] == method
    assert [row[method] for row in found["pairs"]] == pytest.approx(expected)
    assert [row["nwd"] for row in found["pairs"]] == pytest.approx(nwd)
    found = cli("distance", index.path, "horse", "rider", *chosen).json
    assert (found[method], found["nwd"]) == pytest.approx((expected[0], nwd[0]))
    found = cli("matrix", index.path, "terms.txt", *chosen).json
    assert (found[method][2][3], found["nwd"][2][3]) == pytest.approx((expected[1], nwd[1]), 1e-5)
    assert f"method {method}" in cli("distance", index.path, "horse", "rider", *chosen[:2]).out


def test_pairs_keeps_the_rows_of_a_sorted_and_filtered_frame(index):
    frame = pandas.DataFrame([*RATED, ("pig", "mud", 0.0)], columns=["a", "b", "rating"])
    frame = frame.sort_values("rating")[lambda rows: rows.a != "cow"]
    for _ in range(2):  # the second time the frame has a column of that name
        frame["nwd"] = index.pairs(frame).to_frame()["nwd"]
        assert frame["nwd"].tolist() == [index.nwd(row.a, row.b) for row in frame.itertuples()]
    found = index.pairs(frame.assign(note="text"), columns=["a", "b"]).to_frame()
    assert found["rating"].equals(frame["rating"])
    assert (found["note"].tolist(), found["input:nwd"].tolist()) == (["text"] * 3, [*frame.nwd])


def test_pairs_carries_the_other_columns_of_a_file(cli, index):
    Path("facts.csv").write_text("id,word1,word2,source\n007,horse,hay,=a\n008,cow,milk,\n")
    rows = cli("pairs", index.path, "facts.csv", "--json").json["pairs"]
    assert [(row["id"], row["x"], row["source"]) for row in rows] == [
        ("007", "horse", "=a"),
        ("008", "cow", ""),
    ]
    assert index.pairs("facts.csv").to_dict()["pairs"] == rows
    assert cli("pairs", index.path, "facts.csv", "--tsv").rows[1][-2:] == ["007", "'=a"]


def test_results_have_a_length_rows_and_an_array(index):
    pairs = index.pairs([row[:2] for row in RATED], measure="dice")
    assert (len(pairs), [row.y for row in pairs]) == (3, ["rider", "milk", "moon"])
    assert np.array_equal(np.asarray(pairs), pairs.values)
    words = ["horse", "rider", "cow"]
    matrix = index.matrix(words, words[:2])
    assert np.array_equal(np.asarray(matrix), index.nwd_matrix(words, words[:2]))
    assert len(matrix) == len(list(matrix)) == 3
    terms = index.terms(top=4, dispersion=False)
    assert np.asarray(terms).T.tolist() == [terms.f.tolist(), terms.occurrences.tolist()]
    assert len(index.show("horse", limit=2)) == 2


def test_evaluate_and_coherence_take_frames_and_paths(index):
    expected = nwdindex.evaluate(index, RATED, method="nwd").to_dict()
    frame = pandas.DataFrame(RATED, columns=["first", "second", "mean"])
    for given in (frame, frame[["mean", "first", "second"]], "pairs.tsv", Path("pairs.tsv")):
        assert nwdindex.evaluate(index, given, method="nwd").to_dict() == expected
    with pytest.raises(nwdindex.UsageError, match="which three columns"):
        nwdindex.evaluate(index, frame.assign(deviation=1.0), method="nwd")

    topics = [["horse", "rider", "hay"], ["cow", "milk", "hen"]]
    Path("topics.txt").write_text("\n".join(map(" ".join, topics)))
    listed = pandas.DataFrame({"Topic": [0, 1], "Name": ["a", "b"], "Representation": topics})
    for given in (pandas.DataFrame(topics), listed, "topics.txt"):
        assert index.coherence(given).to_dict() == index.coherence(topics).to_dict()
    with pytest.raises(nwdindex.UsageError, match="where the frame holds its topics"):
        index.coherence(pandas.DataFrame({"topic": ["a", "a"], "word": ["cow", "hen"]}))


def test_nwd_takes_a_list(index):
    assert index.nwd(["horse", "rider", "hay"]) == index.nwd("horse", "rider", "hay")


def test_the_matrix_of_documents_and_terms_has_occurrences(index):
    terms, part = ["the", "the horse", "unicorn"], index.select(where={"year": 2019})
    for own in (index, part):
        documents = [farm.DOCUMENTS[number] for number in own.documents()]
        texts = [farm.units("paragraph", corpus=[document]) for document in documents]
        expected = [[sum(p.count(f" {t}") for p in text) for t in terms] for text in texts]
        assert own.document_term_matrix(terms).toarray().tolist() == expected


def test_an_experiment_refuses_a_member_of_a_missing_set(cli, index):
    step = 'title = "T"\n[[step]]\ntitle = "S"\nkind = "frequency"\nterms = ["gene:BRCA1"]\n'
    Path("e.toml").write_text(step)
    outcome = cli("run", "e.toml", "--index", index.path, "-o", "out")
    assert outcome.status == 1
    assert "step 1: the index has no set 'gene'" in outcome.err


def test_an_experiment_takes_any_question_with_its_file(cli, index):
    step = '[[step]]\ntitle = "S"\nkind = "{}"\nfile = "{}"\ninflections = true\n'.format
    steps = (
        step("pairs", "pairs.tsv") + step("matrix", "terms.txt") + step("coherence", "pairs.tsv")
    )
    Path("e.toml").write_text('title = "T"\n' + steps)
    results = cli("run", "e.toml", "--index", index.path, "-o", "out", "--json").json
    assert list(results["files"]) == ["pairs.tsv", "terms.txt"]
    found = results["steps"][0]["findings"][0]["result"]
    assert [row["fxy"] for row in found["pairs"]] == [index.count(x, y) for x, y, _ in RATED]
    assert Path("out/report.html").read_text("utf-8").count("<img") == 3
