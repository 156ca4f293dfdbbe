import os

import pytest

from nwdindex import StorageError
from nwdindex.output.files import replacing
from tests.support.systems import posix_only


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "out.tsv"
    target.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_bytes() == b"old"


@posix_only
def test_a_link_and_a_private_mode_survive(tmp_path):
    target, link = tmp_path / "out.tsv", tmp_path / "link.tsv"
    target.touch(0o600)
    link.symlink_to(target)
    with replacing(link) as stream:
        stream.write(b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


@posix_only
def test_a_pipe_is_written_through(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with replacing(pipe) as stream:
        stream.write(b"new")
    assert os.read(reader, 9) == b"new"
    os.close(reader)


@pytest.mark.parametrize("name", ["missing/out.tsv", "."])
def test_an_unwritable_place_is_named(tmp_path, name):
    with pytest.raises(StorageError, match=tmp_path.name), replacing(tmp_path / name):
        pass
