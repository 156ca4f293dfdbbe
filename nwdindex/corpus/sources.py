"""Sources on disk: one file, or a run of small files."""

import hashlib
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nwdindex.corpus import hyphens
from nwdindex.corpus.batches import bundled
from nwdindex.corpus.containers.stream import ByteStream, StoredBytes
from nwdindex.corpus.formats import Format
from nwdindex.corpus.inputs import Input, Reading
from nwdindex.corpus.model import Chunk, Progress, ReadOptions, SourceRecord, Split
from nwdindex.corpus.unpacking import contents, unpack
from nwdindex.errors import InputError


class StoredFile(NamedTuple):
    name: str
    path: str | None
    """Absolute, or None for standard input."""
    size: int | None
    """None for a pipe."""
    listed: bool = False
    sha256: str | None = None
    """What a `SHA256SUMS` beside it promises."""


@contextmanager
def _opened(
    file: StoredFile, reading: Reading, progress: Progress
) -> Iterator[tuple[Input, StoredBytes]]:
    try:
        with Path(file.path).open("rb") if file.path else nullcontext(sys.stdin.buffer) as handle:
            stored = StoredBytes(handle, file.size or 0, progress)
            path = Path(file.path) if file.path and file.size is not None else None
            label = "stdin" if file.size is None else file.name
            stream = ByteStream(stored.blocks())
            yield (
                Input(file.name, label, stream, reading, file.listed, path, stored.advance),
                stored,
            )
    except OSError as error:
        raise InputError(f"cannot read {file.name}: {error.strerror or error}") from None


def _ignore(*_: object) -> None:
    pass


class FileSource:
    """One file, or a run of a folder's small files, which share chunks and one record."""

    def __init__(self, name: str, files: Sequence[StoredFile], options: ReadOptions) -> None:
        self.name = name
        self.files = files
        self._options = options
        self.skipped: list[tuple[str, str]] = []
        self.formats: list[str] = []
        self._record: SourceRecord | None = None

    def survey(self) -> Generator[Format, None, None]:
        """The format of each file, from its first bytes."""
        reading = Reading(self._options, 1, sys.maxsize, note=_ignore)
        for file in self.files:
            with (
                _opened(file, reading, _ignore) as (opened, _),
                closing(contents(opened, to_the_end=False)) as found,
            ):
                yield from (content[0] for content in found if isinstance(content, tuple))

    def chunks(self, jobs: int, progress: Progress, memory: int) -> Iterator[Chunk]:
        reading = Reading(self._options, jobs, memory, self._skip)
        chunks = bundled(self._read_all(reading, progress, parse=True))
        return hyphens.as_asked(chunks, self._options)

    def _skip(self, name: str, reason: str) -> None:
        self.skipped.append((name, reason))

    def _meet(self, format: Format) -> None:
        if format.name not in self.formats:
            self.formats.append(format.name)

    def _read(
        self, file: StoredFile, reading: Reading, progress: Progress, parse: bool
    ) -> Generator[Chunk, None, SourceRecord]:
        with _opened(file, reading, progress) as (opened, stored):
            yield from unpack(opened, self._meet, parse)
            stored.finish()
        digest = stored.sha256.hexdigest()
        if file.sha256 and file.sha256 != digest:
            raise InputError(f"{file.name} does not have the checksum that SHA256SUMS gives for it")
        return SourceRecord(file.name, opened.format, stored.consumed, digest)

    def _read_all(self, reading: Reading, progress: Progress, parse: bool) -> Iterator[Chunk]:
        if len(self.files) == 1:
            self._record = yield from self._read(self.files[0], reading, progress, parse)
            return
        digest, size = hashlib.sha256(), 0
        for file in self.files:
            record = yield from self._read(file, reading, progress, parse)
            digest.update(f"{record.sha256}  {record.name}\n".encode())
            size += record.bytes
        self._record = SourceRecord(self.name, "files", size, digest.hexdigest())

    def record(self) -> SourceRecord:
        assert self._record, "the source has not been read to its end"
        return self._record

    def digest(self) -> SourceRecord:
        reading = Reading(self._options, 1, sys.maxsize, self._skip)
        for _ in self._read_all(reading, _ignore, parse=False):
            pass
        return self.record()

    def splits(self, target_bytes: int) -> list[Split]:
        first = self.files[0]
        if first.path is None or first.size is None:
            return []
        if len(self.files) == 1 and first.size > target_bytes:
            from nwdindex.corpus.splits import parts_of

            if parts := parts_of(Path(first.path), first.name, self._options, target_bytes):
                return parts
        runs: list[list[StoredFile]] = []
        size = 0
        for file in self.files:
            if not runs or size >= target_bytes:
                runs.append([])
                size = 0
            runs[-1].append(file)
            size += file.size or 0
        return [WholeFiles(tuple(run), self._options) for run in runs]


@dataclass(frozen=True)
class WholeFiles:
    files: tuple[StoredFile, ...]
    options: ReadOptions

    def chunks(self, jobs: int, progress: Progress, memory: int) -> Iterator[Chunk]:
        # The client learns of skipped files from `Source.digest`.
        return FileSource("", self.files, self.options).chunks(jobs, progress, memory)
