"""The steps that work on counts directly. Their results list every count that they use."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Pair
from nwdindex.analysis.pairs import Pairs
from nwdindex.commands.command import Command
from nwdindex.experiments.findings import Finding, Picture, StepKind, Tabulation
from nwdindex.learn.evaluation import spearman
from nwdindex.parameters import P
from nwdindex.plot.canvas import canvas, label, render


def _growth(
    index: Index, pairs: list[Pair], shares: list[float], unit: str = "document", seed: int = 0
) -> Finding:
    """Each share is a random sample of the documents that holds the smaller ones."""
    documents = list(index.documents())
    Random(seed).shuffle(documents)
    shares = sorted(set(shares))
    samples = (documents[: max(1, round(share * len(documents)))] for share in shares)
    found = [index.select(documents=sample).pairs(pairs, unit=unit) for sample in samples]
    names = [f"{share * 100:g}%" for share in shares]
    return _series("share", names, found, _course(found, names))


def _sensitivity(
    index: Index, pairs: list[Pair], factors: list[float], unit: str = "document"
) -> Finding:
    units = index.total(unit=unit)
    totals = {f"units × {factor:,.12g}": units * factor for factor in factors}
    totals["postings"] = index.postings(unit=unit)
    names = sorted(totals, key=totals.__getitem__)
    found = [index.pairs(pairs, unit=unit, n=totals[name]) for name in names]
    summary = _course(found, names)
    if len(pairs) > 2:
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


def _kind(function: Any, key: str, bounds: Meta) -> StepKind:
    rows = {"pairs": P("pairs", "", "the pairs"), key: P("python", "", "the numbers to try")}
    some = Meta(min_length=1)
    keys = {
        "pairs": Annotated[list[tuple[str, str]], some],
        key: Annotated[list[Annotated[float, bounds]], some],
    }
    command = Command(function.__name__.lstrip("_"), function, rows=rows)
    return StepKind(command, lambda task: task.call.run(), keys=keys, by_unit=True)


KINDS = {
    "growth": _kind(_growth, "shares", Meta(gt=0, le=1)),
    "sensitivity": _kind(_sensitivity, "factors", Meta(ge=1, le=1e30)),
}
