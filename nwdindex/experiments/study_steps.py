"""The steps of a corpus study. Each is a method of `Index`, whose keywords are the step's keys."""

from functools import partial
from itertools import islice
from typing import Any

import msgspec

from nwdindex.analysis.breakdown import Breakdown
from nwdindex.analysis.grouped import Grouped
from nwdindex.analysis.network import Network, Networks
from nwdindex.analysis.result import LABEL_COLUMNS, Result
from nwdindex.analysis.saving import picture
from nwdindex.analysis.study.collocates import Collocates, position_names
from nwdindex.analysis.study.concordance import Concordance
from nwdindex.analysis.study.frequency import Frequency
from nwdindex.errors import InputError, UsageError
from nwdindex.experiments import schema
from nwdindex.experiments.findings import Exhibit, Finding, Inputs, Picture, Tabulation
from nwdindex.output.formats import for_people
from nwdindex.query.parser import parse_query
from nwdindex.search.fields import parse_where

_MOST_NAMED = 5
_MOST_EDGES = 500


def run(step: schema.StudyStep, inputs: Inputs) -> Finding:
    try:
        result = _ask(step, inputs)
    except UsageError as error:  # the file is at fault, and not the command line
        raise InputError(str(error)) from error
    first = result.results[0] if isinstance(result, Grouped) and result.results else result
    hidden = position_names(*first.span) if isinstance(first, Collocates) else []
    hidden += LABEL_COLUMNS if result.member_labels else ()
    shown = [at for at, name in enumerate(result.header()) if name not in hidden]
    most = _MOST_EDGES if isinstance(first, Network) else None
    listed = result.header(), *islice(result.rows(), most)
    header, *rows = ([result.labelled(row[at]) for at in shown] for row in listed)
    title = f"The first {most:,} edges" if len(rows) == most else "Counts"
    exhibits: list[Exhibit] = [Tabulation(title, header, rows)]
    if hasattr(result, "plot"):
        exhibits.append(Picture(step.title, partial(picture, result, "svg")))
    return Finding(_summary(result), result.to_dict(), result.notes, exhibits)


def _ask(step: schema.StudyStep, inputs: Inputs) -> Result:
    asked = msgspec.structs.asdict(step)
    for name in (*schema.Step.__struct_fields__, "two_indexes"):
        asked.pop(name, None)
    terms = [asked.pop("term")] if "term" in asked else asked.pop("terms", None) or []
    if not isinstance(step, schema.Phrases) and asked.pop("query"):
        terms = list(map(parse_query, terms))
        if isinstance(asked.get("among"), list):
            asked["among"] = list(map(parse_query, asked["among"]))
    if isinstance(step, schema.Concordance | schema.Distance):
        asked["seed"] = inputs.seed
    if isinstance(step, schema.Network) and terms:
        terms = [terms]
    if isinstance(step, schema.Keywords):
        _choose_sides(step, inputs, asked)
    method = getattr(inputs.index, str(step.__struct_config__.tag))
    result: Result = method(*terms, **{k: v for k, v in asked.items() if v is not None})
    return result


def _choose_sides(step: schema.Keywords, inputs: Inputs, asked: dict[str, Any]) -> None:
    def where(conditions: str | list[str] | None) -> dict[str, Any]:
        return parse_where([conditions] if isinstance(conditions, str) else conditions or [])

    if (within := asked.pop("target_within")) is not None:
        asked["target"] = inputs.index.select(parse_query(within), where(step.target))
    if step.two_indexes:
        asked["reference"] = inputs.indexes[1].select(where=where(step.reference))


def _summary(result: Any) -> str:
    if isinstance(result, Frequency):
        totals = zip(result.terms, result.occurrences.sum(axis=1).tolist(), strict=True)
        return "occurrences: " + ", ".join(f"{term} {total:,}" for term, total in totals)
    if isinstance(result, Concordance):
        return f"{result.counted}: {result.total:,}"
    if isinstance(result, Network):
        return result.summary
    if isinstance(result, Networks):
        sizes = zip(result.titles, result.results, strict=True)
        return _first_few([f"{title}: {own.summary}" for title, own in sizes], "; ")
    if isinstance(result, Grouped):
        firsts = [
            f"{' '.join(key) or '(none)'}: {result.labelled(own.terms[0])}"
            for key, own in zip(result.grouping.keys, result.results, strict=True)
            if own.terms
        ]
        return _first_few(firsts, "; ")
    if isinstance(result, Breakdown):
        return f"overall {_summary(result.overall)}"
    if hasattr(result, "value"):
        return f"{result.measure} {for_people(result.value)}"
    return _first_few(list(map(result.labelled, result.terms)), ", ")


def _first_few(names: list[str], separator: str) -> str:
    return separator.join(names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED)) or "nothing"
