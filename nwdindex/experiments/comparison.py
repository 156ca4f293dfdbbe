"""What differs between stored results and a rerun: counts exactly, other numbers within limits."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from nwdindex.output.text import shorten
from nwdindex.version import __version__

RELATIVE = 1e-5
"""The last digits of a logarithm or a matrix product differ from one processor to another."""
FITTED = 1e-4
"""A solver stops near its answer, so the values of a method may also be this far apart."""

_ABSENT = object()
_DECIMAL = re.compile(r"(-?\d+\.\d+(?:e[-+]\d+)?)")


@dataclass(frozen=True)
class Comparison:
    is_older: bool = False
    """Whether an older release wrote what is stored, which may then lack keys."""
    absolute: float = 0.0

    def differences(self, stored: Any, fresh: Any, place: str = "") -> Iterator[str]:
        """A line for each value that differs, which names it by its keys and positions."""
        if stored == fresh:
            return
        if isinstance(stored, dict) and isinstance(fresh, dict):
            yield from self._by_key(stored, fresh, place)
        elif isinstance(stored, list) and isinstance(fresh, list):
            if len(stored) != len(fresh):
                yield f"{place}: had {len(stored):,} items, now has {len(fresh):,}"
            for number, (old, new) in enumerate(zip(stored, fresh, strict=False)):
                yield from self.differences(old, new, f"{place}[{number}]")
        elif not self._is_near(stored, fresh, place):
            yield f"{place}: was {_brief(stored)}, is now {_brief(fresh)}"

    def _by_key(self, stored: dict[str, Any], fresh: dict[str, Any], place: str) -> Iterator[str]:
        within = replace(self, absolute=FITTED) if {"counts", "result"} <= fresh.keys() else self
        for key in stored | fresh:
            old, new = stored.get(key, _ABSENT), fresh.get(key, _ABSENT)
            if not _is_version(key, old, new) and not (self.is_older and key not in stored):
                yield from within.differences(old, new, f"{place}.{key}" if place else key)

    def _is_near(self, stored: object, fresh: object, place: str) -> bool:
        if isinstance(stored, str) and isinstance(fresh, str):
            return place.endswith(".summary") and reads_alike(stored, fresh)
        if isinstance(stored, float) and isinstance(fresh, float):
            are_counts = stored.is_integer() and fresh.is_integer()
            return not are_counts and math.isclose(
                stored, fresh, rel_tol=RELATIVE, abs_tol=self.absolute
            )
        return False


def _is_version(key: str, stored: object, fresh: object) -> bool:
    """Whether a result's key only repeats what `versions` says."""
    if key == "lemmatizer" and isinstance(stored, str) and isinstance(fresh, str):
        return stored.partition(" ")[0] == fresh.partition(" ")[0]
    return (key, fresh) == ("version", __version__)


def reads_alike(stored: str, fresh: str) -> bool:
    """Whether two texts are the same, but for decimals that rounding has put one digit apart."""
    old, new = _DECIMAL.split(stored), _DECIMAL.split(fresh)
    return old[::2] == new[::2] and all(map(_are_neighbours, old[1::2], new[1::2]))


def _are_neighbours(stored: str, fresh: str) -> bool:
    digits, _, exponent = fresh.partition("e")
    last_place = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    near = max(1.5 * last_place, 0 if exponent else FITTED)
    return math.isclose(float(stored), float(fresh), rel_tol=RELATIVE, abs_tol=near)


def differing_lines(stored: str, fresh: str, name: str) -> Iterator[str]:
    lines = zip_longest(stored.splitlines(), fresh.splitlines(), fillvalue="")
    for number, (old, new) in enumerate(lines, 1):
        if old != new and not reads_alike(old, new):
            yield f"{name}, line {number}: it does not say what the rerun found"


def _brief(value: Any) -> str:
    return "absent" if value is _ABSENT else shorten(repr(value), 90)
