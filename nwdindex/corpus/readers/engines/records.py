"""Layouts for JSON and tables. Their paths are JMESPath, with a few steps of our own."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from nwdindex.corpus.batches import BadRecordError, as_text
from nwdindex.corpus.layout import Layout, Paths, bounded, built_in, each, named
from nwdindex.corpus.model import ReadOptions

OUTER = "outer"
"""The key under which a record has the values of the objects around it."""


def _uninvert(places: Any) -> str:
    return " ".join(word for _, word in sorted((n, w) for w in places for n in places[w]))


def _utf8(text: str) -> str:
    """Undoes the reading of each byte of UTF-8 as a character."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


def _concat(pieces: Any) -> str:
    listed = pieces if isinstance(pieces, list) else [pieces]
    return "".join(as_text(p.get("text") if isinstance(p, dict) else p) for p in listed)


_STEPS: dict[str, Any] = {
    "uninvert": _uninvert,
    "utf8": _utf8,
    "concat": _concat,
    "match": lambda text, regex: (found := bounded(regex).search(as_text(text))) and found[0],
    "split": lambda text, mark: text.split(mark),
}


def _tree(path: str) -> Any:
    import jmespath

    return jmespath.compile(f'"{path}"' if re.fullmatch(r"[\w -]+", path) else path).parsed


@lru_cache(1000)
def _compiled(path: str) -> Any:
    import jmespath
    from jmespath.visitor import TreeInterpreter

    class Functions(jmespath.functions.Functions):
        def call_function(self, name: str, values: Any) -> Any:
            if name not in _STEPS:
                return super().call_function(name, values)
            return None if values[0] is None else _STEPS[name](*values)

    tree = _tree(path)
    interpreter = TreeInterpreter(jmespath.Options(custom_functions=Functions()))
    return lambda value: interpreter.visit(tree, value)


@lru_cache(1000)
def _needed_key(path: str) -> str:
    """The key without which a path surely finds nothing, if there is one."""
    node = _tree(path)
    while node["type"] in ("subexpression", "and_expression", "index_expression"):
        node = node["children"][0]
    return str(node["value"]) if node["type"] == "field" else ""


def value_of(record: dict[str, Any], paths: Paths) -> Any:
    """The first that is not empty. A key or a column may be named as it is written."""
    value = None
    for path in each(paths):
        try:
            if path in record:
                value = record[path]
            elif not (key := _needed_key(path)) or key in record:
                value = _compiled(path)(record)
        except (
            AttributeError,
            LookupError,
            RecursionError,
            TypeError,
            ValueError,
            re.error,
        ) as error:
            raise BadRecordError(f"the path {path!r} fails on it: {error}"[:300]) from None
        if value not in (None, "", []):
            break
    return value


def is_idle(layout: Layout, names: Collection[str], options: ReadOptions) -> bool:
    """Whether records with these keys come out as they are, so that they can be read by column."""
    wanted = {
        *names,
        options.title_field,
        options.id_field,
        options.text_field,
        *options.keep_fields,
    }
    if layout.title or layout.id or layout.omit or not wanted.isdisjoint(layout.fields):
        return False
    keys = (_needed_key(path) for path in each(layout.text) if path != "text")
    return all(key and key not in names for key in keys)


def check(layout: Layout) -> None:
    with layout.blaming("omit"):
        list(map(layout.pattern, each(layout.omit)))
    for key, path in layout.expressions("document", "text", "title", "id"):
        with layout.blaming(key, ValueError, LookupError), suppress(TypeError):
            try:
                _compiled(path)({})
            except ValueError as error:  # A value of the wrong type is the empty record's fault.
                if type(error).__name__ != "JMESPathTypeError":
                    raise


def start_of(rows: Iterable[Iterable[object]]) -> str:
    """What a layout's `looks` sees: a line for each row, with a tab on both sides of each cell."""
    lines = ("\t".join(" ".join(str(cell)[:200].split()) for cell in row) for row in rows)
    return "".join(f"\t{line}\t\n" for line in lines)


def layout_for(rows: Iterable[Iterable[object]], options: ReadOptions) -> Layout | None:
    """From a table's first rows, or the keys of the first records as one row."""
    if (chosen := named(options.format)) and chosen.engine == "records":
        return chosen
    start = start_of(rows)
    layouts = (layout for layout in built_in().values() if layout.engine == "records")
    return next((layout for layout in layouts if layout.looks and layout.fits(start)), None)


def options_under(layout: Layout | None, options: ReadOptions) -> ReadOptions:
    if layout is None:
        return options
    text_field = options.text_field or ("text" if layout.text else None)
    html = layout.html if options.html is None else options.html
    return replace(options, text_field=text_field, html=html)


def mapped(record: Any, layout: Layout | None, options: ReadOptions) -> Any:
    """The record with the layout's fields, and with its text, title and id under those names."""
    if layout is None or not isinstance(record, dict):
        return record
    wanted = {options.text_field, options.title_field, options.id_field, *options.keep_fields}
    found = {
        name: value_of(record, paths) if name in wanted or name in record else None
        for name, paths in layout.fields.items()
    }
    record = record | found
    for name in ("text", "title", "id"):
        if (paths := getattr(layout, name)) and (name != "text" or options.text_field == name):
            found[name] = value_of(record, paths)
    record |= found
    record.pop(OUTER, None)
    return record
