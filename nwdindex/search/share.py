"""One segment's share of a question. It is the unit of work, here and on a cluster."""

from typing import TYPE_CHECKING, NamedTuple

from nwdindex.kernels.arrays import Flags
from nwdindex.search.unit import Unit
from nwdindex.segment.reader import Segment

if TYPE_CHECKING:
    from nwdindex.search.grid import Grid
    from nwdindex.search.view import View


class Share(NamedTuple):
    view: "View"
    number: int
    is_alone: bool = False
    """Whether this process has no use for the other segments."""

    @property
    def segment(self) -> Segment:
        return self.view._snapshot.segments[self.number]

    @property
    def first_document(self) -> int:
        return self.view._snapshot.first_documents[self.number]

    @property
    def selected(self) -> Flags | None:
        """Which of the segment's documents count, unless all do."""
        flags, first = self.view._selected, self.first_document
        return None if flags is None else flags[first : first + self.segment.documents]

    def grid(self, unit: Unit) -> "Grid":
        if not self.is_alone:
            return self.view._grids(unit)[self.number]
        grid, selected = self.view._snapshot.grid(unit, self.number), self.selected
        return grid if selected is None else grid.restricted(selected)
