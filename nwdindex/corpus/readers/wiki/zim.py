"""Kiwix ZIM archives, through libzim: each HTML entry is a document."""

import re
from collections import Counter
from collections.abc import Iterator

from nwdindex.corpus.batches import BadRecordError, BatchBuilder, Deferred
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import CHUNK_BYTES, Batch, Chunk, ReadOptions
from nwdindex.corpus.readers.documents.files import check_tree
from nwdindex.corpus.readers.documents.html import render
from nwdindex.corpus.readers.wiki.wikis import REDIRECT
from nwdindex.errors import InputError
from nwdindex.extras import require

_LICENCE_FOOTER = re.compile(
    r"<!--htdig_noindex-->.{0,5000}?<!--/htdig_noindex-->"
    r"|<div[^<>]*+>\s*+This article is issued from <a .{0,5000}?</div>",
    re.DOTALL,
)
# In any language, mwoffliner's stand-in for a page that it could not get has this style sheet.
_PLACEHOLDER = re.compile(r"<link\b[^<>]*download_error_placeholder\.css")
_REFRESH = re.compile(r"<meta http-equiv=.refresh", re.IGNORECASE)
_Page = tuple[str, str, bytes]


def read(file: Input) -> Iterator[Chunk]:
    libzim = require("libzim.reader", "zim", f"Reading {file.name}")
    with file.on_disk() as path:
        try:
            archive = libzim.Archive(path)
            if archive.has_checksum and not archive.check():
                raise RuntimeError("its checksum is wrong")
            pages: list[_Page] = []
            size = redirects = others = 0
            for number in range(archive.entry_count):
                entry = archive._get_entry_by_id(number)  # libzim's only way to list entries
                if entry.is_redirect:
                    redirects += 1
                elif not (item := entry.get_item()).mimetype.startswith("text/html"):
                    others += 1
                else:
                    file.reading.check_size(item.size, f"{file.name}, entry {entry.path}")
                    pages.append((entry.path, entry.title, bytes(item.content)))
                    check_tree(file, item.size, pages[-1][2].count(b"<"))
                    size += item.size
                if size >= CHUNK_BYTES or number == archive.entry_count - 1:
                    file.advance(number / archive.entry_count)
                    yield Deferred(size, _parse, file.name, file.options, pages, redirects, others)
                    pages, size, redirects, others = [], 0, 0, 0
        except (RuntimeError, UnicodeDecodeError) as error:
            cause = str(error).replace(str(path), file.name)
            raise InputError(
                f"{file.name}: the ZIM file is damaged or truncated ({cause})"
            ) from None
        finally:
            archive = entry = item = None  # Windows cannot delete a temporary copy that is open.


def _parse(
    name: str, options: ReadOptions, pages: list[_Page], redirects: int, others: int
) -> Batch:
    builder = BatchBuilder(name, options)
    skipped = builder.batch.skipped
    skipped += Counter({REDIRECT: redirects, "image or other resource": others})
    for path, title, content in pages:
        try:
            html = content.decode()
            if len(html) < 2000 and _REFRESH.search(html):  # A redirect to a section.
                skipped[REDIRECT] += 1
            elif _PLACEHOLDER.search(html):
                skipped["placeholder for a missing page"] += 1
            else:
                builder.add(path, title, render(_LICENCE_FOOTER.sub("", html)).text, {})
        except (BadRecordError, UnicodeDecodeError) as error:
            builder.reject(f"entry {path}", error)
    return builder.batch
