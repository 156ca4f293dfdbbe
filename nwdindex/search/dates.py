"""Reading the dates in a kept field, as people and their tools write them."""

import functools
import re
from collections.abc import Sequence
from datetime import date, datetime

Date = tuple[int, int, int]
"""A year, a month and a day. The last two are 0 where the text does not give them."""

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ]\d.*)?)?)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?:,? \d.*)?")
_WHOLE_YEAR = re.compile(r"(?<![\d+])\d{4}(?!\d)|^\d{8}(?:T|$)")
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)


def readings(texts: Sequence[str]) -> list[list[Date | None]]:
    """The ways to read all of a field: two if nothing in it tells 1/2/2020 from 2/1/2020.

    A text that is no date gives None.
    """
    texts = [text.strip() for text in texts]
    open_order = {
        at: found for at, text in enumerate(texts) if (found := _YEAR_LAST.fullmatch(text))
    }
    settled = [None if at in open_order else _read(text) for at, text in enumerate(texts)]
    if not open_order:
        return [settled]
    day_first, month_first = settled, settled.copy()
    for at, found in open_order.items():
        first, second, year = map(int, found.group(1, 3, 4))
        day_first[at], month_first[at] = _real(year, second, first), _real(year, first, second)
    # Nobody who writes 1.2.2020 means January.
    dotted = all(found[2] == "." for found in open_order.values())
    ways = [day_first] if dotted else [day_first, month_first]
    fewest = min(way.count(None) for way in ways)
    return [way for way in ways if way.count(None) == fewest]


def _read(text: str) -> Date | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return _real(*(int(part or 0) for part in found.groups()))
    if not _WHOLE_YEAR.search(text):  # the century of 1/2/20 would depend on today's date
        return None
    from dateutil.parser import parse

    try:
        one, other = (parse(text, default=day, ignoretz=True) for day in _DEFAULTS)
    except (ValueError, OverflowError):
        return None
    if one.year != other.year:
        return None
    return _real(one.year, one.month * (one.month == other.month), one.day * (one.day == other.day))


@functools.lru_cache(1 << 16)
def _real(year: int, month: int, day: int) -> Date | None:
    try:
        date(year, month or 1, day or 1)
    except ValueError:
        return None
    return year, month, day if month else 0
