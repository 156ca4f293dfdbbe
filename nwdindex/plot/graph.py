"""Networks as pictures for print: every term that is drawn has a name that can be read."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nwdindex.errors import LimitError
from nwdindex.extras import require
from nwdindex.kernels.arrays import Flags, Floats, I32s, I64s
from nwdindex.output.text import printable, width
from nwdindex.plot.canvas import axes_or_new, label, text_style

MOST_PANELS = 36
_MOST_NODES, _MOST_IN_PANELS = 80, 24
_STRONG_EDGES = 4
_FONT_POINTS = 7.5
_LINE_COLUMNS = 18
_LARGEST_DOT = 13
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#d9c81e")
_GREY = "#999999"


class Panel(NamedTuple):
    title: str
    terms: Sequence[str]
    f: I64s
    source: I32s
    target: I32s
    joint: I64s
    remoteness: Callable[[I64s], Floats]
    """Of the edges at some places."""
    is_below_chance: Callable[[I64s], Flags]


class _Edge(NamedTuple):
    joint: int
    is_strong: bool
    is_below_chance: bool


def draw(axes: Any, panels: Sequence[Panel], labels: Mapping[str, str], caption: str) -> Any:
    """The panels lie in a grid on one pair of axes, whose unit is a point."""
    networkx = require("networkx", "plot", "Drawing a network")
    if len(panels) > MOST_PANELS:
        raise LimitError(
            f"a picture has at most {MOST_PANELS} networks, not {len(panels):,}: take wider steps"
        )
    terms = _best_attested(panels, _MOST_NODES if len(panels) == 1 else _MOST_IN_PANELS)
    parts = [_part(networkx, panel, terms) for panel in panels]
    whole = networkx.Graph()
    whole.add_nodes_from(range(len(terms)))
    whole.add_edges_from(pair for _, own in parts for pair, edge in own.items() if edge.is_strong)
    names = [_lines(labels.get(term, term)) for term in terms]
    places = _layout(networkx, whole, names)
    colours = _colours(networkx, whole)

    cell = (places + _boxes(names) / 2).max(axis=0, initial=100) + 24 * (len(panels) > 1)
    across = max(1, min(len(panels), round(math.sqrt(len(panels) * cell[1] / cell[0]))))
    size = cell * [across, max(1, -(-len(panels) // across))]
    is_own = axes is None or not hasattr(axes, "get_figure") or axes.get_figure() is axes
    axes = axes_or_new(axes, (size[0] / 72, size[1] / 72 + 0.8))
    axes.set(xlim=(0, size[0]), ylim=(size[1], 0), aspect="equal")
    axes.set_axis_off()
    if is_own:
        axes.figure.set_layout_engine("none")
        axes.set_position((0, 0, 1, size[1] / (size[1] + 0.8 * 72)))
    room = axes.get_position(original=True).size * axes.figure.get_size_inches() * 72
    scale = min(*(room / size), 1.5)

    commonest = max((f.max(initial=1) for f, _ in parts), default=1)
    strongest = max((edge.joint for _, edges in parts for edge in edges.values()), default=1)
    style = {"fontsize": _FONT_POINTS * scale, **text_style([*names, *(p.title for p in panels)])}
    for number, (panel, (f, edges)) in enumerate(zip(panels, parts, strict=True)):
        corner = cell * divmod(number, across)[::-1]
        at = _dots(places, names) + corner + [12, 20] * np.array(len(panels) > 1)
        if len(panels) > 1:
            _frame(axes, corner, cell, label(panel.title), style)
        _edges(axes, at, edges, colours, strongest, scale)
        shown = sorted({end for pair in edges for end in pair})
        dots = (3 + (_LARGEST_DOT - 3) * np.sqrt(f / commonest)) * scale
        _nodes(axes, at[shown], dots[shown], [(names[i], colours[i]) for i in shown], style, scale)
    has_faint = not all(edge.is_strong for _, edges in parts for edge in edges.values())
    faint = f"Lines past a term's nearest {_STRONG_EDGES} are faint. " * has_faint
    has_dotted = any(edge.is_below_chance for _, edges in parts for edge in edges.values())
    dotted = "Dotted lines join terms that meet less than by chance. " * has_dotted
    title = _title(panels, len(terms), strongest, f"{faint}{dotted}Edges: {caption}")
    text = textwrap.fill(title, max(60, int(size[0] / 3.9)), max_lines=8)
    axes.set_title(text, fontsize=7 * scale, loc="left", color="#444444", **text_style([text]))
    return axes


def _title(panels: Sequence[Panel], drawn: int, strongest: int, caption: str) -> str:
    if not drawn:
        return printable(f"Nothing passes. {caption}")
    linked = {p.terms[at] for p in panels for at in np.union1d(p.source, p.target).tolist()}
    cut = f"The {drawn} of {len(linked):,} linked terms with the highest joint counts. "
    key = f"Dots grow with f, and lines with the joint count (up to {strongest:,}); colours mark "
    return printable(cut * (drawn < len(linked)) + f"{key}clusters. {caption}")


def _best_attested(panels: Sequence[Panel], most: int) -> list[str]:
    """The ends of the edges with the highest joint counts, from each panel in turn."""
    ranked = [
        (rank, panel.terms[panel.source[edge]], panel.terms[panel.target[edge]])
        for panel in panels
        for rank, edge in enumerate(np.argsort(-panel.joint, kind="stable")[: most * most])
    ]
    chosen: dict[str, None] = {}
    for _, *ends in sorted(ranked, key=lambda edge: edge[0]):
        if len(chosen) + sum(end not in chosen for end in ends) <= most:
            chosen |= dict.fromkeys(ends)
    return list(chosen)


def _part(
    networkx: Any, panel: Panel, terms: list[str]
) -> tuple[I64s, dict[tuple[int, int], _Edge]]:
    """The f of some terms, and the edges between them.

    Where all meet all, only a term's nearest edges, and those that keep the terms connected, are
    strong. The others would leave the layout without a shape.
    """
    numbers = {term: number for number, term in enumerate(terms)}
    renumbered = np.array([numbers.get(term, -1) for term in panel.terms], np.int16)
    f = np.zeros(len(terms), np.int64)
    f[renumbered[renumbered >= 0]] = panel.f[renumbered >= 0]
    ends = np.sort([renumbered[panel.source], renumbered[panel.target]], axis=0)
    kept = np.flatnonzero(ends[0] >= 0)
    kept = kept[np.argsort(panel.remoteness(kept), kind="stable")]
    edges: dict[tuple[int, int], _Edge] = {}
    degrees, joined = [0] * len(terms), networkx.utils.UnionFind()
    columns = *ends[:, kept], panel.joint[kept], panel.is_below_chance(kept)
    for a, b, joint, is_below in zip(*(column.tolist() for column in columns), strict=True):
        if (a, b) not in edges:
            is_near = min(degrees[a], degrees[b]) < _STRONG_EDGES
            edges[a, b] = _Edge(joint, is_near or joined[a] != joined[b], is_below)
            degrees[a], degrees[b] = degrees[a] + 1, degrees[b] + 1
            joined.union(a, b)
    return f, edges


def _lines(name: str) -> str:
    return textwrap.fill(label(name), _LINE_COLUMNS, break_long_words=False)


def _boxes(names: Sequence[str]) -> Floats:
    """The width and the height that each dot takes with its name under it."""
    lines = [name.split("\n") for name in names]
    sizes = [(0.6 * max(map(width, own)), 1.15 * len(own)) for own in lines]
    boxes: Floats = np.array(sizes).reshape(-1, 2) * _FONT_POINTS + [8, _LARGEST_DOT + 3]
    return boxes


def _layout(networkx: Any, graph: Any, names: Sequence[str]) -> Floats:
    """The middle of each term's box. Components are laid out one by one, and set in rows."""
    boxes, places = _boxes(names), np.zeros((len(names), 2))
    components = sorted(map(sorted, networkx.connected_components(graph)), key=len, reverse=True)
    sizes = []
    for members in components:
        at = _spread(networkx, graph.subgraph(members), members, boxes[members])
        places[members] = at - (at - boxes[members] / 2).min(axis=0)
        sizes.append((places[members] + boxes[members] / 2).max(axis=0) + 10)
    settings = (_in_rows(sizes, page) for page in range(100, 1500, 20))
    corners = min(settings, key=lambda setting: max(setting[-1] * [1, 1.1]))
    for members, corner in zip(components, corners, strict=False):
        places[members] += corner
    return places


def _in_rows(sizes: list[Floats], page: float) -> Floats:
    """The corner of each rectangle on a page of that width, and then the size of them all."""
    corners, left, top, whole = [], 0.0, 0.0, np.zeros(2)
    for size in sizes:
        if left + size[0] > page:
            left, top = 0.0, whole[1]
        corners.append(np.array([left, top]))
        left, whole = left + size[0], np.maximum(whole, corners[-1] + size)
    return np.array([*corners, whole])


def _spread(networkx: Any, graph: Any, members: list[int], boxes: Floats) -> Floats:
    if len(members) == 2:
        return np.array([[0, 0], [0, boxes[:, 1].mean() + 8]])
    # An edge is the shorter for each neighbour that its ends share, which sets clusters apart.
    near = {member: {member, *graph[member]} for member in members}
    weighted = networkx.Graph()
    weighted.add_nodes_from(members)
    weighted.add_weighted_edges_from(
        (a, b, 1.5 - len(near[a] & near[b]) / len(near[a] | near[b])) for a, b in graph.edges
    )
    found = networkx.kamada_kawai_layout(weighted)
    at = np.array([found[member] for member in members])
    at = at @ np.linalg.svd(at - at.mean(axis=0), full_matrices=False)[2].T  # the long way across
    extent = np.ptp(at, axis=0)
    area = boxes.prod(axis=1).sum() * min(
        0.55 * math.sqrt(len(members)), 2.5 if len(members) > 30 else 4
    )
    at *= math.sqrt(area / (extent[0] * max(extent[1], extent[0] / 4)))
    return _apart(at, boxes)


def _apart(at: Floats, boxes: Floats) -> Floats:
    """Push boxes off each other, the shorter way, and widen the whole if that does not end."""
    needed = (boxes[:, None] + boxes) / 2
    order = np.sign(np.subtract.outer(*[np.arange(len(at))] * 2))[..., None]
    for step in range(2000):
        offsets = at[:, None] - at
        depths = needed - np.abs(offsets)
        overlap = (depths > 0).all(axis=2, keepdims=True) & (order != 0)
        if not overlap.any():
            break
        shorter = depths == depths.min(axis=2, keepdims=True)
        sides = np.where(offsets == 0, order, np.sign(offsets))
        at = at + (overlap * shorter * sides * (0.3 * depths + 0.3)).sum(axis=1)
        at *= 1.02 if step % 25 == 24 else 1
    return at


def _colours(networkx: Any, graph: Any) -> list[str]:
    clusters = networkx.community.louvain_communities(graph, seed=0) if graph else []
    colours = [_GREY] * len(graph)
    for cluster, colour in zip(sorted(clusters, key=len, reverse=True), _COLOURS, strict=False):
        for member in cluster:
            colours[member] = colour
    return colours


def _frame(axes: Any, corner: Floats, cell: Floats, title: str, style: dict[str, Any]) -> None:
    patches = require("matplotlib.patches", "plot", "Drawing")
    axes.add_patch(patches.Rectangle(corner + 3, *(cell - 6), fill=False, color="#cccccc", lw=0.6))
    larger = {**style, "fontsize": 1.3 * style["fontsize"]}
    axes.text(*(corner + 8), title, va="top", fontweight="bold", **larger)


def _dots(at: Floats, names: Sequence[str]) -> Floats:
    """From the middles of boxes to the dots at their tops."""
    return at - (_boxes(names) / 2 - _LARGEST_DOT / 2) * [0, 1]


def _edges(
    axes: Any,
    at: Floats,
    edges: dict[tuple[int, int], _Edge],
    colours: list[str],
    strongest: int,
    scale: float,
) -> None:
    collections = require("matplotlib.collections", "plot", "Drawing")
    if not edges:
        return
    faint = min(0.12, 12 / len(edges))
    lines = collections.LineCollection(
        [_arc(at[a], at[b]) for a, b in edges],
        linewidths=[
            (0.4 + 3 * math.sqrt(edge.joint / strongest)) * scale for edge in edges.values()
        ],
        linestyles=[":" if edge.is_below_chance else "-" for edge in edges.values()],
        colors=[colours[a] if colours[a] == colours[b] else _GREY for a, b in edges],
        alpha=[0.5 if edge.is_strong else faint for edge in edges.values()],
        clip_on=False,
        zorder=1,
    )
    axes.add_collection(lines, autolim=False)


def _arc(start: Floats, end: Floats) -> Floats:
    """A straight line through a third dot would read as two edges."""
    along = np.linspace(0, 1, 13)[:, None]
    return start + along * (end - start) + 0.3 * along * (1 - along) * (end - start)[::-1] * [1, -1]


def _nodes(
    axes: Any,
    at: Floats,
    dots: Floats,
    named: list[tuple[str, str]],
    style: dict[str, Any],
    scale: float,
) -> None:
    colours = [colour for _, colour in named]
    axes.scatter(*at.T, s=dots**2, c=colours, edgecolors="white", linewidths=0.5, zorder=2)
    backing = {"boxstyle": "round,pad=0.08", "facecolor": "white", "linewidth": 0, "alpha": 0.7}
    for (x, y), dot, (name, _) in zip(at, dots / scale, named, strict=True):
        place = {"ha": "center", "va": "top", "linespacing": 1.0}
        axes.text(x, y + dot / 2 + 1, name, bbox=backing, zorder=3, **place, **style)
