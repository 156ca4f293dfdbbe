"""What `forward` gives, for a layer; and the way between tokens and the words' positions."""

import numpy as np

from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import I32s, I64s, offsets_of
from nwdindex.kernels.jit import kernel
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
    def __init__(self, layer: Layer) -> None:
        self._layer = layer

    def terms(self, ranges: I32s) -> I32s:
        """The ordinal of each token's value, or -1 if it has none."""
        codes = _items(self._layer, "stream", self._layer.code_size, ranges)
        codes -= 1
        return codes

    def values(self, ranges: I32s) -> list[str]:
        used, places = np.unique(self.terms(ranges), return_inverse=True)
        known = dictionary.read_terms(self._layer, used[used >= 0].astype(np.int64))[0].decode()
        return list(np.array([""] * (len(used) - len(known)) + known, object)[places].tolist())

    def text(self, ranges: I32s) -> Text:
        """The tokens as the `word` layer has them, with what parts each from the next."""
        layer = self._layer
        words = LayerStream(Layer(layer.whole, "word")).values(ranges)
        nexts = np.minimum(range_sets.members(ranges) + 1, layer.positions - 1)
        flags = _items(layer, "breaks", 1, np.add.outer(nexts, [0, 1]).astype(np.int32).ravel())
        kinds = [flags & flag != 0 for flag in (breaks.PARAGRAPH, breaks.LINE, breaks.GLUED)]
        between = np.select(kinds, ["\n\n", "\n", ""], " ").tolist()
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


@kernel
def _count_below(file: int, places: int, tokens: int, bounds: I64s, out: I64s) -> None:
    """For each bound, how many of the ascending values at every eighth byte are below it."""
    for i in range(len(bounds)):
        low, high = 0, tokens
        while low < high:
            middle = low + high >> 1
            is_below = load32(trust(file, places + 8 * middle, 4), 0) < bounds[i]
            low, high = (middle + 1, high) if is_below else (low, middle)
        out[i] = low


def among_tokens(tokens: Tokens, starts: I64s, ends: I64s) -> tuple[I64s, I64s]:
    """The tokens that lie on some spans of words, and maybe punctuation at a sentence's edge."""
    found, places = np.empty((2, len(starts)), np.int64), tokens.address("places")
    _count_below(tokens.segment.handle, places + 4, tokens.positions, starts + 1, found[0])
    _count_below(tokens.segment.handle, places, tokens.positions, ends, found[1])
    return found[0], np.maximum(found[1], found[0])
