"""Documents that a corpus was given twice: by a copied, recompressed, grown or overlapping file.

A copy has the key of a document in an earlier file, and its title, text, fields and tags. A number
in a file is no key, so files that only count their rows are compared as wholes. The pages of
wikis and the records of PubMed have revisions, and are left to `pages`.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from pyroaring import BitMap64

from nwdindex.corpus import owners
from nwdindex.corpus.containers.compression import plain_name
from nwdindex.kernels.arrays import Flags, I64s
from nwdindex.segment.columns import ID, OWNER
from nwdindex.segment.hashing import hashed
from nwdindex.segment.keys import WIKI_FORMATS, Key, Keys, are_in, as_array, as_bitmap, holder_of
from nwdindex.store.manifest import SourceEntry

COPY = "copy of a document read before"

_IDS_AT_ONCE = 1 << 16
_MOST_REPORTED = 5


@dataclass
class Copies:
    numbers: BitMap64 = field(default_factory=BitMap64)
    """The documents that repeat an earlier one."""
    originals: BitMap64 = field(default_factory=BitMap64)
    """The documents that a later one repeats."""
    doubtful: list[tuple[int, int, int]] = field(default_factory=list)
    """Files that are `_alike`, with nothing to tell whether by chance."""


def find_copies(keys: Keys, left_out: int, at_once: int) -> Copies:
    """`left_out` is the number of records that were read and are not among the documents."""
    found, firsts = Copies(), keys.file_firsts
    if len(firsts) <= 2 and not keys.having(OWNER, [owners.PATH]):
        return found
    checksums = set()
    for number, source in enumerate(keys.sources):
        # A renamed file can give other ids. Two short notes can be the same without being one.
        if source["documents"] > 1:
            if source["sha256"] in checksums:
                found.numbers.add_range(*keys.span(number))
            checksums.add(source["sha256"])

    counting = _Counting(keys, left_out)
    suspects = BitMap64()
    for numbers, contents in keys.repeats(keys.contents, at_once):
        whose = keys.gathered(partial(keys.hashes, OWNER), numbers)
        files = firsts.searchsorted(numbers, "right") - 1
        is_path = whose == hashed([owners.PATH])
        is_own = np.isin(whose, hashed([owners.OWN, owners.PIECE, owners.UNKNOWN]))
        is_own &= ~_are_of_wikis(keys)[keys.sources_of(numbers)] | (whose != hashed([b""]))
        is_row = np.isin(whose, hashed([owners.PART, *owners.NUMBERED]))
        counts = is_row.copy()
        counts[is_own] = counting.flags(files[is_own])
        suspects |= as_bitmap(files[counts & (numbers == firsts[files])])
        # A path stands for one document, even where two files of that name follow each other.
        files = np.where(is_path, -1 - numbers, files)
        keyed = is_own | is_path
        _by_key(numbers[keyed], contents[keyed], files[keyed], counts[keyed], found)
    for earlier, later, rows in _alike(keys, as_array(suspects), _signs_of_kinship):
        found.numbers.add_range(later, later + rows)
        found.originals.add_range(earlier, earlier + rows)
    for earlier, later, rows in _alike(keys, as_array(suspects), lambda *_: [""]):
        if rows > 1 and later not in found.numbers:
            found.doubtful.append((earlier, later, rows))
    return found


def report_doubts(keys: Keys, copies: Copies, since: int = 0) -> None:
    """Those that set a file from document `since` on against one before it, or else all."""
    doubts = [one for one in copies.doubtful if not since or one[0] < since <= one[1]]
    for *firsts, rows in doubts[:_MOST_REPORTED]:
        names = (
            key.file.decode() or keys.sources[key.source]["name"]
            for key in keys.of(np.array(firsts))
        )
        logging.getLogger("nwdindex").warning(
            "%s and %s start with the same %s records, which are all of the shorter. They have no "
            "ids, so both files count: if one is an older copy, leave it out.",
            *names,
            f"{rows:,}",
        )


def _are_of_wikis(keys: Keys) -> Flags:
    return np.array([source["format"] in WIKI_FORMATS for source in keys.sources])


def may_count_rows(keys: Keys, start: int, stop: int, left_out: int) -> bool:
    """Whether the ids of some documents could be the numbers of their rows."""
    last, most = -1, stop - start + left_out
    for first in range(start, stop, _IDS_AT_ONCE):
        for id in keys.values(ID, np.arange(first, min(first + _IDS_AT_ONCE, stop))):
            if not (id.isdigit() and len(id) < 19 and last < (last := int(id)) <= most):
                return False
    return True


class _Counting(dict[int, bool]):
    """For each file asked about, whether its own ids do no more than count its rows."""

    def __init__(self, keys: Keys, left_out: int) -> None:
        self._keys, self._left_out = keys, left_out

    def __missing__(self, file: int) -> bool:
        start, stop = self._keys.file_firsts[file : file + 2].tolist()
        self[file] = may_count_rows(self._keys, start, stop, self._left_out)
        return self[file]

    def flags(self, files: I64s) -> Flags:
        distinct, which = np.unique(files, return_inverse=True)
        return np.array([self[file] for file in distinct.tolist()], np.bool_)[which]


def _by_key(numbers: I64s, contents: I64s, files: I64s, counts: Flags, found: Copies) -> None:
    """Equal documents of two files are copies, unless the ids of both just count rows."""
    _, first, which = np.unique(contents, return_index=True, return_inverse=True)
    original = first[which]
    is_copy = (files != files[original]) & ~(counts & counts[original])
    found.numbers |= as_bitmap(numbers[is_copy])
    found.originals |= as_bitmap(numbers[original[is_copy]])


def _signs_of_kinship(key: Key, source: SourceEntry, rows: int) -> Iterator[str]:
    """Two short surveys may start alike, so files must also have one of these in common."""
    if rows > 1:
        yield f"{rows} rows"
    if key.owner not in owners.OF_A_FILE:
        yield "ids of their own"
    if source["format"] != "documents":
        yield f"{holder_of(source)}/{plain_name(key.file.decode() or source['name'])}"


def _alike(
    keys: Keys, files: I64s, signs: Callable[[Key, SourceEntry, int], Iterable[str]]
) -> Iterator[tuple[int, int, int]]:
    """Files with a sign in common, of which one starts with all of the other.

    That is the first document of the earlier, that of the later, and the length of the shorter.
    """
    starts, stops = keys.file_firsts[files], keys.file_firsts[files + 1]

    def prefixes() -> Iterator[tuple[int, I64s]]:
        """For each file and sign, a hash of the rows up to each."""
        for start, stop, key in zip(starts.tolist(), stops.tolist(), keys.of(starts), strict=True):
            rows = np.cumsum(keys.contents(start, stop))
            for sign in signs(key, keys.sources[key.source], stop - start):
                yield start, rows + hashed([sign.encode()])

    ends = np.sort(np.array([rows[-1] for _, rows in prefixes()], np.int64))
    ended: dict[int, int] = {}
    passed: dict[int, int] = {}
    for start, rows in prefixes():
        for place in np.flatnonzero(are_in(rows, ends)).tolist():
            prefix = int(rows[place])
            if (earlier := (passed if place == len(rows) - 1 else ended).get(prefix)) is not None:
                yield earlier, start, place + 1
            passed.setdefault(prefix, start)
        ended.setdefault(int(rows[-1]), start)
