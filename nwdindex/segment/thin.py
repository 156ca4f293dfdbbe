"""A segment less some documents. Nothing is scanned or sorted again, and nothing of them stays."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import Flags, I32s, even_cuts
from nwdindex.kernels.cuts import Cuts, count_pieces
from nwdindex.machine import stream_on_threads
from nwdindex.segment import columns, dictionary, layout, lists, slab
from nwdindex.segment.forward import Forward
from nwdindex.segment.layers import Layer, Tokens
from nwdindex.segment.reader import Dictionary, Segment
from nwdindex.segment.sheet import Sheet, sheet_without
from nwdindex.segment.union import TermRange, term_ranges
from nwdindex.segment.writer import Contents, LayerContents, TagSet, TokenContents

_DOCUMENTS_AT_ONCE = 1 << 18


def without(segment: Segment, dropped: Flags, jobs: int) -> Contents:
    """Some documents must be left."""
    starts = segment.document_starts()
    changes = np.flatnonzero(np.diff(dropped, prepend=False, append=False)).astype(np.int32)
    documents, positions = Cuts(changes, len(dropped)), Cuts(starts[changes], segment.positions)

    def marks(name: str) -> I32s:
        return positions.sift(lists.marked_positions(segment, name))[0]

    units = _lost_units(segment, dropped, positions) if segment.counted_units else []
    survivors: list[Flags] = []

    def sheets() -> Iterator[Sheet]:
        ordinals = np.cumsum(np.concatenate([*survivors, [False]]), dtype=np.int32)
        ordinals -= 1
        ordinals[-1] = -1  # the gap's
        for sheet in _sheets(segment, positions, jobs):
            yield replace(sheet, terms=ordinals[sheet.terms])

    def tags(held: Dictionary) -> TagSet:
        labels = held.labels.read()

        def slabs() -> Iterator[slab.Slab]:
            alive: list[Flags] = []
            yield from _slabs(held, documents, documents, [], jobs, alive)
            if labels and len(gone := np.flatnonzero(~np.concatenate(alive))):
                for id in dictionary.read_terms(held, gone)[0].tolist():
                    labels.pop(id, None)

        return TagSet(slabs(), [held.array("digests", np.uint64)[~dropped]], labels)

    return Contents(
        np.append(positions.sift(starts[:-1].copy())[0], positions.remaining).astype(np.int32),
        _slabs(segment, documents, positions, units, jobs, survivors),
        marks,
        _digests(segment, dropped),
        {name: _blocks(segment.column(name).blocks(), dropped) for name in segment.columns},
        sheets() if segment.has_stream else None,
        {name: tags(held) for name, held in segment.tags.items()},
        _tokens(segment, dropped, documents, positions, jobs),
    )


def _tokens(
    segment: Segment, dropped: Flags, documents: Cuts, words: Cuts, jobs: int
) -> TokenContents | None:
    if not (held := Tokens.of(segment)):
        return None
    starts = held.document_starts()
    kept, flags = ~dropped.repeat(np.diff(starts)), held.breaks()
    if held.untagged_documents()[~dropped].all():
        return None
    tokens = Cuts(starts[documents.edges], held.positions)
    units = _lost_units(held.layer(""), dropped, tokens)

    def layer(old: Layer) -> LayerContents:
        survivors: list[Flags] = []

        def codes() -> Iterator[I32s]:
            table = np.cumsum(np.concatenate([[False], *survivors]), dtype=np.int32)
            yield from (table[block[kept[cut]]] for cut, block in old.code_blocks())

        return LayerContents(_slabs(old, documents, tokens, units, jobs, survivors), codes())

    def places() -> Iterator[I32s]:
        for cut, block in held.place_blocks():
            left = block[kept[cut]]
            yield left + (words.sift(left[:, 0].copy())[0] - left[:, 0])[:, None]

    return TokenContents(
        np.append(tokens.sift(starts[:-1].copy())[0], tokens.remaining).astype(np.int32),
        [flags[kept]],
        places(),
        {name: layer(held.layer(name)) for name in held.names},
    )


def _lost_units(segment: Segment, dropped: Flags, positions: Cuts) -> list[I32s]:
    """For each of the `COUNTED_UNITS`, where those of the dropped documents start."""
    units = [positions.sift(lists.marked_positions(segment, n))[1] for n in layout.BOUNDARIES]
    starts = segment.document_starts()
    passages = (np.diff(starts)[dropped] - 1) // layout.USUAL_PASSAGE + 1
    places = range_sets.members(np.column_stack([0 * passages, passages]).ravel())
    units.append(starts[:-1][dropped].repeat(passages) + layout.USUAL_PASSAGE * places)
    return [np.append(lost, segment.positions).astype(np.int32) for lost in units]


def _slabs(
    source: Dictionary,
    documents: Cuts,
    positions: Cuts,
    units: list[I32s],
    jobs: int,
    survivors: list[Flags],
) -> Iterator[slab.Slab]:
    """`survivors` gets, a range at a time, whether each term is still there."""

    def encode_range(terms_in: TermRange) -> tuple[list[slab.Slab], Flags]:
        terms, entries = dictionary.read_range(source, *terms_in)
        slabs, alive = [], np.empty(len(terms), np.bool_)
        for cut in even_cuts(entries[:, layout.OCCURRENCES], layout.SLAB_POSITIONS):
            own = entries[cut]
            occurrences, held = own[:, layout.OCCURRENCES], own[:, layout.DOCUMENT_COUNT]
            places, lost, losses = positions.sift(lists.positions_of(source, own), occurrences)
            holders, _, fewer = documents.sift(lists.documents_of(source, own), held)
            left = alive[cut] = occurrences > losses
            in_units = None
            if units:
                gone = np.column_stack([count_pieces(starts, lost, losses) for starts in units])
                in_units = (dictionary.unit_counts(own) - gone)[left]
            if left.any():
                postings = slab.Postings(
                    terms.take(cut).take(left),
                    (occurrences - losses)[left],
                    places,
                    (held - fewer)[left],
                    holders,
                    in_units,
                )
                slabs.append(slab.encode(postings, documents.remaining, positions.remaining))
        return slabs, alive

    for slabs, alive in stream_on_threads(encode_range, term_ranges([source]), jobs):
        survivors.append(alive)
        yield from slabs


def _sheets(segment: Segment, positions: Cuts, jobs: int) -> Iterator[Sheet]:
    def placed() -> Iterator[tuple[int, Sheet]]:
        first = 0
        for sheet in Forward(segment).sheets():
            yield first, sheet
            first += sheet.positions

    def thinned(item: tuple[int, Sheet]) -> Sheet | None:
        first, sheet = item
        whole = np.array([first, first + sheet.positions], np.int32)
        cuts = range_sets.intersection(whole, positions.edges) - np.int32(first)
        if range_sets.size(cuts) == sheet.positions:
            return None
        return sheet_without(sheet, cuts) if len(cuts) else sheet

    return filter(None, stream_on_threads(thinned, placed(), jobs))


def _digests(segment: Segment, dropped: Flags) -> Iterator[bytes]:
    digests = segment.file.array("digests", np.uint8).reshape(-1, layout.DIGEST_SIZE)
    for first in range(0, len(dropped), _DOCUMENTS_AT_ONCE):
        share = slice(first, first + _DOCUMENTS_AT_ONCE)
        yield digests[share][~dropped[share]].tobytes()


def _blocks(blocks: Iterable[columns.Block], dropped: Flags) -> Iterator[columns.Block]:
    first = 0
    for block in blocks:
        kept = np.flatnonzero(~dropped[first : first + block.documents])
        first += block.documents
        if len(kept) == block.documents:
            yield block
        else:
            yield from columns.compress(columns.values_of(block, kept))
