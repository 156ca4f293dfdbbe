"""The one writer of an index: its lock, its folder of unfinished work, and its commit."""

import contextlib
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from nwdindex.errors import IndexLockedError, InputError, StorageError
from nwdindex.indexing.task import RECEIPT_SUFFIX
from nwdindex.store import disk
from nwdindex.store import manifest as manifests
from nwdindex.store.manifest import MANIFEST, PAGES_SUFFIX, SEGMENT_SUFFIX, WORK_FOLDER, Manifest

_LOCK = "nwdindex.lock"


def check_replaceable(index: Path, force: bool) -> None:
    """Refuse to write where something would be lost."""
    with disk.writing(index):
        if manifests.is_index(index):
            if not force:
                raise StorageError(f"{index} is already an index: --force replaces it")
        elif index.exists() and not (index.is_dir() and all(map(_is_leftover, index.iterdir()))):
            raise StorageError(f"{index} exists and is not an index, so it is left alone")


def _is_leftover(path: Path) -> bool:
    if path.name == WORK_FOLDER and path.is_dir():
        return (path / _LOCK).exists() or not any(path.iterdir())
    return _is_index_file(path)


def _is_index_file(path: Path) -> bool:
    return path.suffix in (SEGMENT_SUFFIX, PAGES_SUFFIX) and path.match("[0-9a-f]" * 16 + ".*")


class Workspace:
    def __init__(self, index: Path) -> None:
        self.index = index
        self.folder = index / WORK_FOLDER
        self.worth_resuming = True

    @contextlib.contextmanager
    def final_refusals(self) -> Iterator[None]:
        """Input that this block refuses would be refused again, so its runs are not kept."""
        try:
            yield
        except InputError:
            self.worth_resuming = False
            raise

    def commit(self, manifest: Manifest, new_files: Iterable[Path]) -> None:
        """Move synced files into the index, and make the manifest name them."""
        for path in dict.fromkeys(new_files):
            disk.rename(path, self.index / path.name)
        disk.sync_folder(self.index)
        disk.replace_file(self.index / MANIFEST, manifests.encode(manifest), self.folder)
        disk.sync_folder(self.index)
        disk.sync_folder(self.index.resolve().parent)
        self.worth_resuming = False
        _remove_all_but(self.index, manifests.files_of(manifest))


def _remove_all_but(index: Path, names: list[str]) -> None:
    for path in index.iterdir():
        if _is_index_file(path) and path.name not in names:
            with contextlib.suppress(OSError):  # Windows keeps a file that a reader has mapped
                path.unlink()


def _lock(work: Workspace) -> filelock.BaseFileLock:
    if work.folder.exists() and not _is_leftover(work.folder):
        raise StorageError(f"{work.folder} is in the way, and nwdindex did not make it")
    lock = filelock.FileLock(work.folder / _LOCK, blocking=False)
    with disk.writing(work.index), contextlib.suppress(filelock.Timeout):
        work.folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    # A writer that was just leaving may have taken the file away under the lock.
    if not (lock.is_locked and (work.folder / _LOCK).exists()):
        lock.release()
        raise IndexLockedError(f"{work.index} is being written by another process")
    return lock


def _sweep(folder: Path, everything: bool) -> None:
    for path in list(folder.iterdir() if everything else folder.rglob("*" + disk.PARTIAL)):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif path.name != _LOCK:
            path.unlink(missing_ok=True)


@contextlib.contextmanager
def workspace(index: Path) -> Iterator[Workspace]:
    """Hold the index for writing. After a failure, only what saves work next time stays."""
    work = Workspace(index)
    existed = index.exists()
    lock = _lock(work)
    try:
        with disk.writing(index):
            _sweep(work.folder, everything=False)
        yield work
    finally:
        keep = work.worth_resuming and any(work.folder.glob("*/*" + RECEIPT_SUFFIX))
        with contextlib.suppress(OSError):
            _sweep(work.folder, everything=not keep)
            if not keep:
                (work.folder / _LOCK).unlink()
        lock.release()
        with contextlib.suppress(OSError):  # neither goes unless it is empty
            work.folder.rmdir()
            if not existed:
                index.rmdir()
