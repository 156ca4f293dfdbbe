"""Whose ids the documents of format versions 1 and 2 have, as far as their sources tell."""

import re
from collections.abc import Collection, Iterator
from functools import cache

import numpy as np
from pyroaring import BitMap64

from nwdindex.corpus import owners
from nwdindex.corpus.containers.compression import plain_name
from nwdindex.corpus.formats import BY_NAME
from nwdindex.corpus.model import PUBMED
from nwdindex.indexing.contents import Corpus
from nwdindex.indexing.copies import may_count_rows
from nwdindex.segment.columns import ID, OWNER
from nwdindex.segment.keys import ARCHIVES, WIKI_FORMATS, Key, as_array
from nwdindex.store.steps import RUN, in_order

_SEVERAL_FILES = (RUN, *ARCHIVES)
_NEVER_OWN = ("text", "markdown", "html", "mail", "docx", "odt", "rtf", "epub", "pdf")
_PLACES = re.compile(rb"(:\d+)+\Z")


def page_number(id: bytes) -> int:
    """0 for an id that no page can have."""
    return int(id) if id.isdigit() and len(id) < 19 else 0


class Presumptions:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._keys = corpus, corpus.keys
        self._of_numbers = cache(self._owners_of_numbers)

    def owners(self, key: Key) -> set[bytes]:
        """Those that a document's id may have. Since version 3 there is no doubt."""
        if key.owner != owners.UNKNOWN:
            return {key.owner}
        if not (number := page_number(key.id)):
            return {owners.OWN}
        pages = self._corpus.pages
        return {
            owner
            for owner in self._of_numbers(key.source)
            if (wiki := owners.wiki_of(owner)) is None or number in pages[wiki]
        } or {owners.OWN}

    def _owners_of_numbers(self, source: int) -> set[bytes]:
        keys, pages = self._keys, self._corpus.pages
        format, (start, stop) = keys.sources[source]["format"], keys.span(source)
        if format in _NEVER_OWN:
            return {owners.PLACE}
        if format in ("pubmed", "medline"):
            return {owners.of_wiki(PUBMED)} if PUBMED in pages else set()
        if format in WIKI_FORMATS:
            own = BitMap64(map(page_number, keys.values(ID, np.arange(start, stop))))
            wikis = pages.keys() - {PUBMED}
            return set(map(owners.of_wiki, [w for w in wikis if own <= pages[w]] or wikis))
        if format in _SEVERAL_FILES:
            ids = keys.values(ID, np.arange(start, stop))
            rows = [owners.ROW] * (b"1" in ids)
            return {owners.OWN, *rows, *map(owners.of_wiki, pages)}
        is_counted = may_count_rows(keys, start, stop, self._corpus.left_out)
        return {owners.OWN, owners.ROW} if is_counted else {owners.OWN}

    def paths(self) -> Iterator[tuple[int, bytes]]:
        """Each document whose id may start with the path of its file, with that path."""
        keys = self._keys
        is_older = any(step.missing for step in in_order(self._corpus.steps))
        unknown = keys.having(OWNER, [owners.UNKNOWN] if is_older else [])
        for number, source in enumerate(keys.sources if unknown else ()):
            format = BY_NAME.get(source["format"])
            if source["format"] in _SEVERAL_FILES or (format and "split" in format.options):
                own = as_array(unknown & BitMap64(range(*keys.span(number))))
                for document, id in zip(own.tolist(), keys.values(ID, own), strict=True):
                    yield document, _PLACES.sub(b"", id)

    def of_files(self, files: Collection[bytes]) -> Iterator[tuple[int, bytes]]:
        """The documents without own ids that some files gave, each with its file."""
        keys = self._keys
        yield from ((number, path) for number, path in self.paths() if path in files)
        for number, source in enumerate(keys.sources):
            name, (start, stop) = plain_name(source["name"]).encode(), keys.span(number)
            if name in files and start < stop:
                (key,) = keys.of(np.array([start]))
                numbered = set(owners.NUMBERED) & self._of_numbers(number)
                if key.owner == owners.UNKNOWN and numbered:
                    yield from ((document, name) for document in range(start, stop))
