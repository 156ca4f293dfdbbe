"""The documents that a build would index, without the index."""

import itertools
import logging
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import zstandard
from pyroaring import BitMap64

from nwdindex.corpus.batches import as_text
from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import Batch, Document, ReadOptions
from nwdindex.corpus.plan import Plan
from nwdindex.corpus.recognition import format_by_name
from nwdindex.corpus.sources import FileSource
from nwdindex.corpus.tags import ids_in, take_tags
from nwdindex.errors import InputError, StorageError
from nwdindex.indexing import pages
from nwdindex.indexing.admission import admit
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.contents import source_entries
from nwdindex.indexing.copies import MANY_FILES, find_copies, id_keys
from nwdindex.indexing.local import read_inputs
from nwdindex.indexing.run import digests_of
from nwdindex.indexing.task import SourcedChunk, is_oversized
from nwdindex.kernels.arrays import I64s
from nwdindex.machine import stream_on_threads
from nwdindex.text.normalizer import Normalizer
from nwdindex.text.scanner import Scanner


def extract(sources: Any, options: ReadOptions, budget: Budget) -> Iterator[Document]:
    plan = discover(sources, options)

    def parse(item: SourcedChunk) -> tuple[int, Batch]:
        batch = item.chunk.parse()
        take_tags(batch, plan.options.tag_fields, plan.options.keep_fields)
        admit(batch, item.source_name, Scanner(Normalizer()), options.skip_bad)
        return item.source, batch

    numbered = ((number, source.name, source) for number, source in enumerate(plan.sources))
    inputs = read_inputs(numbered, budget, lambda amount: None)
    batches = stream_on_threads(parse, inputs, budget.jobs, lambda item: is_oversized([item]))
    left_out = _LeftOut()
    found = 0
    files = [f for source in plan.sources if isinstance(source, FileSource) for f in source.files]
    several = len(files) > 1 or any(
        getattr(format_by_name(f.name), "name", "") in MANY_FILES for f in files
    )
    for source, batch in (noted := ((n, left_out.note(batch)) for n, batch in batches)):
        if several or batch.pages:
            rest = itertools.chain([(source, batch)], noted)
            documents = _counted_once(rest, plan, budget)
        else:
            documents = _documents(batch)
        for document in documents:
            found += 1
            yield document
    left_out.report(plan.skipped_files)
    if not found:
        names = ", ".join(source.name for source in plan.sources[:5])
        raise InputError(f"the corpus is empty: no document in {names or 'the input'}")
    plan.check_fields(left_out.offered)
    plan.report(left_out.notes, left_out.partners)


class _LeftOut:
    """There is no manifest to record what was skipped, so it goes to the log."""

    def __init__(self) -> None:
        self._log = logging.getLogger("nwdindex")
        self._skipped: Counter[str] = Counter()
        self.offered: dict[str, None] = {}
        self.notes: Counter[str] = Counter()
        self.partners: set[str] = set()

    def note(self, batch: Batch) -> Batch:
        self._skipped += batch.skipped
        self.offered |= batch.offered
        self.notes += batch.notes
        self.partners |= batch.partners
        for problem in batch.bad:
            self._log.warning("Skipped %s", problem)
        return batch

    def report(self, files: list[tuple[str, str]]) -> None:
        for name, reason in files:
            self._log.warning("Skipped %s: %s", name, reason)
        for reason, count in sorted(self._skipped.items()):
            self._log.info("Skipped %s: %s", f"{count:,}", reason)


def _documents(batch: Batch) -> Iterator[Document]:
    for i, (label, title, text) in enumerate(
        zip(batch.ids, batch.titles, batch.texts, strict=True)
    ):
        fields = {name: values[i].decode() for name, values in batch.fields.items()}
        for name, lines in batch.tags.items():
            fields.setdefault(name, as_text([id.decode() for id in ids_in(lines[i])]))
        yield Document(label.decode(), text.decode(), title.decode() or None, fields)


class _Keys:
    """What tells copies apart, in a row for each document: its source, digest and id."""

    def __init__(self, rows: I64s) -> None:
        self._rows = rows

    def digests(self, start: int, stop: int) -> I64s:
        return self._rows[start:stop, 1]

    def ids(self, start: int, stop: int) -> I64s:
        return self._rows[start:stop, 2]


def _counted_once(
    batches: Iterator[tuple[int, Batch]], plan: Plan, budget: Budget
) -> Iterator[Document]:
    """Which copies count is known only at the end, so the batches wait in a nameless file."""
    with tempfile.TemporaryFile() as texts, tempfile.TemporaryFile() as versions:
        total, keys = 0, []
        for source, batch in batches:
            _spool(versions, pages.tabulate(batch.pages, total))
            total += len(batch.ids)
            digests = np.frombuffer(digests_of(batch), np.int64)[::2]
            keys.append(np.c_[np.full(len(digests), source), digests, id_keys(batch.ids)])
            batch.pages = []
            _spool(texts, batch)
        stale, wikis = pages.find_stale(lambda: _unspool(versions))
        rows = np.delete(np.concatenate(keys), list(stale), axis=0)
        counts = np.bincount(rows[:, 0], minlength=len(plan.sources)).tolist()
        sources = source_entries([source.record() for source in plan.sources], counts)
        copies = find_copies(sources, _Keys(rows), len(wikis), budget).numbers
        documents = itertools.chain.from_iterable(map(_documents, _unspool(texts)))
        yield from _without(_without(documents, stale), copies)


def _without(documents: Iterator[Document], gone: BitMap64) -> Iterator[Document]:
    return (document for number, document in enumerate(documents) if number not in gone)


def _spool(file: IO[bytes], value: object) -> None:
    try:
        pickle.dump(zstandard.compress(pickle.dumps(value), 1), file)
        file.flush()
    except OSError as error:
        raise StorageError(
            f"cannot write to {tempfile.gettempdir()}: {error.strerror}; TMPDIR names another place"
        ) from error


def _unspool(file: IO[bytes]) -> Iterator[Any]:
    end = file.seek(0, 2)
    file.seek(0)
    while file.tell() < end:
        yield pickle.loads(zstandard.decompress(pickle.load(file)))
