import io
from pathlib import Path

import pytest

import nwdindex
from tests.support import topics
from tests.support.topics import translated, words


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


@pytest.mark.parametrize("method", ["nwd", "profile"])
def test_cluster(cli, index, method):
    terms = [*words("sea", 0, 4), *words("sky", 0, 4), "ghost"]
    command = ["cluster", index.path, write("terms.txt", terms), "--method", method]
    tree = nwdindex.cluster(index, terms, method=method)
    assert tree.separates(words("sea", 0, 4))
    assert not tree.separates(["sea0", "sky0"])
    found = cli(*command, "--json", "-o", "tree.nwk").json
    assert found == tree.to_dict()
    assert (found["fingerprint"], found["unknown"]) == (index.fingerprint, ["ghost"])
    assert Path("tree.nwk").read_text() == tree.newick + "\n"
    shown = cli(*command)
    assert str(tree) in shown.out
    assert "Unknown: ghost" in shown.err


def test_cluster_reads_what_matrix_and_ncd_write(cli, index):
    terms = ["sea1", "ship", "boat", "sky1", "ghost", "sky2"]
    cli("matrix", index.path, write("terms.txt", terms), "-o", "nwd.csv")
    found = cli("cluster", "--distances", "nwd.csv", "--json").json
    assert found["score"] == pytest.approx(nwdindex.cluster(index, terms, method="nwd").score)
    assert ["ship", "boat"] in found["never_together"]

    texts = list(topics.texts(0, 300))
    names = [
        write(f"{topic} {half}.txt", [t for t in texts[half::2] if t.count(topic) > 9])
        for topic in ("sea", "sky")
        for half in (0, 1)
    ]
    assert cli("ncd", *names, "-o", "ncd.tsv", "--json").json["names"] == names
    ring = cli("cluster", "--distances", "ncd.tsv", "--json").json["ring"]
    assert ring[0][:3] != ring[2][:3]


def test_classify(cli, index, monkeypatch):
    def rows(start):
        return [f"{word},{topic}" for topic in ("sea", "sky") for word in words(topic)[start::5]]

    command = ["classify", index.path, "--train", write("train.csv", ["term,label", *rows(0)])]
    found = cli(*command, "--test", write("test.csv", rows(1)), "--json").json
    assert found["accuracy"] == 1
    assert found["predictions"][0] == {"term": "sea1", "label": "sea", "expected": "sea"}
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"sky1\n1,000\nsea1\n")))
    assert cli(*command, "--test", "-", "--method", "profile", "--tsv").rows == [
        ["term", "label"],
        ["sky1", "sky"],
        ["1,000", ""],
        ["sea1", "sea"],
    ]


def test_match(cli, index, foreign):
    known = write("known.tsv", [f"{word}\t{translated(word)}" for word in ("sea1", "sky1")])
    lists = [
        "--left",
        write("l.txt", ["sea2", "sky2"]),
        "--right",
        write("r.txt", ["elsky2", "elsea2"]),
    ]
    found = cli("match", index.path, foreign.path, "--known", known, *lists, "--json").json
    assert found["pairs"] == [["sea2", "elsea2"], ["sky2", "elsky2"]]
    assert found["correlation"] > 0.9
    failed = cli("match", index.path, "--known", write("k.tsv", ["sea1\tsea1"]), *lists)
    assert (failed.status, "no pairing" in failed.out) == (1, True)


def test_evaluate_choose_orientation_and_wordnet(cli, index, wordnet):
    rated = write("rated.txt", ["sea1\tsea2\t9", "sea1\tsky2\t2", "sea1\tghost\t1"])
    found = cli("evaluate", index.path, rated, "--json").json
    assert (found["spearman"], found["pairs"], found["covered"]) == (pytest.approx(1), 3, 2)

    assert "answer: sea2" in cli("choose", index.path, "sea1", "sky2", "sea2").out
    questions = write("q.csv", ["Problem,Choice 1,Choice 2", "sea1,*sea2,sky2", "sky1,*sea2,sky2"])
    assert cli("choose", index.path, "--questions", questions, "--json").json["accuracy"] == 0.5

    anchors = ["--positive", "sea1", "sea2", "--negative", "sky1"]
    rows = cli("orientation", index.path, write("t.txt", ["sea3", "sky3"]), *anchors, "--tsv").rows
    assert float(rows[1][-1]) > 0 > float(rows[2][-1])

    trial = "wordnet", index.path, "--wordnet", wordnet, "--trials", 2
    assert "at least 10 documents" in cli(*trial).out
    assert cli(*trial, "-o", "histogram.svg").status == 0
    assert Path("histogram.svg").read_text().startswith("<?xml")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("cluster", 2, "or --distances"),
        ("cluster INDEX --distances terms.txt", 2, "takes no index"),
        ("cluster INDEX terms.txt -o tree.pdf", 2, "tree.pdf"),
        ("cluster INDEX terms.txt", 1, "terms.txt"),
        ("classify INDEX --train - --test -", 2, "standard input"),
        ("choose INDEX sea1 sea2", 2, "two choices"),
        ("choose INDEX --questions terms.txt", 1, "line 1"),
        ("ncd terms.txt", 2, "two files"),
        ("wordnet INDEX --wordnet .", 1, "data.noun"),
    ],
)
def test_mistakes_are_explained(cli, index, command, status, message):
    write("terms.txt", ["sea1", "!!!", "sea2", "sea3", "sea4"])
    outcome = cli(*(index.path if word == "INDEX" else word for word in command.split()))
    assert (outcome.status, message in outcome.err) == (status, True), outcome.err
