"""manifest.json: what an index consists of. Replacing it is the only commit.

Its first line holds the checksum of all the bytes after that line. That rule is the same in
every format version, so "damaged" and "too new" cannot be mistaken for each other.
"""

import json
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import xxhash

from nwdindex.errors import IndexTooNewError, StorageError
from nwdindex.store.paged import FORMAT_VERSION, damaged

MANIFEST = "manifest.json"
WORK_FOLDER = "unfinished"
LOCK = "nwdindex.lock"
SEGMENT_SUFFIX = ".segment"
PAGES_SUFFIX = ".pages"
LEXICON_SUFFIX = ".lexicon"
HITS_SUFFIX = ".hits"
STEPS_SUFFIX = ".steps"
IDS_SUFFIX = ".ids"
_SUFFIXES = (SEGMENT_SUFFIX, PAGES_SUFFIX, LEXICON_SUFFIX, HITS_SUFFIX, STEPS_SUFFIX, IDS_SUFFIX)

_FIRST_LINE = b'{"nwdindex_checksum": "%s",'


class Settings(TypedDict):
    """What affects counts, and so goes into the fingerprint."""

    unicode: str
    token_rules: int
    keep_case: bool
    fold_accents: bool
    stem: str | None
    stemmer: str | None


class SourceEntry(TypedDict):
    name: str
    format: str
    bytes: int
    sha256: str
    documents: int
    folder: NotRequired[str]
    """What its paths are below, unless it is a file that was named."""


class ConceptsEntry(TypedDict):
    digest: str
    members: int
    names: int
    ignore_case: bool
    lexicon: str
    hits: list[str]
    """A file for each segment."""


class Manifest(TypedDict):
    version: int
    fingerprint: str
    documents: int
    corpus_size: NotRequired[int]
    """Of postings: the `documents`, and those of the corpus that no posting names."""
    tokens: int
    terms: int
    settings: Settings
    text: bool
    title: NotRequired[bool]
    fields: list[str]
    tags: NotRequired[dict[str, str]]
    """For each set, whether its tags come from a "field", the "format" or "postings"."""
    concepts: NotRequired[dict[str, ConceptsEntry]]
    wikitext_policy: int | None
    page_text: NotRequired[list[str]]
    segments: list[str]
    pages: str | None
    steps: NotRequired[str]
    ids: NotRequired[str | None]
    """The file that says which ids are shown in a longer form. Before version 3 it is absent."""
    sources: list[SourceEntry]
    skipped: dict[str, int]
    skipped_files: list[dict[str, str]]
    bad_records: list[str]


def counts_titles(manifest: Manifest) -> bool:
    return manifest.get("title", True)


def files_of(manifest: Manifest) -> list[str]:
    single = filter(None, (manifest["pages"], manifest.get("steps"), manifest.get("ids")))
    entries = manifest.get("concepts", {}).values()
    concepts = [name for entry in entries for name in (entry["lexicon"], *entry["hits"])]
    return list(dict.fromkeys(manifest["segments"] + concepts + list(single)))


def still_there(folder: Path, manifest: Manifest) -> Manifest | None:
    """An earlier manifest, if all that it counts in is left. Any write replaces the other files."""
    gone = {name for name in files_of(manifest) if not (folder / name).exists()}
    left = manifest.copy()
    if manifest.get("steps") in gone:
        del left["steps"]
    if manifest.get("ids") in gone:
        del left["ids"]
    return None if gone.intersection(files_of(left)) - {manifest["pages"]} else left


def _first_line(rest: bytes) -> bytes:
    return _FIRST_LINE % xxhash.xxh3_128_hexdigest(rest).encode()


def encode(manifest: Manifest) -> bytes:
    rest = json.dumps(manifest, indent=1).removeprefix("{\n").encode() + b"\n"
    return _first_line(rest) + b"\n" + rest


def index_files(folder: Path) -> list[Path]:
    """The files in a folder that are named as a manifest's files are."""
    pattern = "[0-9a-f]" * 16
    return [p for suffix in _SUFFIXES for p in folder.glob(pattern + suffix)]


def is_index(folder: Path) -> bool:
    """Whether a folder holds a committed index, whole or damaged."""
    if not (folder / MANIFEST).is_file():
        return False
    with (folder / MANIFEST).open("rb") as file:
        ours = file.read(_FIRST_LINE.index(b":")) == _FIRST_LINE.partition(b":")[0]
    return ours or bool(index_files(folder))


def read(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        if not is_index(folder):
            raise _why_not_an_index(folder)
        first, _, rest = path.read_bytes().partition(b"\n")
    except OSError as error:
        raise StorageError(f"{path}: cannot read: {error.strerror}") from error
    if first != _first_line(rest):
        raise damaged(path, "it fails its checksum")
    content: Any = json.loads(b"{" + rest)
    if content["version"] > FORMAT_VERSION:
        raise IndexTooNewError(
            f"{path} has format version {content['version']}, which is newer than this release "
            f"of nwdindex reads ({FORMAT_VERSION}): upgrade nwdindex"
        )
    manifest: Manifest = content
    return manifest


def _why_not_an_index(folder: Path) -> StorageError:
    if not folder.exists():
        return StorageError(f"{folder}: no such index")
    if (folder / WORK_FOLDER / LOCK).exists():
        return StorageError(f"{folder} is unfinished: run the command that began it again")
    if index_files(folder):
        return damaged(folder / MANIFEST, "the file is missing")
    return StorageError(f"{folder} is not an index, which is a folder that `nwdindex build` wrote")
