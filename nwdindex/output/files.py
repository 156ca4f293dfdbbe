"""Output files that appear whole or not at all."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nwdindex.errors import LimitError, StorageError, UsageError
from nwdindex.machine import format_size
from nwdindex.store import disk


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` if the block ends without an error."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A pipe or a device must be written through; a folder is refused by `open`.
            with Path(path).open("wb") as stream:
                yield stream
        else:
            with disk.replacing(Path(os.path.realpath(path))) as stream:
                yield stream
    except (OSError, disk.WriteError) as error:
        raise StorageError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error


def require_room(path: str | os.PathLike[str], size: int) -> None:
    """Refuse at once a file that its disk cannot hold."""
    from shutil import disk_usage

    folder = Path(path).resolve().parent
    if folder.is_dir() and not Path(path).is_fifo() and size > (free := disk_usage(folder).free):
        raise LimitError(
            f"{os.fspath(path)} would take {format_size(size)} or more, "
            f"and its disk has {format_size(free)} free"
        )


def format_of(path: str | os.PathLike[str], endings: Collection[str], kind: str) -> str:
    """Which of `endings` the name of a file to be written has. `kind` is such as "a picture"."""
    ending = Path(path).suffix.lower().lstrip(".")
    if ending not in endings:
        listed = ", ".join(f".{name}" for name in endings)
        raise UsageError(f"{os.fspath(path)}: the name of {kind} ends in one of {listed}")
    return ending
