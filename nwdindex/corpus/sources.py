"""The kinds of source: one file, a run of small files, and documents made in Python."""

import hashlib
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nwdindex.corpus.batches import BadRecordError, BatchBuilder, bundled
from nwdindex.corpus.containers.stream import ByteStream, StoredBytes
from nwdindex.corpus.inputs import Input, Reading
from nwdindex.corpus.model import Chunk, Document, Progress, ReadOptions, SourceRecord, Split
from nwdindex.corpus.unpacking import unpack
from nwdindex.errors import InputError, UsageError


class StoredFile(NamedTuple):
    name: str
    path: str | None
    """Absolute, or None for standard input."""
    size: int | None
    """None for a pipe."""
    listed: bool = False
    sha256: str | None = None
    """What a `SHA256SUMS` beside it promises."""


def _read(
    file: StoredFile, reading: Reading, progress: Progress, parse: bool = True
) -> Generator[Chunk, None, SourceRecord]:
    try:
        with Path(file.path).open("rb") if file.path else nullcontext(sys.stdin.buffer) as handle:
            stored = StoredBytes(handle, file.size or 0, progress)
            path = Path(file.path) if file.path and file.size is not None else None
            label = "stdin" if file.size is None else file.name
            stream = ByteStream(stored.blocks())
            opened = Input(file.name, label, stream, reading, file.listed, path, stored.advance)
            yield from unpack(opened, parse)
            stored.finish()
    except OSError as error:
        raise InputError(f"cannot read {file.name}: {error.strerror or error}") from None
    digest = stored.sha256.hexdigest()
    if file.sha256 and file.sha256 != digest:
        raise InputError(f"{file.name} does not have the checksum that SHA256SUMS gives for it")
    return SourceRecord(file.name, opened.format, stored.consumed, digest)


def _ignore(*_: object) -> None:
    pass


class FileSource:
    """One file, or a run of a folder's small files, which share chunks and one record."""

    def __init__(self, name: str, files: Sequence[StoredFile], options: ReadOptions) -> None:
        self.name = name
        self.files = files
        self._options = options
        self.skipped: list[tuple[str, str]] = []
        self._record: SourceRecord | None = None

    def chunks(self, jobs: int, progress: Progress, memory: int) -> Iterator[Chunk]:
        reading = Reading(self._options, jobs, memory, self._skip)
        return bundled(self._read_all(reading, progress, parse=True))

    def _skip(self, name: str, reason: str) -> None:
        self.skipped.append((name, reason))

    def _read_all(self, reading: Reading, progress: Progress, parse: bool) -> Iterator[Chunk]:
        if len(self.files) == 1:
            self._record = yield from _read(self.files[0], reading, progress, parse)
            return
        digest, size = hashlib.sha256(), 0
        for file in self.files:
            record = yield from _read(file, reading, progress, parse)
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


class DocumentSource:
    """An iterable of `Document`, consumed once."""

    name = "documents"

    def __init__(self, documents: Iterable[object], options: ReadOptions) -> None:
        self._documents = documents
        self.skipped: list[tuple[str, str]] = []
        self._options = options
        self._digest = hashlib.sha256()
        self._size = 0

    def chunks(self, jobs: int, progress: Progress, memory: int) -> Iterator[Chunk]:
        reading = Reading(self._options, jobs, memory, _ignore)
        builder = BatchBuilder(self.name, self._options)
        for number, document in enumerate(self._documents, 1):
            if not isinstance(document, Document):
                raise UsageError(
                    f"item {number} of the sources is a {type(document).__name__}: "
                    "give either paths or nwdindex.Document objects"
                )
            try:
                if not isinstance(document.text, str):
                    raise BadRecordError(f"its text is a {type(document.text).__name__}, not a str")
                if len(document.text) > reading.largest_record:
                    reading.check_size(len(document.text), f"{self.name}, item {number}")
                builder.add(document.id, document.title, document.text, document.fields)
            except BadRecordError as error:
                builder.reject(f"item {number}", error)
            if builder.full:
                yield self._take(builder, progress)
        if builder.size:
            yield self._take(builder, progress)

    def _take(self, builder: BatchBuilder, progress: Progress) -> Chunk:
        batch, size = builder.batch, 0
        for column in (batch.ids, batch.titles, batch.texts, *batch.fields.values()):
            lengths = list(map(len, column))
            self._digest.update(repr(lengths).encode() + b"".join(column))
            size += sum(lengths)
        self._size += size
        progress(size)
        return builder.take()

    def record(self) -> SourceRecord:
        return SourceRecord(self.name, "documents", self._size, self._digest.hexdigest())

    def digest(self) -> SourceRecord:
        for _ in self.chunks(1, _ignore, sys.maxsize):
            pass
        return self.record()

    def splits(self, target_bytes: int) -> list[Split]:
        return []
