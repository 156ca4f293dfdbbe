"""How far a unit lets a span or a phrase reach. Positions are those of `Stream`."""

import numpy as np

from nwdindex import machine
from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import I64s
from nwdindex.search.unit import Unit
from nwdindex.search.view import View
from nwdindex.store.manifest import counts_titles
from nwdindex.text.analyzer import has_token


def bounds_of(view: View, unit: Unit, starts: I64s, ends: I64s) -> tuple[I64s, I64s]:
    """Where the unit of each span's start begins and ends.

    For windows, that is as far as the windows that hold the whole span reach.
    """
    stream = view.stream
    first, last = stream.bounds(stream.documents_at(starts))
    if unit.size:
        size = min(unit.size, int(stream.first_positions[-1]))
        if unit.kind == "window":
            return np.maximum(first, ends - size), np.minimum(last, starts + size)
        first = starts - (starts - first) % size
        return first, np.minimum(last, first + size)
    if unit.kind != "document":
        grids = view._grids(unit)
        for number, places in stream.shares(starts, stream.first_positions):
            origin, pieces = stream.first_positions[number], grids[number].starts
            after = np.searchsorted(pieces, (starts[places] - origin).astype(np.int32), "right")
            first[places], last[places] = pieces[after - 1] + origin, pieces[after] + origin
    return first, last


def text_starts(view: View, documents: I64s) -> I64s:
    """Where documents go on after their titles, which are counted as a first paragraph."""
    starts, ends = view.stream.bounds(documents)
    if counts_titles(view._snapshot.manifest):
        titled = np.array(list(map(has_token, view.stored("title", documents))), np.bool_)
        titled &= starts < ends
        starts[titled] = bounds_of(view, Unit.parse("paragraph"), starts[titled], starts[titled])[1]
    return starts


def phrase_breaks(view: View, unit: Unit) -> I64s:
    """The positions that carry on no phrase: where a paragraph starts, or a unit does."""
    paragraphs = view.stream.paragraph_starts
    if unit.kind in ("document", "window"):
        return paragraphs
    grids, origins = view._grids(unit), view.stream.first_positions
    machine.require_memory(
        32 * sum(g.units for g in grids), f"phrases by {unit}", "take longer ones"
    )
    starts = (
        grid.spans(range_sets.members(grid.everything()))[:, 0] + origin
        for grid, origin in zip(grids, origins, strict=False)
    )
    return np.sort(np.concatenate([paragraphs, *starts]), kind="stable")
