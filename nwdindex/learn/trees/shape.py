"""Unrooted trees whose inner nodes have three neighbours, as arrays of links.

Row i of `links` holds the neighbours of node i. The n leaves come first, padded with -1.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nwdindex.kernels.arrays import Flags, Floats, I64s

MIN_LEAVES = 4
_STEPS = 2.0**36


@dataclass(frozen=True, eq=False)
class LabelledTree:
    """All that is needed to write or draw a tree."""

    labels: list[str]
    distances: Floats
    """The finite, symmetric matrix that the tree was fitted to."""
    links: I64s
    ring: list[int]
    """The numbers of the leaves, in the order around the tree with the least total distance."""
    score: float
    """S(T): 1 if every quartet has its cheapest pairing, 0 if every one has its dearest."""
    support: Floats | None
    """Beside each of `links`, the share of resampled corpora whose tree has that branch."""

    def support_of(self, node: int, other: int) -> float | None:
        """Of the branch between two nodes. None for a leaf's, which every tree has."""
        if self.support is None or min(node, other) < len(self.labels):
            return None
        return float(self.support[node, self.links[node].tolist().index(other)])

    @property
    def ring_distances(self) -> list[float]:
        """From each leaf of the ring to the next."""
        return [float(d) for d in self.distances[self.ring, np.roll(self.ring, -1)]]


def capped(distances: Floats) -> Floats:
    """With `inf` as the largest finite distance, or as 1 if that is more."""
    finite = np.isfinite(distances)
    return np.where(finite, distances, distances[finite].max(initial=1.0))


def leaf_count(links: I64s) -> int:
    return len(links) // 2 + 1


def neighbour_joining(distances: Floats) -> I64s:
    """Saitou and Nei's tree, for three leaves or more."""
    n = len(distances)
    links = np.full((2 * n - 2, 3), -1, np.int64)
    nodes = list(range(n))
    distances = distances.copy()
    for joint in range(n, 2 * n - 3):
        totals = distances.sum(axis=1)
        criterion = (len(nodes) - 2) * distances - totals[:, None] - totals
        np.fill_diagonal(criterion, np.inf)
        a, b = sorted(divmod(int(criterion.argmin()), len(nodes)))
        links[joint, 1:] = nodes[a], nodes[b]
        links[[nodes[a], nodes[b]], 0] = joint
        distances[a] = distances[:, a] = (distances[a] + distances[b] - distances[a, b]) / 2
        distances = np.delete(np.delete(distances, b, axis=0), b, axis=1)
        nodes[a] = joint
        del nodes[b]
    links[-1] = nodes
    links[nodes, 0] = len(links) - 1
    return links


def children(links: I64s, node: int, parent: int) -> list[int]:
    return [other for other in links[node].tolist() if other not in (parent, -1)]


def descend(links: I64s, root: int) -> Iterator[tuple[int, int]]:
    """Each node with its parent, depth first. The root's parent is -1."""
    pending = [(root, -1)]
    while pending:
        node, parent = pending.pop()
        yield node, parent
        pending += [(child, node) for child in reversed(children(links, node, parent))]


def canonical(links: I64s) -> I64s:
    """The same tree, numbered and ordered by its leaves alone and not by how it was found."""
    n, sides = leaf_count(links), branches(links)
    first_leaves = np.where(links >= 0, sides.argmax(axis=2), n)
    ordered = np.take_along_axis(links, first_leaves.argsort(axis=1, kind="stable"), axis=1)
    old = [*range(n), *(node for node, _ in descend(ordered, 0) if node >= n)]
    return np.append(np.argsort(old), -1)[ordered[old]]


def on_a_grid(distances: Floats) -> Floats:
    """Between 0 and 1, in steps whose sums are exact. What ties then does so on any processor."""
    apart = ~np.eye(len(distances), dtype=np.bool_)
    shifted = np.where(apart, distances - distances[apart].min(), 0.0)
    return np.ascontiguousarray(np.rint(shifted / (shifted.max() or 1.0) * _STEPS) / _STEPS)


def branches(links: I64s) -> Flags:
    """For each node and slot, which leaves lie that way."""
    n = leaf_count(links)
    beyond = np.zeros((len(links), 3, n), np.bool_)
    neighbours = links.tolist()
    for node, parent in reversed(list(descend(links, 0))[1:]):
        below = beyond[node].any(axis=0) if node >= n else np.arange(n) == node
        beyond[parent, neighbours[parent].index(node)] = below
        beyond[node, neighbours[node].index(parent)] = ~below
    return beyond


def quartet_cost(links: I64s, distances: Floats) -> float:
    """C(T): the sum over quartets of d(u, v) + d(w, x), where the tree pairs them as uv|wx."""
    sides = branches(links)[leaf_count(links) :].astype(np.float64)
    sizes = sides.sum(axis=2)
    between = (np.roll(sides, 1, axis=1) @ distances * np.roll(sides, 2, axis=1)).sum(axis=2)
    return float((sizes * (sizes - 1) / 2 * between).sum())


def ring_order(links: I64s, distances: Floats) -> list[int]:
    """The leaves around the tree, with its branches flipped so that the ring is shortest.

    Exact, by Bar-Joseph's dynamic programme on the tree that hangs from leaf 0. The ring starts
    there, and goes towards the lower of that leaf's two neighbours.
    """
    n, distances = leaf_count(links), on_a_grid(distances)
    # path[u, v]: the shortest order of the smallest subtree with u and v that has them as its ends.
    path = np.zeros((n, n))
    halves: dict[int, list[int]] = {}
    leaves = {leaf: np.array([leaf]) for leaf in range(n)}

    def ends(node: int) -> Floats:
        """`path` among a subtree's leaves, infinite where two cannot be its opposite ends."""
        lengths: Floats = path[np.ix_(leaves[node], leaves[node])]
        if node >= n:
            split = len(leaves[halves[node][0]])
            lengths[:split, :split] = lengths[split:, split:] = np.inf
        return lengths

    for node, parent in reversed(list(descend(links, 0))):
        if node >= n:
            left, right = halves[node] = children(links, node, parent)
            across = np.ix_(leaves[left], leaves[right])
            path[across] = _min_plus(_min_plus(ends(left), distances[across]), ends(right))
            path.T[across] = path[across]
            leaves[node] = np.concatenate([leaves[left], leaves[right]])

    top = int(links[0, 0])
    closing = distances[0, leaves[top]]
    first, last = _argmin(ends(top) + closing[:, None] + closing)
    ring, pending = [0], [(top, leaves[top][first], leaves[top][last])]
    while pending:
        node, first, last = pending.pop()
        if node < n:
            ring.append(node)
            continue
        left, right = halves[node] if first in leaves[halves[node][0]] else halves[node][::-1]
        before = ends(left)[leaves[left] == first].T
        after = ends(right)[leaves[right] == last]
        i, j = _argmin(before + distances[np.ix_(leaves[left], leaves[right])] + after)
        pending += [(right, leaves[right][j], last), (left, first, leaves[left][i])]
    return ring if ring[1] < ring[-1] else [0, *ring[:0:-1]]


def _min_plus(a: Floats, b: Floats) -> Floats:
    return np.array([(row[:, None] + b).min(axis=0) for row in a])


def _argmin(table: Floats) -> tuple[int, int]:
    return divmod(int(table.argmin()), len(table[0]))
