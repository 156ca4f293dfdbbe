"""Numbers and dates in equal steps, such as decades or months. A step goes by its number."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from nwdindex.errors import UsageError
from nwdindex.search import dates
from nwdindex.search.fields import number_in


class Misfit(Exception):
    """A value that has no place among the steps."""

    def __init__(self, value: str, problem: str) -> None:
        self.value, self.problem = value, problem


@dataclass(frozen=True)
class NumberSteps:
    size: Decimal

    def numbers(self, values: Sequence[str]) -> list[int | None]:
        found: list[int | None] = []
        size = Fraction(self.size)
        for value in values:
            if (number := number_in(value)) is None:
                dated = dates.readings([value])[0][0]
                advice = f": the steps of dates are {', '.join(_CALENDAR)}" if dated else ""
                raise Misfit(value, f"is not a number{advice}")
            found.append(Fraction(number) // size)
        return found

    def label(self, step: int) -> str:
        return f"{(step * self.size).normalize():f}"

    def place(self, label: str) -> float | date:
        return float(label)


class _Period(NamedTuple):
    parts: int
    """How many of year, month and day it takes to tell the period."""
    number: Callable[[int, int, int], int]
    start: Callable[[int], date]


_CALENDAR = {
    "decade": _Period(1, lambda y, m, d: y // 10, lambda n: date(max(10 * n, 1), 1, 1)),
    "year": _Period(1, lambda y, m, d: y, lambda n: date(n, 1, 1)),
    "quarter": _Period(
        2, lambda y, m, d: 4 * y + (m - 1) // 3, lambda n: date(n // 4, n % 4 * 3 + 1, 1)
    ),
    "month": _Period(2, lambda y, m, d: 12 * y + m - 1, lambda n: date(n // 12, n % 12 + 1, 1)),
    "week": _Period(
        3, lambda *day: (date(*day).toordinal() - 1) // 7, lambda n: date.fromordinal(7 * n + 1)
    ),
    "day": _Period(3, lambda *day: date(*day).toordinal(), date.fromordinal),
}


@dataclass(frozen=True)
class DateSteps:
    period: str

    def numbers(self, values: Sequence[str]) -> list[int | None]:
        """None for a date that is too coarse, as a bare year is for months."""
        parts, number, _ = _CALENDAR[self.period]
        ways = []
        for reading in dates.readings(values):
            if None in reading:
                raise Misfit(values[reading.index(None)], "is not a date: write it like 2020-12-31")
            ways.append([number(*day) if day and day[parts - 1] else None for day in reading])
        for value, one, other in zip(values, ways[0], ways[-1], strict=True):
            if one != other:
                raise Misfit(
                    value, "may have the day or the month first: write dates like 2020-12-31"
                )
        return ways[0]

    def label(self, step: int) -> str:
        period = _CALENDAR[self.period]
        return period.start(step).isoformat()[: 1 + 3 * period.parts]

    def place(self, label: str) -> float | date:
        return float(label) if len(label) == 4 else date.fromisoformat(f"{label}-01"[:10])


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


def steps_between(values: Sequence[str]) -> Steps | None:
    """The longest steps that tell some values apart, if they are numbers, months or days."""
    numbers = [number for value in values if (number := number_in(value)) is not None]
    if numbers and len(numbers) == len(values):
        digits = max(0, *(-int(number.as_tuple().exponent) for number in numbers))
        size = math.gcd(*(int((number - numbers[0]).scaleb(digits)) for number in numbers))
        return NumberSteps(Decimal(size or 1).scaleb(-digits))
    for period, form in (("month", r"\d{4}-\d\d"), ("day", r"\d{4}-\d\d-\d\d")):
        if values and all(re.fullmatch(form, value) for value in values):
            is_real = all(
                day and day[_CALENDAR[period].parts - 1] for day in dates.readings(values)[0]
            )
            return DateSteps(period) if is_real else None
    return None
