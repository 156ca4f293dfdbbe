"""Simple charts of a result's rows, on given axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nwdindex.plot.canvas import axes_or_new, label, text_style, wrapped

MOST_BARS = 40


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


def finished(axes: Any, caption: str) -> Any:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(wrapped(caption), fontsize=8, loc="left", **text_style([caption]))
    return axes
