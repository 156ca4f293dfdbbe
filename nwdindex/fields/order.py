"""The order of a field's values, in which two spellings of one number or date are one value."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nwdindex.fields import dates
from nwdindex.fields.field import Field, Placement
from nwdindex.fields.shapes import packed, unpacked
from nwdindex.fields.types import Misfit, canonical, number_in
from nwdindex.kernels.arrays import Flags, I64s
from nwdindex.text.collation import alphabetical


class Ordered(NamedTuple):
    labels: list[str]
    """The distinct values in order, each in its shortest spelling."""
    placement: Placement
    """Its places are among the `labels`."""


def ordered(field: Field, selected: Flags | None, strict: bool = False) -> Ordered:
    """Numbers and dates come first, then text alphabetically, and then the empty value.

    With `strict`, a field of dates must hold nothing else, and leave no doubt about their order.
    """
    known: dict[str, int] = {}
    placement = Placement([])
    for held in field.held(selected):
        own = (known.setdefault(value, len(known)) for value in unpacked(held.values))
        placement.add(held, np.fromiter(own, np.int32, len(held.values)))
    values = list(known)
    try:
        keys = _keys(field, values, strict)
    except Misfit as misfit:
        raise field.refusal(misfit, selected) from None
    labels: list[str] = []
    place_of, last = np.empty(len(values), np.int32), None
    for at in sorted(range(len(values)), key=keys.__getitem__):
        label = values[at] if field.is_set else canonical(values[at])
        if keys[at] != last:
            labels.append(label)
        elif (len(label), label) < (len(labels[-1]), labels[-1]):
            labels[-1] = label
        place_of[at], last = len(labels) - 1, keys[at]
    return Ordered(labels, placement.renumbered(place_of))


def ranks(field: Field, documents: I64s) -> I64s:
    """Numbers that sort some documents. One with a list goes by its first item in that order."""
    selected = np.zeros(field.documents, np.bool_)
    selected[documents] = True
    labels, placement = ordered(field, selected, strict=True)
    holders, places = placement.within(slice(0, field.documents))
    distinct, which = np.unique(documents, return_inverse=True)
    least = np.full(len(distinct), len(labels))
    np.minimum.at(least, np.searchsorted(distinct, holders), places)
    return least[which]


def _keys(field: Field, values: list[str], strict: bool) -> Sequence[Any]:
    leaning = field.survey.leaning
    typed: Iterable[Any] = map(number_in, values)
    if leaning == "date":
        typed = _moments(field, values, strict)
    keys = [
        (0, key) if key is not None else (1 + (not value), alphabetical(value))
        for key, value in zip(typed, values, strict=True)
    ]
    if field.is_set or leaning == "text":  # Here 1.1 and 1.10 are two names.
        spelt = values if field.is_set else map(canonical, values)
        return [(*key, value) for key, value in zip(keys, spelt, strict=True)]
    return keys


def _moments(field: Field, values: list[str], strict: bool) -> list[tuple[int, int, int] | None]:
    ways, missing = dates.read_dates(packed(values), field.survey)
    one, other = ways[0], ways[-1]
    if strict and (wrong := ~one.valid & ~missing).any():
        raise Misfit(values[int(wrong.argmax())], dates.NOT_A_DATE)
    if len(ways) > 1:
        first, second = (np.unique(way.instant, return_inverse=True)[1] for way in ways)
        if (first != second).any():
            if strict:
                raise Misfit(values[int((one.start != other.start).argmax())], dates.OPEN_ORDER)
            return [None] * len(values)
    # A year comes before its January.
    rows = zip(one.instant.tolist(), one.length.tolist(), one.start.tolist(), strict=True)
    return [
        (instant, -length * (length >= dates.DAY), start) if length else None
        for instant, length, start in rows
    ]
