"""A matrix as a heat map."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from nwdindex.errors import LimitError, UsageError
from nwdindex.extras import require
from nwdindex.plot.canvas import canvas, label, render

MAX_SIDE = 2000
_MAX_LABELLED = 150
_MAX_NUMBERED = 20
_GREY = "#d9d9d9"


def check_size(rows: int, columns: int) -> None:
    if min(rows, columns) == 0:
        raise UsageError("a heat map needs at least one term")
    if max(rows, columns) > MAX_SIDE:
        raise LimitError(
            f"a heat map shows at most {MAX_SIDE:,} terms a side, not {max(rows, columns):,}: "
            "write .npy or .tsv instead"
        )


def heatmap(
    values: ArrayLike,
    rows: Sequence[str],
    columns: Sequence[str] | None = None,
    *,
    format: str = "png",
    title: str = "",
    legend: str = "NWD",
    low_is_near: bool = True,
) -> bytes:
    """PNG or SVG bytes. Related terms are dark, and cells without a finite value are grey.

    Without `columns` the matrix is square, and its diagonal does not stretch the colour scale.
    """
    cells = np.asarray(values, np.float64)
    check_size(*cells.shape)
    left = [label(text) for text in rows]
    top = left if columns is None else [label(text) for text in columns]
    scaled = np.isfinite(cells)
    if columns is None:
        np.fill_diagonal(scaled, False)
    low, high = (cells[scaled].min(), cells[scaled].max()) if scaled.any() else (0.0, 1.0)

    side = max(cells.shape)
    inches = 0.5 if side <= _MAX_NUMBERED else min(0.2, 24 / side)
    width, height = inches * len(top), inches * len(left)
    with canvas((width, height), [*left, *top, title, legend]) as figure:
        palette = require("matplotlib", "plot", "Drawing").colormaps
        colours = palette["YlGnBu_r" if low_is_near else "YlGnBu"].with_extremes(bad=_GREY)
        axes = figure.add_axes((0, 0, 1, 1))
        image = axes.imshow(
            np.ma.masked_invalid(cells),
            cmap=colours,
            vmin=low,
            vmax=high,
            interpolation="none",
            aspect="auto",
        )
        step = -(-side // _MAX_LABELLED)
        size = 10 if side <= _MAX_NUMBERED else 8
        axes.set_xticks(range(0, len(top), step), top[::step], rotation=90, fontsize=size)
        axes.set_yticks(range(0, len(left), step), left[::step], fontsize=size)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        bar = max(height, 1.5)
        scale = figure.add_axes((1 + 0.15 / width, 1 - bar / height, 0.18 / width, bar / height))
        figure.colorbar(image, cax=scale, label=legend)
        notes = [title, "" if np.isfinite(cells).all() else "grey: never together, or unknown"]
        axes.set_xlabel("\n".join(filter(None, notes)), fontsize=9)
        if side <= _MAX_NUMBERED:
            for (row, column), value in np.ndenumerate(cells):
                dark = np.isfinite(value) and sum(image.to_rgba(value)[:3]) < 1.6
                ink = "white" if dark else "black"
                axes.text(column, row, _brief(value), ha="center", va="center", size=8, color=ink)
        return render(figure, format)


def _brief(value: float) -> str:
    if not np.isfinite(value):
        return "?" if np.isnan(value) else str(value).replace("inf", "∞")
    if abs(value) >= 1e4:
        return f"{value / 1e6:.1f}M" if abs(value) >= 1e6 else f"{value / 1e3:.0f}k"
    return f"{value:.0f}" if abs(value) >= 100 or float(value).is_integer() else f"{value:.2f}"
