import io
from pathlib import Path

import numpy as np
import pytest

import nwdindex
from nwdindex.output.formats import json_line
from tests.support import farm

UNITS = farm.units()


def test_count(cli, farm_path):
    units = farm.units("paragraph")
    found = cli("count", farm_path, "The Horse", "hay", "--unit", "paragraph", "--json").json
    assert found == {
        "terms": ["The Horse", "hay"],
        "tokens": [["the", "horse"], ["hay"]],
        "f": [farm.count(units, "the horse"), farm.count(units, "hay")],
        "joint": farm.count(units, "the horse", "hay"),
        "occurrences": [sum(u.count(f" {term}") for u in units) for term in ("the horse", "hay")],
        "n": len(units),
        "unit": "paragraph",
        "fingerprint": nwdindex.open(farm_path).fingerprint,
        "selection": None,
        "concepts": {},
        "inflections": None,
        "lemmatizer": None,
        "layer": None,
        "version": nwdindex.__version__,
    }


def test_terms_are_literal_without_query(cli, farm_path):
    either = sum(" cow " in unit or " hen " in unit for unit in UNITS)
    assert cli("count", farm_path, "cow OR hen", "--json").json["joint"] == 0
    assert cli("count", farm_path, "cow OR hen", "--query", "--json").json["joint"] == either


def test_sub_corpora(cli, farm_path):
    kept = [d for d in farm.DOCUMENTS if d.fields["year"] >= 2019 and "cow" not in d.text]
    narrow = "--within", "NOT cow", "--where", "year=2019..2030"
    found = cli("count", farm_path, "horse", *narrow, "--json").json
    assert (found["n"], found["joint"]) == (len(kept), farm.count(farm.units(corpus=kept), "horse"))
    assert "no document" in cli("count", farm_path, "horse", "--where", "year=1900").err
    slip = cli("count", farm_path, "horse", "--where", "year=2019.0,2O20,2021..")
    assert (slip.status, slip.err) == (0, "no document has year=2O20\n")


@pytest.mark.parametrize(
    ("other", "cell", "status"),
    [("hermit", "inf", "never-together"), ("ridder", "nan", "unknown-term")],
)
def test_distances_that_are_not_finite(cli, farm_path, other, cell, status):
    found = cli("distance", farm_path, "horse", other, "--json").json
    assert (found["nwd"], found["status"]) == (None, status)
    assert cli("distance", farm_path, "horse", other, "--tsv").rows[1][-4:-2] == [cell, status]


def test_an_unknown_term_gets_a_suggestion(cli, farm_path):
    outcome = cli("distance", farm_path, "horse", "ridder")
    assert outcome.status == 0
    assert "'ridder' does not occur: did you mean 'rider'" in outcome.err


@pytest.mark.parametrize("term", ["horse OR rider", "horse*", "NOT horse"])
def test_an_expression_without_the_flag_gets_a_hint(cli, farm_path, term):
    assert "--query" in cli("count", farm_path, term).err
    assert cli("count", farm_path, term, "--query").err == ""


def test_distance_for_people(cli, farm_path):
    expected = f"NWD = {farm.nwd(UNITS, 'horse', 'hay'):.4f}"
    assert (
        expected + ", 95% interval" in cli("distance", farm_path, "horse", "hay", "--interval").out
    )
    assert expected + "\nPMI" in cli("distance", farm_path, "horse", "hay", "--measure", "all").out
    assert "overall " + expected in cli("distance", farm_path, "horse", "hay", "--by", "year").out


def test_a_row_for_each_value(cli, farm_path):
    words = "distance", farm_path, "horse", "hay", "--measure", "dice", "--interval"
    header, *rows = cli(*words, "--by", "year", "--tsv").rows
    assert [header[0], *(row[0] for row in rows)] == ["year", "2018", "2019", "2020", "2021"]
    assert rows[1][1:] == cli(*words, "--where", "year=2019", "--tsv").rows[1]


def test_pairs_from_standard_input(cli, farm_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"horse,hay\nhorse,yeti\n")))
    first, second = cli("pairs", farm_path, "-", "--json").json["pairs"]
    assert 0 < first.pop("chance") < 1 < first.pop("expected")
    assert first == {
        "x": "horse",
        "y": "hay",
        "fx": farm.count(UNITS, "horse"),
        "fy": farm.count(UNITS, "hay"),
        "fxy": farm.count(UNITS, "horse", "hay"),
        "nwd": pytest.approx(farm.nwd(UNITS, "horse", "hay")),
        "status": "ok",
    }
    assert (second["nwd"], second["status"]) == (None, "unknown-term")


def test_matrix(cli, farm_path):
    terms = ["horse", "the hay", "hermit"]
    Path("terms.txt").write_text("\n".join(terms))
    counts = [[farm.count(UNITS, x, y) for y in terms] for x in terms]
    found = cli("matrix", farm_path, "terms.txt", "-o", "m.npy", "--json").json
    assert (found["terms"], found["counts"]) == (terms, counts)
    nwd = pytest.approx(farm.nwd(UNITS, *terms[:2]))
    assert found["nwd"][0] == [0, nwd, None]
    assert np.load("m.npy")[0].tolist() == [0, nwd, np.inf]
    rows = cli("matrix", farm_path, "terms.txt", "--counts", "--tsv").rows
    assert [list(map(int, row[1:])) for row in rows[1:]] == counts
    assert cli("matrix", farm_path, "terms.txt", "-o", "m.png").status == 0
    assert Path("m.png").read_bytes().startswith(b"\x89PNG")


def test_a_formula_stays_text_in_csv(cli, farm_path):
    Path("terms.txt").write_text("=1+1\nhorse\n")
    assert cli("matrix", farm_path, "terms.txt", "-o", "m.csv").status == 0
    assert Path("m.csv").read_text("utf-8-sig").count('"\'=1+1"') == 2


@pytest.mark.parametrize(("command", "text"), [("matrix", "hay\n!!!"), ("pairs", "hay,!!!")])
def test_a_term_without_a_token_is_blamed_on_its_file(cli, farm_path, command, text):
    Path("list.txt").write_text(text)
    outcome = cli(command, farm_path, "list.txt")
    assert outcome.status == 1
    assert "list.txt" in outcome.err
    assert "!!!" in outcome.err


def test_neighbors_show_coherence_and_terms_print_what_the_library_gives(cli, farm_path):
    index = nwdindex.open(farm_path)
    Path("topics.txt").write_text("horse rider hay\ncow milk —\n")
    topics = [["horse", "rider", "hay"], ["cow", "milk", "—"]]
    for words, result, mention in (
        (
            "neighbors hay --top 3 --min-count 9 --method nwd",
            index.neighbors("hay", top=3, min_count=9, method="nwd"),
            "from 9 up",
        ),
        ("show hay cow --limit 2", index.show("hay", "cow", limit=2), "«hay»"),
        ("coherence topics.txt --measure c_v", index.coherence(topics, "c_v"), "mean c_v"),
        ("terms --top 3", index.terms(top=3), "horse"),
    ):
        command, *rest = words.split()
        found = cli(command, farm_path, *rest, "--json").out
        assert found == json_line(result.to_dict())
        assert cli(command, farm_path, *rest, "--tsv").rows[0] == result.header()
        assert mention in cli(command, farm_path, *rest).out


def test_neighbors_by_profile_come_with_their_counts(cli, farm_path):
    found = cli("neighbors", farm_path, "hay", "--method", "profile", "--top", "3", "--json").json
    expected = nwdindex.Profiles(nwdindex.open(farm_path)).neighbors("hay", top=3)
    assert len(expected) == 3
    units = farm.units(found["unit"])
    assert [(row["term"], row["profile"], row["joint"]) for row in found["neighbors"]] == [
        (word, pytest.approx(score), farm.count(units, "hay", word)) for word, score in expected
    ]


def test_a_note_reaches_every_form_of_output(cli, farm_path):
    Path("terms.txt").write_text("the\nhorse\n")
    for words in (["distance", farm_path, "the", "horse"], ["matrix", farm_path, "terms.txt"]):
        (note,) = cli(*words, "--json").json["notes"]
        assert "in most documents" in note
        assert note in cli(*words).out
        assert note in cli(*words, "--tsv").err


def test_neighbors_by_fishers_test(cli, farm_path):
    words = "neighbors", farm_path, "cow", "--measure", "fisher", "--unit", "document"
    assert cli(*words, "--tsv").rows[0][4:7] == ["fisher", "log10_p", "q"]
    assert cli(*words, "--fdr", "1e-9", "--json").json["neighbors"] == []
    assert "--fdr is above 0" in cli(*words, "--fdr", "5").err
