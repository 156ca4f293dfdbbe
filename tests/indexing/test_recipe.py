"""The recipe says how an index was made, and its replay gets there or says why not."""

import gzip
import io
import json
from pathlib import Path

import pytest

import nwdindex
from nwdindex import InputError, UsageError
from tests.indexing.test_keys import mixed_sources, rows, wiki
from tests.support import small
from tests.support.corpus import page, revision, write
from tests.support.shared import REPOSITORY

LAYOUT = 'engine = "xml"\ndocument = "post"\ntext = "body"\nid = "@n"\n'
EXPERIMENT = 'title = "T"\n[[step]]\ntitle = "S"\nkind = "matrix"\nterms = ["a", "b"]\n'


def test_options_settings_and_removed_tags_are_repeated(tmp_path):
    table = write(tmp_path / "in/a.dat", "k;body;t\n1;Año Apple;x\n2;pear;y\n", "cp1252")
    reading = {
        "format": "csv",
        "encoding": "cp1252",
        "text_field": "body",
        "tag_fields": ["t", "k"],
    }
    settings = {"keep_case": True, "token_rules": 1, "text": False, "title": False}
    index = nwdindex.build(table, tmp_path / "index", **reading, **settings)
    index.concepts(remove="k")
    saved = write(tmp_path / "info.json", json.dumps(index.info()), "utf-16")
    again = nwdindex.build(tmp_path / "in", tmp_path / "again", recipe=saved)
    assert again.info() == index.info()
    with pytest.raises(UsageError, match="leave out `split="):
        nwdindex.build(tmp_path / "in", tmp_path / "other", recipe=saved, split="line")


def test_layouts_and_tables_of_fields_are_found_too(tmp_path):
    folder = tmp_path / "in"
    for name in "ab":
        write(folder / "letters" / f"{name}.txt", f"letter {name}")
    write(folder / "letters/metadata.csv", "file,author\na.txt,Ann\nb.txt,Bo\n")
    posts = write(folder / "posts.xml", '<all><post n="p"><body>hello</body></post></all>')
    layout = write(folder / "posts.toml", LAYOUT)
    table = write(folder / "places.csv", "id,place\np,Oslo\n")
    path = nwdindex.build(folder / "letters", tmp_path / "index", keep_fields="author").path
    index = nwdindex.add(path, posts, format=str(layout), fields_from=table)
    assert str(tmp_path) not in json.dumps(index.info())
    for moved in (layout, table, folder / "letters/metadata.csv"):
        moved.rename(folder / f"{moved.stem}.old")
    again = nwdindex.build(folder, tmp_path / "again", recipe=index.info())
    fields = [document.fields for document in small.stored(again)]
    assert (fields[1]["author"], fields[2]["place"]) == ("Bo", "Oslo")


def test_add_looks_for_the_table_that_the_build_joined(tmp_path):
    table = write(tmp_path / "tables/places.csv", "id,place\na,Oslo\nb,Rome\n")
    path = nwdindex.build([{"id": "a", "text": "x"}], tmp_path / "index", fields_from=table).path
    with pytest.raises(InputError, match=r"places\.csv.*neither here nor beside the index"):
        nwdindex.add(path, [{"id": "b", "text": "y"}])
    table.rename(tmp_path / table.name)
    assert nwdindex.add(path, [{"id": "b", "text": "y"}]).document(1).fields == {"place": "Rome"}


def test_what_is_missing_or_changed_is_named_before_anything_is_built(tmp_path):
    folder = tmp_path / "in"
    for name in "abc":
        write(folder / f"{name}.txt", f"text {name}")
    for name, id in {"dewiki-20240301-pages.xml": 1, "dewiki-latest-pages.xml": 2}.items():
        write(folder / name, wiki("dewiki", page(id, "A", revision("x", year=2023))))
    recipe = nwdindex.build(folder, tmp_path / "index").info()["recipe"]
    write(folder / "b.txt", "text B")
    for path in [folder / "c.txt", *folder.glob("*.xml")]:
        path.unlink()
    with pytest.raises(InputError) as refusal:
        nwdindex.build(folder, tmp_path / "again", recipe=recipe)
    for part in ("4 of", "in/b.txt has changed", "in/c.txt is missing", "is of 2023-01-01"):
        assert part in str(refusal.value)
    assert "nwdindex fetch dewiki --date 2024-03-01" in str(refusal.value)
    assert not (tmp_path / "again").exists()


def test_a_deleted_file_is_neither_named_nor_needed(tmp_path):
    for name in ("asecret", "b", "c"):
        write(tmp_path / "in" / f"{name}.txt", f"{name} text")
    index = nwdindex.build(tmp_path / "in", tmp_path / "index")
    checksum = index.info()["recipe"]["steps"][0]["sources"][0]["sha256"]
    index.delete(within="asecret")
    assert "secret" not in json.dumps(index.info())
    assert checksum not in json.dumps(index.info())
    (tmp_path / "in/asecret.txt").unlink()
    again = nwdindex.build(tmp_path / "in", tmp_path / "again", recipe=index.info())
    assert again.info()["sources"] == index.info()["sources"]


def test_what_came_through_a_pipe_is_found_as_a_file(tmp_path, monkeypatch):
    content = "One text, and no records."
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    info = nwdindex.build("-", tmp_path / "index").info()
    (tmp_path / "in").mkdir()
    with pytest.raises(InputError, match="It came through a pipe"):
        nwdindex.build(tmp_path / "in", tmp_path / "again", recipe=info)
    write(tmp_path / "in/saved.txt", content)
    assert nwdindex.build(tmp_path / "in", tmp_path / "again", recipe=info).ids([0]) == ["stdin"]


def test_an_experiment_carries_its_recipe_and_checks_on_another(tmp_path):
    source = write(tmp_path / "in/a.jsonl", rows("a b", "a", "b c"))
    index = nwdindex.build(source, tmp_path / "index")
    index.delete(["2"])
    experiment = write(tmp_path / "e.toml", EXPERIMENT)
    nwdindex.run_experiment(experiment, index, tmp_path / "out")
    again = nwdindex.build(source.parent, tmp_path / "again", recipe=tmp_path / "out/results.json")
    compacted = nwdindex.merge(again.path, tmp_path / "compacted")
    assert nwdindex.check_experiment(experiment, compacted, tmp_path / "out") == []


def test_data_from_python_has_to_be_given_again(tmp_path):
    documents, lexicon = small.documents(1, 9), {"c": ["bal"]}
    index = nwdindex.build(write(tmp_path / "in/a.jsonl", rows("bal")), tmp_path / "index")
    nwdindex.add(index.path, iter(documents))
    info = nwdindex.concepts(index.path, lexicon, "set").info()
    assert info["recipe"]["steps"][1]["sources"][0]["given_by"] == "python"

    def replay(*data):
        return nwdindex.build([tmp_path / "in", *data], tmp_path / "again", recipe=info)

    other = [*documents[:-1], nwdindex.Document("x", "y")]
    for data, message in [
        ([], "from Python"),
        ([documents[1:], lexicon], "gave 9 documents, and now 8"),
        ([other, lexicon], "not those that were recorded"),
        ([documents], "no file of the lexicon 'set'"),
        ([documents, {"c": ["ban"]}], "not the one that the recipe records"),
    ]:
        with pytest.raises(InputError, match=message):
            replay(*data)
        assert not (tmp_path / "again").exists()
    assert replay(documents, lexicon).info()["concepts"] == info["concepts"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda recipe: recipe.update(fingerprint="0" * 32), "no index is written"),
        (lambda recipe: recipe.pop("steps"), "holds no recipe"),
        (lambda recipe: recipe.update(settings=1), "not a sound recipe"),
        (lambda recipe: recipe["steps"][0].update(options={"later": 1}), "upgrade nwdindex"),
        (lambda recipe: recipe["steps"][0]["sources"][0].update(removed={"x": "1-9"}), "among 2"),
    ],
)
def test_a_recipe_that_was_altered(tmp_path, change, message):
    source = write(tmp_path / "a.jsonl.gz", gzip.compress(rows("a", "b").encode()))
    recipe = nwdindex.build(source, tmp_path / "index").info()["recipe"]
    change(recipe)
    with pytest.raises(InputError, match=message):
        nwdindex.build(source, tmp_path / "again", recipe=recipe)
    assert not (tmp_path / "again").exists()


def test_an_older_index_gives_what_it_knows(tmp_path):
    older = nwdindex.open(REPOSITORY / "tests" / "frozen" / "version-2-mixed.nwd").info()
    assert "did not record the options" in older["recipe"]["missing"][0]
    mixed_sources(tmp_path / "in")
    again = nwdindex.build(tmp_path / "in", tmp_path / "again", recipe=older)
    assert again.info()["sources"][0] == older["sources"][0]
    assert again.fingerprint == older["fingerprint"]


def deposited(folder, target, pack):
    """The files of a folder under other names, and perhaps compressed."""
    target.mkdir()
    for number, path in enumerate(sorted(filter(Path.is_file, folder.rglob("*")))):
        (target / f"file{number}").write_bytes(pack(path.read_bytes()))
    return target


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_side_files_may_be_renamed_and_compressed(tmp_path, pack):
    folder = tmp_path / "in"
    posts = write(folder / "posts.xml", '<a><post n="p"><body>Wild horses, Pear</body></post></a>')
    layout, table = write(folder / "a.toml", LAYOUT), write(folder / "a.csv", "id,place\np,Oslo\n")
    index = nwdindex.build(posts, tmp_path / "index", format=str(layout), fields_from=table)
    index.concepts(write(folder / "mood.dic", "%\n1\tanimal\n%\nhors*\t1\n"))
    index.concepts(write(folder / "life.yml", "life:\n  animal: [hors*]\n"))
    for number, title in enumerate(["Pear", "Wild horses"]):
        write(
            folder / "dump" / f"part{number}.xml",
            wiki("enwiki", page(number, title, revision("x"))),
        )
    index.concepts(folder / "dump", "wiki")
    deposit = deposited(folder, tmp_path / "deposit", pack)
    again = nwdindex.build(deposit, tmp_path / "again", recipe=index.info())
    assert again.info()["recipe"] == index.info()["recipe"]
    assert again.count("wiki:Pear", "wiki:Wild horses", "mood:animal", "life:life") == 1


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        (
            "a.vrt",
            "<text>\n<s>\nWars\tNNS\twar\n</s>\n</text>\n",
            {"layers": ["word", "pos", "lemma"]},
        ),
        ("a.tsv", "D1\t101\nD2\t101\n", {"format": "postings", "corpus_size": 1000}),
        ("a.csv", "text\na <b>big</b> horse\n", {"html": True}),
        ("a.csv", "text\n<p>a <b>big</b> horse</p>\n", {"html": False}),
    ],
)
def test_the_ways_of_reading_are_repeated(tmp_path, name, text, options):
    index = nwdindex.build(write(tmp_path / "in" / name, text), tmp_path / "index", **options)
    deposit = deposited(tmp_path / "in", tmp_path / "deposit", bytes)
    assert nwdindex.build(deposit, tmp_path / "again", recipe=index.info()).info() == index.info()


def test_the_results_of_an_older_release_hold_no_recipe(tmp_path):
    results = {"title": "T", "fingerprint": "0" * 32, "settings": {}, "steps": [{"title": "S"}]}
    with pytest.raises(InputError, match=r"holds no recipe.*older release"):
        nwdindex.build(tmp_path, tmp_path / "again", recipe=results)
