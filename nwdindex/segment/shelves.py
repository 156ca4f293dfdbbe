"""A kept field as shelves: the sorted values of some documents, and each document's code.

A condition looks its value up, or reads each distinct value once, and then compares codes. A shelf
has a bounded size, so neither writing nor reading a field needs memory for all of it.

column:shelf:K:NAME, blocks:…   the distinct values and items of shelf K, in order, as a column
column:codes:shelf:K:NAME, …    each document's place among them, as the narrowest of u8, u16, u32
items:shelf:K:NAME              i32[2] for each item of each list, in order: their two places
"""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nwdindex.fields.types import LISTS, Survey
from nwdindex.kernels.arrays import Flags, I32s, I64s, offsets_of
from nwdindex.segment import columns
from nwdindex.segment.columns import Block, Column
from nwdindex.store.paged import PagedFile, PagedWriter

if TYPE_CHECKING:
    from nwdindex.kernels.strings import Strings

MOST_DOCUMENTS = 1 << 20
MOST_BYTES = 48 << 20
"""Of a shelf's distinct values while they are being sorted."""

_VALUE_OVERHEAD = 120
_CODES_AT_ONCE = 1 << 14
_DOCUMENTS_AT_ONCE = 1 << 16
_CATALOGUE_YEAR = re.compile(rb"\[\d{4}\]")

Codes = NDArray[np.unsignedinteger]


@dataclass(frozen=True, eq=False)
class Shelf:
    """See `fields.field.Shelf`."""

    documents: int
    survey: Survey
    column: Column
    codes: Callable[[int, int], Codes]
    """Of the documents from one to before another."""
    links: Callable[[], I32s]

    @classmethod
    def stored(cls, file: PagedFile, name: str, documents: int, survey: list[Any]) -> "Shelf":
        column = Column(file, name)
        return cls(
            documents,
            Survey.from_json(survey),
            column,
            functools.partial(_read_codes, file, name, _code_type(len(column))),
            lambda: file.array("items:" + name, np.int32).reshape(-1, 2),
        )

    def find(self, values: Sequence[bytes]) -> I64s:
        return self.column.find(values)

    def values(self, codes: I64s) -> "Strings":
        return self.column.strings(codes)

    def items(self) -> I64s:
        return _items(len(self.column), self.links())

    def holders(self, codes: I64s) -> Flags:
        if not len(codes):
            return np.zeros(self.documents, np.bool_)
        fits, (lists, items) = np.zeros(len(self.column), np.bool_), self.links().T
        fits[codes] = True
        fits[lists[fits[items]]] = True
        return fits.take(self.codes(0, self.documents))

    def memberships(self) -> tuple[I64s, I32s]:
        documents = np.arange(self.documents)
        codes, (lists, items) = self.codes(0, self.documents).astype(np.int32), self.links().T
        if not len(lists):
            return documents, codes
        sizes = np.bincount(lists, minlength=len(self.column))
        firsts, own = offsets_of(sizes)[codes], np.maximum(sizes[codes], 1)
        documents, skipped = documents.repeat(own), firsts - offsets_of(own)[:-1]
        listed = items.take(np.arange(len(documents)) + skipped[documents], mode="clip")
        return documents, np.where(sizes[codes][documents] > 0, listed, codes[documents])

    def take(self, documents: I64s) -> Iterator[bytes]:
        first = int(documents.min())
        codes = self.codes(first, int(documents.max()) + 1)[documents - first]
        distinct, places = np.unique(codes, return_inverse=True)
        return map(list(self.column.take(distinct.astype(np.int64))).__getitem__, places.tolist())


class ShelvedColumn:
    """Shelves, read as the column that they were made from."""

    def __init__(self, shelves: list[Shelf]) -> None:
        self.shelves = shelves
        self._firsts = offsets_of(np.array([shelf.documents for shelf in shelves]))

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def __iter__(self) -> Iterator[bytes]:
        for shelf in self.shelves:
            yield from shelf.take(np.arange(shelf.documents))

    def blocks(self) -> Iterator[Block]:
        values = iter(self)
        while some := list(itertools.islice(values, _DOCUMENTS_AT_ONCE)):
            yield from columns.compress(some)

    def take(self, documents: I64s) -> Iterator[bytes]:
        for number, within in columns.runs_in(self._firsts, documents):
            yield from self.shelves[number].take(within)


def _code_type(values: int) -> type[np.unsignedinteger]:
    return np.uint8 if values <= 1 << 8 else np.uint16 if values <= 1 << 16 else np.uint32


def _packed(codes: Codes) -> list[Block]:
    """A value for each run of documents: all their lowest bytes, then the next, and so on."""
    rows = codes.view(np.uint8).reshape(len(codes), -1)
    runs = range(0, len(codes), _CODES_AT_ONCE)
    return columns.compress([rows[at : at + _CODES_AT_ONCE].T.tobytes() for at in runs])


def _read_codes(
    file: PagedFile, name: str, kind: type[np.unsignedinteger], first: int, end: int
) -> Codes:
    runs = np.arange(first // _CODES_AT_ONCE, -(-end // _CODES_AT_ONCE))
    codes, size = np.empty(len(runs) * _CODES_AT_ONCE, kind), 0
    rows = codes.view(np.uint8).reshape(len(codes), -1)
    for run in Column(file, "codes:" + name).take(runs):
        planes = np.frombuffer(run, np.uint8).reshape(codes.itemsize, -1)
        for byte, plane in enumerate(planes):
            rows[size : size + len(plane), byte] = plane
        size += planes.shape[1]
    return codes[first % _CODES_AT_ONCE :][: end - first]


def _items(values: int, links: I32s) -> I64s:
    is_item = np.ones(values, np.bool_)
    is_item[links[:, 0]] = False
    is_item[links[:, 1]] = True
    return np.flatnonzero(is_item)


def shelved(blocks: Iterable[Block]) -> Iterator[Shelf]:
    """The shelves of a column, held in memory."""
    from nwdindex.segment.coding import coded

    known: dict[bytes, int] = {}
    parts: list[I32s] = []
    documents = size = 0
    for values, codes in map(coded, blocks):
        new = list(itertools.filterfalse(known.__contains__, values))
        known.update(zip(new, itertools.count(len(known))))
        parts.append(np.fromiter(map(known.__getitem__, values), np.int32, len(values))[codes])
        documents += len(codes)
        size += sum(map(len, new)) + _VALUE_OVERHEAD * len(new)
        if documents >= MOST_DOCUMENTS or size >= MOST_BYTES:
            yield _shelf(known, np.concatenate(parts))
            known, parts, documents, size = {}, [], 0, 0
    if parts:
        yield _shelf(known, np.concatenate(parts))


def _shelf(known: dict[bytes, int], numbers: I32s) -> Shelf:
    """From distinct values with their numbers, and each document's number."""
    from nwdindex.corpus.batches import as_list
    from nwdindex.fields.survey import surveyed

    pairs: list[int] = []
    has_lists = False
    for value in [value for value in known if value[:1] == b"["]:
        items = [item.encode(errors="replace") for item in as_list(value.decode()) or [""]]
        if items != [value]:
            has_lists = has_lists or not _CATALOGUE_YEAR.fullmatch(value)
            for item in dict.fromkeys(items):
                pairs += known[value], known.setdefault(item, len(known))
    values = sorted(known)
    place_of = np.empty(len(values), np.int32)
    place_of[np.fromiter(map(known.__getitem__, values), np.int32)] = np.arange(len(values))
    links = place_of[np.array(pairs, np.int32)].reshape(-1, 2)
    links = links[np.argsort(links[:, 0], kind="stable")]
    codes = place_of.astype(_code_type(len(values)))[numbers]
    column = columns.HeldColumn(columns.compress(values))
    survey = surveyed(_items(len(values), links), column.strings)
    survey = replace(survey, clues=survey.clues | {LISTS}) if has_lists else survey
    return Shelf(len(codes), survey, column, lambda first, end: codes[first:end], lambda: links)


def _name(column: str, number: int) -> str:
    return f"shelf:{number}:{column.removeprefix(columns.field_column(''))}"


def write_shelves(out: PagedWriter, column: str, blocks: Iterable[Block]) -> list[Any]:
    """Returns what `stored_shelves` opens them with."""
    entries = []
    for number, shelf in enumerate(shelved(blocks)):
        name = _name(column, number)
        columns.write_column(out, name, shelf.column.blocks())
        columns.write_column(out, "codes:" + name, _packed(shelf.codes(0, shelf.documents)))
        out.add("items:" + name, shelf.links().ravel())
        entries.append([shelf.documents, shelf.survey.to_json()])
    return entries


def stored_shelves(file: PagedFile, column: str, entries: list[Any]) -> list[Shelf]:
    return [Shelf.stored(file, _name(column, at), *entry) for at, entry in enumerate(entries)]


def empty_shelf(documents: int) -> Shelf:
    """For a segment that was written before its index kept the field."""
    return Shelf(
        documents,
        Survey(),
        columns.HeldColumn(columns.compress([b""])),
        lambda first, end: np.zeros(end - first, np.uint8),
        lambda: np.empty((0, 2), np.int32),
    )
