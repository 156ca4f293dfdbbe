"""A build that the disk cannot hold says so before it has read much."""

import shutil
from types import SimpleNamespace

import pytest

import nwdindex
from nwdindex.indexing import space


def with_free(monkeypatch, free):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))


def test_the_first_part_shows_that_the_whole_will_not_fit(tmp_path, monkeypatch):
    with_free(monkeypatch, 200_000_000)
    (tmp_path / "earlier").write_bytes(bytes(3_000_000))
    plain, linked = (space.SpaceWatch(tmp_path, 100 * space.FIRST_LOOK, own) for own in (0, 1))
    (tmp_path / "run").write_bytes(bytes(1_000_000))
    with pytest.warns(UserWarning) as told:
        plain.advance(space.FIRST_LOOK)
        assert not told
        linked.advance(space.FIRST_LOOK)
        linked.advance(space.FIRST_LOOK // 4)
    assert len(told) == 1
    assert "about 279 MB more while it is built, and its disk has 200 MB free" in str(
        told[0].message
    )


def test_a_build_stops_before_it_fills_the_disk_and_goes_on_later(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("one horse")
    with_free(monkeypatch, 10)
    with pytest.raises(nwdindex.StorageError, match="Make room, and run the same command again"):
        nwdindex.build(tmp_path / "a.txt", tmp_path / "i.nwd", jobs=1)
    monkeypatch.undo()
    assert nwdindex.build(tmp_path / "a.txt", tmp_path / "i.nwd", jobs=1).count("horse") == 1
