"""Whether a question costs what its answer holds: the same hits, in ten times the text."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same
from nwdindex import Index, Near

REPEATS = 20
QUESTIONS: dict[str, Callable[[Index], object]] = {
    "`neighbors horse` by `passage:200`": lambda ix: (
        ix.neighbors("horse", unit="passage:200").term_f
    ),
    "`neighbors horse` by sentence": lambda ix: ix.neighbors("horse", unit="sentence").term_f,
    "`the` with `saddle` by sentence": lambda ix: ix.count("the", "saddle", unit="sentence"),
    "the same by `passage:200`": lambda ix: ix.count("the", "saddle", unit="passage:200"),
    "the same by `window:10`": lambda ix: ix.count("the", "saddle", unit="window:10"),
    "`the NEAR/5 saddle`": lambda ix: ix.count(Near("the", "saddle", 5)),
}


def tenfold(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    indexes = {"once": corpora.index(large=False), "tenfold": corpora.tenfold("horse", "saddle")}

    def repeated(ask: Callable[[Index], object], index: Index) -> list[object]:
        return [ask(index) for _ in range(REPEATS)]

    for work, ask in QUESTIONS.items():
        same(work, ask(indexes["once"]) == ask(indexes["tenfold"]))
        times, _, _ = timer.interleave(
            {name: partial(repeated, ask, ix) for name, ix in indexes.items()}
        )
        each = (times["tenfold"] / REPEATS, times["once"] / REPEATS)
        yield Row(
            f"{work}, in ten times the text", "in the real corpus", *each, 1 / 2.5, is_bound=True
        )
