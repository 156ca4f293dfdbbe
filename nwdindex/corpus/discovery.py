"""From what the user named to sources, in a fixed order."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path

from nwdindex.corpus.checksums import promised_sums
from nwdindex.corpus.containers.archives import unicode_name
from nwdindex.corpus.containers.decoding import check_encoding
from nwdindex.corpus.formats import FORMATS
from nwdindex.corpus.model import SPLITS, Document, ReadOptions, Source
from nwdindex.corpus.recognition import (
    format_by_name,
    is_dump_metadata,
    is_unfinished_dump,
    reason_to_skip,
)
from nwdindex.corpus.sources import DocumentSource, FileSource, StoredFile
from nwdindex.errors import InputError, UsageError
from nwdindex.store.manifest import is_index

PathLike = str | os.PathLike[str]

_LARGE_BYTES = 4 << 20
_MOST_SMALL_SOURCES = 1000


class Plan:
    def __init__(self) -> None:
        self.sources: list[Source] = []
        self.total_bytes: int | None = 0
        """Stored bytes, unless a source's size is unknown."""
        self._skipped: list[tuple[str, str]] = []

    def skip(self, name: str, reason: str) -> None:
        self._skipped.append((name, reason))

    @property
    def skipped_files(self) -> list[tuple[str, str]]:
        """Names and reasons. More are known once the sources have been read."""
        return list(dict.fromkeys(chain(self._skipped, *(s.skipped for s in self.sources))))


def discover(
    sources: PathLike | Document | Iterable[PathLike] | Iterable[Document],
    options: ReadOptions,
    *,
    exclude: Sequence[Path] = (),
) -> Plan:
    """Find the files to read, without reading them. Folders are searched but for `exclude`."""
    _check(options)
    plan = Plan()
    items = iter([sources] if isinstance(sources, str | os.PathLike | Document) else sources)
    first = next(items, None)
    if first is None:
        return plan
    if isinstance(first, Document):
        plan.sources.append(DocumentSource(chain([first], items), options))
        plan.total_bytes = None
        return plan
    finder = _Finder(plan, options, exclude)
    for item in chain([first], items):
        if not isinstance(item, str | os.PathLike):
            raise UsageError(
                f"a source is a {type(item).__name__}: "
                "give either paths or nwdindex.Document objects"
            )
        try:
            finder.add(os.fspath(item))
        except (OSError, ValueError) as error:
            name = unicode_name(str(getattr(error, "filename", None) or item))[:300]
            raise InputError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from None
    return plan


def _check(options: ReadOptions) -> None:
    for option, value, choices in (
        ("format", options.format, FORMATS),
        ("split", options.split, SPLITS),
    ):
        if value is not None and value not in choices:
            raise UsageError(f"--{option} cannot be {value!r}: choose from {', '.join(choices)}")
    if options.encoding is not None:
        check_encoding(options.encoding)


class _Finder:
    def __init__(self, plan: Plan, options: ReadOptions, exclude: Sequence[Path]) -> None:
        self._plan = plan
        self._options = options
        self._excluded = {os.path.realpath(path) for path in exclude}
        self._seen: set[str] = set()

    def add(self, given: str) -> None:
        if given == "-":
            if self._is_new("-", "standard input"):
                self._add_source("standard input", [StoredFile("standard input", None, None)])
            return
        status = Path(given).stat() if given else Path("''").stat()
        real = os.path.realpath(given)
        name = unicode_name(Path(os.path.normpath(Path(given).absolute())).name)
        if stat.S_ISDIR(status.st_mode):
            if is_index(Path(real)):
                raise InputError(f"{name} is an index, not a corpus: merge joins indexes")
            self._add_folder(name, real)
        elif not stat.S_ISREG(status.st_mode):
            self._add_source(name, [StoredFile(name, str(Path(given).absolute()), None)])
        elif is_unfinished_dump(name):
            raise _unfinished(name)
        elif is_dump_metadata(name) and not self._options.format:
            # A shell pattern brings these along with the parts.
            if name == "SHA256SUMS":
                promised_sums(Path(given), name)
            self._plan.skip(name, reason_to_skip(name) or "")
        elif self._is_new(real, name):
            self._add_source(name, [StoredFile(name, real, status.st_size)])

    def _is_new(self, real: str, name: str) -> bool:
        if real in self._seen:
            self._plan.skip(name, "named or linked twice, and read once")
            return False
        self._seen.add(real)
        return True

    def _add_source(self, name: str, files: list[StoredFile]) -> None:
        plan = self._plan
        plan.sources.append(FileSource(name, files, self._options))
        if files[0].size is None:
            plan.total_bytes = None
        elif plan.total_bytes is not None:
            plan.total_bytes += sum(file.size or 0 for file in files)

    def _add_folder(self, name: str, real: str) -> None:
        """Files of many records are sources by themselves, unless they are small and many."""
        if not self._is_new(real, name):
            return
        files = sorted(self._walk(real, "", {}), key=lambda file: file.name)
        collections = {
            file.name
            for file in files
            if (format := format_by_name(file.name)) and not format.single
        }
        if len(collections) > _MOST_SMALL_SOURCES:
            collections.clear()
        for alone, run in groupby(
            files, lambda file: file.name in collections or (file.size or 0) >= _LARGE_BYTES
        ):
            for group in [[file] for file in run] if alone else [list(run)]:
                more = f" and {len(group) - 1:,} more" if len(group) > 1 else ""
                self._add_source(group[0].name + more, group)

    def _walk(self, folder: str, prefix: str, sums: dict[str, str]) -> Iterator[StoredFile]:
        with os.scandir(folder) as listing:
            # Links come last, so that a file is known by its own name.
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
        if any(entry.name == "SHA256SUMS" for entry in entries):
            promised = promised_sums(Path(folder, "SHA256SUMS"), f"{prefix}SHA256SUMS")
            sums = sums | {prefix + part: digest for part, digest in promised.items()}
        for entry in entries:
            name = prefix + unicode_name(entry.name)
            real = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
            if real in self._excluded:
                continue
            if is_unfinished_dump(entry.name):
                raise _unfinished(name)
            reason = reason_to_skip(entry.name)
            if entry.is_dir() and reason != "hidden":
                if entry.name.endswith(".nwd") or is_index(Path(real)):
                    self._plan.skip(name, "an index")
                elif self._is_new(real, name):
                    yield from self._walk(real, name + "/", sums)
            elif reason:
                self._plan.skip(name, reason)
            elif not stat.S_ISREG((status := entry.stat()).st_mode):
                self._plan.skip(name, "a special file")
            elif self._is_new(real, name):
                yield StoredFile(name, real, status.st_size, True, sums.get(name))


def _unfinished(name: str) -> InputError:
    return InputError(f"{name} is an unfinished part of a dump: fetch it again, or delete it")
