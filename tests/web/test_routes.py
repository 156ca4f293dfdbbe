"""Each route gives what its command prints."""

import json
import shlex
from pathlib import Path

import pytest

from nwdindex.cli.main import COMMANDS as EVERY_COMMAND
from nwdindex.web.routes import ROUTES
from tests.support import farm
from tests.web.conftest import HEBREW

TERMS = ["horse", "rider", "saddle", "cow", "milk"]
PAIRS = [["horse", "rider"], ["cow", "milk"], ["hen", "unicorn"]]
TRAIN = [[word, "ab"[at % 2]] for at, word in enumerate(farm.WORDS[:10])]
RATED = [[*pair, rating] for rating, pair in enumerate(PAIRS)]
FILES = {
    "terms.txt": [[term] for term in TERMS],
    "few.txt": [["hen"], ["egg"], ["pig"]],
    "pairs.tsv": PAIRS,
    "known.tsv": [[term, term] for term in TERMS],
    "train.tsv": TRAIN,
    "rated.tsv": RATED,
}
FEW = ["hen", "egg", "pig"]
CASES = {
    "info": {},
    "verify": {},
    "count horse rider": {"terms": ["horse", "rider"]},
    "count horse": {"terms": "horse", "unit": None},
    "count 'hors* NEAR/2 rider' --query --within 'cow OR hen' --where year=2018..2019": {
        "terms": ["hors* NEAR/2 rider"],
        "query": True,
        "within": "cow OR hen",
        "where": {"year": {"low": 2018, "high": 2019}},
    },
    "count cow --where year=2018,2020": {"terms": ["cow"], "where": {"year": [2018, 2020]}},
    "count hen --where year=2019..": {"terms": ["hen"], "where": {"year": "2019.."}},
    "count pig --where year=2019": {"terms": ["pig"], "where": ["year=2019"]},
    "distance horse rider --unit sentence --interval --seed 3 --n 5000": {
        "terms": ["horse", "rider"],
        "unit": "sentence",
        "interval": True,
        "seed": 3,
        "n": 5000,
    },
    "distance horse hermit": {"terms": ["horse", "hermit"]},
    "distance cow hay --measure all": {"terms": ["cow", "hay"], "measure": "all"},
    "distance cow hay --by year": {"terms": ["cow", "hay"], "by": "year"},
    "pairs pairs.tsv --measure pmi": {"pairs": PAIRS, "measure": "pmi"},
    "pairs pairs.tsv --query": {"pairs": PAIRS, "query": True},
    "matrix terms.txt --columns few.txt": {"terms": TERMS, "columns": FEW},
    "neighbors horse --unit paragraph --top 3": {"term": "horse", "unit": "paragraph", "top": 3},
    "show stirrup --limit 2 --context 9": {"terms": ["stirrup"], "limit": 2, "context": 9},
    "coherence pairs.tsv --measure umass": {"topics": PAIRS, "measure": "umass"},
    "terms --min-count 2": {"min_count": 2},
    "count horses --inflections --language english": {
        "terms": ["horses"],
        "inflections": True,
        "language": "english",
    },
    "frequency cow hay --by year:2 --interval": {
        "terms": ["cow", "hay"],
        "by": "year:2",
        "interval": True,
    },
    "concordance cow --sort R1,L1 --sample 9": {
        "terms": ["cow"],
        "sort": ["R1", "L1"],
        "sample": 9,
    },
    "concordance cow hay": {"terms": ["cow", "hay"]},
    "collocates cow --left 1 --stop-words english": {
        "term": "cow",
        "left": 1,
        "stop_words": "english",
    },
    "collocates cow --among few.txt": {"term": "cow", "among": FEW},
    "keywords --target year=2018 --reference year=2019": {
        "target": {"year": 2018},
        "reference": "year=2019",
    },
    "keywords --target-within moon --top 3": {"target_within": "moon", "top": 3},
    "phrases --pattern '(cow OR hen) *' --query": {"pattern": "(cow OR hen) *", "query": True},
    "attributes horse cow": {"x": "horse", "y": "cow"},
    "analogy horse rider cow": {"terms": ["horse", "rider", "cow"]},
    "network terms.txt --top 2 --evidence 2": {"terms": TERMS, "top": 2, "evidence": 2},
    "neighbors horse": {"term": "horse"},
    "cluster terms.txt --unit paragraph --resamples 5": {
        "terms": TERMS,
        "unit": "paragraph",
        "resamples": 5,
    },
    "classify --train train.tsv --test few.txt --anchors terms.txt --unit paragraph": {
        "train": TRAIN,
        "test": FEW,
        "anchors": TERMS,
        "unit": "paragraph",
    },
    "match --known known.tsv --left few.txt --right few.txt --unit paragraph": {
        "known": FILES["known.tsv"],
        "left": FEW,
        "right": FEW,
        "unit": "paragraph",
    },
    "choose horse rider cow": {"questions": [["horse", ["rider", "cow"]]]},
    "orientation few.txt --positive horse --negative cow": {
        "terms": FEW,
        "positive": ["horse"],
        "negative": ["cow"],
    },
    "evaluate rated.tsv --unit paragraph": {"rated": RATED, "unit": "paragraph"},
}
# These write, or read files other than the index.
WITHOUT_A_ROUTE = "fetch build add merge delete concepts extract ncd run wordnet serve".split()  # noqa: SIM905


@pytest.mark.parametrize("line", CASES)
def test_a_route_gives_its_commands_json(cli, client, path, line):
    for name, rows in FILES.items():
        Path(name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    command, *words = shlex.split(line)
    assert client.ask(command, **CASES[line]).json == cli(command, path, *words, "--json").json


def test_every_command_that_reads_an_index_has_a_route():
    tried = {line.split()[0] for line in CASES}
    assert tried == set(EVERY_COMMAND) - set(WITHOUT_A_ROUTE)
    assert not ROUTES.keys() & set(WITHOUT_A_ROUTE)


def test_tables_come_as_tsv_and_as_csv_that_runs_no_formula(cli, client, path):
    tsv = client.send("POST", "/api/terms?format=tsv").text
    assert tsv == cli("terms", path, "--tsv").out
    csv = client.send("POST", "/api/show?format=csv", json.dumps({"terms": ["again"]})).text
    assert csv.splitlines()[1].startswith('"sum","\'=1+1",')


def test_completions_are_the_commonest_words_that_start_so(client):
    units = farm.units()
    offered = client.ask("complete", start="M").json["terms"]
    expected = {word: farm.count(units, word) for word in ("milk", "mud", "moon")}
    assert [(offer["term"], offer["f"]) for offer in offered] == sorted(
        expected.items(), key=lambda item: -item[1]
    )
    assert client.ask("complete", start="stirrup a").json["terms"] == [
        {"term": "stirrup again", "label": None, "f": 1, "line": "stirrup again"}
    ]
    assert client.ask("complete", start="?!").json["terms"] == []


def test_a_document_has_its_matches_marked_and_a_long_one_comes_in_parts(client, monkeypatch):
    found = client.ask("document", number=82, terms=["חציר"]).json
    assert HEBREW in found["text"]
    assert (found["id"], found["fields"]["year"]) == ("rtl", "2021")
    assert [found["text"][start:end] for start, end in found["spans"]] == ["חציר"] * 2
    monkeypatch.setattr("nwdindex.web.limits.DOCUMENT_POSITIONS", 2)
    part = client.ask("document", number=82, terms=["בבוקר"]).json
    assert part["text"].strip() == "חציר בבוקר."
    assert part["spans"] == [[5, 10]]
