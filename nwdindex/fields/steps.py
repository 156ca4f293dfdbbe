"""Numbers and dates in equal steps, such as decades or months. A step goes by its number."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from nwdindex.errors import UsageError
from nwdindex.fields import dates
from nwdindex.fields.shapes import packed, read_numbers
from nwdindex.fields.types import Misfit, Survey, number_in
from nwdindex.kernels.arrays import Flags, I64s
from nwdindex.kernels.strings import Strings

Stepped = tuple[list[int | None], I64s]
"""Some steps, with None for having no step, and the place of each value's among them."""

_NO_STEP = np.iinfo(np.int64).min
_ORDINAL_1970 = date(1970, 1, 1).toordinal()


def _refuse(values: Strings, wrong: Flags, problem: str) -> None:
    if wrong.any():
        raise Misfit(values[int(wrong.argmax())].decode(), problem)


def _distinct(numbers: I64s) -> Stepped:
    distinct = np.unique(numbers[np.diff(numbers, prepend=numbers[:1] + 1) != 0])
    steps = [None if number == _NO_STEP else number for number in distinct.tolist()]
    return steps, np.searchsorted(distinct, numbers)


@dataclass(frozen=True)
class NumberSteps:
    size: Decimal

    def of(self, values: Strings, survey: Survey) -> Stepped:
        numbers, missing = read_numbers(values)
        if (wrong := np.isnan(numbers) & ~missing).any():
            first = values.take(np.flatnonzero(wrong)[:1])
            is_dated = dates.read_dates(first, survey)[0][0].valid[0]
            advice = f": the steps of dates are {', '.join(_CALENDAR)}" if is_dated else ""
            _refuse(values, wrong, f"is not a number{advice}")
        with np.errstate(all="ignore"):
            quotients = numbers / float(self.size)
            is_clear = np.abs(quotients - np.round(quotients)) > 1e-14 * np.abs(quotients)
        steps, places = _distinct(
            np.floor(np.where(is_clear, quotients, _NO_STEP)).astype(np.int64)
        )
        # As floats, 0.3 is not three times 0.1.
        for at in np.flatnonzero(~is_clear & ~missing).tolist():
            places[at] = len(steps)
            steps.append(Fraction(Decimal(values[at].decode())) // Fraction(self.size))
        return steps, places

    def label(self, step: int) -> str:
        return f"{(step * self.size).normalize():f}"

    def place(self, step: int, label: str) -> float | date:
        return float(label)


class _Period(NamedTuple):
    parts: int
    """How many of year, month and day it takes to tell the period."""
    number: Callable[[I64s], I64s]
    """From the number of a month, or for three parts the ordinal of a day."""
    start: Callable[[int], date]


_CALENDAR = {
    "decade": _Period(1, lambda month: month // 120, lambda n: date(max(10 * n, 1), 1, 1)),
    "year": _Period(1, lambda month: month // 12, lambda n: date(n, 1, 1)),
    "quarter": _Period(2, lambda month: month // 3, lambda n: date(n // 4, n % 4 * 3 + 1, 1)),
    "month": _Period(2, lambda month: month, lambda n: date(n // 12, n % 12 + 1, 1)),
    "week": _Period(3, lambda day: (day - 1) // 7, lambda n: date.fromordinal(7 * n + 1)),
    "day": _Period(3, lambda day: day, date.fromordinal),
}
_LONGEST_DAYS = {1: 366, 2: 31, 3: 1}


@dataclass(frozen=True)
class DateSteps:
    period: str

    def of(self, values: Strings, survey: Survey) -> Stepped:
        """A date that is too coarse has no step, as a bare year has no month."""
        ways, missing = dates.read_dates(values, survey)
        _refuse(values, ~ways[0].valid & ~missing, dates.NOT_A_DATE)
        numbers = [self._numbers(way) for way in ways]
        _refuse(values, numbers[0] != numbers[-1], dates.OPEN_ORDER)
        return _distinct(numbers[0])

    def _numbers(self, read: dates.Dates) -> I64s:
        parts, number, _ = _CALENDAR[self.period]
        days = read.start // dates.DAY
        if parts == 3:
            numbers = number(days + _ORDINAL_1970)
        else:  # Values come in order, so a day mostly repeats the one before.
            heads = np.flatnonzero(np.diff(days, prepend=days[:1] + 1))
            months = np.searchsorted(dates.month_starts(), days[heads], "right") - 1
            numbers = number(months).repeat(np.diff(heads, append=len(days)))
        is_fine = read.valid & (read.length <= _LONGEST_DAYS[parts] * dates.DAY)
        return np.where(is_fine, numbers, _NO_STEP)

    def label(self, step: int) -> str:
        period = _CALENDAR[self.period]
        return period.start(step).isoformat()[: 1 + 3 * period.parts]

    def place(self, step: int, label: str) -> float | date:
        start = _CALENDAR[self.period].start(step)
        return float(self.label(step)) if _CALENDAR[self.period].parts == 1 else start


Steps = NumberSteps | DateSteps


def steps_named(name: str) -> Steps:
    if name.lower() in _CALENDAR:
        return DateSteps(name.lower())
    if (size := number_in(name)) is None or size <= 0:
        raise UsageError(
            f"{name!r} is not a step: give a number above 0, as in year:10, "
            f"or for dates one of {', '.join(_CALENDAR)}"
        )
    return NumberSteps(size)


def steps_between(labels: Sequence[str], survey: Survey) -> tuple[Steps, list[int]] | None:
    """The longest steps that tell some values apart, and the step of each.

    None unless they are all numbers, all years, all months or all days.
    """
    values, candidates = packed(labels), list[Steps]()
    if survey.leaning == "date":
        lengths = dates.read_dates(values, survey)[0][0].length // dates.DAY
        fitting = (("day", 1, 1), ("month", 28, 31), ("year", 365, 366))
        candidates += [
            DateSteps(p) for p, low, high in fitting if low <= min(lengths) <= max(lengths) <= high
        ]
    elif all(number_in(label) is not None for label in labels):
        numbers = list(map(Decimal, labels))
        digits = max(0, *(-int(number.as_tuple().exponent) for number in numbers))
        size = math.gcd(*(int((number - numbers[0]).scaleb(digits)) for number in numbers))
        candidates.append(NumberSteps(Decimal(size or 1).scaleb(-digits)))
    for steps in candidates:
        try:
            found, places = steps.of(values, survey)
        except Misfit:
            return None
        return steps, [found[place] or 0 for place in places.tolist()]
    return None
