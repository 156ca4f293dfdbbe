"""The page check of `paged`, for kernels: they check no bounds, so they trust no unchecked byte."""

import zlib

import numpy as np

from nwdindex.kernels.jit import helper, inline
from nwdindex.kernels.memory import address_of, load8, load32, load64, store8
from nwdindex.store.paged import BASE, CHECKED, DATA_SIZE, PAGE_SHIFT, PAGE_SIZE, DamagedPageError

_ONES = 0xFFFFFFFF
# Row k is the CRC of a byte followed by k zeros, so that eight bytes take one step.
_TABLE = np.array(
    [zlib.crc32(bytes([byte]) + bytes(k), _ONES) ^ _ONES for k in range(8) for byte in range(256)],
    np.uint32,
)


@helper
def _check_page(handle: int, page: int) -> None:
    base, data_size = load64(handle, BASE), load64(handle, DATA_SIZE)
    start = base + (page << PAGE_SHIFT)
    size = min(PAGE_SIZE, base + data_size - start)
    table = address_of(_TABLE)
    crc = _ONES
    for i in range(size >> 3):
        word = load64(start, i) ^ crc
        crc = 0
        for k in range(8):
            crc ^= load32(table, (7 - k << 8) + (word >> 8 * k & 0xFF))
    for i in range(size & ~7, size):
        crc = load32(table, (crc ^ load8(start, i)) & 0xFF) ^ crc >> 8
    if crc ^ _ONES != load32(base + data_size, page):
        raise DamagedPageError(base, page)
    store8(load64(handle, CHECKED), page, 1)


@inline
def trust(handle: int, address: int, size: int) -> int:
    """Check the pages under these bytes of a file, and return their address."""
    offset = address - load64(handle, BASE)
    page = offset >> PAGE_SHIFT
    while page << PAGE_SHIFT < offset + size:
        if not load8(load64(handle, CHECKED), page):
            _check_page(handle, page)
        page += 1
    return address
