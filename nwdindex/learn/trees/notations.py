"""A tree as text: Newick, Graphviz's DOT, and an outline for the terminal."""

import re

from nwdindex.learn.trees.shape import LabelledTree, branches, descend
from nwdindex.output.text import printable

# An underscore outside quotes would be read as a space, and a number may be taken for a length.
_PLAIN_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9]*")


def newick(tree: LabelledTree, with_support: bool = False) -> str:
    """The support goes in comments, as New Hampshire Extended has it."""
    root, below = _hanging(tree)
    written = {leaf: _newick_label(label) for leaf, label in enumerate(tree.labels)}
    for node in reversed(below):
        parts = (
            written.pop(child) + with_support * _support(tree, node, child, "[&&NHX:B={}]")
            for child in below[node]
        )
        written[node] = f"({','.join(parts)})"
    return written[root] + ";"


def _support(tree: LabelledTree, node: int, other: int, layout: str) -> str:
    """A branch's support in per cent, or nothing if it has none."""
    share = tree.support_of(node, other)
    return "" if share is None else layout.format(round(100 * share))


def _newick_label(label: str) -> str:
    if _PLAIN_LABEL.fullmatch(label):
        return label
    quoted = "'" + printable(label).replace("'", "''") + "'"
    return quoted.replace("\\'", "\\ '")  # Biopython takes \' for an escape, which Newick has not


def dot(tree: LabelledTree) -> str:
    """For `neato`. Dotted edges give the distances around the ring."""
    _, below = _hanging(tree)
    following = [*tree.ring[1:], tree.ring[0]]
    ring = zip(tree.ring, following, tree.ring_distances, strict=True)
    statements = [
        f'graph [layout=neato, overlap=scale, label="S(T) = {tree.score:.6f}"]',
        "node [shape=point, fontname=sans, margin=0.03]",
        "edge [fontname=sans, fontsize=8, fontcolor=gray40]",
        *(
            f"n{leaf} [shape=box, style=rounded, height=0.3, label={_dot_label(tree.labels[leaf])}]"
            for leaf in tree.ring
        ),
        *(
            f"n{node} -- n{child}" + _support(tree, node, child, ' [label="{}%", fontcolor=blue]')
            for node, members in below.items()
            for child in members
        ),
        *(f'n{a} -- n{b} [style=dotted, len=1.3, label="{d:.3f}"]' for a, b, d in ring),
    ]
    return "\n".join(["graph tree {", *(f"  {statement};" for statement in statements), "}"])


def _dot_label(label: str) -> str:
    # Graphviz expands backslash escapes and HTML entities in labels.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return f'"{printable(label).translate(escapes)}"'


def outline(tree: LabelledTree) -> str:
    """One leaf a line, in ring order. A number on a branch is its support in per cent."""
    root, below = _hanging(tree)
    drawn = {leaf: [f" {printable(label)}"] for leaf, label in enumerate(tree.labels)}
    for node in reversed(below):
        first, *middle, last = (
            _after(_support(tree, node, child, "{:─>3}─"), drawn.pop(child))
            for child in below[node]
        )
        parts = [
            ("┬─", "│ ", first),
            *(("├─", "│ ", lines) for lines in middle),
            ("└─", "  ", last),
        ]
        drawn[node] = [
            (margin if number else fork) + line
            for fork, margin, lines in parts
            for number, line in enumerate(lines)
        ]
    return "\n".join(drawn[root])


def _after(stem: str, lines: list[str]) -> list[str]:
    return [(" " * len(stem) if number else stem) + line for number, line in enumerate(lines)]


def _hanging(tree: LabelledTree) -> tuple[int, dict[int, list[int]]]:
    """The most central node, and from it down each inner node's children in ring order."""
    n = len(tree.labels)
    sides = branches(tree.links)
    root = n + int(sides[n:].sum(axis=2).max(axis=1).argmin())
    # Start the ring where a branch of the root starts, so that no branch wraps around its end.
    around = sides[root, 0, tree.ring]
    start = next(place for place in range(n) if around[place] and not around[place - 1])
    ring = tree.ring[start:] + tree.ring[:start]
    below = {}
    for node, parent in descend(tree.links, root):
        if node >= n:
            slots = sides[node][:, ring].argmax(axis=1).argsort()
            below[node] = [child for child in tree.links[node, slots].tolist() if child != parent]
    return root, below
