"""The search for the tree of least quartet cost."""

from dataclasses import dataclass
from random import Random

import numpy as np

from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.learn.trees.annealing import cost_bounds, sweep
from nwdindex.learn.trees.shape import (
    branches,
    canonical,
    neighbour_joining,
    on_a_grid,
    quartet_cost,
)
from nwdindex.machine import on_threads

# The search ends when this many runs have reached the least cost seen, or after the last round.
AGREEMENT = 4
RUNS_PER_ROUND = 6
# How often each run of a round reheats its tree. Beyond FULL_EFFORT_LEAVES there is less of it,
# so that the time stays about the same.
REHEATS = (30, 100, 200)
FULL_EFFORT_LEAVES = 170
_MOST_DESCENDED_LEAVES = 100


@dataclass(frozen=True)
class Outcome:
    links: I64s
    score: float
    runs: int
    agreeing: int


def search(distances: Floats, seed: int) -> Outcome:
    """The best tree found for a finite, symmetric matrix with a zero diagonal."""
    distances = on_a_grid(distances)
    annealer = _Annealer(distances)
    results: list[tuple[int, I64s]] = []
    effort = min(1.0, (FULL_EFFORT_LEAVES / len(distances)) ** 3)
    random = Random(seed)
    for reheats in REHEATS:
        runs = [(random.getrandbits(32), int(reheats * effort)) for _ in range(RUNS_PER_ROUND)]
        results += on_threads(lambda run: annealer.run(*run), runs)
        least, links = min(results, key=lambda result: result[0])
        agreeing = sum(cost == least for cost, _ in results)
        if agreeing >= AGREEMENT:
            break
    links = canonical(links)
    return Outcome(links, _score(links, distances), len(results), agreeing)


def quick_tree(distances: Floats) -> I64s:
    """The neighbour-joining tree, moved to a local minimum of the cost unless it is large."""
    distances = on_a_grid(distances)
    if len(distances) > _MOST_DESCENDED_LEAVES:
        return neighbour_joining(distances)
    return _Annealer(distances).descend()


def _score(links: I64s, distances: Floats) -> float:
    """S(T). Where all trees cost the same, each is as good as a tree can be."""
    least, most = cost_bounds(distances)
    if most - least <= 1e-12 * most:
        return 1.0
    return min(1.0, round((most - quartet_cost(links, distances)) / (most - least), 10))


class _Annealer:
    """Simulated annealing from the neighbour-joining tree. Costs are relative to that tree's."""

    def __init__(self, distances: Floats) -> None:
        n = len(distances)
        # As fine as integers can be while a cost, which is below n**4 of them, fits in 63 bits.
        self.distances = np.rint(distances * min(2**61 // n**4, 2**44)).astype(np.int64)
        self.totals = self.distances.sum(axis=1)
        self.links = neighbour_joining(distances)
        sides = branches(self.links)
        self.cuts = (sides @ self.distances * ~sides).sum(axis=2)
        # What a leaf's own distance from everything adds is the same in every tree.
        means = self.totals / (n - 1)
        residues = (self.distances - means[:, None] - means)[np.triu_indices(n, 1)]
        spread = max(float(residues.std()), 1.0)
        # When hot, leaves roam the whole tree. When cold, even neighbours keep their places.
        self.hot, self.cold = 0.3 * spread * n**3, 0.1 * spread * n

    def run(self, seed: int, reheats: int) -> tuple[int, I64s]:
        """Cool slowly, then keep those of many brief reheatings that end in a cheaper tree.

        This reached the best known cost more often than one long cooling of as many sweeps.
        """
        random = np.random.RandomState(seed)  # unlike Generator's, its stream is frozen
        cost, links, cuts = 0, self.links, self.cuts
        schedules = [np.geomspace(self.hot, self.cold, 60)] + [
            np.geomspace(self.hot / 100**depth, 3 * self.cold, 5)
            for depth in random.random_sample(reheats)
        ]
        for temperatures in schedules:
            new_links, new_cuts = links.copy(), cuts.copy()
            change = self._cool(new_links, new_cuts, temperatures, random)
            if change < 0:
                cost, links, cuts = cost + change, new_links, new_cuts
        return cost, links

    def descend(self) -> I64s:
        self._cool(self.links, self.cuts, np.empty(0), np.random.RandomState(0))
        return self.links

    def _cool(
        self, links: I64s, cuts: I64s, temperatures: Floats, random: np.random.RandomState
    ) -> int:
        """Go through `temperatures` and on to a local minimum. Return the change in cost."""
        scratch = np.empty((2, len(links)), np.int64)

        def step(temperature: float) -> int:
            chances = random.random_sample(links.shape)
            return sweep(self.distances, self.totals, links, cuts, temperature, chances, scratch)

        change = sum(map(step, temperatures.tolist()))
        while gain := step(0.0):
            change += gain
        return change
