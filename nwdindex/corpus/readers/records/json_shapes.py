"""The records in a JSON value: wrapped by a service, or laid out as pandas writes a table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.stream import BLOCK_BYTES
from nwdindex.corpus.fields import (
    SAMPLE_RECORDS,
    Layout,
    RecordBuilder,
    settled_by,
    text_route,
    value_at,
)
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import CHUNK_BYTES, Chunk, ReadOptions
from nwdindex.corpus.texts import are_tokens

_WRAPPERS = {
    *("data", "results", "result", "items", "records", "rows", "row", "docs", "documents", "hits"),
    *("_source", "response", "children", "value", "entries", "articles", "statuses", "tweets"),
    *("posts", "messages"),
}
_DEEPEST_WRAPPING = 4
_PAGE_NOTES = frozenset({"meta", "errors", "includes", "links", "__twarc"})
_OBJECT_COSTS = {b"[": 80, b"{": 200, b",": 50}
"""The memory that Python takes for a list, a dict and a further item."""


def records_in(value: Any, options: ReadOptions, depth: int = 0) -> list[Any]:
    """The records that a value wraps, as in `{"data": [...]}`; or else the value."""
    if not isinstance(value, dict) or depth > _DEEPEST_WRAPPING or _is_record(value, options):
        return [value]
    if text_route(list(value), options) and (rows := rows_in(value, options)):
        return rows
    members = {key: member for key, member in value.items() if isinstance(member, list | dict)}
    if value and value.keys() <= _PAGE_NOTES and "meta" in value:
        return []
    if not (wrapped := [member for key, member in members.items() if key in _WRAPPERS]):
        # An article whose text has an unusual name is no wrapper of its comments.
        if any(isinstance(member, str) and member.count(" ") > 2 for member in value.values()):
            return [value]
        wrapped = [m for m in members.values() if isinstance(m, list) and _is_dicts(m[:1])]
    found = [
        [record for item in items for record in records_in(item, options, depth + 1)]
        for items in (member if isinstance(member, list) else [member] for member in wrapped)
        if not items or isinstance(items[0], dict)
    ]
    with_text = [records for records in found if any(_is_record(r, options) for r in records)]
    chosen = with_text or ([] if depth else found)
    if len(chosen) == 1 or (found and not any(found)):
        return chosen[0] if chosen else []
    return [value]


def _is_dicts(values: Iterable[object]) -> bool:
    return set(map(type, values)) == {dict}


def _is_record(value: object, options: ReadOptions) -> bool:
    if not isinstance(value, dict) or not (route := text_route(list(value), options)):
        return False
    held = value[route[0]]
    if not isinstance(held, list):
        return True
    # A record has one id, where a block of columns has one for each text.
    ids = value_at(value, Layout.of(list(value), options).id)
    is_block = isinstance(ids, list) and len(ids) == len(held) and not _has_tokens(held)
    return not is_block and not (_is_dicts(held[:1]) and route[1:])


def _has_tokens(held: object) -> bool:
    return isinstance(held, list) and all(isinstance(t, str) for t in held) and are_tokens(held)


def are_pages(sample: Sequence[Any], options: ReadOptions) -> bool:
    """Whether the first lines of a file wrap records, and none is a record itself."""
    if any(_is_record(value, options) for value in sample):
        return False
    return any(records_in(value, options) not in ([], [value]) for value in sample)


def rows_in(table: Any, options: ReadOptions) -> list[Any]:
    """The rows of a file's only value, if it holds a table by column or by index."""
    if not isinstance(table, dict) or not table:
        return []
    if isinstance(names := table.get("columns"), list) and isinstance(table.get("data"), list):
        if not all(isinstance(row, list) and len(row) == len(names) for row in table["data"]):
            return []
        rows = [dict(zip(map(str, names), row, strict=True)) for row in table["data"]]
        return _labelled(rows, table.get("index"), options)
    values, layout = list(table.values()), Layout.of(list(table), options)
    texts = table[layout.text[0]] if len(layout.text) == 1 else None
    if all(isinstance(column, list) and len(column) == len(values[0]) for column in values):
        if _is_dicts(values[0][:1]) and not layout.text:
            return []
        if not layout.id and _has_tokens(texts):  # one document's, perhaps with their tags
            return []
        return [dict(zip(table, row, strict=True)) for row in zip(*values, strict=True)]
    if _is_dicts(values):
        if not layout.text and all(_is_record(row, options) for row in values):
            return [] if table.keys() & _WRAPPERS else _labelled(values, list(table), options)
        labels = list(dict.fromkeys(chain.from_iterable(values)))
        if texts is not None or (len(values[0]) == len(labels) and "".join(labels).isdecimal()):
            rows = [{name: column.get(label) for name, column in table.items()} for label in labels]
            return _labelled(rows, labels, options)
    if "".join(table).isdecimal() and all(isinstance(text, str | None) for text in values):
        rows = [{options.text_field or "text": text} for text in values]
        return _labelled(rows, list(table), options)
    return []


def _labelled(rows: list[Any], labels: Any, options: ReadOptions) -> list[Any]:
    """Labels are the ids of rows that have none, unless they only number them from 0."""
    if not rows or not isinstance(labels, list) or len(labels) != len(rows):
        return rows
    if Layout.of(list(rows[0]), options).id or options.id_field:
        return rows
    if all(str(label) == str(number) for number, label in enumerate(labels)):
        return rows
    return [{"id": label, **row} for label, row in zip(labels, rows, strict=True)]


def read_records(file: Input, records: Iterator[tuple[int, int, Any]]) -> Iterator[Chunk]:
    """Each record comes after its line and size, and may be the error that its line gave."""
    first, total = [], 0
    for item in records:
        first.append(item)
        total += item[1]
        if total > CHUNK_BYTES or len(first) == SAMPLE_RECORDS:
            break
    options = settled_by(file.name, [record for *_, record in first], file.options)
    builder = RecordBuilder(file.name, options)
    for number, (line, _, record) in enumerate(chain(first, records), 1):
        try:
            if isinstance(record, BadRecordError):
                raise record
            builder.add_record(record, number)
        except BadRecordError as error:
            builder.reject(f"line {line}, record {number}", error)
        if builder.full:
            yield builder.take()
    if builder.size:
        yield builder.take()


def check_cost(file: Input, source: bytes, line: int) -> None:
    """Refuse JSON whose values, at up to seventy times its size, would not fit in memory."""

    def cost(syntax: bytes) -> int:
        return sum(each * syntax.count(mark) for mark, each in _OBJECT_COSTS.items())

    if len(source) <= CHUNK_BYTES or cost(source) <= file.reading.memory:
        return
    source = source.replace(b"\\\\", b"").replace(b'\\"', b"")
    needed = quotes = 0
    for start in range(0, len(source), BLOCK_BYTES):
        parts = source[start : start + BLOCK_BYTES].split(b'"')
        needed += cost(b"".join(parts[quotes % 2 :: 2]))
        quotes += len(parts) - 1
    file.reading.require(needed, f"{file.name}, line {line}: JSON with this many values")
