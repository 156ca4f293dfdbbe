"""A field in brief, to help someone write a condition on it."""

from typing import NamedTuple

import numpy as np

from nwdindex.fields.dates import read_dates
from nwdindex.fields.field import Field
from nwdindex.fields.shapes import packed, read_numbers, unpacked
from nwdindex.fields.types import canonical
from nwdindex.kernels.arrays import Flags, I64s
from nwdindex.kernels.strings import Strings

MOST_COUNTED = 100_000


class Summary(NamedTuple):
    total: int | None
    """The number of distinct values, unless that is more than `MOST_COUNTED`."""
    commonest: list[str]
    """In order. With no `total`, they are of the first documents only."""
    ends: list[str] | None
    """The least and the greatest of a field of numbers or dates."""


def summary(field: Field, selected: Flags | None) -> Summary:
    counts: dict[str, int] = {}
    ends: list[str] = []
    has_order = not field.is_set and field.survey.kind != "text"
    for shelf, share in field.placed():
        if len(counts) > MOST_COUNTED and not has_order:
            break
        documents, codes = shelf.memberships()
        sizes = np.bincount(codes if selected is None else codes[selected[share][documents]])
        held = np.flatnonzero(sizes)
        if has_order:
            ends += _ends(field, shelf.values(held))
        if len(counts) <= MOST_COUNTED:
            held = _commonest(held, sizes)
            for value, size in zip(unpacked(shelf.values(held)), sizes[held].tolist(), strict=True):
                if value := value if field.is_set else canonical(value):
                    counts[value] = counts.get(value, 0) + size
    return Summary(
        len(counts) if len(counts) <= MOST_COUNTED else None,
        sorted(counts, key=counts.__getitem__, reverse=True),
        list(map(canonical, _ends(field, packed(ends)))) or None,
    )


def _commonest(held: I64s, sizes: I64s) -> I64s:
    """Enough of them to show that there are too many, even if some are spellings of one."""
    return np.sort(held[np.argsort(-sizes[held], kind="stable")[: MOST_COUNTED + 1000]])


def _ends(field: Field, values: Strings) -> list[str]:
    if field.survey.kind == "number":
        keys = read_numbers(values)[0]
    else:
        read = read_dates(values, field.survey)[0][0]
        keys = np.where(read.valid, read.start, np.nan)
    if np.isnan(keys).all():
        return []
    return unpacked(values.take(np.array([np.nanargmin(keys), np.nanargmax(keys)])))
