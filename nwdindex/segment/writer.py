"""Puts the sections of a segment into a file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nwdindex.kernels import elias_fano
from nwdindex.kernels.arrays import I32s
from nwdindex.segment import layout
from nwdindex.segment.columns import Block, write_column
from nwdindex.segment.forward import write_sheets
from nwdindex.segment.reader import Segment
from nwdindex.segment.sheet import Sheet
from nwdindex.segment.slab import Slab
from nwdindex.store.manifest import SEGMENT_SUFFIX
from nwdindex.store.paged import paged_writer


@dataclass(frozen=True)
class Contents:
    """A segment to be. The iterables are consumed one after another, to bound memory."""

    document_starts: I32s
    slabs: Iterable[Slab]
    marks: Callable[[str], I32s]
    """The positions of one of the `BOUNDARIES`, or of the `GAPS`."""
    digests: Iterable[bytes | memoryview]
    columns: Mapping[str, Iterable[Block]]
    sheets: Iterable[Sheet] | None = None
    """The forward stream, unless no text is stored."""


class Part(NamedTuple):
    """A written segment, with what decides which others it can be merged with."""

    path: Path
    documents: int
    positions: int
    longest_list: int

    @classmethod
    def of(cls, segment: Segment) -> "Part":
        longest = max(segment.file.meta["max_occurrences"], *segment.marks.values())
        return cls(segment.file.path, segment.documents, segment.positions, longest)


def write_segment(folder: Path, contents: Contents, durable: bool) -> Part:
    positions = int(contents.document_starts[-1])
    terms = max_occurrences = 0
    keys, blocks, ordinals, marks, counted = [], [], [], {}, False
    with paged_writer(folder) as out:
        with out.section("terms"):
            for slab in contents.slabs:
                blocks.append(slab.blocks + [out.append(part) for part in slab.parts])
                keys.append(slab.keys)
                ordinals.append(range(terms, terms + slab.terms, layout.BLOCK_TERMS))
                terms, counted = terms + slab.terms, slab.has_unit_counts
                max_occurrences = max(max_occurrences, slab.max_occurrences)
        for name, tables in (("keys", keys), ("blocks", blocks)):
            with out.section(name):
                for table in tables:
                    out.append(table)
        out.add("documents", np.asarray(contents.document_starts, np.int32))
        for name in (*layout.BOUNDARIES, layout.GAPS):
            marked = contents.marks(name)
            marks[name] = len(marked)
            out.add(name, elias_fano.to_bytes(marked, positions))
            del marked
        with out.section("digests"):
            for digests in contents.digests:
                out.append(digests)
        for name, column in contents.columns.items():
            write_column(out, name, column)
        if contents.sheets is not None:
            write_sheets(out, contents.sheets)
            with out.section("ordinals"):
                for firsts in (*ordinals, range(terms, terms + 1)):
                    out.append(np.arange(firsts.start, firsts.stop, firsts.step, np.int32))
        meta = {
            "documents": len(contents.document_starts) - 1,
            "positions": positions,
            "terms": terms,
            "max_occurrences": max_occurrences,
            "marks": marks,
            "columns": list(contents.columns),
            "units": layout.COUNTED_UNITS if counted else (),
        }
        return Part.of(Segment(out.finish(meta, SEGMENT_SUFFIX, durable)))
