"""How `--memory` is shared out. It limits how much runs at once, and never changes the result.

The costs are peaks of anonymous resident memory from benchmarks/memory.py, rounded up.
"""

import contextlib
import ctypes
import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Self

from nwdindex import machine
from nwdindex.corpus.model import ReadingMemoryError
from nwdindex.errors import LimitError, UsageError

_MB = 1 << 20
_PROCESS = 104 * _MB  # the interpreter, the libraries and the loaded kernels
_COMPILER = 72 * _MB  # stays in the process that compiled the kernels
_WITH_COMPILER = 512 * _MB  # the least memory in which they are compiled beside the work
_WORKER = 136 * _MB  # a task's input, and the fullest run that it can make
_QUEUE = 72 * _MB  # the two tasks that wait when there are several workers
_LEAST_READING = 16 * _MB
_MOST_READING = 2200 * _MB  # the largest zstd window
_MERGER = 32 * _MB  # a thread of a merge, beside its longest list
_PARSING_COST = 8  # for each byte of a huge record: Python may hold its text at 4 bytes a character
_TEXT_COST = 6  # for each byte of its text, while that is inverted
_BREAK_COST = 16  # for each of its lines and sentences
_PYARROW = 64 * _MB
_FILE_COST = 400  # for each file in the list of sources
_TOKEN_COST = 150  # for each distinct token of a run

MINIMUM = _PROCESS + _WORKER + _LEAST_READING
USUAL_TOKENS = 1 << 19
"""The distinct tokens that a huge document is expected to have, until it has been scanned."""


@dataclass(frozen=True)
class Budget:
    memory: int
    cores: int
    held: int = 0
    """Taken up for the whole build."""

    @classmethod
    def of(cls, memory: object, jobs: object) -> Self:
        if jobs is not None and not (isinstance(jobs, Integral) and int(jobs) >= 1):
            raise UsageError(f"--jobs must be a whole number, at least 1, and not {jobs!r}")
        size = machine.parse_size(f"{memory:.0f}" if isinstance(memory, Real) else str(memory))
        if size < MINIMUM:
            raise _too_little("indexing", MINIMUM, size)
        return cls(size, machine.cores() if jobs is None else int(jobs))

    @property
    def can_compile(self) -> bool:
        """Whether the compiler fits beside the work. If not, another process has to run first."""
        return self.memory >= _WITH_COMPILER

    @property
    def _spare(self) -> int:
        # Level just below the threshold, so that more memory never leaves less.
        usable = min(self.memory, max(self.memory, _WITH_COMPILER) - _COMPILER)
        return usable - _PROCESS - self.held

    @property
    def jobs(self) -> int:
        """Workers past the first leave half to the reader, whose needs show only as it reads."""
        rest = self._spare - _WORKER - _QUEUE
        return min(self.cores, 1 + max(rest // 2, rest - _MOST_READING, 0) // _WORKER)

    @property
    def for_reading(self) -> int:
        return self._spare - self.jobs * _WORKER - _QUEUE * (self.jobs > 1)

    @property
    def is_tight(self) -> bool:
        """Whether freed memory has to go back to the system, though touching it anew is slow."""
        return self.for_reading < self.jobs * _WORKER

    def beside(self, files: int, parquet: bool) -> "Budget":
        """What is left beside the list of files to read, and the library that reads Parquet."""
        rest = replace(self, held=_FILE_COST * files + _PYARROW * parquet)
        work = "reading Parquet" if parquet else f"a list of {files:,} files"
        rest._require(work, lambda budget: budget.for_reading >= _LEAST_READING // 2)
        return rest

    def distinct_tokens(self, huge: int = 0) -> int:
        """How many fit in a run: beside the other workers, or alone with a huge document's cost."""
        return (self._spare - huge if huge else self.for_reading + _WORKER) // _TOKEN_COST

    def require_tokens(self, work: str, tokens: int, huge: int = 0) -> None:
        self._require(work, lambda budget: budget.distinct_tokens(huge) >= tokens)

    def require_parsing(self, work: str, size: int) -> None:
        self._require(work, lambda budget: budget._can_index(size))

    def _can_index(self, size: int) -> bool:
        parses = _PARSING_COST * size <= self._spare
        return parses and self.distinct_tokens(_TEXT_COST * size) >= USUAL_TOKENS

    def require(self, work: str, size: int) -> None:
        """Refuse a step that takes `size` bytes while no worker runs, if they do not fit."""
        self._require(work, lambda budget: budget._spare >= size)

    def mergers(self, list_bytes: int, shared_bytes: int) -> int:
        """How many threads can merge, if each may meet the longest list."""

        def fitting(budget: Budget) -> int:
            return (budget._spare - shared_bytes) // (_MERGER + list_bytes)

        self._require("merging this much", lambda budget: fitting(budget) >= 1)
        return min(self.cores, fitting(self))

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """A reader knows only its share, so its refusal is restated in terms of the whole."""
        try:
            yield
        except ReadingMemoryError as error:
            # A record, which readers hold four times, has to be indexed next.
            needed = error.needed
            record = needed // 4 if "a record of" in error.purpose else 0
            self._require(
                error.purpose,
                lambda b: b.for_reading >= needed and b._can_index(record),
            )
            raise

    def _require(self, work: str, fits: Callable[["Budget"], bool]) -> None:
        if not fits(self):
            sizes = itertools.count(-(-self.memory // (64 * _MB)) * 64 * _MB, 64 * _MB)
            enough = next(size for size in sizes if fits(replace(self, memory=size)))
            raise _too_little(work, enough, self.memory) from None


def cost_of_texts(texts: list[bytes]) -> int:
    """What inverting a huge document takes, apart from its distinct tokens."""
    breaks = sum(text.count(mark) for text in texts for mark in (b"\n", b". "))
    # Ordinary text costs less by the byte, which pays for a break in every 16.
    size = sum(map(len, texts))
    return max(_TEXT_COST * size + _BREAK_COST * max(breaks - size // 16, 0), 1)


def _too_little(work: str, need: int, memory: int) -> LimitError:
    return LimitError(
        f"{work} needs --memory {-(-need // _MB)}M, and has {machine.format_size(memory)}"
    )


def release_freed_memory() -> None:
    """glibc keeps what is freed for the same thread's later use, and that counts as resident."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
