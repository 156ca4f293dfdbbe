"""Turns the wikitext of one wiki's pages into the text that a reader sees."""

import functools
import itertools
from typing import Any, Self, cast

import numpy as np

from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import LANES
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext.blocks import mark_blocks
from nwdindex.wikitext.nesting import FRAME_COLUMNS, resolve_nesting
from nwdindex.wikitext.policy import POLICY_VERSION
from nwdindex.wikitext.prose import write_prose
from nwdindex.wikitext.spans import FULL
from nwdindex.wikitext.tags import TAG_COUNT
from nwdindex.wikitext.variants import CONVERTING_LANGUAGES
from nwdindex.wikitext.wiki import build_tables

# Open brackets and arguments at one time. A page of a wiki, at most 2 MB, has no room for more.
MAX_OPEN = 1 << 21
_HEADROOM = 256


@kernel
def _strip_pages(
    names: I64s,
    program: Bytes,
    converts: bool,
    source: Bytes,
    starts: I64s,
    text: Bytes,
    frames: I64s,
    arguments: I64s,
    closings: I64s,
    out: Bytes,
    ends: I64s,
) -> bool:
    """Fill `out` and `ends`. False if `text` or `out` is too small."""
    for page in range(len(starts) - 1):
        start, end = starts[page], starts[page + 1] - 1
        size = resolve_nesting(
            names, program, converts, source, start, end, text, frames, arguments, closings
        )
        if size == FULL:
            return False
        text[size] = a.NEWLINE
        text[size + 1] = a.END
        mark_blocks(names, text, size + 1)
        ends[page + 1] = write_prose(names, text, size + 1, out, ends[page])
        if ends[page + 1] == FULL:
            return False
    return True


# No pass allocates. Without numba's runtime, which its callees inherit, no call counts references.
cast(Any, _strip_pages).targetoptions["_nrt"] = False


def laid_out(pages: list[bytes]) -> tuple[Bytes, I64s]:
    """The pages between END marks, and where each starts."""
    source = np.frombuffer(bytearray([a.END]).join([b"", *pages, bytes(LANES)]), np.uint8)
    return source, np.cumsum([1, *(len(page) + 1 for page in pages)], dtype=np.int64)


class Stripper:
    """Removes markup as docs/reference/wikitext.md says. One serves any number of threads."""

    def __init__(
        self,
        namespaces: tuple[tuple[int, str], ...],
        language: str,
        policy: int,
        prefix: str | None,
    ) -> None:
        self._names, self._program = build_tables(namespaces, language, policy, prefix)
        self._converts = language.partition("-")[0] in CONVERTING_LANGUAGES

    @classmethod
    @functools.lru_cache(maxsize=16)
    def for_wiki(
        cls,
        namespaces: tuple[tuple[int, str], ...],
        language: str,
        policy: int = POLICY_VERSION,
        prefix: str | None = None,
    ) -> Self:
        """The stripper for a dump's `<namespaces>` and `xml:lang`. Either may be empty."""
        return cls(namespaces, language, policy, prefix)

    def strip(self, pages: list[bytes]) -> list[bytes]:
        """The text of each page. Both are UTF-8."""
        longest = max(map(len, pages), default=0) + _HEADROOM
        frames = np.empty((min(longest, MAX_OPEN), FRAME_COLUMNS), np.int64)
        arguments = np.empty((min(longest, MAX_OPEN), 2), np.int64)
        ends = np.zeros(len(pages) + 1, np.int64)
        # Text is nearly always shorter than its markup, but a few templates and a gap are not.
        room = 1.25
        while True:
            source, starts = laid_out(pages)
            text = np.empty(int(longest * room), np.uint8)
            out = np.empty(int((len(source) + _HEADROOM) * room), np.uint8)
            closings = np.zeros(TAG_COUNT, np.int64)
            tables = self._names, self._program, self._converts
            if _strip_pages(*tables, source, starts, text, frames, arguments, closings, out, ends):
                return [out[i:j].tobytes() for i, j in itertools.pairwise(ends.tolist())]
            room *= 2
