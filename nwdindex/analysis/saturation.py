"""Noticing terms that are in so many documents that a distance by document says little."""

from collections.abc import Sequence

import numpy as np

from nwdindex.analysis.scope import Ints, Operand, Scope
from nwdindex.output.text import shorten
from nwdindex.search.unit import DOCUMENT

_SMALLER_UNITS = ("passage:200", "passage:50", "sentence", "passage:10", "passage:4", "passage:2")
_ROOMY_SHARE = 1 / 3
_MOST_NAMED = 3


def notes_on(scope: Scope, operands: Sequence[Operand], f: Ints | Sequence[int]) -> list[str]:
    """A note if any operand is in most documents, with the largest unit in which none is common."""
    if scope.unit != DOCUMENT:
        return []
    searcher = scope.searcher
    documents = searcher.total()
    places = np.flatnonzero(2 * np.asarray(f) > documents)
    common = list(dict.fromkeys(operands[place] for place in places))
    if not common:
        return []
    named = ", ".join(repr(shorten(str(operand), 40)) for operand in common[:_MOST_NAMED])
    if len(common) > _MOST_NAMED:
        named += f" and {len(common) - _MOST_NAMED:,} more"
    verb, whose = ("is", "its") if len(common) == 1 else ("are", "their")
    advice = "no smaller unit does much better"
    for unit in _SMALLER_UNITS:
        if searcher.frequencies(common, unit=unit).max() <= _ROOMY_SHARE * searcher.total(
            unit=unit
        ):
            advice = f"the unit {unit} would serve"
            break
    return [
        f"{named} {verb} in most documents, so {whose} distances by document say little: {advice}"
    ]
