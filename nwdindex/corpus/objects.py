"""Sources that are Python objects: documents, strings, dicts, and frames of pandas or polars."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count, islice
from typing import Any, NamedTuple

from nwdindex.corpus import hyphens
from nwdindex.corpus.batches import BadRecordError, Parsed
from nwdindex.corpus.fields import FieldMap, RecordBuilder, settled_by
from nwdindex.corpus.formats import Format
from nwdindex.corpus.inputs import Reading
from nwdindex.corpus.metadata import Metadata
from nwdindex.corpus.model import Chunk, Document, Progress, ReadOptions, SourceRecord, Split
from nwdindex.corpus.origins import from_file
from nwdindex.corpus.owners import RowId
from nwdindex.corpus.readers.engines.records import layout_for
from nwdindex.corpus.readers.records.columns import RecordTable
from nwdindex.corpus.readers.records.json_shapes import Wrapping, rows_in
from nwdindex.corpus.recognition import format_by_name
from nwdindex.errors import NwdIndexWarning, UsageError, warn
from nwdindex.store.steps import PYTHON, File

_SAMPLE = 100
_FRAME_ROWS = 256
_SENTENCE_END = re.compile(r"\w[.!?…][\"”’)]?\s*\Z|[。！？\n]")
_FILE_NAME = re.compile(r"[\w)]\.[A-Za-z]\w{1,4}\Z|\A(\.{0,2}|~|[A-Za-z]:)[/\\]|[/\\]\Z")
_LONGEST_PATH_WORDS = 12
_TEXTS = Format("documents", options="html")
_TAGGED = Format("documents", options="layers")
_RECORDS = Format("records", options="text_field title_field id_field html")
_SOURCES = (Document, Mapping, os.PathLike)

Reader = Callable[[Reading], Iterator[Parsed]]


class ObjectSource:
    """Consumed once."""

    name = "documents"

    def __init__(self, read: Reader, options: ReadOptions, metadata: Metadata) -> None:
        self.skipped: list[tuple[str, str]] = []
        self.formats: list[str] = []
        self._read = read
        self._options, self._metadata = options, metadata
        self._digest = hashlib.sha256()
        self._size = 0

    def chunks(self, jobs: int, progress: Progress, memory: int) -> Iterator[Chunk]:
        for chunk in self._read(Reading(self._metadata.for_readers(self._options), jobs, memory)):
            batch, size = chunk.batch, 0
            for column in (batch.ids, batch.titles, batch.texts, *batch.fields.values()):
                lengths = list(map(len, column))
                self._digest.update(repr(lengths).encode() + b"".join(column))
                size += sum(lengths)
            self._digest.update(b"\xff".join(batch.tokens))
            self._size += size
            progress(size)
            chunks = hyphens.as_asked(from_file([chunk], self.name), self._options)
            yield from self._metadata.joined(chunks, self._options)

    def record(self) -> SourceRecord:
        facts = self.name, "documents", self._size, self._digest.hexdigest()
        return SourceRecord(*facts, [File(*facts, given_by=PYTHON)])

    def digest(self) -> SourceRecord:
        for _ in self.chunks(1, lambda size: None, sys.maxsize):
            pass
        return self.record()

    def splits(self, target_bytes: int) -> list[Split]:
        return []


class Objects(NamedTuple):
    read: Reader
    format: Format
    fields: Sequence[str] | None = None
    """Those that the documents were given, if they are `Document`s."""


def objects_or_paths(given: Any, options: ReadOptions) -> Objects | Iterable[Any]:
    if isinstance(given, Objects):
        return given
    if isinstance(given, str | os.PathLike):
        return [given]
    if hasattr(given, "collect") and hasattr(given, "collect_schema"):  # polars' LazyFrame
        given = given.collect()
    if hasattr(given, "columns") and hasattr(given, "dtypes"):
        return Objects(partial(_read_frame, given), _RECORDS)
    if hasattr(given, "to_frame") and hasattr(given, "dtype"):
        first = given.head(_SAMPLE).to_list()
        if first and all(isinstance(item, os.PathLike) or _is_path(item) for item in first):
            return list(given)
        return Objects(partial(_read_frame, given.to_frame("text")), _TEXTS)
    if isinstance(given, Mapping):
        given = _records_of(dict(given), options)
    elif isinstance(given, Document | bytes) or _is_spacy(given) or not isinstance(given, Iterable):
        given = [given]
    items = iter(given)
    first = list(islice(items, 1))
    if first and _is_spacy(first[0][0] if type(first[0]) is tuple and first[0] else first[0]):
        items = map(_from_spacy, chain(first, items), count(1))
        given = first = list(islice(items, _SAMPLE))
    if first and isinstance(first[0], Document):
        # An iterator may hand out one dict again and again, so only a list is read ahead.
        known = given if isinstance(given, Sequence) else first
        names = {name: None for d in known if isinstance(d, Document) for name in d.fields}
        format = _TAGGED if _is_spacy(first[0].text) else _TEXTS
        return Objects(partial(_read_items, chain(first, items), Document), format, list(names))
    if first and isinstance(first[0], Mapping):
        return Objects(partial(_read_items, chain(first, items), Mapping), _RECORDS)
    first += islice(items, _SAMPLE - 1)
    if _are_texts(first):
        return Objects(partial(_read_items, chain(first, items), str), _TEXTS)
    return chain(first, items)


def _is_spacy(value: object) -> bool:
    """Whether it is a `Doc` or a `Span`. There can be none unless spaCy has been imported."""
    module = sys.modules.get("spacy.tokens")
    return module is not None and isinstance(value, module.Doc | module.Span)


def _from_spacy(item: Any, number: int) -> Document:
    """`nlp.pipe(..., as_tuples=True)` gives each `Doc` with its fields, or with its id."""
    doc, context = item if type(item) is tuple and len(item) == 2 else (item, {})
    if not _is_spacy(doc):
        raise mixed_sources(item, f"item {number} of the sources")
    fields = dict(context) if isinstance(context, Mapping) else {"id": context}
    return Document(fields.pop("id", RowId(number)), doc, fields.pop("title", None), fields)


def _records_of(mapping: dict[Any, Any], options: ReadOptions) -> list[Any]:
    """One record, a table by column, or texts by their ids."""
    named = {str(key): value for key, value in mapping.items()}
    is_columns = all(isinstance(column, list) for column in named.values())
    if is_columns and len({len(column) for column in named.values()}) == 1:
        return [dict(zip(named, row, strict=True)) for row in zip(*named.values(), strict=True)]
    text = options.text_field or "text"
    if text not in named and all(isinstance(value, str) for value in named.values()):
        return [{"id": id, text: value} for id, value in named.items()]
    return rows_in(named, options) or Wrapping([named], options).records(named)


def _is_path(item: object) -> bool:
    """Whether a string names a file, or reads as if it were meant to."""
    if not isinstance(item, str) or "\n" in item or len(item.split()) > _LONGEST_PATH_WORDS:
        return False
    if item == "-" or (item.strip(". ") and os.path.lexists(item)):
        return True
    if "://" in item and " " in item:
        return False
    is_routed = re.search(r"\S[/\\]", item) and not _SENTENCE_END.search(item)
    return bool(is_routed or _FILE_NAME.search(item) or format_by_name(item))


def _are_texts(items: list[Any]) -> bool:
    """Whether strings are texts. A mistyped path must fail as a path, so any doubt says no."""
    strings = [item for item in items if isinstance(item, str)]
    if not strings or any(isinstance(item, os.PathLike) for item in items):
        return False
    sentences = sum(
        bool(_SENTENCE_END.search(item)) or len(item.split()) > _LONGEST_PATH_WORDS
        for item in strings
    )
    # Of many texts, a few may look like a file's name.
    if sum(map(_is_path, strings)) > len(strings) // 10:
        return False
    if 2 * sentences >= len(strings):
        return True
    if len(strings) < 2 or 2 * sum(" " in item.strip() for item in strings) <= len(strings):
        return False
    if not sentences and all(len(item.split()) < 5 for item in strings):
        warn(
            NwdIndexWarning(
                f"no file or folder is named {strings[0]!r}, so the strings are indexed as texts. "
                "To leave no doubt, give pathlib.Path objects, or dicts with a 'text'"
            )
        )
    return True


def _read_items(items: Iterator[Any], kind: type, reading: Reading) -> Iterator[Parsed]:
    name, options = ObjectSource.name, reading.options
    if kind is Mapping:
        items = ({str(k): v for k, v in x.items()} if isinstance(x, Mapping) else x for x in items)
    layout = None
    if kind is not Document:
        first = list(islice(items, _SAMPLE))
        layout = layout_for([{k: 0 for x in first if isinstance(x, dict) for k in x}], options)
        options = settled_by(name, first, options, layout)
        items = chain(first, items)
    builder = RecordBuilder(name, options, layout)
    for number, item in enumerate(items, 1):
        if not isinstance(item, kind) and (kind is not str or isinstance(item, _SOURCES)):
            raise mixed_sources(item, f"item {number} of the sources")
        before = builder.size
        try:
            if not isinstance(item, Document):
                builder.add_record(item if kind is Mapping else {"text": item}, number)
            elif isinstance(item.text, str):
                builder.add(item.id, item.title, item.text, item.fields)
            elif _is_spacy(item.text):
                from nwdindex.corpus.readers.documents.spacy_docs import text_and_table

                text, table = text_and_table(item.text, options)
                builder.add(item.id, item.title, text, item.fields, tokens=table)
            else:
                raise BadRecordError(f"its text is a {type(item.text).__name__}, not a str")
        except BadRecordError as error:
            builder.reject(f"item {number}", error)
        if builder.full:
            reading.check_size(builder.size - before, f"{name}, item {number}")
            yield builder.take()
    if builder.size:
        yield builder.take()


def mixed_sources(item: object, place: str = "a source") -> UsageError:
    return UsageError(
        f"{place} is a {type(item).__name__}: give either paths or else one kind of document, "
        "which is a frame, a Series, strings, dicts or nwdindex.Document objects"
    )


def _read_frame(frame: Any, reading: Reading) -> Iterator[Parsed]:
    if is_pandas := hasattr(frame, "iloc"):
        frame = _with_labels(frame.rename(columns=str), reading.options)
    names = list(frame.columns)
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise UsageError(f"two columns of the frame are named {twice!r}")
    table = RecordTable(ObjectSource.name, names, reading.options)
    for start in range(0, len(frame), _FRAME_ROWS):
        part = (frame.iloc if is_pandas else frame)[start : start + _FRAME_ROWS]
        sample = partial(part.to_dict, "records") if is_pandas else part.to_dicts
        chunk = table.chunk({name: part[name].to_list() for name in table.used}, sample)
        reading.check_size(max(map(len, chunk.batch.texts), default=0), ObjectSource.name)
        yield chunk


def _with_labels(frame: Any, options: ReadOptions) -> Any:
    """pandas' index as columns, unless it only numbers the rows. Labels are ids if none are."""
    index = frame.index
    if index.nlevels == 1 and index.name is None and index.dtype.kind in "iu":
        return frame
    levels = {str(n or "id"): index.get_level_values(at) for at, n in enumerate(index.names)}
    if index.nlevels == 1 and not FieldMap.of(list(frame.columns), options).id:
        levels["id"] = index
    return frame.assign(**{name: level for name, level in levels.items() if name not in frame})
