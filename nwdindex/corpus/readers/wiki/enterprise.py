"""Wikimedia Enterprise snapshots: a JSON line a page, with its rendered HTML."""

from collections.abc import Iterator

from nwdindex.corpus.batches import BadRecordError, as_text
from nwdindex.corpus.fields import RecordBuilder, value_at
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import CHUNK_BYTES, Chunk
from nwdindex.corpus.owners import short_name
from nwdindex.corpus.readers.documents.files import check_tree
from nwdindex.corpus.readers.documents.html import render
from nwdindex.corpus.readers.records import jsonl
from nwdindex.corpus.readers.wiki.wikis import (
    OTHER_NAMESPACE,
    REDIRECT,
    STUB,
    PageBuilder,
    page_version,
    whole_number,
    wiki_name,
)


def read(file: Input) -> Iterator[Chunk]:
    for chunk in jsonl.read(file, _EnterpriseBuilder):
        check_tree(file, chunk.size - CHUNK_BYTES)  # Its last page is at least this large.
        yield chunk


class _EnterpriseBuilder(RecordBuilder, PageBuilder):
    format = "enterprise"

    def add_record(self, record: object, number: int) -> None:
        if not isinstance(record, dict) or "name" not in record:
            raise BadRecordError("a record must be a JSON object with a page's name")

        def get(path: str) -> object:
            return value_at(record, tuple(path.split(".")))

        namespace = whole_number(get("namespace.identifier"), "namespace") or 0
        if namespace not in self.options.namespaces:
            self.batch.skipped[OTHER_NAMESPACE] += 1
            return
        wiki = wiki_name(as_text(get("is_part_of.identifier")), as_text(get("url")), self.name)
        version = page_version(
            wiki or "unnamed wiki",
            get("identifier"),
            get("date_modified"),
            get("version.identifier"),
        )
        html = as_text(get("article_body.html"))
        if get("event.type") == "delete":
            self.skip_page(version, "deleted")
        elif '<link rel="mw:PageProp/redirect"' in html:
            self.skip_page(version, REDIRECT)
        elif not html:
            self.batch.skipped[STUB] += 1
        else:
            fields = {name: get(name) for name in self.options.keep_fields}
            fields |= {
                "wiki": short_name(wiki),
                "namespace": namespace,
                "timestamp": get("date_modified"),
            }
            self.add_page(version, as_text(record["name"]), render(html, wiki=True).text, fields)
