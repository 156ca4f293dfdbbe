"""A step for each command that asks a question, with its rows and its picture in the report."""

from functools import partial
from itertools import islice
from typing import Any

from nwdindex.analysis.breakdown import Breakdown
from nwdindex.analysis.distances import Distance
from nwdindex.analysis.grouped import Grouped
from nwdindex.analysis.methods.base import Learned
from nwdindex.analysis.network import Network, Networks
from nwdindex.analysis.result import Table
from nwdindex.analysis.study.concordance import Concordance
from nwdindex.analysis.study.frequency import Frequency
from nwdindex.commands.catalogue import COMMANDS
from nwdindex.experiments.findings import (
    Exhibit,
    Finding,
    Picture,
    StepKind,
    Tabulation,
    Task,
    finding_of,
)
from nwdindex.output.formats import for_people, rows_of

_MOST_NAMED = 5
_MOST_EDGES = 500


def _ask(task: Task) -> Finding:
    result = task.call.run()
    if isinstance(result, Learned):
        return finding_of(result, "Scores")
    header, rows = result.header(), result.rows()
    if isinstance(result, Table):
        columns = result.shown_columns()
        header, rows = list(columns), rows_of(columns)
    most = _MOST_EDGES if isinstance(result, Network | Networks) else None
    title = f"The first {most:,} edges" if most and len(result) > most else "Counts"
    exhibits: list[Exhibit] = [Tabulation(title, header, islice(rows, most))]
    if hasattr(result, "plot"):
        exhibits.append(Picture(task.title, partial(result.picture, "svg")))
    notes = [*result.notes, *task.call.unknown_notes(result)]
    return Finding(_summary(result), result.to_dict(), notes, exhibits)


def _summary(result: Any) -> str:
    if isinstance(result, Frequency):
        totals = zip(result.terms, result.occurrences.sum(axis=1).tolist(), strict=True)
        return "occurrences: " + ", ".join(f"{term} {total:,}" for term, total in totals)
    if isinstance(result, Network):
        return result.summary
    if isinstance(result, Networks):
        sizes = zip(result.titles, result.results, strict=True)
        return _first_few([f"{title}: {own.summary}" for title, own in sizes], "; ")
    if isinstance(result, Grouped) and all(hasattr(own, "terms") for own in result.results):
        firsts = [
            f"{' '.join(key) or '(none)'}: {result.labelled(own.terms[0])}"
            for key, own in zip(result.grouping.keys, result.results, strict=True)
            if own.terms
        ]
        return _first_few(firsts, "; ")
    if isinstance(result, Breakdown):
        return f"overall {_summary(result.overall)}"
    if isinstance(result, Distance):
        return f"{result.measure} {for_people(result.value)}"
    if (
        isinstance(result, Table)
        and hasattr(result, "terms")
        and not isinstance(result, Concordance)
    ):
        return _first_few(list(map(result.labelled, result.terms)), ", ")
    return "; ".join(result.footer()) or f"rows: {len(result):,}"


def _first_few(names: list[str], separator: str) -> str:
    return separator.join(names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED)) or "nothing"


KINDS = {
    name: StepKind(command, _ask, by_unit="score" in command.slots)
    for name, command in COMMANDS.items()
    if command.reach != "shell"
}
