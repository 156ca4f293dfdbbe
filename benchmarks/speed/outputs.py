"""Writing large results out, on the real corpus."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same

TERMS = 1000


def outputs(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    index = corpora.index(large=False)
    words = index.terms(top=TERMS).terms
    with tempfile.TemporaryDirectory() as folder:
        paths = {ending: Path(folder, f"matrix.{ending}") for ending in ("npy", "tsv", "csv")}
        sides = {ending: partial(index.write_matrix, path, words) for ending, path in paths.items()}
        sides["npy"]()
        times, _, _ = timer.interleave(sides)
        cells = np.loadtxt(paths["tsv"], delimiter="\t", skiprows=1, usecols=range(1, TERMS + 1))
        same("the matrix", np.array_equal(cells, np.load(paths["npy"])))
    for ending in ("tsv", "csv"):
        work = f"a million cells to .{ending}"
        yield Row(work, "the same to .npy", times[ending], times["npy"], 1 / 5, is_bound=True)

    pairs = index.pairs([(x, y) for x in words[:250] for y in words])
    frame = pairs.to_frame()
    times, answers, _ = timer.interleave(
        {
            "nwdindex": lambda: "".join(pairs.delimited()),
            "pandas": lambda: frame.to_csv(sep="\t", index=False, lineterminator="\n"),
        }
    )
    same("the pairs", answers["nwdindex"] == answers["pandas"])
    yield Row(f"{len(frame):,} pairs as TSV", "pandas", times["nwdindex"], times["pandas"], 2)
