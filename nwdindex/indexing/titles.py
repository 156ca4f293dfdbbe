"""The titles and redirects of a wiki's pages, as an index keeps them.

They are zstd frames of JSON Lines. A table has the least and the greatest title of each frame, so
once they are sorted, a few titles can be found among millions. A file without it is read whole.
"""

import bisect
import io
import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
import zstandard

from nwdindex.corpus.model import Naming
from nwdindex.store.paged import PagedFile, PagedWriter

NAMINGS = "<titles>"
_FRAMES = NAMINGS + "frames"
_AT_ONCE = 1 << 11

_Frame = tuple[int, int, str, str]
"""Its offset in the section, its size, and its least and greatest title."""
_decode = msgspec.json.Decoder(Naming).decode


def packed(namings: list[Naming]) -> bytes:
    return zstandard.compress(msgspec.json.Encoder().encode_lines(namings), 1) if namings else b""


def unpacked(frames: bytes | memoryview) -> io.BufferedReader:
    return io.BufferedReader(
        zstandard.ZstdDecompressor().stream_reader(frames, read_across_frames=True)
    )


def having_namings(files: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(path for path in files if NAMINGS in PagedFile(path).sections)


def can_be_searched(files: Iterable[Path]) -> bool:
    return all(_FRAMES in PagedFile(path).sections for path in files)


def _frames(file: PagedFile) -> list[_Frame]:
    return msgspec.json.decode(file.section(_FRAMES), type=list[_Frame])


def write_namings(out: PagedWriter, namings: Iterator[Naming]) -> None:
    frames: list[_Frame] = []
    with out.section(NAMINGS):
        start = out.size
        while some := list(itertools.islice(namings, _AT_ONCE)):
            frame, titles = packed(some), [naming[0] for naming in some]
            frames.append((out.append(frame) - start, len(frame), min(titles), max(titles)))
    out.add(_FRAMES, msgspec.json.encode(frames))


def copy_namings(out: PagedWriter, files: Sequence[Path]) -> None:
    frames: list[_Frame] = []
    searchable = can_be_searched(files)
    with out.section(NAMINGS):
        start = out.size
        for file in map(PagedFile, files):
            shift = out.append(file.section(NAMINGS)) - start
            frames += [(f[0] + shift, *f[1:]) for f in _frames(file)] if searchable else []
    if searchable:
        out.add(_FRAMES, msgspec.json.encode(frames))


def namings_in(files: Iterable[Path]) -> Iterator[Naming]:
    for path in files:
        yield from map(_decode, unpacked(PagedFile(path).section(NAMINGS)))


def namings_of(files: Iterable[Path], titles: Collection[str]) -> Iterator[Naming]:
    """Those of some titles, from files that `can_be_searched`."""
    wanted = sorted(titles)
    for file in map(PagedFile, files) if wanted else ():
        for offset, size, least, greatest in _frames(file):
            own = wanted[bisect.bisect_left(wanted, least) : bisect.bisect(wanted, greatest)]
            if not own:
                continue
            lines = b"\n" + zstandard.decompress(
                file.read(file.sections[NAMINGS][0] + offset, size)
            )
            for title in own:
                key, at = b"\n[%b," % msgspec.json.encode(title), -1
                while (at := lines.find(key, at + 1)) >= 0:
                    yield _decode(lines[at + 1 : lines.index(b"\n", at + 1)])
