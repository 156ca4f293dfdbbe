"""The steps that work on counts directly. Their results list every count that they use."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any

import numpy as np

from nwdindex.analysis.pairs import Pairs
from nwdindex.experiments import schema
from nwdindex.experiments.findings import Finding, Inputs, Picture, Tabulation, finding_of
from nwdindex.learn.evaluation import spearman
from nwdindex.learn.pmi_ir import Question, choose, orientation
from nwdindex.plot.canvas import canvas, label, render


def _growth(step: schema.Growth, inputs: Inputs) -> Finding:
    """Each share is a random sample of the documents that holds the smaller ones."""
    documents = list(inputs.index.documents())
    Random(inputs.seed).shuffle(documents)
    shares = sorted(set(step.shares))
    samples = (documents[: max(1, round(share * len(documents)))] for share in shares)
    found = [inputs.index.select(documents=s).pairs(step.pairs, unit=step.unit) for s in samples]
    names = [f"{share * 100:g}%" for share in shares]
    summary = _course(found, names)
    return _series("share", names, found, summary)


def _sensitivity(step: schema.Sensitivity, inputs: Inputs) -> Finding:
    units = inputs.index.total(unit=step.unit)
    totals = {f"units × {factor:,.12g}": units * factor for factor in step.factors}
    totals["postings"] = inputs.index.postings(unit=step.unit)
    names = sorted(totals, key=totals.__getitem__)
    found = [inputs.index.pairs(step.pairs, unit=step.unit, n=totals[name]) for name in names]
    summary = _course(found, names)
    if len(step.pairs) > 2:
        agreement = min(spearman(found[0].nwd, other.nwd) for other in found)
        summary += f"; the pairs' order agrees at Spearman {agreement:.2f} or more"
    return _series("total", names, found, summary)


def _course(found: Sequence[Pairs], names: Sequence[str]) -> str:
    """How the first pair's distance goes."""
    ends = [f"{found[at].nwd[0]:.3f} at {names[at]}" for at in (0, -1)]
    return f"{found[0].x[0]} – {found[0].y[0]} from {ends[0]} to {ends[1]}"


def _series(key: str, names: list[str], found: list[Pairs], summary: str) -> Finding:
    points = list(zip(names, found, strict=True))
    rows = [[name, round(pairs.n), *row] for name, pairs in points for row in pairs.rows()]
    return Finding(
        summary,
        {"series": [{key: name, **pairs.to_dict()} for name, pairs in points]},
        exhibits=[
            Picture("NWD against N", partial(_chart, found)),
            Tabulation("Counts", [key, "N", *found[0].header()], rows),
        ],
    )


def _chart(found: list[Pairs]) -> bytes:
    names = [label(f"{x} – {y}") for x, y in zip(found[0].x, found[0].y, strict=True)]
    distances = np.ma.masked_invalid([pairs.nwd for pairs in found])
    with canvas((6.0, 3.4), names) as figure:
        axes = figure.add_subplot(xlabel=f"N, by {found[0].unit}", ylabel="NWD", xscale="log")
        lines = axes.plot([float(pairs.n) for pairs in found], distances, "o-", markersize=4)
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_formatter("{x:.0e}")
        axes.xaxis.set_minor_formatter("")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(lines, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        return render(figure, "svg")


def _choose(step: schema.Choose, inputs: Inputs) -> Finding:
    questions = [Question(q.problem, q.choices, q.answer) for q in step.questions]
    result = choose(inputs.index, questions, score=step.score, reach=step.reach, unit=step.unit)
    return finding_of(result, "Scores")


def _orientation(step: schema.Orientation, inputs: Inputs) -> Finding:
    lists = step.terms, step.positive, step.negative
    result = orientation(inputs.index, *lists, score=step.score, reach=step.reach, unit=step.unit)
    return finding_of(result, "Orientations")


RUNNERS: dict[type[Any], Callable[..., Finding]] = {
    schema.Growth: _growth,
    schema.Sensitivity: _sensitivity,
    schema.Choose: _choose,
    schema.Orientation: _orientation,
}
