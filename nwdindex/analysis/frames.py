"""Pairs, ratings and topics as Python gives them: in a list, a frame or a file."""

import functools
import itertools
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nwdindex.errors import UsageError, option
from nwdindex.output.formats import Columns
from nwdindex.query.expression import Concept, Expression, Operand
from nwdindex.query.terms import TermReader, one_warning

PairSource = Iterable[Sequence[Operand]] | str | os.PathLike[str]
File = str | os.PathLike[str]
Names = Sequence[str | int]
"""Some columns of a table. In a file they may be given by number, from 1."""

_WILDCARD = re.compile(r"[*?]")


class PairTable(NamedTuple):
    pairs: Iterable[Sequence[Operand]]
    carried: Columns
    """The table's other columns."""
    row_labels: Any = None
    """The index of a pandas frame."""


def pair_table(source: Any, columns: Names = ()) -> PairTable:
    if isinstance(source, PairTable):
        return source
    if isinstance(source, str | os.PathLike):
        from nwdindex.lists.files import read_pair_table

        table = with_aliases(*read_pair_table(source, columns=list(map(str, columns))))
        return table._replace(pairs=TermReader().read(table.pairs, source))
    if not hasattr(source, "columns"):
        return PairTable(source, {})
    from nwdindex.lists.aliases import aliases_of

    names = list(columns) or _term_columns(source)
    carried = {str(name): _cells(source[name]) for name in source.columns if name not in names}
    unlabelled = [name for name in names if aliases_of(str(name), carried)]
    table = with_aliases(_rows(source, names, 2, unlabelled), carried, list(map(str, names)))
    return table._replace(row_labels=getattr(source, "index", None))


def _cells(column: Any) -> Any:
    """numpy would print a time as a number, and round whole numbers if one of them is missing."""
    cells = column.to_numpy()
    if cells.dtype.kind in "mM" or (cells.dtype.kind == "f" and "int" in str(column.dtype).lower()):
        is_missing, cells = np.isnan(cells), np.array(column.to_list(), object)
        cells[is_missing] = None
    return cells


def with_aliases(pairs: Iterable[Sequence[Any]], others: Columns, names: list[str]) -> PairTable:
    """If a side has a column of aliases, the terms of both are concepts, with no wildcards."""
    from nwdindex.lists.aliases import aliases_of, names_in

    columns = [aliases_of(name, others) for name in names]
    if not any(columns):
        return PairTable(pairs, others)

    @functools.cache
    def concept(label: str, *aliases: str) -> Concept:
        return Concept(label, [_WILDCARD.sub(r"\\\g<0>", name) for name in (label, *aliases)])

    aliases = [map(names_in, others[name]) if name else itertools.repeat([]) for name in columns]
    with one_warning():
        rows = zip(pairs, *aliases, strict=False)
        return PairTable([(concept(x, *xs), concept(y, *ys)) for (x, y), xs, ys in rows], others)


def rated_pairs(source: Any, columns: Names = ()) -> list[Any]:
    """Triples of two terms and a rating."""
    if isinstance(source, str | os.PathLike):
        from nwdindex.lists.files import read_rated

        return list(TermReader().read(read_rated(source, columns=list(map(str, columns))), source))
    if not hasattr(source, "columns"):
        return list(source)
    if not columns:
        others = [name for name in source.columns if not any(map(_is_term, source[name]))]
        columns = [*_term_columns(source), *others]
    return _rows(source, list(columns), 3)


def topic_lists(source: Any) -> Any:
    """A frame has a topic in each row: as a column of lists, or with a word in each column."""
    if isinstance(source, str | os.PathLike):
        from nwdindex.lists.topics import read_topics

        return TermReader().read(read_topics(source), source)
    if not hasattr(source, "columns"):
        return source
    cells = {name: list(source[name]) for name in source.columns}
    lists = [name for name, own in cells.items() if own and all(map(_is_list, own))]
    words = [name for name, own in cells.items() if any(map(_is_term, own))]
    if len(lists) == 1:
        return cells[lists[0]]
    # In a frame that has a row for each word of each topic, one column has the words.
    if lists or len(words) < 2 or any("topic" in str(name).lower() for name in words):
        raise UsageError(
            f"it is not clear where the frame holds its topics, of {list(cells)!r:.200}: pass a "
            "column of lists of words, or a frame with a row for each topic and only its words"
        )
    return [list(filter(_is_term, row)) for row in zip(*map(cells.get, words), strict=True)]


def _term_columns(frame: Any) -> list[Any]:
    """The columns x and y, or else the only two that hold text."""
    from nwdindex.lists.aliases import fact_columns

    names = list(frame.columns)
    if {"x", "y"} <= {*names}:
        return ["x", "y"]
    if sides := fact_columns(list(map(str, names))):
        return [names[at] for at in sides]
    if len(names) == 2 or not len(frame):  # without rows, any two will do
        return names[:2]
    return [name for name in names if any(map(_is_term, frame[name]))]


def _rows(frame: Any, names: list[Any], count: int, optional: Sequence[Any] = ()) -> list[Any]:
    """The rows of `count` columns, of which the first two hold terms, unless `optional`."""
    present = list(frame.columns)
    if len(names) != count or len(set(present)) < len(present) or not {*names} <= {*present}:
        raise UsageError(
            f"it is not clear which {'two' if count == 2 else 'three'} columns of the frame to "
            f"read, of {present!r:.200}: name them in {option('columns')}"
        )
    cells = [list(frame[name]) for name in names]
    for name, column in zip(names[:2], cells, strict=False):
        if name in optional:
            column[:] = (cell if _is_term(cell) else "" for cell in column)
        if not all(map(_is_term, column)):
            row = next(row for row, cell in enumerate(column) if not _is_term(cell))
            raise UsageError(
                f"column {name!r} has {column[row]!r:.40} at position {row}, which is not text "
                "(pandas reads words such as 'null' as missing, unless keep_default_na is False)"
            )
    return list(zip(*cells, strict=True))


def _is_term(cell: object) -> bool:
    return isinstance(cell, str | Expression)


def _is_list(cell: object) -> bool:
    return isinstance(cell, Iterable) and not _is_term(cell)
