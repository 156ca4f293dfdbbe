"""Every question, with each of its options, gets one answer from the four interfaces."""

import inspect
import json
from pathlib import Path

import pytest

import nwdindex
from nwdindex.commands.catalogue import COMMANDS
from nwdindex.commands.command import FILES, TERMS
from nwdindex.commands.forms import SHAPES, shapes_of
from nwdindex.experiments import record, runner, schema
from nwdindex.output.formats import json_line
from nwdindex.query.terms import TermReader
from nwdindex.web.routes import ROUTES
from tests.support import farm

QUESTIONS = [name for name, command in COMMANDS.items() if command.reach == "http"]
WORDS = ["cow", "hen", "horse", "milk", "mount: rider | saddle"]
PAIRS = [["horse", "mount: rider | saddle"], ["cow", "milk"], ["hen", "egg"]]
BY_KIND = {
    "switch": True,
    "whole": 2,
    "number": 0.9,
    "total": 5000,
    "size": "2..3",
    "fields": ["year:2"],
    "term": "mount: horse | rider",
    "terms": ["horse", "cattle: cow | pig"],
    "term list": WORDS,
    "among": WORDS,
    "pairs": PAIRS,
    "topics": [["horse", "rider", "hay"], ["cow", "milk", "hen"]],
    "rated": [[*pair, rating] for rating, pair in enumerate(PAIRS)],
    "examples": [[word, "ab"[at % 2]] for at, word in enumerate(farm.WORDS[:4])],
    "synonyms": [["horse", ["rider", "cow"]]],
    "analogies": [["horse", "rider", "cow", "milk"]],
    "stop words": ["the", "hay"],
    "expression": "cow OR hen OR horse",
    "conditions": ["year=2019..2020"],
    "groups": ["year:2=2018"],
}
BY_NAME = {
    "unit": "paragraph",
    "measure": "npmi",
    "method": "profile",
    "language": "english",
    "score": "and",
    "order": "given",
    "sort": ["R1", "L1"],
    "pattern": "the *",
    "reference": ["year=2018"],
    "y": "cow",
    "negative": ["milk"],
    "vocabulary": 20,
    "parts": "year",
    "unmet": "zero",
    "each": "unit",
    "spelt": "the",
    "collocates.measure": "g2",
    "keywords.measure": "log_ratio",
}
NEEDED = {
    "network": {"terms": WORDS},
    "keywords": {"target": ["year=2019"]},
    "analogy": {"terms": ["horse", "rider", "cow"]},
    "choose": {"terms": ["horse", "rider", "cow"]},
    "cluster": {"terms": WORDS, "method": "nwd", "resamples": 0},
    "classify": {"method": "nwd", "anchors": ["the", "hay"]},
    "match": {"method": "nwd", "known": PAIRS},
    "evaluate": {"method": "nwd"},
}
"""Beside the required parameters. An experiment's own default method is nwd."""
INSTEAD = {
    "network.among": {"terms": None},
    "keywords.by": {"target": None},
    "analogy.choices": {"terms": ["horse", "rider"]},
    "analogy.questions": {"terms": None},
    "choose.questions": {"terms": None},
    "distance.smooth": {"by": ["year"]},
    "frequency.smooth": {"by": ["year"]},
    "classify.method": {"anchors": None},
    "concordance.beside": {"terms": ["hay"]},
    "concordance.spelt": {"terms": ['[word="t.*"]'], "cql": True},
    "concordance.rest": {"only": ["year=2019"]},
}


def sample(command, slot):
    named = BY_NAME.get(f"{command.name}.{slot.name}", BY_NAME.get(slot.name))
    return not slot.default if slot.row.kind == "switch" else named or BY_KIND.get(slot.row.kind)


def questions(command):
    """The plainest question, and then that with each option in turn."""
    slots = [command.slots[name] for name in shapes_of(command)]
    plain = {s.name: sample(command, s) for s in slots if s.required or s.place == "spread"}
    plain |= NEEDED.get(command.name, {})
    yield plain
    for slot in slots:
        if slot.name not in plain or slot.name == "method":
            more = INSTEAD.get(f"{command.name}.{slot.name}", {})
            asked = plain | more | {slot.name: sample(command, slot)}
            yield {name: value for name, value in asked.items() if value is not None}


def in_the_shell(cli, command, path, asked):
    operands, options = [], []
    for name, slot in command.slots.items():
        if name not in asked:
            continue
        value = asked[name]
        if slot.row.kind in FILES:
            rows = [item if isinstance(item, list) else [item] for item in value]
            rows = [[row[0], *row[1]] for row in rows] if slot.row.kind == "synonyms" else rows
            value = f"{name}.tsv"
            Path(value).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
        values = value if isinstance(value, list) else [value]
        if slot.is_operand:
            operands += values
        elif slot.row.kind == "switch":
            options.append(slot.flag)
        else:
            options += [f"{slot.flag}={one}" for one in values]
    outcome = cli(command.name, path, *operands, *options, "--json")
    return json.loads(outcome.out) if outcome.out else None


def in_python(command, path, asked):
    own = inspect.signature(command.function).parameters
    index, asked = nwdindex.open(path), dict(asked)
    if asked.pop("where", None):
        index = index.select(where={"year": nwdindex.Between(2019, 2020)})
    if "within" in asked:
        index = index.select(nwdindex.parse_query(asked.pop("within")))
    if "group" in asked:
        index = index.in_group(asked.pop("group"))
    if "language" in asked:
        index = index.in_language(asked.pop("language"))
    if asked.pop("inflections", False):
        index = index.inflected()
    if "all" not in own and asked.pop("all", False):
        asked["top"] = None
    written = {name: asked.pop(name) for name in list(asked) if name not in own}
    try:
        for name, value in asked.items():
            kind = command.slots[name].row.kind
            if kind == "expression":
                asked[name] = nwdindex.parse_query(value)
            elif written and kind in TERMS and kind != "examples":
                asked[name] = TermReader(**written).read(value)
        spread = [name for name in asked if command.slots[name].place == "spread"]
        first = {"verify": [path], "match": [index, index]}.get(command.name, [index])
        found = command.function(*first, *(asked.pop(spread[0]) if spread else ()), **asked)
    except nwdindex.NwdIndexError:
        return None
    return json.loads(json_line(found) if isinstance(found, dict) else found.to_json())


def in_an_experiment(command, path, asked):
    keys = "".join(f"{name} = {json.dumps(value)}\n" for name, value in asked.items())
    Path("e.toml").write_text(
        f'title = "T"\n[[step]]\ntitle = "S"\nkind = "{command.name}"\n{keys}'
    )
    try:
        results, _ = runner._Plan.of("e.toml", nwdindex.open(path)).run()
    except nwdindex.NwdIndexError:
        return None
    found = results["steps"][0]["findings"][0]["result"]
    return found and {key: value for key, value in found.items() if key != "own_branch"}


@pytest.mark.parametrize("name", QUESTIONS)
def test_one_answer(cli, client, path, name):
    command, refused = COMMANDS[name], []
    for asked in questions(command):
        expected = in_the_shell(cli, command, path, asked)
        reply = client.ask(name, **asked)
        assert (None if reply.status == 400 else reply.json) == expected, asked
        assert in_python(command, path, asked) == expected, asked
        assert in_an_experiment(command, path, asked) == record.plain(expected), asked
        refused += [] if expected else [asked]
    # Only an option that needs something of the index, which the farm lacks, may be refused.
    assert [asked for asked in refused if not asked.keys() & {"layer", "cql", "parts"}] == []


def test_all_goes_with_groups_and_evidence_over_http(cli, client, path):
    words = "horse", "--all", "--by", "year", "--evidence", 1, "--method", "nwd", "--json"
    reply = client.ask("neighbors", term="horse", all=True, by="year", evidence=1, method="nwd")
    assert reply.json == cli("neighbors", path, *words).json


def test_what_writes_or_goes_online_is_only_in_the_shell():
    kept_back = {"fetch", "build", "add", "delete", "concepts", "merge", "extract", "serve", "run"}
    assert not (ROUTES.keys() | schema.KINDS.keys()) & (kept_back | {"ncd"})
    assert "wordnet" not in ROUTES
    assert set(QUESTIONS) <= ROUTES.keys() & schema.KINDS.keys()


@pytest.mark.parametrize("name", QUESTIONS)
def test_no_request_names_a_file(client, name, tmp_path, monkeypatch):
    """Whatever takes a file or an index in the shell refuses a path over HTTP."""
    monkeypatch.chdir(tmp_path)
    Path("secret").write_text("horse\trider\ncow\tmilk\n")
    command = COMMANDS[name]
    plain = next(questions(command))
    for slot in command.slots.values():
        if slot.row.kind in FILES or slot.row.kind not in SHAPES:
            for value in ("secret", str(tmp_path / "secret")):
                assert client.ask(name, **plain | {slot.name: value}).status == 400, slot.name
