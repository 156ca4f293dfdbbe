"""Many runs or segments to as few as the limits allow."""

from collections.abc import Sequence
from pathlib import Path

import xxhash

from nwdindex.errors import DamagedIndexError
from nwdindex.indexing.progress import Advance, progress_bar
from nwdindex.segment import layout
from nwdindex.segment.merge import merged
from nwdindex.segment.reader import Segment
from nwdindex.segment.writer import Part, write_segment
from nwdindex.store import disk
from nwdindex.store.manifest import SEGMENT_SUFFIX

FAN_IN = 128
"""Segments merged at once. Each holds a file descriptor, and macOS grants 256."""


def compact(
    parts: Sequence[Part], columns: Sequence[str], work: Path, jobs: int, progress: bool
) -> list[Part]:
    """Merge consecutive parts into synced files under `work`."""
    groups = _groups(parts)
    total = sum(_positions_moved(group) for group in groups)
    with progress_bar(progress, "Merging", total, " tokens") as advance:
        return [_merge(group, columns, work, jobs, advance) for group in groups]


def _groups(parts: Sequence[Part]) -> list[list[Part]]:
    groups: list[list[Part]] = []
    documents = positions = longest = 0
    for part in parts:
        documents += part.documents
        positions += part.positions
        longest += part.longest_list
        if (
            not groups
            or documents > layout.MAX_DOCUMENTS
            or positions > layout.MAX_POSITIONS
            or longest > layout.MAX_OCCURRENCES
        ):
            groups.append([])
            documents, positions, longest = part.documents, part.positions, part.longest_list
        groups[-1].append(part)
    return groups


def _shares(parts: list[Part]) -> list[list[Part]]:
    """The first level of merging, if there are too many parts for one."""
    if len(parts) <= FAN_IN:
        return []
    size = max(FAN_IN, -(-len(parts) // FAN_IN))
    return [parts[first : first + size] for first in range(0, len(parts), size)]


def _positions_moved(parts: list[Part]) -> int:
    return sum(part.positions for part in parts) + sum(map(_positions_moved, _shares(parts)))


def _merge(
    parts: list[Part], columns: Sequence[str], work: Path, jobs: int, advance: Advance
) -> Part:
    # Files are named for their content, so this names the result of an earlier attempt.
    folder = work / xxhash.xxh3_128_hexdigest(
        repr(([p.path.name for p in parts], columns)).encode()
    )
    for path in folder.glob("*" + SEGMENT_SUFFIX):
        try:
            finished = Segment(path)
            finished.file.check()
        except DamagedIndexError:
            continue
        advance(_positions_moved(parts))
        return Part.of(finished)
    disk.make_folder(folder)
    halfway = [_merge(share, columns, work, jobs, advance) for share in _shares(parts)]
    inputs = [Segment(part.path) for part in halfway or parts]
    result = write_segment(folder, merged(inputs, columns, jobs, advance), durable=True)
    del inputs
    for part in halfway:
        part.path.unlink(missing_ok=True)
    return result
