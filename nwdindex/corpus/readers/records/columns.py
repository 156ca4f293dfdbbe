"""Documents from a table that comes in blocks of columns: CSV, sheets, Parquet, Arrow, frames."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nwdindex.corpus.batches import BadRecordError, Parsed, memory_of
from nwdindex.corpus.fields import (
    SAMPLE_RECORDS,
    Layout,
    RecordBuilder,
    Route,
    check_names,
    check_records,
    encoded,
)
from nwdindex.corpus.model import MAX_DOCUMENT_BYTES, ReadOptions
from nwdindex.corpus.texts import with_markup_settled


class Utf8(list[bytes]):
    """A column whose values are known to be UTF-8, and so need no decoding."""


class Table:
    """`constants` are fields that all rows share. `unit` is what a message calls a row's place."""

    def __init__(
        self,
        name: str,
        names: Sequence[str],
        options: ReadOptions,
        constants: Mapping[str, object] | None = None,
        unit: str = "row",
    ) -> None:
        check_names(name, [[*names, *(constants or ())]], options, "column")
        self._constants = {k: v for k, v in (constants or {}).items() if k not in names}
        self._layout = layout = Layout.of([*names, *self._constants], options)
        self._unit = unit
        self._is_checked = False
        self.builder = RecordBuilder(name, options)
        """Takes the rows that are unusual, skipped or bad."""
        self.rows = 0
        needed = {route[0] for route in (*layout.routes, *layout.spares, *layout.wholes)}
        self.used = [name for name in dict.fromkeys(names) if name in needed | {"truncated"}]
        """The columns that `chunk` needs."""

    def chunk(
        self,
        columns: Mapping[str, list[Any]],
        sample: Callable[[], Iterable[dict[str, Any]]],
        places: Sequence[int] | None = None,
    ) -> Parsed:
        """The next rows. `sample` gives them with all their columns, should they have no text."""
        count = max(map(len, columns.values()), default=0)
        columns = {**{name: [value] * count for name, value in self._constants.items()}, **columns}
        first, self.rows = self.rows + 1, self.rows + count
        if not self._is_checked and len(text := self._layout.text) == 1:
            first_texts = columns[text[0]][:SAMPLE_RECORDS]
            self.builder.options = with_markup_settled(self.builder.options, first_texts)
        chunk = self._by_column(columns, first) or self._by_row(columns, first, places)
        if count and not self._is_checked:
            self._is_checked = True
            if not any(map(bytes.strip, chunk.batch.texts)):
                check_records(self.builder.name, sample(), self.builder.options, "column")
        return chunk

    def _by_column(self, columns: Mapping[str, list[Any]], first: int) -> Parsed | None:
        """Many times faster, for rows with nothing unusual."""
        layout, builder = self._layout, self.builder

        def column(route: Route) -> list[bytes]:
            (name,) = route
            if isinstance(values := columns[name], Utf8):
                return list(values)
            return list(map(str.encode, values)) if route == layout.text else encoded(values)

        with suppress(BadRecordError, LookupError, TypeError, ValueError):
            used = {route: column(route) for route in layout.routes}
            batch = layout.batch(used, first, builder.options)
            if (size := memory_of(batch)) <= MAX_DOCUMENT_BYTES:
                noted = builder.take()
                batch.skipped, batch.bad = noted.batch.skipped, noted.batch.bad
                return Parsed(batch, size + noted.size)
        return None

    def _by_row(
        self, columns: Mapping[str, list[Any]], first: int, places: Sequence[int] | None
    ) -> Parsed:
        for at, row in enumerate(zip(*columns.values(), strict=True)):
            try:
                self.builder.add_record(dict(zip(columns, row, strict=True)), first + at)
            except BadRecordError as error:
                self.builder.reject(f"{self._unit} {places[at] if places else first + at}", error)
        self.builder.batch.offer(self._layout.unused)
        return self.builder.take()
