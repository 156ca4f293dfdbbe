"""What a step is given, and what it hands to results.json and to the report."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Learned


@dataclass(frozen=True)
class Inputs:
    indexes: Sequence[Index]
    data: Path
    wordnet: Path | None
    seed: int

    @property
    def index(self) -> Index:
        return self.indexes[0]


@dataclass(frozen=True)
class Tabulation:
    caption: str
    header: Sequence[Any]
    rows: Iterable[Sequence[Any]]


@dataclass(frozen=True)
class Picture:
    """Drawn as SVG only if a report is written."""

    caption: str
    draw: Callable[[], bytes]


@dataclass(frozen=True)
class Listing:
    caption: str
    text: str


Exhibit = Tabulation | Picture | Listing


@dataclass(frozen=True)
class Finding:
    summary: str
    result: dict[str, Any] | None
    """None if too few of the terms occur for there to be one."""
    notes: list[str] = field(default_factory=list)
    exhibits: list[Exhibit] = field(default_factory=list)


def finding_of(result: Learned, caption: str, *exhibits: Exhibit) -> Finding:
    rows = Tabulation(caption, result.header(), result.rows())
    return Finding(result.summary(), result.to_dict(), result.repairs.lines(), [*exhibits, rows])
