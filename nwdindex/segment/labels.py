"""The labels of a set's members, as a column of `ID TAB LABEL` in the order of the ids."""

from collections.abc import Mapping, Sequence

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

    def has_any(self) -> bool:
        return not all(row.endswith(b"\t") for row in self._column)

    def read(self) -> dict[bytes, bytes]:
        return dict(row.split(b"\t") for row in self._column)

    def get(self, ids: Sequence[bytes]) -> list[bytes | None]:
        """Unpacks only the blocks that binary searches meet."""
        labels: list[bytes | None] = [None] * len(ids)
        for at, _, row in self._column.search([id + b"\t" for id in ids]):
            found, tab, label = (row or b"").partition(b"\t")
            if tab and found == ids[at]:
                labels[at] = label
        return labels
