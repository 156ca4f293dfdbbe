"""Bad input, a bad place and bad options lose nothing, and leave no index that looks whole."""

import bz2

import pytest

import nwdindex
from nwdindex.errors import InputError, StorageError, UsageError
from tests.support import corpus, small
from tests.support.systems import posix_only

DOCUMENTS = small.documents(1, 3)


def bad_source(folder, kind):
    lines = small.write_jsonl(folder / "good.jsonl", small.documents(2, 40)).read_bytes()
    wiki = small.write_wiki(folder / "good.xml", 3, range(1, 20)).read_bytes()
    content = {
        "malformed.jsonl": lines + b'{"text": "cut',
        "malformed.xml": wiki[:-40],
        "truncated.xml.bz2": bz2.compress(wiki)[:-9],
        "tokenless.jsonl": b'{"text": "..."}\n',
        "empty.txt": b"",
    }
    return corpus.write(folder / kind, content[kind]) if kind in content else folder / kind


@pytest.mark.parametrize(
    "kind",
    ["malformed.jsonl", "malformed.xml", "truncated.xml.bz2", "tokenless.jsonl", "empty.txt", "no"],
)
def test_bad_input_leaves_the_old_state(tmp_path, kind):
    source = bad_source(tmp_path, kind)
    with pytest.raises(InputError, match=kind):
        nwdindex.build(source, tmp_path / "new")
    with pytest.raises(StorageError, match=r"unfinished|no such index"):
        nwdindex.open(tmp_path / "new")

    old = nwdindex.build(DOCUMENTS, tmp_path / "old")
    with pytest.raises(InputError, match=kind):
        nwdindex.build(source, old.path, force=True)
    with pytest.raises(InputError, match=kind):
        nwdindex.add(old.path, source)
    assert nwdindex.verify(old.path)["fingerprint"] == old.fingerprint

    assert small.contents(nwdindex.build(DOCUMENTS, tmp_path / "new").path) == small.contents(
        nwdindex.build(DOCUMENTS, old.path, force=True).path
    )


def test_a_refused_build_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match="empty"):
        nwdindex.build([], tmp_path / "a" / "b" / "index")
    assert small.contents(tmp_path) == {}


@pytest.mark.parametrize(
    "name", ["", "notes.txt", "manifest.json", "a.segment", "unfinished/a.txt"]
)
def test_what_is_no_index_is_never_overwritten(tmp_path, name):
    other = nwdindex.build(DOCUMENTS, tmp_path / "other").path
    place = tmp_path / "place"
    corpus.write(place / name, '{"mine": true}')
    before = small.contents(tmp_path)
    for write in (
        lambda: nwdindex.build(DOCUMENTS, place),
        lambda: nwdindex.build(DOCUMENTS, place, force=True),
        lambda: nwdindex.merge(other, place, force=True),
        lambda: nwdindex.add(place, DOCUMENTS),
    ):
        with pytest.raises(StorageError, match="not an index"):
            write()
    assert small.contents(tmp_path) == before


@pytest.mark.parametrize("has_manifest", [True, False])
def test_an_index_is_replaced_only_by_force_which_spares_other_files(tmp_path, has_manifest):
    index = nwdindex.build(DOCUMENTS, tmp_path / "index").path
    corpus.write(index / "notes.txt", "mine")
    if not has_manifest:
        (index / "manifest.json").unlink()
    before = small.contents(index)
    with pytest.raises(StorageError, match="force=True"):
        nwdindex.build(DOCUMENTS[:1], index)
    with pytest.raises(InputError):
        nwdindex.build([], index, force=True)
    assert small.contents(index) == before

    nwdindex.build(DOCUMENTS[:1], index, force=True)
    fresh = nwdindex.build(DOCUMENTS[:1], tmp_path / "fresh").path
    assert small.contents(index) == {**small.contents(fresh), "notes.txt": b"mine"}


def test_the_place_may_be_empty_linked_or_among_the_sources(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to("empty")
    assert nwdindex.build(DOCUMENTS, tmp_path / "link").total() == 3
    folder = small.write_jsonl(tmp_path / "corpus" / "a.jsonl", DOCUMENTS).parent
    first = small.contents(nwdindex.build(folder, folder / "index").path)
    assert small.contents(nwdindex.build(folder, folder / "index", force=True).path) == first


@posix_only
def test_a_place_that_cannot_be_made(tmp_path):
    file = corpus.write(tmp_path / "file", "mine")
    (tmp_path / "loop").symlink_to("loop")
    for place in (file / "index", tmp_path / ("x" * 300), tmp_path / "loop"):
        with pytest.raises(StorageError, match="cannot write"):
            nwdindex.build(DOCUMENTS, place)
        with pytest.raises(StorageError):
            nwdindex.open(place)


@pytest.mark.parametrize(
    "option",
    [
        {"jobs": 0},
        {"jobs": "2"},
        {"memory": "plenty"},
        {"memory": None},
        {"namespaces": "main"},
        {"scheduler": 8786},
        {"scheduler": ""},
    ],
    ids=str,
)
def test_bad_options(tmp_path, option):
    with pytest.raises(UsageError, match=next(iter(option)) + "|size"):
        nwdindex.build(DOCUMENTS, tmp_path / "index", **option)
    assert small.contents(tmp_path) == {}
