"""Looking through a field's values for what settles its type."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nwdindex.fields import types
from nwdindex.fields.dates import digits_of, readings
from nwdindex.fields.shapes import shapes_of
from nwdindex.fields.types import Survey
from nwdindex.kernels.arrays import I64s
from nwdindex.kernels.strings import Strings

_SAMPLE = 64


def sample_of(count: int) -> I64s:
    return np.unique(np.linspace(0, count - 1, min(count, _SAMPLE)).astype(np.int64))


def surveyed(codes: I64s, read: Callable[[I64s], Strings]) -> Survey:
    """Of distinct values. A sample is enough to show that they are text, in all its shapes."""
    sample = _of_all(read(codes[sample_of(len(codes))]))
    if len(codes) <= _SAMPLE:
        return sample
    if 4 * max(sample.numbers, sample.dates) >= sample.values:
        return _of_all(read(codes))
    return Survey(len(codes))


def _of_all(values: Strings) -> Survey:
    shapes = list(shapes_of(values))
    count = len(values) - sum(len(shape.places) for shape in shapes if shape.is_missing)
    numbers, clues, digits = 0, set(), set()
    for shape in shapes:
        if shape.is_number:
            own = shape.numbers()
            numbers += int(np.isfinite(own).sum())
            clues |= {types.NEGATIVE} if (own < 0).any() else set()
            digits |= {digits_of(shape)} if own.any() else set()
    survey, dates = Survey(count, numbers, 0, frozenset(clues), frozenset(digits)), 0
    for shape in shapes:
        valid = [way.valid for way in readings(shape, survey)]
        if valid and (found := int((valid[0] | valid[-1]).sum())):
            dates += found
            clues |= set() if shape.is_number else {types.SPELT}
            clues |= {types.DAY_FIRST} if (valid[0] > valid[-1]).any() else set()
            clues |= {types.MONTH_FIRST} if (valid[0] < valid[-1]).any() else set()
    return replace(survey, dates=dates, clues=frozenset(clues))
