"""Finding the files of a recipe by their checksums, whatever they are called or packed in now."""

import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from nwdindex.corpus.containers.compression import compression_of, decompressed, plain_name
from nwdindex.corpus.containers.stream import ByteStream, blocks_of
from nwdindex.corpus.inputs import Input, Reading
from nwdindex.corpus.model import ReadOptions
from nwdindex.errors import InputError, NwdIndexError, option
from nwdindex.indexing.options import side_file
from nwdindex.store.manifest import is_index
from nwdindex.store.steps import PIPE, File

_MOST_NAMED = 20


class Found(NamedTuple):
    path: Path
    is_repacked: bool = False


def files_below(places: Iterable[Path]) -> Iterator[Path]:
    for place in places:
        if not place.exists():
            raise InputError(f"cannot read {place}: no such file or folder")
        if not place.is_dir():
            yield place
        seen = set()
        for folder, folders, names in os.walk(place, followlinks=True):
            real = os.path.realpath(folder)
            if real in seen or is_index(Path(folder)):
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))


def _base(name: str) -> str:
    return plain_name(name.rpartition("/")[2])


def find(wanted: Sequence[File], candidates: Sequence[Path]) -> dict[str, Found]:
    """By each file's `sha256`. Those that are not there are left out."""
    left = {file.sha256: file for file in wanted}
    names, sizes = {_base(file.name) for file in wanted}, {file.bytes for file in wanted}
    # Namesakes come first, so that little else has to be read.
    candidates = sorted(candidates, key=lambda path: _base(path.name) not in names)
    found: dict[str, Found] = {}
    for path in candidates:
        if left and path.stat().st_size in sizes:
            with suppress(InputError):
                if file := left.pop(side_file(path, "").sha256, None):
                    found[file.sha256] = Found(path)

    by_content = defaultdict(list)
    for file in left.values():
        by_content[file.unpacked or file.sha256].append(file.sha256)
    taken = {one.path for one in found.values()}
    others = [path for path in candidates if path not in taken]
    is_any_packed = any(file.unpacked for file in left.values())
    for path in others:
        for checksum in _unpacked_checksums(path, is_any_packed) if by_content else ():
            found |= dict.fromkeys(by_content.pop(checksum, ()), Found(path, is_repacked=True))

    # Of a file that was read in parts, only the fingerprint can tell whether this is a repacking.
    for file in left.values():
        name = file.name.rpartition("/")[2]
        if file.sha256 not in found and not file.unpacked and name != plain_name(name):
            for path in others:
                if path.name != name and _base(path.name) == _base(name):
                    found[file.sha256] = Found(path, is_repacked=True)
    return found


def _unpacked_checksums(path: Path, even_if_plain: bool) -> list[str]:
    digests = hashlib.sha256(), xxhash.xxh3_128()
    with suppress(OSError, NwdIndexError), path.open("rb") as handle:
        if even_if_plain or compression_of(handle.read(10)):
            for block in unpacked(path):
                for digest in digests:
                    digest.update(block)
            return [digest.hexdigest() for digest in digests]
    return []


def unpacked(path: Path) -> Iterator[bytes]:
    with path.open("rb") as handle:
        reading = Reading(ReadOptions(), 1, sys.maxsize)
        file = Input(path.name, path.name, ByteStream(blocks_of(handle)), reading)
        while inner := decompressed(file):
            file = inner
        yield from file.stream.blocks()


def refuse_missing(missing: Sequence[File], candidates: Sequence[Path]) -> None:
    if not missing:
        return
    there = {_base(path.name) for path in candidates}
    lines = [f"{len(missing):,} of the recipe's files cannot be found, so nothing is built:"]
    for file in missing[:_MOST_NAMED]:
        state = "has changed" if _base(file.name) in there else "is missing"
        name = f"{file.folder}/{file.name}".strip("/") or "a dump whose redirects were used"
        facts = f"{file.bytes:,} bytes, SHA-256 {file.sha256}"
        lines.append(f"  {name} {state} (it had {facts}){_advice(file)}")
    if len(missing) > _MOST_NAMED:
        lines.append(f"  and {len(missing) - _MOST_NAMED:,} more")
    raise InputError("\n".join(lines))


def _advice(file: File) -> str:
    if file.given_by == PIPE:
        return ". It came through a pipe: save that as a file in the folder"
    if not file.wiki or file.format != "mediawiki":
        return ""
    if file.date:
        return f". `nwdindex fetch {file.wiki} --date {file.date}` gets it while a mirror has it"
    return (
        f". It is the dump of {file.wiki} whose newest revision is of {file.newest_revision}: "
        f"`nwdindex fetch {file.wiki}` takes the dump's day as {option('date')}"
    )
