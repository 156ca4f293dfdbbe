"""A file of named sections with a checksum for each page, checked when first touched.

    "NWDINDEX", u32 version, u32 0
    data                    sections start at multiples of 8
    u32[pages]              the CRC-32 of each page of everything above
    footer                  JSON: data_size, page_size, digest (of the data), sections, meta
    u32 footer size, u32 CRC-32 of the footer

A damaged checksum fails its page, so the checksums need none of their own. A file is named for
the hash of its footer, which covers all its content.
"""

import array
import contextlib
import json
import mmap
import struct
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
import xxhash
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32

from nwdindex.errors import DamagedIndexError, StorageError
from nwdindex.store import disk

T = TypeVar("T", bound=np.generic)

FORMAT_VERSION = 3
PAGE_SIZE = 1 << 12
"""Small, since a first look at any byte reads its whole page."""
ADVISED_AT_ONCE = 1 << 17
"""Linux may ignore the rest of a longer request to read ahead."""
WINDOW_PAGES = 32
"""Kernels judge by so many pages at a time whether to read ahead."""
# The fields of a file's handle, by which kernels check its pages.
BASE, DATA_SIZE, CHECKED, PAGE_SHIFT = range(4)
HANDLE_FIELDS = 4

_TAKES_ADVICE = hasattr(mmap, "MADV_RANDOM")
_HEADER = b"NWDINDEX" + struct.pack("<II", FORMAT_VERSION, 0)
_PAGE_SIZE_OF_VERSION_1 = 1 << 14
_TAIL = struct.Struct("<II")
_open_files: "weakref.WeakValueDictionary[int, PagedFile]" = weakref.WeakValueDictionary()


def damaged(path: Path, cause: str) -> DamagedIndexError:
    return DamagedIndexError(f"{path} is damaged: {cause}. Restore it or build the index again")


class DamagedPageError(DamagedIndexError):
    """Takes the address of the file, because a kernel knows it by no other name."""

    def __init__(self, base: int, page: int) -> None:
        file = _open_files[base]
        cause = f"the page at byte {page * file.page_size:,} fails its checksum"
        super().__init__(*damaged(file.path, cause).args)

    def __reduce__(self) -> tuple[type[DamagedIndexError], tuple[str]]:
        return DamagedIndexError, (str(self),)


class PagedWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._checksums = array.array("I")
        self._digest = xxhash.xxh3_128()
        self._sections: dict[str, tuple[int, int]] = {}
        self.size = 0
        self.append(_HEADER)

    def append(self, data: bytes | memoryview | NDArray[Any]) -> int:
        """Write data, and return its offset."""
        start = self.size
        rest = np.frombuffer(
            np.ascontiguousarray(data) if isinstance(data, np.ndarray) else data, "u1"
        ).data
        disk.write(self._file, rest)
        self._digest.update(rest)
        if room := -self.size % PAGE_SIZE:
            self._checksums[-1] = crc32(rest[:room], self._checksums[-1])
        self._checksums.extend(
            [crc32(rest[at : at + PAGE_SIZE]) for at in range(room, len(rest), PAGE_SIZE)]
        )
        self.size += len(rest)
        return start

    @contextlib.contextmanager
    def section(self, name: str) -> Iterator[None]:
        """Name whatever the block appends."""
        if padding := -self.size % 8:
            self.append(bytes(padding))
        start = self.size
        yield
        self._sections[name] = (start, self.size - start)

    def add(self, name: str, data: bytes | memoryview | NDArray[Any]) -> None:
        with self.section(name):
            self.append(data)

    def copy(self, file: "PagedFile", end: int) -> None:
        """Begin with what another file holds before an offset, sections and all."""
        while self.size < end:
            self.append(file.read(self.size, min(end - self.size, 1024 * PAGE_SIZE)))
        self._sections = {
            n: (at, size) for n, (at, size) in file.sections.items() if at + size <= end
        }

    def finish(self, meta: dict[str, Any], suffix: str, durable: bool = True) -> Path:
        """Complete the file, and give it its name in the folder where it was written."""
        contents = {
            "data_size": self.size,
            "page_size": PAGE_SIZE,
            "digest": self._digest.hexdigest(),
        }
        footer = json.dumps({**contents, "sections": self._sections, "meta": meta}).encode()
        checksums = np.array(self._checksums, "<u4").tobytes()
        disk.write(self._file, checksums + footer + _TAIL.pack(len(footer), crc32(footer)))
        if durable:
            disk.sync(self._file)
        disk.close(self._file)
        scratch = Path(self._file.name)
        path = scratch.with_name(xxhash.xxh3_64_hexdigest(footer) + suffix)
        disk.rename(scratch, path)
        return path


@contextlib.contextmanager
def paged_writer(folder: Path) -> Iterator[PagedWriter]:
    with disk.scratch_file(folder) as file:
        yield PagedWriter(file)


class PagedFile:
    """An open file. Its map lasts as long as this object or any array taken from it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except FileNotFoundError:
            raise damaged(path, "the file is missing") from None
        except ValueError:
            raise damaged(path, "the file is empty") from None
        except OSError as error:
            raise StorageError(f"{path}: cannot read: {error.strerror}") from error
        if _TAKES_ADVICE:  # or else a look at one page reads a hundred more from a cold disk
            self._map.madvise(mmap.MADV_RANDOM)
        self._view = memoryview(self._map)
        footer = self._read_footer()
        self.meta: dict[str, Any] = footer["meta"]
        self.sections: dict[str, list[int]] = footer["sections"]
        self.size = len(self._view)
        self.base: int = np.frombuffer(self._view, np.uint8).ctypes.data
        self.data_size: int = footer["data_size"]
        self.page_size: int = footer["page_size"]
        self._checked = bytearray(self.data_size // self.page_size + 1 + WINDOW_PAGES)
        self.handle = [
            self.base,
            self.data_size,
            np.frombuffer(self._checked, np.uint8).ctypes.data,
            self.page_size.bit_length() - 1,
        ]
        _open_files[self.base] = self

    def _read_footer(self) -> Any:
        end = len(self._view) - _TAIL.size
        size, checksum = _TAIL.unpack_from(self._view, end) if end > 0 else (0, 0)
        text = self._view[max(end - size, 0) : end]
        if not size or crc32(text) != checksum:
            raise damaged(self.path, "it is cut short or its footer fails its checksum")
        if xxhash.xxh3_64_hexdigest(text) != self.path.stem:
            raise damaged(self.path, "it holds the content of another file")
        footer = {"page_size": _PAGE_SIZE_OF_VERSION_1, **json.loads(bytes(text))}
        if footer["data_size"] + 4 * -(-footer["data_size"] // footer["page_size"]) + size != end:
            raise damaged(self.path, "it has the wrong size")
        return footer

    def read(self, offset: int, size: int) -> memoryview:
        """Checked bytes."""
        step = self.page_size
        end = -(-(offset + size) // step)
        page = self._checked.find(0, offset // step, end)
        if _TAKES_ADVICE and 0 <= page < end - 2:
            for at in range(page * step & -mmap.PAGESIZE, offset + size, ADVISED_AT_ONCE):
                self._map.madvise(mmap.MADV_WILLNEED, at, min(offset + size - at, ADVISED_AT_ONCE))
        while page >= 0:
            data = self._view[page * step : min((page + 1) * step, self.data_size)]
            if (crc32(data),) != struct.unpack_from("<I", self._view, self.data_size + 4 * page):
                raise DamagedPageError(self.base, page)
            self._checked[page] = 1
            page = self._checked.find(0, page, end)
        return self._view[offset : offset + size]

    def check(self) -> None:
        self.read(0, self.data_size)

    def section(self, name: str) -> memoryview:
        return self.read(*self.sections[name])

    def array(
        self, name: str, dtype: type[T], start: int = 0, stop: int | None = None
    ) -> NDArray[T]:
        """Items of a section. Only their pages are checked."""
        offset, size = self.sections[name]
        width = np.dtype(dtype).itemsize
        end = size if stop is None else min(size, stop * width)
        return np.frombuffer(self.read(offset + start * width, end - start * width), dtype)
