"""The index that a server answers from, which follows the one on disk."""

import gc
import os
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path

from nwdindex.analysis.index import Index
from nwdindex.errors import NwdIndexError
from nwdindex.store.manifest import MANIFEST

_LOOK_SECONDS = 1.0


class Served:
    """The index as it now stands on disk. A running question keeps the one it began with."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path, self._manifest = path, str(Path(path, MANIFEST))
        self._index: Index | None = None
        self._opened: tuple[int, ...] = ()
        self._turn = threading.Lock()
        self.warm: Index | None = None
        """The index, once its counts need no more loading or compiling."""
        self.current()
        threading.Thread(target=_follow, args=[weakref.ref(self)], daemon=True).start()

    def current(self) -> Index:
        with self._turn:
            if (stamp := self._stamp()) != self._opened or self._index is None:
                self._index = self.warm = None
                self._index, self._opened = Index(self._path), stamp
                threading.Thread(target=self._warm_up, args=[self._index], daemon=True).start()
            return self._index

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = os.stat(self._manifest)  # noqa: PTH116
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _warm_up(self, index: Index) -> None:
        with suppress(NwdIndexError):  # which the first question will meet and report
            index.counts("a", "b").to_json()
            with self._turn:
                if index is self._index:
                    self.warm = index
        gc.collect()  # The files of the index before stay mapped while any cycle holds them.


def _follow(reference: "weakref.ref[Served]") -> None:
    """Even an idle server must let go of files that hold deleted documents."""
    while (served := reference()) is not None:
        with suppress(NwdIndexError):
            served.current()
        del served
        time.sleep(_LOOK_SECONDS)
