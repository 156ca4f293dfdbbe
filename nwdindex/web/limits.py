"""The most that a request may ask, and the checks that know an answer's size before it is made."""

from typing import Any

from nwdindex.analysis.base import searcher_of
from nwdindex.analysis.index import Index
from nwdindex.commands.command import Arguments, Command
from nwdindex.commands.reading import Call
from nwdindex.errors import LimitError, option

REQUEST_BYTES = 8 << 20
ANSWER_BYTES = 64 << 20
REQUEST_SECONDS = 5.0
SLOWEST_BYTES_A_SECOND = 10_000
"""A request has so many seconds to arrive, and more for its size."""

TERMS = 10_000
TERMS_TOGETHER = 100
"""In one count, distance or trend, and as the leaves of a tree."""
PAIRS = 200_000
RESAMPLES = 1_000

ROWS = 1_000_000
"""Of a listing, or cells of a matrix."""
GROUPS = 20_000
HITS = 100_000
CONTEXT = 2_000_000
"""The number of hits times the context of each."""
DOCUMENT_POSITIONS = 50_000

QUESTIONS = 256
"""Under way at once, with or without a thread."""


_HIGHEST = {"top": ROWS, "limit": HITS, "sample": HITS, "resamples": RESAMPLES}
_LONGEST = {
    **dict.fromkeys(["pairs", "rated", "among", "analogies"], PAIRS),
    **dict.fromkeys(["fields", "names"], 10),
    "conditions": 100,
}
_LONGEST_ITEM = {"topics": 1000, "synonyms": TERMS_TOGETHER, "analogies": PAIRS}


def check_arguments(command: Command, given: Arguments) -> None:
    for name, value in given.items():
        slot = command.slots[name]
        if name in _HIGHEST and value > _HIGHEST[name]:
            raise LimitError(f"`{name}` is <= {_HIGHEST[name]:,}, and not {value:,}")
        if isinstance(value, list | dict):
            together = slot.place == "spread" or command.name == "cluster"
            most = TERMS_TOGETHER if together else _LONGEST.get(slot.row.kind, TERMS)
            if len(value) > most:
                raise LimitError(f"`{name}` has <= {most:,} items, and not {len(value):,}")
            if most := _LONGEST_ITEM.get(slot.row.kind, 0):
                items = value.values() if isinstance(value, dict) else value
                lists: Any = (
                    i["choices"] if isinstance(i, dict) else getattr(i, "choices", i) for i in items
                )
                if max(map(len, lists), default=0) > most:
                    raise LimitError(f"each of `{name}` has <= {most:,} items")


def check_answer(call: Call) -> None:
    asked = {name: value for name, value in call.arguments.items() if value is not None}
    if call.arguments.get("top", 0) is None and not call.arguments.get("all"):
        call.arguments["top"] = ROWS + 1  # so that all are listed, or else known to be too many
        asked["top"] = min(ROWS + 1, call.indexes[0].info()["terms"])
    if "by" in asked:
        check_groups(call.indexes[0], asked)
    if check := _CHECKS.get(call.command.name):
        check(call.indexes[0], asked)


def _at_most(most: int, size: int, what: str, advice: str) -> None:
    if size > most:
        raise LimitError(f"an answer has at most {most:,} {what}, and not {size:,}: {advice}")


def check_cells(index: Index, asked: dict[str, Any]) -> None:
    cells = len(asked["terms"]) * len(asked.get("columns", asked["terms"]))
    _at_most(ROWS, cells, "cells", f"ask for a block of {option('columns')} at a time")


def check_vocabulary(index: Index, asked: dict[str, Any]) -> None:
    if (
        asked.get("top", ROWS + 1) > ROWS
        and "among" not in asked
        and searcher_of(index).info()["terms"] > ROWS
    ):
        rows = searcher_of(index).whole().tallies.count_words(asked.get("min_count") or 1)
        _at_most(ROWS, rows, "words", f"give a {option('top')} or a {option('min_count')}")


def check_rows(rows: int) -> None:
    _at_most(ROWS, rows, "rows", f"give a smaller {option('top')}, or use the command line")


def check_evidence(index: Index, asked: dict[str, Any]) -> None:
    rows = len(asked["pairs"]) if "pairs" in asked else asked.get("top", 20)
    _at_most(ROWS, rows * asked.get("evidence", 0), "ids", f"take less {option('evidence')}")


def check_network(index: Index, asked: dict[str, Any]) -> None:
    """How many edges pass a threshold is known only once they are counted."""
    nodes = asked.get("terms", asked.get("among", []))
    size = len(searcher_of(index).members(nodes) if isinstance(nodes, str) else nodes)
    check_rows(size * min(size, asked.get("top", 0)))
    check_evidence(index, asked | {"top": size * min(size, asked.get("top", size))})


def check_groups(index: Index, asked: dict[str, Any]) -> None:
    from nwdindex.fields.groups import Grouper

    groups = len(Grouper(searcher_of(index), asked["by"]).empty)
    _at_most(GROUPS, groups, "groups", "take longer steps, or a sub-corpus")
    rows = groups * asked.get("top", 1) * max(1, len(asked.get("terms", asked.get("pairs", ()))))
    _at_most(ROWS, rows, "rows", "ask for fewer in each group")


def check_context(index: Index, asked: dict[str, Any]) -> None:
    size = asked.get("limit", 10) * asked.get("context", 0)
    _at_most(CONTEXT, size, "hits times their context", f"take a smaller {option('context')}")


def check_lines(index: Index, asked: dict[str, Any]) -> None:
    bounds = [asked[name] for name in ("limit", "sample") if name in asked]
    if not bounds:
        options = {name: asked[name] for name in asked.keys() - {"index", "terms", "sort"}}
        bounds = [index.concordance(*asked.get("terms", ()), **options, limit=0).total]
    _at_most(HITS, min(bounds), "lines", f"give a {option('limit')} or a {option('sample')}")
    check_context(index, asked | {"limit": min(bounds)})


_CHECKS = {
    "pairs": check_evidence,
    "matrix": check_cells,
    "neighbors": check_evidence,
    "show": check_context,
    "network": check_network,
    "terms": check_vocabulary,
    "concordance": check_lines,
}
