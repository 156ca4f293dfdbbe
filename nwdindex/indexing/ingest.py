"""Sources to runs that hold exactly the documents that count, with the record of what did not."""

import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nwdindex.corpus.plan import Plan
from nwdindex.corpus.recognition import format_by_name
from nwdindex.corpus.sources import FileSource
from nwdindex.indexing import pages
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.cluster import run_on_cluster
from nwdindex.indexing.contents import Corpus, source_entries
from nwdindex.indexing.copies import COPY
from nwdindex.indexing.local import run_locally
from nwdindex.indexing.progress import progress_bar
from nwdindex.indexing.recipe import Recipe
from nwdindex.indexing.task import LISTED_BAD_RECORDS, Receipt
from nwdindex.workers import Cluster

UNLISTED = "bad record, beyond those listed"


def ingest(
    plan: Plan,
    recipe: Recipe,
    budget: Budget,
    work: Path,
    cluster: Cluster | None,
    progress: bool,
    keep_copies: bool = False,
) -> Corpus:
    """`keep_copies` is for replacements, of which a later one may bring back an earlier text."""
    budget = _beside(plan, budget)
    with progress_bar(progress, "Reading", plan.total_bytes) as advance:
        if cluster is None:
            numbered = ((number, source.name, source) for number, source in enumerate(plan.sources))
            receipts = run_locally(numbered, recipe, budget, work, advance)
            records = [source.record() for source in plan.sources]
        else:
            receipts, records = run_on_cluster(cluster, plan.sources, recipe, budget, work, advance)

    if any(receipt.runs for receipt in receipts):
        plan.check_fields(name for receipt in receipts for name in receipt.offered)
        notes = sum((Counter(receipt.notes) for receipt in receipts), Counter[str]())
        plan.report(notes, {row for receipt in receipts for row in receipt.partners})
    stale, seen = pages.find_stale(lambda: _page_tables(receipts))
    skipped = sum((Counter(receipt.skipped) for receipt in receipts), Counter[str]())
    all_bad = itertools.chain.from_iterable(receipt.bad_records() for receipt in receipts)
    bad = list(itertools.islice(all_bad, LISTED_BAD_RECORDS))
    unlisted = sum(receipt.bad_count for receipt in receipts) - len(bad)
    documents = [0] * len(records)
    for source, count in itertools.chain.from_iterable(receipt.documents for receipt in receipts):
        documents[source] += count
    corpus = Corpus(
        [run for receipt in receipts for run in receipt.runs],
        seen,
        source_entries(records, documents),
        skipped + Counter({UNLISTED: unlisted}),
        [{"name": name, "reason": reason} for name, reason in plan.skipped_files],
        bad,
        frozenset(format for receipt in receipts for format in receipt.page_text),
        pages.having_namings(receipt.path for receipt in receipts),
        versions=pages.find_versions(_page_tables(receipts)),
        numbered=any(receipt.numbered for receipt in receipts),
    )
    corpus = corpus.without(stale, pages.OLDER_COPY, work, budget.jobs, cluster)
    if keep_copies:
        return corpus
    copies = corpus.copies(budget).numbers
    return corpus.without(copies, COPY, work, budget.jobs, cluster)


def _beside(plan: Plan, budget: Budget) -> Budget:
    files = [f for source in plan.sources if isinstance(source, FileSource) for f in source.files]
    return budget.beside(
        len(files), any(getattr(format_by_name(f.name), "extra", "") == "parquet" for f in files)
    )


def _page_tables(receipts: list[Receipt]) -> Iterator[pages.PageTables]:
    first = 0
    for receipt in receipts:
        yield receipt.pages(first)
        first += sum(run.documents for run in receipt.runs)
