"""What `forward` gives, for a layer; and the way between tokens and the words' positions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import I32s, I64s, offsets_of
from nwdindex.kernels.jit import helper, kernel
from nwdindex.kernels.memory import address_of, load8, load16, load32, store32
from nwdindex.segment import dictionary
from nwdindex.segment.forward import Forward, Text
from nwdindex.segment.layers import Layer, Tokens
from nwdindex.segment.reader import Segment
from nwdindex.store import breaks
from nwdindex.store.trust import trust


@kernel
def _read_items(file: int, items: int, size: int, ranges: I32s, out: I32s) -> None:
    done = 0
    for i in range(0, len(ranges), 2):
        count = ranges[i + 1] - ranges[i]
        at, to = trust(file, items + size * ranges[i], size * count), address_of(out) + 4 * done
        for j in range(count):
            store32(
                to, j, load8(at, j) if size == 1 else load16(at, j) if size == 2 else load32(at, j)
            )
        done += count


def _items(layer: Layer, section: str, size: int, ranges: I32s) -> I32s:
    out = np.zeros((ranges[1::2] - ranges[::2]).sum(), np.int32)
    if size:
        _read_items(layer.handle, layer.address(section), size, ranges, out)
    return out


class LayerStream:
    def __init__(self, layer: Layer, shown: Sequence[str] = ()) -> None:
        """In the `text`, each token has its values in the `shown` layers after it."""
        self._layer, self._shown = layer, shown

    def terms(self, ranges: I32s) -> I32s:
        """The ordinal of each token's value, or -1 if it has none."""
        codes = _items(self._layer, "stream", self._layer.code_size, ranges)
        codes -= 1
        return codes

    def spell(self, ordinals: NDArray[np.integer]) -> list[str]:
        """Of some that ascend."""
        held = ordinals[ordinals >= 0].astype(np.int64)
        return [""] * (len(ordinals) - len(held)) + dictionary.read_terms(self._layer, held)[
            0
        ].decode()

    def values(self, ranges: I32s) -> list[str]:
        used, places = np.unique(self.terms(ranges), return_inverse=True)
        return list(np.array(self.spell(used), object)[places].tolist())

    def text(self, ranges: I32s) -> Text:
        """The tokens as the `word` layer has them, with what parts each from the next."""
        layer, tokens = self._layer, Tokens(self._layer.whole)
        columns = [
            LayerStream(tokens.layer(name)).values(ranges) for name in ("word", *self._shown)
        ]
        words = list(map("/".join, zip(*columns, strict=True)))
        nexts = np.minimum(range_sets.members(ranges) + 1, layer.positions - 1)
        flags = _items(layer, "breaks", 1, np.add.outer(nexts, [0, 1]).astype(np.int32).ravel())
        kinds = [flags & flag != 0 for flag in (breaks.PARAGRAPH, breaks.LINE, breaks.GLUED)]
        between = np.select(kinds, ["\n\n", "\n", " " if self._shown else ""], " ").tolist()
        pieces = [piece for pair in zip(words, between, strict=True) for piece in pair]
        offsets = offsets_of(np.fromiter(map(len, pieces), np.int64))
        bounds = offsets[2 * offsets_of(ranges[1::2] - ranges[::2])]
        return Text("".join(pieces), bounds, offsets[:-1].reshape(-1, 2))


def stream_of(segment: Segment) -> Forward | LayerStream:
    """Of a segment that has one."""
    return LayerStream(segment) if isinstance(segment, Layer) else Forward(segment)


@kernel
def _to_words(file: int, places: int, spans: I32s, out: I32s) -> None:
    for i in range(len(spans)):
        start = load32(trust(file, places + 8 * spans[i, 0], 4), 0)
        end = load32(trust(file, places + 8 * spans[i, 1] - 4, 4), 0)
        out[i, 0], out[i, 1] = min(start, end - 1), end


def among_words(tokens: Tokens, spans: I32s) -> I32s:
    """The positions of the words that some spans of tokens cover. None is empty."""
    out = np.empty_like(spans)
    _to_words(tokens.segment.handle, tokens.address("places"), spans, out)
    return out


@helper
def _count_below(file: int, places: int, tokens: int, bound: int) -> int:
    """How many of the ascending values at every eighth byte are below a bound."""
    low, high = 0, tokens
    while low < high:
        middle = low + high >> 1
        is_below = load32(trust(file, places + 8 * middle, 4), 0) < bound
        low, high = (middle + 1, high) if is_below else (low, middle)
    return low


@kernel
def _to_tokens(file: int, places: int, flags: int, tokens: int, spans: I64s) -> None:
    for i in range(len(spans)):
        start = _count_below(file, places + 4, tokens, spans[i, 0] + 1)
        end = max(_count_below(file, places, tokens, spans[i, 1]), start)
        trust(file, flags + start, end - start)
        while start < end and load8(flags, start) & breaks.WORDLESS:
            start += 1
        while start < end and load8(flags, end - 1) & breaks.WORDLESS:
            end -= 1
        spans[i, 0], spans[i, 1] = start, end


def among_tokens(layer: Layer, spans: I64s) -> I64s:
    """The tokens that some spans of words lie in. A title has none."""
    found = spans.copy()
    _to_tokens(
        layer.handle, layer.address("places"), layer.address("breaks"), layer.positions, found
    )
    return found
