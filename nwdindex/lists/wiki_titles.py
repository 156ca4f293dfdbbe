"""A wiki's titles with their redirects, as a lexicon."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import LINK, MAX_DOCUMENT_BYTES, ReadOptions
from nwdindex.corpus.redirects import Redirects
from nwdindex.machine import cores, stream_on_threads


def titles(dump: Path) -> Iterator[tuple[str, list[str]]]:
    """Each article's title as an id, with names of which the first is that title. Ids repeat."""
    chunks = (
        chunk
        for source in discover(dump, ReadOptions(tags=(LINK,))).sources
        for chunk in source.chunks(cores(), lambda amount: None, 4 * MAX_DOCUMENT_BYTES)
    )
    batches = stream_on_threads(lambda chunk: chunk.parse().namings, chunks, cores())
    with tempfile.TemporaryDirectory(prefix="nwdindex-") as folder:
        namings = (naming for batch in batches for naming in batch)
        yield from Redirects.written(Path(folder, "redirects"), namings).names()
