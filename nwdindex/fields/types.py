"""A field's type, which follows from a survey of its values. Every stored value is text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

Kind = Literal["number", "date", "text"]

NUMBER = re.compile(r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?\s*")
NO_VALUE = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "null", "NULL", "None")
"""How R, pandas, spreadsheets and databases write that a number or a date is missing."""
COMPACT_DATE_DIGITS = 8

# The clues that a survey may find.
LISTS = "lists"
SPELT = "spelt dates"
DAY_FIRST, MONTH_FIRST = "day first", "month first"
NEGATIVE = "negative"

_WHOLE_WITH_POINT = re.compile(r"-?[0-9]+\.0")


class Misfit(Exception):
    """A value that cannot be read as a question needs it."""

    def __init__(self, value: str, problem: str) -> None:
        self.value, self.problem = value, problem


@dataclass(frozen=True)
class Survey:
    """What some distinct values have in common. The surveys of a field's parts add up."""

    values: int = 0
    numbers: int = 0
    dates: int = 0
    """Those that can be read as dates, which many numbers can."""
    clues: frozenset[str] = frozenset()
    digits: frozenset[int] = frozenset()
    """How many digits its numbers have before the point, but for 0."""

    @classmethod
    def total(cls, parts: Iterable["Survey"]) -> "Survey":
        whole = cls()
        for part in parts:
            whole = cls(
                whole.values + part.values,
                whole.numbers + part.numbers,
                whole.dates + part.dates,
                whole.clues | part.clues,
                whole.digits | part.digits,
            )
        return whole

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Survey":
        values, numbers, dates, clues, digits = stored
        return cls(values, numbers, dates, frozenset(clues), frozenset(digits))

    def to_json(self) -> list[Any]:
        return [self.values, self.numbers, self.dates, sorted(self.clues), sorted(self.digits)]

    def _kind_of(self, least: float) -> Kind:
        looks_dated = SPELT in self.clues or self.digits - {4} == {COMPACT_DATE_DIGITS}
        if looks_dated and self.dates >= max(least, 1):
            return "date"
        return "number" if self.numbers >= max(least, 1) else "text"

    @property
    def kind(self) -> Kind:
        """What all the values are."""
        return self._kind_of(self.values)

    @property
    def leaning(self) -> Kind:
        """What the field is meant to hold: "unknown" among dates does not make them text."""
        return self._kind_of(self.values / 2) if self.kind == "text" else self.kind

    @property
    def type(self) -> str:
        if LISTS not in self.clues:
            return self.kind
        return f"list of {self.kind}{'s' * (self.kind != 'text')}"


def number_in(value: str) -> Decimal | None:
    return Decimal(value) if NUMBER.fullmatch(value) and abs(float(value)) < 1e300 else None


def canonical(value: str) -> str:
    """pandas writes the year 2020 as 2020.0 once its column has a missing value."""
    return value[:-2] if _WHOLE_WITH_POINT.fullmatch(value) else value
