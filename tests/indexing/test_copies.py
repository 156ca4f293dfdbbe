"""What a corpus is given twice counts once, and what only looks alike counts twice."""

import gzip
import json
import shutil
import zipfile

import pytest

import nwdindex
from nwdindex.errors import InputError
from nwdindex.indexing.budget import Budget
from tests.support import corpus, small
from tests.support.shared import REPOSITORY

DOCUMENTS = small.documents(1, 40)
TEXTS = [document.text for document in DOCUMENTS]


def numbered(texts):
    return "".join(json.dumps({"text": text}) + "\n" for text in texts)


def counted(texts):
    return "".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in enumerate(texts))


def labelled(start, stop):
    return "".join(json.dumps({"id": d.id, "text": d.text}) + "\n" for d in DOCUMENTS[start:stop])


def packed(text):
    return gzip.compress(text.encode())


LINES = [" ".join(text.split()) for text in TEXTS]
ANSWERS = [["yes", "no", "maybe", "yes", "never"], ["yes", "often", "no", "yes", "no"]]
POSTS = [["[deleted]" if n % step else f"post {step} {n}" for n in range(60)] for step in (7, 9)]
CASES = {
    "mostly alike": (
        {"jan.jsonl": numbered(POSTS[0]), "feb.jsonl": numbered(["", *POSTS[1]])},
        [*POSTS[1], *POSTS[0]],
    ),
    "lone post": (
        {"a.jsonl": numbered(["hi"]), "b.jsonl": numbered(["hi", "ho"])},
        ["hi", "hi", "ho"],
    ),
    "edited": (
        {"a.jsonl": numbered(POSTS[0]), "b.jsonl": numbered(["new", *POSTS[0][1:]])},
        [*POSTS[0], "new", *POSTS[0][1:]],
    ),
    "packed": ({"d.jsonl": numbered(TEXTS), "d.jsonl.gz": packed(numbered(TEXTS))}, TEXTS),
    "renamed": ({"d.jsonl": numbered(TEXTS), "e.jsonl.gz": packed(numbered(TEXTS))}, TEXTS),
    "grown": ({"a.jsonl": numbered(TEXTS[:9]), "a.jsonl.gz": packed(numbered(TEXTS))}, TEXTS),
    "cut": ({"a.jsonl": counted(TEXTS), "b.jsonl": counted(TEXTS[:9])}, TEXTS),
    "one survey starts with the other": (
        {"a.jsonl": numbered(ANSWERS[0][:2]), "b.jsonl": numbered(ANSWERS[0])},
        [*ANSWERS[0][:2], *ANSWERS[0]],
    ),
    "chance, with ids that count the rows": (
        {"a.jsonl": counted(ANSWERS[0]), "b.jsonl": counted(ANSWERS[1])},
        [*ANSWERS[0], *ANSWERS[1]],
    ),
    "overlapping": (
        {"a.jsonl": labelled(0, 20), "b.jsonl": labelled(17, 30), "c.jsonl": labelled(15, 40)},
        TEXTS,
    ),
    "small files": ({"a.txt": "hay", "a.txt.gz": packed("hay"), "b.txt": "hay"}, ["hay"] * 2),
    "chance": (
        {"a.jsonl": numbered(ANSWERS[0]), "b.jsonl": numbered(ANSWERS[1])},
        [*ANSWERS[0], *ANSWERS[1]],
    ),
    "one file": ({"a.jsonl": labelled(0, 2) * 2, "b.jsonl": labelled(2, 3)}, TEXTS[:2] + TEXTS[:3]),
}


def assert_holds(texts, sources, path, **options):
    index = nwdindex.build(sources, path, **options)
    assert [document.text for document in small.stored(index)] == texts
    assert [document.text for document in nwdindex.extract(sources, **options)] == texts
    assert sum(source["documents"] for source in index.info()["sources"]) == len(texts)


@pytest.mark.parametrize("case", CASES)
def test_files_in_a_folder(case, tmp_path, monkeypatch):
    monkeypatch.setattr(Budget, "at_once", lambda *_: 17)
    files, texts = CASES[case]
    for name, content in files.items():
        corpus.write(tmp_path / "corpus" / name, content)
    assert_holds(texts, tmp_path / "corpus", tmp_path / "index")


@pytest.mark.parametrize("case", ["small files", "packed", "cut", "chance"])
def test_files_in_an_archive(tmp_path, case):
    files, texts = CASES[case]
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    assert_holds(texts, tmp_path / "corpus.zip", tmp_path / "index")


def test_a_copy_whose_name_gives_other_ids(tmp_path):
    sources = [corpus.write(tmp_path / name, "\n".join(LINES)) for name in ("a.txt", "a (1).txt")]
    assert_holds(LINES, sources, tmp_path / "index", split="line")


def wiki(path, base, year=2020):
    pages = (corpus.page(id, "A", corpus.revision(f"in {year}", year, year)) for id in (1, 2))
    site = "<dbname>enwiki</dbname>" + (f"<base>{base}</base>" if base else "")
    return corpus.write(path, corpus.dump(*pages, site=site))


@pytest.mark.parametrize(
    ("first", "second", "is_one_wiki"),
    [
        ("https://en.wikipedia.org/wiki/Main", "https://cats.example/wiki/Main", False),
        ("https://farm.example/cats/index.php/A", "https://farm.example/dogs/index.php/A", False),
        ("http://www.cats.example/w/index.php?title=A", "https://cats.example/wiki/B", True),
        (None, "https://cats.example/wiki/Main", True),  # as a version-1 index knows a wiki
        ("https://cats.example/wiki/Main", None, True),
    ],
)
def test_wikis_of_one_database_name(tmp_path, first, second, is_one_wiki):
    sources = [wiki(tmp_path / "a.xml", first), wiki(tmp_path / "b.xml", second, 2021)]
    index = nwdindex.build(sources, tmp_path / "both", keep_fields=["wiki"])
    assert (index.count("2020"), index.count("2021")) == (0 if is_one_wiki else 2, 2)
    assert index.document(0).fields == {"wiki": "enwiki"}
    grown = nwdindex.build(sources[0], tmp_path / "grown").path
    if is_one_wiki:
        with pytest.raises(InputError, match="already in"):
            nwdindex.add(grown, sources[1])
    else:
        assert nwdindex.add(grown, sources[1]).total() == 4


def test_equal_pages_of_two_wikis_both_count_and_a_third_must_say_whose_it_is(tmp_path):
    sources = [wiki(tmp_path / f"{host}.xml", f"https://{host}.example/wiki/A") for host in "ab"]
    assert nwdindex.build(sources, tmp_path / "index").total() == 4
    with pytest.raises(InputError, match="without an address"):
        nwdindex.build([*sources, wiki(tmp_path / "c.xml", None)], tmp_path / "other")


def test_a_version_1_index_refuses_its_pages_from_a_dump_with_an_address(tmp_path):
    index = shutil.copytree(REPOSITORY / "tests" / "frozen" / "version-1.nwd", tmp_path / "index")
    newer = wiki(tmp_path / "a.xml", "https://sample.example/wiki/Main", 2030)
    newer.write_text(newer.read_text().replace("enwiki", "samplewiki"))
    with pytest.raises(InputError, match="2 of the samplewiki"):
        nwdindex.add(index, newer)
