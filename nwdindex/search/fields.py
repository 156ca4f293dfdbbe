"""Choosing documents by a field that the build kept. Every stored value is text."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation

import numpy as np

from nwdindex.errors import NwdIndexWarning, UsageError, warn
from nwdindex.kernels.arrays import Flags, I32s

_WHOLE_WITH_POINT = re.compile(r"-?[0-9]+\.0")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MOST_COMMAS_IN_A_LISTED_VALUE = 8

Test = Callable[[str], bool]


@dataclass(frozen=True)
class Between:
    """The values from `low` to `high`, both included. None leaves that end open.

    Numbers compare as numbers, and times as times. Other values compare as text, and `high`
    includes whatever starts with it, so that 2020-01..2020-06 takes in every date of June.
    """

    low: object = None
    high: object = None

    def __str__(self) -> str:
        return f"{_text(self.low)}..{_text(self.high)}"

    def holds(self, value: str) -> bool:
        low, high = (None if end is None else _text(end) for end in (self.low, self.high))
        ends = [end for end in (low, high) if end is not None]
        number = number_in(value)
        if number is not None and None not in map(number_in, ends):
            least = -math.inf if low is None else Decimal(low)
            return least <= number <= (math.inf if high is None else Decimal(high))
        if not value or value[:1].isdigit() != all(end[:1].isdigit() for end in ends):
            return False  # a missing value or "unknown" is not after the year 2000
        above = low is None or _order(value, low) >= 0
        return above and (high is None or value.startswith(high) or _order(value, high) <= 0)


@dataclass(frozen=True)
class Typed:
    """What a user typed after `name=`: one value as it stands, or a list of values and ranges."""

    text: str

    def __str__(self) -> str:
        return self.text

    def choices(self, stored: Collection[str]) -> Iterator[str | Between]:
        """Commas and dots separate, unless they are part of a `stored` value."""
        if not self.text or canonical(self.text) in stored:
            yield self.text
            return
        pieces, start = self.text.split(","), 0
        while start < len(pieces):
            ends = range(min(len(pieces), start + 1 + _MOST_COMMAS_IN_A_LISTED_VALUE), start, -1)
            runs = {end: ",".join(pieces[start:end]).strip() for end in ends}
            start = next((end for end, run in runs.items() if run in stored), start + 1)
            item = runs[start]
            low, dots, high = (part.strip() for part in item.partition(".."))
            if dots and item not in stored:
                yield Between(low or None, high or None)
            elif item:
                yield item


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


def settled(condition: object) -> list[object]:
    """A condition as the list of its choices, which can be read more than once."""
    if isinstance(condition, np.ndarray):
        return list(condition.ravel())
    if isinstance(condition, set | frozenset):
        return sorted(condition, key=str)
    if isinstance(condition, Iterable) and not isinstance(condition, str | bytes | range):
        return list(condition)
    return [condition]


def described(condition: object) -> str:
    """A condition much as it would be typed."""
    return ",".join(
        f"{choice[0]}..{choice[-1]}"
        if isinstance(choice, range) and choice and choice.step == 1
        else _text(choice)
        for choice in settled(condition)
    )


def chosen(name: str, condition: object, values: Sequence[str]) -> Flags:
    """Which of a field's distinct `values` fit a scalar, a range or a collection of those."""
    places = {value: place for place, value in enumerate(values)}
    flags = np.zeros(len(values), np.bool_)
    for given in settled(condition):
        for choice in given.choices(places) if isinstance(given, Typed) else [given]:
            is_span = isinstance(choice, Between | range)
            test, text = _test(choice), canonical(_text(choice))
            if test and (is_span or text not in places or not isinstance(choice, str)):
                found = [place for place, value in enumerate(values) if test(value)]
            else:
                found = [places[text]] if text in places else []
            flags[found] = True
            if not found and not is_span:
                _report_absent(name, text, given, values)
    return flags


def items_of(values: list[str], whole: bool = False) -> tuple[list[str], I32s, I32s]:
    """The distinct items of values that may be lists; then each item's value, and its place.

    With `whole`, the text of a list is one of its items.
    """
    if not any(value.startswith("[") for value in values):
        places = np.arange(len(values), dtype=np.int32)
        return values, places, places
    from nwdindex.corpus.batches import as_list

    items: dict[str, int] = {}
    pairs = [
        (owner, items.setdefault(item, len(items)))
        for owner, value in enumerate(values)
        for item in dict.fromkeys([*map(canonical, as_list(value) or [""]), *[value] * whole])
    ]
    owners, places = np.array(pairs, np.int32).T
    return list(items), owners, places


def _test(choice: object) -> Test | None:
    """How to recognise the values that fit a choice, if they can be spelt in more than one way."""
    if isinstance(choice, Between):
        return choice.holds
    if isinstance(choice, range):
        return lambda value: (
            (n := number_in(value)) is not None and n == int(n) and int(n) in choice
        )
    text = _text(choice)
    if isinstance(choice, bool | np.bool_):
        return lambda value: value.lower() == text
    if (
        isinstance(choice, float | np.floating | Decimal)
        and (number := number_in(text)) is not None
    ):
        return lambda value: number_in(value) == number
    if _moment(text):
        is_day = bool(_DAY.fullmatch(text))
        return lambda value: value.startswith(text) if is_day else not _order(value, text)
    return None


def _report_absent(name: str, text: str, given: object, values: Sequence[str]) -> None:
    """A number or a date that no document has is a gap in a series; other text is likely a slip."""
    message = f"no document has {name}={text}"
    is_gap = not text or number_in(text) is not None or _moment(text) is not None
    is_gap |= isinstance(given, bool | np.bool_)
    if not is_gap:
        from rapidfuzz import fuzz, process

        if close := process.extractOne(
            text, values, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=80
        ):
            message += f": did you mean {close[0]!r:.80}?"
        if not isinstance(given, Typed):
            raise UsageError(f"{message} (`field_values({name!r})` lists the values)")
        if ", " in given.text:
            raise UsageError(f"{given.text!r} is neither a value nor a list of values: {message}")
    warn(NwdIndexWarning(message))


def canonical(value: str) -> str:
    """pandas writes the year 2020 as 2020.0 once its column has a missing value."""
    return value[:-2] if _WHOLE_WITH_POINT.fullmatch(value) else value


def sort_key(value: str) -> tuple[bool, Decimal, str]:
    number = number_in(value)
    return number is None, number or Decimal(), value


def _text(value: object) -> str:
    """A Python value as a build stores it."""
    if isinstance(value, str):
        return value
    if isinstance(value, Between | Typed | range):
        return str(value)
    from nwdindex.corpus.batches import as_text

    if isinstance(value, np.floating):
        value = float(str(value))  # 0.1 as a float32 is not the float 0.1
    return as_text(bool(value) if isinstance(value, np.bool_) else value)


def number_in(value: str) -> Decimal | None:
    try:
        number = Decimal(value)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < 400 else None


def _moment(value: str) -> datetime | None:
    try:
        return datetime.fromisoformat(value) if _DAY.match(value) else None
    except ValueError:
        return None


def _order(value: str, other: str) -> int:
    """-1, 0 or 1. Times compare as instants if both have a zone, and else as the clock reads."""
    a, b = _moment(value), _moment(other)
    if a is None or b is None:
        return (value > other) - (value < other)
    if a.tzinfo is None or b.tzinfo is None:
        a, b = a.replace(tzinfo=None), b.replace(tzinfo=None)
    return (a > b) - (a < b)
