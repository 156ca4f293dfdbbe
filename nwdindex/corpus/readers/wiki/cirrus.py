"""CirrusSearch dumps: an action line, then a line with the page, whose text is already rendered."""

import re
from collections.abc import Iterator

from nwdindex.corpus.batches import BadRecordError, as_text
from nwdindex.corpus.fields import RecordBuilder
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.records import jsonl
from nwdindex.corpus.readers.wiki.wikis import (
    OTHER_MODEL,
    OTHER_NAMESPACE,
    REDIRECT,
    PageBuilder,
    page_version,
    whole_number,
    wiki_name,
)

_BEFORE_ACTION = re.compile(rb'\n(?=\{ ?"index" ?:)')


def read(file: Input) -> Iterator[Chunk]:
    return jsonl.read(file, _CirrusBuilder, _BEFORE_ACTION)


class _CirrusBuilder(RecordBuilder, PageBuilder):
    format = "cirrus"
    _action: dict[str, object] | None = None

    def add_record(self, record: object, number: int) -> None:
        action, self._action = self._action, None
        if not isinstance(record, dict):
            raise BadRecordError("a record must be a JSON object")
        if len(record) == 1 and isinstance(record.get("index"), dict):
            self._action = record["index"]
            if action is not None:
                raise BadRecordError("the action line before this one has no page")
            return
        if action and action.get("_type") == "namespace":
            self.batch.skipped["not a page"] += 1
            return
        if "text" not in record and "title" not in record:
            raise BadRecordError("the record has neither a title nor a text")
        namespace = whole_number(record.get("namespace"), "namespace") or 0
        if namespace not in self.options.namespaces:
            self.batch.skipped[OTHER_NAMESPACE] += 1
            return
        # An id may have the wiki's name before it: `enwiki|12`.
        page = record.get("page_id") or as_text((action or {}).get("_id")).rpartition("|")[2]
        wiki = wiki_name(as_text(record.get("wiki")), "", self.name) or "unnamed wiki"
        version = page_version(wiki, page, record.get("timestamp"), record.get("version"))
        title = as_text(record.get("title"))
        if namespace and record.get("namespace_text"):
            title = f"{record['namespace_text']}:{title}"
        if record.get("page_type") == "redirect":
            self.skip_page(version, REDIRECT)
        elif record.get("content_model", "wikitext") != "wikitext":
            self.skip_page(version, OTHER_MODEL)
        else:
            self.add_page(version, title, as_text(record.get("text")), record | {"wiki": wiki})

    def end(self) -> None:
        if self._action is not None:
            raise BadRecordError("the dump is truncated: an action line has no page after it")
