"""Choosing documents by a field that the build kept."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

import numpy as np

from nwdindex.errors import UsageError

_WHOLE_WITH_POINT = re.compile(r"-?[0-9]+\.0")


@dataclass(frozen=True)
class Between:
    """The values from `low` to `high`, both included. None leaves that end open.

    Numbers compare as numbers. Other values compare as text, and `high` includes whatever starts
    with it, so that 2020-01..2020-06 takes in every date of June.
    """

    low: object = None
    high: object = None

    def holds(self, value: str) -> bool:
        ends = [_text(end) for end in (self.low, self.high) if end is not None]
        number = _number(value)
        if number is not None and None not in map(_number, ends):
            low = -math.inf if self.low is None else Decimal(ends[0])
            return low <= number <= (math.inf if self.high is None else Decimal(ends[-1]))
        if value[:1].isdigit() != all(end[:1].isdigit() for end in ends):
            return False  # a missing value or "unknown" is not after the year 2000
        above = self.low is None or value >= ends[0]
        return bool(value) and above and (self.high is None or value[: len(ends[-1])] <= ends[-1])


@dataclass(frozen=True)
class Typed:
    """What a user typed after `name=`: one value as it stands, or a list of values and ranges."""

    text: str

    def choices(self) -> list[object]:
        choices: list[object] = [self.text]
        for item in map(str.strip, self.text.split(",")):
            low, dots, high = (part.strip() for part in item.partition(".."))
            if dots or item:
                choices.append(Between(low or None, high or None) if dots else item)
        return choices

    def unmatched(self, occurs: Callable[[str], bool]) -> list[str]:
        """The listed values that do not occur, which may be slips of typing."""
        if occurs(self.text):
            return []
        return [x for x in self.choices()[1:] if isinstance(x, str) and not occurs(x)]


def parse_where(conditions: Iterable[str]) -> dict[str, Typed]:
    """Read conditions such as `year=2019,2020` and `year=2000..2010`."""
    where: dict[str, Typed] = {}
    for condition in conditions:
        name, equals, values = condition.partition("=")
        name = name.strip()
        if not (name and equals) or name[-1] in "<>!":
            raise UsageError(
                f"{condition!r} is no condition: write year=2020, year=2019,2021 or year=2000..2010"
            )
        if name in where:
            raise UsageError(f"{name} has two conditions: list its values in one, as in {name}=a,b")
        where[name] = Typed(values.strip())
    return where


def predicate(condition: object) -> Callable[[str], bool]:
    """The test of a value for a scalar, a `range`, a `Between` or a collection of those."""
    if isinstance(condition, Typed):
        condition = condition.choices()
    many = isinstance(condition, Iterable) and not isinstance(condition, str | range)
    choices = list(condition) if many else [condition]  # type: ignore[call-overload]
    spans = [choice for choice in choices if isinstance(choice, Between | range)]
    texts = {canonical(_text(one)) for one in choices if not isinstance(one, Between | range)}
    return lambda value: value in texts or any(_spans(span, value) for span in spans)


def _spans(span: Between | range, value: str) -> bool:
    if isinstance(span, Between):
        return span.holds(value)
    number = _number(value)
    return number is not None and number == number.to_integral() and int(number) in span


def canonical(value: str) -> str:
    """pandas writes the year 2020 as 2020.0 once its column has a missing value."""
    return value[:-2] if _WHOLE_WITH_POINT.fullmatch(value) else value


def sort_key(value: str) -> tuple[bool, Decimal, str]:
    number = _number(value)
    return number is None, number or Decimal(), value


def _text(value: object) -> str:
    """A Python value as a build stores it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _number(value: str) -> Decimal | None:
    try:
        number = Decimal(value)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < 400 else None
