"""Conditions on a field, as they are typed or given in Python."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nwdindex.errors import UsageError

_MOST_COMMAS_IN_A_LISTED_VALUE = 8


@dataclass(frozen=True)
class Between:
    """The values from `low` to `high`, both included. None leaves that end open.

    They compare by the field's type. A date stands for its whole period, so that
    Between("2020", "2020-06") runs from 1 January to 30 June. In a field of text, `high` takes
    in whatever starts with it.
    """

    low: object = None
    high: object = None

    def __str__(self) -> str:
        return f"{text_of(self.low)}..{text_of(self.high)}"


@dataclass(frozen=True)
class Typed:
    """What a user typed after `name=`: one value as it stands, or a list of values and ranges."""

    text: str

    def __str__(self) -> str:
        return self.text

    def choices(self, stored: Container[str]) -> Iterator[str | Between]:
        """Commas and dots separate, unless they are part of a `stored` value."""
        if not self.text or self.text in stored:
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
        else text_of(choice)
        for choice in settled(condition)
    )


def text_of(value: object) -> str:
    """A Python value as a build stores it."""
    if isinstance(value, str):
        return value
    if isinstance(value, Between | Typed | range):
        return str(value)
    from nwdindex.corpus.batches import as_text

    if isinstance(value, np.floating):
        value = float(str(value))  # 0.1 as a float32 is not the float 0.1
    return as_text(bool(value) if isinstance(value, np.bool_) else value)
