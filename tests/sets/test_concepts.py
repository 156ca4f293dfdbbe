import pickle
import shutil

import pytest

import nwdindex
from nwdindex import Concept, InputError, QueryError, Tag
from tests.sets.conftest import RECORDS
from tests.support import small
from tests.support.shared import REPOSITORY

LEXICON = {
    "W": ["World Health Organization", "WHO"],
    "F": ["influenza", "flu"],
    "L": ["cancer, lung", "lung cancer"],
}
PLAIN = "W\tWorld Health Organization\tWHO\nF\tinfluenza|flu\nL\tcancer, lung|lung cancer\n"
SAVED = {
    "windows.tsv": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "excel.txt": PLAIN.replace("cancer, lung|lung cancer", '"cancer, lung"\tlung cancer\t').encode(
        "utf-16"
    ),
    "headed.tsv": f"# things\nid\tname\tsynonyms\n\n{PLAIN}\t\t\n".encode(),
    "bars.txt": PLAIN.replace("\t", " | ").encode(),
    "long.tsv": "".join(
        f"{id}\t{own[at]}\n" for at in (0, 1) for id, own in LEXICON.items()
    ).encode(),
    "table.csv": "".join(f'{id},"{a}",{b}\n' for id, (a, b) in LEXICON.items()).encode(),
    "labelled.txt": "".join(f"{id}: {a} | {b}\n" for id, (a, b) in LEXICON.items()).encode(),
}


def test_a_lexicon_as_people_save_it(news, tmp_path):
    digest = news.concepts(LEXICON, "c").concepts["c"]
    assert [news.document_ids(Tag("c", id)) for id in LEXICON] == [["a"], ["a", "b"], ["c"]]
    for name, content in SAVED.items():
        (tmp_path / name).write_bytes(content)
        assert news.concepts(tmp_path / name, "c").concepts == {"c": digest}, name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tx\nb\n", "line 2: 'b' has no name"),
        ("a\tx\n\n\ty\n", "line 3: the id is missing"),
        ("a\tx\nb\t-\n", "line 2: no name of 'b' has a letter"),
        ("a\t" + "x " * 256, "line 1: the name 'x x .* more than 255"),
        ("# nothing\n", "is empty"),
    ],
)
def test_a_malformed_lexicon_changes_nothing(news, tmp_path, content, message):
    before = small.contents(news.path)
    (tmp_path / "bad.tsv").write_text(content)
    with pytest.raises(InputError, match=f"bad.tsv,? {message}"):
        news.concepts(tmp_path / "bad.tsv")
    assert small.contents(news.path) == before


def test_names_of_every_length(tmp_path):
    index = nwdindex.build([nwdindex.Document(1, "x " * 255)], tmp_path / "index")
    sizes = [1, 9, 10, 11, 128, 255]
    index.concepts({f"{size}": ["x " * size] for size in sizes}, "c")
    expected = [257 - size for size in sizes]
    assert [len(index._searcher.hits([f"c:{size}"]).starts) + 1 for size in sizes] == expected
    assert index.frequencies([f"c:{size}" for size in sizes], unit="window:10").tolist()[2:] == [
        246,
        0,
        0,
        0,
    ]


def test_the_summary_names_what_supplies_the_hits(news):
    stored = news.concepts(
        {**LEXICON, "one": ["lung"], "none": ["zebra", "?"]}, "c", ignore_case=True
    )
    assert (stored.members, stored.names, stored.found, stored.hits) == (5, 8, 4, 9)
    assert list(map(tuple, stored.rows())) == [
        ("c:F", "influenza", "flu", 3, 0.75),
        ("c:W", "World Health Organization", "WHO", 2, 1),
        ("c:L", "cancer, lung", "lung cancer", 1, 1),
    ]
    assert "1 of the names" in stored.notes[0]


def test_results_carry_the_digests_and_labels_of_what_they_used(news):
    fingerprint, used = news.fingerprint, news.concepts(LEXICON, "c").concepts
    news.concepts({"x": "warns"}, "other")
    result = news.distance("c:F", "topic:health").to_dict()
    assert (result["concepts"], result["labels"]) == (used, {"c:F": "influenza"})
    assert result["fingerprint"] == fingerprint
    assert news.distance("flu", "topic:health").concepts == {}
    part = news.select(within="c:F")
    part.count("other:x")
    assert (
        part.counts("who").concepts
        == pickle.loads(pickle.dumps(part)).counts("who").concepts
        == used
    )
    assert "c:F (influenza)" in repr(news.matrix(["c:F", "who"]))
    assert news.suggest("c:Influenza") == ["c:F"]


def test_sets_are_listed_and_removed(news):
    files = small.contents(news.path)
    news.concepts(LEXICON, "c")
    assert [row[:3] for row in map(tuple, news.concepts().rows())] == [
        ("topic", "tags", 4),
        ("c", "concepts", 3),
    ]
    with pytest.raises(QueryError, match="no set 'C': did you mean 'c'"):
        news.concepts(remove="C")
    with pytest.raises(InputError, match="both a set of tags"):
        news.concepts(LEXICON, "topic")
    assert news.concepts(remove="c").names == ["topic"]
    assert small.contents(news.path) == files


def test_two_lexicons_under_one_name_do_not_merge(news, tmp_path):
    other = nwdindex.build(["A flu of another day."], tmp_path / "other")
    news.concepts(LEXICON, "c")
    other.concepts({"F": ["flu"]}, "c")
    with pytest.raises(InputError, match="different lexicons under the name 'c'"):
        nwdindex.merge([news.path, other.path], tmp_path / "both")


@pytest.mark.parametrize(
    ("options", "ignore_case", "expected"),
    [
        ({"keep_case": True}, False, [1, 0, 0]),
        ({"keep_case": True}, True, [2, 1, 0]),
        ({"stem": "english"}, False, [1, 1, 1]),
        ({"text": False}, True, [2, 1, 0]),
    ],
)
def test_names_follow_the_index(tmp_path, options, ignore_case, expected):
    index = nwdindex.build(RECORDS, tmp_path / "index", **options)
    lexicon = {"W": ["WHO"], "L": ["lung cancer"], "S": ["warning"]}
    index.concepts(lexicon, "c", ignore_case=ignore_case)
    assert index.frequencies(["c:W", "c:L", "c:S"]).tolist() == expected


def test_capitals_are_refused_without_text(tmp_path):
    index = nwdindex.build(RECORDS, tmp_path / "index", text=False)
    with pytest.raises(InputError, match="ignore_case"):
        index.concepts(LEXICON, "c")
    with pytest.raises(QueryError, match="only capitals"):
        index.count(Concept("W", ["WHO"]))


def test_version_1_is_upgraded(tmp_path):
    old = REPOSITORY / "tests" / "frozen" / "version-1.nwd"
    index = nwdindex.open(shutil.copytree(old, tmp_path / "index"))
    fingerprint, either = index.fingerprint, nwdindex.Or("horse", "abraham lincoln")
    expected = index.count(either, unit="sentence"), index.count("c++")
    index.concepts({"h": ["horse", "Abraham Lincoln"], "c": ["C++"]}, "c")
    assert (index.count("c:h", unit="sentence"), index.count("c:c")) == expected
    assert index.fingerprint == fingerprint
