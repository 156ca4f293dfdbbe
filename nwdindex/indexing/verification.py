"""Checks every byte of an index."""

from pathlib import Path
from typing import Any

from nwdindex.errors import DamagedIndexError
from nwdindex.machine import cores, stream_on_threads
from nwdindex.progress import Advance, progress_bar
from nwdindex.store import manifest as manifests
from nwdindex.store.paged import PAGE_SIZE, PagedFile

_STEP = 1024 * PAGE_SIZE


def verify(index: Path, progress: bool) -> dict[str, Any]:
    """Names every damaged file, not just the first."""
    manifest = manifests.read(index)
    files, problems = [], []
    for name in manifests.files_of(manifest):
        try:
            files.append(PagedFile(index / name))
        except DamagedIndexError as error:
            problems.append(str(error))
    if problems and manifests.read(index) != manifest:
        return verify(index, progress)  # a writer has just replaced the files
    with progress_bar(progress, "Checking", sum(file.data_size for file in files)) as advance:
        for file in files:
            try:
                _check(file, advance)
            except DamagedIndexError as error:
                problems.append(str(error))
    if problems:
        raise DamagedIndexError("\n".join(problems))
    return {
        "files": len(files) + 1,
        "bytes": sum(file.size for file in files) + len(manifests.encode(manifest)),
        "fingerprint": manifest["fingerprint"],
    }


def _check(file: PagedFile, advance: Advance) -> None:
    def step(start: int) -> int:
        return len(file.read(start, min(_STEP, file.data_size - start)))

    starts = range(0, file.data_size, _STEP)
    for size in stream_on_threads(step, starts, min(cores(), len(starts))):
        advance(size)
