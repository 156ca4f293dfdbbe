"""A tree as a picture: its leaves on a circle, with the distances between neighbours."""

from collections.abc import Mapping

import numpy as np

from nwdindex.kernels.arrays import Floats
from nwdindex.learn.trees.shape import LabelledTree, branches, descend
from nwdindex.plot.canvas import canvas, label, render

_INCHES_PER_LEAF = 0.34
_MAX_NUMBERED = 100
_INK, _FAINT = "#222222", "#6f6f6f"


def draw(tree: LabelledTree, format: str, colours: Mapping[str, str] | None = None) -> bytes:
    """PNG or SVG bytes. `colours` gives some labels another ink."""
    n = len(tree.labels)
    numbered = n <= _MAX_NUMBERED
    diameter = max(4.0, n * _INCHES_PER_LEAF / np.pi / (1 if numbered else 2))
    angles = np.empty(n)
    # Clockwise, and off the vertical, where labels are hardest to read.
    angles[tree.ring] = np.pi / 2 - 2 * np.pi * (np.arange(n) + 0.5) / n
    points = _positions(tree, angles)
    names = [label(text) for text in tree.labels]
    with canvas((diameter, diameter), names) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-1, 1), ylim=(-1, 1))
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
            )

        for edge in list(descend(tree.links, 0))[1:]:
            axes.plot(*points[list(edge)].T, color=_INK, linewidth=1.1, clip_on=False)
        axes.plot(*points.T, "o", color=_INK, markersize=2.5, clip_on=False)
        axes.plot(*points[[*tree.ring, tree.ring[0]]].T, ":", color=_FAINT, linewidth=0.7)
        outside = 1 + 0.16 / diameter
        for name, text, angle in zip(names, tree.labels, angles, strict=True):
            spoke(name, angle, outside, 11 if numbered else 9, (colours or {}).get(text, _INK))
        if numbered:
            for leaf, distance in zip(tree.ring, tree.ring_distances, strict=True):
                spoke(
                    f"{distance:.3f}", angles[leaf] - np.pi / n, np.cos(np.pi / n) + 0.02, 7, _FAINT
                )
        bottom = axes.get_tightbbox().transformed(figure.transFigure.inverted()).y0
        figure.text(0.5, bottom - 0.1 / diameter, f"S(T) = {tree.score:.6f}", ha="center", va="top")
        return render(figure, format)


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
