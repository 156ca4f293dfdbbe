"""The records in a JSON value: wrapped by a service, or laid out as pandas writes a table."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.stream import BLOCK_BYTES
from nwdindex.corpus.fields import (
    SAMPLE_RECORDS,
    WHOLE_RECORDS,
    FieldMap,
    RecordBuilder,
    settled_by,
    text_route,
    value_at,
)
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.layout import READ_BY, built_in, each
from nwdindex.corpus.model import CHUNK_BYTES, Chunk, ReadOptions
from nwdindex.corpus.readers.engines.records import OUTER, layout_for, start_of, value_of
from nwdindex.corpus.texts import are_tokens

_SAMPLE_PAGES = 20
_OBJECT_COSTS = {b"[": 80, b"{": 200, b",": 50}
"""The memory that Python takes for a list, a dict and a further item."""


class Wrapping:
    """Where the values of one file have their records, and their layout, by the first values."""

    def __init__(self, sample: Sequence[Any], options: ReadOptions) -> None:
        self._options = options
        values = [value for value in sample if isinstance(value, dict)]
        keys = {key: None for value in values for key in value}
        self.layout = layout = layout_for([keys], options)
        self.path, self._are_blocks = "", any(_is_block(value, options) for value in values[:1])
        if layout and layout.document:
            self.path = self._path_among(each(layout.document), values) or each(layout.document)[0]
        elif not (layout and layout.looks and layout.fits(start_of([keys]))) and not any(
            map(self._is_record, values)
        ):
            pages = values[:_SAMPLE_PAGES]
            self.path = self._path_among(each(built_in()["wrapped"].document), pages)
            # An article whose text has an unusual name is no wrapper of its comments.
            if not self.path and not any(map(_is_prose, (v for p in pages for v in p.values()))):
                lists = [k for k in keys if any(isinstance(page.get(k), list) for page in pages)]
                self.path = self._path_among(lists, pages)
            if self.path and not layout:
                records = [r for page in pages for r in _walk(page, self.path, {}) or ()]
                keys |= {key: None for record, _ in records[:SAMPLE_RECORDS] for key in record}
                self.layout = layout_for([keys], options)

    @property
    def is_plain(self) -> bool:
        """Whether each value is a record as it stands."""
        return not (self.path or self._are_blocks)

    def _is_record(self, value: dict[str, Any]) -> bool:
        if not (self.layout and self.layout.text):
            return _is_record(value, self._options)
        with suppress(BadRecordError):
            return value_of(value, self.layout.text) is not None
        return False

    def _path_among(self, paths: Iterable[str], pages: list[dict[str, Any]]) -> str:
        """The only one that leads to texts. With no texts at all, the longest that finds any."""
        found = {p: [r for page in pages for r, _ in _walk(page, p, {}) or ()] for p in paths}
        with_text = [path for path in found if any(map(self._is_record, found[path]))]
        if with_text:
            return "" if with_text[1:] else with_text[0]
        is_there = (p for p in found if found[p] or any(_walk(v, p, {}) == [] for v in pages))
        return max(is_there, key=lambda path: (bool(found[path]), len(path)), default="")

    def records(self, value: Any) -> list[Any]:
        if self._are_blocks and _is_block(value, self._options):
            return rows_in(value, self._options) or [value]
        if not self.path or not isinstance(value, dict):
            return [value]
        if (found := _walk(value, self.path, {})) is None:
            return [] if "meta" in value and not self._is_record(value) else [value]
        kept = {name.partition(".")[0] for name in self._options.keep_fields} - {"id", "title"}
        return [
            {k: outer[k] for k in kept if k in outer}
            | own
            | ({OUTER: outer} if self.layout else {})
            for own, outer in found
        ]


def _walk(value: Any, path: str, outer: dict[str, Any]) -> list[tuple[Any, Any]] | None:
    """The objects at a path, each with what those around it hold. None if it leads nowhere."""
    step, _, rest = path.partition("[].")
    found = value_of(value, step)
    items = found if isinstance(found, list) else [found]
    if items and not isinstance(items[0], dict):
        return None
    outer = outer | {key: member for key, member in value.items() if member is not found}
    if not rest:
        return [(item, outer) for item in items if isinstance(item, dict)]
    inner = [_walk(item, rest, outer) for item in items if isinstance(item, dict)]
    return (
        None if inner and inner.count(None) == len(inner) else [r for i in inner for r in i or ()]
    )


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and value.count(" ") > 2


def _is_dicts(values: Iterable[object]) -> bool:
    return set(map(type, values)) == {dict}


def _is_record(value: object, options: ReadOptions) -> bool:
    if options.text_field == WHOLE_RECORDS and isinstance(value, dict):
        return not all(isinstance(member, list | dict) for member in value.values())
    if not isinstance(value, dict) or not (route := text_route(list(value), options)):
        return False
    held = value[route[0]]
    return not (isinstance(held, list) and _is_dicts(held[:1]) and route[1:])


def _is_block(value: Any, options: ReadOptions) -> bool:
    """A record has one id, where a block of columns has one for each text."""
    if not isinstance(value, dict) or list not in map(type, value.values()):
        return False
    places = FieldMap.of(list(value), options)
    ids, held = value_at(value, places.id), value_at(value, places.text)
    return type(ids) is type(held) is list and len(ids) == len(held) and not _has_tokens(held)


def _has_tokens(held: object) -> bool:
    return isinstance(held, list) and all(isinstance(t, str) for t in held) and are_tokens(held)


def rows_in(table: Any, options: ReadOptions) -> list[Any]:
    """The rows of a file's only value, if it holds a table by column or by index."""
    if not isinstance(table, dict) or not table:
        return []
    if isinstance(names := table.get("columns"), list) and isinstance(table.get("data"), list):
        if not all(isinstance(row, list) and len(row) == len(names) for row in table["data"]):
            return []
        rows = [dict(zip(map(str, names), row, strict=True)) for row in table["data"]]
        return _labelled(rows, table.get("index"), options)
    values, places = list(table.values()), FieldMap.of(list(table), options)
    texts = table[places.text[0]] if len(places.text) == 1 else None
    if all(isinstance(column, list) and len(column) == len(values[0]) for column in values):
        if _is_dicts(values[0][:1]) and not places.text:
            return []
        if not places.id and _has_tokens(texts):  # one document's, perhaps with their tags
            return []
        return [dict(zip(table, row, strict=True)) for row in zip(*values, strict=True)]
    if _is_dicts(values):
        if not places.text and all(_is_record(row, options) for row in values):
            return (
                [] if Wrapping([table], options).path else _labelled(values, list(table), options)
            )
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
    if FieldMap.of(list(rows[0]), options).id or options.id_field:
        return rows
    if all(str(label) == str(number) for number, label in enumerate(labels)):
        return rows
    return [{"id": label, **row} for label, row in zip(labels, rows, strict=True)]


def read_records(file: Input, values: Iterator[tuple[int, int, Any]]) -> Iterator[Chunk]:
    """Each value comes after its line and size, and may be the error that its line gave."""
    first, total = [], 0
    for item in values:
        first.append(item)
        total += item[1]
        if total > CHUNK_BYTES or len(first) == SAMPLE_RECORDS:
            break
    wrapping = Wrapping([value for *_, value in first], file.options)
    records = (
        (line, r) for line, _, value in chain(first, values) for r in wrapping.records(value)
    )
    sample = list(islice(records, len(first) if len(first) > 1 else SAMPLE_RECORDS))
    options = settled_by(file.name, [record for _, record in sample], file.options, wrapping.layout)
    builder = RecordBuilder(file.name, options, wrapping.layout)
    for number, (line, record) in enumerate(chain(sample, records), 1):
        try:
            if isinstance(record, BadRecordError):
                raise record
            builder.add_record(record, number)
            if wrapping.path and not wrapping.layout:
                builder.batch.notes[f"{READ_BY} wrapped, from {wrapping.path!r}"] += 1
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
