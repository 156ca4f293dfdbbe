"""A table as a file, or as a picture."""

import os
from collections.abc import Iterable
from itertools import chain
from typing import Any

from nwdindex.analysis.result import Table
from nwdindex.errors import UsageError
from nwdindex.output.files import format_of, replacing
from nwdindex.output.formats import delimited_blocks
from nwdindex.output.graphs import WRITERS
from nwdindex.output.parquet import write_parquet

TEXTS = ("tsv", "csv", "json")
PICTURES = ("png", "svg")
GRAPHS = ("parquet", *WRITERS)


def picture(result: Any, format: str) -> bytes:
    """What a result's `plot` draws, as PNG or SVG."""
    from nwdindex.plot.canvas import canvas, render

    if not hasattr(result, "plot"):
        raise UsageError(f"this result has no picture: write one of .{', .'.join(TEXTS)}")
    with canvas((1, 1)) as figure:
        result.plot(figure)
        return render(figure, format)


def save(result: Table, path: str | os.PathLike[str]) -> None:
    graph = getattr(result, "graph", None)
    ending = format_of(path, TEXTS + PICTURES + (GRAPHS if graph else ()), "a result's file")
    pieces: Iterable[bytes]
    if ending == "parquet":
        with replacing(path) as out:
            write_parquet(out, result.blocks(), result.provenance())
        return
    if graph and ending in WRITERS:
        pieces = map(str.encode, WRITERS[ending](graph()))
    elif ending in PICTURES:
        pieces = [picture(result, ending)]
    elif ending == "json":
        pieces = [result.to_json().encode()]
    else:
        lines = delimited_blocks(result.blocks(), "," if ending == "csv" else "\t")
        # Without the mark, Excel takes UTF-8 for its local code page.
        pieces = map(str.encode, chain(["\ufeff"] * (ending == "csv"), lines))
    with replacing(path) as out:
        out.writelines(pieces)
