"""An option has a use, or is refused."""

import io
import logging
import sys
import types
import zipfile

import pytest

import nwdindex
from nwdindex.cli import main
from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import ReadOptions
from nwdindex.errors import InputError
from tests.support.corpus import dump, page, read, write

FILES = {
    "a.txt": "Owls hunt",
    "c.jsonl": '{"text": "a", "year": 1, "party": null, "meta": {"x": 1}, "City, State": "c"}\n',
    "w.xml": dump(page(1, "A", "a")),
}


@pytest.fixture
def files(tmp_path):
    return {name: write(tmp_path / "in" / name, text) for name, text in FILES.items()}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.txt", {"text_field": "AB"}),
        ("a.txt", {"id_field": "year"}),
        ("w.xml", {"title_field": "year"}),
        ("c.jsonl", {"split": "line"}),
        ("c.jsonl", {"namespaces": (0, 14)}),
    ],
)
def test_an_unused_option_is_refused_before_reading(files, name, options):
    with pytest.raises(InputError, match=f"no source uses `{next(iter(options))}=`: {name}"):
        discover(files[name], ReadOptions(**options))


def test_one_source_that_uses_an_option_is_enough(files, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(name, text)
    options = {"split": "line", "id_field": "year", "namespaces": (0, 1), "keep_fields": ("wiki",)}
    for source in (tmp_path / "in", tmp_path / "all.zip"):
        assert read(source, **options).ids == ["a.txt:1", "1", "1"]


def test_a_pipe_and_objects_are_checked_too(monkeypatch):
    monkeypatch.setattr(sys, "stdin", types.SimpleNamespace(buffer=io.BytesIO(b'{"text": "a"}')))
    for source in ("-", [nwdindex.Document(1, "a")]):
        with pytest.raises(InputError, match="no source uses `split=`"):
            read(source, split="line")


@pytest.mark.parametrize(
    ("name", "field"),
    [("w.xml", "links"), ("a.txt", "year"), ("c.jsonl", "yaer"), ("c.jsonl", "meta.y")],
)
def test_a_kept_field_that_no_record_has(files, name, field):
    with pytest.raises(InputError, match=f"no record of {name} has the field '{field}'"):
        read(files[name], keep_fields=(field,))


def test_a_kept_field_may_be_rare_or_empty(files, tmp_path, small_chunks):
    late = write(tmp_path / "late.jsonl", '{"text": "a"}\n' * 1500 + '{"text": "b", "rare": 1}')
    result = read([late, files["c.jsonl"], files["a.txt"]], keep_fields=("rare", "party", "folder"))
    assert result.batch.fields["rare"].count(b"1") == 1


def test_a_build_keeps_a_list_of_fields_and_names_the_rest(files, tmp_path, capsys, caplog):
    build = ["build", str(files["c.jsonl"]), "-o", str(tmp_path / "i.nwd")]
    assert main([*build, "--keep-field", "yaer"]) == 1
    assert "'year'" in capsys.readouterr().err
    assert main([*build, "--keep-field", "year,party", "--keep-field", "City, State"]) == 0
    assert "Fields left out: 'meta'. Name them in --keep-field" in capsys.readouterr().err
    caplog.clear()
    with caplog.at_level(logging.INFO), nwdindex.add(tmp_path / "i.nwd", files["a.txt"]) as index:
        assert index.info()["fields"] == ["City, State", "party", "year"]
    assert "left out" not in caplog.text


def test_patterns_are_expanded_where_no_shell_has(tmp_path):
    for name in ("b.txt", "a.txt", "c.md", "sub/d.txt"):
        write(tmp_path / "x [1]" / name, name)
    assert read(f"{tmp_path}/x [1]/*.txt").texts == ["a.txt", "b.txt"]
    assert read(f"{tmp_path}/x [1]/**/?.txt").texts == ["a.txt", "b.txt", "sub/d.txt"]
    with pytest.raises(InputError, match=r"no file matches .*\*\.csv"):
        read(f"{tmp_path}/*.csv")
