"""What chance levels add to `pairs`, `neighbors` and `network`."""

from collections.abc import Callable, Iterator
from functools import partial
from unittest import mock

import numpy as np

import nwdindex
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same
from nwdindex.distance.chance import Margins
from nwdindex.search import batches

PAIRS, NODES = 100_000, 1_000
BESIDE = "the same without chance levels"


def _without_levels(ask: Callable[[], object], node_f: np.ndarray) -> object:
    """With no term counted by stratum, and nothing expected."""

    def nothing(margins: Margins, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.zeros(len(x))

    def one_stratum(grids: list, batch: object, strata: object, table: np.ndarray, *_: object):
        if len(table) == NODES:  # a network takes its terms' f from the table
            table[:, 0] = node_f

    with (
        mock.patch.object(batches, "stratify", one_stratum),
        mock.patch.object(Margins, "expected", nothing),
    ):
        return ask()


def chance_levels(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    index, random = corpora.index(large=False), np.random.default_rng(0)
    words = index.terms(top=20_000, dispersion=False).terms[100:]
    pairs = [(words[a], words[b]) for a, b in random.integers(len(words), size=(PAIRS, 2))]
    nodes = [words[at] for at in random.permutation(len(words))[:NODES]]

    def row(work: str, ours: Callable[[], list], plain: Callable[[], object]) -> Row:
        sides = {"with": ours, "without": plain}
        for warm_up in sides.values():
            warm_up()
        times, answers, _ = timer.interleave(sides)
        same(work, answers["with"] == answers["without"])
        return Row(work, BESIDE, times["with"], times["without"], 1 / 2, is_bound=True)

    for unit in ("document", "sentence"):

        def scored(unit: str = unit) -> list:
            return index.pairs(pairs, unit=unit).named_columns()["nwd"].tolist()

        def counted(unit: str = unit) -> list:
            f = dict(zip(words, index.frequencies(words, unit=unit).tolist(), strict=True))
            fx, fy = ([f[pair[side]] for pair in pairs] for side in (0, 1))
            joint = index.pair_counts(pairs, unit=unit)
            return nwdindex.nwd_from_counts(fx, fy, joint, index.total(unit=unit)).tolist()

        def nearest(unit: str = unit) -> list:
            return [index.neighbors(word, unit=unit).terms for word in ("horse", "music", "the")]

        def linked(unit: str = unit) -> list:
            return index.network(nodes, unit=unit).named_columns()["y"]

        yield row(f"`pairs`, {PAIRS:,} by {unit}", scored, counted)
        f = index.frequencies(nodes, unit=unit)
        for work, ask in (("`neighbors`", nearest), (f"`network` of {NODES:,} words", linked)):
            yield row(f"{work} by {unit}", ask, partial(_without_levels, ask, f))
