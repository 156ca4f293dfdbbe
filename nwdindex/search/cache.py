"""Arrays that take seconds to derive from an index, kept in the user's cache folder."""

import hashlib
import io
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import xxhash
from numpy.typing import NDArray

from nwdindex.errors import StorageError
from nwdindex.progress import to_the_end
from nwdindex.search.view import View
from nwdindex.store import derived, disk
from nwdindex.version import __version__

Arrays = dict[str, NDArray[Any]]

MOST_BYTES = 2 << 30
SMALLEST_BYTES = 4 << 20

# The latest arrays of each purpose, for as long as their index is open.
_in_memory: WeakKeyDictionary[object, dict[str, tuple[str, Arrays]]] = WeakKeyDictionary()
_turns: "WeakKeyDictionary[object, dict[str, threading.RLock]]" = WeakKeyDictionary()


def remembered(
    view: View, purpose: str, settings: Sequence[object], compute: Callable[[], Arrays]
) -> Arrays:
    """What `compute` gives for this index. A damaged file is made again.

    `settings` has all else that `compute` depends on: plain values, arrays, and the paths of its
    source files.
    """
    vocabulary = view.vocabulary
    digest = hashlib.sha256(
        f"{__version__} {view.fingerprint} {view.layer} {len(vocabulary)} {purpose}".encode()
    )
    for setting in settings:
        digest.update(hashlib.sha256(_as_bytes(setting)).digest())
    key, held = digest.hexdigest()[:32], _in_memory.setdefault(vocabulary, {})
    latest = held.get(purpose)
    if latest is None or latest[0] != key:
        with _turns.setdefault(vocabulary, {}).setdefault(purpose, threading.RLock()):
            latest = held.get(purpose)  # which the thread before may have made
            if latest is None or latest[0] != key:
                path = derived.path_of(view.fingerprint, key)
                latest = held[purpose] = key, _from_disk(path, compute)
    return latest[1]


def _as_bytes(setting: object) -> bytes:
    if isinstance(setting, Path):
        return setting.read_bytes()
    return setting.tobytes() if isinstance(setting, np.ndarray) else repr(setting).encode()


def _from_disk(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    with suppress(OSError, ValueError):
        _check(np.memmap(path, mode="r"))
        with path.open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
        with suppress(OSError):
            path.touch()  # the least recently used go first
        return arrays
    with to_the_end():
        arrays = compute()
    if sum(array.nbytes for array in arrays.values()) >= SMALLEST_BYTES:
        with suppress(OSError, StorageError):
            _save(path, arrays)
    return arrays


def _check(whole: NDArray[np.uint8]) -> None:
    """The zip's own checksums miss a damaged header that makes an array shorter."""
    if xxhash.xxh3_64_digest(whole[:-8].data) != whole[-8:].tobytes():
        raise ValueError("the file is damaged")


def _save(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    np.savez(packed := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    with disk.replacing(path) as file:
        file.writelines([packed.getbuffer(), xxhash.xxh3_64_digest(packed.getbuffer())])
    total = 0
    for kept in sorted(path.parent.iterdir(), key=os.path.getmtime, reverse=True):
        total += kept.stat().st_size
        if total > MOST_BYTES and kept != path:
            kept.unlink()
