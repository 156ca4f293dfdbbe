"""Fitted vectors, kept in the user's cache folder since fitting them takes many seconds."""

import hashlib
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from nwdindex.analysis.scope import Scope
from nwdindex.errors import StorageError
from nwdindex.output.files import replacing
from nwdindex.version import __version__

Arrays = dict[str, NDArray[Any]]

MOST_FILES = 12
SMALLEST_BYTES = 4 << 20
_RECIPES = ("vectors.py", "profiles.py")


def folder() -> Path:
    root = os.environ.get("NWDINDEX_CACHE") or platformdirs.user_cache_dir("nwdindex")
    return Path(root, "vectors")


def remembered(scope: Scope, purpose: str, compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` gives for these documents and this unit. A damaged file is made again."""
    path = folder() / f"{_key(scope, purpose)}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        return dict(stored)
    arrays = compute()
    if sum(array.nbytes for array in arrays.values()) >= SMALLEST_BYTES:
        with suppress(OSError, StorageError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path) as stream:
                np.savez(stream, **arrays)  # type: ignore[arg-type]
            for old in sorted(path.parent.glob("*.npz"), key=os.path.getmtime)[:-MOST_FILES]:
                old.unlink()
    return arrays


def _key(scope: Scope, purpose: str) -> str:
    index = scope.searcher
    digest = hashlib.sha256(f"{__version__} {index.fingerprint} {scope.unit} {purpose}".encode())
    digest.update(index.documents().serialize())  # a sub-corpus has its index's fingerprint
    for name in _RECIPES:
        digest.update(Path(__file__).with_name(name).read_bytes())
    return digest.hexdigest()[:32]
