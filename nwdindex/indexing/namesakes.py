"""Tells a file's new version from another file of the same name, as far as that can be done.

An index holds no absolute path, so `2020/jan.txt` and `2021/jan.txt` may both be `jan.txt` to it.
A name is beyond doubt only where the user works: in the current folder, or one around the index.
"""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from nwdindex.corpus.containers.compression import plain_name
from nwdindex.corpus.model import Source
from nwdindex.corpus.sources import FileSource
from nwdindex.errors import InputError, option
from nwdindex.segment.keys import ARCHIVES, Key, holder_of
from nwdindex.store.manifest import SourceEntry
from nwdindex.store.steps import File, Step, files_in


def another_file(new: str, old: str, remedy: str) -> InputError:
    return InputError(
        f"{new} may be another file than {old}, which the index has. If it is, add without "
        f"{option('replace', True)}; if it is a new version, {remedy}"
    )


class Namesakes:
    def __init__(self, index: Path, steps: Sequence[Step], sources: Iterable[Source]) -> None:
        given = (file for one in sources if isinstance(one, FileSource) for file in one.files)
        self._homes = {Path.cwd().resolve(), *index.resolve().parents}
        self._read = {(f.folder, plain_name(f.name)): f for f in files_in(steps) if f.documents}
        self._given = {(f.folder, plain_name(f.name)): f.path for f in given}
        self._beside = cache(_folders_beside)

    def refuse(self, key: Key, new: SourceEntry, old: SourceEntry) -> None:
        """Stop if the file of `key` may not be the one of its path that the source `old` has."""
        name = plain_name(new["name"] if new["format"] in ARCHIVES else key.file.decode())
        if not (given := self._given.get((new.get("folder", ""), name))):
            return
        path = Path(given)
        if holder_of(old) and not holder_of(new):
            self._refuse_elsewhere(path.parent, path, f"{holder_of(old)}/{name}")
        elif read := self._read.get((old.get("folder", ""), name)):
            known = Path(read.folder, read.name)
            top = Path(*path.parts[: -len(known.parts)])
            for other in self._beside(top):
                if _is_unchanged(other / known, read):
                    self._refuse_elsewhere(top, path, (other.name / known).as_posix())

    def _refuse_elsewhere(self, top: Path, path: Path, old: str) -> None:
        if top not in self._homes:
            new = path.relative_to(top.parent).as_posix()
            raise another_file(new, old, f"run this from within the folder {top.name}")


def _folders_beside(folder: Path) -> list[Path]:
    with suppress(OSError):
        others = (other for other in sorted(folder.parent.iterdir()) if other.resolve() != folder)
        return [other for other in others if other.is_dir()]
    return []


def _is_unchanged(path: Path, read: File) -> bool:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size == read.bytes:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == read.sha256
    return False
