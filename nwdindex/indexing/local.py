"""Tasks on this machine: readers cut the sources up, and workers parse and invert.

Decompressing a file is serial, so one reader would hold back many workers. So the sources are
divided into lanes, by their sizes alone, and several lanes are read at once. No task spans two.
A multistream dump is cut into lanes between its streams.
"""

import contextlib
import itertools
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nwdindex.corpus.model import Chunk, ReadingMemoryError, Split
from nwdindex.corpus.sources import FileSource
from nwdindex.corpus.splits import SeveralDumpsError, Streams
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.recipe import Recipe
from nwdindex.indexing.task import Receipt, SourcedChunk, cut_tasks, is_oversized, run_task
from nwdindex.progress import Advance

LANE_BYTES = 32 << 20
"""The least stored bytes of a lane. Each ends with a short task, which makes more to merge."""

Numbered = tuple[int, str, Split]
"""A source or a part of one, with the source's number and name."""


def read_inputs(
    sources: Iterable[Numbered], budget: Budget, advance: Advance, readers: int = 1
) -> Generator[SourcedChunk, None, None]:
    with budget.reading():
        for number, name, source in sources:
            jobs = budget.jobs
            if isinstance(source, Streams) and readers > 1:
                # Readers of like parts share the cores out, but a lone decoder would hold the GIL.
                jobs = max(jobs // readers, 2)
            # No variable may keep a chunk alive once its task has parsed it: it can be 256 MB.
            yield from map(
                partial(SourcedChunk, number, name),
                source.chunks(jobs, advance, budget.for_each_reader(readers)),
            )


def run_locally(
    sources: Iterable[Numbered], recipe: Recipe, budget: Budget, work: Path, advance: Advance
) -> list[Receipt]:
    sources = list(sources)
    run = partial(run_task, recipe=recipe, budget=budget, work=work)

    def do(lanes: list[list[Numbered]]) -> list[Receipt]:
        if (readers := min(budget.readers, len(lanes))) > 1:
            # What needs more than a reader's share gets all, below. No task is done twice.
            with contextlib.suppress(ReadingMemoryError):
                return _Shift(run, budget, advance, readers).do(lanes)
        return _Shift(run, budget, advance, 1).do(lanes)

    # A pipe or an iterable is read once, and by the caller's thread.
    if not all(isinstance(s, FileSource) and s.files[0].size is not None for _, _, s in sources):
        return do([sources])
    with contextlib.suppress(SeveralDumpsError):
        return do(_lanes(sources, split=True))
    return do(_lanes(sources, split=False))


@dataclass(frozen=True)
class _Hashing:
    """The one pass over all of a file whose parts are read apart."""

    source: FileSource

    def chunks(self, jobs: int, progress: Advance, memory: int) -> Iterator[Chunk]:
        self.source.digest()
        return iter(())


def _lanes(sources: list[Numbered], split: bool) -> list[list[Numbered]]:
    lanes: list[list[Numbered]] = []
    size = LANE_BYTES
    for number, name, source in sources:
        assert isinstance(source, FileSource)
        parts = source.splits(LANE_BYTES) if split and name.endswith(".bz2") else []
        if parts and isinstance(parts[0], Streams):
            lanes += [[(number, name, part)] for part in (_Hashing(source), *parts)]
            size = LANE_BYTES
            continue
        if size >= LANE_BYTES:
            lanes.append([])
            size = 0
        lanes[-1].append((number, name, source))
        size += sum(file.size or 0 for file in source.files)
    return lanes


class _Shift:
    """One pass over some lanes. A reader holds its next task until a worker is free."""

    def __init__(
        self,
        run: Callable[[list[SourcedChunk]], Receipt],
        budget: Budget,
        advance: Advance,
        readers: int,
    ) -> None:
        self._run, self._jobs, self._readers = run, budget.jobs, readers
        self._read = partial(read_inputs, budget=budget, advance=advance, readers=readers)
        self._workers = ThreadPoolExecutor(budget.jobs)
        self._free = threading.Semaphore(budget.jobs)
        self._turn = threading.Lock()
        # Earlier lanes go on after a failure, so that the first fault is the one reported.
        self._failed_lanes: list[int] = []

    def do(self, lanes: Sequence[list[Numbered]]) -> list[Receipt]:
        with self._workers, ThreadPoolExecutor(self._readers) as readers:
            try:
                started: Iterable[list[Future[Receipt]]]
                if self._readers > 1:
                    started = readers.map(self._start_lane, itertools.count(), lanes)
                else:
                    started = list(map(self._start_lane, itertools.count(), lanes))
                return [task.result() for lane in started for task in lane]
            finally:
                self._failed_lanes.append(0)

    def _start_lane(self, number: int, lane: list[Numbered]) -> list[Future[Receipt]]:
        started = []
        # Closed even on failure, because a decoder may have threads of its own.
        with self._failing(number), contextlib.closing(self._read(lane)) as inputs:
            tasks = cut_tasks(inputs)
            while all(number < failed for failed in self._failed_lanes):
                if (task := next(tasks, None)) is None:
                    break
                started.append(self._start(number, task))
        return started

    def _start(self, lane: int, task: list[SourcedChunk]) -> Future[Receipt]:
        places = self._jobs if is_oversized(task) else 1

        def work() -> Receipt:
            try:
                with self._failing(lane):
                    return self._run(task)
            finally:
                self._free.release(places)

        with self._turn:
            for _ in range(places):
                self._free.acquire()
        if places < self._jobs:
            return self._workers.submit(work)
        done: Future[Receipt] = Future()  # it has the memory to itself, so nothing is read ahead
        done.set_result(work())
        return done

    @contextlib.contextmanager
    def _failing(self, lane: int) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._failed_lanes.append(lane)
            raise
