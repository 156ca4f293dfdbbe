"""Values read as dates. Each is a period on its own clock, in microseconds since 1970."""

import functools
import re
from typing import NamedTuple

import numpy as np

from nwdindex.fields import types
from nwdindex.fields.shapes import Shape, shapes_of
from nwdindex.fields.spellings import Spelling, spelling_of
from nwdindex.fields.types import Survey
from nwdindex.kernels.arrays import Flags, I64s
from nwdindex.kernels.strings import Strings

SECOND = 1_000_000
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86400 * SECOND
NO_ZONE = np.iinfo(np.int64).min
NOT_A_DATE = "is not a date: write it like 2020-12-31"
OPEN_ORDER = "may have the day or the month first: write dates like 2020-12-31"

_FIRST_SHORT_YEAR = 1940
"""Fixed, so that 1/2/50 does not change its century with today's date."""
_LAST_PLAIN_YEAR = 2100
_SPREADSHEET_1970 = 25569
_WHOLE = re.compile(r"(\s*)(0+)(\.0*)?\s*")
_PLAIN_PARTS = {
    3: {"year": (0, 3)},
    4: {"year": (0, 4)},
    6: {"year": (0, 4), "month": (4, 6)},
    8: {"year": (0, 4), "month": (4, 6), "day": (6, 8)},
    14: {"year": (0, 4), "month": (4, 6), "day": (6, 8)}
    | {"hour": (8, 10), "minute": (10, 12), "second": (12, 14)},
}
_UNIX_UNITS = {9: SECOND, 10: SECOND, 11: 1e3, 12: 1e3, 13: 1e3, 15: 1, 16: 1, 18: 1e-3, 19: 1e-3}
"""The microseconds in a unit of Unix time, by the digits that it has between 1973 and 2286."""
_CLOCK = {"hour": (HOUR, 23), "minute": (MINUTE, 59), "second": (SECOND, 60)}


class Dates(NamedTuple):
    start: I64s
    length: I64s
    """0 where the value is no date."""
    zone: I64s
    """How far its clock is ahead of Greenwich's, or `NO_ZONE`."""

    @property
    def valid(self) -> Flags:
        return self.length > 0

    @property
    def last(self) -> I64s:
        """The end of a month or a year. A day or a time stands for the moment when it starts."""
        return np.where(self.length > DAY, self.start + self.length - 1, self.start)

    @property
    def instant(self) -> I64s:
        return self.start - np.where(self.zone == NO_ZONE, 0, self.zone)

    @classmethod
    def none(cls, size: int) -> "Dates":
        return cls(np.zeros(size, np.int64), np.zeros(size, np.int64), np.full(size, NO_ZONE))

    def otherwise(self, other: "Dates") -> "Dates":
        return Dates(*(np.where(self.valid, *pair) for pair in zip(self, other, strict=True)))


@functools.cache
def month_starts() -> I64s:
    """The first day of each month, by 12 times its year plus the months before it in that year."""
    months = np.arange(-1970 * 12, (10_001 - 1970) * 12 + 1).astype("datetime64[M]")
    return months.astype("datetime64[D]").astype(np.int64)


def read_dates(values: Strings, survey: Survey) -> tuple[list[Dates], Flags]:
    """The ways to read some values of a field, and which of them say that there is no date.

    There are two ways, day first and month first, if a value such as 1/2/2020 is among them and
    the field's survey does not settle its order.
    """
    ways, missing = [Dates.none(len(values))], np.zeros(len(values), np.bool_)
    settled = survey.clues & {types.DAY_FIRST, types.MONTH_FIRST}
    for shape in shapes_of(values):
        if shape.is_missing:
            missing[shape.places] = True
        found = readings(shape, survey)
        if len(found) == 2:
            found = [found[0].otherwise(found[1]), found[1].otherwise(found[0])]
            if len(settled) == 1:
                found = [found[types.MONTH_FIRST in settled]]
        if found and len(shape.places) == len(values):
            return found, missing
        if len(found) > len(ways):
            ways.append(Dates(*(column.copy() for column in ways[0])))
        for way, own in zip(ways, found * 2, strict=False):
            for column, part in zip(way, own, strict=True):
                column[shape.places] = part
    return ways, missing


def readings(shape: Shape, survey: Survey) -> list[Dates]:
    """None, or one, or one with the day first and one with the month first."""
    if shape.is_number:
        return _of_numbers(shape, survey)
    if not (spelling := spelling_of(shape.text)):
        return []
    parts = {name: shape.digits(*span) for name, span in spelling.spans.items()}
    if not spelling.is_open:
        return [_assembled(parts, spelling)]
    first, second = (parts[n] for n in sorted(("day", "month"), key=spelling.spans.__getitem__))
    return [
        _assembled(parts | {"day": day, "month": month}, spelling)
        for day, month in ((first, second), (second, first))
    ]


def digits_of(shape: Shape) -> int:
    """How many a number has before its point."""
    return shape.text.lower().partition("e")[0].partition(".")[0].count("0")


def _of_numbers(shape: Shape, survey: Survey) -> list[Dates]:
    """A number's size tells a year from a spreadsheet's day, from 20200905 and from a Unix time."""
    digits, numbers = digits_of(shape), shape.numbers()
    longest = max(survey.digits & _UNIX_UNITS.keys(), default=0)
    if longest and (types.NEGATIVE in survey.clues or survey.digits & {7, 11}):
        return [_counted(numbers, _UNIX_UNITS[longest], 0)]  # Near 1970 a time has any size.
    if digits in _UNIX_UNITS:
        return [_counted(numbers, _UNIX_UNITS[digits], 0)]
    if digits == 5 or (digits < 5 and 5 in survey.digits and types.SPELT not in survey.clues):
        days = np.where(numbers > _LAST_PLAIN_YEAR, numbers - _SPREADSHEET_1970, np.nan)
        found = _counted(np.round(days * 86400), SECOND, NO_ZONE)
        return [found._replace(length=np.where(days % 1 == 0, DAY, found.length))]
    if digits not in _PLAIN_PARTS or not (whole := _WHOLE.fullmatch(shape.text)):
        return []
    spans, at = _PLAIN_PARTS[digits], whole.start(2)
    parts = {name: shape.digits(at + start, at + end) for name, (start, end) in spans.items()}
    found = _assembled(parts, Spelling(spans))
    is_likely = (digits <= 4) | ((parts["year"] >= 1000) & (parts["year"] <= _LAST_PLAIN_YEAR))
    return [found._replace(length=found.length * (is_likely & (numbers % 1 == 0)))]


def _counted(numbers: np.ndarray, unit: float, zone: int) -> Dates:
    moments, (low, high) = numbers * unit, month_starts()[[12, 12 * 10_000]] * DAY
    valid = (low <= moments) & (moments < high)
    start = np.round(np.where(valid, moments, 0)).astype(np.int64)
    return Dates(start, valid * max(int(unit), 1), np.full(len(start), zone))


def _assembled(parts: dict[str, I64s], spelling: Spelling) -> Dates:
    """A month or a day of 0, as catalogues write those they do not know, is left out."""
    year, nothing = parts["year"], np.zeros(len(parts["year"]), np.int64)
    if spelling.spans["year"][1] - spelling.spans["year"][0] == 2:
        year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
    month, day = parts.get("month", nothing + spelling.month), parts.get("day", nothing)
    number, starts = 12 * year + np.clip(month, 1, 12) - 1, month_starts()
    first = starts[number]
    days = starts[number + np.where(month, 1, 12)] - first
    valid = (year > 0) & (month <= 12) & (day <= days) & ((month > 0) | (day == 0))
    start, length = (first + np.maximum(day - 1, 0)) * DAY, np.where(day, 1, days) * DAY
    for name, (unit, most) in _CLOCK.items():
        if name in parts:
            count = parts[name]
            if name == "hour" and spelling.half is not None:
                count = count % 12 + spelling.half
            valid &= (count <= most) & (day > 0)
            start += np.minimum(count, 59) * unit  # a leap second stays in its day
            length = nothing + unit
    if "fraction" in parts:
        unit = SECOND // 10 ** (spelling.spans["fraction"][1] - spelling.spans["fraction"][0])
        start, length = start + parts["fraction"] * unit, nothing + unit
    zone = nothing + NO_ZONE
    if spelling.zone_sign:
        ahead = parts.get("zone hours", nothing) * HOUR + parts.get("zone minutes", 0) * MINUTE
        zone = spelling.zone_sign * ahead
    return Dates(start, length * valid, zone)
