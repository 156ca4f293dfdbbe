"""Time the quartet tree search on easy, typical and hard matrices.

python benchmarks/trees.py [--leaves 50 200] [--json]
"""

import argparse
import json
import time

import numpy as np

from nwdindex import machine, quartet_tree
from nwdindex.learn.trees.shape import neighbour_joining, quartet_cost


def path_lengths(n, random):
    """The distances along a random tree, which the search must recover with S(T) = 1."""
    distances = np.zeros((n, n))
    subtrees = [[leaf] for leaf in range(n)]
    while len(subtrees) > 1:
        joined = []
        for _ in range(2):
            leaves = subtrees.pop(random.integers(len(subtrees)))
            inside = np.isin(np.arange(n), leaves)
            distances += random.uniform(0.1, 1) * (inside[:, None] != inside)
            joined += leaves
        subtrees.append(joined)
    return distances


def clusters(n, random):
    """Overlapping clouds of about eight points in 20 dimensions, much like lists of words."""
    centres = 0.7 * random.normal(size=(n // 8 + 1, 20))
    points = centres[random.integers(len(centres), size=n)] + random.normal(size=(n, 20))
    return np.linalg.norm(points[:, None] - points, axis=2)


def noise(n, random):
    """No structure at all, so the runs seldom agree and the search does all it may."""
    half = np.triu(random.random((n, n)), 1)
    return half + half.T


def measure(kind, n):
    distances = kind(n, np.random.default_rng(0))
    wall, cpu = time.perf_counter(), time.process_time()
    tree = quartet_tree(distances, [str(leaf) for leaf in range(n)])
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    start = quartet_cost(neighbour_joining(distances), distances)
    return {
        "matrix": kind.__name__,
        "leaves": n,
        "seconds": round(wall, 1),
        "cpu_seconds": round(cpu, 1),
        "score": round(tree.score, 4),
        "cost_against_start": round(quartet_cost(tree.links, distances) / start, 4),
        "agreeing": f"{tree.agreeing}/{tree.runs}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--leaves", type=int, nargs="+", default=[50, 200])
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    measure(noise, 8)  # compiles the kernels
    rows = []
    for n in args.leaves:
        for kind in (path_lengths, clusters, noise):
            rows.append(measure(kind, n))
            if not args.json:
                print("  ".join(f"{key}={value}" for key, value in rows[-1].items()), flush=True)
    if args.json:
        print(json.dumps({"cores": machine.cores(), "trees": rows}))


if __name__ == "__main__":
    main()
