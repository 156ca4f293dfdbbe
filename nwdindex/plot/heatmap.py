"""A matrix as a heat map."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nwdindex.errors import LimitError, UsageError
from nwdindex.extras import require
from nwdindex.plot.canvas import axes_or_new, canvas, label, render, text_style, wrapped

MAX_SIDE = 2000
_MAX_LABELLED = 150
_MAX_NUMBERED = 20
_GREY = "#d9d9d9"
_FARTHEST = 1.5  # beyond the NWD of unrelated terms; those that never meet stand there


def check_size(rows: int, columns: int) -> None:
    if min(rows, columns) == 0:
        raise UsageError("a heat map needs at least one term")
    if max(rows, columns) > MAX_SIDE:
        raise LimitError(
            f"a heat map shows at most {MAX_SIDE:,} terms a side, not {max(rows, columns):,}: "
            "write .npy or .tsv instead"
        )


@dataclass(frozen=True)
class HeatMap:
    """Related terms are dark. Cells that are `apart`, or have no finite value, are grey.

    Without `columns` the matrix is square, and its diagonal does not stretch the colour scale.
    """

    values: NDArray[Any]
    rows: Sequence[str]
    columns: Sequence[str] | None = None
    title: str = ""
    legend: str = "NWD"
    low_is_near: bool = True
    apart: NDArray[np.bool_] | bool = False
    sides: NDArray[np.float64] | None = None
    """For a score without a sign: 1 is above chance and blue, −1 below it and red, and 0 white."""

    def __post_init__(self) -> None:
        check_size(*self.values.shape)

    def ordered(self, nwd: NDArray[np.float64]) -> "HeatMap":
        """With related terms side by side."""
        distances = np.clip(np.nan_to_num(nwd, nan=_FARTHEST), 0, _FARTHEST)
        if self.columns is None:
            down = across = _leaf_order(
                distances[np.triu_indices(len(distances), 1)], len(distances)
            )
        else:
            down, across = (_leaf_order(side, len(side)) for side in (distances, distances.T))
        cells = np.ix_(down, across)
        return replace(
            self,
            values=self.values[cells],
            rows=[self.rows[at] for at in down],
            columns=None if self.columns is None else [self.columns[at] for at in across],
            apart=np.broadcast_to(self.apart, self.values.shape)[cells],
            sides=None if self.sides is None else self.sides[cells],
        )

    def render(self, format: str) -> bytes:
        """PNG or SVG bytes."""
        with canvas(self._size) as figure:
            self.draw(figure.add_axes((0, 0, 1, 1)))
            return render(figure, format)

    @property
    def _size(self) -> tuple[float, float]:
        height, width = self.values.shape
        side = max(height, width)
        inches = 0.5 if side <= _MAX_NUMBERED else min(0.2, 24 / side)
        return inches * width, inches * height

    def draw(self, axes: Any) -> Any:
        axes = axes_or_new(axes, (self._size[0] + 2.5, self._size[1] + 2))
        cells = self.values.astype(np.float64)
        grey = ~np.isfinite(cells) | self.apart
        scaled = ~grey
        if self.columns is None:
            np.fill_diagonal(scaled, False)
        low, high = (cells[scaled].min(), cells[scaled].max()) if scaled.any() else (0.0, 1.0)
        palette = require("matplotlib", "plot", "Drawing").colormaps
        colours, shades, legend = "YlGnBu_r" if self.low_is_near else "YlGnBu", cells, self.legend
        norm = None
        if self.sides is not None:
            shades = np.where(grey, 0, cells) * self.sides
            high = np.abs(shades[scaled]).max(initial=0) or 1.0
            cells = np.where(self.sides < 0, -cells, cells)
            colours, legend = "RdBu", f"{legend}: blue above chance, red below"
            # Attraction reaches far higher than avoidance, which a straight scale would bleach.
            roots = (lambda x: np.sign(x) * np.abs(x) ** 0.5), (lambda x: x * np.abs(x))
            norm = require("matplotlib.colors", "plot", "Drawing").FuncNorm(roots, -high, high)
        image = axes.imshow(
            np.ma.masked_array(shades, grey),
            cmap=palette[colours].with_extremes(bad=_GREY),
            **({"norm": norm} if norm else {"vmin": low, "vmax": high}),
            interpolation="none",
            aspect="auto",
        )
        width, height = axes.get_position().size * axes.figure.get_size_inches()
        bar = max(1, 1.5 / height)
        scale = axes.inset_axes((1 + 0.15 / width, 1 - bar, 0.18 / width, bar))
        axes.figure.colorbar(image, cax=scale, label=legend)
        key = "grey: never together, or unknown" if self.sides is None else "grey: unknown"
        self._label(axes, key if grey.any() else "")
        if max(cells.shape) <= _MAX_NUMBERED:
            for (row, column), value in np.ndenumerate(cells):
                dark = not grey[row, column] and sum(image.to_rgba(shades[row, column])[:3]) < 1.6
                ink = "white" if dark else "black"
                axes.text(column, row, _brief(value), ha="center", va="center", size=8, color=ink)
        return axes

    def _label(self, axes: Any, key: str) -> None:
        left = [label(text) for text in self.rows]
        top = left if self.columns is None else [label(text) for text in self.columns]
        style, side = text_style([*left, *top, self.title]), max(len(left), len(top))
        step, size = -(-side // _MAX_LABELLED), 10 if side <= _MAX_NUMBERED else 8
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.set_xticks(range(0, len(top), step), top[::step], rotation=90, size=size, **style)
        axes.set_yticks(range(0, len(left), step), left[::step], size=size, **style)
        axes.set_xlabel("\n".join(filter(None, [wrapped(self.title), key])), size=8, **style)


def heatmap(
    values: ArrayLike,
    rows: Sequence[str],
    columns: Sequence[str] | None = None,
    *,
    format: str = "png",
    legend: str = "NWD",
) -> bytes:
    """A matrix of distances as PNG or SVG bytes."""
    return HeatMap(np.asarray(values), rows, columns, legend=legend).render(format)


def _leaf_order(data: NDArray[np.float64], size: int) -> list[int]:
    """By average linkage, of condensed distances or of a row for each term."""
    if size < 3:
        return list(range(size))
    hierarchy = require("scipy.cluster.hierarchy", "plot", "Ordering by similarity")
    tree = hierarchy.linkage(data, "average", optimal_ordering=size <= _MAX_LABELLED)
    return list(hierarchy.leaves_list(tree))


def _brief(value: float) -> str:
    if not np.isfinite(value):
        return "?" if np.isnan(value) else str(value).replace("inf", "∞")
    if abs(value) >= 1e4:
        return f"{value / 1e6:.1f}M" if abs(value) >= 1e6 else f"{value / 1e3:.0f}k"
    return f"{value:.0f}" if abs(value) >= 100 or float(value).is_integer() else f"{value:.2f}"
