"""Pairs, ratings and topics as Python gives them: in a list, a frame or a file."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from nwdindex.errors import UsageError, option
from nwdindex.output.formats import Columns
from nwdindex.query.expression import Expression, Operand
from nwdindex.query.terms import TermReader

Names = Sequence[str | int]
"""Some columns of a table. In a file they may be given by number, from 1."""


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

        pairs, carried = read_pair_table(source, columns=list(map(str, columns)))
        return PairTable(TermReader().read(pairs, source), carried)
    if not hasattr(source, "columns"):
        return PairTable(source, {})
    names = list(columns) or _term_columns(source)
    carried = {str(name): source[name].to_numpy() for name in source.columns if name not in names}
    return PairTable(_rows(source, names, 2), carried, getattr(source, "index", None))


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
    names = list(frame.columns)
    if {"x", "y"} <= {*names}:
        return ["x", "y"]
    return names if len(names) == 2 else [n for n in names if any(map(_is_term, frame[n]))]


def _rows(frame: Any, names: list[Any], count: int) -> list[Any]:
    """The rows of `count` columns, of which the first two hold terms."""
    present = list(frame.columns)
    if len(names) != count or len(set(present)) < len(present) or not {*names} <= {*present}:
        raise UsageError(
            f"it is not clear which {'two' if count == 2 else 'three'} columns of the frame to "
            f"read, of {present!r:.200}: name them in {option('columns')}"
        )
    cells = [list(frame[name]) for name in names]
    for name, column in zip(names[:2], cells, strict=False):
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
