"""Simple charts of a result's rows, on given axes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nwdindex.plot.canvas import axes_or_new, label, text_style, wrapped

MOST_BARS = 40
_SIDES = {
    "more": ("C0", "meet more than by chance"),
    "less": ("C3", "meet less than by chance"),
    "same": ("grey", "meet as by chance"),
}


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
    return finished(axes, cut + caption)


def bars_beside_chance(
    axes: Any,
    names: Sequence[str],
    columns: Mapping[str, Any],
    measure: str,
    legend: str,
    caption: str,
) -> Any:
    """`bars` of the column `measure`, with a mark at chance, or a colour for its side of chance."""
    axes = bars(axes, names, columns[measure], legend, caption)
    shown = range(min(len(names), MOST_BARS))
    keys: dict[str, Any] = {}
    if shown and measure in ("nwd", "relative"):
        levels = columns["chance"][: len(shown)] if measure == "nwd" else np.ones(len(shown))
        (keys["chance"],) = axes.plot(levels, shown, "k|", markersize=13)
    for bar, side in zip(axes.containers[-1], columns.get("meets", ()), strict=False):
        if side:
            bar.set_color(_SIDES[side][0])
            keys[_SIDES[side][1]] = bar
    if keys:
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        axes.legend(keys.values(), keys, frameon=False, fontsize=8, **place)
    return axes


def finished(axes: Any, caption: str) -> Any:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(wrapped(caption), fontsize=8, loc="left", **text_style([caption]))
    return axes
