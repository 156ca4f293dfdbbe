"""Many runs or segments to as few as the limits allow."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xxhash

from nwdindex.errors import DamagedIndexError
from nwdindex.indexing.budget import Budget, release_freed_memory
from nwdindex.indexing.progress import Advance, progress_bar
from nwdindex.kernels.arrays import I64s
from nwdindex.segment import layout
from nwdindex.segment.merge import merged
from nwdindex.segment.reader import Segment
from nwdindex.segment.writer import Part, write_segment
from nwdindex.store import disk
from nwdindex.store.manifest import SEGMENT_SUFFIX
from nwdindex.version import __version__

FAN_IN = 128
"""Segments merged at once. Each holds a file descriptor, and macOS grants 256."""
MAX_TERMS = 1 << 26
"""Of the parts of one merge together, so that its table of blocks stays small."""
MOST_SEGMENTS = 32
"""From this many on, an `add` merges the small segments at the end of the index."""


def split_tail(old: list[Part], new: list[Part]) -> tuple[list[Part], list[Part]]:
    """The segments that an `add` leaves alone, and the parts that it merges."""
    first, size = len(old), sum(part.positions for part in new)
    if first >= MOST_SEGMENTS:
        needed = len(_groups(new))
        while first and len(_groups(old[first - 1 :] + new)) <= needed:
            # A segment much larger than all that follows it is not worth rewriting yet.
            if first <= MOST_SEGMENTS // 2 and old[first - 1].positions > 4 * size:
                break
            first -= 1
            size += old[first].positions
    return old[:first], old[first:] + new


def compact(
    parts: Sequence[Part], columns: Sequence[str], work: Path, budget: Budget, progress: bool
) -> list[Part]:
    """Merge consecutive parts into synced files under `work`."""
    groups = _groups(parts)
    total = sum(_positions_moved(group) for group in groups)
    threads = [_threads_for(group, budget) for group in groups]
    with progress_bar(progress, "Merging", total, " tokens") as advance:
        return [
            _merge(group, columns, work, jobs, advance)
            for group, jobs in zip(groups, threads, strict=True)
        ]


def _weights(parts: Sequence[Part]) -> I64s:
    """For each part: its documents, its positions, its longest list and its terms."""
    return np.array(
        [(p.documents, p.positions, p.longest_list, Segment(p.path).terms) for p in parts], np.int64
    )


def _groups(parts: Sequence[Part]) -> list[list[Part]]:
    limits = (layout.MAX_DOCUMENTS, layout.MAX_POSITIONS, layout.MAX_OCCURRENCES, MAX_TERMS)
    groups: list[list[Part]] = []
    total = np.zeros(len(limits), np.int64)
    for part, weight in zip(parts, _weights(parts), strict=True):
        total += weight
        if not groups or (total > limits).any():
            groups.append([])
            total[:] = weight
        groups[-1].append(part)
    return groups


def _threads_for(parts: list[Part], budget: Budget) -> int:
    """A thread holds one term's lists. The writer holds document starts and a table of blocks."""
    documents, _, longest, terms = _weights(parts).sum(axis=0).tolist()
    held = max(min(documents, longest), *(part.longest_list for part in parts))
    return budget.mergers(5 * longest + 4 * held, 4 * documents + 2 * terms)


def _shares(parts: list[Part]) -> list[list[Part]]:
    """The first level of merging, if there are too many parts for one."""
    if len(parts) <= FAN_IN:
        return []
    size = max(FAN_IN, -(-len(parts) // FAN_IN))
    return [parts[first : first + size] for first in range(0, len(parts), size)]


def _positions_moved(parts: list[Part]) -> int:
    return sum(part.positions for part in parts) + sum(map(_positions_moved, _shares(parts)))


def _merge(
    parts: list[Part],
    columns: Sequence[str],
    work: Path,
    jobs: int,
    advance: Advance,
    final: bool = True,
) -> Part:
    # Files are named for their content, so this names the result of an earlier attempt.
    recipe = (__version__, [part.path.name for part in parts], columns, final)
    folder = work / xxhash.xxh3_128_hexdigest(repr(recipe).encode())
    for path in folder.glob("*" + SEGMENT_SUFFIX):
        with contextlib.suppress(DamagedIndexError):  # cut short by a power failure
            finished = Segment(path)
            finished.file.check()
            advance(_positions_moved(parts))
            return Part.of(finished)
    disk.make_folder(folder)
    halfway = [_merge(share, columns, work, jobs, advance, False) for share in _shares(parts)]
    release_freed_memory()
    inputs = [Segment(part.path) for part in halfway or parts]
    result = write_segment(folder, merged(inputs, columns, jobs, advance), durable=final)
    del inputs
    for part in halfway:
        part.path.unlink(missing_ok=True)
    return result
