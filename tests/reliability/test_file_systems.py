"""Real file systems that are full or read-only, mounted where only one child process sees them."""

import os
import shutil
import subprocess
import sys

import pytest

import nwdindex
from tests.support import small
from tests.support.shared import REPOSITORY

DOCUMENTS = small.documents(1, 3000)


@pytest.fixture
def shell(tmp_path):
    """Runs a script in `tmp_path`, in a mount namespace of its own."""
    (tmp_path / "disk").mkdir()

    def run(script, **variables):
        prelude = 'nwdindex() { "$PYTHON" -m nwdindex "$@"; }\n'
        prelude += 'freeze() { mount --bind "$1" "$1" && mount -o remount,ro,bind "$1"; }\n'
        return subprocess.run(
            ["unshare", "--map-root-user", "--mount", "sh", "-ec", prelude + script],
            cwd=tmp_path,
            env={**os.environ, "PYTHON": sys.executable, "LC_ALL": "C.UTF-8", **variables},
            capture_output=True,
            text=True,
        )

    if not shutil.which("unshare") or run("mount -t tmpfs none disk; freeze disk").returncode:
        pytest.skip("this system lets no user mount a file system")
    return run


def test_a_full_disk(shell, tmp_path):
    source = small.write_jsonl(tmp_path / "a.jsonl", DOCUMENTS)
    expected = small.contents(nwdindex.build(source, tmp_path / "unbroken").path)
    room = sum(map(len, expected.values())) * 3 // 2  # for the run, but not for its merged copy
    result = shell(
        f"""
        mount -t tmpfs -o size={room} none disk
        nwdindex build a.jsonl -o disk/index || echo "status $?"
        cp -r disk/index interrupted
        """
    )
    assert (result.returncode, result.stdout) == (0, "status 1\n"), result.stderr
    assert "cannot write: No space left on device" in result.stderr
    assert "Traceback" not in result.stderr
    left = sorted(path.suffix for path in tmp_path.glob("interrupted/*/*/*"))
    assert left == [".receipt", ".segment"]
    assert small.contents(nwdindex.build(source, tmp_path / "interrupted").path) == expected


def test_a_read_only_index_install_and_cache(shell, tmp_path):
    shutil.copytree(
        REPOSITORY / "nwdindex", tmp_path / "nwdindex", ignore=shutil.ignore_patterns("__pycache__")
    )
    nwdindex.build(DOCUMENTS[:50], tmp_path / "disk" / "index")
    (tmp_path / "use.py").write_text(
        """
import nwdindex
assert nwdindex.__file__.startswith(__file__.removesuffix("use.py"))
nwdindex.verify("disk/index")
index = nwdindex.open("disk/index")
print(index.count("bal", "ban"), index.total(unit="window:4"))
for write in (
    lambda: nwdindex.add("disk/index", [nwdindex.Document(1, "text")]),
    lambda: nwdindex.build([nwdindex.Document(1, "text")], "disk/new"),
):
    try:
        write()
    except nwdindex.NwdIndexError as error:
        print(error)
"""
    )
    result = shell(
        'freeze disk; freeze nwdindex; "$PYTHON" use.py',
        NWDINDEX_CACHE=str(tmp_path / "disk" / "cache"),
        HOME=str(tmp_path / "disk"),
    )
    model = small.Model(DOCUMENTS[:50])
    assert result.stdout.splitlines() == [
        f"{model.count('bal', 'ban')} {model.total('window:4')}",
        "disk/index: cannot write: Read-only file system",
        "disk/new: cannot write: Read-only file system",
    ], result.stderr
    assert "Compiling kernels" in result.stderr
