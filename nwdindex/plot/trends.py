"""Scores across the values of a field: lines over time, or else points side by side."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.plot.canvas import axes_or_new, label, text_style
from nwdindex.plot.charts import finished

MOST_LINES = 20
MOST_CATEGORIES = 60
_MOST_MARKED = 60
_COLOURS = 10


class Line(NamedTuple):
    name: str
    at: I64s
    """The place of each value along the axis, ascending."""
    values: Floats
    """One that is not finite leaves a gap."""
    bounds: Floats | None = None
    """A row of lows and a row of highs."""
    unsmoothed: Floats | None = None
    doubtful: Floats | None = None
    """The scores of very small groups, which have no say in the scale."""
    chance: Floats | None = None


def over_time(
    axes: Any,
    places: Sequence[float | date],
    steps: I64s,
    lines: Sequence[Line],
    titles: tuple[str, str],
    caption: str,
) -> Any:
    """A line breaks wherever it skips one of the `steps`, which number the `places`."""
    from matplotlib import dates, ticker

    axes = axes_or_new(axes, (8, 4))
    is_dated = isinstance(places[0], date)
    across = np.array(places, "datetime64[D]" if is_dated else np.float64)
    axes.xaxis.update_units(across)
    axes.update_datalim([(x, 0) for x in axes.convert_xunits(across[[0, -1]])], updatey=False)
    handles, bands = [], []
    for number, line in enumerate(lines[:MOST_LINES]):
        colour, breaks = f"C{number % _COLOURS}", np.flatnonzero(np.diff(steps[line.at]) > 1) + 1
        x = np.insert(across[line.at], breaks, across[line.at][breaks])
        y = np.insert(_finite(line.values), breaks, np.nan)
        known = np.pad(np.isfinite(y), 1)
        alone = known[1:-1] & ~known[:-2] & ~known[2:]
        marked = known[1:-1] if len(x) <= _MOST_MARKED and line.unsmoothed is None else alone
        style = "-" if number < _COLOURS else "--"
        handles += axes.plot(x, y, style + "o", color=colour, markersize=3, markevery=marked)
        if line.unsmoothed is not None:
            dots = across[line.at], _finite(line.unsmoothed)
            axes.scatter(*dots, s=7, color=colour, alpha=0.3, linewidths=0)
        if line.bounds is not None:
            bounds = np.where(known[1:-1], np.insert(line.bounds, breaks, np.nan, axis=1), np.nan)
            bands.append((x, bounds, alone, colour))
    limits = _fixed(axes, 1, lines[:MOST_LINES])
    for number, line in enumerate(lines[:MOST_LINES]):
        _mark_the_rest(axes, across[line.at], line, limits, f"C{number % _COLOURS}", "_^v")
    for x, bounds, alone, colour in bands:
        low, high = np.clip(bounds, *limits)
        axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.vlines(x[alone], low[alone], high[alone], color=colour, alpha=0.35)
    if is_dated:
        concise: Any = dates.ConciseDateFormatter
        axes.xaxis.set_major_formatter(concise(axes.xaxis.get_major_locator()))
    else:
        whole = bool((across == np.round(across)).all())
        axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5], integer=whole))
        axes.ticklabel_format(axis="x", useOffset=False)
    return _labelled(axes, handles, lines, titles, caption)


def side_by_side(
    axes: Any, names: Sequence[str], lines: Sequence[Line], titles: tuple[str, str], caption: str
) -> Any:
    """A row for each of the first names, with a point for each line."""
    shown, drawn = [label(name) or "(none)" for name in names[:MOST_CATEGORIES]], lines[:MOST_LINES]
    axes = axes_or_new(axes, (6.5, 1.5 + len(shown) * (0.17 + 0.04 * len(drawn))))
    limits, handles = _fixed(axes, 0, drawn), []
    for number, line in enumerate(drawn):
        kept = (line.at < len(shown)) & np.isfinite(line.values)
        rows = line.at + 0.6 * ((number + 0.5) / len(drawn) - 0.5)
        y, colour = rows[kept], f"C{number % _COLOURS}"
        _mark_the_rest(
            axes, np.where(line.at < len(shown), rows, np.nan), line, limits, colour, "|><"
        )
        marker = "o" if number < _COLOURS else "s"
        handles += axes.plot(
            line.values[kept], y, marker, color=colour, markersize=4, clip_on=False
        )
        if line.bounds is not None:
            axes.hlines(y, *np.clip(line.bounds[:, kept], *limits), color=colour, alpha=0.45)
    axes.set_yticks(range(len(shown)), shown, **text_style(shown))
    axes.set_ylim(max(1, len(shown)) - 0.5, -0.5)
    axes.grid(axis="y", color="0.92")
    if len(names) > len(shown):
        caption = f"the first {len(shown)} of {len(names):,} groups; {caption}"
    return _labelled(axes, handles, lines, titles[::-1], caption)


def _mark_the_rest(
    axes: Any, places: Any, line: Line, limits: tuple[float, float], colour: str, marks: str
) -> None:
    """Chance and the doubtful scores. `marks` are for chance, and for past the top and bottom."""

    def mark(scores: Floats, kept: Any, marker: str, **style: Any) -> None:
        points = places[kept], scores[kept]
        if kept.any():
            axes.scatter(*points[:: 1 if marks[0] == "_" else -1], marker=marker, **style)

    if line.chance is not None:
        mark(line.chance, np.isfinite(line.values), marks[0], s=30, color=colour, linewidths=0.8)
    if line.doubtful is not None:
        scores, (low, high) = _finite(line.doubtful), limits
        sides = (low <= scores) & (scores <= high), scores > high, scores < low
        hollow = {"s": 14, "facecolors": "none", "edgecolors": colour, "linewidths": 0.7}
        for kept, marker in zip(sides, "o" + marks[1:], strict=True):
            mark(scores.clip(low, high), kept, marker, clip_on=False, **hollow)


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _known(parts: Iterable[Floats | None]) -> Floats:
    values: Floats = np.concatenate([[], *(part.ravel() for part in parts if part is not None)])
    return values[np.isfinite(values)]


def _fixed(axes: Any, axis: int, lines: Sequence[Line]) -> tuple[float, float]:
    """Set the scores' range, which takes in 0. A very wide interval runs off its edge."""
    scores = _known(part for line in lines for part in (line.values, line.unsmoothed))
    if not len(scores):
        scores = _known(line.doubtful for line in lines)
    levels = (line.chance[np.isfinite(line.values)] for line in lines if line.chance is not None)
    spanned = _known([scores, *levels])
    low, high = spanned.min(initial=0), spanned.max(initial=0)
    bounds, room = _known(line.bounds for line in lines), (high - low) / 2 or np.inf
    low, high = max(bounds.min(initial=low), low - room), min(bounds.max(initial=high), high + room)
    margin = 0.05 * (high - low) or 1
    limits = low - margin * (0.3 if low == 0 else 1), high + margin
    (axes.set_ylim if axis else axes.set_xlim)(limits)
    if not len(scores):
        axes.text(0.5, 0.5, "no evidence", color="grey", ha="center", transform=axes.transAxes)
    return limits


def _labelled(
    axes: Any, handles: list[Any], lines: Sequence[Line], titles: tuple[str, str], caption: str
) -> Any:
    across, up = map(label, titles)
    axes.set_xlabel(across, **text_style([across]))
    axes.set_ylabel(up, **text_style([up]))
    names = [label(line.name) for line in lines[:MOST_LINES]]
    legend = axes.legend(handles, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for text in legend.get_texts():
        text.set(fontsize=9, **text_style(names))
    if len(lines) > MOST_LINES:
        caption = f"the first {MOST_LINES} of {len(lines):,} series; {caption}"
    return finished(axes, caption)
