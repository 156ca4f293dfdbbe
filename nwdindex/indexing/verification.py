"""Checks every byte of an index."""

from pathlib import Path
from typing import Any

from nwdindex.indexing.progress import progress_bar
from nwdindex.machine import cores, stream_on_threads
from nwdindex.store import manifest as manifests
from nwdindex.store.paged import PAGE_SIZE, PagedFile

_STEP = 1024 * PAGE_SIZE


def verify(index: Path, progress: bool) -> dict[str, Any]:
    manifest = manifests.read(index)
    files = [PagedFile(index / name) for name in manifests.files_of(manifest)]

    def check(step: tuple[PagedFile, int]) -> int:
        file, start = step
        return len(file.read(start, min(_STEP, file.data_size - start)))

    steps = [(file, start) for file in files for start in range(0, file.data_size, _STEP)]
    with progress_bar(progress, "Checking", sum(file.data_size for file in files)) as advance:
        for size in stream_on_threads(check, steps, cores()):
            advance(size)
    return {
        "files": len(files) + 1,
        "bytes": sum(file.size for file in files) + (index / manifests.MANIFEST).stat().st_size,
        "fingerprint": manifest["fingerprint"],
    }
