"""A run: the documents that one worker inverts in memory, as a small segment."""

from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import numpy as np
import xxhash

from nwdindex.corpus.domains import derive_domains
from nwdindex.corpus.model import Batch
from nwdindex.corpus.tags import ids_in, take_tags
from nwdindex.indexing.admission import admit
from nwdindex.indexing.recipe import Recipe
from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.segment import columns
from nwdindex.segment.invert import invert
from nwdindex.segment.sheet import SheetWriter
from nwdindex.segment.tagging import TokenCollector
from nwdindex.segment.tags import TagCollector
from nwdindex.segment.writer import Part, write_segment
from nwdindex.text.scanner import Scanner

# Unusual text fills a run before its task ends, which keeps a worker's memory bounded.
_MAX_DISTINCT = 3 << 17
_MAX_SPELLING_BYTES = 5 << 20
_MAX_POSITIONS = 1 << 23
_MAX_DOCUMENTS = 1 << 19
_NEW_WORD_BYTES = 5
_TAG_WEIGHT = 3
DOCUMENT_BYTES = 16
"""What a document weighs beside its text."""


def digests_of(batch: Batch) -> bytes:
    """Each document's digest. 0xFF, which UTF-8 lacks, stands between the parts."""
    fields = []
    for name, values in sorted(batch.fields.items()):
        label = name.encode() + b"\xff"
        fields.append([value and label + value for value in values])
    if not all(batch.texts):
        # The fingerprint has the tags apart. But without a text, only they tell copies apart.
        bare = [not (title or text) for title, text in zip(batch.titles, batch.texts, strict=True)]
        fields += [
            [
                b"\n".join(ids_in(own)) if is_bare else b""
                for own, is_bare in zip(lines, bare, strict=True)
            ]
            for _, lines in sorted(batch.tags.items())
        ]
    if batch.tokens:
        fields.append(batch.tokens)
    rows = zip(batch.ids, batch.titles, batch.texts, *fields, strict=True)
    if not all(map(all, fields)):
        rows = ((*row[:3], *filter(None, row[3:])) for row in rows)  # type: ignore[assignment]
    return b"".join(map(xxhash.xxh3_128_digest, map(b"\xff".join, rows)))


def key_columns(batch: Batch) -> dict[str, list[bytes]]:
    files = list(map(itemgetter(1), batch.origins))
    return {columns.ID: batch.ids, columns.OWNER: batch.owners, columns.FILE: files}


class Run:
    def __init__(self, recipe: Recipe, max_distinct: int) -> None:
        self._recipe = recipe
        self._scanner = Scanner(recipe.normalizer, max_distinct)
        self._streams: list[I32s] = []
        self._lengths: list[I64s] = []
        self._digests: list[bytes] = []
        self._columns: dict[str, list[columns.Block]] = {
            name: [] for name in recipe.columns if name != columns.TEXT
        }
        self._sheet = SheetWriter() if recipe.text else None
        self._tags = {name: TagCollector() for name in recipe.sets}
        self._tokens = TokenCollector()
        self.documents = 0

    @property
    def room(self) -> int:
        """The bytes of the most demanding text that would fill the run. Negative once it is."""
        tags = self._tags.values()
        distinct = self._scanner.distinct + self._tokens.distinct + sum(len(t.table) for t in tags)
        return min(
            (_MAX_DISTINCT - distinct) * _NEW_WORD_BYTES,
            _MAX_SPELLING_BYTES - self._scanner.spelling_bytes,
            _MAX_POSITIONS
            - sum(map(len, self._streams))
            - self._tokens.weight
            - _TAG_WEIGHT * sum(one.postings for one in tags),
            (_MAX_DOCUMENTS - self.documents) * DOCUMENT_BYTES,
        )

    def add(self, batch: Batch, source: str) -> None:
        """Take in a batch's documents. The batch is left holding only those."""
        recipe = self._recipe
        derive_domains(batch, (*recipe.fields, *recipe.tag_fields))
        take_tags(batch, recipe.tag_fields, recipe.fields)
        stream, lengths = admit(batch, self._scanner, recipe.title)
        if not len(lengths):
            return
        scanned = recipe.counted(batch.titles), batch.texts, stream, lengths
        if self._sheet:
            self._sheet.add(*scanned, self._scanner.spellings)
        self._tokens.add(batch.tokens, *scanned, self._scanner.spellings)
        self._streams.append(stream)
        self._lengths.append(lengths)
        self._digests.append(digests_of(batch))
        self.documents += len(lengths)
        for name, collector in self._tags.items():
            collector.add(batch.tags.get(name) or [b""] * len(lengths), source)
        values = {**key_columns(batch), columns.TITLE: batch.titles}
        values.update({columns.field_column(name): batch.fields[name] for name in batch.fields})
        for name, blocks in self._columns.items():
            blocks += columns.compress(values.get(name) or [b""] * len(lengths))

    def write(self, folder: Path) -> Part:
        sheet = self._sheet.finish(self._streams, self._scanner.spellings) if self._sheet else None
        terms, term_of = self._scanner.terms()
        del self._scanner
        lengths = np.concatenate(self._lengths)
        contents = invert(
            self._streams, terms, term_of, lengths, self._digests, self._columns, sheet
        )
        tags = {name: one.finish() for name, one in self._tags.items() if one.postings}
        contents = replace(contents, tags=tags, tokens=self._tokens.finish())
        # Not synced: a resumed build checks every page of a run before it relies on it.
        return write_segment(folder, contents, durable=False)
