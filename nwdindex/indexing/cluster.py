"""The same tasks on a Dask cluster. Its workers read the sources, and hash them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nwdindex.corpus.model import Source, SourceRecord, Split
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.local import run_locally
from nwdindex.indexing.recipe import Recipe
from nwdindex.indexing.task import Receipt
from nwdindex.progress import Advance
from nwdindex.workers import Cluster

SPLIT_BYTES = 64 << 20


class _Read(NamedTuple):
    receipts: list[Receipt]
    record: SourceRecord
    skipped: list[tuple[str, str]]


def _index(
    number: int, name: str, split: Split, recipe: Recipe, budget: Budget, work: Path
) -> list[Receipt]:
    alone = Budget(budget.memory, 1).on_this_machine()
    return run_locally([(number, name, split)], recipe, alone, work, lambda amount: None)


def _index_whole(number: int, source: Source, recipe: Recipe, budget: Budget, work: Path) -> _Read:
    receipts = _index(number, source.name, source, recipe, budget, work)
    return _Read(receipts, source.record(), source.skipped)


def _hash(source: Source) -> _Read:
    return _Read([], source.digest(), source.skipped)


def run_on_cluster(
    cluster: Cluster,
    sources: Sequence[Source],
    recipe: Recipe,
    budget: Budget,
    work: Path,
    advance: Advance,
) -> tuple[list[Receipt], list[SourceRecord]]:
    common = (recipe, budget, work.resolve())
    started: dict[int, tuple[Any, list[Any]]] = {}
    for number, source in enumerate(sources):
        splits = source.splits(SPLIT_BYTES)
        if len(splits) == 1:
            started[number] = cluster.submit(_index_whole, number, source, *common), []
        elif splits:
            hashing = cluster.submit(_hash, source)
            parts = [cluster.submit(_index, number, source.name, one, *common) for one in splits]
            started[number] = hashing, parts
    receipts: list[Receipt] = []
    records = []
    for number, source in enumerate(sources):
        if number not in started:  # standard input or an iterable, which only this process has
            receipts += run_locally([(number, source.name, source)], recipe, budget, work, advance)
            records.append(source.record())
            continue
        whole, parts = started[number]
        read: _Read = cluster.result(whole)
        receipts += read.receipts
        records.append(read.record)
        source.skipped = read.skipped
        advance(0 if parts else read.record.bytes)
        for part in parts:
            receipts += cluster.result(part)
            advance(read.record.bytes // len(parts))
    return receipts, records
