"""Simple charts of a result's rows, on given axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nwdindex.plot.canvas import axes_or_new, label, text_style, wrapped

MOST_BARS = 40
_MOST_TICKS = 36


def bars(axes: Any, names: Sequence[str], values: ArrayLike, legend: str, caption: str) -> Any:
    """A bar for each of the first rows, from the top down. A value that is not finite is spelt."""
    shown = [label(name) for name in names[:MOST_BARS]]
    lengths = np.asarray(values, np.float64)[:MOST_BARS]
    axes = axes_or_new(axes, (6, 1.2 + 0.25 * len(shown)))
    axes.barh(range(len(shown)), np.where(np.isfinite(lengths), lengths, 0))
    for place in np.flatnonzero(~np.isfinite(lengths)):
        axes.text(0, place, f" {lengths[place]}", va="center", color="grey")
    axes.set_yticks(range(len(shown)), shown, **text_style(shown))
    axes.set_ylim(max(1, len(shown)) - 0.4, -0.6)
    axes.set_xlabel(legend)
    cut = f"the first {MOST_BARS} of {len(names):,}; " if len(names) > MOST_BARS else ""
    return _finished(axes, cut + caption)


def series(
    axes: Any,
    steps: Sequence[str],
    values: ArrayLike,
    bounds: Sequence[tuple[float, float]],
    titles: tuple[str, str],
    caption: str,
) -> Any:
    """A score for each value of a field: a line if those are numbers, and else a point for each."""
    axes = axes_or_new(axes, (7, 3.5))
    try:
        x, line = [float(step or "nan") for step in steps], "-"
    except ValueError:
        x, line = list(range(len(steps))), ""
        every = -(-len(steps) // _MOST_TICKS)
        names = [label(step) or "(none)" for step in steps[::every]]
        axes.set_xticks(x[::every], names, rotation=90, **text_style(names))
    (drawn,) = axes.plot(x, np.ma.masked_invalid(values), "o" + line, markersize=3)
    if bounds:
        axes.vlines(x, *np.ma.masked_invalid(bounds).T, color=drawn.get_color(), alpha=0.4)
    across, up = map(label, titles)
    axes.set_xlabel(across, **text_style([across]))
    axes.set_ylabel(up, **text_style([up]))
    return _finished(axes, caption)


def _finished(axes: Any, caption: str) -> Any:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(wrapped(caption), fontsize=8, loc="left", **text_style([caption]))
    return axes
