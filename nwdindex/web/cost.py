"""Whether a question is likely to take long, told from the dictionary before it is begun."""

from nwdindex.analysis.base import searcher_of
from nwdindex.commands.reading import Call
from nwdindex.query.expression import Expression, Operand
from nwdindex.search.searcher import Searcher

HEAVY = 20_000_000
"""Positions. Reading so many takes some tenths of a second."""

_OF_ALL_WORDS = ("terms", "keywords", "examples")
_LONG_LIST = 200
_SORTED_REACH = 10
_RESAMPLES = 100
_A_CELL = 200
"""Or a pair. Counting and writing one takes as long as reading so many positions."""


def is_heavy(call: Call) -> bool:
    asked, name = call.arguments, call.command.name
    if call.command.slow or "by" in asked or asked.get("method", "nwd") != "nwd":
        return True
    if not call.indexes:
        return False
    searcher = searcher_of(call.indexes[0])
    whole = searcher.whole()
    items = sum(len(value) for value in asked.values() if isinstance(value, list))
    if name in _OF_ALL_WORDS or "among" in asked or items > _LONG_LIST:
        share = 1.0
    else:
        share = sum(_share(searcher, operand) for operand in call.operands())
    reach = _SORTED_REACH if asked.get("sort") else 1
    if name == "collocates" or "beside" in asked:
        reach += asked.get("left", 5) + asked.get("right", 5)
    elif name == "concordance" and not asked.keys() & {"limit", "sample"}:
        reach += 2 * asked.get("context", 7)
    resampled = _RESAMPLES * whole.total() if asked.get("interval") else 0
    cells = _A_CELL * items ** (2 if name == "matrix" else 1)
    return share * whole.total_tokens() * reach + cells + resampled > HEAVY


def _share(searcher: Searcher, operand: Operand) -> float:
    """Of all positions. A prefix or a pattern spells out no word, and may be anywhere."""
    parts = searcher.placed_parts(operand) if isinstance(operand, Expression) else [operand]
    words = [searcher.words_in(part) for part in parts if searcher.member(part) is None]
    return sum(sum(map(searcher.token_share, own)) if own else 1.0 for own in words)
