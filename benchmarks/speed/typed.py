"""Queries from their text beside tantivy, each asked once in a process that has just started.

As a program it is one such process: python -m benchmarks.speed.typed SIDE INDEX QUERIES.json
"""

import json
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.speed.timing import Row, Timer, python, same

if TYPE_CHECKING:
    from benchmarks.speed.corpora import Corpora

PROCESSES = 5
# How each side writes a kind of query. A slop of 4 is tantivy's nearest thing to NEAR/5.
KINDS: dict[str, Callable[[list[str]], tuple[str, str]]] = {
    "phrase": lambda words: ('"' + " ".join(words) + '"',) * 2,
    "AND": lambda words: (" AND ".join(words), "+" + " +".join(words)),
    "NEAR/5": lambda words: (f"{words[0]} NEAR/5 {words[-1]}", f'"{words[0]} {words[-1]}"~4'),
}


def searched(corpora: "Corpora") -> list[list[str]]:
    """The words of each query of the search benchmark, which has them as ANDs and as phrases."""
    lines = (corpora.data / "eval" / "search-queries.jsonl").read_text().splitlines()
    records = map(json.loads, lines)
    return [r["query"].replace("+", "").split() for r in records if r["tags"][0] == "intersection"]


def _titles(corpora: "Corpora") -> list[list[str]]:
    """Queries that nothing was tuned to: titles of two to four plain words."""
    titles = (article["title"].lower().split() for article in corpora.articles())
    plain = [t for t in titles if 2 <= len(t) <= 4 and all(w.isascii() and w.isalpha() for w in t)]
    return random.Random(0).sample(plain, 300)


def typed(corpora: "Corpora", timer: Timer, large: bool) -> Iterator[Row]:
    paths = {"nwdindex": corpora.index(large).path, "tantivy": corpora.tantivy(large).path}
    for source, asked in (("", searched(corpora)), (" of a title", _titles(corpora))):
        for kind, write in KINDS.items():
            texts = dict(zip(paths, zip(*map(write, asked), strict=True), strict=True))
            (file := corpora.work / "typed-texts").write_text(json.dumps(texts))
            runs = np.array(
                [
                    [json.loads(python("-m", __name__, *side, file)) for side in paths.items()]
                    for _ in range(PROCESSES)
                ]
            )
            mine, others = runs[0, :, 0]
            # A sloppy phrase reaches less far backwards than NEAR does, so it may find less.
            close = (others <= mine).all() and 2 * others.sum() > mine.sum()
            same(kind, close if kind.startswith("NEAR") else (others == mine).all())
            for average in (statistics.median, statistics.mean):
                ours, theirs = np.median(np.apply_along_axis(average, 2, runs[:, :, 1]), axis=0)
                work = f"one {kind}{source} from its text, first since opening, {average.__name__}"
                yield Row(work, "tantivy", ours, theirs, 2)


def _nwdindex(path: str) -> Callable[[str], int]:
    import nwdindex

    index, parse = nwdindex.open(path), nwdindex.parse_query
    return lambda text: index.count(parse(text))


def _tantivy(path: str) -> Callable[[str], int]:
    import tantivy

    index = tantivy.Index.open(path)
    searcher = index.searcher()
    return lambda text: searcher.search(index.parse_query(text, ["text"]), 1).count


def _ask(side: str, path: str, file: str) -> None:
    """Print the counts and the times. A first query, which is not timed, loads the code."""
    count = {"nwdindex": _nwdindex, "tantivy": _tantivy}[side](path)
    count('"horse rider"')
    found = []
    for text in json.loads(Path(file).read_text())[side]:
        started = time.perf_counter()
        found.append((count(text), time.perf_counter() - started))
    print(json.dumps(list(zip(*found, strict=True))))


if __name__ == "__main__":
    _ask(*sys.argv[1:])
