"""How often the 95% interval holds the true NWD, on corpora drawn from a known population.

    python benchmarks/interval_coverage.py [--trials 1000]

The population is two million simulated documents of uneven length. Each has a subject that sets
how often its units hold x and y, so the units of one document are far from independent. Every
trial draws a corpus from it, and asks whether the interval holds the population's NWD.
"""

import argparse

import numpy as np

from nwdindex.distance.bootstrap import bootstrap
from nwdindex.distance.measures import MEASURES

NWD = MEASURES["nwd"]


def population(size, random, *, passages, rates=(0.05, 0.03)):
    """Rows of units, f(x), f(y) and f(x, y), with a column for each document."""
    units = np.ceil(random.lognormal(1.5, 1.0, size)).astype(np.int64)
    subject = random.gamma(0.2, 5.0, size)
    px, py = (1 - np.exp(-rate * subject * random.gamma(2, 0.5, size) / 5) for rate in rates)
    fx = random.binomial(units, px)
    joint = random.binomial(fx, py)
    counts = np.array([units, fx, joint + random.binomial(units - fx, py), joint])
    if passages:
        return counts
    held = counts > 0
    return np.array([held[0], held[1], held[2], held[1] & held[2]], np.int64)


def coverage(counts, documents, trials, random):
    """The share of intervals that hold the truth, among corpora in which the terms meet."""
    n, fx, fy, fxy = counts.sum(axis=1)
    truth = NWD(fx, fy, fxy, n)
    held, meetings = [], []
    for seed in range(trials):
        units, fx, fy, fxy = counts[:, random.integers(counts.shape[1], size=documents)]
        interval = bootstrap(units, [fx, fy], fxy, NWD, units.sum(), seed=seed)
        if interval.documents:
            held.append(interval.low <= truth <= interval.high)
            meetings.append(interval.documents)
    return np.mean(held), np.mean(meetings)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    random = np.random.default_rng(0)
    print(
        "| unit | documents | mean documents where the terms meet | coverage |\n|---|--:|--:|--:|"
    )
    for unit, sizes in (("document", (150, 600, 3000)), ("passage", (600, 3000, 30_000))):
        counts = population(2_000_000, random, passages=unit == "passage")
        for documents in sizes:
            share, meetings = coverage(counts, documents, trials, random)
            print(f"| {unit} | {documents:,} | {meetings:.0f} | {share:.1%} |", flush=True)


if __name__ == "__main__":
    main()
