"""Values sorted by their shape, which is their text with every digit as 0.

Millions of numbers or dates have a handful of shapes. Each shape is understood once, and the
digits of all its values are then read as the columns of a matrix.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nwdindex.fields.types import NO_VALUE, NUMBER
from nwdindex.kernels.arrays import Bytes, Flags, Floats, I64s
from nwdindex.kernels.strings import Strings

_LONGEST = 96
"""No number or date has more bytes."""
_EXACT_DIGITS = 15
_ZEROED = bytes.maketrans(b"123456789", b"0" * 9)


class Shape(NamedTuple):
    text: str
    places: I64s
    """Of the values that have it."""
    rows: Bytes
    """Their bytes."""

    @property
    def is_missing(self) -> bool:
        return self.text.strip() in NO_VALUE

    @property
    def is_number(self) -> bool:
        return NUMBER.fullmatch(self.text) is not None

    def digits(self, start: int, end: int) -> I64s:
        """The whole number that each value has between two offsets."""
        kind = np.uint16 if end - start <= 4 else np.int64
        number: np.ndarray = self.rows[:, start].astype(kind)
        for column in range(start + 1, end):
            number *= 10
            number += self.rows[:, column]
        number -= ord("0") * (10 ** (end - start) // 9)
        return number.astype(np.int64, copy=False)

    def numbers(self) -> Floats:
        if self.text.isdigit() and len(self.text) <= _EXACT_DIGITS:
            return self.digits(0, len(self.text)).astype(np.float64)
        with np.errstate(over="ignore"):
            numbers = self.rows.view(f"S{self.rows.shape[1]}").ravel().astype(np.float64)
        return np.where(np.abs(numbers) < 1e300, numbers, np.nan)


def shapes_of(values: Strings) -> Iterator[Shape]:
    """Values that are too long to be numbers or dates are left out."""
    for size in np.flatnonzero(np.bincount(values.sizes[values.sizes <= _LONGEST])).tolist():
        places = np.flatnonzero(values.sizes == size)
        if not size:
            yield Shape("", places, np.empty((len(places), 0), np.uint8))
            continue
        whole = np.ndarray(len(values.data) - size + 1, f"V{size}", values.data, strides=(1,))
        rows = whole[values.starts[places]].view(np.uint8).reshape(-1, size)
        zeroed = rows.tobytes().translate(_ZEROED)
        if zeroed == zeroed[:size] * len(places):
            yield Shape(zeroed[:size].decode(), places, rows)
            continue
        # Values come in order, so that those of one shape mostly lie in runs.
        shapes = np.frombuffer(zeroed, f"V{size}")
        heads = np.flatnonzero(np.append(True, shapes[1:] != shapes[:-1]))
        known: dict[bytes, int] = {}
        numbers = np.array([known.setdefault(head, len(known)) for head in shapes[heads].tolist()])
        numbers = numbers.repeat(np.diff(heads, append=len(places)))
        ends = np.cumsum(np.bincount(numbers))[:-1]
        for text, own in zip(
            known, np.split(np.argsort(numbers, kind="stable"), ends), strict=True
        ):
            yield Shape(text.decode(), places[own], rows[own])


def read_numbers(values: Strings) -> tuple[Floats, Flags]:
    """The float nearest to each value or else NaN, and which values say that there is none."""
    numbers, missing = np.full(len(values), np.nan), np.zeros(len(values), np.bool_)
    for shape in shapes_of(values):
        if shape.is_missing:
            missing[shape.places] = True
        elif shape.is_number:
            numbers[shape.places] = shape.numbers()
    return numbers, missing


def packed(values: Iterable[str]) -> Strings:
    return Strings.of([value.encode(errors="replace") for value in values])


def unpacked(values: Strings) -> list[str]:
    """Unlike a term, a value may hold a line feed."""
    data, spans = values.data.data, zip(values.starts.tolist(), values.sizes.tolist(), strict=True)
    return [str(data[start : start + size], "utf-8") for start, size in spans]
