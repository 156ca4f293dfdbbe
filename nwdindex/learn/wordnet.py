"""Reading WordNet's database files, as wndb(5) describes them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from nwdindex.errors import InputError, option

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
_HYPONYM_POINTERS = ("~", "~i")
_ADJECTIVE_MARKER = re.compile(r"\((?:a|p|ip)\)$")


@dataclass(frozen=True)
class Synset:
    words: tuple[str, ...]
    hyponyms: tuple[str, ...]
    """The keys of its kinds and instances."""


def data_files(folder: str | os.PathLike[str]) -> dict[str, Path]:
    """The file of each part of speech, in `folder` or in its `dict`."""
    home = Path(folder, "dict") if Path(folder, "dict").is_dir() else Path(folder)
    paths = {part: home / f"data.{part}" for part in PARTS_OF_SPEECH}
    for path in paths.values():
        if not path.is_file():
            raise InputError(
                f"{path} is missing: name the folder of WordNet's data files "
                f"with {option('wordnet')} "
                "(Debian's package is wordnet-base)"
            )
    return paths


def read_wordnet(folder: str | os.PathLike[str]) -> dict[str, Synset]:
    """Every synset, by a key such as `noun.02084071`."""
    parts = (_read_part(path, part) for part, path in data_files(folder).items())
    return {key: synset for synsets in parts for key, synset in synsets.items()}


def _read_part(path: Path, part: str) -> dict[str, Synset]:
    synsets = {}
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if line.startswith(b"  ") or not line.strip():  # the licence is indented
            continue
        try:
            fields = line[: line.index(b"|")].decode("utf-8-sig").split()
            synsets[f"{part}.{fields[0]}"] = _synset(fields, part)
        except (ValueError, IndexError):
            raise InputError(f"{path}, line {number}: this is not a WordNet synset") from None
    for synset in synsets.values():
        for key in synset.hyponyms:
            if key not in synsets:
                raise InputError(f"{path}: synset {key} is missing, so the file may be cut short")
    return synsets


def _synset(fields: list[str], part: str) -> Synset:
    end = 4 + 2 * int(fields[3], 16)
    words = (_ADJECTIVE_MARKER.sub("", word).replace("_", " ") for word in fields[4:end:2])
    pointers = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    hyponyms = (f"{part}.{fields[at + 1]}" for at in pointers if fields[at] in _HYPONYM_POINTERS)
    return Synset(tuple(words), tuple(hyponyms))


def category(synsets: dict[str, Synset], key: str) -> set[str]:
    """The words of a synset and of everything below it."""
    seen, pending = {key}, [key]
    while pending:
        fresh = set(synsets[pending.pop()].hyponyms) - seen
        seen |= fresh
        pending += fresh
    return {word for member in seen for word in synsets[member].words}
