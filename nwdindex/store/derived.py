"""Where the user's cache keeps what is derived from an index, and its removal."""

from contextlib import suppress
from pathlib import Path

from nwdindex.machine import cache_folder
from nwdindex.store.manifest import Manifest


def folder() -> Path:
    return cache_folder() / "vectors"


def path_of(fingerprint: str, key: str) -> Path:
    return folder() / f"{fingerprint}-{key}.arrays"


def lineage(manifest: Manifest) -> str:
    """Takes the fingerprint's place for what stays true while segments are only added."""
    return Path(manifest["segments"][0]).stem


def forget_before(old: Manifest, new: Manifest) -> None:
    """Remove what a write outdates, and whatever may hold words that it deletes."""
    # Even after an `add`, since a later deletion would no longer know the fingerprint.
    if old["fingerprint"] != new["fingerprint"]:
        forget(old["fingerprint"])
    if new["segments"][: len(old["segments"])] != old["segments"]:
        forget(lineage(old))


def forget(fingerprint: str) -> None:
    """Remove all that was derived from a corpus, and whatever does not say what it is from."""
    with suppress(OSError):
        for path in [*folder().glob("*.arrays"), *folder().glob("*.npz")]:
            if path.name.startswith(fingerprint) or "-" not in path.name:
                with suppress(OSError):
                    path.unlink()
