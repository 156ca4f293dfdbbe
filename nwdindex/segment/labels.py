"""The labels of a set's members, as a column of `ID TAB LABEL` in the order of the ids."""

import bisect
from collections.abc import Mapping

import numpy as np

from nwdindex.segment import columns
from nwdindex.store.paged import PagedFile, PagedWriter


def write_labels(out: PagedWriter, name: str, labels: Mapping[bytes, bytes]) -> None:
    rows = sorted(map(b"\t".join, labels.items()))
    columns.write_column(out, name + "labels", columns.compress(rows))


class Labels:
    def __init__(self, file: PagedFile, name: str) -> None:
        self._column = columns.Column(file, name + "labels")

    def __len__(self) -> int:
        return len(self._column)

    def read(self) -> dict[bytes, bytes]:
        return dict(row.split(b"\t") for row in self._column)

    def get(self, id: bytes) -> bytes | None:
        """Unpacks only the blocks that a binary search meets."""

        def row(place: int) -> bytes:
            return next(self._column.take(np.array([place]))) if place < len(self) else b""

        place = bisect.bisect_left(range(len(self)), id + b"\t", key=row)
        found, _, label = row(place).partition(b"\t")
        return label if found == id else None
