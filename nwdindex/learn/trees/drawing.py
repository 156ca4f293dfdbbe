"""A tree as a picture: its leaves on a circle, with the distances between neighbours."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nwdindex.kernels.arrays import Floats
from nwdindex.learn.trees.shape import LabelledTree, branches, descend
from nwdindex.plot.canvas import canvas, label, render, text_style

_INCHES_PER_LEAF = 0.34
_MAX_NUMBERED = 100
_INK, _FAINT = "#222222", "#6f6f6f"
_BLUE, _PALE_BLUE = "#17558f", "#a9c3dc"


def draw(tree: LabelledTree, format: str, colours: Mapping[str, str] | None = None) -> bytes:
    """PNG or SVG bytes. `colours` gives some labels another ink."""
    size = diameter(tree)
    with canvas((size, size), map(label, tree.labels)) as figure:
        draw_on(figure.add_axes((0, 0, 1, 1)), tree, colours or {})
        return render(figure, format)


def diameter(tree: LabelledTree) -> float:
    """The inches that leave room for every label."""
    n = len(tree.labels)
    return max(4.0, n * _INCHES_PER_LEAF / np.pi / (1 if n <= _MAX_NUMBERED else 2))


def draw_on(axes: Any, tree: LabelledTree, colours: Mapping[str, str]) -> None:
    n = len(tree.labels)
    numbered = n <= _MAX_NUMBERED
    angles = np.empty(n)
    # Clockwise, and off the vertical, where labels are hardest to read.
    angles[tree.ring] = np.pi / 2 - 2 * np.pi * (np.arange(n) + 0.5) / n
    points = _positions(tree, angles)
    names = [label(text) for text in tree.labels]
    style = text_style(names)
    axes.set(xlim=(-1, 1), ylim=(-1, 1), aspect="equal")
    axes.set_axis_off()

    def spoke(text: str, angle: float, radius: float, size: float, ink: str) -> None:
        right = np.cos(angle) >= 0
        axes.text(
            radius * np.cos(angle),
            radius * np.sin(angle),
            text,
            rotation=np.degrees(angle) + (0 if right else 180),
            rotation_mode="anchor",
            ha="left" if right else "right",
            va="center",
            size=size,
            color=ink,
            **style,
        )

    for node, parent in list(descend(tree.links, 0))[1:]:
        _branch(axes, points[[node, parent]], tree.support_of(node, parent), numbered)
    axes.plot(*points.T, "o", color=_INK, markersize=2.5, clip_on=False)
    axes.plot(*points[[*tree.ring, tree.ring[0]]].T, ":", color=_FAINT, linewidth=0.7)
    outside = 1 + 0.16 / diameter(tree)
    for name, text, angle in zip(names, tree.labels, angles, strict=True):
        spoke(name, angle, outside, 11 if numbered else 9, colours.get(text, _INK))
    if numbered:
        for leaf, distance in zip(tree.ring, tree.ring_distances, strict=True):
            spoke(f"{distance:.3f}", angles[leaf] - np.pi / n, np.cos(np.pi / n) + 0.02, 7, _FAINT)
    bottom = axes.get_tightbbox().transformed(axes.transAxes.inverted()).y0
    legend = "" if tree.support is None else "\nblue: the per cent of resamples that have a branch"
    caption = f"S(T) = {tree.score:.6f}{legend}"
    axes.text(0.5, bottom - 0.02, caption, ha="center", va="top", transform=axes.transAxes)


def _branch(axes: Any, ends: Floats, support: float | None, numbered: bool) -> None:
    """The better a branch is supported, the bolder. One that most resamples lack is pale."""
    if support is None:
        axes.plot(*ends.T, color=_INK, linewidth=1.1, clip_on=False)
        return
    axes.plot(*ends.T, color=_BLUE if support > 0.5 else _PALE_BLUE, linewidth=1 + 2 * support)
    if numbered:
        box = {"boxstyle": "round,pad=0.12", "facecolor": "white", "linewidth": 0}
        text = str(round(100 * support))
        axes.text(*ends.mean(axis=0), text, size=7, color=_BLUE, ha="center", va="center", bbox=box)


def _positions(tree: LabelledTree, angles: Floats) -> Floats:
    """Tutte's spring layout, in which no branches cross.

    The springs are stiffer the more leaves they part, or every node would cling to the rim.
    """
    n = len(tree.labels)
    sizes = branches(tree.links).sum(axis=2)
    stiffness = np.minimum(sizes, n - sizes)
    system = np.eye(len(tree.links))
    for node in range(n, len(tree.links)):
        system[node, tree.links[node]] = -stiffness[node] / stiffness[node].sum()
    fixed = np.zeros((len(tree.links), 2))
    fixed[:n] = np.column_stack([np.cos(angles), np.sin(angles)])
    # Rounded, so that the picture's bytes do not depend on the linear algebra library.
    return np.asarray(np.linalg.solve(system, fixed).round(6))
