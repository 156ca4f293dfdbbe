"""Tasks on this machine: one thread cuts the sources up, and the others parse and invert."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from pathlib import Path

from nwdindex.corpus.model import Split
from nwdindex.indexing.progress import Advance
from nwdindex.indexing.recipe import Budget, Recipe
from nwdindex.indexing.task import Input, Receipt, cut_tasks, is_oversized, run_task
from nwdindex.machine import stream_on_threads


def run_locally(
    sources: Iterable[tuple[int, str, Split]],
    recipe: Recipe,
    budget: Budget,
    work: Path,
    advance: Advance,
) -> list[Receipt]:
    """Index sources or parts of them, each given with its source's number and name."""
    # No variable may keep a chunk alive once its task has parsed it: it can be 256 MB.
    inputs = chain.from_iterable(
        map(partial(Input, number, name), source.chunks(budget.jobs, advance, budget.for_reading))
        for number, name, source in sources
    )
    return list(
        stream_on_threads(
            lambda task: run_task(task, recipe, budget, work),
            cut_tasks(inputs),
            budget.jobs,
            alone=is_oversized,
        )
    )
