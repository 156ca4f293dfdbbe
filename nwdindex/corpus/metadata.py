"""Fields that come from outside a document: from its file's name, and from tables."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from unicodedata import normalize

import msgspec
import xxhash

from nwdindex.corpus import owners
from nwdindex.corpus.batches import as_text
from nwdindex.corpus.containers.compression import plain_name
from nwdindex.corpus.field_tables import DOCUMENT_SUFFIX, Record, column_of_files
from nwdindex.corpus.fields import Route, route_to, shown, value_at
from nwdindex.corpus.model import Batch, Chunk, ReadOptions
from nwdindex.errors import InputError, UsageError, option

_FILE_COLUMN = re.compile(r"(?i)file_?\s?(?:name|path)?|path")
_PERIOD = ("valid_from", "valid_to")
"""A row with one of these holds only for the documents whose `date` lies between them."""
_SUFFIXES = re.compile(rf"(?:\.ana|{DOCUMENT_SUFFIX})?\.[^\W\d]\w*$")
_BY_PATH = "paths"
_ISO_DATE = re.compile(r"\d{4}(?:-\d\d(?:-\d\d|$)|$)")
_PLACEHOLDER = re.compile(r"\{([^{}:]*)(?::(.*?))?\}|(\*)")
_KINDS = {"": "[^/]+", "d": r"\d+", "w": r"[^\W_]+"}

logger = logging.getLogger("nwdindex")


class FieldTable:
    """Rows by their key. Each belongs to the folder of its table, if that was not asked for."""

    def __init__(self, name: str, rows: list[Record], join_on: str | None, is_asked: bool) -> None:
        self.name, self.is_asked = name, is_asked
        columns = [*filter(None, {column: None for row in rows for column in row})]
        if not columns:
            raise InputError(f"{name} has no row of fields")
        wanted, _, field = (join_on or "").partition("=")
        if wanted and not route_to(columns, wanted):
            raise InputError(f"{name} has no column {wanted!r} to join on, only: {shown(columns)}")
        files = column_of_files(rows) or next(filter(_FILE_COLUMN.fullmatch, columns), None)
        self.key = route_to(columns, wanted)[0] if wanted else files or columns[0]
        self.field = field or ("file" if self.key == files else self.key)
        self._is_of_a_field = field not in ("", "id", "file")
        self.join = self.key, self.field, is_asked
        self._has_periods = _PERIOD[0] in columns
        self.needs = [self.field] * (self.field != "file") + ["date"] * self._has_periods
        """The fields of the documents that say which rows are theirs."""
        self.columns: dict[str, None] = {}
        self.rows: defaultdict[str, list[tuple[str, Record]]] = defaultdict(list)
        self.extend(rows)

    def extend(self, rows: Iterable[Record], folder: str = "") -> None:
        for row in rows:
            self.columns |= dict.fromkeys(n for n in row if n and n not in _PERIOD)
            if key := _as_key(as_text(row.get(self.key))):
                self.rows[key].append((folder, row))

    @cached_property
    def _by_tail(self) -> dict[str, list[str]]:
        """The keys that are longer paths than the documents have."""
        tails = defaultdict(list)
        for key in self.rows:
            for tail in _tails(key)[1:]:
                tails[tail].append(key)
        return tails

    def key_of(self, batch: Batch, at: int, path: str) -> tuple[str, str] | None:
        """By the field if the documents have it, and else by their own id; then by the path.

        The key comes with what it was matched with.
        """
        owner = batch.owners[at]
        by_field = self._is_of_a_field or (self.field in batch.offered and self.field != "file")
        if by_field or (owner not in owners.OF_A_FILE and self.field != "file"):
            value = (batch.fields[self.field] if by_field else batch.ids)[at].decode().strip()
            value = value.rpartition(":")[0] if owner == owners.PIECE and not by_field else value
            if (key := _as_key(value)) in self.rows:
                return key, f"field {self.field!r}" if by_field else "ids"
            if owner != owners.PATH and (by_field or value.isdecimal()):
                return None
        path = _as_key(path)
        for name in (path, re.sub(r"\.[^\W\d]\w*$", "", path), _SUFFIXES.sub("", path)):
            keys = [tail for tail in _tails(name) if tail in self.rows] or self._by_tail.get(name)
            if keys and keys[0] != name and name in self._by_tail and keys[1:]:
                raise InputError(f"{self.name}: {path} could be any of {shown(keys)}")
            if keys:
                return keys[0], _BY_PATH
        return None

    def values(self, key: str, path: str, date: str, routes: Sequence[Route]) -> list[str] | None:
        near = [(folder, row) for folder, row in self.rows[key] if path.startswith(folder)]
        nearest = max((folder for folder, _ in near), default="")
        rows = [
            row for folder, row in near if folder == nearest and (not date or _holds(row, date))
        ]
        found = []
        for route in routes:
            held = {normalize("NFC", as_text(value_at(row, route))): None for row in rows}
            if (values := [*filter(None, held)])[1:] and not self._has_periods:
                raise InputError(f"{self.name}: rows for {key!r} differ: {shown(values)}")
            found.append(as_text(values) if values[1:] else "".join(values))
        return found if near else None


def _as_key(value: str) -> str:
    """macOS spells the names of files with separate accents, and pandas 7 as 7.0."""
    key = normalize("NFC", value.strip()).replace("\\", "/").removeprefix("./").removeprefix("#")
    return key[:-2] if key.endswith(".0") and key[:-2].isdecimal() else key


def _tails(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _holds(row: Record, date: str) -> bool:
    start, end = (as_text(row.get(name)) for name in _PERIOD)
    if (start or end) and (odd := [d for d in (date, start, end) if d and not _ISO_DATE.match(d)]):
        raise InputError(f"to choose rows by {_PERIOD[0]}, write {odd[0]!r} like 2020-12-31")
    return date >= start[: len(date)] and (not end or date[: len(end)] <= end)


class NamePattern:
    """`{author}_{year:d}.txt`, which has to fit the end of a path in one way only."""

    def __init__(self, template: str) -> None:
        self.template, parts = template, _PLACEHOLDER.split(template.replace("\\", "/"))
        self.names = [name for name in parts[1::4] if name is not None]
        is_sound = self.names and all(self.names) and {*parts[2::4]} <= {None, *_KINDS}
        if not is_sound or len(set(self.names)) < len(self.names) or len(parts) > 40:
            raise UsageError(
                f"{option('fields_from_name')} takes a path with up to nine different names in "
                "braces, such as {author}_{year:d}.txt: :d stands for digits, and :w for a word"
            )
        self._ways = []
        for greed in ("?", ""):
            regex = re.escape(parts[0])
            for kind, star, text in zip(parts[2::4], parts[3::4], parts[4::4], strict=True):
                regex += ("[^/]*" if star else f"({_KINDS[kind or '']}{greed})") + re.escape(text)
            self._ways.append(re.compile(f"(?:^|/){regex}$"))

    def values(self, path: str) -> tuple[str, ...] | None:
        shortest, longest = (way.search(path) for way in self._ways)
        if shortest and longest and shortest.groups() != longest.groups():
            raise InputError(
                f"{path} fits {self.template} as {shown(shortest.groups())} and as "
                f"{shown(longest.groups())}. Write {{name:d}} for digits, or {{name:w}} for a word"
            )
        return shortest.groups() if shortest else None


class Metadata:
    def __init__(self, template: str | None) -> None:
        self.pattern = NamePattern(template) if template else None
        self.tables: list[FieldTable] = []

    @property
    def is_empty(self) -> bool:
        return not (self.pattern or self.tables)

    @property
    def names(self) -> list[str]:
        columns = (name for table in self.tables for name in table.columns)
        return [*(self.pattern.names if self.pattern else ()), *columns]

    def add_unasked(
        self, name: str, label: str, rows: list[Record], wanted: Collection[str]
    ) -> None:
        """Those of many folders are one table, so that a document is looked up once."""
        if not any(route_to([*row], name) for row in rows[:1000] for name in wanted):
            return
        new = FieldTable(name, rows, None, is_asked=False)
        new.rows.clear()
        table = next((t for t in self.tables if t.join == new.join), new)
        table.extend(rows, label[: label.rfind("/") + 1])
        if table is new:
            self.tables.append(new)
        else:
            table.name = table.name.removesuffix(" and its like") + " and its like"

    def names_to_keep(self, named: Collection[str]) -> list[str]:
        """All that was asked for, but of a table only the `named` columns if there are any."""
        names = self.pattern.names[:] if self.pattern else []
        for table in self.tables:
            columns = [name for name in table.columns if name != table.key]
            names += [] if any(route_to(columns, name) for name in named) else columns
        return names

    def for_readers(self, options: ReadOptions) -> ReadOptions:
        keys = [name for table in self.tables for name in table.needs]
        return replace(options, keep_fields=tuple(dict.fromkeys([*options.keep_fields, *keys])))

    def joined(self, chunks: Iterable[Chunk], options: ReadOptions) -> Iterator[Chunk]:
        describe = partial(_Described, self, options.keep_fields)
        return iter(chunks) if self.is_empty else map(describe, chunks)

    @cached_property
    def digest(self) -> str:
        tables = [(t.name, t.join, t.rows) for t in self.tables]
        return xxhash.xxh3_128_hexdigest(
            msgspec.json.encode([self.pattern and self.pattern.template, tables])
        )

    def fill(self, batch: Batch, kept: Sequence[str]) -> None:
        paths = [plain_name(origin.path.decode()) for origin in batch.origins]
        if self.pattern:
            found = {path: self.pattern.values(normalize("NFC", path)) for path in set(paths)}
            note = f"from files whose paths do not fit {self.pattern.template}"
            _put(batch, self.pattern.names, [found[path] for path in paths], note, True)
            batch.partners |= {"name"} if any(found.values()) else set()
        for number, table in enumerate(self.tables):
            routes = {name: route for name in kept if (route := route_to([*table.columns], name))}
            rows = []
            for at, path in enumerate(paths):
                key, way = table.key_of(batch, at, path) or ("", "")
                date = batch.fields["date"][at].decode() if "date" in table.needs else ""
                rows.append(table.values(key, path, date, [*routes.values()]) if key else None)
                if rows[-1] is not None:
                    is_file = way == _BY_PATH and table.is_asked
                    stem = _SUFFIXES.sub("", path) if is_file else ""
                    batch.partners.add(f"{number}\0{way}\0{stem}\0{key}")
            _put(batch, [*routes], rows, f"without a row in {table.name}", table.is_asked)
            batch.offer(table.columns)
        batch.fields = {name: batch.fields[name] for name in kept}

    def report(self, partners: Collection[str], must_fit: bool) -> None:
        if must_fit and self.pattern and "name" not in partners:
            raise InputError(
                f"no path fits {self.pattern.template}. A path starts below the folder that is "
                f"given, and {option('keep_fields', 'file')} makes extract show it"
            )
        for number, table in enumerate(self.tables):
            ways, files = set(), defaultdict(set)
            for partner in partners:
                if partner.startswith(f"{number}\0"):
                    _, way, stem, key = partner.split("\0", 3)
                    ways.add(way)
                    files[key].add(stem)
            if key := min(
                (key for key, stems in files.items() if len(stems - {""}) > 1), default=""
            ):
                raise InputError(
                    f"{table.name}: the row for {key!r} fits several files: "
                    f"{shown(sorted(files[key]))}. Write their folders in the table. If it is "
                    f"meant for them all, make their name a field with {option('fields_from_name')}"
                    f", and name that in {option('join_on', f'{table.key}=FIELD')}"
                )
            alone = [key for key in table.rows if key not in files]
            if must_fit and table.is_asked and len(alone) == len(table.rows):
                raise InputError(
                    f"no row of {table.name} fits a document: its column {table.key!r} holds "
                    f"{shown(alone[:3])}, which are not the documents' ids, paths or values of the "
                    f"field {table.field!r}. Name another with {option('join_on', 'COLUMN=FIELD')}"
                )
            counts = f"{len(alone):,} of {len(table.rows):,} rows have no document"
            such = f", such as {shown(alone[:3])}" if alone else ""
            way = f" with the documents' {' and '.join(sorted(ways))}" if ways else ""
            logger.info("Joined %s on %r%s: %s%s", table.name, table.key, way, counts, such)


def _put(
    batch: Batch, names: Sequence[str], rows: Sequence[Sequence[str] | None], note: str, wins: bool
) -> None:
    """What the user asked for `wins` over a document's own value."""
    for at, row in enumerate(rows):
        for name, value in zip(names, row or (), strict=False):
            if value and (wins or not batch.fields[name][at]):
                batch.fields[name][at] = value.encode()
    batch.offer(names)
    batch.notes += Counter({note: sum(row is None for row in rows)})


@dataclass(frozen=True)
class _Described:
    metadata: Metadata
    kept: Sequence[str]
    chunk: Chunk

    @property
    def size(self) -> int:
        return self.chunk.size

    def parse(self) -> Batch:
        self.metadata.fill(batch := self.chunk.parse(), self.kept)
        return batch

    def __getstate__(self) -> object:
        """Its pickle only names the work, and must not hold the tables once for each chunk."""
        return self.metadata.digest, self.kept, self.chunk
