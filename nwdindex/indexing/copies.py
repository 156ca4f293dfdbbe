"""Documents that a corpus was given twice: by a copied, recompressed, grown or overlapping file.

A document's digest covers its id, title, text and kept fields. Equal digests alone prove little,
because the id may be a mere line number and the text "yes". So two sources are held to have
documents in common if one contains the other, or if most of the ids that they share stand for
equal documents. Where the ids only number the records, nearly all must: two files of yes and no
agree in half their lines by chance.
"""

import array
import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import xxhash
from pyroaring import BitMap64

from nwdindex.indexing.budget import Budget
from nwdindex.kernels.arrays import Flags, I64s, offsets_of
from nwdindex.store.manifest import SourceEntry

COPY = "copy of a document read before"
DIGESTS_AT_ONCE = 1 << 21
MANY_FILES = ("files", "tar", "zip")
"""The formats of sources that are several files."""

_WIKI_FORMATS = ("mediawiki", "cirrus", "enterprise", "wikiextractor")
_BYTES_A_REPEAT = 64
_FIRST_IDS = 1 << 12
_LINES_AN_EDIT = 50
"""A numbered file is an edited copy of another if at most one line in so many differs."""


class Documents(Protocol):
    """A corpus's documents, numbered through its sources in turn."""

    def digests(self, start: int, stop: int) -> I64s:
        """The first halves of their digests."""

    def ids(self, start: int, stop: int) -> I64s:
        """Their `id_keys`."""


@dataclass
class Copies:
    numbers: BitMap64 = field(default_factory=BitMap64)
    """The documents that repeat an earlier one."""
    outgrown: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of a source and a later one that holds all its documents."""


def id_keys(ids: Iterable[bytes]) -> I64s:
    """For an id that is a number, an odd key that rises with it. For any other, an even hash."""
    keys = (
        2 * int(label) + 1
        if label.isdigit() and len(label) < 19 and (label == b"0" or label[0] != ord("0"))
        else xxhash.xxh3_64_intdigest(label) & ~1
        for label in ids
    )
    return np.fromiter(keys, np.uint64).view(np.int64)


def find_copies(
    sources: Sequence[SourceEntry], documents: Documents, wikis: int, budget: Budget
) -> Copies:
    """`wikis` is the number of wikis among the sources. Equal pages of two are no copies."""
    found = Copies()
    if len(sources) == 1 and sources[0]["format"] not in MANY_FILES:
        return found
    firsts = offsets_of(np.array([source["documents"] for source in sources], np.int64))
    spans = list(itertools.pairwise(firsts.tolist()))
    hashes = set()
    for source, span in zip(sources, spans, strict=True):
        # A renamed file can give other ids. Two short notes can be the same without being one.
        if source["documents"] > 1 and source["sha256"] in hashes:
            found.numbers.add_range(*span)
        elif source["documents"] > 1:
            hashes.add(source["sha256"])

    numbers, digests = _repeated(documents, int(firsts[-1]), budget)
    rows = list(itertools.starmap(slice, itertools.pairwise(np.searchsorted(numbers, firsts))))
    ids_of = functools.lru_cache(2)(lambda source: documents.ids(*spans[source]))

    @functools.lru_cache(256)
    def first_ids(source: int) -> I64s:
        start, stop = spans[source]
        return documents.ids(start, min(stop, start + _FIRST_IDS))

    def are_related(earlier: int, later: int, equal: int, is_contained: bool) -> bool:
        # The first ids mostly show that a few equal documents are chance. All would be slow.
        if not is_contained and np.isin(first_ids(later), first_ids(earlier)).sum() >= 2 * equal:
            return False
        first, second = sources[earlier], sources[later]
        met = int(np.isin(ids_of(later), ids_of(earlier)).sum())
        if not (_is_numbered(first, ids_of(earlier)) and _is_numbered(second, ids_of(later))):
            return is_contained or 2 * equal > met
        # Nor is a lone "Good morning" a copy of the first line of a longer file.
        is_telling = equal > 1 or first["documents"] == second["documents"]
        return is_telling and (is_contained or _LINES_AN_EDIT * (met - equal) <= met)

    for earlier, later in _suspects(np.searchsorted(firsts, numbers, "right") - 1, digests):
        first, second = sources[earlier], sources[later]
        if wikis > 1 and first["format"] in _WIKI_FORMATS and second["format"] in _WIKI_FORMATS:
            continue
        theirs, ours, places = digests[rows[earlier]], digests[rows[later]], numbers[rows[later]]
        if earlier != later:
            shared = np.isin(ours, theirs)
            is_outgrown = np.isin(theirs, ours).sum() == first["documents"]
            equal = int(shared.sum())
            if are_related(earlier, later, equal, is_outgrown or equal == second["documents"]):
                found.numbers.update(array.array("Q", places[shared].tobytes()))
                if is_outgrown:
                    found.outgrown.append((earlier, later))
        elif first["format"] in MANY_FILES:
            again = _repeated_files(ids_of(later), places - firsts[later], ours)
            found.numbers.update(array.array("Q", places[again].tobytes()))
    return found


def _is_numbered(source: SourceEntry, ids: I64s) -> bool:
    """Whether the ids may be places in a file: a text's lines, or numbers that start low."""
    starts_low = ids.min() >> 1 <= 1 + len(ids) // 2  # The first records may have been empty.
    return source["format"] == "text" or bool(starts_low and (ids & 1).all())


def _repeated_files(ids: I64s, places: I64s, digests: I64s) -> Flags:
    """Which of the documents at `places` belong to a file that repeats another of its source.

    The ids show where files begin: with an id that is no number, or where numbers stop rising.
    """
    goes_on = (ids[1:] & ids[:-1] & 1 == 1) & (ids[1:] > ids[:-1])
    begins = np.append(True, ~goes_on)
    _, first, which = np.unique(digests, return_index=True, return_inverse=True)
    # In a copy of a file, each document stands equally far from its original.
    distances = np.zeros(len(ids), np.int64)
    distances[places] = places - places[first[which]]
    starts, file_of = np.flatnonzero(begins), np.cumsum(begins) - 1
    least, most = (extreme.reduceat(distances, starts) for extreme in (np.minimum, np.maximum))
    is_copy: Flags = ((least > 0) & (least == most))[file_of[places]]
    return is_copy


def _repeated(documents: Documents, total: int, budget: Budget) -> tuple[I64s, I64s]:
    """The numbers, ascending, and the digests of the documents whose digest is not unique."""
    starts = range(0, total, DIGESTS_AT_ONCE)
    batches = [(start, min(start + DIGESTS_AT_ONCE, total)) for start in starts]
    # To bound memory, each pass sorts the digests that have one value in their last bits.
    mask = (1 << (len(batches) - 1).bit_length()) - 1
    twice = [np.empty(0, np.int64)]
    for share in range(mask + 1 if total else 0):
        read = itertools.starmap(documents.digests, batches)
        ordered = np.concatenate([batch[batch & mask == share] for batch in read])
        ordered.sort()
        twice.append(ordered[1:][ordered[1:] == ordered[:-1]])
        budget.require("comparing repeated documents", 2 * _BYTES_A_REPEAT * sum(map(len, twice)))
    repeated = np.sort(np.concatenate(twice))
    numbers, digests = [repeated[:0]], [repeated[:0]]
    for start, stop in batches if len(repeated) else ():
        batch = documents.digests(start, stop)
        places = np.flatnonzero(repeated.take(repeated.searchsorted(batch), mode="clip") == batch)
        numbers.append(places + start)
        digests.append(batch[places])
    return np.concatenate(numbers), np.concatenate(digests)


def _suspects(source_of: I64s, digests: I64s) -> list[tuple[int, int]]:
    """Pairs of sources: where a digest first stood, or last stood, and where it stands again."""
    order = np.argsort(digests, kind="stable")
    source_of, digests = source_of[order], digests[order]
    again = np.flatnonzero(digests[1:] == digests[:-1]) + 1
    before = (again - 1, digests.searchsorted(digests[again]))
    pairs = np.concatenate([np.unique(source_of[again] << 32 | source_of[at]) for at in before])
    return [(pair & 0xFFFFFFFF, pair >> 32) for pair in np.unique(pairs).tolist()]
