"""A labelled quartet tree, and the way to one from a distance matrix."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from nwdindex.analysis.repairs import NoEvidenceError, Repairs, require_distinct
from nwdindex.analysis.result import caption
from nwdindex.analysis.tabular import Tabular
from nwdindex.errors import InputError, LimitError, UsageError
from nwdindex.kernels.arrays import Floats
from nwdindex.learn.trees import notations
from nwdindex.learn.trees.drawing import diameter, draw, draw_on
from nwdindex.learn.trees.search import search
from nwdindex.learn.trees.shape import (
    MIN_LEAVES,
    LabelledTree,
    branches,
    capped,
    descend,
    ring_order,
)
from nwdindex.output.formats import plain_lines
from nwdindex.output.markup import escaped
from nwdindex.plot.canvas import axes_or_new

MAX_LEAVES = 500
_NOTATIONS: dict[str, Callable[[LabelledTree], str]] = {
    **dict.fromkeys(["nwk", "tre", "newick"], notations.newick),
    **dict.fromkeys(["dot", "gv"], notations.dot),
    **dict.fromkeys(["txt", "text"], notations.outline),
    "nhx": partial(notations.newick, with_support=True),
}


@dataclass(frozen=True, eq=False)
class Tree(LabelledTree, Tabular):
    """An unrooted tree with `labels` as its leaves. `print` shows it."""

    runs: int
    agreeing: int
    """How many of the independent runs ended at this cost."""
    repairs: Repairs
    provenance: dict[str, Any]
    """The seed and, for terms of an index, the method, unit, N and fingerprint."""

    @property
    def newick(self) -> str:
        return notations.newick(self)

    def separates(self, group: Iterable[str], others: Iterable[str] | None = None) -> bool:
        """Whether one branch holds all of `group` and none of `others`, by default the rest."""
        inside = self._leaves(group)
        outside = ~inside if others is None else self._leaves(others)
        sides = branches(self.links)[self.links >= 0]
        return bool((sides[:, inside].all(axis=1) & ~sides[:, outside].any(axis=1)).any())

    def branches(self) -> list[tuple[list[str], float | None]]:
        """Each inner branch as the terms on its smaller side, with its support if that is known."""
        n, sides, found = len(self.labels), branches(self.links), []
        for node, parent in descend(self.links, 0):
            if min(node, parent) >= n:
                side = sides[node, self.links[node].tolist().index(parent)]
                side = side if 2 * side.sum() < n else ~side
                terms = [self.labels[leaf] for leaf in self.ring if side[leaf]]
                found.append((terms, self.support_of(node, parent)))
        return found

    def _leaves(self, labels: Iterable[str]) -> Any:
        wanted = set(labels)
        if absent := wanted - set(self.labels):
            raise UsageError(f"{min(absent)!r} is not a leaf of this tree")
        return np.array([label in wanted for label in self.labels])

    def render(self, format: str) -> bytes:
        """The tree as `newick`, `nhx`, `dot`, `text`, `svg` or `png`."""
        if format in ("svg", "png"):
            return draw(self, format)
        if format not in _NOTATIONS:
            raise UsageError(f"{format!r} is not one of newick, nhx, dot, text, svg and png")
        return (_NOTATIONS[format](self) + "\n").encode()

    def plot(self, ax: Any = None) -> Any:
        """Draw on matplotlib axes, by default new ones, and return them."""
        ax = axes_or_new(ax, (diameter(self) + 3,) * 2)
        draw_on(ax, self, {})
        return ax

    picture = render

    def save(self, path: str | os.PathLike[str]) -> None:
        """The same as `write`."""
        self.write(path)

    @classmethod
    def formats(cls) -> tuple[str, ...]:
        return (*super().formats(), *_NOTATIONS)

    def _write(self, out: BinaryIO, format: str) -> None:
        if format in _NOTATIONS:
            out.write(self.render(format))
        else:
            super()._write(out, format)

    def header(self) -> list[str]:
        return ["term", "distance to next"]

    def rows(self) -> Iterable[Sequence[Any]]:
        return zip((self.labels[leaf] for leaf in self.ring), self.ring_distances, strict=True)

    def table(self) -> Iterable[str]:
        return plain_lines(str(self).split("\n"))

    def footer(self) -> list[str]:
        return [self.summary()]

    def asides(self) -> list[str]:
        return self.repairs.lines()

    @property
    def caption(self) -> str:
        return caption(self.provenance) if "method" in self.provenance else ""

    def summary(self) -> str:
        found = f"S(T) = {self.score:.6f}, reached by {self.agreeing} of {self.runs} runs"
        if self.support is None:
            return found
        return f"{found}; support in per cent of {self.provenance['resamples']:,} resamples"

    def to_dict(self) -> dict[str, Any]:
        return {
            "newick": self.newick,
            "score": self.score,
            "ring": [self.labels[leaf] for leaf in self.ring],
            "ring_distances": self.ring_distances,
            "branches": [{"terms": terms, "support": share} for terms, share in self.branches()],
            "runs": self.runs,
            "agreeing": self.agreeing,
            **self.provenance,
            **self.repairs.to_dict(),
        }

    def __str__(self) -> str:
        return notations.outline(self)

    def _repr_html_(self) -> str:
        lines = map(escaped, [*str(self).split("\n"), "", self.summary()])
        return '<pre class="tex2jax_ignore mathjax_ignore">' + "\n".join(lines) + "</pre>"

    def __repr__(self) -> str:
        return f"<Tree of {len(self.labels)} leaves, S(T) = {self.score:.6f}>"


def check_size(leaves: int) -> None:
    if leaves > MAX_LEAVES:
        raise LimitError(f"a quartet tree has at most {MAX_LEAVES} leaves, not {leaves:,}")


def quartet_tree(distances: ArrayLike, labels: Sequence[str], *, seed: int = 0) -> Tree:
    """The tree of least quartet cost that the search finds for any matrix of distances.

    The two triangles are averaged. The diagonal is ignored, unless it shows that these are
    similarities. A label with nothing but `nan` is left out, and `inf` counts as the largest finite
    distance, or as 1 if that is more.
    """
    labels = [str(label) for label in labels]
    check_size(len(labels))
    require_distinct(labels, labels)
    matrix = _symmetric(distances, len(labels))
    known = np.flatnonzero(~np.isnan(matrix).all(axis=1))
    unknown = [label for row, label in enumerate(labels) if row not in known]
    labels, matrix = [labels[row] for row in known], matrix[np.ix_(known, known)]
    if len(labels) < MIN_LEAVES:
        cause = f" (unknown: {', '.join(unknown)})" if unknown else ""
        raise NoEvidenceError(f"a tree needs {MIN_LEAVES} terms or more, not {len(labels)}{cause}")
    np.fill_diagonal(matrix, 0.0)
    if len(holes := np.argwhere(np.isnan(matrix) | np.isneginf(matrix))):
        x, y = (labels[row] for row in holes[0])
        raise InputError(f"there is no distance between {x!r} and {y!r}")

    apart = np.argwhere(np.triu(np.isinf(matrix)))
    if len(apart) == len(labels) * (len(labels) - 1) // 2:
        raise NoEvidenceError(
            "no two of the terms ever meet: try the profile method, or a larger unit"
        )
    matrix = capped(matrix)
    ceiling = max(1.0, float(matrix.max()))
    repairs = Repairs(
        f"Unknown terms are left out. Terms that never meet are {ceiling:.4g} apart.",
        unknown,
        [(labels[x], labels[y]) for x, y in apart],
    )
    found = search(matrix, seed)
    ring = ring_order(found.links, matrix)
    return Tree(
        labels,
        matrix,
        ring=ring,
        support=None,
        repairs=repairs,
        provenance={"seed": seed},
        **vars(found),
    )


def _symmetric(distances: ArrayLike, size: int) -> Floats:
    try:
        matrix = np.array(distances, np.float64)
    except (TypeError, ValueError) as error:
        raise UsageError(f"distances must be a square matrix of numbers: {error}") from error
    if matrix.shape != (size, size):
        raise UsageError(f"{size} labels need a {size} × {size} matrix, not one of {matrix.shape}")
    if ((matrix < matrix.diagonal()) & np.isfinite(matrix.diagonal())).sum() > matrix.size / 2:
        raise InputError(
            "the diagonal is above most other values, and a tree needs distances, not "
            "similarities: subtract them from the largest, or else put 0 on the diagonal"
        )
    np.fill_diagonal(matrix, np.nan)
    # Where one triangle is empty, the other stands for both.
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    return matrix / 2 + matrix.T / 2
