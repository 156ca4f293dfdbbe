"""Sources to runs that hold exactly the documents that count, with the record of what did not."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pyroaring import BitMap64

from nwdindex.corpus.discovery import Plan
from nwdindex.corpus.formats import BY_NAME
from nwdindex.corpus.recognition import format_by_name
from nwdindex.corpus.sources import FileSource
from nwdindex.indexing import pages
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.cluster import connected, run_on_cluster
from nwdindex.indexing.local import run_locally
from nwdindex.indexing.progress import progress_bar
from nwdindex.indexing.recipe import Recipe
from nwdindex.indexing.task import LISTED_BAD_RECORDS, Receipt
from nwdindex.kernels.arrays import offsets_of
from nwdindex.machine import on_threads
from nwdindex.segment.invert import without
from nwdindex.segment.reader import Segment
from nwdindex.segment.writer import Part, write_segment
from nwdindex.store.manifest import SourceEntry

UNLISTED = "bad record, beyond those listed"


@dataclass(frozen=True)
class Corpus:
    """Documents in segments, and what a manifest says of where they came from."""

    parts: list[Part]
    pages: pages.PageSets
    sources: list[SourceEntry]
    skipped: Counter[str]
    skipped_files: list[dict[str, str]]
    bad_records: list[str]


def ingest(
    plan: Plan, recipe: Recipe, budget: Budget, work: Path, scheduler: Any, progress: bool
) -> Corpus:
    budget = _beside(plan, budget)
    with contextlib.ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(connected(scheduler))
        advance = stack.enter_context(progress_bar(progress, "Reading", plan.total_bytes))
        if client is None:
            numbered = ((number, source.name, source) for number, source in enumerate(plan.sources))
            receipts = run_locally(numbered, recipe, budget, work, advance)
            records = [source.record() for source in plan.sources]
        else:
            receipts, records = run_on_cluster(client, plan.sources, recipe, budget, work, advance)

    stale, seen = pages.find_stale(lambda: _page_tables(receipts))
    skipped = sum((Counter(receipt.skipped) for receipt in receipts), Counter[str]())
    all_bad = itertools.chain.from_iterable(receipt.bad_records() for receipt in receipts)
    bad = list(itertools.islice(all_bad, LISTED_BAD_RECORDS))
    unlisted = sum(receipt.bad_count for receipt in receipts) - len(bad)
    skipped += Counter({pages.OLDER_COPY: len(stale), UNLISTED: unlisted})
    documents = [0] * len(records)
    first = 0
    for receipt in receipts:
        for source, count in receipt.documents:
            documents[source] += count - stale.range_cardinality(first, first + count)
            first += count
    return Corpus(
        _drop([run for receipt in receipts for run in receipt.runs], stale, work, budget.jobs),
        seen,
        [
            SourceEntry(
                name=r.name, format=r.format, bytes=r.bytes, sha256=r.sha256, documents=count
            )
            for r, count in zip(records, documents, strict=True)
        ],
        skipped,
        [{"name": name, "reason": reason} for name, reason in plan.skipped_files],
        bad,
    )


def _beside(plan: Plan, budget: Budget) -> Budget:
    files = [f for source in plan.sources if isinstance(source, FileSource) for f in source.files]
    return budget.beside(
        len(files), any(format_by_name(f.name) is BY_NAME["parquet"] for f in files)
    )


def _page_tables(receipts: list[Receipt]) -> Iterator[pages.PageTables]:
    first = 0
    for receipt in receipts:
        yield receipt.pages(first)
        first += sum(run.documents for run in receipt.runs)


def _drop(runs: list[Part], stale: BitMap64, work: Path, jobs: int) -> list[Part]:
    """The runs without the stale documents, which are numbered through all of them."""
    firsts = offsets_of(np.array([run.documents for run in runs], np.int64)).tolist()

    def rewrite(number: int) -> Part | None:
        run, first = runs[number], firsts[number]
        gone = list(stale & BitMap64(range(first, first + run.documents))) if stale else []
        if len(gone) in (0, run.documents):
            return None if gone else run
        dropped = np.zeros(run.documents, np.bool_)
        dropped[np.array(gone) - first] = True
        return write_segment(work, without(Segment(run.path), dropped), durable=False)

    return [run for run in on_threads(rewrite, range(len(runs)), jobs) if run]
