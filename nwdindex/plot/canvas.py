"""Figures whose bytes depend on what is drawn, not on the time or the user's settings."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from nwdindex.extras import require
from nwdindex.output.text import printable, shorten
from nwdindex.plot.fonts import families_for

_LABEL_COLUMNS = 48
_CAPTION_COLUMNS = 72


def label(text: str) -> str:
    """A user's text as it is drawn: one line of bounded length."""
    return shorten(printable(text), _LABEL_COLUMNS)


def wrapped(caption: str) -> str:
    return textwrap.fill(printable(caption), _CAPTION_COLUMNS, max_lines=4)


def text_style(texts: Iterable[str]) -> dict[str, Any]:
    """The keywords with which users' text is drawn as it is, on axes that are not from `canvas`."""
    return {"parse_math": False, "fontfamily": families_for(texts)}


def axes_or_new(axes: Any, size: tuple[float, float]) -> Any:
    """New axes are pyplot's, so that a notebook shows them, or fill a figure that is given."""
    if hasattr(axes, "set_size_inches"):
        axes.set_size_inches(size)
        return axes.add_subplot()
    if axes is not None:
        return axes
    pyplot = require("matplotlib.pyplot", "plot", "Drawing")
    return pyplot.subplots(figsize=size, layout="constrained")[1]


@contextmanager
def canvas(size: tuple[float, float], labels: Iterable[str] = ()) -> Iterator[Any]:
    """A matplotlib `Figure` of `size` inches, with fonts for `labels`. Render it in the block."""
    settings = {
        "font.family": families_for(labels),
        "text.parse_math": False,  # `$5 and $10` is not a formula
        "svg.hashsalt": "nwdindex",
    }
    style = require("matplotlib.style", "plot", "Drawing")
    with style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `families_for` has said so, once
        yield require("matplotlib.figure", "plot", "Drawing").Figure(figsize=size)


def render(figure: Any, format: str) -> bytes:
    """The figure as PNG or SVG, cropped to what is drawn."""
    buffer = io.BytesIO()
    metadata = {"Software": None} if format == "png" else {"Date": None, "Creator": None}
    figure.savefig(buffer, format=format, dpi=150, bbox_inches="tight", metadata=metadata)
    return buffer.getvalue()
