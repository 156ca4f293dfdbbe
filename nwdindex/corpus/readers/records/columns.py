"""Documents from a table that comes in blocks of columns: CSV, sheets, Parquet, Arrow, frames."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nwdindex.corpus.batches import BadRecordError, Parsed, memory_of
from nwdindex.corpus.fields import (
    SAMPLE_RECORDS,
    WHOLE_RECORDS,
    FieldMap,
    RecordBuilder,
    Route,
    check_names,
    check_records,
    encoded,
)
from nwdindex.corpus.layout import Layout
from nwdindex.corpus.model import MAX_DOCUMENT_BYTES, ReadOptions
from nwdindex.corpus.readers.engines.records import is_idle, layout_for, options_under
from nwdindex.corpus.texts import with_markup_settled


class Utf8(list[bytes]):
    """A column whose values are known to be UTF-8, and so need no decoding."""


class RecordTable:
    """`constants` are fields that all rows share. `unit` is what a message calls a row's place."""

    def __init__(
        self,
        name: str,
        names: Sequence[str],
        options: ReadOptions,
        constants: Mapping[str, object] | None = None,
        unit: str = "row",
        layout: Layout | None = None,
    ) -> None:
        if not layout and (found := layout_for([names], options)):
            layout = None if is_idle(found, names, options) and not options.format else found
        options = options_under(layout, options)
        given = (
            [*layout.fields, *(k for k in ("text", "title", "id") if getattr(layout, k))]
            if layout
            else []
        )
        check_names(name, [[*names, *given, *(constants or ())]], options, "column")
        self._constants = {k: v for k, v in (constants or {}).items() if k not in names}
        self._places = places = FieldMap.of([*names, *self._constants], options)
        self._unit = unit
        self._is_checked = False
        self.builder = RecordBuilder(name, options, layout)
        """Takes the rows that are unusual, skipped or bad."""
        self.rows = 0
        needed = {route[0] for route in (*places.routes, *places.spares)}
        paths = " ".join(p for _, p in layout.expressions("text", "title", "id")) if layout else ""
        takes_all = options.text_field == WHOLE_RECORDS
        self.used = [
            n for n in dict.fromkeys(names) if takes_all or n in needed or (n and n in paths)
        ]
        """The columns that `chunk` needs."""

    def chunk(
        self,
        columns: Mapping[str, list[Any]],
        sample: Callable[[], Iterable[dict[str, Any]]],
        lines: Sequence[int] | None = None,
    ) -> Parsed:
        """The next rows. `sample` gives them with all their columns, should they have no text."""
        count = max(map(len, columns.values()), default=0)
        columns = {**columns, **{name: [value] * count for name, value in self._constants.items()}}
        first, self.rows = self.rows + 1, self.rows + count
        if not self._is_checked and len(text := self._places.text) == 1:
            first_texts = columns[text[0]][:SAMPLE_RECORDS]
            self.builder.options = with_markup_settled(self.builder.options, first_texts)
        is_plain = self._places.text and not self.builder.layout
        chunk = (is_plain and self._by_column(columns, first)) or self._by_row(
            columns, first, lines
        )
        if count and not self._is_checked:
            self._is_checked = True
            if not self.builder.layout and not any(map(bytes.strip, chunk.batch.texts)):
                check_records(self.builder.name, sample(), self.builder.options, "column")
        return chunk

    def _by_column(self, columns: Mapping[str, list[Any]], first: int) -> Parsed | None:
        """Many times faster, for rows with nothing unusual."""
        places, builder = self._places, self.builder

        def column(route: Route) -> list[bytes]:
            (name,) = route
            if isinstance(values := columns[name], Utf8):
                return list(values)
            return list(map(str.encode, values)) if route == places.text else encoded(values)

        with suppress(BadRecordError, LookupError, TypeError, ValueError):
            used = {route: column(route) for route in places.routes}
            batch = places.batch(used, first, builder.options)
            if (size := memory_of(batch)) <= MAX_DOCUMENT_BYTES:
                noted = builder.take()
                batch.skipped, batch.bad = noted.batch.skipped, noted.batch.bad
                return Parsed(batch, size + noted.size)
        return None

    def _by_row(
        self, columns: Mapping[str, list[Any]], first: int, lines: Sequence[int] | None
    ) -> Parsed:
        for at, row in enumerate(zip(*columns.values(), strict=True)):
            try:
                self.builder.add_record(dict(zip(columns, row, strict=True)), first + at)
            except BadRecordError as error:
                self.builder.reject(f"{self._unit} {lines[at] if lines else first + at}", error)
        self.builder.batch.offer(self._places.unused)
        return self.builder.take()
