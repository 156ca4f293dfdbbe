"""Every operation by which an index changes on disk, so that tests can fail each in turn."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from nwdindex.errors import StorageError

PARTIAL = ".partial"


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a failure of the file system as the user's kind of error."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"{path}: cannot write: {error.strerror or error}") from error


def write(file: IO[bytes], data: Any) -> None:
    with writing(Path(file.name)):
        file.write(data)


def sync(file: IO[bytes]) -> None:
    with writing(Path(file.name)):
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    if os.name == "nt":
        return  # Windows cannot open a folder
    with writing(folder):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(exist_ok=True)


def rename(source: Path, target: Path) -> None:
    with writing(target):
        source.replace(target)


@contextlib.contextmanager
def scratch_file(folder: Path) -> Iterator[IO[bytes]]:
    """A new file, which is removed unless the block renames it."""
    path = folder / (os.urandom(8).hex() + PARTIAL)
    with writing(path):
        file = path.open("xb")
    try:
        yield file
    finally:
        with contextlib.suppress(OSError):
            file.close()
        with contextlib.suppress(OSError):
            path.unlink()


def replace_file(target: Path, data: bytes, scratch: Path) -> None:
    """Put `data` at `target` in one step, by way of a file in the folder `scratch`."""
    with scratch_file(scratch) as file:
        write(file, data)
        sync(file)
        file.close()
        rename(Path(file.name), target)
