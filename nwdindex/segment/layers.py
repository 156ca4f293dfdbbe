"""The tokens of a tagged corpus, and their layers.

They are not the index's words: there is punctuation, `do` and `n't` are two, and a Japanese word is
one. So they have positions of their own, and each has a place among the words:

    breaks      a byte for each token, with the flags of `store.breaks`
    places      i32[2] for each token: the first position of its words, and the one after the last

Both places ascend. Punctuation has no words: it starts at the next word and ends at the last,
except that it never leaves its sentence. A document that is not tagged has one vacant token.
"""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nwdindex.kernels.arrays import Bytes, Flags, I32s
from nwdindex.segment import layout
from nwdindex.segment.reader import Segment
from nwdindex.store.breaks import VACANT
from nwdindex.store.paged import PagedFile

_BLOCK_TOKENS = 1 << 20


class Tokens:
    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.meta = segment.file.meta["tokens"]
        self.positions: int = self.meta["positions"]
        self.untagged: int = self.meta["untagged"]
        """How many of the documents have no tokens."""
        self.names = [name for name, own in self.meta["layers"].items() if own["terms"]]
        self._layers: dict[str, Layer] = {}

    @classmethod
    def of(cls, segment: Segment) -> "Tokens | None":
        return cls(segment) if "tokens" in segment.file.meta else None

    def __contains__(self, layer: str) -> bool:
        return layer in self.names

    def layer(self, name: str) -> "Layer":
        """In one that the segment lacks, no token has a value."""
        name = name if name in self else ""
        if name not in self._layers:
            self._layers[name] = Layer(self.segment, name)
        return self._layers[name]

    def address(self, section: str) -> int:
        return self.segment.address(layout.TOKENS + section)

    def document_starts(self) -> I32s:
        return self.segment.array(layout.TOKENS + "documents", np.int32)

    def breaks(self) -> Bytes:
        return self.segment.array(layout.TOKENS + "breaks", np.uint8)

    def untagged_documents(self) -> Flags:
        is_vacant: Flags = self.breaks()[self.document_starts()[:-1]] & VACANT != 0
        return is_vacant

    def documents_without(self, name: str) -> Iterator[int]:
        """Those that have tokens, and no value of the layer."""
        if name in self and not self.meta["layers"][name]["gaps"]:
            return
        starts = self.document_starts()
        documents = np.flatnonzero(np.diff(starts))
        if name not in self:
            yield from documents.tolist()
            return
        layer = self.layer(name)
        codes = layer.array("stream", np.dtype(f"u{layer.code_size}").type)
        for document in documents[codes[starts[documents]] == 0]:
            if not codes[starts[document] : starts[document + 1]].any():
                yield document

    def place_blocks(self) -> Iterator[tuple[slice, I32s]]:
        for cut in _blocks(self.positions):
            name, file = layout.TOKENS + "places", self.segment.file
            yield cut, file.array(name, np.int32, 2 * cut.start, 2 * cut.stop).reshape(-1, 2)


class Layer(Segment):
    """A layer as a segment of its own, whose terms are its values and whose positions are tokens.

    The documents, with their columns and their tags, are those of the `whole` segment.
    """

    def __init__(self, whole: Segment, name: str) -> None:
        super().__init__(_seen_as(whole.file, name))
        self.whole = whole
        self.code_size = layout.code_size(self.terms) if self.terms else 0

    @property
    def tokens(self) -> int:
        return super().tokens if self.terms else 0

    def code_blocks(self) -> Iterator[tuple[slice, NDArray[Any]]]:
        kind = np.dtype(f"u{self.code_size}").type
        for cut in _blocks(self.positions):
            yield cut, self.file.array("stream", kind, cut.start, cut.stop)


def _seen_as(file: PagedFile, layer: str) -> PagedFile:
    """The file, with a layer's sections in place of those that describe the words."""
    view, tokens = copy.copy(file), file.meta["tokens"]
    own = tokens["layers"][layer]
    view.meta = {key: value for key, value in file.meta.items() if key != "strata"} | own
    view.meta["marks"] = {**tokens["marks"], layout.GAPS: own["gaps"]}
    view.sections = {"sheets": [0, 0], "digests": file.sections["digests"]}
    for name, place in file.sections.items():
        if ":" in name and not name.startswith("strata:"):
            view.sections[name.removeprefix(layout.TOKENS)] = place
            view.sections[name.removeprefix(layout.layer_prefix(layer))] = place
    return view


def _blocks(positions: int) -> Iterator[slice]:
    return (slice(at, at + _BLOCK_TOKENS) for at in range(0, positions, _BLOCK_TOKENS))
