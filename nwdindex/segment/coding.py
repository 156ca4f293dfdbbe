"""A column as its distinct values and a code for each document, with no object for a repeat."""

import numpy as np
import zstandard

from nwdindex.kernels.arrays import Bytes, I32s, I64s, offsets_of
from nwdindex.kernels.jit import kernel
from nwdindex.segment.columns import Block

_FNV_PRIME, _SPREAD = 0x100000001B3, 0x2545F4914F6CDD1D


def coded(block: Block) -> tuple[list[bytes], I32s]:
    """A block's distinct values, and the place of each document's."""
    data, count = zstandard.decompress(block.frame), block.documents
    bounds = offsets_of(np.frombuffer(data, np.uint32, count)) + 4 * count
    codes, firsts = np.empty(count, np.int32), np.empty(count, np.int64)
    slots = np.full(2 << count.bit_length(), -1, np.int32)
    firsts = firsts[: _number(np.frombuffer(data, np.uint8), bounds, slots, codes, firsts)]
    spans = zip(bounds[firsts].tolist(), bounds[firsts + 1].tolist(), strict=True)
    return [data[start:end] for start, end in spans], codes


@kernel
def _number(data: Bytes, bounds: I64s, slots: I32s, codes: I32s, firsts: I64s) -> int:
    """Number values by a hash table of `slots`, note each one's first document, and count them."""
    distinct = 0
    for document in range(len(codes)):
        start, size = bounds[document], bounds[document + 1] - bounds[document]
        slot = size
        for i in range(size):
            slot = (slot ^ data[start + i]) * _FNV_PRIME
        slot = slot * _SPREAD >> 32
        while True:
            slot = slot + 1 & len(slots) - 1
            if slots[slot] < 0:
                slots[slot], firsts[distinct] = distinct, document
                distinct += 1
                break
            other, alike = firsts[slots[slot]], 0
            if bounds[other + 1] - bounds[other] == size:
                while alike < size and data[bounds[other] + alike] == data[start + alike]:
                    alike += 1
                if alike == size:
                    break
        codes[document] = slots[slot]
    return distinct
