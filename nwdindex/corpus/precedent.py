"""What the earlier steps of an index mean for the sources of the next one."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from nwdindex.corpus.containers.archives import unicode_name
from nwdindex.corpus.containers.compression import plain_name
from nwdindex.corpus.formats import PARTICULAR_OPTIONS, Format
from nwdindex.corpus.model import ReadOptions
from nwdindex.corpus.recognition import format_by_name


class Place(NamedTuple):
    folder: str
    """What the index calls the folder that paths start in. It is never an absolute path."""
    path: str
    """Of the file or folder that was given, below that one."""
    listed: bool = False


@dataclass(frozen=True)
class Precedent:
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those that the build read with."""
    suffixes: Collection[str] = ()
    """Those of the files that it read."""
    folders: Collection[str] = ()
    paths: Callable[[], Container[str]] = tuple
    """The files that are known without their folder, as in format versions 1 and 2."""
    tables: Collection[Place] = ()
    """The files in its folders that hold fields of the others."""

    def reading(self, told: ReadOptions) -> ReadOptions:
        return replace(told, **self.options)

    def without(self, names: Collection[str]) -> "Precedent":
        return replace(self, options={n: v for n, v in self.options.items() if n not in names})

    def for_objects(self, format: Format) -> "Precedent":
        """Strings and `Document`s have no fields to choose from."""
        return self.without({*PARTICULAR_OPTIONS, "format"} - set(format.options.split()))

    def is_other_format(self, name: str) -> bool:
        """Whether a file's name says that the build's `format` was not meant for it."""
        if "format" not in self.options or suffix_of(name) in (*self.suffixes, ".txt"):
            return False
        named = format_by_name(name)
        return named is not None and named.name != self.options["format"]

    def placed(self, given: Sequence[str]) -> list[tuple[str, Place]]:
        """Each path with its place. A part of a known folder brings that folder's tables along."""
        placed = list(zip(given, self._places(given), strict=True))
        for table in self.tables:
            own = [(path, at.path) for path, at in placed if at.folder == table.folder]
            is_given = any(f"{table.path}/".startswith(f"{below}/".lstrip("/")) for _, below in own)
            if own and not is_given:
                path, below = own[0]
                top = Path(os.path.abspath(path)).parents[below.count("/")]  # noqa: PTH100
                placed += [(str(top / table.path), table)] * (top / table.path).is_file()
        return placed

    def _places(self, given: Sequence[str]) -> list[Place]:
        """Something inside a folder that was given before has its path in that folder.

        Anything else goes by its name, with as many of the folders above as tell namesakes apart.
        """
        paths = [Path(unicode_name(os.path.abspath(path))) for path in given]  # noqa: PTH100
        are_folders = [Path(path).is_dir() for path in given]
        namesakes = defaultdict(set)
        for path, is_folder in zip(paths, are_folders, strict=True):
            namesakes[path.name].add(path if is_folder else path.parent)
        names = {name: _distinct_tails(folders) for name, folders in namesakes.items()}
        places = []
        for path, is_folder in zip(paths, are_folders, strict=True):
            if known := self._known(path, is_folder):
                places.append(known)
            elif is_folder:
                places.append(Place(names[path.name][path], ""))
            else:
                is_alone = len(names[path.name]) == 1
                places.append(Place("" if is_alone else names[path.name][path.parent], path.name))
        return places

    def _known(self, path: Path, is_folder: bool) -> Place | None:
        for above in [path] * is_folder + list(path.parents) if self.folders else ():
            posix = above.as_posix()
            if folders := [name for name in self.folders if posix.endswith(f"/{name}")]:
                below = "/".join(path.relative_to(above).parts)
                return Place(max(folders, key=len), below, listed=True)
        if not is_folder and (known := self.paths()):
            for depth in range(len(path.parts) - 1, 1, -1):
                if plain_name(_tail(path, depth)) in known:
                    return Place("", _tail(path, depth), listed=True)
        return None


def suffix_of(name: str) -> str:
    return PurePath(plain_name(name)).suffix.lower()


def _tail(path: Path, depth: int) -> str:
    return "/".join(path.parts[1:][-depth:])


def _distinct_tails(folders: Collection[Path]) -> dict[Path, str]:
    for depth in range(1, 1 + max(len(folder.parts) for folder in folders)):
        tails = {folder: _tail(folder, depth) for folder in folders}
        if len(set(tails.values())) == len(folders):
            break
    return tails
