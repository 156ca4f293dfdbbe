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
from nwdindex.corpus.field_tables import describes_others
from nwdindex.corpus.formats import Format
from nwdindex.corpus.inputs import Input, Reading
from nwdindex.corpus.metadata import Metadata
from nwdindex.corpus.model import Chunk, Progress, ReadOptions, SourceRecord, Split
from nwdindex.corpus.unpacking import contents, unpack
from nwdindex.errors import InputError
from nwdindex.store.steps import PIPE, RUN, File


class StoredFile(NamedTuple):
    name: str
    path: str | None
    """Absolute, or None for standard input."""
    size: int | None
    """None for a pipe."""
    listed: bool = False
    sha256: str | None = None
    """What a `SHA256SUMS` beside it promises."""
    folder: str = ""
    """What the index calls the folder that `name` is a path in."""
    label: str | None = None
    """What its documents are called after, if that is not `name`."""


def run_name(names: Sequence[str]) -> str:
    return names[0] + (f" and {len(names) - 1:,} more" if names[1:] else "")


def run_record(files: Sequence[File]) -> SourceRecord:
    """The record of one file, or of a run of them."""
    if len(files) == 1:
        return SourceRecord(files[0].name, files[0].format, files[0].bytes, files[0].sha256, files)
    digest = hashlib.sha256()
    for file in files:
        digest.update(f"{file.sha256}  {file.name}\n".encode())
    name, size = run_name([file.name for file in files]), sum(file.bytes for file in files)
    return SourceRecord(name, RUN, size, digest.hexdigest(), files)


@contextmanager
def _opened(
    file: StoredFile, reading: Reading, progress: Progress
) -> Iterator[tuple[Input, StoredBytes]]:
    try:
        path = Path(file.path) if file.path and file.size is not None else None
        with (
            open(file.path, "rb", 0 if path else -1)  # noqa: PTH123
            if file.path
            else nullcontext(sys.stdin.buffer)
        ) as handle:
            stored = StoredBytes(handle, file.size or 0, progress)
            label = file.label or ("stdin" if file.size is None else file.name)
            stream = ByteStream(stored.blocks())
            yield (
                Input(file.name, label, stream, reading, file.listed, path, stored.advance),
                stored,
            )
    except OSError as error:
        raise InputError(f"cannot read {file.name}: {error.strerror or error}") from None


def _ignore(*_: object) -> None:
    pass


def opened_in(
    file: StoredFile, options: ReadOptions
) -> Generator[tuple[Format, Input], None, None]:
    """The file, or each that it holds, for a look before the reading."""
    with (
        _opened(file, Reading(options, 1, sys.maxsize, _ignore, _ignore), _ignore) as (opened, _),
        closing(contents(opened, to_the_end=False)) as found,
    ):
        yield from (content for content in found if isinstance(content, tuple))


class FileSource:
    """One file, or a run of a folder's small files, which share chunks and one record."""

    def __init__(
        self, name: str, files: Sequence[StoredFile], options: ReadOptions, metadata: Metadata
    ) -> None:
        self.name = name
        self.files = files
        self._options, self._metadata = options, metadata
        self.skipped: list[tuple[str, str]] = []
        self.formats: list[str] = []
        self._record: SourceRecord | None = None

    def survey(self) -> Generator[Format, None, None]:
        """The format of each file, from its first bytes."""
        for file in self.files:
            with closing(opened_in(file, self._options)) as found:
                yield from (format for format, one in found if not describes_others(format, one))

    def chunks(self, jobs: int, progress: Progress, memory: int) -> Iterator[Chunk]:
        reading = Reading(self._metadata.for_readers(self._options), jobs, memory, self._skip)
        chunks = bundled(self._read_all(reading, progress, parse=True))
        return self._metadata.joined(hyphens.as_asked(chunks, self._options), self._options)

    def _skip(self, name: str, reason: str) -> None:
        self.skipped.append((name, reason))

    def _meet(self, format: Format) -> None:
        if format.name not in self.formats:
            self.formats.append(format.name)

    def _read(
        self, file: StoredFile, reading: Reading, progress: Progress, parse: bool
    ) -> Generator[Chunk, None, File]:
        with _opened(file, reading, progress) as (opened, stored):
            yield from unpack(opened, self._meet, parse)
            stored.finish()
        digest = stored.sha256.hexdigest()
        if file.sha256 and file.sha256 != digest:
            raise InputError(f"{file.name} does not have the checksum that SHA256SUMS gives for it")
        return File(
            *(file.name, opened.format, stored.consumed, digest),
            unpacked=opened.unpacked,
            folder=file.folder,
            listed=file.listed,
            given_by=PIPE if file.size is None else "",
        )

    def _read_all(self, reading: Reading, progress: Progress, parse: bool) -> Iterator[Chunk]:
        files = []
        for file in self.files:
            files.append((yield from self._read(file, reading, progress, parse)))
        self._record = run_record(files)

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
        if len(self.files) == 1 and first.size > target_bytes and self._metadata.is_empty:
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
        return [WholeFiles(tuple(run), self._options, self._metadata) for run in runs]


@dataclass(frozen=True)
class WholeFiles:
    files: tuple[StoredFile, ...]
    options: ReadOptions
    metadata: Metadata

    def chunks(self, jobs: int, progress: Progress, memory: int) -> Iterator[Chunk]:
        # The client learns of skipped files from `Source.digest`.
        source = FileSource("", self.files, self.options, self.metadata)
        return source.chunks(jobs, progress, memory)
