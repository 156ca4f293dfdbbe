"""With `title=False`, an index counts as if its documents had no titles, and still shows them."""

import pytest

import nwdindex
from nwdindex import Document
from nwdindex.errors import InputError

DOCUMENTS = [
    Document("a", "Owls hunt. Voles hide.\n\nDusk falls", "Night owls"),
    Document("b", "Bats hunt at night", "Bats"),
    Document("c", "", "Only a title"),
    Document("d", "Night, and owls"),
]


def counts(index):
    queries = [["night"], ["owls", "hunt"], ["night owls"], ["title"], ["bats", "night"]]
    units = ["document", "paragraph", "sentence", "window:3"]
    return [(index.total(unit=u), index.count(*q, unit=u)) for q in queries for u in units]


def test_titles_are_shown_and_not_counted(tmp_path):
    bare = nwdindex.build([Document(d.id, d.text) for d in DOCUMENTS], tmp_path / "bare")
    index = nwdindex.build(DOCUMENTS, tmp_path / "whole", title=False)
    assert counts(index) == counts(bare)
    assert [index.document(n) for n in range(3)] == [*DOCUMENTS[:2], DOCUMENTS[3]]
    (hit,) = index.show("voles").hits
    assert (hit.title, hit.snippet[:18]) == ("Night owls", "Owls hunt. «Voles»")

    nwdindex.build(DOCUMENTS[:1], tmp_path / "grown", title=False).close()
    grown = nwdindex.add(tmp_path / "grown", DOCUMENTS[1:])
    assert (counts(grown), grown.fingerprint) == (counts(index), index.fingerprint)


def test_a_copy_is_dropped_without_cutting_its_neighbours(tmp_path):
    line = '{{"id": {0}, "title": "T{0}", "text": "text {0}"}}\n'.format
    (tmp_path / "a.jsonl").write_text(line(1) + line(2))
    (tmp_path / "b.jsonl").write_text(line(2) + line(3))
    index = nwdindex.build(f"{tmp_path}/*.jsonl", tmp_path / "index", title=False)
    found = [index.document(n) for n in range(index.total())]
    assert found == [Document(str(n), f"text {n}", f"T{n}") for n in (1, 2, 3)]


def test_the_two_kinds_do_not_mix(tmp_path):
    titled = nwdindex.build(DOCUMENTS[:1], tmp_path / "titled")
    untitled = nwdindex.build(DOCUMENTS[:1], tmp_path / "untitled", title=False)
    assert titled.fingerprint != untitled.fingerprint
    with pytest.raises(InputError, match=r"titled counts titles, and .*untitled was built with"):
        nwdindex.merge([titled.path, untitled.path], tmp_path / "both")
    other = nwdindex.build(DOCUMENTS[1:2], tmp_path / "other", title=False)
    assert nwdindex.merge([untitled.path, other.path], tmp_path / "both").info()["title"] is False
