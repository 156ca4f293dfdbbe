"""Which fields of a record hold its text, title and id."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nwdindex.corpus.batches import BadRecordError, BatchBuilder
from nwdindex.corpus.model import ReadOptions
from nwdindex.errors import InputError

_OTHER_TEXT_NAMES = frozenset(
    {"content", "contents", "body", "full_text", "fulltext", "raw_content", "selftext"}
)
_ID_NAMES = ("id", "_id", "doc_id", "docid", "document_id")
SAMPLE_RECORDS = 1000
"""How many of a file's first records `check_names` should see."""
_MOST_NAMES_SHOWN = 40
_MOST_LAYOUTS = 1000

logger = logging.getLogger("nwdindex")

Route = tuple[str, ...]
"""The keys that lead to a value, through nested objects. Empty if the record has none."""


@dataclass(frozen=True)
class Layout:
    text: Route
    title: Route
    id: Route
    kept: Mapping[str, Route]

    @classmethod
    def of(cls, names: Sequence[str], options: ReadOptions) -> "Layout":
        ids = [options.id_field] if options.id_field else _ID_NAMES
        text = text_route(names, options)
        title = _route(names, options.title_field or "title")
        return cls(
            text,
            () if title == text else title,
            next(filter(None, (_route(names, name) for name in ids)), ()),
            {name: _route(names, name) for name in options.keep_fields},
        )

    @property
    def names(self) -> set[str]:
        routes = (self.text, self.title, self.id, *self.kept.values())
        return {route[0] for route in routes if route}


def _folded(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip("\ufeff \t\xa0")).casefold()


def _route(names: Sequence[str], wanted: str) -> Route:
    if wanted in names:
        return (wanted,)
    for name in names:
        if _folded(name) == _folded(wanted):
            return (name,)
    outer, *inner = wanted.split(".")
    return (outer, *inner) if inner and outer in names else ()


def text_route(names: Sequence[str], options: ReadOptions) -> Route:
    route = _route(names, options.text_field or "text")
    if route or options.text_field:
        return route
    others = tuple(name for name in names if _folded(name) in _OTHER_TEXT_NAMES)
    return others if len(others) == 1 else ()


def _shown(names: Iterable[str]) -> str:
    listed = [repr(name[:60]) for name in names]
    more = ", …" if len(listed) > _MOST_NAMES_SHOWN else ""
    return ", ".join(listed[:_MOST_NAMES_SHOWN]) + more or "none"


def unclear_text(file: str, names: Iterable[str], options: ReadOptions, kind: str) -> InputError:
    cause = (
        f"there is no {kind} {options.text_field!r}"
        if options.text_field
        else f"it is not clear which {kind} holds the text"
    )
    return InputError(f"{file}: {cause}. Choose with --text-field among: {_shown(names)}")


def check_names(
    file: str, layouts: Sequence[Sequence[str]], options: ReadOptions, kind: str
) -> None:
    """Refuse a file if none of its first records has the fields that were asked for."""
    names = list(dict.fromkeys(name for layout in layouts for name in layout))
    if not any(text_route(layout, options) for layout in layouts):
        raise unclear_text(file, names, options, kind)
    for option, name in (("title", options.title_field), ("id", options.id_field)):
        if name and not _route(names, name):
            raise InputError(
                f"{file}: there is no {kind} {name!r}. "
                f"Choose with --{option}-field among: {_shown(names)}"
            )
    for name in options.keep_fields:
        if not _route(names, name):
            logger.warning("%s has no %s %r to keep, only: %s", file, kind, name, _shown(names))


def value_at(record: Any, route: Route) -> Any:
    for key in route:
        record = record.get(key) if isinstance(record, dict) else None
    return record if route else None


class RecordBuilder(BatchBuilder):
    """Makes documents of JSON objects and table rows."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        super().__init__(name, options)
        self._layouts: dict[tuple[str, ...], Layout] = {}

    def add_record(self, record: object, number: int) -> None:
        """`number` counts the records of the file from 1, and is the id of one that has none."""
        if not isinstance(record, dict):
            if not isinstance(record, str):
                raise BadRecordError("a record must be a JSON object or a string")
            self.add(number, None, record, {})
            return
        layout = self._layouts.get(names := tuple(record))
        if layout is None:
            if len(self._layouts) == _MOST_LAYOUTS:
                self._layouts.clear()
            layout = self._layouts[names] = Layout.of(names, self.options)
        if not layout.text:
            wanted = self.options.text_field or "text"
            raise BadRecordError(f"the record has no field {wanted!r}, only: {_shown(names)}")
        text, id = value_at(record, layout.text), value_at(record, layout.id)
        self.add(
            number if id is None or id == "" else id,
            value_at(record, layout.title),
            text if isinstance(text, str) else _unusual_text(text, layout.text),
            layout.kept and {name: value_at(record, route) for name, route in layout.kept.items()},
        )

    def end(self) -> None:
        """Called after a chunk's last record, for formats whose records come in pairs."""


def _unusual_text(value: object, route: Route) -> str:
    if value is None or value != value:  # NaN is how pandas writes a missing value
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
        return "\n\n".join(value)
    raise BadRecordError(f"the field {'.'.join(route)!r} holds {str(value)[:40]}, which is no text")
