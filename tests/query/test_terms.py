"""A term means the same wherever it is typed."""

import json
from pathlib import Path

import pandas as pd
import pytest

import nwdindex
from nwdindex import Concept, InputError, Or, Prefix, QueryError, Tag, Term, parse_query
from nwdindex.commands.catalogue import COMMANDS
from nwdindex.commands.command import TERMS
from nwdindex.commands.reading import Call
from nwdindex.query.expression import Exact
from nwdindex.query.terms import TermReader
from tests.web.conftest import serving

pytestmark = pytest.mark.filterwarnings("ignore::nwdindex.NwdIndexWarning")

TEXTS = [
    "Paris is in France",
    "The City of Light",
    "Star Trek: Voyager",
    "They abandoned the women",
    "The WHO and AT&T",
    "Who knows\n\nthe answer",
    "who knows the answer in C++",
    "Guess who paid 1,000",
    "我爱你",
]
# What is typed, whether as an expression, and the number of documents that hold it.
ODD = [
    ("PARIS!", False, 1),
    ("Star Trek: Voyager", False, 1),
    ("Q90: Paris | City of Light", False, 2),
    ("Q90: Paris | City of Light", True, 2),
    ("flag: 🇫🇷 | France", False, 1),
    ("wild: abandon* | *ight | v?yager", False, 3),
    ("titles: Guess Who? | WHO", False, 2),
    ("knows\n\nthe answer", False, 1),
    ("knows\nthe answer", False, 1),
    ("kind:memo", False, 5),
    ("kind:memo NOT paris", True, 4),
    ("AT&T", False, 1),
    ('"AT&T" OR C++', True, 2),
    ('"Star Trek: Voyager" OR "a|b"', True, 1),
    ("1,000", False, 1),
    ("爱你", False, 1),
    ("wom* NEAR/3 they", True, 1),
]
REFUSED = ["paris&france", "kinds:memo", "paris OR", "paris france", "wom?n", '"city * light"']
REFUSED += ["(x: paris | light) AND the", "x: paris | light NOT the", "x: kind:memo | paris"]
ANY = "kind:note OR kind:memo"

# For each command, its arguments around a term, and where its answer has that term's count.
PLACES = {
    "count": (lambda term: {"terms": [term]}, lambda found: found["joint"]),
    "distance": (lambda term: {"terms": [term, "the"]}, lambda found: found["f"][0]),
    "show": (lambda term: {"terms": [term]}, lambda found: found["documents"]),
    "pairs": (lambda term: {"pairs": [["the", term]]}, lambda found: found["pairs"][0]["fy"]),
    "matrix": (lambda term: {"terms": [term, "the"]}, lambda found: found["f"][0]),
    "terms": (lambda term: {"among": [term]}, lambda found: found["terms"][0]["f"]),
    "neighbors": (lambda term: {"term": term, "method": "nwd"}, lambda found: found["f"]),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    records = [{"text": text, "kind": ["memo", "note"][at % 2]} for at, text in enumerate(TEXTS)]
    return nwdindex.build(records, tmp_path_factory.mktemp("odd") / "odd.nwd", tag_fields="kind")


def questions():
    for term, query, expected in ODD:
        for name, (arguments, count_in) in PLACES.items():
            yield name, arguments(term), query, count_in, expected


def test_odd_terms_in_python(index):
    for typed, query, expected in ODD:
        term = TermReader(query).read(typed) if query else typed
        found = {
            "count": index.count(term),
            "frequencies": index.frequencies([term])[0],
            "pair_counts": index.pair_counts([(term, term)])[0],
            "count_matrix": index.count_matrix([term])[0, 0],
            "documents": len(index.documents(term)),
            "by document": index.counts_by_document(term).sum(),
            "within": index.select(within=term).total(),
            "frame": index.pairs(pd.DataFrame({"x": [term], "y": ["the"]})).fx[0],
        }
        assert found == dict.fromkeys(found, expected), typed
        for name, (arguments, count_in) in PLACES.items():
            given, command = arguments(term), COMMANDS[name]
            is_spread = "terms" in given and command.slots["terms"].place == "spread"
            spread = given.pop("terms") if is_spread else []
            result = command.function(index, *spread, **given)
            assert count_in(result.to_dict()) == expected, (name, typed)


def test_odd_terms_in_the_shell_and_its_files(index, cli):
    for name, given, query, count_in, expected in questions():
        (key, value), *more = given.items()
        words = [value] if isinstance(value, str) else value
        if name in ("pairs", "matrix", "terms"):
            lines = ["\t".join(row) if name == "pairs" else row for row in value]
            if any("\n" in line for line in lines):
                continue
            Path("list.txt").write_text("\n".join(lines), "utf-8")
            words = ["--among"] * (key == "among") + ["list.txt"]
        options = [f"--{key}={value}" for key, value in more] + ["--query"] * query
        assert count_in(cli(name, index.path, *words, *options, "--json").json) == expected, given


def test_odd_terms_over_http(index):
    with serving(index.path) as client:
        for name, given, query, count_in, expected in questions():
            assert count_in(client.ask(name, query=query, **given).json) == expected, given


def test_odd_terms_in_an_experiment(index, tmp_path):
    steps = ['title = "Odd"']
    for term, query, _ in ODD:
        given = {"kind": "count", "title": f"step {len(steps)}", "terms": [term], "query": query}
        steps += ["[[step]]"]
        steps += [f"{key} = {json.dumps(given[key], ensure_ascii=False)}" for key in given]
    (tmp_path / "odd.toml").write_text("\n".join(steps), "utf-8")
    nwdindex.run_experiment(tmp_path / "odd.toml", index, tmp_path / "out")
    results = json.loads((tmp_path / "out" / "results.json").read_text("utf-8"))
    assert [step["findings"][0]["result"]["joint"] for step in results["steps"]] == [
        row[2] for row in ODD
    ]


def test_every_parameter_that_takes_terms_reads_them_alike(index):
    def calls(term, query):
        shapes = {
            "term": term,
            "pairs": [[term, term]],
            "rated": [[term, term, 1.0]],
            "topics": [[term, term]],
            "examples": [[term, "label"]],
            "synonyms": [[term, [term, term], None]],
        }
        for command in COMMANDS.values():
            for name, slot in command.slots.items():
                if slot.row.kind in TERMS:
                    yield command, {name: shapes.get(slot.row.kind, [term]), "query": query}

    assert len(list(calls("the", False))) > 25
    for term, query, expected in ODD:
        for command, given in calls(term, query):
            assert index.frequencies(Call(command, given).operands()) == [expected], given
    for term in REFUSED:
        for command, given in calls(term, True):
            with pytest.raises(QueryError):
                index.frequencies(Call(command, given).operands())


def test_a_colon_is_decided_for_the_whole_file(index, cli):
    Path("facts.tsv").write_text("Q90: Paris | City of Light\tthe\nQ142: France\tQ90: Paris\n")
    rows = cli("pairs", index.path, "facts.tsv", "--json").json["pairs"]
    assert [(row["x"], row["fx"], row["fxy"]) for row in rows] == [("Q90", 2, 1), ("Q142", 1, 1)]
    assert index.pairs("facts.tsv").fxy.tolist() == [1, 1]
    assert index.pairs([("a: b | c", "the"), ("Q142: France", "paris")]).fxy.tolist() == [0, 1]
    assert index.analyze("a: Paris | wom?n") == ['paris OR "wom?n"']
    read = TermReader().read
    assert read(["a: b", "c|d", '"e: f | g"']) == ["a: b", "c|d", '"e: f | g"']
    assert read(["a: b", "c", "d: e | f"]) == [Concept("a", ["b"]), "c", Concept("d", ["e", "f"])]
    with pytest.raises(InputError, match=r"list\.txt: 'c \| d' has names but no label"):
        read(["a: b | c", "c | d"], "list.txt")


def test_a_colon_is_decided_for_all_the_lists_of_a_call(index):
    rows, columns = ["Q90: Paris | City of Light"], ["Q142: France"]
    assert index.count_matrix(rows, iter(columns)).tolist() == [[1]]
    assert index.sparse_counts(rows, columns).toarray().tolist() == [[1]]
    assert index.matrix(iter(rows), columns).counts.tolist() == [[1]]
    call = Call(COMMANDS["matrix"], {"index": index, "terms": rows, "columns": columns})
    assert call.run().counts.tolist() == [[1]]


def test_a_missing_set_is_an_error_that_names_the_right_one(index, cli):
    for words in (["--query", "kinds:memo"], ["the", "--within", "kinds:memo"]):
        outcome = cli("count", index.path, *words)
        assert outcome.status == 2
        assert "did you mean 'kind'" in outcome.err


@pytest.mark.parametrize(
    "words",
    [
        ["--query", "the AND (frnace OR kind:mem0 OR paris)"],
        ["the", "--within", f"({ANY}) NOT frnace NOT kind:mem0 NOT paris"],
    ],
)
def test_what_is_unknown_inside_an_expression_is_named(index, cli, words):
    assert cli("count", index.path, *words).err.splitlines()[:2] == [
        "'frnace' does not occur: did you mean 'france'?",
        "'kind:mem0' does not occur: did you mean 'kind:memo'?",
    ]


def test_a_server_and_a_report_name_it_too(index, tmp_path):
    with serving(index.path) as client:
        for given in ({"terms": ["the NOT frnace"], "query": True}, {"within": "the NOT frnace"}):
            answer = client.ask("count", **{"terms": ["the"], **given})
            assert "did you mean 'france'" in answer.headers["nwdindex-warnings"]
    lines = ['title = "T"', 'within = "the NOT frnace"', "[[step]]", 'kind = "count"']
    lines += ['title = "S"', 'terms = ["the NOT prais"]', "query = true"]
    (tmp_path / "e.toml").write_text("\n".join(lines))
    with pytest.warns(nwdindex.NwdIndexWarning, match="did you mean 'france'"):
        nwdindex.run_experiment(tmp_path / "e.toml", index, tmp_path / "out")
    assert "does not occur: did you mean" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_frame_without_rows_gives_no_pairs(index):
    frame = pd.DataFrame({"a": ["paris"], "b": ["the"], "rating": [1.5]})
    assert index.pairs(frame[frame.rating > 2]).to_frame()["nwd"].tolist() == []


def test_a_frames_other_columns_keep_their_values(index, tmp_path):
    frame = pd.DataFrame({"x": ["paris", "who"], "y": ["the", "the"], "mixed": [1, "a"]})
    frame["id"] = pd.array([2**60 + 1, None], dtype="Int64")
    frame["day"] = pd.to_datetime(["2020-01-31", None]).astype("datetime64[ns]")
    found = index.pairs(frame)
    first, second = json.loads(found.to_json())["pairs"]
    assert (first["id"], first["day"][:10]) == (2**60 + 1, "2020-01-31")
    assert (second["id"], second["day"]) == (None, None)
    assert found.to_frame()["id"][0] == 2**60 + 1
    found.write(tmp_path / "pairs.parquet")
    assert pd.read_parquet(tmp_path / "pairs.parquet")["mixed"].tolist() == ["1", "a"]


def test_a_first_pair_without_a_rating_is_no_header(index, tmp_path):
    (tmp_path / "pairs.tsv").write_text("paris\tfrance\tNA\nwho\tknows\t3\nthe\tlight\t4\n")
    assert index.pairs(tmp_path / "pairs.tsv").x == ["paris", "who", "the"]


def test_a_text_is_found_in_its_own_document_only(tmp_path):
    texts = ["One.\n\nTwo.", "three", "one two", "Zero one", "two"]
    index = nwdindex.build([{"text": text} for text in texts], tmp_path / "index")
    assert list(index.documents(texts[0])) == [0]
    assert index.count(texts[0], unit="paragraph") == 0
    assert list(index.documents(parse_query('"one\r\n \r\ntwo"'))) == [0]


def test_a_line_of_a_search_box():
    def line(typed):
        return [term for _, term in TermReader().line(typed)]

    assert line("Paris, Texas\n=horses\n") == ["Paris, Texas", Exact("horses")]
    assert line('civil war, 1,000，horse OR pon*, mesh:"Hypertension, Renal"') == [
        "civil war",
        "1,000",
        Or(Term("horse"), Prefix("pon")),
        Tag("mesh", "Hypertension, Renal"),
    ]
    with pytest.raises(QueryError, match="found the end"):
        line("horse OR, rider")
