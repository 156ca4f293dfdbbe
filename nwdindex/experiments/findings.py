"""What a step is given, and what it hands to results.json and to the report."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nwdindex.analysis.methods.base import Learned, Method
from nwdindex.analysis.methods.registry import Job
from nwdindex.commands.command import Arguments, Command
from nwdindex.commands.reading import Call


@dataclass(frozen=True)
class Task:
    title: str
    call: Call
    given: Arguments
    """The step's keys as the file has them."""
    methods: Sequence[Method]
    """One for each index, if the kind of step has a job."""


@dataclass(frozen=True)
class StepKind:
    command: Command
    find: Callable[[Task], "Finding"]
    job: Job | None = None
    """A step with a job is done once by each of its `methods`, and its counts are recorded."""
    keys: Mapping[str, Any] = field(default_factory=dict)
    """The shapes of the keys that it has beyond its command's parameters."""
    translate: Callable[[Arguments], Arguments] = lambda given: {}
    """The parameters that those keys stand for."""
    by_unit: bool = False
    """Whether its finding is labelled with the unit."""

    def arguments(self, given: Arguments) -> Arguments:
        return {n: v for n, v in given.items() if n in self.command.slots} | self.translate(given)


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
