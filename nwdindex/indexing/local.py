"""Tasks on this machine: one thread cuts the sources up, and the others parse and invert."""

import contextlib
from collections.abc import Generator, Iterable
from functools import partial
from pathlib import Path

from nwdindex.corpus.model import Split
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.progress import Advance
from nwdindex.indexing.recipe import Recipe
from nwdindex.indexing.task import Receipt, SourcedChunk, cut_tasks, is_oversized, run_task
from nwdindex.machine import stream_on_threads


def read_inputs(
    sources: Iterable[tuple[int, str, Split]], budget: Budget, advance: Advance
) -> Generator[SourcedChunk, None, None]:
    """The chunks of sources or parts of them, each given with its source's number and name."""
    with budget.reading():
        for number, name, source in sources:
            # No variable may keep a chunk alive once its task has parsed it: it can be 256 MB.
            yield from map(
                partial(SourcedChunk, number, name),
                source.chunks(budget.jobs, advance, budget.for_reading),
            )


def run_locally(
    sources: Iterable[tuple[int, str, Split]],
    recipe: Recipe,
    budget: Budget,
    work: Path,
    advance: Advance,
) -> list[Receipt]:
    # Closed even on failure, because a decoder may have threads of its own.
    with contextlib.closing(read_inputs(sources, budget, advance)) as inputs:
        run = partial(run_task, recipe=recipe, budget=budget, work=work)
        return list(stream_on_threads(run, cut_tasks(inputs), budget.jobs, alone=is_oversized))
