"""Where the user's cache keeps what is derived from an index, and its removal."""

from contextlib import suppress
from pathlib import Path

from nwdindex.machine import cache_folder


def folder() -> Path:
    return cache_folder() / "vectors"


def path_of(fingerprint: str, key: str) -> Path:
    return folder() / f"{fingerprint}-{key}.arrays"


def forget(fingerprint: str) -> None:
    """Remove all that was derived from a corpus, and whatever does not say what it is from."""
    with suppress(OSError):
        for path in [*folder().glob("*.arrays"), *folder().glob("*.npz")]:
            if path.name.startswith(fingerprint) or "-" not in path.name:
                with suppress(OSError):
                    path.unlink()
