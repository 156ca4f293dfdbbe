"""Exact co-occurrence counts and the Normalized Web Distance from a local corpus."""

import re
from importlib import import_module
from pathlib import Path

# Each name is imported on first use, so that a one-off count never pays for numba.
_STUB = Path(__file__).with_suffix(".pyi").read_text("utf-8")
_HOMES = {name: module for module, name in re.findall(r"(?m)^from (\S+) import (\w+) as", _STUB)}

__all__ = sorted(_HOMES.keys() - {"open", "__version__"})  # `import *` must not shadow `open`.


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'nwdindex' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
