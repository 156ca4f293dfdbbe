"""A segment's documents as new runs, without their sources, to upgrade it."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from nwdindex.corpus.model import Batch, Origin
from nwdindex.indexing.recipe import Recipe
from nwdindex.indexing.run import Run
from nwdindex.kernels.arrays import I64s, even_cuts
from nwdindex.machine import stream_on_threads
from nwdindex.progress import progress_bar
from nwdindex.segment import columns
from nwdindex.segment.forward import stored_texts
from nwdindex.segment.reader import Segment
from nwdindex.segment.writer import Part

_TASK_POSITIONS = 1 << 22
_BATCH_POSITIONS = 1 << 16
_DOCUMENT_WEIGHT = 4
_ANY_NUMBER_OF_TOKENS = 1 << 27  # these documents have been indexed once, so they fit


def upgraded(
    parts: Sequence[Part], recipe: Recipe, work: Path, jobs: int, progress: bool
) -> list[Part]:
    """The same documents, with a forward stream wherever format version 1 has a column of text."""
    old = [part for part in parts if recipe.text and not Segment(part.path).has_stream]
    runs: dict[Part, list[Part]] = {}
    total = sum(part.documents for part in old)
    with progress_bar(progress and bool(old), "Upgrading", total, " documents") as advance:
        for part in old:
            segment, runs[part] = Segment(part.path), []
            tasks = _shares(segment, np.arange(part.documents), _TASK_POSITIONS)
            work_on = functools.partial(_scanned_again, segment, recipe=recipe, work=work)
            for made in stream_on_threads(work_on, tasks, jobs):
                runs[part] += made
                advance(sum(run.documents for run in made))
    return [run for part in parts for run in runs.get(part, [part])]


def _shares(segment: Segment, documents: I64s, positions: int) -> Iterator[I64s]:
    starts = segment.document_starts()
    weights = starts[documents + 1] - starts[documents] + _DOCUMENT_WEIGHT
    return (documents[cut] for cut in even_cuts(weights, positions))


def _scanned_again(segment: Segment, documents: I64s, recipe: Recipe, work: Path) -> list[Part]:
    recipe = replace(recipe, sets={})  # format version 1 has none
    runs, run = [], Run(recipe, _ANY_NUMBER_OF_TOKENS)
    for share in _shares(segment, documents, _BATCH_POSITIONS):
        ids, titles = (segment.values(name, share) for name in (columns.ID, columns.TITLE))
        fields = {name: segment.values(columns.field_column(name), share) for name in recipe.fields}
        texts = list(stored_texts(segment, share, recipe.counted(titles)))
        files = [Origin("", path) for path in segment.values(columns.FILE, share)]
        batch = Batch(ids, titles, texts, fields, origins=files)
        batch.owners = segment.values(columns.OWNER, share)
        run.add(batch, str(segment.file.path))
        if run.room < 0 or share[-1] == documents[-1]:
            runs.append(run.write(work))
            run = Run(recipe, _ANY_NUMBER_OF_TOKENS)
    return runs
