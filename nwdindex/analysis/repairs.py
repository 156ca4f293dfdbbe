"""What a method did about distances that are not finite, and checks on its lists of terms."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nwdindex.errors import InputError
from nwdindex.kernels.arrays import Floats

_NAMED = 8


class NoEvidenceError(InputError):
    """The input is well formed, but too little of it occurs in the index."""


@dataclass(frozen=True)
class Repairs:
    """A method's rule for unknown terms and for pairs that never meet, and whom it touched."""

    rule: str
    unknown: list[str] = field(default_factory=list)
    never_together: list[tuple[str, str]] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "unknown": self.unknown,
            "never_together": [list(pair) for pair in self.never_together],
        }

    def lines(self) -> list[str]:
        """A summary for people. It is empty if the rule touched nothing."""
        touched = {
            "Unknown": self.unknown,
            "Never together": [f"{x} + {y}" for x, y in self.never_together],
        }
        lines = [f"{title}: {some_of(names)}" for title, names in touched.items() if names]
        return [*lines, self.rule] if lines else []


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more


def infinite_pairs(
    distances: Floats, rows: Sequence[str], columns: Sequence[str]
) -> list[tuple[str, str]]:
    return [(rows[x], columns[y]) for x, y in np.argwhere(np.isinf(distances))]


def require_distinct(terms: Sequence[str], keys: Sequence[Hashable]) -> None:
    """Refuse two terms with one key, which a result could not tell apart."""
    seen: dict[Hashable, str] = {}
    for term, key in zip(terms, keys, strict=True):
        if key in seen:
            alias = "" if seen[key] == term else f", once as {seen[key]!r}"
            raise InputError(f"{term!r} is listed twice{alias}")
        seen[key] = term
