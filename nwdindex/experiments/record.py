"""results.json: the same bytes for the same inputs."""

import math
import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

from nwdindex.analysis.index import Index
from nwdindex.errors import InputError
from nwdindex.version import __version__

# The last digits of a logarithm or a matrix product differ from one processor to another.
DIGITS = 7
_LIBRARIES = ("numpy", "numba", "scipy", "scikit-learn", "matplotlib", "simplemma", "PyStemmer")


def versions() -> dict[str, str]:
    found = {"nwdindex": __version__, "python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def describe(index: Index) -> dict[str, Any]:
    """Only what the fingerprint fixes, so that it does not matter where or how it was built."""
    info = index.info()
    whole = {key: info[key] for key in ("fingerprint", "documents", "tokens")}
    return {**whole, "selection": index.selection}


def plain(value: Any) -> Any:
    """`value` as JSON will give it back, with `None` for what is not finite."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return float(value) if value.is_integer() else float(f"{value:.{DIGITS}g}")
    return value


def encode(results: dict[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(results), indent=2) + b"\n"


def read(path: Path) -> dict[str, Any]:
    try:
        stored = msgspec.json.decode(path.read_bytes())
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}; run the experiment before checking it"
        ) from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(stored, dict):
        raise InputError(f"{path} does not hold the results of an experiment")
    return stored
