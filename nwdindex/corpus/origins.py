"""Tells every document which file it is from, so that no reader has to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from nwdindex.corpus import owners
from nwdindex.corpus.containers.compression import plain_name
from nwdindex.corpus.model import Batch, Chunk, Origin

FILE_FIELDS = ("file", "folder")
"""Any source can keep these. A record's own field of that name comes first."""


def from_file(chunks: Iterable[Chunk], stored: str, path: str | None = None) -> Iterator[Chunk]:
    """`path` is that of a member, if the stored file is an archive."""
    return map(partial(_FromFile, stored, path or stored), chunks)


@dataclass(frozen=True)
class _FromFile:
    stored: str
    path: str
    chunk: Chunk

    @property
    def size(self) -> int:
        return self.chunk.size

    def parse(self) -> Batch:
        batch = self.chunk.parse()
        batch.origins = [Origin(self.stored, self.path.encode())] * len(batch.ids)
        for name in FILE_FIELDS:
            if name in batch.fields and name not in batch.offered:
                path = plain_name(self.path)
                value = path if name == "file" else path.rpartition("/")[0]
                batch.fields[name] = [value.encode()] * len(batch.ids)
                batch.offer([name])
        named = {wiki: owners.of_wiki(wiki) for wiki in {page.wiki for page in batch.pages}}
        for page in batch.pages:
            if page.document >= 0 and batch.ids[page.document] == b"%d" % page.page:
                batch.owners[page.document] = named[page.wiki]
        return batch
