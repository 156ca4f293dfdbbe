import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

import nwdindex
from nwdindex.errors import DamagedIndexError, StorageError
from tests.support import small
from tests.support.shared import REPOSITORY


@dataclass
class Scene:
    """One writing command, with the state of its index before and after an unbroken run."""

    command: str
    folder: Path

    def __post_init__(self):
        self.index, self._start = self.folder / "index", self.folder / "start"
        # Two tasks, of which the second outdates a page of the first.
        self.sources = [
            small.write_wiki(self.folder / "a.xml", 1, [1, 2]),
            small.write_wiki(self.folder / "b.xml", 2, [2], year=2021),
        ]
        if self.command in ("force", "replace"):
            del self.sources[1]  # up to the commit, its steps are those of "build"
        if self.command == "upgrade":
            shutil.copytree(REPOSITORY / "tests" / "frozen" / "version-1.nwd", self._start)
        elif self.command in ("replace", "delete", "concepts"):
            old = small.write_wiki(self.folder / "old.xml", 3, [2, 7])
            with nwdindex.build(old, self._start, tag_fields="timestamp") as index:
                index.concepts({"a": small.WORDS[:2]}, "set")
        elif self.command != "build":
            nwdindex.build(small.write_wiki(self.folder / "old.xml", 3, [7]), self._start)
        if self.command == "merge":
            nwdindex.build(self.sources, self.folder / "other")
        self.reset()
        self.old = self.state()
        self.run()
        self.new, self.files = self.state(), small.contents(self.index)
        self.reset()

    def reset(self):
        shutil.rmtree(self.index, ignore_errors=True)
        if self._start.exists():
            shutil.copytree(self._start, self.index)

    def run(self):
        if self.command == "add":
            nwdindex.add(self.index, self.sources, jobs=1)
        elif self.command == "upgrade":
            nwdindex.merge(self.index, self.index, jobs=1)
        elif self.command == "replace":
            nwdindex.add(self.index, self.sources, replace=True, jobs=1)
        elif self.command == "delete":
            nwdindex.delete(self.index, [7], jobs=1)
        elif self.command == "concepts":
            nwdindex.concepts(self.index, {"b": small.WORDS[1:3]}, "set", force=True, jobs=1)
        elif self.command == "merge":
            nwdindex.merge([self.index, self.folder / "other"], self.index, jobs=1)
        else:
            nwdindex.build(self.sources, self.index, force=self.command == "force", jobs=1)

    def state(self):
        """The fingerprint and the size of an index that is whole, or None if there is none."""
        try:
            found = nwdindex.verify(self.index)
            return found["fingerprint"], found["bytes"]
        except DamagedIndexError:
            raise
        except StorageError:
            return None

    def recover(self):
        """Check for the old state or the new, and that a rerun ends as an unbroken run does."""
        state = self.state()
        assert state in (self.old, self.new)
        if state == self.new and self.command == "replace":
            self.run()  # which counts more replacements in the manifest
            assert self.state()[0] == state[0]
            assert len(small.contents(self.index)) == len(self.files)
            return state
        if state == self.new and self.command not in ("force", "upgrade", "concepts"):
            with pytest.raises(nwdindex.NwdIndexError, match=r"already|no document has"):
                self.run()
        else:
            self.run()
        assert small.contents(self.index) == self.files
        return state


@pytest.fixture(params=["build", "force", "add", "merge", "delete", "concepts"])
def scene(request, tmp_path, monkeypatch):
    small.shrink(monkeypatch, chunk=4096)
    return Scene(request.param, tmp_path)
