"""An index as it stood when it was opened, and the structures that its queries share."""

import functools
import itertools
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nwdindex.errors import DamagedIndexError, UsageError, option
from nwdindex.kernels.arrays import I32s
from nwdindex.search.unit import Unit
from nwdindex.segment.reader import Segment
from nwdindex.store import manifest as manifests
from nwdindex.store.manifest import Manifest
from nwdindex.text.settings import normalizer_for

if TYPE_CHECKING:
    from nwdindex.search.grid import Grid
    from nwdindex.search.vocabulary import Vocabulary

_CACHED_UNITS = 4


class Snapshot:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest
        self.normalizer = normalizer_for(path, manifest["settings"])
        self.segments = [Segment(path / name) for name in manifest["segments"]]
        self.handles = np.array([segment.handle for segment in self.segments], np.int64)
        self.first_documents = [0, *itertools.accumulate(s.documents for s in self.segments)]
        self._grids: dict[Unit, list[Grid]] = {}
        self._fields: dict[str, tuple[list[str], I32s]] = {}

    @classmethod
    def open(cls, path: Path) -> "Snapshot":
        manifest = manifests.read(path)
        while True:
            try:
                return cls(path, manifest)
            except DamagedIndexError:
                # A writer may have committed, and removed the old segments, in between.
                older, manifest = manifest, manifests.read(path)
                if manifest == older:
                    raise

    def grids(self, unit: Unit) -> "list[Grid]":
        from nwdindex.search.grid import Grid

        grids = self._grids.get(unit) or [Grid(segment, unit) for segment in self.segments]
        recent = [item for item in self._grids.items() if item[0] != unit][1 - _CACHED_UNITS :]
        self._grids = dict([*recent, (unit, grids)])  # replaced whole: other threads read it
        return grids

    @functools.cached_property
    def vocabulary(self) -> "Vocabulary":
        from nwdindex.search.vocabulary import Vocabulary

        return Vocabulary(self.segments)

    def field(self, name: str) -> tuple[list[str], I32s]:
        """A kept field's distinct values, and which of them each document has."""
        from nwdindex.search.fields import canonical
        from nwdindex.segment.columns import field_column

        if name not in self.manifest["fields"]:
            kept = ", ".join(self.manifest["fields"]) or "none"
            raise UsageError(
                f"the index has no field {name!r} (it has: {kept}): "
                f"build with {option('keep_fields', [name])}"
            )
        if name not in self._fields:
            column = field_column(name)
            values = itertools.chain.from_iterable(
                s.column(column) if column in s.columns else itertools.repeat(b"", s.documents)
                for s in self.segments
            )
            codes: dict[bytes, int] = {}
            numbered = np.fromiter((codes.setdefault(v, len(codes)) for v in values), np.int32)
            merged: dict[str, int] = {}
            recoded = [merged.setdefault(canonical(v.decode()), len(merged)) for v in codes]
            self._fields[name] = list(merged), np.array(recoded, np.int32)[numbered]
        return self._fields[name]
