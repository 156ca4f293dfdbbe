"""The contexts that two terms have in common."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from nwdindex.profiles.counting import ORDER, Anchors
from nwdindex.profiles.reading import Contexts
from nwdindex.profiles.space import Space
from nwdindex.query.expression import Operand

Attribute = tuple[str, float, float, float]
"""A context, its weight for each of two terms, and its part in their cosine."""


def shared_contexts(
    space: Space, x: Operand, y: Operand, top: int
) -> dict[str, tuple[float, list[Attribute]]]:
    """For each view, the cosine of the two terms' PMI and the contexts that add most to it."""
    commonest, vocabulary = space.commonest, space.commonest.known

    def nearby(column: int) -> str:
        return vocabulary[int(commonest.groups.words[column])]

    def placed(column: int) -> str:
        block, anchor = divmod(column, len(commonest.order.occurrences))
        offset = ORDER.offsets[block]
        words = ["X", *["*"] * (abs(offset) - 1), vocabulary[int(commonest.words.words[anchor])]]
        return " ".join(words if offset > 0 else reversed(words))

    return {
        "topic": _shared(space.contexts([x, y]), commonest.topic, top, nearby),
        "order": _shared(space.contexts([x, y], inflected=False), commonest.order, top, placed),
    }


def _shared(
    pair: Iterable[Contexts], anchors: Anchors, top: int, name: Callable[[int], str]
) -> tuple[float, list[Attribute]]:
    places = Contexts.joined(pair).places
    x, y = anchors.weighed(anchors.counts(places)).dense().astype(np.float64)
    if not (x.any() and y.any()):
        return math.nan, []
    parts = x * y / np.linalg.norm(x) / np.linalg.norm(y)
    best = np.argsort(-parts.round(9), kind="stable")[: min(top, np.count_nonzero(parts))]
    numbers = (values[best].round(6).tolist() for values in (x, y, parts))
    return round(float(parts.sum()), 6), list(zip(map(name, best.tolist()), *numbers, strict=True))
