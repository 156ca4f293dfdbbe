"""The documents that a build would index, without the index."""

import itertools
import logging
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

import zstandard

from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import Batch, Document, ReadOptions
from nwdindex.errors import InputError, StorageError
from nwdindex.indexing import pages
from nwdindex.indexing.admission import admit
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.local import read_inputs
from nwdindex.indexing.task import SourcedChunk, is_oversized
from nwdindex.machine import stream_on_threads
from nwdindex.text.scanner import Scanner


def extract(sources: Any, options: ReadOptions, budget: Budget) -> Iterator[Document]:
    plan = discover(sources, options)

    def parse(item: SourcedChunk) -> Batch:
        batch = item.chunk.parse()
        admit(batch, item.source_name, Scanner(), options.skip_bad)
        return batch

    numbered = ((number, source.name, source) for number, source in enumerate(plan.sources))
    inputs = read_inputs(numbered, budget, lambda amount: None)
    batches = stream_on_threads(parse, inputs, budget.jobs, lambda item: is_oversized([item]))
    left_out = _LeftOut()
    found = 0
    for batch in (noted := map(left_out.note, batches)):
        if batch.pages:
            documents = _newest_copies(itertools.chain([batch], noted))
        else:
            documents = _documents(batch)
        for document in documents:
            found += 1
            yield document
    left_out.report(plan.skipped_files)
    if not found:
        names = ", ".join(source.name for source in plan.sources[:5])
        raise InputError(f"the corpus is empty: no document in {names or 'the input'}")


class _LeftOut:
    """There is no manifest to record what was skipped, so it goes to the log."""

    def __init__(self) -> None:
        self._log = logging.getLogger("nwdindex")
        self._skipped: Counter[str] = Counter()

    def note(self, batch: Batch) -> Batch:
        self._skipped += batch.skipped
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
        yield Document(label.decode(), text.decode(), title.decode() or None, fields)


def _newest_copies(batches: Iterator[Batch]) -> Iterator[Document]:
    """A newer copy of a page may come last of all, so the batches wait in a nameless file."""
    with tempfile.TemporaryFile() as texts, tempfile.TemporaryFile() as copies:
        total = 0
        for batch in batches:
            _spool(copies, pages.tabulate(batch.pages, total))
            total += len(batch.ids)
            batch.pages = []
            _spool(texts, batch)
        stale, _ = pages.find_stale(lambda: _unspool(copies))
        documents = itertools.chain.from_iterable(map(_documents, _unspool(texts)))
        yield from (document for number, document in enumerate(documents) if number not in stale)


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
